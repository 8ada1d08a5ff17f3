"""Record worlds' votes on a batch of patients: sampled, bounded, searched, and counted where affordable."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from desktop_app.engine.drift.question import Question
from desktop_app.engine.drift.refitting import Refitter
from desktop_app.engine.drift.votes import Votes
from desktop_app.engine.drift.worlds import Block, Places, World
from desktop_app.engine.learning.scorers import Floats
from desktop_app.engine.progress import Progress
from desktop_app.engine.threads import map_threads

PASSES = (0, 1, 4, None)
"""The worlds that are still in doubt get this many passes over the cohort, and at last are solved."""
SEARCHED_RECORDS = 3


class Tally:
    """`heads` is the one head that the questions are about, or those of all classes."""

    def __init__(self, heads: Sequence[Refitter], values: Floats, questions: Sequence[Question]) -> None:
        self._heads, self._fits = heads, [head.fit for head in heads]
        self._features = [fit.preparation.apply(values) for fit in self._fits]
        self._labels = np.array([question.label * question.among_classes for question in questions])
        self._cutoffs = np.array([question.cutoff for question in questions])[:, None]
        self._everyone, self._size = np.arange(len(values)), len(heads[0].steps)
        self._block, self._worlds = min(head.block for head in heads), heads[0].rows << self._size
        self._reached = np.full((2, len(values)), -np.inf)
        """How far down (negated) and how far up some world is known to take each patient."""
        self._witnesses: list[list[World | None]] = [[None] * len(values) for _ in range(2)]

    def votes(self, count: bool, sample: int | None, progress: Progress) -> list[Votes]:
        scores = self._sample(sample, progress.part(0, 0.3))
        complete = scores.shape[1] == self._worlds
        counts = {} if complete else self._count(count, progress.part(0.3, 1))
        found = []
        for at, cutoff in enumerate(self._cutoffs[:, 0]):
            votes = Votes.count(scores[at], cutoff, self._worlds, complete)
            lowest, highest = (side[at] for side in self._witnesses)
            assert lowest and highest
            low, high = (self._reached[:, at] * (-1, 1)).tolist()
            votes = replace(votes, low=low, high=high, extremes=(lowest, highest))
            if at in counts:
                votes = replace(votes, checked=self._worlds, positive=counts[at], method="exact")
            found.append(votes)
        return found

    def _ask(self, patients: Places, own: Sequence[Floats], rivals: Sequence[Floats]) -> Floats:
        if len(self._heads) == 1:
            return own[0]
        scores, labels = np.empty_like(own[0]), self._labels[patients]
        for label in np.unique(labels).tolist():
            asked, question = labels == label, Question(label, among_classes=True)
            scores[asked] = question.against(
                self._fits, *([s[asked] for s in side] for side in (own, rivals))
            )
        return scores

    def _ends(self, patients: Places, each: Sequence[tuple[Floats, Floats]]) -> tuple[Floats, Floats]:
        lows, highs = zip(*each, strict=True)
        return self._ask(patients, lows, highs), self._ask(patients, highs, lows)

    def _solve(self, block: Block, patients: Places, progress: Progress) -> Floats:
        scores = [
            head.solutions(block, progress).score(features[patients])
            for head, features in zip(self._heads, self._features, strict=True)
        ]
        return self._ask(patients, scores, scores)

    def _note(self, block: Block, patients: Places, lows: Floats, highs: Floats) -> None:
        """Keep the worlds that are known to go furthest."""
        for reached, witnesses, known in zip(self._reached, self._witnesses, (-highs, lows), strict=True):
            best = known.argmax(axis=1)
            furthest = known[np.arange(len(best)), best]
            for at in np.flatnonzero(furthest > reached[patients]):
                reached[patients[at]], witnesses[patients[at]] = furthest[at], block.world(best[at])

    def _sample(self, most: int | None, progress: Progress) -> Floats:
        worlds = Block.sample(self._heads[0].rows, self._size, min(head.sample for head in self._heads))
        worlds, size = worlds.only(slice(most)), self._block
        blocks = [worlds.only(slice(start, start + size)) for start in range(0, len(worlds), size)]
        blocks = [replace(block, key=("sample", at, len(block))) for at, block in enumerate(blocks)]
        scores = np.hstack(
            map_threads(
                lambda block: self._solve(block, self._everyone, progress),
                blocks,
                progress,
                "refitting record worlds",
            )
        )
        self._note(worlds, self._everyone, scores, scores)
        return scores

    def _search(self, patient: int, progress: Progress) -> None:
        """Solve the records that pull hardest, at the corners along their gradient and against it."""
        own = [features[patient] for features in self._features]
        odds = np.array(
            [
                fit.calibration.log_odds(fit.scorer.score(row[None]))[0, 0]
                for fit, row in zip(self._fits, own, strict=True)
            ]
        )
        label = self._labels[patient]
        odds[label] = -np.inf
        slopes = np.zeros((self._heads[0].rows, self._size))
        for at, sign in {odds.argmax(): -1, label: 1}.items():
            if (found := self._heads[at].slopes(own[at])) is None:
                return
            slopes += sign * self._fits[at].calibration.slope * found
        rows = np.argsort(-np.abs(slopes).sum(axis=1))[:SEARCHED_RECORDS]
        corners = np.where(slopes[rows] < 0, -1.0, 1.0)
        block, patients = Block(np.tile(rows, 2), np.vstack([corners, -corners])), np.array([patient])
        scores = self._solve(block, patients, progress)
        self._note(block, patients, scores, scores)

    def _count(self, enumerate_: bool, progress: Progress) -> dict[int, int]:
        """The number of positive worlds, for each patient whose worlds can all be settled."""
        everyone, size, rows = self._everyone, self._size, self._heads[0].rows
        for patient in progress.part(0, 0.1).over(range(len(everyone)), "searching for dissent"):
            self._search(patient, progress)
        each = [head.bounds(features) for head, features in zip(self._heads, self._features, strict=True)]
        lows, highs = self._ends(everyone, each)
        self._note(Block(np.arange(rows), np.ones((rows, size))), everyone, lows, highs)
        above = lows >= self._cutoffs
        doubtful = ~above & ~(highs < self._cutoffs)
        counted = doubtful.sum(axis=1) == 0
        if enumerate_ and not counted.all():
            counted = doubtful @ np.max([head.costs() for head in self._heads], axis=0) <= 0.5**size
        doubtful &= counted[:, None]
        counts = {at: int(above[at].sum()) << size for at in np.flatnonzero(counted).tolist()}
        starts = sorted(
            {
                start - start % self._block
                for row in np.flatnonzero(doubtful.any(axis=0)).tolist()
                for start in range(row << size, row + 1 << size, self._block)
            }
        )

        def settle(start: int) -> tuple[Block, Places, Places, Floats, Floats]:
            numbers = np.arange(start, min(start + self._block, self._worlds))
            return self._settle(Block.numbered(numbers, size, start), doubtful, progress)

        settled = (
            map_threads(settle, starts, progress.part(0.1, 1), "counting record worlds") if starts else []
        )
        for block, patients, positive, lows, highs in settled:
            self._note(block, patients, lows, highs)
            for patient, number in zip(patients.tolist(), positive.tolist(), strict=True):
                counts[patient] += number
        return counts

    def _settle(
        self, block: Block, doubtful: np.ndarray, progress: Progress
    ) -> tuple[Block, Places, Places, Floats, Floats]:
        """The patients in doubt and their positive worlds, with the bounds of the most extreme worlds."""
        patients = np.flatnonzero(doubtful[:, block.rows[0] : block.rows[-1] + 1].any(axis=1))
        asked, cutoffs = doubtful[patients][:, block.rows], self._cutoffs[patients]
        lows, highs = np.full(asked.shape, -np.inf), np.full(asked.shape, np.inf)
        chosen = np.flatnonzero(asked.any(axis=0))
        for passes in PASSES:
            each = [
                head.enclose(block, chosen, features[patients], passes, progress)
                for head, features in zip(self._heads, self._features, strict=True)
            ]
            low, high = lows[:, chosen], highs[:, chosen] = self._ends(patients, each)
            chosen = chosen[(asked[:, chosen] & (low < cutoffs) & (high >= cutoffs)).any(axis=0)]
            if not len(chosen):
                break
        positive = (asked & (lows >= cutoffs)).sum(axis=1)
        extreme = np.union1d(lows.argmax(axis=1), highs.argmin(axis=1))
        return block.only(extreme), patients, positive, lows[:, extreme], highs[:, extreme]
