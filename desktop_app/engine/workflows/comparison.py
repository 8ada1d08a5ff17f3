"""Plans of one patient side by side, on the structures of the first."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from desktop_app.engine.advice.change import Change, Result
from desktop_app.engine.advice.published import PublishedModel
from desktop_app.engine.cohort.column import Cell
from desktop_app.engine.cohort.measured import is_mixed
from desktop_app.engine.cohort.table import Table
from desktop_app.engine.dicom.case import Case
from desktop_app.engine.dicom.choices import Choices, Course, CoursePart
from desktop_app.engine.dosimetry.course import sum_course
from desktop_app.engine.errors import InputError
from desktop_app.engine.findings import Finding, Severity, warning
from desktop_app.engine.learning.scorers import Floats
from desktop_app.engine.progress import SILENT, Progress
from desktop_app.engine.spelling import key
from desktop_app.engine.study.model import Model
from desktop_app.engine.workflows.case_values import Chosen
from desktop_app.engine.workflows.dvh import CaseDvhs, LoadedCase, loaded_dvhs
from desktop_app.engine.workflows.exposure import Naming, dose_caveats, needed_structures, no_dose
from desktop_app.engine.workflows.model_caveats import flag_finding
from desktop_app.engine.workflows.patients import Patient, code_patient, table_patients, values_by_patient
from desktop_app.engine.workflows.predict_inputs import wanted_by
from desktop_app.engine.workflows.published import PlanDvhs, row_values


@dataclass(frozen=True, eq=False)
class Compared:
    """One result of one model, across the plans."""

    model: PublishedModel | Model
    subject: str
    """The structure of a published model, or the label of a trained one."""
    values: Sequence[float | None]
    changes: Sequence[Change | None]
    """For each plan after the first."""
    withheld: Sequence[str]
    """For each plan, why it has no value."""


@dataclass(frozen=True, eq=False)
class Comparison:
    names: Sequence[str]
    plans: Sequence[PlanDvhs]
    results: Sequence[Compared]
    findings: Sequence[Finding]

    @property
    def case(self) -> Case:
        return self.plans[0].loaded.case

    @property
    def synthetic(self) -> bool:
        return self.case.synthetic or any(each.model.synthetic for each in self.results)


def on_structures(loaded: LoadedCase, other: Case, own: Choices) -> LoadedCase:
    """Another plan, or the course that it hosts, placed on these structures as it would be in a course."""
    course = own.course or Course((CoursePart(other, planned_fractions=own.fractions),))
    fractions = own.fractions if own.course else None
    choices = replace(loaded.choices, course=course, fractions=fractions, prescription_gy=own.prescription_gy)
    dose = sum_course(loaded.case, course, choices)
    return replace(loaded, choices=choices, dose=dose, findings=dose.findings)


def plan_names(plans: Sequence[Chosen]) -> list[str]:
    """All different."""
    names = []
    for case, choices in plans:
        cases = [part.case for part in choices.course.parts] if choices.course else [case]
        names.append(" + ".join(each.plan_label or each.dose_label for each in cases))
    return [name if names.count(name) == 1 else f"{name} ({at})" for at, name in enumerate(names, 1)]


def clinical_values(
    table: Table | None, patient: str, published: Sequence[PublishedModel], trained: Sequence[Model]
) -> dict[str, Cell]:
    """What the table says of the patient, under the names that these models use."""
    if table is None or not patient:
        return {}
    values = row_values(table, patient, [name for model in published for name in model.questions])
    for model in trained:
        rows = table_patients(model, table.about(patient, model.recipe.id))
        values |= values_by_patient(rows).get(key(patient), {})
    return {name: value for name, value in values.items() if value != ""}


def compare_plans(
    loaded: LoadedCase,
    others: Sequence[Chosen],
    published: Sequence[PublishedModel],
    trained: Sequence[Model],
    naming: Naming,
    given: Mapping[str, Cell],
    setup_mm: float,
    progress: Progress = SILENT,
) -> Comparison:
    """`given` holds the patient's clinical values."""
    if loaded.dose is None:
        raise InputError(loaded.case.title, no_dose(loaded).cause, no_dose(loaded).remedy)
    if not others:
        raise InputError(loaded.case.title, "There is no other plan to compare it with.")
    placed = [loaded, *(on_structures(loaded, *other) for other in others)]
    units = {each.dose.unit for each in placed if each.dose}
    if len(units) > 1:
        cause = f"The doses are of different kinds: {' and '.join(sorted(units))}."
        raise InputError(loaded.case.title, cause, "Compare doses of one kind.")
    own = [each.name for each in loaded.structures]
    used = {key(name) for model in trained for name in wanted_by(model, naming.aliases).names}
    moving = [*naming.among(needed_structures(published), own), *(name for name in own if key(name) in used)]
    plans = [
        PlanDvhs.of(each, loaded_dvhs(each, conformity=True), moving, setup_mm, progress.part(0, 0))
        for each in progress.over(placed, "computing each plan's DVHs")
    ]
    results, findings = [], _caveats(placed)
    for model in trained:
        compared, found = _trained(model, plans, naming, given)
        results += compared
        findings += found
    results += _published(published, plans, naming, given)
    return Comparison(plan_names([(loaded.case, loaded.choices), *others]), plans, results, findings)


