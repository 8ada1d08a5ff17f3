"""Training and validating a model from a recipe."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

import numpy as np

from desktop_app import product_version
from desktop_app.engine.cohort.checks import check_cohort, require_enough
from desktop_app.engine.cohort.cohort import Cohort
from desktop_app.engine.cohort.predictors import NOT_RECORDED
from desktop_app.engine.cohort.table import Table
from desktop_app.engine.cohort.table_file import read_table
from desktop_app.engine.cohort.timing import years_of
from desktop_app.engine.errors import InputError
from desktop_app.engine.findings import Finding
from desktop_app.engine.learning.fitting import Fit, fit
from desktop_app.engine.learning.insight import find_insight
from desktop_app.engine.learning.learners.lkb import volume_shares
from desktop_app.engine.learning.resampling import bootstrap_counts
from desktop_app.engine.learning.schemes import Design, design
from desktop_app.engine.learning.uncertainty import bootstrap
from desktop_app.engine.learning.validation import validate
from desktop_app.engine.progress import SILENT, Progress
from desktop_app.engine.spatial.names import is_spatial
from desktop_app.engine.spelling import key, listed
from desktop_app.engine.study.model import Model
from desktop_app.engine.study.recipe import Recipe
from desktop_app.engine.workflows.case_values import CaseSource, Wanted
from desktop_app.engine.workflows.drift_training import with_drift
from desktop_app.engine.workflows.model_caveats import WITHOUT_SPATIAL, model_caveats
from desktop_app.engine.workflows.training_inputs import open_inputs
from desktop_app.engine.workflows.training_table import Cases, TrainingTable, other_cohort, training_table

MOST_SUBGROUP_LEVELS = 8
MOST_SUBGROUP_PREDICTORS = 6


@dataclass(frozen=True, eq=False)
class Training:
    model: Model
    findings: tuple[Finding, ...]
    """The model's own, and those that name patients."""


def train_from_files(recipe: Recipe, progress: Progress = SILENT) -> Training:
    table, source, findings = open_inputs(recipe, progress.part(0, 0.15))
    cases, found = measure_cases(recipe, table, source, progress.part(0.15, 0.5))
    training = train(recipe, table, cases, source, progress.part(0.5 if cases else 0.15, 1))
    return Training(training.model, (*findings, *found, *training.findings))


def measure_cases(
    recipe: Recipe, table: Table, source: CaseSource | None, progress: Progress = SILENT
) -> tuple[Cases | None, list[Finding]]:
    """None if there are no cases, or if no predictor is a DVH metric."""
    wanted = Wanted.among(recipe.predictors, recipe.aliases)
    if source is None or not wanted.metrics:
        return None, []
    return source.measure(wanted, table.ids(table.id_column(recipe.id)), progress)


def check_recipe_fits(recipe: Recipe, cohort: Cohort) -> None:
    """Raise if the recipe asks for what this kind of outcome does not have."""
    if cohort.task == "multi-class" and recipe.threshold is not None:
        raise InputError(
            "threshold", "The call among classes is the likeliest one.", "Leave the threshold out."
        )
    if not cohort.continuous and recipe.threshold is not None and not 0 < recipe.threshold < 1:
        raise InputError(
            "threshold", f"It must be a risk between 0 and 1, not {recipe.threshold:g}.", "Write 20% as 0.2."
        )
    if cohort.continuous and (
        recipe.imbalance != "threshold" or any(each.kind in ("lkb", "ensemble") for each in recipe.learner)
    ):
        raise InputError(
            cohort.labels[0],
            "It is continuous, so it has no classes to balance, and no LKB model or ensemble.",
        )
    if any(each.kind == "lkb" for each in recipe.learner):
        volume_shares([predictor.name for predictor in cohort.predictors])


def train(
    recipe: Recipe,
    table: Table,
    cases: Cases | None = None,
    source: CaseSource | None = None,
    progress: Progress = SILENT,
) -> Training:
    """`cases` are those of `source`, measured."""
    prepared = training_table(recipe, table, cases)
    check_recipe_fits(recipe, prepared.cohort)
    findings = check_cohort(prepared.cohort, recipe.validation.folds)
    plan, tested, about_tested = _design(recipe, prepared, source, progress.part(0, 0.02))
    method, development = recipe.method(), plan.development
    progress.update(0, "fitting")
    fits = [fit(head, method, progress) for head in development.heads()]
    places = {key(name): place for place, name in enumerate(recipe.predictors)}
    sets = {title: sorted({places[key(name)] for name in names}) for title, names in recipe.compare.items()}
    plain = [place for place, name in enumerate(recipe.predictors) if not is_spatial(name)]
    if 0 < len(plain) < len(places) and not method.tunes_once:
        sets[WITHOUT_SPATIAL] = plain
    subgroups = _subgroups(recipe, plan.testing, tested)
    validation, trials, found = validate(plan, method, fits, subgroups, sets, progress.part(0.05, 0.75))
    insight = find_insight(development, method, fits, trials, progress.part(0.75, 0.87))
    kept, fits = _selected(development, fits)
    counts = bootstrap_counts(kept, min(each.learner.refits for each in fits), seed=2)
    refits = [
        bootstrap(*pair, counts, progress.part(0.87, 0.95)) for pair in zip(kept.heads(), fits, strict=True)
    ]
    fractions_gy = [case.fraction_gy for case in prepared.cases if case.fraction_gy]
    model = Model(
        recipe=recipe.model_copy(update={"id": prepared.flow.id_column, "aliases": _aliases(recipe, source)}),
        cohort=kept,
        fits=tuple(fits),
        refits=tuple(refits),
        validation=validation,
        insight=insight,
        sigmas=(),
        flow=tuple(prepared.flow.steps),
        candidate_parameters=prepared.cohort.parameters,
        fraction_range_gy=(min(fractions_gy), max(fractions_gy)) if fractions_gy else None,
        synthetic=table.synthetic or any(case.synthetic for case in prepared.cases),
        trained_on=date.today(),
        product_version=product_version(),
        findings=(),
    )
    model, about_sigmas = with_drift(model, prepared, source, trials, progress.part(0.95, 1))
    model = replace(model, findings=(*model_caveats(model), *found, *findings, *about_sigmas))
    return Training(model, (*prepared.findings, *about_tested, *model.findings))


