"""A study's patients as rows, for the window and the commands alike."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from desktop_app.report.spreadsheet import Cell

if TYPE_CHECKING:
    from desktop_app.engine.workflows.studies.review import PatientReview


def patient_document(patient: "PatientReview") -> dict[str, object]:
    course = patient.stored.course
    return {
        "patient": patient.stored.id,
        "status": patient.status,
        "plans": course and course.plans,
        "chosen": course and (course.chosen or None),
        "total_gy": course and course.total_gy,
        "synthetic": course and course.synthetic,
        "findings": patient.findings,
    }


def course_words(patient: "PatientReview") -> str:
    course = patient.stored.course
    if course is None:
        return ""
    notes = course.chosen, f"EQD2({course.alpha_beta_gy:g})" if course.alpha_beta_gy else ""
    said = ", ".join(filter(None, (*notes, "synthetic" * course.synthetic)))
    return " + ".join(course.plans) + f" ({said})" * bool(said)


def patient_rows(patients: Sequence["PatientReview"]) -> list[list[Cell]]:
    rows: list[list[Cell]] = [["patient", "status", "course", "total_gy"]]
    for one in patients:
        course = one.stored.course
        rows.append([one.stored.id, one.status, course_words(one), course.total_gy if course else None])
    return rows
