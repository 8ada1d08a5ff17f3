"""A risk's 95% interval, from refits to bootstrap samples. Preparation, selection and settings are held."""

from dataclasses import dataclass, replace

import numpy as np

from desktop_app.engine.cohort.cohort import Cohort
from desktop_app.engine.learning.calibration import Calibration, platt
from desktop_app.engine.learning.fitting import Fit, needs_calibration
from desktop_app.engine.learning.imbalance import rebalanced
from desktop_app.engine.learning.learners.base import Effort
from desktop_app.engine.learning.newton import sigmoid
from desktop_app.engine.learning.scorers import Floats, Scorer, join
from desktop_app.engine.progress import SILENT, Progress
from desktop_app.engine.stored import Array
from desktop_app.engine.threads import map_threads


@dataclass(frozen=True, eq=False)
class Refits:
    scorer: Scorer
    slopes: Array
    intercepts: Array

    def risks(self, fitted: Fit, values: Floats) -> Floats:
        """(rows, refits)"""
        lines = self.scorer.score(fitted.preparation.apply(values)) * self.slopes + self.intercepts
        return lines if fitted.calibration.continuous else sigmoid(lines)


def bootstrap(head: Cohort, fitted: Fit, counts: Floats, progress: Progress = SILENT) -> Refits:
    """`counts` are the samples, which the heads of a model share."""
    examples = fitted.preparation.examples(head)
    calibrated = needs_calibration(head, fitted.learner, fitted.imbalance)

    def refit(drawn: Floats) -> tuple[Scorer, Calibration]:
        progress.check()
        sample = rebalanced(replace(examples, weights=head.weights * drawn), fitted.imbalance)
        scorer, left_out = fitted.learner.fit(sample, fitted.scorer, Effort.SCREENING), drawn == 0
        if not calibrated or len(np.unique(head.outcomes[left_out])) < 2:
            return scorer, fitted.calibration
        scores = scorer.score(examples.features[left_out])[:, 0]
        return scorer, platt(scores, head.outcomes[left_out], head.weights[left_out])

    refits = map_threads(refit, list(counts), progress, "bootstrapping")
    slopes, intercepts = np.array([(line.slope, line.intercept) for _, line in refits]).T
    return Refits(join([scorer for scorer, _ in refits]), slopes, intercepts)
