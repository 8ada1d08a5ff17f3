"""What every learner is given, and what it offers."""

import warnings
from dataclasses import dataclass
from enum import Enum, auto
from itertools import product
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import Field

from desktop_app.engine.learning.scorers import Floats, Scorer
from desktop_app.engine.stored import Settings

Positive = Annotated[float, Field(gt=0, le=1e12)]
# Networks and screening fits are stopped after a set number of steps on purpose.
warnings.filterwarnings("ignore", "(?s).*(converge|Solver terminated early)", module="sklearn")


@dataclass(frozen=True, eq=False)
class Examples:
    features: Floats
    """Standardised, (rows, features)."""
    outcomes: Floats
    weights: Floats
    continuous: bool = False
    origins: tuple[tuple[str, float, float], ...] = ()
    """Each feature's predictor, mean and scale, for a learner that works in Gy."""

    @property
    def spread(self) -> float:
        """The scale of the outcome, which settings in its unit are tuned around."""
        return float(self.outcomes.std()) or 1.0 if self.continuous else 1.0


class Effort(Enum):
    SCREENING = auto()
    """For tuning and intervals: ensembles may be smaller."""
    USUAL = auto()
    PRECISE = auto()
    """For the model itself and its worlds: convex problems are solved tightly."""


class BaseLearner(Settings):
    title: ClassVar[str]
    gives_log_odds: ClassVar[bool] = False
    """Otherwise its scores are calibrated on held-out patients."""
    refits: ClassVar[int] = 200
    """How many bootstrap refits a risk's interval rests on."""
    worlds: ClassVar[int] = 300
    """How many record worlds are refitted, if they cannot be bounded."""

    def grid(self, examples: Examples) -> dict[str, list[Any]]:
        """The values to try for each setting, those of the simplest model first."""
        raise NotImplementedError

    def fit(self, examples: Examples, start: Scorer | None = None, effort: Effort = Effort.PRECISE) -> Scorer:
        """`start` is a fit to similar examples. It may change the speed, and not the answer."""
        raise NotImplementedError

    def candidates(self, examples: Examples) -> list[Self]:
        open_ = {name: values for name, values in self.grid(examples).items() if getattr(self, name) is None}
        return [
            self.model_copy(update=dict(zip(open_, values, strict=True)))
            for values in product(*open_.values())
        ]

    def name(self, continuous: bool = False) -> str:
        return self.title

    def describe(self, continuous: bool = False) -> str:
        settings = self.model_dump(exclude_none=True).items()
        numbers = [
            f"{name.replace('_', ' ')} {value:.3g}" for name, value in settings if not isinstance(value, str)
        ]
        return ", ".join([self.name(continuous), *numbers])


def fit_estimator(estimator: Any, examples: Examples) -> Any:
    """Fit a scikit-learn estimator to the rows that have weight."""
    from sklearn import config_context

    used = np.flatnonzero(examples.weights)
    with config_context(assume_finite=True, skip_parameter_validation=True):
        return estimator.fit(
            examples.features[used], examples.outcomes[used], sample_weight=examples.weights[used]
        )
