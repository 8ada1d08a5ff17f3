"""Small named JSON documents in a study: its settings, and whatever a panel keeps there."""

import json
from typing import Any

from desktop_app.engine.study.database import Database, Study

PATHWAY, THERAPY = "pathway", "therapy"
"""The file of the pathway in use; and the therapies' column with their recipe."""


def put(db: Database, name: str, document: object) -> None:
    """None removes the document."""
    if document is None:
        db.execute("DELETE FROM documents WHERE name = ?", (name,))
    else:
        db.execute("REPLACE INTO documents VALUES (?, ?)", (name, json.dumps(document, allow_nan=False)))


def get(db: Database, name: str) -> Any:
    row = db.execute("SELECT content FROM documents WHERE name = ?", (name,)).fetchone()
    return row and json.loads(row[0])


def store(study: Study, name: str, document: object) -> None:
    with study.writing() as db:
        put(db, name, document)


def fetch(study: Study, name: str) -> Any:
    with study.reading() as db:
        return get(db, name)


def fetch_all(study: Study) -> dict[str, Any]:
    with study.reading() as db:
        return {name: json.loads(content) for name, content in db.execute("SELECT * FROM documents")}
