"""Growing and shrinking a solid by a distance, from each slab's exact distance to its edges."""

from functools import lru_cache

import numpy as np
from contourpy import LineType, contour_generator

from desktop_app.engine.dicom.jit import kernel
from desktop_app.engine.dicom.scanlines import subdivided
from desktop_app.engine.dicom.solid import Solid

NODES = 160
"""Along the side of the grid of distances, or more if they would be over 1 mm apart."""


def with_margin(solid: Solid, margin_mm: float, in_plane: bool = False) -> Solid | None:
    """All within the margin of the solid or, for a negative one, all that deep inside it."""
    radius, grows = abs(margin_mm), margin_mm > 0
    size = np.ptp(solid.box_mm[1:], axis=1).max() + 2 * max(margin_mm, 0)
    pitch = max(min(size / NODES, max(1.0, radius / 8)), size / 1000)
    reach = max(margin_mm, 0) + 2 * pitch
    v, u = (np.arange(low - reach, high + reach + pitch, pitch) for low, high in solid.box_mm[1:])
    bottoms, tops = solid.slabs_mm.T

    @lru_cache(maxsize=int(2 * radius / np.diff(solid.slabs_mm).min()) + 3)
    def distances(slab: int) -> np.ndarray:
        """Signed so that the side that gains from the margin is negative."""
        squares = np.full((len(v), len(u)), (radius + 2 * pitch) ** 2, np.float32)
        _nearest_edge(
            solid.edges_mm[solid.starts[slab] : solid.starts[slab + 1]], v, u, radius + 2 * pitch, squares
        )
        crossings = solid.cross(np.full(len(v), slab), v)
        turns = np.zeros((len(v), len(u) + 1), np.int8)
        np.add.at(turns, (crossings.line, np.searchsorted(u, crossings.u_mm)), 1)
        inside = np.cumsum(turns[:, :-1], axis=1) % 2 == 1
        return np.where(inside == grows, -np.sqrt(squares), np.sqrt(squares))

    if in_plane:
        slabs = solid.slabs_mm
    else:
        apart = bottoms[1:] - tops[:-1] > 1e-3
        starts, ends = bottoms[np.append(True, apart)], tops[np.append(apart, True)]
        marks = np.unique(np.concatenate([starts - margin_mm, ends + margin_mm, bottoms, tops]).round(6))
        levels = subdivided(marks, max(min(1.0, radius / 4), 0.25, radius / 20))
        slabs = np.column_stack([levels[:-1], levels[1:]])
        middles = slabs.mean(axis=1, keepdims=True)
        slabs = slabs[((middles > starts - margin_mm) & (middles < ends + margin_mm)).any(axis=1)]
    edges, owners = [np.empty((0, 4))], [np.empty(0, np.int64)]
    for index, level in enumerate(slabs.mean(axis=1)):
        away = np.maximum(np.maximum(bottoms - level, level - tops), 0)
        near = [index] if in_plane else np.flatnonzero(away < radius).tolist()
        field = np.full((len(v), len(u)), np.inf, np.float32)
        for slab in near:
            np.minimum(field, distances(slab) - np.float32(np.sqrt(radius**2 - away[slab] ** 2)), out=field)
        for loop in contour_generator(u, v, field, line_type=LineType.Separate).lines(0) if near else []:
            points = np.asarray(loop)
            edges.append(np.hstack([points[:-1], points[1:]]))
            owners.append(np.full(len(points) - 1, index))
    return Solid.of(solid.axes, slabs, np.concatenate(edges), np.concatenate(owners))


@kernel
def _nearest_edge(edges: np.ndarray, v: np.ndarray, u: np.ndarray, reach: float, squares: np.ndarray) -> None:
    """Lower each node's squared distance to that of any edge within reach."""
    pitch = u[1] - u[0]
    for edge in range(len(edges)):
        u0, v0, u1, v1 = edges[edge, 0], edges[edge, 1], edges[edge, 2], edges[edge, 3]
        du, dv = u1 - u0, v1 - v0
        per_length = 1 / (du * du + dv * dv + 1e-30)
        first = max(int((min(u0, u1) - reach - u[0]) / pitch), 0)
        stop = min(int((max(u0, u1) + reach - u[0]) / pitch) + 2, len(u))
        lowest = max(int((min(v0, v1) - reach - v[0]) / pitch), 0)
        for row in range(lowest, min(int((max(v0, v1) + reach - v[0]) / pitch) + 2, len(v))):
            for column in range(first, stop):
                x, y = u[column] - u0, v[row] - v0
                t = min(max((x * du + y * dv) * per_length, 0.0), 1.0)
                squares[row, column] = min(squares[row, column], (x - t * du) ** 2 + (y - t * dv) ** 2)
