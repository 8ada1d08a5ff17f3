"""The grid on which doses with unlike grids are summed."""

import math
from dataclasses import replace

import numpy as np

from desktop_app.engine.dicom import limits
from desktop_app.engine.dicom.geometry import Grid
from desktop_app.engine.errors import InputError

FINE_VOXELS = 2**25
"""Over all the terms. Past this, the sum keeps to the finest grid's own steps."""
_AT_RIM_MM = np.array([-0.019, 0.001, 0.021])
"""Nodes at a grid's rim, inwards, so that its dose ends there and does not fade over a whole voxel."""


def common_grid(subject: str, grids: list[Grid]) -> tuple[Grid, bool]:
    """A grid that holds them all, and whether it has every node of each, which makes the sum exact."""
    base = min(
        grids, key=lambda grid: (np.abs(grid.axes).max(axis=1).min() < 1 - 1e-9, grid.spacing_mm.prod())
    )
    reach = base.along_axes(np.concatenate([grid.corners_mm for grid in grids]))
    lows, highs = reach.min(axis=0) + _AT_RIM_MM[1], reach.max(axis=0) - _AT_RIM_MM[1]
    if np.prod((highs - lows) / base.spacing_mm + 2) * len(grids) > limits.DOSE_VOXELS:
        raise InputError(
            subject, f"Summing the doses would take over {limits.DOSE_VOXELS:,} voxels, the limit."
        )
    parallel = [laid for grid in grids if (laid := _along(base, grid))]
    exact = len(parallel) == len(grids)
    fine, plain = [], []
    for axis, (own, step, low, high) in enumerate(
        zip(base.nodes_mm, base.spacing_mm, lows, highs, strict=True)
    ):
        before, after = np.arange(own[0] - step, low, -step)[::-1], np.arange(own[-1] + step, high, step)
        extended = np.concatenate([before, own, after])
        centres = [laid[axis][1:-1] for laid in parallel]
        if not exact:
            centres += [extended, (extended[1:] + extended[:-1]) / 2]
        rims = [(laid[axis][0] + _AT_RIM_MM, laid[axis][-1] - _AT_RIM_MM) for laid in parallel]
        ends = np.concatenate([np.ravel(rims), [low, high]])
        ends = ends[(ends >= low) & (ends <= high)]
        fine.append(_distinct(np.concatenate([_distinct(np.concatenate(centres), 1e-3), ends]), 1e-4))
        plain.append(_distinct(np.concatenate([extended, ends]), 1e-4))
    if math.prod(map(len, fine)) * len(grids) <= FINE_VOXELS:
        return replace(base, nodes_mm=tuple(fine)), exact
    return replace(base, nodes_mm=tuple(plain)), False


def _along(base: Grid, grid: Grid) -> list[np.ndarray] | None:
    """For each of the base's axes, the grid's rim, nodes and rim, rising. None if it is oblique."""
    cosines = grid.axes @ np.linalg.inv(base.axes)
    if not np.allclose(cosines, cosines.round(), rtol=0, atol=2e-6):
        return None
    shift = base.along_axes(grid.origin_mm)
    return [
        np.sort(shift[axis] + cosines[own, axis] * np.concatenate([grid.rim_mm[own], grid.nodes_mm[own]]))
        for axis, own in enumerate(np.abs(cosines).argmax(axis=0))
    ]


def _distinct(marks_mm: np.ndarray, within_mm: float) -> np.ndarray:
    rising = np.sort(marks_mm)
    return rising[np.diff(rising, prepend=-np.inf) > within_mm]
