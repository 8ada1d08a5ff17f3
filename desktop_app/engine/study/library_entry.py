"""What the library says of each of its models. Listing them loads none."""

import json
from dataclasses import dataclass
from enum import StrEnum

from desktop_app.engine.findings import Finding, warning
from desktop_app.engine.study.database import Database, Study


class Status(StrEnum):
    DRAFT = "draft"
    APPROVED = "approved"
    RETIRED = "retired"


@dataclass(frozen=True)
class Entry:
    id: int
    name: str
    version: int
    status: Status
    digest: str
    added: str
    note: str
    task: str
    patients: int
    performance: str
    threshold: float | None
    """The one that the recipe states. The default, the cohort's event rate, is nobody's decision."""
    action: str | None
    synthetic: bool

    @property
    def title(self) -> str:
        return f"{self.name}, version {self.version}"

    @property
    def caveat(self) -> Finding | None:
        if self.status is Status.DRAFT:
            return warning(self.title, "This model is a draft: nobody has approved it for use.")
        if self.status is Status.RETIRED:
            return warning(self.title, "This model is retired.", "Choose an approved one in the library.")
        return None


def entries_in(db: Database) -> list[Entry]:
    rows = db.execute("SELECT id, name, version, status, digest, added, note, facts FROM models ORDER BY id")
    return [
        Entry(id_, name, version, Status(status), digest, added, note, **json.loads(facts))
        for id_, name, version, status, digest, added, note, facts in rows
    ]


def entries(study: Study) -> list[Entry]:
    """Oldest first."""
    with study.reading() as db:
        return entries_in(db)
