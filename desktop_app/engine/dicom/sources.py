"""Finding and reading files, in folders and in zip archives."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from zipfile import ZipFile

from desktop_app.engine.dicom import limits
from desktop_app.engine.dicom.case import Source
from desktop_app.engine.errors import InputError
from desktop_app.engine.findings import Finding, error, warning


@contextmanager
def reading(source: Source) -> Iterator[None]:
    """The boundary at which whatever is wrong with a file becomes an `InputError` that names it."""
    try:
        yield
    except InputError:
        raise
    except Exception as problem:
        cause = getattr(problem, "strerror", None) or str(problem).strip() or type(problem).__name__
        raise InputError(
            str(source), f"It cannot be read: {cause.rstrip('.')}.", "Check the file, or export it again."
        ) from problem


@lru_cache(maxsize=2)
def _archive(path: str, changed_ns: int) -> ZipFile:
    """Kept open, since opening costs as much as the archive has members."""
    return ZipFile(path)


def _opened(path: str) -> ZipFile:
    return _archive(path, Path(path).stat().st_mtime_ns)


def read_bytes(source: Source, count: int | None = None) -> tuple[bytes, int]:
    """The first `count` bytes, or all, and the size of the whole."""
    archive = _opened(source.path) if source.member else None
    with archive.open(source.member) if archive else Path(source.path).open("rb") as file:
        size = archive.getinfo(source.member).file_size if archive else os.fstat(file.fileno()).st_size
        if count is None and size > limits.FILE_BYTES:
            raise ValueError(f"its {size:,} bytes are over the limit of {limits.FILE_BYTES:,}")
        return file.read(size if count is None else count), size


def find_sources(paths: Iterable[Path | str], findings: list[Finding]) -> Iterator[Source]:
    """Every file under the paths, in the order given and then by name. Problems are added to `findings`."""
    visited: set[str] = set()
    for path in paths:
        for file in _files(str(Path(path).absolute()), visited, findings):
            if not file.lower().endswith(".zip"):
                yield Source(file)
                continue
            try:
                with reading(Source(file)):
                    members = sorted(_opened(file).namelist())
            except InputError as problem:
                findings.append(problem.finding)
                continue
            yield from (Source(file, member) for member in members if not member.endswith("/"))


def _files(top: str, visited: set[str], findings: list[Finding]) -> Iterator[str]:
    if Path(top).is_file():
        yield top
        return
    waiting = [top]
    while waiting:
        folder = waiting.pop()
        real = os.path.realpath(folder)
        if real in visited:
            continue
        visited.add(real)
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
            yield from [entry.path for entry in entries if entry.is_file()]
            lost = [entry.path for entry in entries if entry.is_symlink() and not Path(entry).exists()]
            findings += [warning(link, "It is a link to something that is not there.") for link in lost]
            waiting += [entry.path for entry in reversed(entries) if entry.is_dir()]
        except OSError as problem:
            findings.append(error(folder, f"It cannot be opened: {problem.strerror}."))
