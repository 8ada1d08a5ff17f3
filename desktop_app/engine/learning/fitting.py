"""Everything that is learned from a cohort: preparation, tuning, the fit and its calibration.

Validation calls `fit` on each fold's training rows, so that no step can see the held-out patients.
"""

from dataclasses import dataclass

import numpy as np

from desktop_app.engine.cohort.cohort import Cohort
from desktop_app.engine.learning import measures, newton
from desktop_app.engine.learning.calibration import Calibration, platt
from desktop_app.engine.learning.learners import Learner
from desktop_app.engine.learning.preparation import Preparation
from desktop_app.engine.learning.resampling import held_out
from desktop_app.engine.learning.scorers import Floats, Scorer
from desktop_app.engine.progress import SILENT, Progress

INNER_SEED = 1000


@dataclass(frozen=True, eq=False)
class Fit:
    preparation: Preparation
    learner: Learner
    """With every setting filled in."""
    scorer: Scorer
    calibration: Calibration

    def score(self, values: Floats) -> Floats:
        """Coded values (rows, predictors) to decision values (rows)."""
        return self.scorer.score(self.preparation.apply(values))[:, 0]

    def risk(self, values: Floats) -> Floats:
        return self.calibration.risk(self.score(values))


def fit(cohort: Cohort, learner: Learner, progress: Progress = SILENT, precise: bool = True) -> Fit:
    preparation = Preparation.fit(cohort)
    candidates = learner.candidates(len(preparation.owners))
    chosen, calibration = candidates[0], Calibration()
    if len(candidates) > 1 or not learner.gives_log_odds:
        scores = _held_out_scores(cohort, list(candidates), progress)
        losses = [
            newton.log_loss(row, cohort.outcomes, cohort.weights)
            if learner.gives_log_odds
            else -float(measures.auc(row, cohort.outcomes, cohort.weights))
            for row in scores
        ]
        best = int(np.argmin(losses))
        chosen = candidates[best]
        if not learner.gives_log_odds:
            calibration = platt(scores[best], cohort.outcomes, cohort.weights)
    return Fit(preparation, chosen, chosen.fit(preparation.examples(cohort), precise=precise), calibration)


def _held_out_scores(cohort: Cohort, candidates: list[Learner], progress: Progress) -> Floats:
    """Each row's score from the fold that held it out, (candidates, rows)."""
    scores = np.empty((len(candidates), len(cohort)))
    for held in held_out(cohort, INNER_SEED):
        training = cohort.rows(~held)
        preparation = Preparation.fit(training)
        examples, unseen = preparation.examples(training), preparation.apply(cohort.values[held])
        scorer = None
        for row, candidate in zip(scores, candidates, strict=True):
            progress.check()
            scorer = candidate.fit(examples, start=scorer, precise=False)
            row[held] = scorer.score(unseen)[:, 0]
    return scores