def _aliases(recipe: Recipe, source: CaseSource | None) -> dict[str, tuple[str, ...]]:
    """The recipe's, and the local names that a study maps to the model's structures."""
    used = {key(structure) for structure, _ in Wanted.among(recipe.predictors, {}).metrics.values()}
    aliases, spelled = dict(recipe.aliases), {key(name): name for name in recipe.aliases}
    for name, local in (source.aliases() if source else {}).items():
        if key(name) in used:
            name = spelled.get(key(name), name)
            aliases[name] = tuple(dict.fromkeys((*aliases.get(name, ()), *local)))
    return aliases


def check_design(
    recipe: Recipe, prepared: TrainingTable, source: CaseSource | None, progress: Progress
) -> None:
    """Raise now for whatever would stop the validation later."""
    require_enough(prepared.cohort, folds=recipe.validation.folds)
    plan, tested, _ = _design(recipe, prepared, source, progress)
    _subgroups(recipe, plan.testing, tested)


def _design(
    recipe: Recipe, prepared: TrainingTable, source: CaseSource | None, progress: Progress
) -> tuple[Design, Table, list[Finding]]:
    """The design, the rows of the patients whom it tests, and any findings about an external table."""
    scheme, table = recipe.validation, prepared.flow.table
    cohort, order = prepared.cohort.shuffled(recipe.seed)
    if scheme.table:
        other = read_table(Path(scheme.table), recipe.reading.for_another_file())
        lacking = any(each.source == "dicom" and each.name not in other for each in cohort.predictors)
        cases, _ = measure_cases(recipe, other, source if lacking else None, progress)
        external = other_cohort(recipe, cohort, other, cases or None)
        _refuse_overlap(prepared, external)
        return design(scheme, cohort, external=external.cohort), external.flow.table, external.findings
    by = None
    if scheme.kind == "temporal":
        by = years_of(table.column(scheme.column or recipe.date_column or ""))[order]
    elif scheme.column:
        by = np.array([name or NOT_RECORDED for name in table.column(scheme.column).categories()])[order]
    plan = design(scheme, cohort, by)
    return plan, table.only(order[plan.tested].tolist()), []


def _refuse_overlap(own: TrainingTable, external: TrainingTable) -> None:
    """Two hospitals may use the same ids, so only a patient with the same values too counts as shared."""
    first, second = (
        {(key(id_), row.tobytes()): id_ for id_, row in zip(each.flow.ids, each.cohort.values, strict=True)}
        for each in (own, external)
    )
    shared = [id_ for patient, id_ in second.items() if patient in first]
    if shared and (any(each.continuous for each in own.cohort.predictors) or len(shared) == len(second)):
        cause = f"It is not external: the model is trained on {listed(shared)} too."
        raise InputError(external.flow.table.name, cause, "Remove those patients from one of the tables.")


def _subgroups(recipe: Recipe, testing: Cohort, rows: Table) -> dict[str, np.ndarray]:
    """The first few categorical predictors, and the named columns. Numbers are cut at their median."""
    few = [
        (predictor, values)
        for predictor, values in zip(testing.predictors, testing.values.T, strict=True)
        if 2 <= len(predictor.choices()) <= MOST_SUBGROUP_LEVELS
    ]
    groups = {
        predictor.name: np.array(
            [NOT_RECORDED if np.isnan(v) else predictor.show(v) for v in values.tolist()]
        )
        for predictor, values in few[:MOST_SUBGROUP_PREDICTORS]
    }
    scheme = recipe.validation
    for name in (*scheme.subgroups, *([scheme.column] if scheme.kind == "centre" and scheme.column else [])):
        column = rows.column(name)
        levels = np.array([level or NOT_RECORDED for level in column.categories()])
        if name != scheme.column and len(set(levels)) > MOST_SUBGROUP_LEVELS and column.kind != "text":
            values = years_of(column) if column.kind == "date" else column.numbers()
            middle = np.nanmedian(values)
            levels = np.select(
                [values <= middle, values > middle], [f"≤ {middle:.4g}", f"> {middle:.4g}"], NOT_RECORDED
            )
        elif len(set(levels)) > len(levels) / 5:
            raise InputError(column.subject, f"Its {len(set(levels)):,} values are too many for subgroups.")
        groups[column.name] = levels
    return groups


def _selected(cohort: Cohort, fits: Sequence[Fit]) -> tuple[Cohort, list[Fit]]:
    """Both without the predictors that selection dropped, which new patients need not have."""
    kept = sorted({owner for each in fits for owner in each.preparation.owners.tolist()})
    return cohort.columns(kept), [
        replace(each, preparation=each.preparation.renumbered(kept)) for each in fits
    ]
