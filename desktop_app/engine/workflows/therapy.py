"""One model for each therapy, and the therapies' ranking for a patient."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from desktop_app.engine.advice.effects import Effects, average_effects
from desktop_app.engine.cohort.cohort import Cohort
from desktop_app.engine.cohort.column import Cell
from desktop_app.engine.cohort.rules import require_answers
from desktop_app.engine.cohort.sample_size import most_needed, needs_of
from desktop_app.engine.cohort.table import Table
from desktop_app.engine.drift.population import box_range
from desktop_app.engine.drift.question import Question
from desktop_app.engine.drift.records import RecordWorlds
from desktop_app.engine.drift.sigma import Box
from desktop_app.engine.errors import InputError
from desktop_app.engine.findings import Finding, Severity, info, warning
from desktop_app.engine.learning.held_out import Estimate
from desktop_app.engine.learning.scorers import Floats
from desktop_app.engine.progress import SILENT, Progress
from desktop_app.engine.spelling import counted, key, listed
from desktop_app.engine.study.model import Model
from desktop_app.engine.study.recipe import Recipe
from desktop_app.engine.workflows.case_values import CaseSource
from desktop_app.engine.workflows.patients import Patient, code_patient
from desktop_app.engine.workflows.train import measure_cases, train
from desktop_app.engine.workflows.training_table import eligible_rows, training_table

MOST_THERAPIES = 8
FEWEST_TREATED = 20
BALANCED = 0.1
"""The standardised difference up to which arms are usually taken as alike."""
TYPICAL = "The typical patient"


@dataclass(frozen=True, eq=False)
class Therapies:
    column: str
    names: tuple[str, ...]
    """The commonest first."""
    models: tuple[Model, ...]
    cohort: Cohort
    """Of all arms."""
    effects: Effects
    box: Box
    """One population drifts, so the arms share it."""
    worlds: tuple[RecordWorlds, ...]
    findings: tuple[Finding, ...]

    @property
    def synthetic(self) -> bool:
        return self.models[0].synthetic

    @property
    def sign(self) -> int:
        """Times the outcome, higher is better."""
        return -1 if self.models[0].recipe.outcome.harmful else 1

    def typical(self) -> Patient:
        """With the cohort's median or commonest value of each predictor."""
        values: dict[str, Cell] = {}
        for predictor, column in zip(self.cohort.predictors, self.cohort.values.T, strict=True):
            known = column[~np.isnan(column)]
            coded = (
                Counter(known.tolist()).most_common(1)[0][0]
                if predictor.choices()
                else float(np.median(known))
            )
            values[predictor.name] = (
                predictor.levels[int(coded)] if predictor.levels else predictor.uncoded(coded)
            )
        return Patient(TYPICAL, values)


