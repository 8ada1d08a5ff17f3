"""A straight line through a model's log odds, fitted to later patients."""

import numpy as np

from desktop_app.engine.cohort.cohort import Cohort
from desktop_app.engine.learning.calibration import Calibration
from desktop_app.engine.learning.measures import calibration_line
from desktop_app.engine.learning.newton import sigmoid
from desktop_app.engine.learning.scorers import Floats

LEAST_SLOPE = 0.05
"""A line never turns the model's ranking round, and never flattens it altogether."""


def recalibrated_line(
    old: Calibration, scores: Floats, head: Cohort, weights: Floats, sloped: bool
) -> Calibration:
    """The level is set by maximum likelihood, and the slope too if `sloped`."""
    odds, outcomes, slope = old.log_odds(scores), head.outcomes, 1.0
    if head.continuous:
        if sloped and np.ptp(odds):
            slope = max(float(np.polyfit(odds, outcomes, 1, w=np.sqrt(weights))[0]), LEAST_SLOPE)
        shift = float(np.average(outcomes - slope * odds, weights=weights))
    else:
        if sloped:
            slope = max(float(calibration_line(sigmoid(odds), outcomes, weights[None])[0][0]), LEAST_SLOPE)
        shift = float(calibration_line(sigmoid(slope * odds), outcomes, weights[None])[1][0])
    return Calibration(slope * old.slope, slope * old.intercept + shift, old.continuous)
