"""The structures of an RT Structure Set (PS3.3 C.8.8.5, C.8.8.6 and C.8.8.8)."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from desktop_app.engine.dicom import limits, slabs
from desktop_app.engine.dicom.case import Case
from desktop_app.engine.dicom.contours import Contours, arrange, fill
from desktop_app.engine.dicom.decimals import parse_decimals
from desktop_app.engine.dicom.elements import Elements, read_elements
from desktop_app.engine.dicom.solid import Solid
from desktop_app.engine.dicom.sources import reading
from desktop_app.engine.errors import InputError
from desktop_app.engine.findings import Finding, error, info, warning

Colour = tuple[int, int, int]
_COLOURS = ((230, 159, 0), (86, 180, 233), (0, 158, 115), (240, 228, 66), (213, 94, 0), (204, 121, 167))
_NOT_CLOSED = ("POINT", "OPEN_PLANAR", "OPEN_NONPLANAR")
_PARALLEL = 1 - 1e-6


@dataclass(frozen=True, eq=False)
class Structure:
    name: str
    colour: Colour
    kind: str = ""
    """The RT ROI Interpreted Type, such as PTV, ORGAN or EXTERNAL."""
    solid: Solid | None = None
    """None if it encloses nothing or could not be read; a finding says which."""
    number: int | None = None
    """The ROI Number. Label maps and derived structures have none."""
    frame_uid: str = ""
    point_mm: np.ndarray | None = None
    """The middle of its points, if it has no solid."""
    findings: tuple[Finding, ...] = ()

    @property
    def volume_cc(self) -> float | None:
        return self.solid.volume_cc if self.solid else None

    @property
    def centre_mm(self) -> np.ndarray | None:
        return self.solid.centre_mm if self.solid else self.point_mm


def spare_colour(index: int) -> Colour:
    return _COLOURS[index % len(_COLOURS)]


@dataclass(frozen=True, eq=False)
class _Drawn:
    structure: Structure
    contours: Contours | None = None
    thickness_mm: float | None = None


def load_structures(case: Case, wanted: Callable[[str], bool] = lambda name: True) -> tuple[Structure, ...]:
    """The wanted structures of `case.structure_set`, in the file's order."""
    if case.structure_set is None:
        raise InputError(case.title, "The case has no structure set.")
    source = case.structure_set.source
    with reading(source):
        elements = read_elements(source)
        if elements.code("SOPInstanceUID") not in ("", case.structure_set.uid):
            raise ValueError("it has been replaced since it was listed")
        drawn = _read(elements, str(source), next(iter(case.structure_set.frame_uids), ""))
    names = Counter(one.structure.name for one in drawn)
    surroundings: dict[bytes, slabs.Surroundings] = {}
    structures = []
    for one in (one for one in drawn if wanted(one.structure.name)):
        structure = one.structure
        if one.contours:
            normal = one.contours.axes[0]
            if normal.tobytes() not in surroundings:
                surroundings[normal.tobytes()] = _surroundings(case, normal, drawn)
            structure = _filled(case, one, one.contours, surroundings[normal.tobytes()])
        if names[structure.name] > 1:
            cause = f"{names[structure.name]} structures have this name. This is ROI {structure.number}."
            structure = replace(structure, findings=(*structure.findings, warning(structure.name, cause)))
        structures.append(structure)
    return tuple(structures)


def _read(elements: Elements, file: str, frame_uid: str) -> list[_Drawn]:
    kinds = {
        item.integer("ReferencedROINumber"): item.code("RTROIInterpretedType")
        for item in elements.items("RTROIObservationsSequence")
    }
    shapes: dict[int | None, list[Elements]] = {}
    for item in elements.items("ROIContourSequence"):
        shapes.setdefault(item.integer("ReferencedROINumber"), []).append(item)
    rois = elements.items("StructureSetROISequence")
    numbers = Counter(roi.integer("ROINumber") for roi in rois)
    drawn, points = [], 0
    for index, roi in enumerate(rois):
        number = roi.integer("ROINumber")
        own = shapes.get(number, [])
        rgb = [int(min(max(part, 0), 255)) for part in own[0].numbers("ROIDisplayColor")] if own else []
        structure = Structure(
            roi.text("ROIName"),
            (rgb[0], rgb[1], rgb[2]) if len(rgb) == 3 else spare_colour(index),
            kinds.get(number, ""),
            number=number,
            frame_uid=roi.code("ReferencedFrameOfReferenceUID") or frame_uid,
        )
        if number is None or numbers[number] > 1:
            drawn.append(
                _refused(structure, file, "Its ROI Number is missing or shared, so its contours are unknown.")
            )
            continue
        contours = [contour for shape in own for contour in shape.items("ContourSequence")]
        values, counts = parse_decimals(elements.file.data, [one.span("ContourData") for one in contours])
        points += len(values) // 3
        if points > limits.CONTOUR_POINTS:
            raise ValueError(f"it has more than the limit of {limits.CONTOUR_POINTS:,} contour points")
        try:
            drawn.append(_arranged(structure, contours, values, counts))
        except InputError as problem:
            drawn.append(_refused(structure, file, problem.finding.cause))
    return drawn