def learn_therapies(
    recipe: Recipe, column: str, table: Table, source: CaseSource | None, progress: Progress = SILENT
) -> Therapies:
    """`column` says which therapy each patient had. The predictors must hold whatever decided that."""
    _check_recipe(recipe, column)
    flow = eligible_rows(table, recipe.id, recipe.eligibility, recipe.include)
    require_answers(flow.table.column(column))
    given, findings = np.array(flow.table.column(column).categories()), list[Finding]()
    counts = Counter(given.tolist())
    names = tuple(name for name, count in counts.most_common() if name and count >= FEWEST_TREATED)
    if not 2 <= len(names) <= MOST_THERAPIES:
        cause = (
            f"It has {len(names)} therapies with {FEWEST_TREATED} patients or more, "
            f"and from 2 to {MOST_THERAPIES} are needed."
        )
        raise InputError(flow.table.column(column).subject, cause)
    if rare := [name for name in counts if name and name not in names]:
        findings.append(
            warning(column, f"Left out, as under {FEWEST_TREATED} patients had it: {listed(rare)}.")
        )
    if counts[""]:
        findings.append(info(column, f"{counted(counts[''], 'row')} left out, with no therapy recorded."))
    cases, found = measure_cases(recipe, flow.table, source, progress.part(0, 0.1))
    own = recipe.model_copy(update={"include": ()})
    pooled = training_table(own, flow.table.only(np.flatnonzero(np.isin(given, names)).tolist()), cases)
    if pooled.cohort.task not in ("binary", "continuous"):
        raise InputError(str(recipe.outcome), "Therapies are ranked by one yes-or-no or continuous outcome.")
    # Every arm reads the outcome and each predictor as the whole cohort does.
    levelled = tuple(each.name for each in pooled.cohort.predictors if each.levels)
    own = own.model_copy(
        update={
            "categorical": levelled,
            "outcome": recipe.outcome.model_copy(update={"kind": pooled.cohort.task}),
        }
    )
    models, rows = [], dict[int, tuple[int, float]]()
    for arm, name in enumerate(names):
        treated = flow.table.only(np.flatnonzero(given == name).tolist())
        try:
            part = progress.part(0.1 + 0.6 * arm / len(names), 0.1 + 0.6 * (arm + 1) / len(names))
            models.append(train(own, treated, cases, source if cases else None, part).model)
        except InputError as problem:
            fault = problem.finding
            raise InputError(f"{column} = {name}, {fault.subject}", fault.cause, fault.remedy) from problem
        prepared = training_table(own, treated, cases)
        weights = prepared.cohort.weights.tolist()
        rows |= {line: (arm, weight) for line, weight in zip(prepared.flow.table.lines, weights, strict=True)}
    arms, weighted = np.array([rows.get(line, (-1, 0.0)) for line in pooled.flow.table.lines]).T
    cohort = replace(pooled.cohort, weights=weighted).rows(arms >= 0)
    effects = average_effects(cohort, arms[arms >= 0].astype(np.intp), own.method(), progress.part(0.7, 1))
    largest = [
        max(each, key=lambda sigma: sigma.value) for each in zip(*(m.sigmas for m in models), strict=True)
    ]
    box = models[0].box_of([each.name for each in cohort.predictors], largest)
    worlds = tuple(RecordWorlds(model.cohort, model.fits, _own_box(box, model)) for model in models)
    findings += [*found, *pooled.findings, *_caveats(effects)]
    if small := [
        name
        for name, m in zip(names, models, strict=True)
        if m.cohort.patient_count < most_needed(needs_of(m.cohort), "Riley")
    ]:
        findings.append(
            warning("Sample size", f"Riley's criteria ask for more patients who had {listed(small)}.")
        )
    return Therapies(column, names, tuple(models), cohort, effects, box, worlds, tuple(findings))


def _check_recipe(recipe: Recipe, column: str) -> None:
    if key(column) in map(
        key, (*recipe.predictors, *recipe.columns.values(), *recipe.outcome.used_columns())
    ):
        raise InputError(column, "It is the therapy, so it cannot be a predictor or the outcome as well.")
    if recipe.selection:
        raise InputError("selection", "It could drop what decided the therapy.", "Leave it out.")
    if recipe.validation.kind not in ("cross-validation", "bootstrap"):
        raise InputError(
            "validation", "Each therapy's model needs all of its patients.", "Use cross-validation."
        )


def _own_box(box: Box, model: Model) -> Box:
    """Without what is no number in this arm."""
    return Box(box.moves * [not predictor.levels for predictor in model.cohort.predictors])


def _caveats(effects: Effects) -> list[Finding]:
    if not effects.adjusted:
        cause = "Too few patients have counterparts in every arm, so the arms cannot be compared."
        return [
            warning("Overlap", cause, "Narrow the population to those for whom each therapy was an option.")
        ]
    if uneven := [each.name for each in effects.balance if each.weighted > BALANCED]:
        return [warning("Balance", f"The arms still differ in {listed(uneven)} after weighting.")]
    return []


@dataclass(frozen=True)
class Option:
    name: str
    expected: Estimate | None
    """None if its model refuses the patient."""
    propensity: float | None


@dataclass(frozen=True, eq=False)
class Ranking:
    patient: Patient
    options: Sequence[Option]
    """The best first."""
    declined: str
    """Why the first is not advised. Nothing if it is."""
    sampled: bool = False
    """Some record worlds were sampled, and not all bounded or solved."""
    findings: Sequence[Finding] = ()

    @property
    def advised(self) -> str | None:
        return None if self.declined else self.options[0].name


