"""NIfTI and NRRD label maps as structures. Each fills exactly its voxels."""

import gzip
import math
import re
from pathlib import Path

import numpy as np
import SimpleITK as sitk
from scipy import ndimage

from desktop_app.engine.dicom import limits
from desktop_app.engine.dicom.case import Source
from desktop_app.engine.dicom.choices import LabelMap
from desktop_app.engine.dicom.solid import Solid
from desktop_app.engine.dicom.sources import reading
from desktop_app.engine.dicom.structures import Structure, spare_colour
from desktop_app.engine.findings import info, warning

_ENDING = re.compile(r"(\.nii(\.gz)?|(\.seg)?\.nrrd)$", re.IGNORECASE)


def load_label_map(label_map: LabelMap) -> tuple[Structure, ...]:
    """One structure for each value other than 0, rising, and for each named value that is absent."""
    path = Path(label_map.path)
    with reading(Source(label_map.path)):
        image = _read(path)
        values = sitk.GetArrayViewFromImage(image)
        labels = np.unique(values[values != 0])
        if len(labels) > limits.STRUCTURES or not np.all(labels == np.rint(labels)):
            raise ValueError(
                f"a label map holds whole numbers, and at most {limits.STRUCTURES:,} different ones"
            )
        if not len(labels) and not label_map.names:
            label_map = LabelMap(label_map.path, ((1, _ENDING.sub("", path.name)),))
        axes = np.reshape(image.GetDirection(), (3, 3)).T[::-1]
        if not np.allclose(axes @ axes.T, np.eye(3), atol=1e-3):
            raise ValueError("its axes are not at right angles")
        names = _segment_names(image) | dict(label_map.names)
    first = int(np.abs(axes[:, 2]).argmax())
    order = [first, *(axis for axis in range(3) if axis != first)]
    axes, steps = axes[order], np.array(image.GetSpacing())[::-1][order]
    corner = axes @ image.GetOrigin() - steps / 2
    ranks = np.zeros(values.shape, np.uint16)
    ranks[values != 0] = np.searchsorted(labels, values[values != 0]) + 1
    ranks = ranks.transpose(order)
    solids = {
        int(label): _solid(ranks[box] == rank, axes, corner + steps * [part.start for part in box], steps)
        for rank, (label, box) in enumerate(zip(labels, ndimage.find_objects(ranks), strict=True), 1)
    }
    structures = []
    for label in sorted(solids.keys() | dict(label_map.names).keys()):
        name = names.get(label) or _ENDING.sub("", path.name) + f" {label}" * (len(labels) > 1)
        finding = (
            info(name, f"It is label {label} of {path.name}, taken to be in this patient's coordinates.")
            if label in solids
            else warning(name, f"No voxel of {path.name} has label {label}, so it has no metrics.")
        )
        structures.append(Structure(name, spare_colour(label), solid=solids.get(label), findings=(finding,)))
    return tuple(structures)


def _read(path: Path) -> sitk.Image:
    if not _ENDING.search(path.name):
        raise ValueError("a label map's name ends in .nii, .nii.gz or .nrrd")
    size, nifti = path.stat().st_size, ".nii" in path.name.lower()[-7:]
    reader = sitk.ImageFileReader()
    reader.SetFileName(str(path))
    try:
        reader.ReadImageInformation()
        voxels = math.prod(reader.GetSize())
        if reader.GetDimension() != 3 or reader.GetNumberOfComponents() != 1:
            raise ValueError("it is not one three-dimensional volume of single values")
        if voxels > limits.IMAGE_VOXELS:
            raise ValueError(f"its {voxels:,} voxels are over the limit of {limits.IMAGE_VOXELS:,}")
        if nifti:
            _require_whole_nifti(path, size, reader, voxels)
        return reader.Execute()
    except RuntimeError as problem:
        raise ValueError("it is damaged, cut short, or not NIfTI or NRRD") from problem


def _require_whole_nifti(path: Path, size: int, reader: sitk.ImageFileReader, voxels: int) -> None:
    """ITK places a NIfTI file that has no orientation all the same, and fills a short one with zeros."""
    if reader.GetMetaData("qform_code") == reader.GetMetaData("sform_code") == "0":
        raise ValueError("it does not say where it lies in the patient: its qform and sform codes are 0")
    needed = int(float(reader.GetMetaData("vox_offset"))) + voxels * int(reader.GetMetaData("bitpix")) // 8
    if path.suffix.lower() == ".gz":
        with gzip.open(path) as stream:
            size = stream.seek(needed)
    if size < needed:
        raise ValueError("it is cut short")


def _segment_names(image: sitk.Image) -> dict[int, str]:
    """As 3D Slicer writes them."""
    keys = set(image.GetMetaDataKeys())
    segments = [key.removesuffix("LabelValue") for key in keys if re.fullmatch(r"Segment\d+_LabelValue", key)]
    return {
        int(image.GetMetaData(f"{segment}LabelValue")): image.GetMetaData(f"{segment}Name")
        for segment in segments
        if f"{segment}Name" in keys
    }


def _solid(mask: np.ndarray, axes: np.ndarray, corner_mm: np.ndarray, steps_mm: np.ndarray) -> Solid | None:
    w, v, u = (corner_mm[axis] + steps_mm[axis] * np.arange(mask.shape[axis] + 1) for axis in range(3))
    slab, row, column = np.nonzero(np.diff(mask, prepend=False, append=False))
    sides = np.column_stack([u[column], v[row], u[column], v[row + 1]])
    return Solid.of_sides(axes, np.column_stack([w[:-1], w[1:]]), sides, slab)
