"""The dose around one solid, laid out along the solid's own axes."""

from dataclasses import dataclass

import numpy as np

from desktop_app.engine.dicom.geometry import Grid, Volume
from desktop_app.engine.dicom.solid import Solid

SLACK_MM = 0.02
"""Coordinates are rounded in files, so a solid that ends this near the grid's rim is inside it."""
OBLIQUE_VOXELS = 4e6


@dataclass(frozen=True, eq=False)
class Block:
    solid: Solid
    dose_gy: np.ndarray
    """NaN where unknown."""
    nodes_mm: tuple[np.ndarray, ...]
    """Along the solid's w, v and u. They surround it."""
    resampled: bool = False


def block_around(solid: Solid, dose: Volume) -> Block:
    cosines = solid.axes @ dose.grid.axes.T
    first = int(np.abs(cosines[0]).argmax())
    order = [first, *(axis for axis in range(3) if axis != first)]
    square = np.allclose(dose.grid.axes @ dose.grid.axes.T, np.eye(3), rtol=0, atol=2e-5)
    if not square or np.abs(cosines[0, order[1:]]).max() > 2e-5:
        return _resampled(solid, dose)
    grid = dose.grid
    signs = np.where(cosines[range(3), order] < 0, -1, 1)
    solid = solid.turned(grid.axes[order] * signs[:, None])
    window = grid.window(solid.corners_mm, SLACK_MM)
    values = dose.values[window].transpose(order)[tuple(slice(None, None, sign) for sign in signs)]
    nodes, padding, rims = [], [], grid.rim_mm
    for axis, sign, direction, (low, high) in zip(order, signs, solid.axes, solid.box_mm, strict=True):
        shift = grid.origin_mm @ direction
        at = grid.nodes_mm[axis][window[axis]][::sign] * sign + shift
        start, end = rims[axis][::sign] * sign + shift
        # Where the grid ends before the solid does, its rim is added, and NaN beyond.
        before = [min(low, start) - 1, start - SLACK_MM, start] if low < at[0] + SLACK_MM / 2 else []
        after = [end, end + SLACK_MM, max(high, end) + 1] if high > at[-1] - SLACK_MM / 2 else []
        nodes.append(np.concatenate([before, at, after]))
        padding.append((len(before), len(after)))
    values = np.ascontiguousarray(
        np.pad(values, padding, mode="edge") if np.any(padding) else values, np.float32
    )
    for axis, sides in enumerate(padding):
        for face, padded in zip((0, -1), sides, strict=True):
            if padded:
                values.swapaxes(0, axis)[face] = np.nan
    return Block(solid, values, tuple(nodes))


def _resampled(solid: Solid, dose: Volume) -> Block:
    """For contours that are oblique to the dose grid: as fine a grid as the budget allows."""
    sizes = np.ptp(solid.box_mm, axis=1) + 2e-3
    pitch = max(dose.grid.spacing_mm.min() / 8, np.cbrt(sizes.prod() / OBLIQUE_VOXELS), sizes.max() / 2000)
    nodes = tuple(
        np.linspace(low - 1e-3, high + 1e-3, int(size / pitch) + 2)
        for (low, high), size in zip(solid.box_mm, sizes, strict=True)
    )
    return Block(solid, dose.resample(Grid(np.zeros(3), solid.axes, nodes)), nodes, resampled=True)
