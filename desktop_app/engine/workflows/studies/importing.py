"""Importing folders into a study.

First each new or changed file is assigned to its patient, who is marked as pending. Then each pending patient
is read. Both steps save as they go, so an import that stops anywhere is finished by the next one.
"""

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from itertools import takewhile
from pathlib import Path
from typing import TypeVar

from desktop_app.engine.dicom.case import Source
from desktop_app.engine.dicom.sources import find_sources
from desktop_app.engine.errors import Cancelled, InputError
from desktop_app.engine.files import STUDY_SUFFIX
from desktop_app.engine.findings import Finding, error, warning
from desktop_app.engine.processes import Processes
from desktop_app.engine.progress import SILENT, Progress
from desktop_app.engine.spelling import counted
from desktop_app.engine.study import documents, log
from desktop_app.engine.study.curves import save_structures
from desktop_app.engine.study.database import Database, Study
from desktop_app.engine.study.encoding import decode_findings, encode_findings
from desktop_app.engine.study.linked_files import (
    FOLDER_PROBLEMS,
    FileRow,
    Stamp,
    is_within,
    read_folders,
    stamp_of,
)
from desktop_app.engine.study.patients import (
    decode_course,
    drop_course,
    mark_pending,
    read_patients,
    read_rule,
)
from desktop_app.engine.workflows.studies.reading import Order, Outcome, identify_files, read_patient

T = TypeVar("T")
FILES_AT_ONCE = 100
SAVE_SECONDS = 0.5
MANY_FILES, MANY_BYTES, MANY_PATIENTS = 400, 200 * 2**20, 40
"""Less work than this is done before workers would have started."""


@dataclass
class Imported:
    read: int = 0
    """Patients who were new, changed or left from before."""
    unchanged: int = 0
    files: int = 0
    """Those that were new or changed."""
    empty: list[str] = field(default_factory=list)
    """The folders that held no patient."""

    def findings(self) -> list[Finding]:
        return [
            error(folder, "No DICOM images, structures or doses were found there.") for folder in self.empty
        ]

    def __str__(self) -> str:
        return f"Read {counted(self.read, 'patient')}; {self.unchanged:,} unchanged."


@dataclass
class _Walk:
    fresh: list[tuple[Source, Stamp]] = field(default_factory=list)
    unseen: dict[tuple[str, str], tuple[Stamp | None, str | None]] = field(default_factory=dict)
    seen_patients: set[str | None] = field(default_factory=set)
    problems: dict[str, str] = field(default_factory=dict)


def _in_batches(results: Iterator[T]) -> Iterator[list[T]]:
    """What has come by each time to save, a cancel included."""
    batch: list[T] = []
    saved = time.monotonic()
    try:
        for result in results:
            batch.append(result)
            if time.monotonic() - saved > SAVE_SECONDS:
                yield batch
                batch, saved = [], time.monotonic()
    except Cancelled:
        yield batch
        raise
    yield batch


def import_folders(study: Study, paths: Iterable[Path] = (), progress: Progress = SILENT) -> Imported:
    """With no paths, those that were imported before are looked at again."""
    given = [str(path.resolve()) for path in paths]
    if absent := [path for path in given if not Path(path).exists()]:
        raise InputError(absent[0], "There is no such folder or file.")
    if odd := [path for path in given if not _is_text(path)]:
        raise InputError(ascii(odd[0]), "Its name is not valid text.", "Rename it.")
    with study.importing:
        with study.writing() as db:
            known = read_folders(db)
            for folder in given:
                if not any(is_within(folder, other) for other in known):
                    inner = [(other,) for other in known if is_within(other, folder)]
                    db.executemany("DELETE FROM folders WHERE path = ?", inner)
                    db.execute("INSERT INTO folders VALUES (?)", (folder,))
                    known = read_folders(db)
            folders = given or known
            log.append(db, "import", "Began an import.", {"folders": folders})
        walk = _walk(study, folders, progress.part(0, 0.05))
        done = Imported(files=len(walk.fresh))
        size = sum({source.path: stamp[0] for source, stamp in walk.fresh}.values())
        many = done.files > MANY_FILES or size > MANY_BYTES or len(_pending(study)) > MANY_PATIENTS
        with Processes(many) as workers:
            _identify(study, walk.fresh, workers, progress.part(0.05, 0.3))
            _note_what_went(study, walk)
            done.read = _read_pending(study, workers, progress.part(0.3, 1))
        with study.writing() as db:
            done.empty = [one for one in _drop_empty(db, {*folders, *read_folders(db)}) if one in given]
            done.unchanged = max(db.execute("SELECT count(*) FROM patients").fetchone()[0] - done.read, 0)
            log.append(db, "import", f"Finished the import. {done}", {"folders": folders, **asdict(done)})
    return done


