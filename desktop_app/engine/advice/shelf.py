"""The published models at hand: those that ship, the user's own, and who has confirmed each."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from hashlib import sha256
from importlib.resources import as_file, files
from pathlib import Path
from typing import Annotated

from pydantic import Field

from desktop_app.engine.advice.documents import Document, read_document, write_document
from desktop_app.engine.advice.published import PublishedModel, Text
from desktop_app.engine.errors import InputError, nearest
from desktop_app.engine.files import FOLDERS
from desktop_app.engine.findings import Finding, Severity
from desktop_app.engine.spelling import key

NOT_CONFIRMED = "Not yet confirmed against its source by a physicist."


class ModelFile(Document):
    model: Annotated[tuple[PublishedModel, ...], Field(max_length=500)]


class Confirmation(Document):
    model: str
    by: Text
    on: date

    def __str__(self) -> str:
        return f"Confirmed against its source by {self.by} on {self.on}."


@dataclass(frozen=True)
class Shelf:
    models: tuple[PublishedModel, ...]
    own: Mapping[str, Path]
    """The file of each model that the user added, by its name."""
    confirmations: Mapping[str, Confirmation]
    """By fingerprint."""
    findings: tuple[Finding, ...]

    def named(self, name: str) -> PublishedModel:
        for model in self.models:
            if key(model.name) == key(name):
                return model
        hint = nearest(name, [model.name for model in self.models])
        raise InputError(name, "No published model has this name.", hint)

    def confirmed(self, model: PublishedModel) -> bool:
        return model.fingerprint in self.confirmations

    def standing(self, model: PublishedModel) -> str:
        return str(self.confirmations.get(model.fingerprint, NOT_CONFIRMED))

    def offered(self, historical: bool) -> list[PublishedModel]:
        return [model for model in self.models if historical or not model.historical]


def own_folder() -> Path:
    return FOLDERS.user_data_path / "published"


def _confirmations() -> Path:
    return own_folder() / "confirmed"


def open_shelf(extra: Iterable[Path] = ()) -> Shelf:
    """A file of the user's that cannot be read is left out, with a finding."""
    with as_file(files("resources") / "published.toml") as shipped:
        models = list(read_document(ModelFile, shipped).model)
    own, confirmations, findings = dict[str, Path](), {}, []
    for path in (*sorted(own_folder().glob("*.toml")), *extra):
        try:
            added = read_document(ModelFile, path).model
            _require_new_names(models, added, str(path))
            models += added
            own |= {model.name: path for model in added}
        except InputError as problem:
            findings.append(problem.finding)
    for path in _confirmations().glob("*.toml"):
        try:
            confirmations[path.stem] = read_document(Confirmation, path)
        except InputError as problem:
            findings.append(Finding(Severity.WARNING, str(path), problem.finding.cause, "Confirm it again."))
    return Shelf(tuple(models), own, confirmations, tuple(findings))


def _require_new_names(
    known: Iterable[PublishedModel], added: Iterable[PublishedModel], subject: str
) -> None:
    counts = Counter(key(model.name) for model in known)
    for model in added:
        if counts[key(model.name)]:
            raise InputError(subject, f"Another model is named '{model.name}'.", "Choose another name.")
        counts[key(model.name)] += 1


def add_model(model: PublishedModel, replacing: PublishedModel | None = None) -> None:
    """`replacing` is one of the user's own."""
    shelf = open_shelf()
    _require_new_names((each for each in shelf.models if each != replacing), [model], model.name)
    path = own_folder() / f"{sha256(model.model_dump_json().encode()).hexdigest()[:12]}.toml"
    path = shelf.own.get(replacing.name, path) if replacing else path
    path.parent.mkdir(parents=True, exist_ok=True)
    write_document(ModelFile(model=(*_others_in(path, replacing), model)), path)


def remove_model(model: PublishedModel) -> None:
    path = open_shelf().own[model.name]
    if others := _others_in(path, model):
        write_document(ModelFile(model=others), path)
    else:
        path.unlink()


def _others_in(path: Path, model: PublishedModel | None) -> tuple[PublishedModel, ...]:
    held = read_document(ModelFile, path).model if path.exists() else ()
    return tuple(each for each in held if each != model)


def confirm(model: PublishedModel, by: str) -> Confirmation:
    if not 0 < len(by.strip()) <= 200:
        raise InputError(model.name, "A confirmation needs the name of who made it, in up to 200 letters.")
    record = Confirmation(model=model.name, by=by, on=date.today())
    _confirmations().mkdir(parents=True, exist_ok=True)
    write_document(record, _confirmations() / f"{model.fingerprint}.toml")
    return record
