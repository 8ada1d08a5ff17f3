"""How one family of worlds calls one patient. A share of worlds is not a probability of the outcome."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from desktop_app.engine.drift.worlds import World
from desktop_app.engine.learning.scorers import Floats

DRAWN = 128


@dataclass(frozen=True, eq=False)
class Votes:
    worlds: int
    checked: int
    positive: int
    """Of the worlds that were checked, those that call the patient positive."""
    method: Literal["exact", "sampled"]
    low: float
    high: float
    """The extreme scores that were found."""
    drawn: Floats
    """Evenly ranked scores, for the picture."""
    extremes: tuple[World, World] | None = None
    """The worlds of `low` and of `high`."""

    @classmethod
    def count(cls, scores: Floats, cutoff: float, worlds: int, exact: bool) -> "Votes":
        ranked = np.sort(scores)
        drawn = ranked[np.linspace(0, len(ranked) - 1, min(len(ranked), DRAWN)).round().astype(int)]
        positive = int((ranked >= cutoff).sum())
        method: Literal["exact", "sampled"] = "exact" if exact else "sampled"
        return cls(worlds, len(ranked), positive, method, float(ranked[0]), float(ranked[-1]), drawn)

    @property
    def share(self) -> float:
        """NaN while no world has been checked."""
        return self.positive / self.checked if self.checked else np.nan

    def share_interval(self) -> tuple[float, float]:
        """Clopper and Pearson's 95% interval, for a sampled share."""
        if self.method == "exact":
            return self.share, self.share
        from scipy.special import betaincinv

        yes, no = self.positive, self.checked - self.positive
        return (
            float(betaincinv(yes, no + 1, 0.025)) if yes else 0.0,
            float(betaincinv(yes + 1, no, 0.975)) if no else 1.0,
        )
