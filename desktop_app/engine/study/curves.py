"""The stored structures of each patient's course, and their DVH curves."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from desktop_app.engine.dosimetry.dvh import Dvh
from desktop_app.engine.dosimetry.radiobiology import Basis, Scale
from desktop_app.engine.findings import Finding
from desktop_app.engine.study.database import Database
from desktop_app.engine.study.encoding import decode_curve, decode_findings
from desktop_app.engine.study.patients import StoredCourse


class Facts(NamedTuple):
    name: str
    kind: str
    volume_cc: float | None
    mean_gy: float | None
    """None without a DVH, or if part of the structure leaves the dose grid."""
    centre_x_mm: float | None
    """It grows toward the patient's left."""


class NewStructure(NamedTuple):
    facts: Facts
    findings: str
    curve: bytes | None
    upper: bytes | None


def save_structures(db: Database, patient: str, structures: Iterable[NewStructure]) -> None:
    for facts, findings, curve, upper in structures:
        added = db.execute("INSERT INTO structures VALUES (NULL,?,?,?,?,?,?,?)", (patient, *facts, findings))
        if curve:
            db.execute("INSERT INTO curves VALUES (?, ?, ?)", (added.lastrowid, curve, upper))


def read_facts(db: Database) -> dict[str, list[Facts]]:
    """By patient."""
    found = defaultdict(list)
    for patient, *facts in db.execute(f"SELECT patient, {', '.join(Facts._fields)} FROM structures"):
        found[patient].append(Facts(*facts))
    return found


def read_names(db: Database) -> dict[str, tuple[list[int], list[str]]]:
    """By patient, the ids and the names of the structures."""
    found: dict[str, tuple[list[int], list[str]]] = defaultdict(lambda: ([], []))
    for patient, id_, name in db.execute("SELECT patient, id, name FROM structures"):
        ids, names = found[patient]
        ids.append(id_)
        names.append(name)
    return found


def read_structure(
    db: Database, structure: int, course: StoredCourse, conformity: bool = False
) -> tuple[Dvh | None, float | None, tuple[Finding, ...]]:
    """Its DVH, its volume in cc, and its findings."""
    patient, name, volume_cc, findings, curve, upper = db.execute(
        "SELECT patient, name, volume_cc, findings, curve, upper FROM structures "
        "LEFT JOIN curves ON structure = id WHERE id = ?",
        (structure,),
    ).fetchone()
    if curve is None:
        return None, volume_cc, decode_findings(findings)
    whole, border_gy = None, 0.0
    if conformity:
        query = "SELECT curve, border_gy FROM irradiated WHERE patient = ?"
        whole, border_gy = db.execute(query, (patient,)).fetchone()
    dvh = Dvh(
        name,
        decode_curve(curve),
        course.peak_gy,
        course.fractions,
        course.prescription_gy,
        Basis(Scale.EQD2, course.alpha_beta_gy) if course.alpha_beta_gy else None,
        decode_curve(upper) if upper else None,
        decode_curve(whole) if whole else None,
        border_gy,
    )
    return dvh, volume_cc, decode_findings(findings)
