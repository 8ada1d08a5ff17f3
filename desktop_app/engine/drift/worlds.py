"""Naming record worlds: one at a time, in blocks, and as a seeded sample."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from desktop_app.engine.drift.sigma import random_corners
from desktop_app.engine.learning.scorers import Floats

Places = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class World:
    corner: Floats
    row: int | None = None
    """The one record that moved, or None if they all did."""


@dataclass(frozen=True, eq=False)
class Block:
    """Record worlds that are worked on together."""

    rows: Places
    corners: Floats
    """(worlds, S)"""
    key: Hashable = None
    """What its solutions are kept under, if they are worth keeping."""

    @classmethod
    def numbered(cls, numbers: Places, size: int, key: Hashable = None) -> "Block":
        """A world's number is its row × 2^S, plus its corner in binary."""
        return cls(numbers >> size, 2.0 * (numbers[:, None] >> np.arange(size) & 1) - 1, key)

    @classmethod
    def sample(cls, rows: int, size: int, count: int) -> "Block":
        """Every world if there are at most twice `count`. Its first few are a random sample too."""
        random = np.random.default_rng(0)
        if rows << size <= 2 * count:
            return cls.numbered(random.permutation(rows << size), size)
        return cls(random.integers(rows, size=count), random_corners(size, count, random))

    def __len__(self) -> int:
        return len(self.rows)

    def only(self, chosen: Places | slice | NDArray[np.bool_], key: Hashable = None) -> "Block":
        return Block(self.rows[chosen], self.corners[chosen], key)

    def world(self, place: int) -> World:
        return World(self.corners[place].copy(), int(self.rows[place]))
