"""From the engine's case to a scene.

This runs in a job. It also uses each thing once and drops the result, since a first call compiles a kernel
or reads a file, which the window must not wait for.
"""

from itertools import product

import numpy as np

from desktop_app.engine.dicom.dose import Dose
from desktop_app.engine.dicom.image import load_image
from desktop_app.engine.dicom.registration import find_transform
from desktop_app.engine.errors import InputError
from desktop_app.engine.progress import Progress
from desktop_app.engine.workflows.dvh import LoadedCase
from desktop_app.plots.slices.layers import DoseLayer, ImageLayer, box_around
from desktop_app.plots.slices.look import Window
from desktop_app.plots.slices.painting import dose_colours
from desktop_app.plots.slices.planes import AXIAL, Floats
from desktop_app.plots.slices.scene import Outline, Scene
from desktop_app.plots.style import legible

CORE_SHARE = 0.85
FRAMED_SHARE = 0.05
"""The views frame the dose above this share of the maximum."""


def _dose_layer(dose: Dose) -> DoseLayer:
    high = np.argwhere(dose.values >= CORE_SHARE * dose.peak_gy)
    core = high[np.linalg.norm((high - high.mean(axis=0)) * dose.grid.spacing_mm, axis=1).argmin()]
    layer = DoseLayer(dose, dose.hottest_mm, dose.grid.to_patient(core), dose.peak_gy)
    layer.at(layer.bounds_mm)
    layer.is_partial(layer.core_mm)
    dose_colours()
    return layer


def _irradiated_corners_mm(dose: DoseLayer) -> Floats:
    warm = dose.volume.values >= FRAMED_SHARE * dose.top
    spans = [np.flatnonzero(warm.any(axis=others))[[0, -1]] for others in ((1, 2), (0, 2), (0, 1))]
    return dose.volume.grid.to_patient(list(product(*spans)))


def build_scene(loaded: LoadedCase) -> Scene:
    """The dose and the structures. One in another frame of reference has no place in the picture."""
    frames = ("", loaded.case.frame_uid)
    outlines = {
        place: Outline(legible(structure.colour), structure.solid, structure.centre_mm)
        for place, structure in enumerate(loaded.structures)
        if structure.centre_mm is not None and (structure.frame_uid in frames or loaded.choices.same_frame)
    }
    framed = [outline for place, outline in outlines.items() if loaded.structures[place].kind != "SUPPORT"]
    corners_mm = [
        outline.solid.corners_mm if outline.solid else outline.centre_mm[None] for outline in framed
    ]
    for outline in outlines.values():
        outline.cut(AXIAL, outline.centre_mm[AXIAL.normal])
    dose = _dose_layer(loaded.dose) if loaded.dose else None
    if dose:
        corners_mm.append(_irradiated_corners_mm(dose))
    focus_mm = box_around(np.concatenate(corners_mm)) if corners_mm else None
    return Scene(focus_mm, dose=dose, outlines=outlines, synthetic=loaded.case.synthetic)


def build_image(loaded: LoadedCase, uid: str, progress: Progress) -> ImageLayer:
    case = loaded.case
    series = next(series for series in case.images if series.uid == uid)
    placed = series.frame_uid == case.frame_uid or loaded.choices.same_frame
    if not placed and not find_transform(case.registrations, series.frame_uid, case.frame_uid):
        cause = f"{series.label} is in another frame of reference than the structures, so it is not shown."
        raise InputError(case.title, cause, "Choose another image or structure set.")
    image = load_image(case, series, progress)
    low, high = np.percentile(image.values[:: len(image.values) // 32 + 1, ::4, ::4], (0.1, 99.9))
    layer = ImageLayer(
        image, series.thickness_mm or 1.0, Window(float(low + high) / 2, float(high - low) or 1.0)
    )
    layer.at(layer.bounds_mm)
    return layer
