"""Record worlds: the cohort with one patient moved to one corner, and the model refitted."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from desktop_app.engine.cohort.cohort import Cohort
from desktop_app.engine.drift.question import Question
from desktop_app.engine.drift.refitting import Refitter
from desktop_app.engine.drift.ridge import RidgeRefitter
from desktop_app.engine.drift.sigma import Box
from desktop_app.engine.drift.tally import Tally
from desktop_app.engine.drift.votes import Votes
from desktop_app.engine.learning.fitting import Fit
from desktop_app.engine.learning.learners.linear import Logistic
from desktop_app.engine.learning.learners.svm import Svm
from desktop_app.engine.learning.scorers import Floats
from desktop_app.engine.progress import SILENT, Progress

KEPT_BYTES = 400 * 2**20
"""Of solved worlds, for one model."""
MOST_RIDGE_FEATURES = 500
MOST_KERNEL_ROWS = 4000
FEW_WORLDS = 5000
BATCH_NUMBERS = 2**21
"""Patients × rows that are worked on at once."""


def _semidefinite(learner: Svm) -> bool:
    return learner.kernel != "sigmoid" and (learner.coef0 or 0) >= 0


def refitter(head: Cohort, fit: Fit, box: Box, room_bytes: int = KEPT_BYTES) -> Refitter:
    """The quickest way to this head's worlds that is valid for its learner."""
    learner, kind = fit.learner, Refitter
    if isinstance(learner, Logistic) and learner.penalty == "ridge":
        kind = RidgeRefitter if len(fit.preparation.owners) <= MOST_RIDGE_FEATURES else Refitter
    elif isinstance(learner, Svm) and _semidefinite(learner) and len(head) <= MOST_KERNEL_ROWS:
        from desktop_app.engine.drift.margins import MarginRefitter

        kind = MarginRefitter
    return kind(head, fit, box, room_bytes)


class RecordWorlds:
    """One model's worlds.

    What is solved for one patient is kept for the next, so one thread uses it at a time.
    """

    def __init__(self, cohort: Cohort, fits: Sequence[Fit], box: Box) -> None:
        self._fits, self._rows, self._size = fits, len(cohort), box.size
        self._heads = [
            refitter(head, fit, box, KEPT_BYTES // len(fits))
            for head, fit in zip(cohort.heads(), fits, strict=True)
        ]
        self._prepared: set[Refitter] = set()

    @property
    def convex(self) -> bool:
        """Whether its worlds are bounded or solved from the observed fit, and so quick."""
        return all(type(head) is not Refitter for head in self._heads)

    @property
    def previews(self) -> tuple[int, ...]:
        """Sizes of sample to show, in turn, before the full answer."""
        if not self._size or (self.convex and self._rows << self._size <= FEW_WORLDS):
            return ()
        return min(self._heads, key=lambda head: (head.sample, head.previews)).previews

    def votes(
        self,
        values: Floats,
        questions: Sequence[Question],
        progress: Progress = SILENT,
        count: bool = True,
        sample: int | None = None,
    ) -> list[Votes]:
        """One question for each row of coded values.

        Without `count`, votes are exact only where bounds on whole records settle them. `sample` limits the
        worlds that are solved.
        """
        if not self._size or sample == 0:
            return [self._observed(row, question) for row, question in zip(values, questions, strict=True)]
        groups = defaultdict(list)
        for at, question in enumerate(questions):
            groups[tuple(self._heads) if question.among_classes else (self._heads[question.label],)].append(
                at
            )
        found: dict[int, Votes] = {}
        batch = BATCH_NUMBERS // max(self._rows, 2048) + 1
        for heads, places in groups.items():
            for head in set(heads) - self._prepared:
                head.prepare(progress)
                self._prepared.add(head)
            for start in range(0, len(places), batch):
                asked = places[start : start + batch]
                part = progress.part(len(found) / len(values), (len(found) + len(asked)) / len(values))
                tally = Tally(heads, values[asked], [questions[at] for at in asked])
                found.update(zip(asked, tally.votes(count, sample, part), strict=True))
        return [found[at] for at in range(len(values))]

    def _observed(self, values: Floats, question: Question) -> Votes:
        """With no drift every world is the observed one. Otherwise none has been checked."""
        votes = Votes.count(question.ask(self._fits, values[None]), question.cutoff, self._rows, exact=True)
        if not self._size:
            return replace(votes, checked=self._rows, positive=votes.positive * self._rows)
        return Votes(self._rows << self._size, 0, 0, "sampled", votes.low, votes.high, np.empty(0))
