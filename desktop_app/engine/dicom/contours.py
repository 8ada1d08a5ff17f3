"""Closed contours to a solid, by the even-odd rule (PS3.3 C.8.8.6.3)."""

from dataclasses import dataclass

import numpy as np

from desktop_app.engine.dicom.geometry import AXIAL
from desktop_app.engine.dicom.slabs import group_planes
from desktop_app.engine.dicom.solid import Solid
from desktop_app.engine.errors import InputError

FLAT_MM = 0.05
"""Contours that are level within this are taken to lie along a patient axis."""
WARPED_MM = 0.5


@dataclass(frozen=True, eq=False)
class Contours:
    axes: np.ndarray
    """As in `Solid`."""
    points_mm: np.ndarray
    """(points, 2): u and v, contour after contour."""
    counts: np.ndarray
    planes_mm: np.ndarray
    plane: np.ndarray
    """Of each contour."""


def arrange(subject: str, points_mm: np.ndarray, counts: np.ndarray) -> Contours:
    """Find the planes of contours given end to end as (points, 3)."""
    starts = np.cumsum(counts) - counts

    def warp_mm(levels: np.ndarray) -> float:
        return float((np.maximum.reduceat(levels, starts) - np.minimum.reduceat(levels, starts)).max())

    axes, in_plane, levels = AXIAL, points_mm[:, :2], points_mm[:, 2]
    if warp_mm(levels) > FLAT_MM or np.ptp(points_mm[:, 0]) == 0 or np.ptp(points_mm[:, 1]) == 0:
        centred = points_mm - np.repeat(np.add.reduceat(points_mm, starts) / counts[:, None], counts, axis=0)
        normal = np.linalg.eigh(centred.T @ centred)[1][:, 0]
        main = int(np.abs(normal).argmax())
        if warp_mm(points_mm[:, main]) <= max(FLAT_MM, 1.5 * warp_mm(points_mm @ normal)):
            normal = np.eye(3)[main]
        normal = normal * np.sign(normal[main])
        across = np.eye(3)[int(main == 0)]
        across = across - (across @ normal) * normal
        across /= np.linalg.norm(across)
        axes = np.array([normal, np.cross(normal, across), across])
        in_plane, levels = points_mm @ axes[:0:-1].T, points_mm @ normal
        if (warp := warp_mm(levels)) > WARPED_MM:
            raise InputError(subject, f"Its contours are up to {warp:.3g} mm from lying in parallel planes.")
    return Contours(axes, in_plane, counts, *group_planes(np.add.reduceat(levels, starts) / counts))


def fill(contours: Contours, slabs_mm: np.ndarray) -> tuple[Solid | None, list[str]]:
    """The solid, or None if the contours enclose nothing, and what the user should know of it."""
    counts, points = contours.counts, contours.points_mm
    starts = np.cumsum(counts) - counts
    edges = np.empty((len(points), 4))
    edges[:, :2], edges[:-1, 2:] = points, points[1:]
    edges[starts + counts - 1, 2:] = points[starts]
    owner = np.repeat(np.arange(len(counts)), counts)
    repeated = _repeated(contours, edges, starts)
    causes = [f"{repeated.sum()} contour(s) are written twice, and count once."] * bool(repeated.any())
    keep = ~(repeated | _straight(edges, starts, counts))[owner] & (
        (edges[:, 0] != edges[:, 2]) | (edges[:, 1] != edges[:, 3])
    )
    keep &= ~_retraced(edges, contours.plane[owner], keep)
    kept = np.flatnonzero(keep)
    kept = kept[np.argsort(contours.plane[owner[kept]], kind="stable")]
    solid = Solid.of(contours.axes, slabs_mm, edges.take(kept, axis=0), contours.plane[owner[kept]])
    if solid and (overlapping := _overlapping_slabs(solid, owner[kept])):
        causes.append(
            f"Contours partly overlap on {overlapping} plane(s). What two of them cover is left out."
        )
    return solid, causes


def _straight(edges: np.ndarray, starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Which contours lie along one line. They enclose nothing, so they hold no minimum or maximum."""
    u, v = (edges[:, axis] - np.repeat(edges[starts, axis], counts) for axis in (0, 1))
    swept_mm2 = np.abs(u * (edges[:, 3] - edges[:, 1]) - v * (edges[:, 2] - edges[:, 0]))
    return np.add.reduceat(swept_mm2, starts) < 1e-9


def _repeated(contours: Contours, edges: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Which contours repeat an earlier one on their plane, from any start and in either direction."""
    repeated = np.zeros(len(starts), bool)
    if len(starts) == len(contours.planes_mm):
        return repeated
    lows, highs = np.minimum.reduceat(edges[:, :2], starts), np.maximum.reduceat(edges[:, :2], starts)
    keys = np.column_stack([lows, highs, contours.plane]).round(2)
    order = np.lexsort(keys.T)
    like_next = np.append((keys[order[1:]] == keys[order[:-1]]).all(axis=1), False)
    first, last = np.flatnonzero(np.diff(like_next, prepend=False)).reshape(-1, 2).T
    for group in (order[start : end + 1] for start, end in zip(first, last, strict=True)):
        shapes = set()
        for index in group:
            points = contours.points_mm[starts[index] :][: contours.counts[index]].round(2)
            shape = frozenset(map(tuple, points.tolist()))
            repeated[index] = shape in shapes
            shapes.add(shape)
    return repeated


def _retraced(edges: np.ndarray, plane: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Pairs of edges that cancel, like the two sides of a keyhole's channel. They bound nothing."""
    retraced = np.zeros(len(edges), bool)
    # Like edges have the same middle, so only those with a twin in this mix of it need a full comparison.
    mix = (edges[:, 0] + edges[:, 2]) * np.pi + (edges[:, 1] + edges[:, 3]) * 1618.033989 + plane * 1e7
    ordered = np.sort(mix[among])
    twins = ordered[1:][ordered[1:] == ordered[:-1]]
    if len(twins):
        suspects = np.flatnonzero(
            among & (twins[np.searchsorted(twins, mix).clip(max=len(twins) - 1)] == mix)
        )
        ends = np.sort(edges[suspects].view(complex), axis=1).view(float)
        _, first, which, copies = np.unique(
            np.column_stack([plane[suspects], ends]),
            axis=0,
            return_index=True,
            return_inverse=True,
            return_counts=True,
        )
        retraced[suspects] = copies[which] > 1
        retraced[suspects[first[copies % 2 == 1]]] = False
    return retraced


def _overlapping_slabs(solid: Solid, owner: np.ndarray) -> int:
    """A contour that overlaps no other always has the solid on the same hand."""
    shared = owner[solid.starts[:-1]] != owner[solid.starts[1:] - 1]
    if not shared.any():
        return 0
    bands = solid.bands(max(np.ptp(solid.box_mm[1]) / 200, 0.25), solid.box_mm[1], np.inf)
    lines = shared[bands.slab]
    crossings = solid.cross(bands.slab[lines], bands.middle_mm[lines])
    touching = (np.diff(crossings.line) == 0) & (np.diff(crossings.u_mm) < 0.05)
    clear = np.ones(len(crossings.edge), bool)
    clear[1:] &= ~touching
    clear[:-1] &= ~touching
    rising = (solid.edges_mm[:, 3] > solid.edges_mm[:, 1])[crossings.edge]
    hand = (rising + np.arange(len(rising))) % 2
    seen = np.zeros((owner.max() + 1, 2), bool)
    seen[owner[crossings.edge[clear]], hand[clear]] = True
    return len(np.unique(solid.slab[seen[owner].all(axis=1)]))
