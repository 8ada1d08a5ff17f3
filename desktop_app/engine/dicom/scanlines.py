"""Lines along u through the slabs of a solid, and where its edges cross them."""

from dataclasses import dataclass

import numpy as np

from desktop_app.engine.dicom import limits
from desktop_app.engine.dicom.jit import kernel
from desktop_app.engine.errors import InputError


@dataclass(frozen=True, eq=False)
class Bands:
    """Intervals that fill a span in each slab, sorted by slab and then by position."""

    slab: np.ndarray
    low_mm: np.ndarray
    high_mm: np.ndarray

    @property
    def middle_mm(self) -> np.ndarray:
        return (self.low_mm + self.high_mm) / 2

    @property
    def width_mm(self) -> np.ndarray:
        return self.high_mm - self.low_mm


@dataclass(frozen=True, eq=False)
class Crossings:
    """Sorted by line and then by u. A line has an even number, and each two bound a run in the solid."""

    line: np.ndarray
    u_mm: np.ndarray
    edge: np.ndarray


def ranges(first: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Several ranges end to end: which range each number is of, and the numbers."""
    total = int(counts.sum())
    _require_few(total)
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(total) + (first - np.cumsum(counts) + counts)[owner]


def _require_few(count: int) -> None:
    if count > limits.CROSSINGS:
        raise InputError(
            "Structure", f"Its shape is too intricate: over {limits.CROSSINGS:,} line crossings."
        )


def subdivided(marks_mm: np.ndarray, pitch_mm: float) -> np.ndarray:
    """Rising marks, with as many more evenly between them as keeps each step within the pitch."""
    steps = np.diff(marks_mm)
    counts = np.ceil(steps / pitch_mm - 1e-9).astype(np.int64).clip(1)
    owner, index = ranges(np.zeros_like(counts), counts)
    return np.append(marks_mm[owner] + index * (steps / counts)[owner], marks_mm[-1])


def marks_within(spans_mm: np.ndarray, marks_mm: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For the rising marks inside each of the (slabs, 2) spans: the slab, and the mark's index."""
    first = np.searchsorted(marks_mm, spans_mm[:, 0], "right")
    return ranges(first, (np.searchsorted(marks_mm, spans_mm[:, 1]) - first).clip(0))


def bands_of(
    spans_mm: np.ndarray,
    pitch_mm: float,
    marks_mm: np.ndarray,
    cuts_mm: np.ndarray | None = None,
    cut_slabs: np.ndarray | None = None,
) -> Bands:
    """Each slab's span, cut at the subdivided marks and at that slab's own cuts."""
    low, high = spans_mm.min(), spans_mm.max()
    marks = subdivided(
        np.concatenate([[low], marks_mm[(marks_mm > low) & (marks_mm < high)], [high]]), pitch_mm
    )
    slab, index = marks_within(spans_mm, marks)
    # One number sorts by slab and position together. A power of two keeps the slab's share of it exact.
    stride = 2.0 ** np.ceil(np.log2(high - low + 2))
    keys = [
        slab * stride + (marks[index] - low),
        (np.arange(len(spans_mm))[:, None] * stride + (spans_mm - low)).ravel(),
    ]
    if cuts_mm is not None and cut_slabs is not None:
        keys.append(cut_slabs * stride + (cuts_mm - low))
    ordered = np.sort(np.concatenate(keys))
    ordered = ordered[np.diff(ordered, prepend=-1) > 1e-7]
    slab = (ordered / stride).astype(np.int64)
    at, same = ordered - slab * stride + low, slab[1:] == slab[:-1]
    return Bands(slab[1:][same], at[:-1][same], at[1:][same])


def lids(along_mm: np.ndarray, *levels: np.ndarray) -> np.ndarray:
    """(pairs, 2) indices that join up loose ends: on each level, the first to the second, and so on."""
    pairs = np.lexsort((along_mm, *levels)).reshape(-1, 2)
    return pairs[along_mm[pairs[:, 1]] - along_mm[pairs[:, 0]] > 1e-6]


def cross(edges_mm: np.ndarray, starts: np.ndarray, slab: np.ndarray, v_mm: np.ndarray) -> Crossings:
    v_mm = np.ascontiguousarray(v_mm)
    met = np.empty((len(edges_mm), 2), np.int64)
    changes = np.zeros(len(v_mm) + 1, np.int64)
    _lines_met(edges_mm, starts, np.searchsorted(slab, np.arange(len(starts))), v_mm, met, changes)
    counts = np.cumsum(changes[:-1])
    total = int(counts.sum())
    _require_few(total)
    found = Crossings(np.repeat(np.arange(len(v_mm)), counts), np.empty(total), np.empty(total, np.int64))
    _place(edges_mm, met, v_mm, np.cumsum(counts) - counts, found.u_mm, found.edge)
    return found


@kernel
def _lines_met(
    edges: np.ndarray,
    starts: np.ndarray,
    lines: np.ndarray,
    v: np.ndarray,
    met: np.ndarray,
    changes: np.ndarray,
) -> None:
    """An edge meets the lines from its lower end up to, but not at, its upper end."""
    for slab in range(len(starts) - 1):
        line = first = lines[slab]
        stop = lines[slab + 1]
        for edge in range(starts[slab], starts[slab + 1]):
            low, high = edges[edge, 1], edges[edge, 3]
            if low > high:
                low, high = high, low
            while line > first and v[line - 1] >= low:
                line -= 1
            while line < stop and v[line] < low:
                line += 1
            met[edge, 0] = line
            changes[line] += 1
            while line < stop and v[line] < high:
                line += 1
            met[edge, 1] = line
            changes[line] -= 1


@kernel
def _place(
    edges: np.ndarray, met: np.ndarray, v: np.ndarray, free: np.ndarray, u: np.ndarray, owner: np.ndarray
) -> None:
    for edge in range(len(edges)):
        slope = (edges[edge, 2] - edges[edge, 0]) / (edges[edge, 3] - edges[edge, 1])
        for line in range(met[edge, 0], met[edge, 1]):
            u[free[line]] = edges[edge, 0] + (v[line] - edges[edge, 1]) * slope
            owner[free[line]] = edge
            free[line] += 1
    start = 0
    for line in range(len(free)):
        stop = free[line]
        gap = stop - start
        while gap > 1:  # Shell sort: most lines have two or four crossings.
            gap = gap // 3 + 1
            for item in range(start + gap, stop):
                at, value, whose = item, u[item], owner[item]
                while at - gap >= start and u[at - gap] > value:
                    u[at], owner[at] = u[at - gap], owner[at - gap]
                    at -= gap
                u[at], owner[at] = value, whose
        start = stop
