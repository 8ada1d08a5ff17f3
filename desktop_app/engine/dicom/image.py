"""A CT, MR or PET series as one volume in which every slice keeps its own position."""

from dataclasses import dataclass

import numpy as np

from desktop_app.engine.dicom import limits
from desktop_app.engine.dicom.case import Case, ImageSeries
from desktop_app.engine.dicom.elements import Elements, read_elements
from desktop_app.engine.dicom.geometry import Grid, Volume
from desktop_app.engine.dicom.pixels import plane_axes, plane_nodes_mm, plane_position, read_pixels
from desktop_app.engine.dicom.registration import find_transform
from desktop_app.engine.dicom.sources import reading
from desktop_app.engine.errors import InputError
from desktop_app.engine.findings import Finding, info, warning
from desktop_app.engine.progress import SILENT, Progress


@dataclass(frozen=True, eq=False)
class Image(Volume):
    """Values are rescaled: int16 where that holds them, else float32."""

    modality: str
    unit: str
    """HU for CT, the file's Units for PET, and nothing for MR."""
    findings: tuple[Finding, ...]


@dataclass(frozen=True)
class Frame:
    position: tuple[float, ...]
    orientation: tuple[float, ...]
    spacing: tuple[float, ...]
    slope: float
    intercept: float


def frames_of(elements: Elements, count: int) -> list[Frame]:
    """The one frame of a classic image, or each frame of an enhanced one (PS3.3 C.7.6.16)."""
    shared = elements.items("SharedFunctionalGroupsSequence")
    each = [[own, *shared] for own in elements.items("PerFrameFunctionalGroupsSequence")] or [shared]
    if len(each) != count:
        raise ValueError(f"it has {count} frames, but gives the position of {len(each)}")

    def numbers(groups: list[Elements], sequence: str, keyword: str) -> tuple[float, ...]:
        return next((item for group in groups for item in group.items(sequence)), elements).numbers(keyword)

    return [
        Frame(
            numbers(groups, "PlanePositionSequence", "ImagePositionPatient"),
            numbers(groups, "PlaneOrientationSequence", "ImageOrientationPatient"),
            numbers(groups, "PixelMeasuresSequence", "PixelSpacing"),
            (numbers(groups, "PixelValueTransformationSequence", "RescaleSlope") or (1.0,))[0],
            (numbers(groups, "PixelValueTransformationSequence", "RescaleIntercept") or (0.0,))[0],
        )
        for groups in each
    ]


def _rescaled(stored: np.ndarray, frame: Frame) -> np.ndarray:
    if frame.slope == 1 and frame.intercept.is_integer():
        low, high = int(stored.min()), int(stored.max())
        if max(abs(frame.intercept), high, high + frame.intercept, -low - frame.intercept - 1) < 2**15:
            return stored.astype(np.int16) + np.int16(frame.intercept)
    return (stored * frame.slope + frame.intercept).astype(np.float32)


def load_image(case: Case, series: ImageSeries | None = None, progress: Progress = SILENT) -> Image:
    """One of `case.images`, by default the first, in the case's frame of reference."""
    if not case.images:
        raise InputError(case.title, "The case has no image.")
    series = series or case.images[0]
    subject = f"{case.title}, {series.label}"
    findings: list[Finding] = []
    slices: dict[float, tuple[Frame, np.ndarray]] = {}
    voxels, unit = 0, ""
    for source in progress.over(series.sources, f"Reading {series.modality}"):
        try:
            with reading(source):
                elements = read_elements(source)
                stored = read_pixels(elements, limits.IMAGE_VOXELS)
                for frame, pixels in zip(frames_of(elements, len(stored)), stored, strict=True):
                    plane_nodes_mm(frame.spacing, pixels.shape)
                    level = round(float(np.dot(plane_position(frame.position), series.normal)), 2)
                    if level in slices:
                        findings.append(
                            warning(subject, "Slices share a position; the first of each is shown.")
                        )
                        continue
                    slices[level] = frame, _rescaled(pixels, frame)
                    voxels += pixels.size
                    unit = "HU" if series.modality == "CT" else elements.code("Units")
        except InputError as problem:
            findings.append(problem.finding)
        if voxels * len(series.levels_mm) > limits.IMAGE_VOXELS * len(slices):
            raise InputError(subject, f"The series is over the limit of {limits.IMAGE_VOXELS:,} voxels.")
    if not slices:
        raise InputError(findings[0].subject, findings[0].cause, findings[0].remedy)
    volume = _stacked([slices[level] for level in sorted(slices)])
    grid = volume.grid
    if series.frame_uid != case.frame_uid and (
        route := find_transform(case.registrations, series.frame_uid, case.frame_uid)
    ):
        grid = grid.moved(route[0])
        findings.append(info(subject, f"It is placed by the registration {route[1].name}."))
    return Image(grid, volume.values, series.modality, unit, tuple(dict.fromkeys(findings)))


def _stacked(slices: list[tuple[Frame, np.ndarray]]) -> Volume:
    first, shape = slices[0][0], slices[0][1].shape
    axes = plane_axes(first.orientation)
    shifts = np.array([frame.position for frame, _ in slices]) - first.position
    normal = axes[0].copy()
    if len(slices) > 1:
        axes[0] = shifts[-1] / np.linalg.norm(shifts[-1])
    offsets = shifts @ normal / (axes[0] @ normal)
    grid = Grid(np.array(first.position), axes, (offsets, *plane_nodes_mm(first.spacing, shape)))
    planes = []
    for index, (frame, pixels) in enumerate(slices):
        astray_mm = np.linalg.norm(shifts[index] - offsets[index] * axes[0])
        if astray_mm > 0.05 or not np.allclose(frame.spacing, first.spacing, rtol=1e-4):
            own = Grid(np.array(frame.position), axes, (np.zeros(1), *plane_nodes_mm(frame.spacing, shape)))
            moved = Volume(own, pixels[None]).sample(grid.frame_centres_mm(index))
            pixels = np.nan_to_num(moved, nan=pixels.min()).astype(pixels.dtype)
        planes.append(pixels)
    return Volume(grid, np.stack(planes))