def _refused(structure: Structure, file: str, cause: str) -> _Drawn:
    finding = error(f"{structure.name} in {file}", cause, "Export the structure set again.")
    return _Drawn(replace(structure, findings=(finding,)))


def _arranged(structure: Structure, items: list[Elements], values: np.ndarray, counts: np.ndarray) -> _Drawn:
    name = structure.name
    if np.any(counts % 3) or not np.all(np.abs(values) <= limits.COORDINATE_MM):
        raise InputError(name, "Its Contour Data is not whole points of valid numbers within 100 m.")
    points, counts = values.reshape(-1, 3), counts // 3
    for item, count in zip(items, counts.tolist(), strict=True):
        # One point of difference is only a matter of whether the first is repeated to close the contour.
        if (stated := item.integer("NumberOfContourPoints")) and stated > count + 1:
            raise InputError(name, f"A contour claims {stated:,} points but holds {count:,}.")
    if not len(points):
        return _Drawn(
            replace(structure, findings=(warning(name, "It has no contours, so it has no metrics."),))
        )
    closed = np.array([item.code("ContourGeometricType") not in _NOT_CLOSED for item in items]) & (counts > 2)
    if not closed.any():
        finding = warning(
            name, "It has only points or open lines, which enclose nothing, so it has no metrics."
        )
        return _Drawn(replace(structure, point_mm=points.mean(axis=0), findings=(finding,)))
    if not closed.all():
        points = points[np.repeat(closed, counts)]
        finding = info(name, f"{np.sum(~closed)} of its contours are points or open lines, and are left out.")
        structure = replace(structure, findings=(finding,))
    thickness_mm = items[int(closed.argmax())].positive("ContourSlabThickness")
    return _Drawn(structure, arrange(name, points, counts[closed]), thickness_mm)


def _surroundings(case: Case, normal: np.ndarray, drawn: list[_Drawn]) -> slabs.Surroundings:
    planes = [
        one.contours.planes_mm for one in drawn if one.contours and one.contours.axes[0] @ normal > _PARALLEL
    ]
    steps = np.sort(np.concatenate([np.diff(levels) for levels in planes]))
    slices = np.zeros(0)
    for series in case.images[:1]:
        facing = float(normal @ series.normal)
        if abs(facing) > _PARALLEL and series.frame_uid == case.frame_uid:
            slices = slabs.group_planes(np.array(series.levels_mm) * np.sign(facing))[0]
    usual = float(steps[(len(steps) - 1) // 2]) if len(steps) else None
    return slabs.Surroundings(slices, slabs.group_planes(np.concatenate(planes))[0], usual)


def _lone_thickness(
    case: Case,
    stated_mm: float | None,
    planes_mm: np.ndarray,
    steps_mm: np.ndarray,
    around: slabs.Surroundings,
) -> tuple[np.ndarray, str]:
    """The thickness that each plane has if it stands alone, and where that comes from."""
    if not stated_mm and slabs.on_slices(planes_mm, around.slices_mm):
        return slabs.slice_spacing_mm(planes_mm, around.slices_mm), "the image's slice spacing"
    options = (
        (stated_mm, "the file's Contour Slab Thickness"),
        (float(np.median(steps_mm)) if len(steps_mm) else None, "the spacing of its other planes"),
        (around.usual_mm, "the spacing of the other structures"),
        (case.images[0].thickness_mm if case.images else None, "the image's Slice Thickness"),
        (
            case.doses[0].frame_step_mm if case.doses else None,
            "the dose's frame spacing, for want of any other",
        ),
        (1.0, "an assumption, since no file gives one"),
    )
    return next((np.full(len(planes_mm), thickness), origin) for thickness, origin in options if thickness)


def _filled(case: Case, drawn: _Drawn, contours: Contours, around: slabs.Surroundings) -> Structure:
    structure, planes = drawn.structure, contours.planes_mm
    name, findings = structure.name, list(structure.findings)
    gaps, bridged = slabs.find_gaps(planes, around)
    if gaps.any():
        findings.append(info(name, f"It has {gaps.sum()} gap(s) between its planes, which are left empty."))
    if bridged.any():
        cause = (
            "It is drawn on evenly spaced slices with others between them, and is taken to fill those too."
        )
        findings.append(warning(name, cause, "Interpolate it in the planning system to be sure."))
    lone, lone_mm = np.append(True, gaps) & np.append(gaps, True), np.zeros(len(planes))
    if lone.any():
        lone_mm, origin = _lone_thickness(case, drawn.thickness_mm, planes, np.diff(planes)[~gaps], around)
        findings.append(
            warning(name, f"A plane that stands alone is {lone_mm[lone][0]:.3g} mm thick, by {origin}.")
        )
    try:
        solid, causes = fill(contours, slabs.slab_bounds(planes, gaps, lone_mm))
    except InputError as problem:
        return replace(structure, findings=(replace(problem.finding, subject=name),))
    if solid is None:
        findings, causes = [], ["Its contours enclose nothing, so it has no metrics."]
    return replace(structure, solid=solid, findings=(*findings, *(warning(name, cause) for cause in causes)))
