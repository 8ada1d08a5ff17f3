"""Record worlds: the cohort with one patient moved to one corner, and the model refitted.

The refits do not depend on whom they score, so they are made once for a model.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from desktop_app.engine.cohort.cohort import Cohort
from desktop_app.engine.drift.question import Question
from desktop_app.engine.drift.sigma import Box, all_corners, random_corners
from desktop_app.engine.drift.votes import Votes
from desktop_app.engine.learning.fitting import Fit
from desktop_app.engine.learning.scorers import Floats, Scorer, join
from desktop_app.engine.progress import SILENT, Progress
from desktop_app.engine.threads import map_threads

MOST_SOLVED = 8192
KERNEL_EFFORT = 10**8
"""An SVM's refit costs about rows², and worlds × rows² is kept below this."""
SAMPLED = 300
BATCH = 16


@dataclass(frozen=True, eq=False)
class RecordWorlds:
    fits: Sequence[Fit]
    scorers: list[list[Scorer]]
    """For each head, batches of worlds."""
    worlds: int
    exact: bool

    def votes(
        self, values: Floats, questions: Sequence[Question], progress: Progress = SILENT
    ) -> list[Votes]:
        """One question for each row of coded values."""
        scores = np.array(
            [
                np.hstack([scorer.score(fit.preparation.apply(values)) for scorer in batches])
                for fit, batches in zip(self.fits, self.scorers, strict=True)
            ]
        )
        return [
            Votes.count(question.score(self.fits, scores[:, row]), question.cutoff, self.worlds, self.exact)
            for row, question in enumerate(questions)
        ]


def refit_records(cohort: Cohort, fits: Sequence[Fit], box: Box, progress: Progress = SILENT) -> RecordWorlds:
    rows = len(cohort)
    worlds = rows * 2**box.size
    if not box.size:
        return RecordWorlds(fits, [[fit.scorer] for fit in fits], worlds, exact=True)
    budgets = {"logistic": MOST_SOLVED, "svm": min(KERNEL_EFFORT // rows**2, MOST_SOLVED)}
    exact = worlds <= max(min(budgets.get(fit.learner.kind, 0) for fit in fits), SAMPLED)
    if exact:
        moves = [(row, corner) for corner in all_corners(box.size) for row in range(rows)]
    else:
        random = np.random.default_rng(0)
        moves = list(
            zip(random.integers(rows, size=SAMPLED), random_corners(box.size, SAMPLED, random), strict=True)
        )
    batches = [moves[start : start + BATCH] for start in range(0, len(moves), BATCH)]

    def refit_head(head: Cohort, fit: Fit) -> list[Scorer]:
        examples, steps = fit.examples(head), fit.preparation.steps(box.moves)

        def refit(batch: list[tuple[int, Floats]]) -> Scorer:
            scorers = []
            for row, corner in batch:
                progress.check()
                features = examples.features.copy()
                features[row] += corner @ steps
                scorers.append(fit.learner.fit(replace(examples, features=features), fit.scorer))
            return join(scorers)

        return map_threads(refit, batches, progress, "refitting record worlds")

    return RecordWorlds(fits, list(map(refit_head, cohort.heads(), fits)), worlds, exact)
