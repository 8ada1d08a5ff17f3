"""A trained and validated model."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

from desktop_app.engine.cohort.cohort import Cohort
from desktop_app.engine.drift.sigma import Box, Sigma
from desktop_app.engine.findings import Finding
from desktop_app.engine.learning.fitting import Fit
from desktop_app.engine.learning.uncertainty import Refits
from desktop_app.engine.learning.validation import Validation
from desktop_app.engine.study.recipe import Recipe


@dataclass(frozen=True, eq=False)
class Model:
    recipe: Recipe
    cohort: Cohort
    """The training rows, which record worlds need."""
    fit: Fit
    refits: Refits
    validation: Validation
    sigmas: tuple[Sigma, ...]
    fraction_range_gy: tuple[float, float] | None
    """The cohort's range of dose per fraction, if it was trained from cases that state it."""
    synthetic: bool
    trained_on: date
    product_version: str
    findings: tuple[Finding, ...]
    """Caveats about the model. They name no patient."""

    @property
    def threshold(self) -> float:
        return self.recipe.threshold or self.cohort.event_rate

    @property
    def cutoff(self) -> float:
        return self.fit.calibration.cutoff(self.threshold)

    @cached_property
    def box(self) -> Box:
        return Box.of(self.sigmas, self.fit.preparation)
