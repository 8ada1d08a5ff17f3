"""The DICOM files that a study refers to: whether they are still as imported, and where they have moved."""

import json
import os
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from desktop_app.engine.dicom.case import Source
from desktop_app.engine.dicom.sources import read_bytes, reading
from desktop_app.engine.errors import InputError
from desktop_app.engine.progress import SILENT, Progress
from desktop_app.engine.spelling import counted
from desktop_app.engine.study import log
from desktop_app.engine.study.database import Database, Study
from desktop_app.engine.study.encoding import packed, unpacked, with_paths

FOLDER_PROBLEMS = "folder problems"
"""The document that holds, by folder, what its last import could not open."""
Stamp = tuple[int, int]
"""A file's size, and when it was last changed. A member of an archive has the archive's."""


class FileRow(NamedTuple):
    path: str
    member: str
    size: int
    changed_ns: int
    checksum: int | None
    """Of a structure set, plan, dose or registration. Images are too many to read twice."""
    patient: str | None
    problem: str | None

    @property
    def source(self) -> Source:
        return Source(self.path, self.member)


def stamp_of(path: str) -> Stamp | None:
    try:
        facts = os.stat(path)  # noqa: PTH116 - a Path for each of a million files is slow
    except OSError:
        return None
    return facts.st_size, facts.st_mtime_ns


def checksum_of(source: Source) -> int:
    with reading(source):
        return zlib.crc32(read_bytes(source)[0])


def is_within(path: str, folder: str) -> bool:
    """By their text, since they may have been written on another system."""
    folder = folder.rstrip("/\\")
    return path.startswith(folder) and path[len(folder) : len(folder) + 1] in ("", "/", "\\")


def read_folders(db: Database) -> list[str]:
    return [path for (path,) in db.execute("SELECT path FROM folders")]


def _same(row: FileRow, stamp: Stamp) -> bool:
    """A copy has a new time, and is still the same file."""
    if stamp == (row.size, row.changed_ns):
        return True
    if row.checksum is None:
        return stamp[0] == row.size
    try:
        return checksum_of(row.source) == row.checksum
    except InputError:
        return False


@dataclass(frozen=True)
class FileCheck:
    """By patient, one such file."""

    changed: dict[str, str]
    missing: dict[str, str]


def check_files(study: Study, only: set[str] | None = None, progress: Progress = SILENT) -> FileCheck:
    """Look at the files that DVHs come from, of these patients or of all."""
    with study.reading() as db:
        query = "SELECT * FROM files WHERE patient = ? AND checksum IS NOT NULL"
        patients = (
            [patient for (patient,) in db.execute("SELECT patient FROM patients")] if only is None else only
        )
        rows = [FileRow(*row) for patient in patients for row in db.execute(query, (patient,))]
    check = FileCheck({}, {})
    for row in progress.over(rows, "checking the files"):
        stamp = stamp_of(row.path)
        if stamp is None or not _same(row, stamp):
            (check.changed if stamp else check.missing).setdefault(row.patient or "", str(row.source))
    return check


def relink(study: Study, old: str, new: Path, progress: Progress = SILENT) -> int:
    """Refer to `new` for the files that were in `old`, if they are there. Returns how many were found."""
    place, start = str(new.absolute()), len(old.rstrip("/\\"))

    def move(path: str) -> str:
        if not is_within(path, old):
            return path
        rest = path[start + 1 :].replace("\\", "/") if "\\" in old else path[start + 1 :]
        return os.path.normpath(os.path.join(place, rest))  # noqa: PTH118

    with study.importing:
        with study.reading() as db:
            rows = [FileRow(*row) for row in db.execute("SELECT * FROM files") if is_within(row[0], old)]
        moved, found = [], 0
        for before in progress.over(rows, "comparing the files"):
            row = before._replace(path=move(before.path))
            if (stamp := stamp_of(row.path)) and _same(row, stamp):
                row = row._replace(size=stamp[0], changed_ns=stamp[1])
                found += row.patient is not None
            moved.append(row)
        expected = sum(row.patient is not None for row in rows)
        if 2 * found <= expected:
            cause = f"It holds {found:,} of the {counted(expected, 'file')} that were imported from {old}."
            raise InputError(place, cause, "Choose the folder that has the same contents.")
        with study.writing() as db:
            db.executemany("DELETE FROM files WHERE path = ? AND member = ?", (row[:2] for row in rows))
            db.executemany("REPLACE INTO files VALUES (?,?,?,?,?,?,?)", moved)
            for folder in read_folders(db):
                db.execute("UPDATE OR REPLACE folders SET path = ? WHERE path = ?", (move(folder), folder))
            for patient in {row.patient for row in rows}:
                query = "SELECT content, choices FROM cases JOIN patients USING (patient) WHERE patient = ?"
                for content, choices in db.execute(query, (patient,)).fetchall():
                    content = packed(with_paths(unpacked(content), move))
                    choices = choices and json.dumps(with_paths(json.loads(choices), move))
                    db.execute("UPDATE cases SET content = ? WHERE patient = ?", (content, patient))
                    db.execute("UPDATE patients SET choices = ? WHERE patient = ?", (choices, patient))
            summary = f"Relinked a moved folder: {found:,} of its {counted(expected, 'file')} were found."
            log.append(db, "import", summary, {"from": old, "to": place})
    return found
