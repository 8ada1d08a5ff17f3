"""The `.isostudy` file: making it, opening it, and its transactions."""

import getpass
import platform
import re
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from datetime import datetime
from pathlib import Path
from threading import Lock
from typing import Self

from desktop_app.engine.errors import InputError
from desktop_app.engine.files import atomic
from desktop_app.engine.study import schema

Database = sqlite3.Connection
WAIT_SECONDS = 30
"""How long a transaction waits for another to end."""
_NOT_A_STUDY = "It is not an Isodrift study."
_DAMAGED = "It is damaged.", "Restore it from a backup."
_UNWRITTEN = "What was saved before is safe. Free some space, or check the drive, and try again."
_FAULTS = {
    sqlite3.SQLITE_NOTADB: (_NOT_A_STUDY, ""),
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_FULL: ("The disk is full.", _UNWRITTEN),
    sqlite3.SQLITE_IOERR: ("The disk is full, or could not be read or written.", _UNWRITTEN),
    sqlite3.SQLITE_BUSY: ("Another program is using it.", "Try again when that has finished."),
    sqlite3.SQLITE_READONLY: ("It is read-only.", "Ask for permission to change it and its folder."),
    sqlite3.SQLITE_CANTOPEN: ("It cannot be opened.", "Check its drive, and your permission to use it."),
}


def now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")


def who() -> str:
    return f"{getpass.getuser()} on {platform.node()}"


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as problem:
        fault = _FAULTS.get(getattr(problem, "sqlite_errorcode", 0) & 0xFF)
        if fault is None:
            raise
        raise InputError(path.name, *fault) from problem


class Study:
    """Any thread may use it. Every transaction has a connection of its own."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.importing = Lock()
        """Held while files are read into the study."""
        self._hold: Database | None = None

    @property
    def writable(self) -> bool:
        return self._hold is not None

    def reading(self) -> AbstractContextManager[Database]:
        return self._transaction("BEGIN")

    def writing(self) -> AbstractContextManager[Database]:
        """All of it is saved, or none."""
        if not self.writable:
            raise InputError(self.path.name, "It is open for reading only.", "Open it again to change it.")
        return self.appending()

    def appending(self) -> AbstractContextManager[Database]:
        """For the log, which a reader may add to as well."""
        return self._transaction("BEGIN IMMEDIATE")

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Database]:
        # SQLite takes a network share's server as part of the path, not as the address's host.
        address = re.sub("^file://(?!/)", "file:////", self.path.as_uri())
        with (
            _explained(self.path),
            closing(
                sqlite3.connect(f"{address}?mode=rw", WAIT_SECONDS, isolation_level=None, uri=True)
            ) as db,
        ):
            db.execute("PRAGMA foreign_keys = ON")
            db.execute("PRAGMA secure_delete = ON")
            db.execute(begin)
            yield db
            db.execute("COMMIT")

    def hold(self) -> None:
        """Become the one writer. The system lets go of the lock when the process ends, however it ends."""
        lock = self.path.with_name(f".{self.path.name}.lock")
        with _explained(self.path):
            hold = sqlite3.connect(lock, 0, isolation_level=None, check_same_thread=False)
            try:
                self._take(hold)
            except BaseException:
                hold.close()
                raise
        self._hold = hold

    def _take(self, hold: Database) -> None:
        try:
            hold.execute("PRAGMA journal_mode = OFF")
            hold.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as problem:
            if problem.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            with self.reading() as db:
                holder = db.execute("SELECT who, substr(since, 1, 16) FROM holder").fetchone()
            cause = f"{holder[0]} has had it open since {holder[1].replace('T', ' ')}."
            raise InputError(self.path.name, cause, "It can be changed once it is closed there.") from problem
        with self.appending() as db:
            _migrate(db)
            db.execute("UPDATE holder SET who = ?, since = ?", (who(), now()))

    def close(self) -> None:
        with self.importing:
            if self._hold:
                self._hold.close()
                self._hold = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _migrate(db: Database) -> None:
    (done,) = db.execute("PRAGMA user_version").fetchone()
    for number, statements in enumerate(schema.MIGRATIONS[done:], done + 1):
        for statement in statements:
            db.execute(statement)
        db.execute(f"PRAGMA user_version = {number}")


def create_study(path: Path) -> Study:
    """A new, empty study, open for writing. It never replaces a file."""
    if path.exists():
        raise InputError(
            path.name, "It exists already, and a study is never replaced.", "Choose another name."
        )
    with atomic(path) as draft, Study(draft.absolute()).appending() as db:
        db.execute(f"PRAGMA application_id = {schema.APPLICATION_ID}")
        _migrate(db)
    return open_study(path, write=True)


def open_study(path: Path, write: bool = False) -> Study:
    """One from an earlier version is migrated. One from a newer version is refused, untouched."""
    if not path.is_file():
        raise InputError(str(path), "There is no such study.")
    study = Study(path.resolve())
    with study.reading() as db:
        kind, version = (
            db.execute(f"PRAGMA {name}").fetchone()[0] for name in ("application_id", "user_version")
        )
    if kind != schema.APPLICATION_ID:
        raise InputError(path.name, _NOT_A_STUDY)
    if version > len(schema.MIGRATIONS):
        raise InputError(path.name, "It was saved by a newer version of Isodrift.", "Upgrade to open it.")
    if write or version < len(schema.MIGRATIONS):
        study.hold()
    if not write:
        study.close()
    return study
