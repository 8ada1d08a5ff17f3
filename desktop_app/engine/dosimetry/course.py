"""Several plans summed by voxel, in physical dose or EQD2."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import date

from desktop_app.engine.dicom.case import Case
from desktop_app.engine.dicom.choices import Choices, Course, CoursePart
from desktop_app.engine.dicom.dose import Dose, add_doses, load_dose
from desktop_app.engine.dicom.registration import find_transform
from desktop_app.engine.dosimetry.radiobiology import Basis, Gray, Scale
from desktop_app.engine.errors import InputError
from desktop_app.engine.findings import Finding, info, warning


def offered_parts(cases: Iterable[Case], patient: Case) -> tuple[CoursePart, ...]:
    """The patient's plans to offer for a course: all but verification plans, rejected plans and sums."""
    return tuple(
        CoursePart(case)
        for case in cases
        if (case.patient_id or case.patient_name) == (patient.patient_id or patient.patient_name)
        and case.doses
        and case.doses[0].summation != "MULTI_PLAN"
        and (case.plan is None or case.plan.for_treatment)
    )


def as_courses(cases: Iterable[Case], alpha_beta_gy: float | None) -> dict[Case, Course | None]:
    """For each patient, a course of all offered plans on the earliest's case. With none, the cases alone."""
    patients: dict[str, list[Case]] = {}
    for case in cases:
        patients.setdefault(case.patient_id or case.patient_name, []).append(case)
    courses: dict[Case, Course | None] = {}
    for own in patients.values():
        if parts := offered_parts(own, own[0]):
            first = min(
                (part.case for part in parts), key=lambda one: (not one.structure_set, one.date or date.max)
            )
            courses[replace(first, dose_label="course")] = Course(parts, alpha_beta_gy)
        else:
            courses |= dict.fromkeys(own)
    return courses


def sum_course(case: Case, course: Course, choices: Choices) -> Dose:
    """The course's dose, in the frame of reference of `case`. Raises `InputError` if a part gives none."""
    subject = f"Course of patient {case.patient_id or case.patient_name}"
    plans = [
        uid for part in course.parts for dose in part.case.doses[:1] for uid in dose.plan_uids or (dose.uid,)
    ]
    if len(set(plans)) < len(plans):
        raise InputError(subject, "A plan is in it more than once.", "Choose one dose of each plan.")
    if any(part.case.patient_id != case.patient_id for part in course.parts):
        raise InputError(subject, "It holds a plan of another patient.")
    findings: list[Finding] = []
    terms = [_placed(case, part, _delivered(part, course), choices, findings) for part in course.parts]
    if len({term.effective for term in terms}) > 1:
        findings.append(warning(subject, "It adds EFFECTIVE dose to physical dose."))
    scale = f"EQD2({course.alpha_beta_gy:g})" if course.alpha_beta_gy else "physical dose"
    listed = "; ".join(
        f"{part.case.plan_label or part.case.dose_label}, {term.fractions or 'all'} fractions"
        for part, term in zip(course.parts, terms, strict=True)
    )
    findings.append(info(subject, f"The dose is the sum, in {scale}, of: {listed}."))
    prescriptions = [term.prescription_gy or 0.0 for term in terms]
    prescription_gy = choices.prescription_gy or (sum(prescriptions) if all(prescriptions) else None)
    if prescription_gy:
        origin = "as set" if choices.prescription_gy else "the sum of the plans'"
        findings.append(info(subject, f"Its prescription is {prescription_gy:.4g} Gy, {origin}."))
    if choices.fractions and not course.alpha_beta_gy:
        findings.append(info(subject, f"It is taken as {choices.fractions} equal fractions, as set."))
    total = add_doses(subject, terms)
    return replace(
        total,
        frame_uid=case.frame_uid,
        fractions=choices.fractions or (terms[0].fractions if len(terms) == 1 else None),
        prescription_gy=prescription_gy,
        effective=any(term.effective for term in terms),
        alpha_beta_gy=course.alpha_beta_gy,
        findings=(*findings, *total.findings),
    )


def _delivered(part: CoursePart, course: Course) -> Dose:
    dose = load_dose(part.case, Choices(fractions=part.planned_fractions))
    if not part.delivered_fractions and not course.alpha_beta_gy:
        return dose
    if not dose.fractions:
        raise InputError(
            part.case.title, "Its planned fraction count is not known.", "Give it in the course."
        )
    planned, delivered = dose.fractions, part.delivered_fractions or dose.fractions
    basis = Basis(Scale.EQD2, course.alpha_beta_gy) if course.alpha_beta_gy else None

    def given(dose_gy: Gray) -> Gray:
        return (basis.convert(dose_gy, planned) if basis else dose_gy) * (delivered / planned)

    if basis and dose.parts:
        raise InputError(
            part.case.title, "Its beam doses are on unlike grids.", "Export the whole plan's dose."
        )
    return replace(
        dose,
        values=given(dose.values),
        parts=tuple(map(given, dose.parts)),
        fractions=delivered,
        prescription_gy=dose.prescription_gy and given(dose.prescription_gy),
    )


def _placed(case: Case, part: CoursePart, dose: Dose, choices: Choices, findings: list[Finding]) -> Dose:
    findings += dose.findings
    title = part.case.title
    if dose.frame_uid == case.frame_uid:
        return dose
    if route := find_transform(case.registrations, dose.frame_uid, case.frame_uid):
        findings.append(info(title, f"It is placed by the rigid registration {route[1].name}."))
        return replace(dose, grid=dose.grid.moved(route[0]))
    if not choices.same_frame:
        raise InputError(
            title,
            "It is in another frame of reference than the structures, and no rigid registration links them.",
            "Add the REG file.",
        )
    findings.append(warning(title, "Its frame of reference differs, and is taken as the same by choice."))
    return dose
