"""Synthetic dose-surface maps whose outcome depends only on where the dose lies."""

import numpy as np

from desktop_app.engine.spatial.names import SIDE, SURFACE_LEVELS_GY, expanded

CELLS, HISTOGRAM = expanded(("Rectum map",)), expanded(("Rectum surface histogram",))


def map_columns(rows, seed=0, shuffled=False):
    """Each map is a hot patch of its own size, rolled along the wall, which keeps its histogram."""
    random, at = np.random.default_rng(seed), np.arange(SIDE) - SIDE // 2
    sizes, moves = random.uniform(8, 30, (rows, 1, 1)), random.integers(-6, 7, rows)
    maps = 20 + 55 * np.exp(-(at**2 + at[:, None] ** 2) / sizes) + random.normal(0, 3, (rows, SIDE, SIDE))
    cells = np.array([np.roll(each, move, axis=0).ravel() for each, move in zip(maps, moves, strict=True)])
    events = 1 * (random.logistic(size=rows) < -0.8 * moves - 1.5)
    histogram = [100 * (cells >= level).mean(axis=1) for level in SURFACE_LEVELS_GY]
    named = dict(zip((*CELLS, *HISTOGRAM), (*cells.T, *histogram), strict=True))
    return named | {"event": random.permutation(events) if shuffled else events}