def _caveats(placed: Sequence[LoadedCase]) -> list[Finding]:
    found = [each for plan in placed for each in dose_caveats(plan)]
    doses = [plan.dose for plan in placed if plan.dose]
    if is_mixed([dose.fractions for dose in doses if dose.fractions]):
        cause = "The plans differ in fractionation, so the same physical dose does not have the same effect."
        found.append(warning("Dose", cause, "Go by the models that use EQD2."))
    if is_mixed([dose.prescription_gy for dose in doses if dose.prescription_gy]):
        cause = (
            "The prescriptions differ widely. Each plan is taken as a whole treatment, and not as a phase."
        )
        found.append(warning("Dose", cause))
    return found


def _published(
    models: Sequence[PublishedModel], plans: Sequence[PlanDvhs], naming: Naming, given: Mapping[str, Cell]
) -> list[Compared]:
    compared = []
    for found in zip(*(plan.assess(models, naming, given) for plan in plans), strict=True):
        if found[0].contoured:
            first, *rest = (
                None if each.value is None else Result(each.value, each.shifted) for each in found
            )
            changes = [Change.between(first, each) if first and each else None for each in rest]
            why = [each.withheld.cause if each.withheld else "" for each in found]
            compared.append(Compared(found[0].model, found[0].title, [e.value for e in found], changes, why))
    return compared


def _trained(
    model: Model, plans: Sequence[PlanDvhs], naming: Naming, given: Mapping[str, Cell]
) -> tuple[list[Compared], list[Finding]]:
    """Every dose predictor must come from the plan: a value in the table would be the same for them all."""
    wanted, findings = wanted_by(model, naming.aliases), [flag_finding(model.flag)] if model.flag else []
    clinical = {name: value for name, value in given.items() if name not in wanted.metrics}

    def coded(dvhs: CaseDvhs, noted: bool = False) -> Floats | str:
        values, found = code_patient(model, Patient("", clinical, wanted.read(dvhs)))
        if refusals := [f"{each.subject}: {each.cause}" for each in found if each.severity is Severity.ERROR]:
            return " ".join(refusals)
        findings.extend(each for each in found if noted and each.severity is Severity.WARNING)
        return values if wanted.metrics else "It has no dose predictor, so no plan changes it."

    planned = [coded(plan.planned, noted=True) for plan in plans]
    moved = [{way: coded(dvhs) for way, dvhs in plan.shifted.items()} for plan in plans]

    def compare(label: int) -> Compared:
        def risk(values: Floats | str) -> float | None:
            return None if isinstance(values, str) else float(model.risks(values[None])[0, label])

        def change(at: int) -> Change | None:
            first, other = planned[0], planned[at]
            if isinstance(first, str) or isinstance(other, str):
                return None
            before, after = model.refit_risks(np.array([first, other]))[..., label]
            low, high = np.percentile(after - before, [2.5, 97.5]).tolist()
            pair = [
                Result(risks[i] or 0, {way: risk(each) for way, each in moved[i].items()}) for i in (0, at)
            ]
            chance = "The model validated no better than chance." * (not model.validation.informative(label))
            return Change.between(pair[0], pair[1], (low, high), chance)

        risks, why = list(map(risk, planned)), [each if isinstance(each, str) else "" for each in planned]
        return Compared(
            model, model.cohort.labels[label], risks, list(map(change, range(1, len(plans)))), why
        )

    return list(map(compare, range(len(model.fits)))), findings
