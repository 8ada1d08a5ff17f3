"""The spatial predictors that have been computed for a study's structures.

They go when the structure does.
"""

import json
from collections.abc import Mapping

from desktop_app.engine.study.database import Database

Features = dict[str, float]
"""By the measure's name, which holds its settings."""


def read_features(db: Database, structure: int) -> Features:
    row = db.execute("SELECT content FROM features WHERE structure = ?", (structure,)).fetchone()
    return json.loads(row[0]) if row else {}


def revisions(db: Database) -> dict[str, int]:
    return dict(db.execute("SELECT patient, revision FROM patients"))


def add_features(
    db: Database, patient: str, revision: int, structure: int, found: Mapping[str, float]
) -> None:
    """Nothing is kept if the patient has changed since that revision."""
    query = (
        "SELECT 1 FROM structures JOIN patients USING (patient) WHERE structures.id = ? AND patient = "
        "? AND revision = ?"
    )
    if found and db.execute(query, (structure, patient, revision)).fetchone():
        content = json.dumps({**read_features(db, structure), **found})
        db.execute("REPLACE INTO features VALUES (?, ?)", (structure, content))
