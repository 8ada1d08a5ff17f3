"""The DVH of a solid in a dose, by exact scanlines instead of a mask. docs/dicom.md defines it."""

import math
from dataclasses import dataclass, replace

import numpy as np

from desktop_app.engine.dicom.dose import Dose
from desktop_app.engine.dicom.geometry import Volume
from desktop_app.engine.dicom.scanlines import bands_of, marks_within
from desktop_app.engine.dicom.solid import Solid
from desktop_app.engine.dosimetry import kernels
from desktop_app.engine.dosimetry.block import SLACK_MM, Block, block_around
from desktop_app.engine.dosimetry.dvh import SAME_DOSE, Curve, Dvh
from desktop_app.engine.dosimetry.radiobiology import Basis, Scale
from desktop_app.engine.findings import Finding, info, warning

BOXES = 15_000
"""A small structure is cut into about this many boxes."""
COARSEST_MM = 1.5
"""A larger one is cut this finely, until that takes `MOST_BOXES`. A box never spans two dose voxels."""
MOST_BOXES = 600_000
EVEN_BINS = 10_000


@dataclass(frozen=True, eq=False)
class _Measure:
    inside: Curve | None
    outside_cc: float
    border_gy: float
    """The most that the outside may receive."""

    def curve(self, outside_gy: float) -> Curve:
        """With the outside at one dose."""
        inside, outside_cc = self.inside, self.outside_cc
        if inside is None:
            return Curve(np.full(2, outside_gy), np.array([outside_cc, 0]), outside_gy)
        if not outside_cc:
            return inside
        at = int(np.searchsorted(inside.dose_gy, outside_gy))
        there = np.interp(outside_gy, inside.dose_gy, inside.cumulative_cc) if at else inside.volume_cc
        cumulative = np.insert(inside.cumulative_cc, at, [there, there])
        cumulative[: at + 1] += outside_cc
        mean_gy = (inside.mean_gy * inside.volume_cc + outside_gy * outside_cc) / cumulative[0]
        return Curve(np.insert(inside.dose_gy, at, [outside_gy] * 2), cumulative, float(mean_gy))


def compute_dvh(name: str, solid: Solid, dose: Dose, outside_zero: bool = False) -> tuple[Dvh, list[Finding]]:
    """The DVH, with findings about how the solid lies in the grid."""
    measure = _measure(solid, dose)
    outside_cc, upper = measure.outside_cc, measure.curve(measure.border_gy)
    if dose.parts:
        parts = [_measure(solid, Volume(dose.grid, part)) for part in dose.parts]
        outside_cc = max(part.outside_cc for part in parts)
        if outside_cc:
            borders = [part.border_gy for part in parts]
            filled = [np.nan_to_num(part, nan=gy) for part, gy in zip(dose.parts, borders, strict=True)]
            upper = _measure(solid, Volume(dose.grid, np.sum(filled, axis=0))).curve(sum(borders))
    findings = []
    if outside_cc:
        share = f"{100 * outside_cc / solid.volume_cc:.3g}% of it ({outside_cc:.3g} cc)"
        rule = "and is counted as 0 Gy by choice" if outside_zero else "where the dose is unknown"
        findings.append(warning(name, f"{share} lies outside the dose grid, {rule}."))
    elif _in_rim(solid, dose):
        findings.append(
            info(name, "It reaches past the dose grid's last voxel centres, whose dose is used there.")
        )
    dvh = Dvh(
        name,
        measure.curve(0.0),
        dose.peak_gy,
        dose.fractions,
        dose.prescription_gy,
        Basis(Scale.EQD2, dose.alpha_beta_gy) if dose.alpha_beta_gy else None,
        upper if outside_cc and not outside_zero else None,
    )
    return dvh, findings


def irradiated(dose: Dose) -> tuple[Curve, float]:
    """The curve of the whole dose grid, and the dose above which no isodose leaves what is known."""
    grid = dose.grid
    slab, (v0, v1), (u0, u1) = grid.rim_mm + (grid.axes @ grid.origin_mm)[:, None]
    edges = np.array([[u0, v0, u1, v0], [u1, v0, u1, v1], [u1, v1, u0, v1], [u0, v1, u0, v0]])
    whole = Solid(grid.axes, slab[None], edges, np.array([0, 4]))
    rims = (_rim(np.pad(part, 1, constant_values=np.nan), 1) for part in dose.parts or (dose.values,))
    return _measure(whole, dose).curve(0.0), sum(float(np.fmax.reduce(rim, axis=None)) for rim in rims)


def _in_rim(solid: Solid, dose: Dose) -> bool:
    grid = dose.grid
    corners = grid.along_axes(solid.corners_mm)
    for axis, nodes in enumerate(grid.nodes_mm):
        first, last = nodes[0] - SLACK_MM, nodes[-1] + SLACK_MM
        if corners[:, axis].min() < first or corners[:, axis].max() > last:
            low, high = np.array(solid.extent_mm(grid.axes[axis])) - grid.origin_mm @ grid.axes[axis]
            if low < first or high > last:
                return True
    return False


def _rim(dose_gy: np.ndarray, depth: int) -> np.ndarray:
    """Only the doses within `depth` nodes of an unknown one."""
    near = np.isnan(dose_gy)
    for axis in list(range(3)) * depth:
        view = near.swapaxes(0, axis)
        view[1:] |= view[:-1]
        view[:-1] |= view[1:]
    return np.where(near, dose_gy, np.float32(np.nan))


