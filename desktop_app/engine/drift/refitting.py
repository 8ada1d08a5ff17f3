"""The record worlds of one head by plain refitting, which serves any learner. Convex learners do better."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Protocol

import numpy as np

from desktop_app.engine.cohort.cohort import Cohort
from desktop_app.engine.drift.sigma import Box
from desktop_app.engine.drift.worlds import Block, Places
from desktop_app.engine.learning.fitting import Fit
from desktop_app.engine.learning.learners.base import BaseLearner
from desktop_app.engine.learning.scorers import Floats, Scorer, join
from desktop_app.engine.progress import Progress


class Solutions(Protocol):
    def score(self, features: Floats) -> Floats:
        """(patients, worlds)"""


class Refitter:
    sample = BaseLearner.worlds
    """How many worlds are solved whatever the patient."""
    block = 4
    """How many worlds make one piece of work. A power of two."""
    previews: tuple[int, ...] = (0, 16, 64)
    """Smaller samples that are worth showing while the rest is solved."""

    def __init__(self, head: Cohort, fit: Fit, box: Box, room_bytes: int) -> None:
        self.fit, self.rows, self.examples = fit, len(head), fit.examples(head)
        self.steps = fit.preparation.steps(box.moves)
        self._kept: dict[Hashable, Solutions] = {}
        self._room_bytes = room_bytes
        if fit.learner.worlds < Refitter.sample:
            self.sample = fit.learner.worlds
            self.previews = tuple(size for size in self.previews if size < self.sample)

    def prepare(self, progress: Progress) -> None:
        """Do whatever must precede the first solve."""

    def bounds(self, features: Floats) -> tuple[Floats, Floats]:
        """The least and the most that a patient can score at any corner of a record, (patients, rows)."""
        endless = np.full((len(features), self.rows), np.inf)
        return -endless, endless

    def costs(self) -> Floats:
        """For each record, the share of one count's budget that each of its worlds takes."""
        return np.ones(self.rows)

    def slopes(self, features: Floats) -> Floats | None:
        """How one patient's score changes as each record moves along each axis of the box, (rows, S)."""
        return None

    def enclose(
        self, block: Block, chosen: Places, features: Floats, passes: int | None, progress: Progress
    ) -> tuple[Floats, Floats]:
        """Bounds on the scores in the chosen worlds, (patients, worlds).

        With no limit on passes, they meet.
        """
        scores = self.solutions(block, progress).score(features)[:, chosen]
        return scores, scores

    def solutions(self, block: Block, progress: Progress) -> Solutions:
        """They do not depend on whom they score, so they are kept while there is room."""
        if block.key in self._kept:
            return self._kept[block.key]
        solved = self.solve(block, progress)
        size_bytes = sum(part.nbytes for part in vars(solved).values() if isinstance(part, np.ndarray))
        if block.key is not None and size_bytes <= self._room_bytes:
            self._room_bytes -= size_bytes
            self._kept[block.key] = solved
        return solved

    def solve(self, block: Block, progress: Progress) -> Solutions:
        return self.refit(block, progress)

    def refit(self, block: Block, progress: Progress) -> Scorer:
        scorers = []
        for row, move in zip(block.rows, block.corners @ self.steps, strict=True):
            progress.check()
            features = self.examples.features.copy()
            features[row] += move
            scorers.append(self.fit.learner.fit(replace(self.examples, features=features), self.fit.scorer))
        return join(scorers)
