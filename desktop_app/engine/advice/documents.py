"""The TOML files that advice is kept in. Each states its format, so that later releases can read it."""

from pathlib import Path
from typing import TypeVar

import tomli_w

from desktop_app.engine.cohort.toml_file import checked, read_toml
from desktop_app.engine.errors import InputError
from desktop_app.engine.files import atomic
from desktop_app.engine.stored import Settings

FORMAT = 1


class Document(Settings):
    format: int = FORMAT


D = TypeVar("D", bound=Document)


def read_document(kind: type[D], path: Path) -> D:
    given = read_toml(path)
    if isinstance(given.get("format"), int) and given["format"] > FORMAT:
        raise InputError(path.name, "It was saved by a newer version of Isodrift.", "Upgrade to open it.")
    return checked(kind, given, path.name)


def write_document(document: Document, path: Path) -> None:
    with atomic(path) as draft:
        draft.write_text(tomli_w.dumps(document.model_dump(mode="json", exclude_none=True)), encoding="utf-8")