def _measure(solid: Solid, dose: Volume) -> _Measure:
    block = block_around(solid, dose)
    low_gy, high_gy = _extremes(block)
    if low_gy > high_gy:
        return _Measure(None, solid.volume_cc, float(np.nanmax(dose.values)))
    if block.resampled:
        low_gy, high_gy = _with_nodes(solid, dose, low_gy, high_gy)
    low_gy, high_gy = max(low_gy, 0.0), max(high_gy, 0.0)
    width_gy = _bin_width_gy(high_gy)
    mm3, unknown_mm3, integral = _histogram(block, width_gy, high_gy)
    known_mm3 = mm3.sum()
    if known_mm3 <= 0:
        return _Measure(None, solid.volume_cc, float(np.nanmax(dose.values)))
    outside_cc = solid.volume_cc * unknown_mm3 / (known_mm3 + unknown_mm3)
    above = np.append(np.cumsum(mm3[::-1])[::-1], 0)
    first, last = (int(_bin(gy, width_gy)) for gy in (low_gy, high_gy))
    knots = np.arange(first, min(last + 1, first + EVEN_BINS))
    if last >= first + EVEN_BINS:  # Beside a brachytherapy source, say: 0.1% steps are enough.
        count = int(np.log(last / knots[-1]) * 1000) + 2
        knots = np.union1d(knots, np.geomspace(knots[-1], last, count).round().astype(int))
    dose_gy = np.append((knots * width_gy).clip(low_gy, high_gy), high_gy)
    dose_gy[0] = low_gy
    shares = np.concatenate([[1], above[knots[1:]] / above[0], [0]])
    mean_gy = min(max(integral / known_mm3, low_gy), high_gy)
    inside = Curve(dose_gy, shares * (solid.volume_cc - outside_cc), float(mean_gy))
    return _Measure(inside, float(outside_cc), _border_gy(block) if outside_cc else 0.0)


def _border_gy(block: Block) -> float:
    """The highest dose where the solid leaves the grid or, for a separate piece, on the border near it."""
    rim = _rim(block.dose_gy, 2)
    crossing_gy = _extremes(replace(block, dose_gy=rim))[1]
    return max(crossing_gy if crossing_gy > -np.inf else float(np.nanmax(rim)), 0.0)


def _bin_width_gy(high_gy: float) -> float:
    """A power of ten, so that round doses fall on bin edges: 1 cGy, or finer for low doses."""
    fitting_gy = 10.0 ** math.ceil(math.log10(max(high_gy, 1e-3) / EVEN_BINS))
    return min(fitting_gy, max(0.01, fitting_gy / 100))


def _bin(dose_gy: float, width_gy: float) -> float:
    return dose_gy * (1 + SAME_DOSE / 2) / width_gy


def _histogram(block: Block, width_gy: float, high_gy: float) -> tuple[np.ndarray, float, float]:
    solid, (w, v, u) = block.solid, block.nodes_mm
    # The boxes number about this, divided by the square of the pitch.
    work = np.diff(solid.slabs_mm).ravel() @ np.diff(solid.spans_mm).ravel()
    work += 1000 * solid.volume_cc * len(u) / (u[-1] - u[0])
    pitch = max(
        min(np.sqrt(work / BOXES), COARSEST_MM),
        np.sqrt(work / MOST_BOXES),
        np.ptp(solid.box_mm, 1).max() / 1e5,
    )
    bands = solid.bands(pitch, v, 2 * pitch)
    crossings = solid.cross(bands.slab, bands.middle_mm)
    line = crossings.line[::2]
    runs = np.column_stack([bands.middle_mm[line], bands.width_mm[line], crossings.u_mm.reshape(-1, 2)])
    layers = bands_of(solid.slabs_mm, pitch, w)
    each = np.arange(len(solid.starts))
    bins = np.zeros((int(_bin(high_gy, width_gy)) + 2, 2))
    unknown_mm3, integral = kernels.deposit(
        block.dose_gy,
        w,
        v,
        u,
        np.column_stack([layers.middle_mm, layers.width_mm]),
        np.searchsorted(layers.slab, each),
        runs,
        np.searchsorted(bands.slab[line], each),
        _bin(1.0, width_gy),
        bins,
        np.empty((5, len(u))),
    )
    return (bins[:, 0] + np.cumsum(bins[:, 1])).clip(0), unknown_mm3, integral


def _extremes(block: Block) -> tuple[float, float]:
    solid, (w, v, u) = block.solid, block.nodes_mm
    slab, row = marks_within(solid.spans_mm, v)
    crossings = solid.cross(slab, v[row])
    line, (left, right) = crossings.line[::2], crossings.u_mm.reshape(-1, 2).T
    nodes = np.column_stack([row[line], np.searchsorted(u, left, "right"), np.searchsorted(u, right)])
    starts = np.searchsorted(slab[line], np.arange(len(solid.starts)))
    slabs = np.ascontiguousarray(solid.slabs_mm)
    return kernels.extremes(block.dose_gy, w, v, u, slabs, solid.edges_mm, solid.starts, nodes, starts)


def _with_nodes(solid: Solid, dose: Volume, low_gy: float, high_gy: float) -> tuple[float, float]:
    """Resampling blunts the peaks at the dose's own nodes, so those inside are taken as they are."""
    window = dose.grid.window(solid.corners_mm)
    near = dose.values[window]
    beyond = (near < low_gy) | (near > high_gy)
    inside = near[beyond][solid.contains(dose.grid.cropped(window).to_patient(np.argwhere(beyond)))]
    return float(inside.min(initial=low_gy)), float(inside.max(initial=high_gy))
