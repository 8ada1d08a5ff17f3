"""Spatial predictors of a loaded case."""

from collections import defaultdict
from collections.abc import Callable, Collection
from functools import lru_cache
from weakref import WeakKeyDictionary

import numpy as np

from desktop_app.engine.dicom.image import load_image
from desktop_app.engine.dicom.registration import find_transform
from desktop_app.engine.dicom.solid import Solid
from desktop_app.engine.dosimetry.dvh import Dvh
from desktop_app.engine.dosimetry.metrics import Reading
from desktop_app.engine.dosimetry.radiobiology import Basis
from desktop_app.engine.errors import InputError
from desktop_app.engine.findings import warning
from desktop_app.engine.spatial import radiomics
from desktop_app.engine.spatial.moments import Moments
from desktop_app.engine.spatial.names import Measure, Spatial, source_of
from desktop_app.engine.spatial.surface import SurfaceMap
from desktop_app.engine.spatial.wall import Wall, unfold
from desktop_app.engine.workflows.dvh import LoadedCase

OUTSIDE = "It lies partly outside the dose grid, or has no dose."
MOST_SLICE_MM = 10.0
_WALLS: WeakKeyDictionary[Solid, dict[bool, Wall]] = WeakKeyDictionary()
"""A wall does not depend on the dose, which is asked for again under every set-up error."""


def dose_sampler(loaded: LoadedCase, dvh: Dvh, basis: Basis | None) -> Callable[[np.ndarray], np.ndarray]:
    """Points to doses in this basis. NaN outside the grid, unless that was chosen to count as 0 Gy."""
    assert loaded.dose
    zero, convert = loaded.choices.outside_zero, None if basis == dvh.basis else dvh.conversion(basis)
    volume = loaded.dose if zero else loaded.dose.known

    def dose_at(points_mm: np.ndarray) -> np.ndarray:
        dose_gy = volume.sample(points_mm).astype(float)
        dose_gy = np.nan_to_num(dose_gy) if zero else dose_gy
        return convert(dose_gy) if convert else dose_gy

    return dose_at


def surface_map(
    loaded: LoadedCase, place: int, dvh: Dvh, centreline: bool, basis: Basis | None
) -> SurfaceMap:
    structure = loaded.structures[place]
    assert structure.solid
    walls = _WALLS.setdefault(structure.solid, {})
    if centreline not in walls:
        walls[centreline] = unfold(structure.name, structure.solid, centreline)
    return SurfaceMap(walls[centreline], dose_sampler(loaded, dvh, basis)(walls[centreline].points_mm))


def spatial_readings(
    loaded: LoadedCase, place: int, dvh: Dvh | None, metrics: Collection[Spatial]
) -> dict[Spatial, Reading]:
    """Of the structure at this place. Without its DVH, only its image features have values."""
    structure, sharing = loaded.structures[place], defaultdict(list)
    for metric in metrics:
        sharing[source_of(metric)].append(metric)
    readings: dict[Spatial, Reading] = {}
    for source, own in sharing.items():
        if structure.solid is None or (dvh is None and source.measure is not Measure.RADIOMIC):
            readings |= dict.fromkeys(own, Reading(None))
            continue
        undefined = Reading(
            None, (warning(structure.name, "It is not defined here." if source.texture else OUTSIDE),)
        )
        try:
            values = _values(loaded, place, dvh, source, own)
            readings |= {
                m: Reading(v) if np.isfinite(v) else undefined for m, v in zip(own, values, strict=True)
            }
        except InputError as problem:
            why = warning(structure.name, problem.finding.cause, problem.finding.remedy)
            readings |= dict.fromkeys(own, Reading(None, (why,)))
    return readings


def _values(
    loaded: LoadedCase, place: int, dvh: Dvh | None, source: Spatial, own: list[Spatial]
) -> list[float]:
    name, solid = loaded.structures[place].name, loaded.structures[place].solid
    assert solid
    if source.texture:
        if dvh and source.measure is Measure.DOSIOMIC:
            voxels = radiomics.dose_voxels(
                name, solid, dose_sampler(loaded, dvh, source.basis), source.texture.voxel_mm
            )
        else:
            voxels = _image_voxels(loaded, name, solid, source.texture.voxel_mm)
        features = radiomics.extract(name, *voxels, source.texture, [each.argument for each in own])
        return [features[each.argument] for each in own]
    assert dvh
    if source.measure is Measure.MOMENT:
        moments = Moments.of(solid, dose_sampler(loaded, dvh, source.basis))
        return [moments.eta(each.argument) for each in own]
    unfolded = surface_map(loaded, place, dvh, source.centreline, source.basis)
    at_level = lru_cache(lambda level: unfolded.at_level(float(level.removesuffix("Gy"))))
    return [
        float(unfolded.cells_gy[m.cell]) if m.measure is Measure.MAP else at_level(m.argument)[m.measure]
        for m in own
    ]


def _image_voxels(
    loaded: LoadedCase, name: str, solid: Solid, voxel_mm: float
) -> tuple[np.ndarray, np.ndarray]:
    """Of the planning CT. Other images have no fixed scale for the bins."""
    case = loaded.case
    series = next((each for each in case.images if each.modality == "CT"), None)
    if series is None:
        raise InputError(name, "The case has no CT.", "Export the planning CT too.")
    placed = series.frame_uid == case.frame_uid or loaded.choices.same_frame
    if not placed and not find_transform(case.registrations, series.frame_uid, case.frame_uid):
        raise InputError(name, "The CT is in another frame of reference.")
    image = load_image(case, series)
    steps = np.diff(image.grid.nodes_mm[0])
    if not len(steps) or steps.max() > MOST_SLICE_MM:
        raise InputError(
            name, f"The CT has one slice, or slices over {MOST_SLICE_MM:g} mm apart.", "Export all of it."
        )
    return radiomics.image_voxels(name, solid, image, voxel_mm)
