"""How the networks of an ensemble are connected. The layers' sizes are Isodrift's own."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from desktop_app.engine.spatial.names import SIDE, whole_maps
from desktop_app.engine.stored import Array

PATCH = 3
STRIDES = (3, 2)
"""A map of 21 × 21 cells gives hidden layers of 7 × 7 and 3 × 3 units."""
DENSE = (8, 4)
"""The hidden layers where there is no map."""


@dataclass(frozen=True, eq=False)
class Wiring:
    """As `network_kernels` describes it."""

    features: int
    starts: Array
    sources: Array
    rows: Array

    def __post_init__(self) -> None:
        """The compiled passes check no bounds, so every edge must come from an earlier node."""
        arrays = self.starts, self.sources, self.rows
        if any(part.dtype != np.uint32 or part.ndim != 1 for part in arrays) or len(self.starts) < 3:
            raise ValueError("the networks' arrays do not fit together")
        counts = self._counts
        if self.starts[0] or counts.min() < 1 or not self.starts[-1] == len(self.sources) == len(self.rows):
            raise ValueError("the networks' edges are out of order")
        if (self.sources > self.features + np.repeat(np.arange(len(counts)), counts)).any():
            raise ValueError("an edge comes from a later unit")

    @property
    def _counts(self) -> np.ndarray:
        return np.ediff1d(self.starts.astype(np.int64))

    @property
    def edges(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return self.starts, self.sources, self.rows

    def fan_ins(self) -> np.ndarray:
        """For each row of the weights, how many edges its unit has."""
        counts, found = self._counts, np.empty(self.rows.max() + 1)
        found[self.rows] = np.repeat(counts, counts)
        return found


def wire(names: Sequence[str], shared: bool) -> Wiring:
    """Each whole map among the features gets locally connected layers, and other features go to the outputs.

    With no map the networks are fully connected.
    """
    one, units, rows = len(names), list[list[int]](), list[int]()
    known: dict[Hashable, int] = {}

    def unit(sources: Sequence[int], sharing: Hashable = None) -> int:
        units.append([*sources, one])
        rows.extend(known.setdefault((sharing or len(units), at), len(known)) for at in range(len(units[-1])))
        return one + len(units)

    maps = whole_maps(list(names))
    mapped = {place for places in maps.values() for place in places}
    last = [place for place in range(one) if place not in mapped]
    for name, places in maps.items():
        layer = np.reshape(places, (SIDE, SIDE))
        for depth, stride in enumerate(STRIDES):
            patches = sliding_window_view(layer, (PATCH, PATCH))[::stride, ::stride]
            layer = np.array(
                [[unit(each.ravel().tolist(), shared and (name, depth)) for each in row] for row in patches]
            )
        last += layer.ravel().tolist()
    for size in () if maps else DENSE:
        last = [unit(last) for _ in range(size)]
    unit(last)
    unit(last)
    arrays = np.cumsum([0, *map(len, units)]), np.concatenate(units), np.array(rows)
    return Wiring(one, *(part.astype(np.uint32) for part in arrays))
