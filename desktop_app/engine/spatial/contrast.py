"""Where the maps of two groups differ, by the max-T permutation test (Westfall and Young 1993)."""

from dataclasses import dataclass

import numpy as np

from desktop_app.engine.errors import InputError
from desktop_app.engine.progress import SILENT, Progress

PERMUTATIONS = 2000
AT_ONCE = 250
FEWEST = 5
LEVEL = 0.05


@dataclass(frozen=True, eq=False)
class Contrast:
    means: np.ndarray
    """(2, cells)"""
    p_values: np.ndarray
    """Adjusted for all the cells. NaN for one that some patient lacks."""

    @property
    def difference(self) -> np.ndarray:
        return np.asarray(self.means[1] - self.means[0])

    @property
    def significant(self) -> np.ndarray:
        return self.p_values <= LEVEL


def contrast(maps: np.ndarray, second: np.ndarray, progress: Progress = SILENT) -> Contrast:
    """`maps` is (patients, cells), and `second` marks one group.

    A cell's correlation with the group rises with its t statistic, so it stands in for that.
    """
    if min(second.sum(), (~second).sum()) < FEWEST:
        raise InputError(
            "Maps", f"Each of two outcomes needs the maps of {FEWEST} patients.", "Choose the outcome above."
        )
    whole = ~np.isnan(maps).any(axis=0)
    centred = maps[:, whole] - maps[:, whole].mean(axis=0)
    units = centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-9)
    observed, random, beaten = np.abs(second @ units), np.random.default_rng(0), np.ones(whole.sum())
    for _ in progress.over(range(PERMUTATIONS // AT_ONCE), "permuting"):
        shuffled = random.permuted(np.tile(1.0 * second, (AT_ONCE, 1)), axis=1)
        beaten += (np.abs(shuffled @ units).max(axis=1, initial=0)[:, None] >= observed - 1e-12).sum(axis=0)
    p_values = np.full(maps.shape[1], np.nan)
    p_values[whole] = beaten / (PERMUTATIONS + 1)
    return Contrast(np.array([maps[~second].mean(axis=0), maps[second].mean(axis=0)]), p_values)
