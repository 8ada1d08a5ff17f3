"""The space that a structure fills: a stack of slabs, each the even-odd fill of its edges.

Contours, label maps and derived structures all take this form, and the DVH and the picture both come from it.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from desktop_app.engine.dicom.geometry import Grid
from desktop_app.engine.dicom.scanlines import Bands, Crossings, bands_of, cross, lids
from desktop_app.engine.dicom.walls import cut_walls

VOLUME_CROSSINGS = 400_000


@dataclass(frozen=True, eq=False)
class Solid:
    axes: np.ndarray
    """(3, 3) orthonormal rows: the slabs' normal w, then v and u. All start at the patient origin."""
    slabs_mm: np.ndarray
    """(slabs, 2): where each starts and ends along w, rising."""
    edges_mm: np.ndarray
    """(edges, 4): u0, v0, u1, v1. They form closed loops, in any order and direction."""
    starts: np.ndarray
    """(slabs + 1): where each slab's edges start. Every slab has some."""

    @staticmethod
    def of(axes: np.ndarray, slabs_mm: np.ndarray, edges_mm: np.ndarray, slab: np.ndarray) -> "Solid | None":
        """From edges with the index of the slab of each. None if they enclose nothing."""
        if not len(slab):
            return None
        if np.any(slab[1:] < slab[:-1]):
            edges_mm = edges_mm[np.argsort(slab, kind="stable")]
        counts = np.bincount(slab, minlength=len(slabs_mm))
        starts = np.concatenate([[0], np.cumsum(counts[counts > 0])])
        solid = Solid(axes, slabs_mm[counts > 0], np.ascontiguousarray(edges_mm), starts)
        return solid if solid.volume_cc > 1e-12 else None

    @staticmethod
    def of_sides(
        axes: np.ndarray, slabs_mm: np.ndarray, sides_mm: np.ndarray, slab: np.ndarray
    ) -> "Solid | None":
        """From the edges that do not run along u. Those that do follow from them."""
        ends, twice = sides_mm.reshape(-1, 2), np.repeat(slab, 2)
        pairs = lids(ends[:, 0], ends[:, 1], twice)
        edges = np.concatenate([sides_mm, ends[pairs].reshape(-1, 4)])
        return Solid.of(axes, slabs_mm, edges, np.concatenate([slab, twice[pairs[:, 0]]]))

    @cached_property
    def slab(self) -> np.ndarray:
        """The slab of each edge."""
        return np.repeat(np.arange(len(self.slabs_mm)), np.diff(self.starts))

    @cached_property
    def spans_mm(self) -> np.ndarray:
        """(slabs, 2): the lowest and highest v in each."""
        v0, v1, starts = self.edges_mm[:, 1], self.edges_mm[:, 3], self.starts[:-1]
        low = np.minimum.reduceat(np.minimum(v0, v1), starts)
        return np.column_stack([low, np.maximum.reduceat(np.maximum(v0, v1), starts)])

    @cached_property
    def box_mm(self) -> np.ndarray:
        """(3, 2): the range of w, v and u."""
        u0, u1 = self.edges_mm[:, 0], self.edges_mm[:, 2]
        across = min(u0.min(), u1.min()), max(u0.max(), u1.max())
        return np.array([self.slabs_mm.ravel()[[0, -1]], (self.spans_mm.min(), self.spans_mm.max()), across])

    @property
    def corners_mm(self) -> np.ndarray:
        """(8, 3): the corners of `box_mm`, in patient coordinates."""
        return np.array(list(product(*self.box_mm))) @ self.axes

    def bands(self, pitch_mm: float, marks_mm: np.ndarray, corner_mm: float) -> Bands:
        """Strips along u, cut at `marks_mm`, at most `pitch_mm` wide, and cut where long flat edges end."""
        u0, v0, u1, v1 = self.edges_mm.T
        flat = np.flatnonzero(np.abs(u1 - u0) >= corner_mm)
        corners = np.concatenate([v0[flat], v1[flat]])
        return bands_of(self.spans_mm, pitch_mm, marks_mm, corners, np.tile(self.slab[flat], 2))

    def cross(self, slab: np.ndarray, v_mm: np.ndarray) -> Crossings:
        """Where the edges cross lines along u, which are sorted by slab and then by v."""
        return cross(self.edges_mm, self.starts, slab, v_mm)

    def exact_bands(self) -> Bands:
        """Strips in which every edge is straight or, if those are too many, as narrow as can be afforded."""
        travel_mm = np.add.reduceat(np.abs(self.edges_mm[:, 3] - self.edges_mm[:, 1]), self.starts[:-1])
        spans_mm = np.diff(self.spans_mm).ravel()
        crossings = np.diff(self.starts) @ (travel_mm / spans_mm.clip(1e-6))
        # Strips that end at every corner are still kept narrow, for the sake of edges that cross.
        afforded, corner_mm = (8000, 0.0) if crossings <= VOLUME_CROSSINGS else (VOLUME_CROSSINGS, 1.5)
        pitch = max((travel_mm.sum() + 2 * spans_mm.sum()) / afforded, np.ptp(self.box_mm[1]) / 8000, 1e-6)
        return self.bands(pitch, self.box_mm[1], corner_mm)

    @cached_property
    def _volume_and_centre(self) -> tuple[float, np.ndarray]:
        bands = self.exact_bands()
        crossings = self.cross(bands.slab, bands.middle_mm)
        line, (left, right) = crossings.line[::2], crossings.u_mm.reshape(-1, 2).T
        bottom, top = self.slabs_mm[bands.slab].T
        mm3 = (right - left) * (bands.width_mm * (top - bottom))[line]
        total = float(mm3.sum())
        moments = [
            (mm3 * at).sum() for at in (((bottom + top) / 2)[line], bands.middle_mm[line], (left + right) / 2)
        ]
        return total / 1000, np.array(moments) @ self.axes / (total or 1)

    @property
    def volume_cc(self) -> float:
        return self._volume_and_centre[0]

    @property
    def centre_mm(self) -> np.ndarray:
        """The centre of mass, in patient coordinates."""
        return self._volume_and_centre[1]

    def extent_mm(self, direction: ArrayLike) -> tuple[float, float]:
        """The lowest and highest value of `direction` · point in the solid."""
        w, v, u = self.axes @ np.asarray(direction, float)
        in_plane = self.edges_mm.reshape(-1, 2) @ [u, v]
        low, high = (extreme.reduceat(in_plane, 2 * self.starts[:-1]) for extreme in (np.minimum, np.maximum))
        along = self.slabs_mm * w
        return float((low + along.min(axis=1)).min()), float((high + along.max(axis=1)).max())

    def turned(self, axes: np.ndarray) -> "Solid":
        """The same solid on axes that share its normal, or have the opposite one."""
        if np.allclose(axes, self.axes, rtol=0, atol=1e-9):
            return self
        edges = (self.edges_mm.reshape(-1, 2) @ (self.axes[:0:-1] @ axes[:0:-1].T)).reshape(-1, 4)
        if axes[0] @ self.axes[0] > 0:
            return Solid(axes, self.slabs_mm, edges, self.starts)
        return Solid(
            axes, -self.slabs_mm[::-1, ::-1], edges[::-1].copy(), self.starts[-1] - self.starts[::-1]
        )

    def slab_at(self, w_mm: np.ndarray) -> np.ndarray:
        """The slab that holds each level, or -1."""
        slab = np.searchsorted(self.slabs_mm[:, 0], w_mm, side="right") - 1
        return np.where(w_mm < self.slabs_mm[slab, 1], slab, -1)

    def contains(self, points_mm: ArrayLike) -> np.ndarray:
        """For points (..., 3) in patient coordinates."""
        local = np.asarray(points_mm, float) @ self.axes.T
        w, v, u = local.reshape(-1, 3).T
        slab, (_, (v0, v1), (u0, u1)) = self.slab_at(w), self.box_mm
        near = np.flatnonzero((slab >= 0) & (v >= v0) & (v < v1) & (u >= u0) & (u < u1))
        lines, line = np.unique(slab[near] + 1j * v[near], return_inverse=True)
        crossings = self.cross(lines.real.astype(np.int64), lines.imag)
        inside = np.zeros(len(w), bool)
        inside[near] = np.searchsorted(crossings.line + 1j * crossings.u_mm, line + 1j * u[near], "right") % 2
        return inside.reshape(local.shape[:-1])

    def mask(self, grid: Grid) -> np.ndarray:
        """Which of the grid's voxel centres lie inside."""
        window = grid.window(self.corners_mm)
        part = grid.cropped(window)
        mask = np.zeros(grid.shape, bool)
        mask[window] = [self.contains(part.frame_centres_mm(frame)) for frame in range(part.shape[0])]
        return mask

    def outline(self, normal: ArrayLike, position_mm: float) -> np.ndarray:
        """(segments, 2, 3): the boundary on the plane `normal` · point = `position_mm`, in patient mm.

        The normal is (0, 0, 1) for an axial plane, (0, 1, 0) for a coronal and (1, 0, 0) for a sagittal one.
        """
        _, v, u = local = self.axes @ np.asarray(normal, float)
        plane = self.edges_mm, self.starts, np.ascontiguousarray(self.slabs_mm), local, float(position_mm)
        found = np.empty((4096, 4))
        count = cut_walls(*plane, found)
        if count > len(found):
            cut_walls(*plane, found := np.empty((count, 4)))
        points = found[:count, :3]
        on_faces = points[found[:count, 3] > 0]
        pairs = lids(on_faces[:, 1] * u - on_faces[:, 2] * v, on_faces[:, 0])
        return (np.concatenate([points, on_faces[pairs.ravel()]]) @ self.axes).reshape(-1, 2, 3)
