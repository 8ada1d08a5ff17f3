"""A published model tested on the local cohort that a recipe describes."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from desktop_app.engine.advice.assessment import Exposure, assess
from desktop_app.engine.advice.formulas import Inputs
from desktop_app.engine.advice.published import PublishedModel, log_odds_of
from desktop_app.engine.advice.updating import TITLES, Trial, Way, as_update, try_ways
from desktop_app.engine.cohort.checks import check_cohort
from desktop_app.engine.cohort.cohort import Cohort
from desktop_app.engine.cohort.column import Cell
from desktop_app.engine.cohort.flow import Flow, Step
from desktop_app.engine.cohort.table import Table, by_key
from desktop_app.engine.cohort.toml_file import checked
from desktop_app.engine.dosimetry.metrics import split_predictor
from desktop_app.engine.errors import InputError
from desktop_app.engine.findings import Finding, warning
from desktop_app.engine.progress import SILENT, Progress
from desktop_app.engine.spelling import counted, key, listed
from desktop_app.engine.study.recipe import Recipe
from desktop_app.engine.threads import map_threads
from desktop_app.engine.workflows.case_values import CaseSource, Chosen
from desktop_app.engine.workflows.dvh import loaded_dvhs
from desktop_app.engine.workflows.exposure import Naming, exposure, needed_structures
from desktop_app.engine.workflows.published import load_for
from desktop_app.engine.workflows.training_table import eligible_rows, training_table

PUBLISHED = "Published log odds"
FEW_EVENTS = 100
Row = Sequence[Cell] | str
"""A patient's published log odds and further doses, or why there are none."""


@dataclass(frozen=True, eq=False)
class LocalTrial:
    model: PublishedModel
    structure: str
    outcome: str
    cohort: Cohort
    trials: dict[Way, Trial]
    flow: Sequence[Step]
    synthetic: bool
    findings: Sequence[Finding]

    def updated(self, way: Way, name: str) -> PublishedModel:
        """A model of the user's own, for the one structure that was tested."""
        trial, model = self.trials[way], self.model
        fitted_to = (
            f"{TITLES[way]}, "
            f"fitted on {date.today()} to {counted(self.cohort.patient_count, 'patient')} with "
            f"{counted(self.cohort.events, 'event')} of {self.outcome}. In cross-validation: {trial.verdict}."
        )
        changed: dict[str, Any] = model.model_dump() | {
            "name": name,
            "historical": False,
            "synthetic": model.synthetic or self.synthetic,
            "update": as_update(model, self.cohort, trial.line, fitted_to),
        }
        if self.structure:
            changed["formula"]["structures"] = [self.structure]
        return checked(PublishedModel, changed, "The updated model")


def which_structure(model: PublishedModel, structure: str | None) -> str:
    offered = model.formula.structures
    chosen = [each for each in offered if not structure or key(each) == key(structure)]
    if len(chosen) != 1:
        raise InputError(
            model.name, f"It is for {listed(filter(None, offered)) or model.organ}.", "Name one."
        )
    return chosen[0]


def try_locally(
    model: PublishedModel,
    structure: str,
    recipe: Recipe,
    table: Table,
    source: CaseSource | None,
    progress: Progress = SILENT,
) -> LocalTrial:
    """Doses come from `source`, or without one from the table.

    The recipe's other predictors enter the local models.
    """
    if model.is_rate:
        raise InputError(
            model.name, "It gives a rise in rate and no risk, so it cannot be held against outcomes."
        )
    own = set(map(key, (*model.doses(structure), *model.questions)))
    extras = [name for name in recipe.predictors if key(name) not in own]
    doses = [name for name in extras if source and split_predictor(name)]
    flow = eligible_rows(table, recipe.id, recipe.eligibility, recipe.include)
    given = _given(flow.table, recipe, [*model.questions, *(() if source else model.doses(structure))])
    if source:
        naming = Naming({**source.aliases(), **recipe.aliases})
        rows, findings = _from_cases(
            model, structure, doses, flow, given, source, naming, progress.part(0, 0.7)
        )
    else:
        rows = [_from_table(model, structure, each) for each in given]
        cause = (
            "The doses come from the table, so the contours, the unit and the fractionation were not checked."
        )
        findings = [warning(model.name, cause)]
    kept = _leave_out_withheld(model, flow, rows, findings)
    added = [f"{name} (computed)" for name in (PUBLISHED, *doses)]
    wider = replace(
        flow.table,
        header=[*flow.table.header, *added],
        rows=[[*cells, *more] for cells, more in zip(flow.table.rows, kept, strict=True)],
        whole=table,
    )
    changes = {
        "predictors": (PUBLISHED, *extras),
        "columns": {**recipe.columns, **dict(zip((PUBLISHED, *doses), added, strict=True))},
        "eligibility": (),
        "include": (),
    }
    prepared = training_table(recipe.model_copy(update=changes), wider)
    cohort = prepared.cohort.shuffled(recipe.seed)[0]
    _require_testable(model, recipe, cohort)
    findings += [*prepared.findings, *check_cohort(cohort), *_caveats(model, cohort)]
    steps = [*flow.steps, *prepared.flow.steps[1:]]
    trials = try_ways(cohort, progress.part(0.7, 1))
    return LocalTrial(model, structure, str(recipe.outcome), cohort, trials, steps, table.synthetic, findings)


