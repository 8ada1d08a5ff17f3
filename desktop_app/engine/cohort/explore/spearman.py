"""Spearman's rank correlation between each two columns, over the rows that have both."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from desktop_app.engine.cohort.explore.selection import Cells
from desktop_app.engine.cohort.variables import Floats, Places
from desktop_app.engine.progress import SILENT, Progress

MOST_COLUMNS = 300
FEWEST_PAIRS = 3


@dataclass(frozen=True, eq=False)
class Correlations:
    names: Sequence[str]
    rho: Floats
    """NaN where there are too few pairs, or one of the two does not vary over them."""
    pairs: Places

    def rows(self) -> Cells:
        """Each two columns once, the strongest first."""
        first, second = np.triu_indices(len(self.names), 1)
        order = np.argsort(-np.abs(self.rho[first, second]), kind="stable")
        rho, pairs = self.rho.tolist(), self.pairs.tolist()
        return [
            ["Column", "With", "Spearman", "Rows"],
            *(
                [self.names[a], self.names[b], None if np.isnan(rho[a][b]) else rho[a][b], pairs[a][b]]
                for a, b in zip(first[order].tolist(), second[order].tolist(), strict=True)
            ),
        ]


def _unit_ranks(codes: Places) -> Floats:
    """Mean ranks, centred and scaled to length 1, from each value's place among the distinct values."""
    counts = np.bincount(codes)
    ranks = (counts.cumsum() - (counts + len(codes)) / 2)[codes]
    length = np.sqrt(ranks @ ranks)
    return ranks / length if length and len(codes) >= FEWEST_PAIRS else ranks * np.nan


def spearman(names: Sequence[str], values: Floats, progress: Progress = SILENT) -> Correlations:
    """`values` is (rows, columns). Columns that miss the same rows are ranked together."""
    known = ~np.isnan(values.T)
    codes = np.array([np.unique(column, return_inverse=True)[1] for column in values.T])
    alike: dict[bytes, list[int]] = {}
    for place, mask in enumerate(known):
        alike.setdefault(mask.tobytes(), []).append(place)
    blocks = list(alike.values())
    rho, pairs = np.full((len(names), len(names)), np.nan), np.zeros((len(names), len(names)), np.intp)
    for at, first in enumerate(progress.over(blocks, "ranking")):
        for second in blocks[at:]:
            both = np.flatnonzero(known[first[0]] & known[second[0]])
            here, there = np.ix_(first, second), np.ix_(second, first)
            pairs[here] = pairs[there] = len(both)
            if len(both):
                a, b = (
                    np.array([_unit_ranks(codes[place, both]) for place in side]) for side in (first, second)
                )
                rho[here] = a @ b.T
                rho[there] = rho[here].T
    return Correlations(names, rho.clip(-1, 1), pairs)
