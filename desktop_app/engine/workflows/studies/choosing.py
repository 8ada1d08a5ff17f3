"""The user's changes to a study's courses. Each is logged, and leaves its patients for `finish_pending`."""

from collections.abc import Collection
from dataclasses import asdict, fields, replace

from desktop_app.engine.dicom.case import Case
from desktop_app.engine.dicom.choices import AS_FILED, Choices
from desktop_app.engine.errors import InputError
from desktop_app.engine.spelling import counted, listed
from desktop_app.engine.study import documents, log
from desktop_app.engine.study.course_rule import RULE_DOCUMENT, Rule, host_of, treatment_plans
from desktop_app.engine.study.database import Database, Study
from desktop_app.engine.study.encoding import ByHand, choices_document, encode_by_hand
from desktop_app.engine.study.linked_files import check_files
from desktop_app.engine.study.patients import (
    drop_course,
    mark_pending,
    patient_key,
    read_cases,
    read_patients,
    read_rule,
)
from desktop_app.engine.workflows.studies.flags import PRESCRIPTION_DOCUMENT


def _require_files(study: Study, patients: set[str]) -> None:
    """Curves are only given up where new ones can be computed."""
    check = check_files(study, patients)
    if check.missing:
        cause = (
            "The change needs the DICOM files, "
            f"and those of {counted(len(check.missing), 'patient')} are gone."
        )
        raise InputError(next(iter(check.missing.values())), cause, "Relink their folder first.")


def _recompute(db: Database, patients: Collection[str]) -> None:
    for patient in patients:
        drop_course(db, patient)
    mark_pending(db, patients)


def set_rule(study: Study, rule: Rule) -> None:
    with study.reading() as db:
        before, patients = read_rule(db), read_patients(db)
    if rule == before:
        return
    everyone = rule.outside_zero != before.outside_zero
    affected = {
        one.key
        for one in patients
        if everyone or one.pending or (one.plans > 1 and not (one.course and one.course.chosen == "by hand"))
    }
    _require_files(study, affected)
    with study.writing() as db:
        documents.put(db, RULE_DOCUMENT, asdict(rule))
        seen = {one.key: one for one in patients}
        # An import may have saved more patients meanwhile, under the old rule.
        _recompute(db, affected | {one.key for one in read_patients(db) if seen.get(one.key) != one})
        log.append(db, "override", f"Set the course rule. {rule}", asdict(rule))


def set_prescription_column(study: Study, column: str) -> None:
    """With an empty name, totals are not checked."""
    with study.writing() as db:
        if documents.get(db, PRESCRIPTION_DOCUMENT) != column:
            documents.put(db, PRESCRIPTION_DOCUMENT, column)
            said = f"are checked against '{column}'" if column else "are not checked"
            log.append(db, "override", f"The totals of courses {said}.", {"column": column})


def choose(study: Study, case: Case, choices: Choices) -> bool:
    """Keep what `choices` changes of those in force. Returns False if the case is not in the study."""
    patient = patient_key(case.patient_id, case.patient_name)
    _require_files(study, {patient})
    with study.writing() as db:
        stored = next(read_cases(db, [patient]), None)
        keys = {one.key for one in stored.cases} if stored else set()
        if stored is None or case.key not in keys:
            return False
        if choices.course and any(part.case.key not in keys for part in choices.course.parts):
            raise InputError(case.title, "A plan of this course is not in the study.", "Import it first.")
        in_force = stored.choices.get(case.key, AS_FILED)
        changes = {
            field.name: getattr(choices, field.name)
            for field in fields(Choices)
            if getattr(choices, field.name) != getattr(in_force, field.name)
        }
        if not (changes or choices.course or stored.by_hand.lost):
            return True
        course, by_hand, plans = choices.course, dict(stored.by_hand.choices), stored.by_hand.plans
        # The same course again confirms it. So does a total for it, which would be wrong for another.
        if course and (not changes or changes.keys() & {"fractions", "prescription_gy"}):
            changes["course"] = course
        if course and "course" in changes:
            by_hand = {other: replace(each, course=None) for other, each in by_hand.items()}
            plans = tuple(one.key for one in treatment_plans(stored.cases))
            if not choices.structure_set and all(part.case.key != case.key for part in course.parts):
                case = host_of(part.case for part in course.parts)
        own = by_hand[case.key] = replace(by_hand.get(case.key, AS_FILED), **changes)
        text = encode_by_hand(ByHand(by_hand, plans))
        db.execute("UPDATE patients SET choices = ? WHERE patient = ?", (text, patient))
        _recompute(db, [patient])
        what = ", ".join(name.removesuffix("_gy").replace("_", " ") for name in changes) or "course"
        log.append(
            db, "override", f"{case.title}: chose the {what}.", {"case": case.key, **choices_document(own)}
        )
    return True


def remove_patients(study: Study, ids: Collection[str]) -> None:
    """The files are untouched, and the next import of their folder brings the patients back."""
    with study.writing() as db:
        known = read_patients(db)
        keys = {one.id: one.key for one in known} | {one.key: one.key for one in known}
        for id_ in ids:
            patient = keys.get(id_) or keys.get(patient_key(id_))
            if patient is None:
                raise InputError(study.path.name, f"It has no patient '{id_}'.")
            db.execute("DELETE FROM files WHERE patient = ?", (patient,))
            db.execute("DELETE FROM patients WHERE patient = ?", (patient,))
        log.append(db, "override", f"Removed {listed(ids)} from the study.", {"patients": list(ids)})
