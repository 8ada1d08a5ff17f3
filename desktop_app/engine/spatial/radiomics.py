"""IBSI features of an image or a dose within a structure, through z-rad."""

import warnings
from collections.abc import Callable, Collection

import numpy as np

from desktop_app.engine.dicom.geometry import Grid, Volume
from desktop_app.engine.dicom.solid import Solid
from desktop_app.engine.errors import InputError
from desktop_app.engine.spatial.names import Texture

MARGIN_MM = 10.0
"""Local intensity peaks look this far beyond the structure."""
MOST_VOXELS = 2**23
FAMILIES = {
    "morph": "morphology",
    "loc": "local_intensity",
    "stat": "intensity_statistics",
    "ih": "intensity_histogram",
    "ivh": "ivh",
    "cm": "glcm",
    "rlm": "glrlm",
    "szm": "glszm",
    "dzm": "gldzm",
    "ngt": "ngtdm",
    "ngl": "ngldm",
}


def _around(name: str, solid: Solid, anchor_mm: np.ndarray, voxel_mm: float) -> Grid:
    """The part of the even axial grid through `anchor_mm` that holds the solid and its margin."""
    first = np.floor((solid.corners_mm.min(axis=0) - MARGIN_MM - anchor_mm) / voxel_mm)
    counts = np.ceil((solid.corners_mm.max(axis=0) + MARGIN_MM - anchor_mm) / voxel_mm) - first + 1
    if counts.prod() > MOST_VOXELS:
        raise InputError(
            name, f"It spans over {MOST_VOXELS:,} voxels of {voxel_mm:g} mm.", "Use larger ones."
        )
    return Grid.regular(anchor_mm + first * voxel_mm, (voxel_mm,) * 3, counts.astype(int)[::-1])


def image_voxels(name: str, solid: Solid, image: Volume, voxel_mm: float) -> tuple[np.ndarray, np.ndarray]:
    """Values and mask as IBSI resamples them: trilinear, on a grid that shares the image's centre."""
    corners = image.grid.corners_mm
    counts = np.ceil(np.ptp(corners, axis=0) / voxel_mm - 1e-9)
    grid = _around(name, solid, corners.mean(axis=0) - voxel_mm * (counts - 1) / 2, voxel_mm)
    # The mask ends with the image, so a contour that does not would go unnoticed.
    middles = solid.slabs_mm.mean(axis=1)[solid.slab]
    corners_mm = np.column_stack([middles, solid.edges_mm[:, 1::-1]]) @ solid.axes
    if np.isnan(image.sample(corners_mm)).any():
        raise InputError(name, "It reaches beyond the image.")
    part = image.grid.cropped(image.grid.window(grid.corners_mm))
    mask = Volume(part, solid.mask(part).astype(np.float32)).resample(grid) >= 0.5 - 1e-6
    return np.rint(image.resample(grid)), mask


def dose_voxels(
    name: str, solid: Solid, dose_at: Callable[[np.ndarray], np.ndarray], voxel_mm: float
) -> tuple[np.ndarray, np.ndarray]:
    """The grid is the structure's own, so the features do not depend on where the dose's nodes fall."""
    grid = _around(name, solid, solid.centre_mm + voxel_mm / 2, voxel_mm)
    return np.stack([dose_at(grid.frame_centres_mm(frame)) for frame in range(grid.shape[0])]), solid.mask(
        grid
    )


def extract(
    name: str, values: np.ndarray, mask: np.ndarray, texture: Texture, wanted: Collection[str]
) -> dict[str, float]:
    """The families of the wanted features, in 3D with averaged matrices.

    Raises `InputError` if there are none.
    """
    try:
        from zrad import exceptions, preprocessing, radiomics
        from zrad.image import Image
    except ModuleNotFoundError as problem:
        raise InputError("Radiomics", "z-rad is not installed.", "Install isodrift[radiomics].") from problem
    if np.isnan(values[mask]).any():
        raise InputError(name, "Part of it lies outside the grid.")
    inside = values[mask & (values >= texture.range[0]) & (values <= texture.range[1])]
    if len(np.unique((inside - texture.range[0]) // texture.bin)) < 2:
        raise InputError(name, "Its values lie within one bin, so it has no texture.", "Use narrower bins.")
    frame = (0.0, 0.0, 0.0), np.full(3, float(texture.voxel_mm)), tuple(np.eye(3).ravel()), values.shape[::-1]
    steps = (
        preprocessing.IntensityMaskBuilder(),
        preprocessing.Resegmenter(tuple(map(float, texture.range))),
        preprocessing.TextureDiscretizer(bin_size=texture.bin),
        preprocessing.IVHIntensityDiscretizer("fixed_bin_size", bin_size=texture.bin / 10),
    )
    filled = np.nan_to_num(values, nan=float(inside.min())).astype(float)
    roi = preprocessing.RoiData(
        Image(filled, *frame), morphological_mask=Image(mask.astype(np.int16), *frame)
    )
    families = list(dict.fromkeys(FAMILIES[each.partition("_")[0]] for each in wanted))
    try:
        with warnings.catch_warnings(action="ignore"):
            for step in steps:
                roi = step.apply(roi)
            found = radiomics.Radiomics().extract_features(roi, families=families)
    except (exceptions.DataStructureError, ValueError) as problem:
        raise InputError(name, f"It is too small or too even for radiomics: {problem}") from problem
    return {feature: float(value) for feature, value in found.items()}
