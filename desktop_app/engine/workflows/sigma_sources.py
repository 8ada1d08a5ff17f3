"""Each predictor's σ, from a recipe's typed values, repeat measurements, set-up error and trends."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from desktop_app.engine.cohort.predictors import Predictor, from_numbers
from desktop_app.engine.cohort.table import Table, by_key
from desktop_app.engine.cohort.table_file import read_table
from desktop_app.engine.cohort.timing import years_of
from desktop_app.engine.drift import evidence
from desktop_app.engine.drift.sigma import ASSUMED_SDS, Sigma, Trend
from desktop_app.engine.errors import InputError, nearest
from desktop_app.engine.findings import Finding, info, warning
from desktop_app.engine.learning.scorers import Floats
from desktop_app.engine.progress import SILENT, Progress
from desktop_app.engine.spatial.names import Measure, groups_of, split_spatial
from desktop_app.engine.spelling import counted, key, listed
from desktop_app.engine.study.recipe import Recipe
from desktop_app.engine.threads import map_threads
from desktop_app.engine.workflows.case_values import CaseSource, Wanted
from desktop_app.engine.workflows.training_table import TrainingTable

FEW_REPEATS = 10
SHIFTED_CASES = 30
TEXTURED_CASES = 6
"""With dosiomics, which is slow."""
CALENDAR_YEARS = (1900, 2200)
Estimates = tuple[dict[str, float], list[Finding]]
"""A σ by predictor, in its coded unit. The findings name no patient."""


@dataclass(frozen=True)
class Measurements:
    """What the evidence shows, whether or not σ will use it."""

    repeats: dict[str, float]
    setup: dict[str, float]
    trends: dict[str, Trend]

    def sigma(self, predictor: Predictor, typed: float | None, confirmed: bool) -> Sigma:
        name, sources = predictor.name, {evidence.REPEATS: self.repeats, evidence.SETUP: self.setup}
        measured = {source: found[name] for source, found in sources.items() if name in found}
        return evidence.combine(predictor, typed, measured, self.trends.get(name) if confirmed else None)


def choose_sigmas(
    recipe: Recipe,
    kept: Sequence[Predictor],
    prepared: TrainingTable,
    source: CaseSource | None,
    progress: Progress = SILENT,
) -> tuple[dict[str, Sigma], list[Finding]]:
    """Every predictor's σ, and findings about those that the model `kept`."""
    predictors = prepared.cohort.predictors
    typed, confirmed = by_key(recipe.sigma), set(map(key, recipe.drift.trends))
    trends = _confirmed_trends(recipe, prepared)
    untyped = [each for each in predictors if key(each.name) not in typed]
    repeats, findings = repeat_sigmas(recipe, predictors)
    setup, about_setup = setup_sigmas(recipe, untyped, prepared, source, progress)
    measured = Measurements(repeats, setup, trends)
    sigmas = {p.name: measured.sigma(p, typed.get(key(p.name)), key(p.name) in confirmed) for p in predictors}
    findings += about_setup
    for each in kept:
        findings += _doubts(each, sigmas[each.name], typed.get(key(each.name)), repeats.get(each.name))
    if assumed := [each.name for each in kept if sigmas[each.name].source == evidence.ASSUMED]:
        cause = f"It is assumed to be {ASSUMED_SDS:g} SD for {listed(assumed)}."
        findings.append(info("σ", cause, "Give it where you know how far the measure may have moved."))
    return sigmas, findings


def _doubts(predictor: Predictor, sigma: Sigma, typed: float | None, repeated: float | None) -> list[Finding]:
    name, findings = predictor.name, []
    if typed and not predictor.continuous:
        cause = "Its σ is not used, since categorical and two-valued predictors do not drift."
        findings.append(warning(name, cause))
    if typed is not None and repeated:
        findings.append(info(name, f"Its typed σ is used, and not the {repeated:.3g} of its repeats."))
    if sigma.value > predictor.sd:
        cause = f"Its σ of {sigma.value:.3g} is larger than the cohort's whole SD of {predictor.sd:.3g}."
        remedy = "The σ of a log predictor is in ln(1 + x)." if predictor.log else "Check its unit."
        grown = sigma.steady <= predictor.sd
        findings.append(warning(name, cause, "Train on more recent patients." if grown else remedy))
    if sigma.trend and not sigma.trend.clear:
        cause = (
            "Its trend was confirmed, but the cohort shows no clear one, "
            "so σ rests on the slope's uncertainty."
        )
        findings.append(warning(name, cause, "Type a σ if you know how far the measure has moved."))
    return findings


def repeat_sigmas(recipe: Recipe, predictors: Sequence[Predictor]) -> Estimates:
    if not recipe.drift.repeats:
        return {}, []
    table = read_table(Path(recipe.drift.repeats), recipe.drift.reading or recipe.reading.for_another_file())
    layout = "Give each measurement a row, with the patient's id and a column for each predictor."
    if not (id_column := table.id_column(recipe.id)):
        raise InputError(table.name, "No column is known to hold the patients' ids.", layout)
    patients, sigmas, findings = np.array(list(map(key, table.ids(id_column)))), {}, []
    drifting = [each for each in predictors if each.continuous]
    headers = {each: header for each in drifting if (header := header_of(recipe, each.name, table))}
    if not headers:
        cause = f"It has no column for a predictor that drifts: {listed(each.name for each in drifting)}."
        raise InputError(table.name, cause, layout)
    for predictor, header in headers.items():
        name, values = predictor.name, table.column(header).numbers()
        if np.isnan(values).all():
            continue
        coded = from_numbers(name, values, predictor.log)[1]
        _require_same_unit(predictor, coded, table)
        sd, freedom = evidence.repeatability(coded, patients)
        if not sd:
            findings.append(info(name, f"No patient has two different values of it in {table.name}."))
            continue
        sigmas[name] = sd
        if freedom < FEW_REPEATS:
            cause = f"Its σ rests on {counted(freedom, 'repeat measurement')}, and so is rough."
            findings.append(warning(name, cause, f"Give at least {FEW_REPEATS}."))
    if not sigmas:
        raise InputError(table.name, "No patient has two different values of a predictor.", layout)
    return sigmas, findings