def rank(therapies: Therapies, patient: Patient, progress: Progress = SILENT) -> Ranking:
    """The typical patient is taken to be eligible."""
    models, names = therapies.models, therapies.names
    whole = replace(models[0], cohort=therapies.cohort)
    if patient.id == TYPICAL:
        whole = replace(whole, recipe=whole.recipe.model_copy(update={"eligibility": ()}))
    pooled, findings = code_patient(whole, patient)
    if any(each.severity is Severity.ERROR for each in findings):
        options = [Option(name, None, None) for name in names]
        return Ranking(patient, options, "The patient is refused.", findings=findings)
    propensity = therapies.effects.propensity
    chances, coded = propensity.of(pooled[None])[0], [_within(whole, model, pooled) for model in models]
    options = [
        Option(name, None if values is None else _expected(model, values), chance)
        for name, model, values, chance in zip(names, models, coded, chances.tolist(), strict=True)
    ]
    merit = [therapies.sign * each.expected.value if each.expected else -np.inf for each in options]
    order = np.argsort(np.negative(merit), kind="stable").tolist()
    ranking = Ranking(patient, [options[at] for at in order], "", findings=findings)
    alone = [name for at, name in enumerate(names) if coded[at] is None or chances[at] < propensity.least[at]]
    if alone or not therapies.effects.adjusted:
        cause = (
            f"Too few patients like this one had {listed(alone)}."
            if alone
            else "The arms cannot be compared."
        )
        return replace(ranking, declined=cause)
    known = [values for values in coded if values is not None]
    return _tested(therapies, ranking, known, order, progress)


def _within(whole: Model, model: Model, pooled: Floats) -> Floats | None:
    """The patient as one arm codes them. None if they lie outside its range in any predictor."""
    values = pooled.copy()
    for place, (own, shared) in enumerate(zip(model.cohort.predictors, whole.cohort.predictors, strict=True)):
        if own.levels:
            if (level := key(shared.show(pooled[place]))) not in (keys := list(map(key, own.levels))):
                return None
            values[place] = keys.index(level)
        elif not own.low - 1e-9 * shared.sd <= pooled[place] <= own.high + 1e-9 * shared.sd:
            return None
    return values


def _expected(model: Model, values: Floats) -> Estimate:
    return Estimate(model.risks(values[None]).item(), *model.intervals(values[None]).ravel().tolist())


def _tested(
    therapies: Therapies, ranking: Ranking, coded: Sequence[Floats], order: Sequence[int], progress: Progress
) -> Ranking:
    """A record world refits one arm's model, and a population world moves the patient in them all."""
    models, sign, (first, *rivals) = therapies.models, therapies.sign, order

    def merit(arm: int, points: Floats) -> Floats:
        return sign * models[arm].risks(coded[arm] - points @ therapies.box.moves)[:, 0]

    def lead(points: Floats) -> Floats:
        return np.asarray(merit(first, points) - np.max([merit(arm, points) for arm in rivals], axis=0))

    conflict = replace(
        ranking, declined=f"Drift could put another therapy ahead of '{therapies.names[first]}'."
    )
    if box_range(lead, therapies.box.size)[0] <= 0:
        return conflict
    sampled = False
    for arm in order:
        against = rivals[0] if arm == first else first
        cutoff = models[arm].fits[0].calibration.cutoff(models[against].risks(coded[against][None]).item())
        (votes,) = therapies.worlds[arm].votes(coded[arm][None], [Question(0, cutoff)], progress, count=False)
        if votes.low < cutoff <= votes.high:
            return conflict
        sampled |= votes.method == "sampled"
    draws = [
        sign * model.refit_risks(values[None]).ravel() for model, values in zip(models, coded, strict=True)
    ]
    close = [arm for arm in rivals if np.percentile(draws[first][:, None] - draws[arm], 2.5) <= 0]
    if close:
        cause = (
            f"The 95% interval of the lead of '{therapies.names[first]}' over "
            f"'{therapies.names[close[0]]}' includes zero."
        )
        return replace(ranking, declined=cause)
    return replace(ranking, sampled=sampled)
