"""The study's models, each with its versions and their status."""

import hashlib
import json
import zipfile
from dataclasses import replace
from io import BytesIO
from pathlib import Path

from desktop_app.engine.spelling import key
from desktop_app.engine.study import log
from desktop_app.engine.study.database import Database, Study, now
from desktop_app.engine.study.library_entry import Entry, Status, check_approval, entries, entries_in
from desktop_app.engine.study.model import Model
from desktop_app.engine.study.model_file import read_model, save_model, write_model


def _packed(model: Model) -> bytes:
    file = BytesIO()
    write_model(model, file)
    return file.getvalue()


def model_digest(model: Model) -> str:
    """The same for the same model, wherever it is saved, and whether or not the monitor has flagged it."""
    digest = hashlib.sha256()
    with zipfile.ZipFile(BytesIO(_packed(replace(model, flag=None)))) as archive:
        for name in archive.namelist():
            digest.update(archive.read(name))
    return digest.hexdigest()


def entry_of(study: Study, model: Model) -> Entry | None:
    digest = model_digest(model)
    return next((entry for entry in entries(study) if entry.digest == digest), None)


def _current(db: Database, id_: int) -> Entry:
    return next(entry for entry in entries_in(db) if entry.id == id_)


def _insert(db: Database, model: Model, name: str, note: str) -> Entry:
    digest, known = model_digest(model), entries_in(db)
    if same := next((entry for entry in known if entry.digest == digest), None):
        return same
    earlier = [entry for entry in known if key(entry.name) == key(name)]
    name = earlier[0].name if earlier else " ".join(name.split())
    measure, estimate = next(iter(model.validation.estimates.items()))
    facts = {
        "task": model.cohort.task,
        "patients": len(set(model.cohort.patients.tolist())),
        "performance": f"{'R²' if measure == 'r2' else measure.upper()} "
        f"{estimate.value:.2f} ({estimate.low:.2f} to {estimate.high:.2f})",
        "threshold": model.recipe.threshold,
        "action": model.recipe.action,
        "synthetic": model.synthetic,
    }
    row = name, len(earlier) + 1, Status.DRAFT, digest, now(), note, json.dumps(facts), _packed(model)
    entry = _current(db, db.execute("INSERT INTO models VALUES (NULL,?,?,?,?,?,?,?,?)", row).lastrowid or 0)
    recipe = model.recipe.model_dump(mode="json", exclude_defaults=True)
    log.append(db, "model", f"Added {entry.title}. {note}".strip(), {"digest": digest, "recipe": recipe})
    return entry


def add(study: Study, model: Model, name: str = "", note: str = "") -> Entry:
    """Add it as a draft: the next version of `name`, which is by default its outcome. None is added twice."""
    with study.writing() as db:
        return _insert(db, model, name.strip() or str(model.recipe.outcome), note)


def store_flag(study: Study, entry: Entry, model: Model) -> None:
    """Keep the monitor's flag, or its lifting, with the version that it is about."""
    with study.writing() as db:
        db.execute("UPDATE models SET content = ? WHERE id = ?", (_packed(model), entry.id))
        done = "set" if model.flag else "lifted"
        log.append(db, "model", f"The monitor's flag on {entry.title} was {done}.", {"digest": entry.digest})


def load(study: Study, entry: Entry) -> Model:
    with study.reading() as db:
        (content,) = db.execute("SELECT content FROM models WHERE id = ?", (entry.id,)).fetchone()
    return read_model(BytesIO(content), entry.title)


def export(study: Study, entry: Entry, path: Path) -> None:
    save_model(load(study, entry), path)
    log.record(study, "export", f"Exported {entry.title}.", {"digest": entry.digest, "file": path})


def approve(study: Study, entry: Entry, threshold: float | None, action: str) -> Entry:
    """A version never changes, so a new threshold or action makes a new one.

    The one approved before retires.
    """
    check_approval(entry, threshold, action)
    decision = {"threshold": threshold, "action": " ".join(action.split())}
    model = None if (entry.threshold, entry.action) == tuple(decision.values()) else load(study, entry)
    with study.writing() as db:
        if model:
            decided = replace(model, recipe=model.recipe.model_copy(update=decision))
            entry = _insert(db, decided, entry.name, f"Version {entry.version} with a threshold and action.")
        for other in entries_in(db):
            if other.name == entry.name and other.id != entry.id and other.status is Status.APPROVED:
                _mark(db, other, Status.RETIRED, {"replaced by": entry.version})
        return _mark(db, entry, Status.APPROVED, decision)


def retire(study: Study, entry: Entry) -> Entry:
    with study.writing() as db:
        return _mark(db, entry, Status.RETIRED, {})


def _mark(db: Database, entry: Entry, status: Status, inputs: log.Inputs) -> Entry:
    db.execute("UPDATE models SET status = ? WHERE id = ?", (status, entry.id))
    log.append(db, "model", f"{status.capitalize()} {entry.title}.", {"digest": entry.digest, **inputs})
    return _current(db, entry.id)
