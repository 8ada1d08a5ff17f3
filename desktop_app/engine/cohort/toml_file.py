"""Reading a TOML file that a user wrote, and saying plainly what is wrong with it."""

import tomllib
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from desktop_app.engine.cohort.table_file import decode
from desktop_app.engine.errors import InputError

M = TypeVar("M", bound=BaseModel)
MAX_BYTES = 4 * 2**20


def read_toml(path: Path) -> dict[str, Any]:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(path.name, f"It is larger than the limit of {MAX_BYTES // 2**20} MB.")
    try:
        return tomllib.loads("\n".join(decode(path).splitlines()))
    except (tomllib.TOMLDecodeError, RecursionError) as problem:
        remedy = (
            "Put text, and keys with spaces or accents, in straight quotes. "
            'Write decimals with a point, and paths with "/".'
        )
        raise InputError(path.name, f"It is not valid TOML: {problem}.", remedy) from problem


def beside(path: Path, name: str) -> str:
    """A path that the file names, made absolute."""
    return str(path.absolute().parent / Path(name.replace("\\", "/")).expanduser())


def relative_to(path: Path, name: str) -> str:
    """A path within the file's folder is written relative to it, so that the two can move together."""
    folder, named = path.absolute().parent, Path(name)
    return (named.relative_to(folder) if named.is_relative_to(folder) else named).as_posix()


def checked(kind: type[M], given: dict[str, Any], subject: str) -> M:
    try:
        return kind.model_validate(given)
    except ValidationError as problem:
        faults = problem.errors()
        faults = [fault for fault in faults if fault["type"] != "too_short"] or faults
        raise InputError(subject, " ".join(map(_sentence, faults[:4]))) from problem


def _sentence(fault: Any) -> str:
    where = ".".join(part for part in fault["loc"] if isinstance(part, str))
    if fault["type"] in ("missing", "string_too_short"):
        return f"'{where}' is missing."
    if fault["type"] == "value_error":
        reason = str(fault["ctx"]["error"]).strip()
        return f"In '{where}', {reason}" if where else reason[0].upper() + reason[1:]
    if fault["type"] == "union_tag_invalid":
        return f"'{where}.kind' must be one of {fault['ctx']['expected_tags']}, not '{fault['ctx']['tag']}'."
    if fault["type"] == "union_tag_not_found":
        return f"'{where}.kind' is missing."
    return f"'{where}': {fault['msg']}, not {fault['input']!r:.60}."
