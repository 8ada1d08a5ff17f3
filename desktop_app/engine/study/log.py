"""The append-only record of what was done: who, when, with which inputs and which version."""

import json
from collections.abc import Mapping
from typing import NamedTuple

from desktop_app import product_version
from desktop_app.engine.study.database import Database, Study, now, who

Inputs = Mapping[str, object]


class LogEntry(NamedTuple):
    number: int
    at: str
    who: str
    version: str
    kind: str
    summary: str
    inputs: str
    """As JSON."""


def append(db: Database, kind: str, summary: str, inputs: Inputs | None = None) -> None:
    """In the transaction of the change that it records, so that neither is saved without the other."""
    given = json.dumps(inputs or {}, default=str, ensure_ascii=False)
    texts = (text.encode(errors="replace").decode() for text in (kind, summary, given))
    db.execute("INSERT INTO log VALUES (NULL, ?, ?, ?, ?, ?, ?)", (now(), who(), product_version(), *texts))


def record(study: Study, kind: str, summary: str, inputs: Inputs | None = None) -> None:
    with study.appending() as db:
        append(db, kind, summary, inputs)


def read_log(study: Study, after: int = 0) -> list[LogEntry]:
    """The entries that follow this number, oldest first."""
    with study.reading() as db:
        return list(map(LogEntry._make, db.execute("SELECT * FROM log WHERE id > ? ORDER BY id", (after,))))
