"""Record worlds: the cohort with one patient moved to one corner, and the model refitted.

The refits do not depend on whom they score, so they are made once for a model.
"""

from dataclasses import dataclass, replace

import numpy as np

from desktop_app.engine.cohort.cohort import Cohort
from desktop_app.engine.drift.sigma import Box, all_corners, random_corners
from desktop_app.engine.drift.votes import Votes
from desktop_app.engine.learning.fitting import Fit
from desktop_app.engine.learning.learners import Logistic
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
    scorers: tuple[Scorer, ...]
    worlds: int
    exact: bool

    def votes(self, features: Floats, cutoff: float) -> list[Votes]:
        scores = np.hstack([scorer.score(features) for scorer in self.scorers])
        return [Votes.count(row, cutoff, self.worlds, self.exact) for row in scores]


def refit_records(cohort: Cohort, fitted: Fit, box: Box, progress: Progress = SILENT) -> RecordWorlds:
    rows = len(cohort)
    worlds = rows * 2**box.size
    if not box.size:
        return RecordWorlds((fitted.scorer,), worlds, exact=True)
    affordable = MOST_SOLVED if isinstance(fitted.learner, Logistic) else KERNEL_EFFORT // rows**2
    exact = worlds <= max(min(affordable, MOST_SOLVED), SAMPLED)
    if exact:
        moves = [(row, corner) for corner in all_corners(box.size) for row in range(rows)]
    else:
        random = np.random.default_rng(0)
        moves = list(
            zip(random.integers(rows, size=SAMPLED), random_corners(box.size, SAMPLED, random), strict=True)
        )
    examples = fitted.preparation.examples(cohort)

    def refit(batch: list[tuple[int, Floats]]) -> Scorer:
        scorers = []
        for row, corner in batch:
            progress.check()
            features = examples.features.copy()
            features[row] += corner @ box.steps
            scorers.append(fitted.learner.fit(replace(examples, features=features), fitted.scorer))
        return join(scorers)

    batches = [moves[start : start + BATCH] for start in range(0, len(moves), BATCH)]
    return RecordWorlds(
        tuple(map_threads(refit, batches, progress, "refitting record worlds")), worlds, exact
    )
