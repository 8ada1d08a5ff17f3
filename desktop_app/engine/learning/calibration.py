"""From a learner's score to a risk."""

import math
from dataclasses import dataclass

import numpy as np

from desktop_app.engine.learning import newton
from desktop_app.engine.learning.scorers import Floats

FLATTEST = 1e-6
"""The least slope. A higher score never means a lower risk, so each threshold has one cutoff."""


def logit(risk: float) -> float:
    return math.log(risk / (1 - risk))


@dataclass(frozen=True)
class Calibration:
    """The log odds are slope × score + intercept."""

    slope: float = 1.0
    intercept: float = 0.0
    continuous: bool = False
    """The line then gives the outcome's value, which takes the place of the risk."""

    def log_odds(self, scores: Floats) -> Floats:
        return self.slope * scores + self.intercept

    def risk(self, scores: Floats) -> Floats:
        return self.log_odds(scores) if self.continuous else newton.sigmoid(self.log_odds(scores))

    def cutoff(self, threshold: float) -> float:
        return ((threshold if self.continuous else logit(threshold)) - self.intercept) / self.slope


def platt(scores: Floats, outcomes: Floats, weights: Floats) -> Calibration:
    """Platt scaling (1999) of held-out scores, with his softened outcomes, which keep the slope finite.

    The slope is mildly penalised, so that scores which differ only by the solver's noise give one risk.
    """
    events, others = weights @ outcomes, weights @ (1 - outcomes)
    softened = np.where(outcomes == 1, (events + 1) / (events + 2), 1 / (others + 2))
    design = np.column_stack([scores, np.ones(len(scores))])
    slope, intercept = newton.solve(design, softened, weights, np.array([0.01, 0]), np.zeros(2))
    if slope < FLATTEST:
        return Calibration(FLATTEST, logit(np.average(softened, weights=weights)))
    return Calibration(float(slope), float(intercept))
