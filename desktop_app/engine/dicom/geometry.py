"""Where voxels lie in the patient.

Points are DICOM patient coordinates (x left, y posterior, z superior) in mm, shape (..., 3). Arrays and voxel
indices are ordered (frame, row, column). A whole index is a voxel's centre. Values are trilinear between
centres, and held through the outer half of the outermost voxels, which is the grid's rim.
"""

from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from desktop_app.engine.dicom.jit import kernel

AXIAL = np.eye(3)[::-1].copy()
"""The axes of a grid whose frames run along z, rows along y and columns along x."""
FIRST_CELL: Any = np.int64(0)
"""Where kernels start to `locate`. For a literal 0, numba would compile it a second time."""


@dataclass(frozen=True, eq=False)
class Grid:
    origin_mm: np.ndarray
    axes: np.ndarray
    """(3, 3): the unit vector along which each index grows. A tilted gantry makes them oblique."""
    nodes_mm: tuple[np.ndarray, ...]
    """For each index, the rising distances of the voxel centres from the origin along its axis."""

    @staticmethod
    def regular(
        origin_mm: ArrayLike, spacing_mm: ArrayLike, shape: tuple[int, ...], axes: np.ndarray = AXIAL
    ) -> "Grid":
        """An even grid. `origin_mm` is (x, y, z); `spacing_mm` and `shape` are (frame, row, column)."""
        steps = np.broadcast_to(np.asarray(spacing_mm, float), 3)
        nodes = tuple(np.arange(count) * step for count, step in zip(shape, steps, strict=True))
        return Grid(np.asarray(origin_mm, float), np.asarray(axes, float), nodes)

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(len(nodes) for nodes in self.nodes_mm)

    @property
    def spacing_mm(self) -> np.ndarray:
        """The mean step along each index; 1 mm where there is only one voxel."""
        return np.array([np.ptp(at) / (len(at) - 1) if len(at) > 1 else 1.0 for at in self.nodes_mm])

    @property
    def rim_mm(self) -> np.ndarray:
        """(3, 2): where the grid starts and ends along each axis."""
        return np.array(
            [
                (1.5 * at[0] - at[1] / 2, 1.5 * at[-1] - at[-2] / 2) if len(at) > 1 else at[0] + [-0.5, 0.5]
                for at in self.nodes_mm
            ]
        )

    @property
    def corners_mm(self) -> np.ndarray:
        """(8, 3): the corners of the rim."""
        return self.origin_mm + np.array(list(product(*self.rim_mm))) @ self.axes

    def along_axes(self, points_mm: ArrayLike) -> np.ndarray:
        """Points as distances from the origin along the three axes."""
        return (np.asarray(points_mm, float) - self.origin_mm) @ np.linalg.inv(self.axes)

    def to_patient(self, voxels: ArrayLike) -> np.ndarray:
        index = np.asarray(voxels, float)
        along = [_extended(index[..., i], np.arange(len(at)), at) for i, at in enumerate(self.nodes_mm)]
        return self.origin_mm + np.stack(along, axis=-1) @ self.axes

    def frame_centres_mm(self, frame: int) -> np.ndarray:
        """(rows, columns, 3): the voxel centres of one frame."""
        frames, rows, columns = self.nodes_mm
        corner = self.origin_mm + frames[frame] * self.axes[0]
        return corner + rows[:, None, None] * self.axes[1] + columns[:, None] * self.axes[2]

    def window(self, points_mm: np.ndarray, margin_mm: float = 0.0) -> tuple[slice, ...]:
        """The smallest block of voxels, never empty, whose centres surround the points as far as any do."""
        along = self.along_axes(points_mm)
        lows, highs = along.min(axis=0) - margin_mm, along.max(axis=0) + margin_mm
        return tuple(
            slice(max(int(np.searchsorted(at, low)) - 1, 0), int(np.searchsorted(at, high, "right")) + 1)
            for at, low, high in zip(self.nodes_mm, lows, highs, strict=True)
        )

    def cropped(self, window: tuple[slice, ...]) -> "Grid":
        return replace(self, nodes_mm=tuple(at[part] for at, part in zip(self.nodes_mm, window, strict=True)))

    def moved(self, matrix: np.ndarray) -> "Grid":
        """The grid carried by a rigid (4, 4) transform."""
        turn = matrix[:3, :3]
        return replace(self, origin_mm=turn @ self.origin_mm + matrix[:3, 3], axes=self.axes @ turn.T)

    def matches(self, other: "Grid") -> bool:
        """Whether both have the same voxels, to a micrometre."""
        return self.shape == other.shape and all(
            np.allclose(mine, theirs, rtol=0, atol=1e-3)
            for mine, theirs in zip(
                (self.corners_mm, *self.nodes_mm), (other.corners_mm, *other.nodes_mm), strict=True
            )
        )