def finish_pending(study: Study, progress: Progress = SILENT) -> int:
    """Compute the curves that a change of course has made necessary. Returns the number of patients."""
    with study.importing, Processes(len(_pending(study)) > MANY_PATIENTS) as workers:
        return _read_pending(study, workers, progress)


def _drop_empty(db: Database, folders: Iterable[str]) -> list[str]:
    """Those that hold no patient. They are forgotten, unless they hold files that failed."""

    def holds(folder: str, what: str) -> bool:
        paths = db.execute(
            f"SELECT path FROM files WHERE path >= ? AND {what} IS NOT NULL ORDER BY path", (folder,)
        )
        return any(
            is_within(path, folder) for (path,) in takewhile(lambda row: row[0].startswith(folder), paths)
        )

    empty = [folder for folder in folders if not holds(folder, "+patient")]
    db.executemany(
        "DELETE FROM folders WHERE path = ?", [(one,) for one in empty if not holds(one, "problem")]
    )
    return empty


def _is_text(path: str) -> bool:
    return path.encode(errors="ignore").decode() == path


def _walk(study: Study, folders: Sequence[str], progress: Progress) -> _Walk:
    """A file that failed has no stamp, so that it is tried again."""
    walk, seen = _Walk(), set[Source]()
    with study.reading() as db:
        for path, member, size, changed_ns, _, patient, problem in db.execute("SELECT * FROM files"):
            if any(is_within(path, folder) for folder in folders):
                walk.unseen[path, member] = None if problem else (size, changed_ns), patient
    for folder in folders:
        findings: list[Finding] = []
        for source in find_sources([folder], findings) if Path(folder).exists() else ():
            progress.update(0, f"listing files, {len(seen):,} so far")
            # Closing a study that was opened as a plain file would drop this process's locks on it.
            if source in seen or STUDY_SUFFIX in source.path.rpartition("/")[2]:
                continue
            seen.add(source)
            before, patient = walk.unseen.pop((source.path, source.member), (None, None))
            walk.seen_patients.add(patient)
            if not _is_text(source.path):
                findings.append(error(ascii(source.path), "Its name is not valid text.", "Rename it."))
            elif (stamp := stamp_of(source.path) or (0, 0)) != before:
                walk.fresh.append((source, stamp))
        walk.problems[folder] = encode_findings(findings)
    return walk


def _identify(
    study: Study, fresh: list[tuple[Source, Stamp]], workers: Processes, progress: Progress
) -> None:
    starts = range(0, len(fresh), FILES_AT_ONCE)
    chunks = (fresh[start : start + FILES_AT_ONCE] for start in starts)
    for batch in _in_batches(workers.map(identify_files, chunks, len(starts), progress, "reading headers")):
        with study.writing() as db:
            touched = {patient for rows in batch for row, shown in rows for patient in _take(db, row, shown)}
            mark_pending(db, touched)


def _take(db: Database, row: FileRow, shown: str) -> list[str]:
    """Save the file's row. Returns the patients whom it changes."""
    query = "SELECT checksum, patient FROM files WHERE path = ? AND member = ?"
    checksum, patient = db.execute(query, row[:2]).fetchone() or (None, None)
    if row.problem and checksum is not None:
        # It stays the patient's file: without it, the rest of a course could be taken for the whole.
        row = row._replace(patient=patient, checksum=checksum, size=-1)
    db.execute("REPLACE INTO files VALUES (?,?,?,?,?,?,?)", row)
    if checksum is not None and checksum == row.checksum:
        return []
    if checksum is not None and patient is not None:
        drop_course(db, patient)
    if row.patient is not None:
        insert = "INSERT OR IGNORE INTO patients (patient, id, pending, revision) VALUES (?, ?, 1, 0)"
        db.execute(insert, (row.patient, shown))
    return [one for one in (patient, row.patient) if one is not None]


