"""What the worlds are asked about a patient, and the one score that answers it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from desktop_app.engine.learning.fitting import Fit
from desktop_app.engine.learning.scorers import Floats


@dataclass(frozen=True)
class Question:
    """Is this label's score at least the cutoff? Or, among classes, does this one lead all the others?"""

    label: int = 0
    cutoff: float = 0.0
    among_classes: bool = False

    def score(self, fits: Sequence[Fit], scores: Sequence[Floats] | Floats) -> Floats:
        """From each head's decision values. Among classes it is the lead in log odds, and the cutoff is 0."""
        if not self.among_classes:
            return scores[self.label]
        odds = np.array([fit.calibration.log_odds(own) for fit, own in zip(fits, scores, strict=True)])
        return odds[self.label] - np.delete(odds, self.label, axis=0).max(axis=0)

    def ask(self, fits: Sequence[Fit], values: Floats) -> Floats:
        """The observed model's score for rows of coded values."""
        if not self.among_classes:
            return fits[self.label].score(values)
        return self.score(fits, [fit.score(values) for fit in fits])
