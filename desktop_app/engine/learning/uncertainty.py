"""A risk's 95% interval, from refits to bootstrap samples. Preparation and settings are held."""

from dataclasses import dataclass, replace

import numpy as np

from desktop_app.engine.cohort.cohort import Cohort
from desktop_app.engine.learning.calibration import Calibration, platt
from desktop_app.engine.learning.fitting import Fit
from desktop_app.engine.learning.newton import sigmoid
from desktop_app.engine.learning.resampling import bootstrap_counts
from desktop_app.engine.learning.scorers import Floats, Scorer, join
from desktop_app.engine.progress import SILENT, Progress
from desktop_app.engine.stored import Array
from desktop_app.engine.threads import map_threads

REFITS = 200


@dataclass(frozen=True, eq=False)
class Refits:
    scorer: Scorer
    slopes: Array
    intercepts: Array

    def interval(self, features: Floats) -> Floats:
        """The low and high risk of each row, (rows, 2)."""
        risks = sigmoid(self.scorer.score(features) * self.slopes + self.intercepts)
        return np.percentile(risks, [2.5, 97.5], axis=1).T


def bootstrap(cohort: Cohort, fitted: Fit, progress: Progress = SILENT) -> Refits:
    examples = fitted.preparation.examples(cohort)

    def refit(counts: Floats) -> tuple[Scorer, Calibration]:
        scorer = fitted.learner.fit(replace(examples, weights=cohort.weights * counts), fitted.scorer, False)
        left_out = counts == 0
        if fitted.learner.gives_log_odds or len(np.unique(cohort.outcomes[left_out])) < 2:
            return scorer, fitted.calibration
        scores = scorer.score(examples.features[left_out])[:, 0]
        return scorer, platt(scores, cohort.outcomes[left_out], cohort.weights[left_out])

    refits = map_threads(refit, list(bootstrap_counts(cohort, REFITS, seed=2)), progress, "bootstrapping")
    slopes, intercepts = np.array([(line.slope, line.intercept) for _, line in refits]).T
    return Refits(join([scorer for scorer, _ in refits]), slopes, intercepts)