def _note_what_went(study: Study, walk: _Walk) -> None:
    """A patient whose files have all gone is left as stored: the drive may only be unplugged."""
    with study.writing() as db:
        strays = [file for file, (_, patient) in walk.unseen.items() if patient is None]
        db.executemany("DELETE FROM files WHERE path = ? AND member = ?", strays)
        lessened = {patient for _, patient in walk.unseen.values()} & walk.seen_patients
        failed = {patient.key for patient in read_patients(db) if patient.failed} & walk.seen_patients
        mark_pending(db, (patient for patient in lessened | failed if patient is not None))
        earlier = documents.get(db, FOLDER_PROBLEMS) or {}
        kept = {
            old: found
            for old, found in earlier.items()
            if not any(is_within(old, new) for new in walk.problems)
        }
        documents.put(db, FOLDER_PROBLEMS, kept | walk.problems)


def _pending(study: Study) -> list[str]:
    with study.reading() as db:
        return [patient for (patient,) in db.execute("SELECT patient FROM patients WHERE pending")]


def _order(study: Study, patient: str) -> Order:
    with study.reading() as db:
        query = "SELECT id, revision, choices FROM patients WHERE patient = ?"
        id_, revision, choices = db.execute(query, (patient,)).fetchone() or ("", -1, None)
        files = sorted(db.execute("SELECT path, member FROM files WHERE patient = ?", (patient,)))
        return Order(patient, id_, revision, [Source(*file) for file in files], choices, read_rule(db))


def _read_pending(study: Study, workers: Processes, progress: Progress) -> int:
    pending = _pending(study)
    orders = (_order(study, patient) for patient in pending)
    message = f"computing the DVHs of {counted(len(pending), 'patient')}"
    for batch in _in_batches(workers.map(read_patient, orders, len(pending), progress, message)):
        with study.writing() as db:
            for outcome in batch:
                _save(db, outcome)
    return len(pending)


def _save(db: Database, outcome: Outcome) -> None:
    order, patient = outcome.order, outcome.order.patient
    query = "SELECT course, findings FROM patients WHERE patient = ? AND revision = ?"
    row = db.execute(query, (patient, order.revision)).fetchone()
    if row is None:
        return
    if not order.sources:
        db.execute("DELETE FROM patients WHERE patient = ?", (patient,))
        return
    before, findings = decode_course(row[0]), outcome.findings
    if outcome.gone and (not outcome.cases or (before and not outcome.uids >= set(before.uids))):
        cause = "Files of its course are gone, so nothing newer was read, and what was stored is kept."
        remedy = (
            "Put them back or relink their folder. If they were replaced, "
            "remove the patient and import again."
        )
        kept = encode_findings([*decode_findings(row[1]), warning(f"Patient {order.id}", cause, remedy)])
        db.execute("UPDATE patients SET pending = 0, findings = ? WHERE patient = ?", (kept, patient))
        return
    drop_course(db, patient)
    gone = ((source.path, source.member) for source in outcome.gone)
    db.executemany("DELETE FROM files WHERE path = ? AND member = ?", gone)
    db.execute("DELETE FROM cases WHERE patient = ?", (patient,))
    if outcome.cases:
        db.execute("INSERT INTO cases VALUES (?, ?)", (patient, outcome.cases))
    save_structures(db, patient, outcome.structures)
    if outcome.irradiated:
        db.execute("INSERT INTO irradiated VALUES (?, ?, ?)", (patient, *outcome.irradiated))
    db.execute(
        "UPDATE patients SET pending = 0, plans = ?, course = ?, findings = ? WHERE patient = ?",
        (outcome.plans, outcome.course and outcome.course.encoded(), encode_findings(findings), patient),
    )
