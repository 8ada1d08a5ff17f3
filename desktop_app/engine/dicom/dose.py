"""The dose of a case, in Gy (PS3.3 C.8.8.3)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from desktop_app.engine.dicom import limits
from desktop_app.engine.dicom.case import Case, DoseFile
from desktop_app.engine.dicom.choices import AS_FILED, Choices
from desktop_app.engine.dicom.common_grid import common_grid
from desktop_app.engine.dicom.elements import Elements, read_elements
from desktop_app.engine.dicom.geometry import Grid, Volume
from desktop_app.engine.dicom.pixels import plane_axes, plane_nodes_mm, plane_position, read_pixels
from desktop_app.engine.dicom.sources import reading
from desktop_app.engine.dicom.summation import summation
from desktop_app.engine.errors import InputError
from desktop_app.engine.findings import Finding, info, warning


@dataclass(frozen=True, eq=False)
class Dose(Volume):
    """Values are float32 Gy, for all fractions."""

    frame_uid: str = ""
    fractions: int | None = None
    prescription_gy: float | None = None
    effective: bool = False
    """The file's Dose Type is EFFECTIVE."""
    alpha_beta_gy: float | None = None
    """Set if the values are EQD2."""
    parts: tuple[np.ndarray, ...] = ()
    """For a sum over unlike grids, each term on this grid: NaN where it is unknown, and 0 Gy in `values`."""
    findings: tuple[Finding, ...] = ()

    @cached_property
    def peak_gy(self) -> float:
        return float(self.values.max())

    @cached_property
    def known(self) -> Volume:
        """NaN wherever a term of the sum is unknown."""
        return Volume(self.grid, sum(self.parts[1:], self.parts[0])) if self.parts else self

    @property
    def hottest_mm(self) -> np.ndarray:
        return self.grid.to_patient(np.unravel_index(self.values.argmax(), self.values.shape))

    @property
    def unit(self) -> str:
        kinds = ["effective"] * self.effective + [f"EQD2({self.alpha_beta_gy or 0:g})"] * bool(
            self.alpha_beta_gy
        )
        return " ".join(["Gy", *kinds])

    def shifted(self, shift_mm: ArrayLike) -> "Dose":
        """The dose moved by (x, y, z) against the patient, as by a set-up error."""
        return replace(self, grid=replace(self.grid, origin_mm=self.grid.origin_mm + np.asarray(shift_mm)))


def load_dose(case: Case, choices: Choices = AS_FILED) -> Dose:
    """Raises `InputError`, with the cause, if the files give no dose in Gy."""
    if not case.doses:
        raise InputError(case.title, "The case has no dose.", "Add its RT Dose file.")
    files: list[DoseFile] = []
    terms: list[Dose] = []
    for file in case.doses:
        term = _read(file)
        if term.peak_gy == 0:
            continue
        files.append(file)
        # Beams share a grid, so they are added as they come, and only their count is kept.
        if terms and not file.summation.endswith("_SESSION") and term.grid.matches(terms[0].grid):
            terms[0] = Dose(terms[0].grid, terms[0].values + term.values)
        else:
            terms.append(term)
    if not files:
        raise InputError(
            str(case.doses[0].source), "Its dose is 0 Gy everywhere.", "Export the computed dose."
        )
    summed = summation(case, files, choices.fractions)
    if files[0].summation.endswith("_SESSION"):
        terms = [Dose(one.grid, one.values * times) for one, times in zip(terms, summed.weights, strict=True)]
    findings = list(summed.findings)
    effective = files[0].dose_type == "EFFECTIVE"
    if effective:
        cause = "Its Dose Type is EFFECTIVE: every value is biologically weighted, not physical dose."
        findings.append(warning(case.title, cause))
    if choices.fractions:
        cause = (
            f"The fraction count is set to {choices.fractions}; the files give {summed.fractions or 'none'}."
        )
        findings.append(info(case.title, cause))
    prescribed = case.plan.prescriptions_gy if case.plan and summed.whole_plan else ()
    listed = ", ".join(f"{dose_gy:g} Gy" for dose_gy in prescribed) or "none"
    if choices.prescription_gy:
        cause = f"The prescription is set to {choices.prescription_gy:g} Gy; the files give {listed}."
        findings.append(info(case.title, cause))
    elif len(prescribed) > 1:
        findings.append(info(case.title, f"The plan prescribes {listed}. Percentages are of the highest."))
    total = add_doses(case.title, terms)
    return replace(
        total,
        frame_uid=files[0].frame_uid,
        fractions=choices.fractions or summed.fractions,
        prescription_gy=choices.prescription_gy or max(prescribed, default=None),
        effective=effective,
        findings=(*findings, *total.findings),
    )


