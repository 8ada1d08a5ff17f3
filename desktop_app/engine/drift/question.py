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
        return self.against(fits, scores, scores)

    def against(
        self, fits: Sequence[Fit], own: Sequence[Floats] | Floats, rivals: Sequence[Floats] | Floats
    ) -> Floats:
        """The score with this label's values from `own` and the others' from `rivals`, as bounds need."""
        if not self.among_classes:
            return own[self.label]
        odds = [fit.calibration.log_odds(rivals[at]) for at, fit in enumerate(fits) if at != self.label]
        return fits[self.label].calibration.log_odds(own[self.label]) - np.max(odds, axis=0)

    def ask(self, fits: Sequence[Fit], values: Floats) -> Floats:
        """The observed model's score for rows of coded values."""
        if not self.among_classes:
            return fits[self.label].score(values)
        return self.score(fits, [fit.score(values) for fit in fits])
