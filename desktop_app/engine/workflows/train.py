"""Training and validating a model from a recipe."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from desktop_app import product_version
from desktop_app.engine.cohort.checks import check_cohort
from desktop_app.engine.cohort.measured import Measured
from desktop_app.engine.cohort.table import Table
from desktop_app.engine.cohort.table_file import read_table
from desktop_app.engine.dosimetry.metrics import split_predictor
from desktop_app.engine.drift.sigma import choose_sigmas
from desktop_app.engine.findings import Finding, warning
from desktop_app.engine.learning.fitting import fit
from desktop_app.engine.learning.uncertainty import bootstrap
from desktop_app.engine.learning.validation import Validation, validate
from desktop_app.engine.progress import SILENT, Progress
from desktop_app.engine.spelling import listed
from desktop_app.engine.study.model import Model
from desktop_app.engine.study.recipe import Recipe
from desktop_app.engine.workflows.training_table import TrainingTable, training_table

MIXED_FRACTIONATION = 1.15
"""Doses per fraction that differ by more than this ratio do not have the same effect."""


@dataclass(frozen=True, eq=False)
class Training:
    model: Model
    findings: tuple[Finding, ...]
    """The model's own, and those that name patients."""


def train_from_files(recipe: Recipe, progress: Progress = SILENT) -> Training:
    table = read_table(Path(recipe.table), recipe.reading, progress.part(0, 0.05))
    cases: Mapping[str, Measured] | None = None
    findings: Sequence[Finding] = ()
    if recipe.dicom and any(map(split_predictor, recipe.predictors)):
        from desktop_app.engine.workflows.case_values import measure_folders

        cases, findings = measure_folders(recipe, table, progress.part(0.05, 0.6))
    training = train(recipe, table, cases, progress.part(0.6 if cases else 0.05, 1))
    return Training(training.model, (*findings, *training.findings))


def train(
    recipe: Recipe, table: Table, cases: Mapping[str, Measured] | None = None, progress: Progress = SILENT
) -> Training:
    prepared = training_table(recipe, table, cases)
    cohort = prepared.cohort.shuffled()
    findings = check_cohort(cohort, str(recipe.outcome))
    sigmas, about_sigmas = choose_sigmas(cohort.predictors, recipe.sigma)
    validation = validate(cohort, recipe.learner, progress.part(0, 0.75))
    fitted = fit(cohort, recipe.learner, progress)
    refits = bootstrap(cohort, fitted, progress.part(0.8, 1))
    fraction_range_gy = _fraction_range_gy(prepared)
    findings += [*about_sigmas, *_about_fractions(recipe, fraction_range_gy), *_about_validation(validation)]
    model = Model(
        recipe=recipe.model_copy(update={"id": recipe.id or table.id_column()}),
        cohort=cohort,
        fit=fitted,
        refits=refits,
        validation=validation,
        sigmas=sigmas,
        fraction_range_gy=fraction_range_gy,
        synthetic=table.synthetic or any(case.synthetic for case in prepared.cases),
        trained_on=date.today(),
        product_version=product_version(),
        findings=tuple(findings),
    )
    return Training(model, (*prepared.findings, *findings))


def _fraction_range_gy(prepared: TrainingTable) -> tuple[float, float] | None:
    stated = [case.fraction_gy for case in prepared.cases if case.fraction_gy]
    return (min(stated), max(stated)) if stated else None


def _about_fractions(recipe: Recipe, range_gy: tuple[float, float] | None) -> list[Finding]:
    physical = [name for name in recipe.predictors if (parts := split_predictor(name)) and not parts[1].basis]
    if not (physical and range_gy and range_gy[1] > MIXED_FRACTIONATION * range_gy[0]):
        return []
    cause = f"It is physical dose, but the cohort had {range_gy[0]:.3g} to {range_gy[1]:.3g} Gy per fraction."
    return [warning(listed(physical), cause, "Add a basis such as EQD2(3) to the metric.")]


def _about_validation(validation: Validation) -> list[Finding]:
    if validation.informative:
        return []
    cause = f"Its validated AUC is {validation.auc:.2f}, which is no better than chance."
    return [warning("Model", f"{cause} Every call will be undecided.", "Add patients or better predictors.")]
