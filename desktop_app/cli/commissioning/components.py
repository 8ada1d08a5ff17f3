"""The parts that rest on other libraries or on the system, each against a known answer."""

import math
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from shutil import copytree

import numpy as np

from desktop_app.cli.commissioning.known_answers import Check
from desktop_app.cli.commissioning.phantom import CLOSED_FORMS, DOSE, ROWS, Phantom
from desktop_app.engine.cohort.table_file import read_table
from desktop_app.engine.dicom.catalogue import scan
from desktop_app.engine.dicom.choices import AS_FILED, LabelMap
from desktop_app.engine.errors import InputError
from desktop_app.engine.processes import Processes
from desktop_app.engine.progress import SILENT
from desktop_app.engine.study.recipe import make_recipe
from desktop_app.engine.workflows.case_values import Wanted
from desktop_app.engine.workflows.train import train_from_files
from desktop_app.report.spreadsheet import save_rows

COMPRESSIONS = {
    "JPEG": "JPEGLosslessProcess14_1",
    "JPEG-LS": "JPEGLSLossless",
    "JPEG 2000": "JPEG2000Lossless",
}
LEARNERS = (
    {"penalty": "lasso"},
    {"kind": "tree"},
    {"kind": "forest", "trees": 20},
    {"kind": "boosting", "trees": 20},
    {"kind": "network"},
    {"kind": "ensemble", "members": 8},
)


def _measured(folder: Path, name: str = DOSE) -> float | None:
    (found,) = Wanted.among((name,), {}).measure([(scan([folder]).cases[0], AS_FILED)])
    return found.readings[name].value


def workers(phantom: Phantom) -> Iterator[Check]:
    with Processes(worthwhile=True) as processes:
        (found,) = processes.map(_measured, iter([phantom.dicom]), 1, SILENT, "")
    yield Check.near("Mean dose from a worker process", CLOSED_FORMS["Mean[Gy]"], found, 0.01)


def compress(path: Path, syntax: str) -> None:
    """Write an image again, in the transfer syntax that GDCM names so."""
    import gdcm

    reader, change, writer = gdcm.ImageReader(), gdcm.ImageChangeTransferSyntax(), gdcm.ImageWriter()
    reader.SetFileName(str(path))
    change.SetTransferSyntax(gdcm.TransferSyntax(getattr(gdcm.TransferSyntax, syntax)))
    if reader.Read():
        change.SetInput(reader.GetImage())
        if change.Change():
            writer.SetFileName(str(path))
            writer.SetFile(reader.GetFile())
            writer.SetImage(change.GetOutput())
            if writer.Write():
                return
    raise InputError(path.name, f"It could not be compressed as {syntax}.")


def compressed_images(phantom: Phantom) -> Iterator[Check]:
    from desktop_app.engine.dicom.image import load_image

    for name, syntax in COMPRESSIONS.items():
        folder = copytree(phantom.dicom, phantom.dicom.with_name(syntax))
        for path in folder.glob("CT*"):
            compress(path, syntax)
        found = load_image(scan([folder]).cases[0]).sample(np.array([[10.0, 0, 0]])).item()
        yield Check.near(f"HU of a CT compressed as {name}", 20, found, 0.01)


def other_files(phantom: Phantom) -> Iterator[Check]:
    import SimpleITK as sitk

    from desktop_app.engine.dicom.labelmap import load_label_map

    sitk.WriteImage(
        sitk.GetImageFromArray(np.pad(np.ones((10,) * 3, np.uint8), 1)),
        path := phantom.dicom.with_name("cube.nrrd"),
    )
    (cube,) = load_label_map(LabelMap(str(path)))
    assert cube.solid
    yield Check.near("Volume (cc) of a cube in a label map", 1, cube.solid.volume_cc, 1e-6)
    save_rows(path := phantom.table.with_suffix(".xlsx"), [("dose", "age"), *phantom.values.tolist()])
    yield Check.near("Rows of a workbook", ROWS, len(read_table(path).rows))


def spatial_predictors(phantom: Phantom) -> Iterator[Check]:
    """The mean of y² over the box is 25 / 3 mm², and its CT is 2 x HU."""
    moment = 25 / 3 / (1000 * math.prod(CLOSED_FORMS[name] for name in ("Volume[cc]", "Mean[Gy]"))) ** (2 / 3)
    yield Check.near("Dose moment η020", moment, _measured(phantom.dicom, "Box moment(020)"), 1e-5)
    if find_spec("zrad"):
        # A mesh around the brick's 8 × 4 × 6 voxels cuts their edges and corners.
        meshed_mm3 = (8 * 4 * 6 - (8 + 4 + 6) / 2 + 2 / 3) * 2.5**3
        known = {
            "Box dosiomic(stat_mean)": 43.5,
            "Box radiomic(stat_mean)": 20,
            "Brick radiomic(morph_volume)": meshed_mm3,
        }
        for name, expected in known.items():
            found = _measured(phantom.dicom, f"{name} voxel(2.5) bin(2)")
            yield Check.near(name, expected, found, 0.01)


def learners(phantom: Phantom) -> Iterator[Check]:
    """A gap in dose parts the outcomes, so every learner must rank held-out patients perfectly."""
    rows = [(20 + 30 * (row % 2) + row / 10, row % 2) for row in range(2 * ROWS)]
    save_rows(path := phantom.table.with_name("parted.csv"), [("dose", "event"), *rows])
    keys = {"table": str(path), "predictors": ["dose"], "outcome": {"column": "event"}}
    for settings in LEARNERS:
        recipe = make_recipe(keys | {"learner": settings, "validation": {"folds": 3, "repeats": 1}})
        model = train_from_files(recipe).model
        name = f"{model.fits[0].learner.name()}: AUC on separable patients"
        yield Check.near(name, 1, model.validation.main.value, 1e-9)


GROUPS = workers, compressed_images, other_files, spatial_predictors, learners
