"""An event by a horizon, when some patients were followed for less long.

Each patient whose outcome is known stands in for those censored before it was, with the inverse of the
probability of staying uncensored. The weighted rate then equals Kaplan-Meier's, or with competing events
Aalen-Johansen's.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from desktop_app.engine.errors import InputError

Floats = NDArray[np.float64]
FEWEST_REACHING = 10
LEAST_UNCENSORED = 0.05
REACHING_PER_PERIOD = 40
MOST_PERIODS = 8


@dataclass(frozen=True, eq=False)
class FollowUp:
    times: Floats
    events: NDArray[np.bool_]
    competing: NDArray[np.bool_]
    horizon: float

    @property
    def positive(self) -> NDArray[np.bool_]:
        return self.events & (self.times <= self.horizon)

    @property
    def censored(self) -> NDArray[np.bool_]:
        return ~self.events & ~self.competing & (self.times < self.horizon)

    @property
    def reached(self) -> NDArray[np.bool_]:
        return self.times >= self.horizon

    def weights(self, subject: str, treated: Floats | None = None) -> Floats:
        """0 for the censored. NaN for those treated later than anyone who was followed to the horizon.

        Recent patients are censored sooner, so with treatment dates each period has its own curve.
        """
        censored, reached = self.censored, self.reached
        if not censored.any():
            return np.ones(len(self.times))
        weights = self._inverse_probabilities(np.ones(len(censored), bool))
        if reached.sum() < FEWEST_REACHING or weights.max() > 1 / LEAST_UNCENSORED:
            raise InputError(
                subject,
                f"Only {reached.sum():,} of {len(reached):,} patients were followed to the horizon of "
                f"{self.horizon:g}, which is too few to stand in for the others.",
                "Choose an earlier horizon, and check its unit: "
                f"half were followed to {np.median(self.times):.3g}.",
            )
        if treated is None or np.isnan(treated).all():
            return weights
        dates = np.where(np.isnan(treated), np.nanmedian(treated), treated)
        count = int(np.clip(reached.sum() // REACHING_PER_PERIOD, 1, MOST_PERIODS))
        ends = np.unique(np.quantile(dates[reached], np.arange(1, count + 1) / count, method="lower"))
        periods = np.searchsorted(ends, dates)
        for period in range(len(ends)):
            weights[periods == period] = self._inverse_probabilities(periods == period)
        return np.where(periods < len(ends), weights, np.nan)

    def _inverse_probabilities(self, among: NDArray[np.bool_]) -> Floats:
        """At a tie, an event comes before a censoring."""
        times, censored = self.times[among], self.censored[among]
        moments, lost = np.unique(times[censored], return_counts=True)
        later = len(times) - np.searchsorted(np.sort(times), moments, side="right")
        staying = np.append(1, np.cumprod(later / (later + lost)))
        return np.divide(
            1, staying[np.searchsorted(moments, times)], out=np.zeros(len(times)), where=~censored
        )
