"""What the library says of each of its models. Listing them loads none."""

import json
import math
from dataclasses import dataclass
from enum import StrEnum

from desktop_app.engine.errors import InputError
from desktop_app.engine.findings import Finding, warning
from desktop_app.engine.study.database import Database, Study

IN_USE = "model in use"
"""The document that holds the id of the model to use when the study next opens."""
TRAINING_ROWS = (
    "A model's file holds the predictors and outcomes of its training patients, shuffled and without "
    "identifiers or dates. Share it only with those who may see them."
)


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


def check_approval(entry: Entry, threshold: float | None, action: str) -> None:
    """The call among several classes is the likeliest one, so only such a model needs no threshold."""
    if entry.task == "multi-class":
        if threshold is not None:
            raise InputError(entry.title, "Its call is the likeliest class, so it takes no threshold.")
    elif threshold is None or not math.isfinite(threshold):
        raise InputError(entry.title, "It cannot be approved without a threshold.", "State one.")
    elif entry.task != "continuous" and not 0 < threshold < 1:
        raise InputError(entry.title, "The threshold must be a risk above 0% and below 100%.")
    if not action.strip():
        remedy = "Say what is done for a patient above the threshold."
        raise InputError(entry.title, "It cannot be approved without an action.", remedy)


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


def entry_numbered(study: Study, id_: int) -> Entry:
    for entry in entries(study):
        if entry.id == id_:
            return entry
    raise InputError(study.path.name, f"Its library has no model {id_}.")
