"""The `.isomodel` file: a zip of one JSON document and plain arrays. Reading it runs no code."""

import json
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray
from pydantic import TypeAdapter

from desktop_app.engine.errors import InputError
from desktop_app.engine.files import atomic
from desktop_app.engine.stored import Shelf
from desktop_app.engine.study.model import Model

FORMAT = 1
DOCUMENT = "model.json"
MAX_UNPACKED_BYTES = 2**30
MAX_DOCUMENT_BYTES = 64 * 2**20
_MODEL = TypeAdapter(Model)
_DAMAGE = (
    zipfile.BadZipFile, zlib.error, EOFError, ValueError, LookupError, TypeError, ArithmeticError,
    RuntimeError, MemoryError, OSError,
)  # fmt: skip


def save_model(model: Model, path: Path) -> None:
    with atomic(path) as draft, draft.open("wb") as file:
        write_model(model, file)


def write_model(model: Model, file: BinaryIO) -> None:
    """The paths of the table and the cases are cut to their last part, since they may name people."""
    shelf = Shelf()
    model = replace(model, recipe=model.recipe.with_paths(lambda path: Path(path).name))
    document = {"format": FORMAT, "model": _MODEL.dump_python(model, mode="json", context=shelf)}
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(DOCUMENT, json.dumps(document, indent=1, allow_nan=False))
        for name, array in shelf.arrays.items():
            with archive.open(name, "w") as member:
                npy.write_array(member, array, allow_pickle=False)


def load_model(path: Path) -> Model:
    with path.open("rb") as file:
        return read_model(file, path.name)


def read_model(file: BinaryIO, name: str) -> Model:
    try:
        with zipfile.ZipFile(file) as archive:
            model = _read(archive, name)
        _try_out(model)
    except _DAMAGE as problem:
        cause = "It is not an Isodrift model, or it is damaged."
        raise InputError(name, cause, "Use another copy, or train the model again.") from problem
    return model


def _read(archive: zipfile.ZipFile, name: str) -> Model:
    unpacked = sum(member.file_size for member in archive.infolist())
    if unpacked > MAX_UNPACKED_BYTES or archive.getinfo(DOCUMENT).file_size > MAX_DOCUMENT_BYTES:
        raise InputError(name, "It unpacks to more than the limit for a model: 1 GB, of which 64 MB is text.")
    document = json.loads(archive.read(DOCUMENT))
    if document["format"] > FORMAT:
        raise InputError(name, "It was saved by a newer version of Isodrift.", "Upgrade to open it.")
    arrays = {member: _array(archive, member) for member in archive.namelist() if member != DOCUMENT}
    return _MODEL.validate_python(document["model"], context=Shelf(arrays))


def _array(archive: zipfile.ZipFile, name: str) -> NDArray[Any]:
    with archive.open(name) as member:
        array = npy.read_array(member, allow_pickle=False)
        # The checksum is tested at the end of the member.
        if member.read(1) or array.dtype.kind not in "fiu" or np.isinf(array).any():
            raise ValueError("not a plain array")
    return array


def _try_out(model: Model) -> None:
    """Arrays that do not fit together fail here, and not in the middle of a prediction."""
    values = model.cohort.values[:1]
    results = (model.intervals(values), model.box.moves, model.cutoff() or 0, model.validation.main.value)
    labels, predictors = len(model.cohort.labels), len(model.cohort.predictors)
    sizes = (len(model.sigmas), len(model.fits), len(model.validation.by_label))
    fitting = sizes == (predictors, labels, labels) and all(fit.calibration.slope > 0 for fit in model.fits)
    single = all(fit.scorer.score(fit.preparation.apply(values)).shape == (1, 1) for fit in model.fits)
    if not (fitting and single and all(np.isfinite(result).all() for result in results)):
        raise ValueError("the model gives no number")