def add_doses(subject: str, terms: Sequence[Dose]) -> Dose:
    """The sum by voxel."""
    if all(term.grid.matches(terms[0].grid) and not term.parts for term in terms):
        return Dose(terms[0].grid, sum((term.values for term in terms[1:]), terms[0].values))
    grid, exact = common_grid(subject, [term.grid for term in terms])
    parts = tuple(
        Volume(term.grid, values).resample(grid) for term in terms for values in term.parts or (term.values,)
    )
    total = np.zeros(grid.shape, np.float32)
    for part in parts:
        np.add(total, part, out=total, where=~np.isnan(part))
    cause = "The doses are interpolated onto one grid to be summed, which can blunt a sharp peak."
    return Dose(grid, total, parts=parts, findings=() if exact else (info(subject, cause),))


def _read(file: DoseFile) -> Dose:
    if file.refusal:
        raise InputError(str(file.source), file.refusal, "Export the plan's dose grid in Gy.")
    with reading(file.source):
        elements = read_elements(file.source)
        if elements.code("SOPInstanceUID") not in ("", file.uid.partition("+")[0]):
            raise ValueError("it has been replaced since it was listed")
        stored = read_pixels(elements, limits.DOSE_VOXELS)
        scaling = elements.positive("DoseGridScaling")
        if scaling is None and stored.any():
            raise ValueError("it has no valid Dose Grid Scaling")
        if stored.dtype.kind == "i" and stored.min() < 0:
            raise ValueError("it holds negative doses")
        if int(stored.max()) * (scaling or 0) > limits.DOSE_GY:
            raise ValueError(f"its Dose Grid Scaling gives doses above {limits.DOSE_GY:,.0f} Gy")
        grid, order = _grid(elements, stored.shape)
        values = np.multiply(stored, scaling or 0, dtype=np.float32)
        return Dose(grid, values[order] if np.any(np.diff(order) < 0) else values)


def _grid(elements: Elements, shape: tuple[int, ...]) -> tuple[Grid, np.ndarray]:
    """The grid with rising frames, and the stored frames in that order (C.8.8.3.2)."""
    axes = plane_axes(elements.numbers("ImageOrientationPatient"))
    origin = np.array(plane_position(elements.numbers("ImagePositionPatient")))
    if shape[0] == 1:
        raise ValueError("it holds a single plane of dose, which has no volume")
    offsets = np.array(elements.numbers("GridFrameOffsetVector"))
    if len(offsets) != shape[0] or np.abs(offsets).max() > limits.COORDINATE_MM:
        raise ValueError(
            f"its Grid Frame Offset Vector has {len(offsets)} valid values for {shape[0]} frames"
        )
    if abs(offsets[0]) > 1e-3:
        if abs(offsets[0] - origin[2]) > 0.051 or abs(axes[0, 2]) < 1 - 1e-6:
            raise ValueError(
                f"its frame offsets start at {offsets[0]:g} mm, which is neither 0 nor an axial frame's z"
            )
        offsets = (offsets - offsets[0]) * np.sign(axes[0, 2])
    order = np.argsort(offsets)
    if np.diff(offsets[order]).min() < 1e-3:
        raise ValueError("two of its frames have the same offset")
    return Grid(
        origin, axes, (offsets[order], *plane_nodes_mm(elements.numbers("PixelSpacing"), shape))
    ), order
