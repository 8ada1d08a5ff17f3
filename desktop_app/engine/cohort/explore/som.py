"""Kohonen's self-organising map, trained in batches from the plane of the first two components."""

from dataclasses import dataclass

import numpy as np

from desktop_app.engine.cohort.variables import Floats, Places
from desktop_app.engine.progress import SILENT, Progress

PASSES, LAST_RADIUS = 40, 0.7


@dataclass(frozen=True, eq=False)
class Map:
    prototypes: Floats
    """(side, side, dimensions)."""
    cells: Places
    """Each row's nearest prototype, as (rows, 2)."""
    torn_share: float
    """The topographic error: the share of rows whose two nearest prototypes are not neighbours."""

    def distances(self) -> Floats:
        """The U-matrix, (side, side): each prototype's mean distance to those beside it."""
        padded = np.pad(self.prototypes, ((1, 1), (1, 1), (0, 0)), constant_values=np.nan)
        beside = (padded[2:, 1:-1], padded[:-2, 1:-1], padded[1:-1, 2:], padded[1:-1, :-2])
        return np.nanmean([np.linalg.norm(each - self.prototypes, axis=-1) for each in beside], axis=0)


def _nearness(points: Floats, prototypes: Floats) -> Floats:
    """Squared distances (points, prototypes), but for a term that all of a point's share."""
    return (prototypes**2).sum(axis=1) - 2 * points @ prototypes.T


def self_organise(scores: Floats, side: int, progress: Progress = SILENT) -> Map:
    """`scores` are principal components. Nothing is random, so the same rows give the same map."""
    grid = np.argwhere(np.ones((side, side)))
    apart = ((grid[:, None] - grid) ** 2).sum(axis=-1)
    prototypes = np.zeros((len(grid), scores.shape[1]))
    prototypes[:, :2] = (4 * grid / (side - 1) - 2) * scores[:, :2].std(axis=0)
    for radius in progress.over(np.geomspace(side / 3, LAST_RADIUS, PASSES), "organising the map"):
        members = _nearness(scores, prototypes).argmin(axis=1) == np.arange(len(grid))[:, None]
        pull = np.exp(-apart / (2 * radius**2))
        prototypes = pull @ (members @ scores) / (pull @ members.sum(axis=1))[:, None]
    best, second = np.argsort(_nearness(scores, prototypes), axis=1, kind="stable")[:, :2].T
    return Map(prototypes.reshape(side, side, -1), grid[best], float((apart[best, second] > 2).mean()))