def _extended(x: np.ndarray, known_x: np.ndarray, known_y: np.ndarray) -> np.ndarray:
    """Piecewise linear, with the end pieces carried on."""
    if len(known_x) == 1:
        return x - known_x[0] + known_y[0]
    piece = np.clip(np.searchsorted(known_x, x) - 1, 0, len(known_x) - 2)
    return known_y[piece] + (x - known_x[piece]) * (np.diff(known_y) / np.diff(known_x))[piece]


@dataclass(frozen=True, eq=False)
class Volume:
    grid: Grid
    values: np.ndarray

    def sample(self, points_mm: ArrayLike) -> np.ndarray:
        """Trilinear values (float32) at points (..., 3). NaN outside the grid."""
        points = np.ascontiguousarray(points_mm, float)
        found = np.empty(points.shape[:-1], np.float32)
        grid = self.grid
        frames, rows, columns = grid.nodes_mm
        _sample(
            self.values,
            frames,
            rows,
            columns,
            grid.rim_mm,
            grid.origin_mm,
            np.ascontiguousarray(np.linalg.inv(grid.axes).T),
            points.reshape(-1, 3),
            found.reshape(-1),
        )
        return found

    def resample(self, grid: Grid) -> np.ndarray:
        """The values at another grid's voxel centres."""
        return np.stack([self.sample(grid.frame_centres_mm(frame)) for frame in range(grid.shape[0])])


@kernel
def locate(nodes: np.ndarray, at: float, cell: int) -> tuple[int, float]:
    """The cell that holds `at` and the share of the way through it, searching from `cell`."""
    while cell > 0 and at < nodes[cell]:
        cell -= 1
    while cell < len(nodes) - 2 and at >= nodes[cell + 1]:
        cell += 1
    if at <= nodes[cell] or len(nodes) == 1:
        return cell, 0.0
    if at >= nodes[cell + 1]:
        return cell, 1.0
    return cell, (at - nodes[cell]) / (nodes[cell + 1] - nodes[cell])


@kernel
def _sample(
    values: np.ndarray,
    frames: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    rim: np.ndarray,
    origin: np.ndarray,
    inverse: np.ndarray,
    points: np.ndarray,
    found: np.ndarray,
) -> None:
    k = j = i = FIRST_CELL
    for n in range(len(points)):
        x, y, z = points[n, 0] - origin[0], points[n, 1] - origin[1], points[n, 2] - origin[2]
        w = inverse[0, 0] * x + inverse[0, 1] * y + inverse[0, 2] * z
        v = inverse[1, 0] * x + inverse[1, 1] * y + inverse[1, 2] * z
        u = inverse[2, 0] * x + inverse[2, 1] * y + inverse[2, 2] * z
        if not (rim[0, 0] <= w <= rim[0, 1] and rim[1, 0] <= v <= rim[1, 1] and rim[2, 0] <= u <= rim[2, 1]):
            found[n] = np.nan
            continue
        k, c = locate(frames, w, k)
        j, b = locate(rows, v, j)
        i, a = locate(columns, u, i)
        k1, j1, i1 = k + (c > 0), j + (b > 0), i + (a > 0)
        near = (values[k, j, i] * (1 - a) + values[k, j, i1] * a) * (1 - b)
        near += (values[k, j1, i] * (1 - a) + values[k, j1, i1] * a) * b
        far = (values[k1, j, i] * (1 - a) + values[k1, j, i1] * a) * (1 - b)
        far += (values[k1, j1, i] * (1 - a) + values[k1, j1, i1] * a) * b
        found[n] = near * (1 - c) + far * c
