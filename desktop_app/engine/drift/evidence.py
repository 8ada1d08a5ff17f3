"""Where σ comes from: the recipe's `[drift]` section, the estimate from each source, and how they combine."""

import math
from collections.abc import Callable, Mapping
from typing import Annotated

import numpy as np
from pydantic import Field

from desktop_app.engine.cohort.predictors import Predictor
from desktop_app.engine.cohort.reading import Reading
from desktop_app.engine.dosimetry.setup_error import SETUP_MM
from desktop_app.engine.drift.sigma import ASSUMED_SDS, Sigma, Trend
from desktop_app.engine.learning.scorers import Floats
from desktop_app.engine.stored import Names, Settings

TYPED, REPEATS, SETUP, TREND = "typed", "repeat measurements", "set-up error", "trend"
ASSUMED, FIXED = "assumed", "does not drift"
MOST_SETUP_MM = 20.0
FEWEST_DATED = 20


class Evidence(Settings):
    repeats: str | None = None
    """A table with a row for each measurement, and the same id on a patient's rows."""
    reading: Reading | None = None
    """Answers to what that table leaves open."""
    setup_mm: Annotated[float, Field(ge=0, le=MOST_SETUP_MM)] = SETUP_MM
    """For predictors that are computed from DICOM. 0 leaves this source out."""
    trends: Names = ()
    """The predictors whose way of measuring is confirmed to change over time."""

    def with_paths(self, move: Callable[[str], str]) -> "Evidence":
        return self.model_copy(update={"repeats": self.repeats and move(self.repeats)})


def repeatability(values: Floats, patients: np.ndarray) -> tuple[float, int]:
    """The pooled within-patient SD (Bland and Altman, BMJ 1996;312:1654), and its degrees of freedom."""
    known = ~np.isnan(values)
    _, first, owners = np.unique(patients[known], return_index=True, return_inverse=True)
    freedom = len(owners) - len(first)
    if not freedom:
        return 0.0, 0
    # Taken from each patient's first value, so that identical repeats give exactly 0.
    gaps = values[known] - values[known][first][owners]
    residuals = gaps - (np.bincount(owners, gaps) / np.bincount(owners))[owners]
    return math.sqrt(residuals @ residuals / freedom), freedom


def fit_trend(values: Floats, years: Floats, patients: np.ndarray) -> Trend | None:
    """Least squares, with a standard error clustered by patient. None if too few have a value and a date."""
    known = ~np.isnan(values) & ~np.isnan(years)
    values, years, (_, owners) = values[known], years[known], np.unique(patients[known], return_inverse=True)
    count = owners.max(initial=-1) + 1
    if count < FEWEST_DATED or not np.ptp(years):
        return None
    times = years - years.mean()
    slope = times @ values / (times @ times)
    pulls = np.bincount(owners, times * (values - values.mean() - slope * times))
    error = math.sqrt(pulls @ pulls * count / (count - 2)) / (times @ times)
    return Trend(float(slope), float(error), float(years.mean()))


def combine(
    predictor: Predictor, typed: float | None, measured: Mapping[str, float], trend: Trend | None
) -> Sigma:
    """A typed σ stands in place of the measured ones, which are by source.

    Separate causes add in quadrature.
    """
    if not predictor.continuous:
        return Sigma(0.0, FIXED)
    parts = measured if typed is None else {TYPED: typed}
    if not parts and not trend:
        return Sigma(ASSUMED_SDS * predictor.sd, ASSUMED)
    return Sigma(math.hypot(*parts.values()), " + ".join([*parts, *[TREND] * bool(trend)]), trend)
