"""The study's patients: their cases, their course, and what the user chose for them."""

import json
from collections.abc import Collection, Iterable, Iterator
from dataclasses import asdict, dataclass

from desktop_app.engine.dicom.case import Case
from desktop_app.engine.dicom.choices import Choices
from desktop_app.engine.findings import Finding, Severity
from desktop_app.engine.spelling import key
from desktop_app.engine.study import documents
from desktop_app.engine.study.course_rule import RULE_DOCUMENT, Rule, choices_in_force
from desktop_app.engine.study.database import Database
from desktop_app.engine.study.encoding import ByHand, decode_by_hand, decode_cases, decode_findings


def patient_key(patient_id: str, name: str = "") -> str:
    """A key has no spaces, so a patient who is known by name alone matches no id."""
    return key(patient_id) or f" {key(name)}"


@dataclass(frozen=True)
class StoredCourse:
    """What a patient's stored curves are of."""

    dose: str
    plans: tuple[str, ...]
    chosen: str
    """Empty for an only plan, and otherwise `by rule` or `by hand`."""
    uids: tuple[str, ...]
    """Those of the objects that it was computed from."""
    synthetic: bool
    peak_gy: float
    fractions: int | None
    prescription_gy: float | None
    alpha_beta_gy: float | None
    total_gy: float | None

    def encoded(self) -> str:
        return json.dumps(asdict(self))


@dataclass(frozen=True)
class StoredPatient:
    key: str
    id: str
    pending: bool
    """Its files or choices have changed since its curves were stored, so they are not used."""
    plans: int
    """How many could be the course."""
    course: StoredCourse | None
    findings: tuple[Finding, ...]

    @property
    def ready(self) -> bool:
        return self.course is not None and not self.pending

    @property
    def undecided(self) -> bool:
        return self.course is None and not self.pending and self.plans > 1

    @property
    def failed(self) -> bool:
        faulty = any(finding.severity is Severity.ERROR for finding in self.findings)
        return faulty and not self.pending


def decode_course(text: str | None) -> StoredCourse | None:
    if text is None:
        return None
    fields = json.loads(text)
    return StoredCourse(**{**fields, "plans": tuple(fields["plans"]), "uids": tuple(fields["uids"])})


def read_patients(db: Database) -> list[StoredPatient]:
    rows = db.execute("SELECT patient, id, pending, plans, course, findings FROM patients")
    return [
        StoredPatient(patient, id_, bool(pending), plans, decode_course(course), decode_findings(findings))
        for patient, id_, pending, plans, course, findings in rows
    ]


def read_rule(db: Database) -> Rule:
    return Rule.of(documents.get(db, RULE_DOCUMENT))


@dataclass(frozen=True)
class PatientCases:
    key: str
    cases: list[Case]
    by_hand: ByHand
    choices: dict[str, Choices]
    """Those in force, by case key."""


def read_cases(db: Database, only: Collection[str] | None = None) -> Iterator[PatientCases]:
    rule, query = read_rule(db), "SELECT patient, content, choices FROM cases JOIN patients USING (patient)"
    if only is None:
        rows = db.execute(query).fetchall()
    else:
        rows = [row for patient in only for row in db.execute(f"{query} WHERE patient = ?", (patient,))]
    for patient, content, chosen in rows:
        cases = decode_cases(content)
        by_hand = decode_by_hand(chosen, cases)
        yield PatientCases(patient, cases, by_hand, choices_in_force(cases, by_hand.choices, rule))


def mark_pending(db: Database, patients: Iterable[str]) -> None:
    """A new revision, so that a result that was begun before is not saved."""
    update = "UPDATE patients SET pending = 1, revision = revision + 1 WHERE patient = ?"
    db.executemany(update, ((patient,) for patient in patients))


def drop_course(db: Database, patient: str) -> None:
    db.execute("DELETE FROM structures WHERE patient = ?", (patient,))
    db.execute("DELETE FROM irradiated WHERE patient = ?", (patient,))
    db.execute("UPDATE patients SET course = NULL WHERE patient = ?", (patient,))