def _given(table: Table, recipe: Recipe, names: Sequence[str]) -> list[dict[str, Cell]]:
    headers = {name: by_key(recipe.columns).get(key(name), name) for name in names}
    if absent := [name for name, header in headers.items() if header not in table]:
        remedy = "Say which column holds each, or for a dose give the patients' DICOM."
        raise InputError(table.name, f"The model needs {listed(absent)}.", remedy)
    columns = {name: table.column(header).values() for name, header in headers.items()}
    return [{name: cells[row] for name, cells in columns.items()} for row in range(len(table.rows))]


def _from_table(model: PublishedModel, structure: str, given: dict[str, Cell]) -> Row:
    try:
        return [log_odds_of(model.value(Inputs({}, given), structure))]
    except InputError as problem:
        return problem.finding.cause


def _from_cases(
    model: PublishedModel,
    structure: str,
    doses: Sequence[str],
    flow: Flow,
    given: Sequence[dict[str, Cell]],
    source: CaseSource,
    naming: Naming,
    progress: Progress,
) -> tuple[list[Row], list[Finding]]:
    if not flow.id_column:
        raise InputError(flow.table.name, "No column is known to hold the patients' ids.", "Name it as 'id'.")
    courses, findings = source.courses(flow.ids)
    further = {name: parts[0] for name in doses if (parts := split_predictor(name))}
    structures = needed_structures([model], further.values())

    def measure(asked: tuple[Chosen | None, dict[str, Cell]]) -> Row:
        progress.check()
        if asked[0] is None:
            return "No single case with a dose."
        loaded = load_for(structures, *asked[0], naming)
        exposed = exposure(loaded, loaded_dvhs(loaded), structures, naming)
        found = assess(model, structure, exposed, asked[1])
        if found.value is None:
            return found.withheld.cause if found.withheld else ""
        return [log_odds_of(found.value), *(_dose(exposed, name, organ) for name, organ in further.items())]

    asked = [(courses.get(key(patient)), values) for patient, values in zip(flow.ids, given, strict=True)]
    return map_threads(measure, asked, progress, "computing DVHs"), findings


def _dose(exposed: Exposure, name: str, structure: str) -> Cell:
    try:
        return Inputs({structure: exposed.dvh(structure)}, {}).number(name)
    except InputError:
        return ""


def _leave_out_withheld(
    model: PublishedModel, flow: Flow, rows: Sequence[Row], findings: list[Finding]
) -> list[Sequence[Cell]]:
    reasons = defaultdict(list)
    for patient, row in zip(flow.ids, rows, strict=True):
        if isinstance(row, str):
            reasons[row].append(patient)
    commonest = sorted(reasons, key=lambda cause: -len(reasons[cause]))
    if all(isinstance(row, str) for row in rows):
        raise InputError(model.name, f"It is withheld for every patient. {commonest[0]}")
    findings += [warning("Cohort", f"{cause} Left out: {listed(reasons[cause])}.") for cause in commonest[:8]]
    flow.leave_out([isinstance(row, str) for row in rows], "The model is withheld")
    return [row for row in rows if not isinstance(row, str)]


def _require_testable(model: PublishedModel, recipe: Recipe, cohort: Cohort) -> None:
    if cohort.task != "binary":
        raise InputError(
            str(recipe.outcome), "A published model needs a yes-or-no outcome.", "Say what is 'positive'."
        )
    if recipe.outcome.harmful != model.harmful:
        kind = "a complication" if model.harmful else "tumour control, which is good news"
        raise InputError(model.name, f"It predicts {kind}, and the outcome is marked as the opposite.")
    if not cohort.predictors[0].sd:
        raise InputError(
            model.name, "It gives every patient the same risk.", "Check that the doses are in Gy."
        )


def _caveats(model: PublishedModel, cohort: Cohort) -> list[Finding]:
    found = []
    if cohort.events < FEW_EVENTS:
        found.append(warning("Cohort", f"With {counted(cohort.events, 'event')}, the intervals are wide."))
    if model.update:
        cause = "It has been updated before. If that was on these patients, it looks better here than it is."
        found.append(warning(model.name, cause))
    return found
