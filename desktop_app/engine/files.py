"""The kinds of file that the product knows, where it keeps its own, and how it writes any."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import PlatformDirs

from desktop_app.engine.errors import InputError

FOLDERS = PlatformDirs("Isodrift", appauthor=False)
MODEL_SUFFIX = ".isomodel"
RECIPE_SUFFIX = ".toml"
STUDY_SUFFIX = ".isostudy"
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", *WORKBOOK_SUFFIXES)


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a draft to write, readable by its owner alone, which replaces `path` once it is whole."""
    try:
        with TemporaryDirectory(dir=path.parent, prefix=".isodrift-") as folder:
            draft = Path(folder, path.name)
            draft.touch(mode=0o600)
            yield draft
            with draft.open("rb+") as written:
                os.fsync(written.fileno())
            draft.replace(path)
    except OSError as problem:
        raise InputError(
            str(path), f"It could not be written: {problem.strerror}.", "Choose another place."
        ) from problem