def header_of(recipe: Recipe, name: str, table: Table) -> str | None:
    """The column of another table that holds a predictor."""
    return next((each for each in (name, by_key(recipe.columns).get(key(name), name)) if each in table), None)


def _require_same_unit(predictor: Predictor, coded: Floats, table: Table) -> None:
    middle = float(np.nanmedian(coded))
    if not predictor.low - predictor.sd <= middle <= predictor.high + predictor.sd:
        span = f"{predictor.show(predictor.low)} to {predictor.show(predictor.high)}"
        cause = (
            f"'{predictor.name}' has a median of {predictor.show(middle)} here, "
            f"but ran from {span} in the cohort."
        )
        raise InputError(table.name, cause, "Give it in the cohort's unit.")


def setup_sigmas(
    recipe: Recipe,
    predictors: Sequence[Predictor],
    prepared: TrainingTable,
    source: CaseSource | None,
    progress: Progress = SILENT,
) -> Estimates:
    """The root mean square change of each dose predictor, over the shifts and a spread of the cases."""
    size_mm = recipe.drift.setup_mm
    measures = {each.name: parts[1].measure for each in predictors if (parts := split_spatial(each.name))}
    doses = [
        each
        for each in predictors
        if each.source == "dicom" and each.continuous and measures.get(each.name) is not Measure.RADIOMIC
    ]
    if not (size_mm and doses and source):
        return {}, []
    from desktop_app.engine.workflows.shifted_dvhs import shifted_dvhs

    wanted = Wanted.among([each.name for each in doses], {**source.aliases(), **recipe.aliases})
    cases = {key(case.patient): case for case in prepared.cases}
    ids = (
        np.random.default_rng(0)
        .permutation(sorted(cases))[
            : TEXTURED_CASES if Measure.DOSIOMIC in measures.values() else SHIFTED_CASES
        ]
        .tolist()
    )

    def changes(patient: str) -> Floats:
        loaded = source.loaded(wanted, cases[patient].patient)
        shifted = shifted_dvhs(loaded, size_mm, wanted.conformity, progress).values() if loaded else ()
        measured = [cases[patient], *map(wanted.read, shifted)]
        values = np.array([[one.readings[each.name].value for each in doses] for one in measured], float)
        coded = np.log1p(values, out=values, where=np.array([each.log for each in doses]))
        return (coded[1:] - coded[0]) ** 2

    squares = np.vstack(map_threads(changes, ids, progress, "shifting the dose"))
    sigmas, findings, unknown = {}, [], []
    for predictor, column in zip(doses, squares.T, strict=True):
        known = column[~np.isnan(column)]
        if 2 * len(known) <= len(column):
            unknown.append(predictor.name)
        elif (change := math.sqrt(known.mean())) > 1e-6 * predictor.sd:
            sigmas[predictor.name] = change
    for name in groups_of(unknown):
        cause = f"It cannot be computed under most {size_mm:g} mm shifts, so it has no set-up σ."
        findings.append(warning(name, cause, "Export the dose on a larger grid, or type a σ."))
    if sigmas:
        how = f"{size_mm:g} mm shifts of the dose in {counted(len(ids), 'case')}"
        findings.append(info("σ", f"The set-up error of {listed(groups_of(list(sigmas)))} comes from {how}."))
    return sigmas, findings


def calendar_years(table: Table, name: str) -> Floats:
    """NaN where missing. A plain year stands for its middle."""
    column = table.column(name)
    years = years_of(column)
    if (outside := (years < CALENDAR_YEARS[0]) | (years > CALENDAR_YEARS[1])).any():
        at = int(outside.argmax())
        cause = f"'{column.texts()[at]}' (line {column.lines[at]}) is neither a date nor a calendar year."
        raise InputError(column.subject, cause, "Write it like 2024-01-31 or 2024.")
    plain = column.kind == "number" and np.array_equal(years, column.numbers().round(), equal_nan=True)
    return years + 0.5 * plain


def cohort_trends(recipe: Recipe, prepared: TrainingTable) -> dict[str, Trend]:
    if not recipe.date_column:
        return {}
    cohort, years = prepared.cohort, calendar_years(prepared.flow.table, recipe.date_column)
    return {
        predictor.name: trend
        for predictor, values in zip(cohort.predictors, cohort.values.T, strict=True)
        if predictor.continuous and (trend := evidence.fit_trend(values, years, cohort.patients))
    }


def _confirmed_trends(recipe: Recipe, prepared: TrainingTable) -> dict[str, Trend]:
    if not recipe.drift.trends:
        return {}
    if not recipe.date_column:
        raise InputError("drift.trends", "A trend needs 'date', the column of treatment dates or years.")
    trends = cohort_trends(recipe, prepared)
    predictors = {key(each.name): each for each in prepared.cohort.predictors}
    for name in recipe.drift.trends:
        if not (predictor := predictors.get(key(name))):
            cause = f"'{name}' is not one of the predictors."
            raise InputError("drift.trends", cause, nearest(name, recipe.predictors))
        if not predictor.continuous:
            raise InputError(
                name, "It can have no trend: categorical and two-valued predictors do not drift."
            )
        if predictor.name not in trends:
            cause = f"A trend needs {evidence.FEWEST_DATED} patients with a value, on more than one date."
            raise InputError(name, cause)
    return trends
