"""A trained and validated model."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np

from desktop_app.engine.cohort.cohort import Cohort
from desktop_app.engine.cohort.flow import Step
from desktop_app.engine.cohort.rules import Criterion
from desktop_app.engine.drift.check import DriftCheck
from desktop_app.engine.drift.monitor.flag import Flag
from desktop_app.engine.drift.sigma import Box, Sigma
from desktop_app.engine.findings import Finding
from desktop_app.engine.learning.fitting import Fit, normalised, risks_of
from desktop_app.engine.learning.insight import Insight
from desktop_app.engine.learning.scorers import Floats
from desktop_app.engine.learning.uncertainty import Refits
from desktop_app.engine.learning.validation import Validation
from desktop_app.engine.spatial.names import groups_of
from desktop_app.engine.spelling import key
from desktop_app.engine.study.recipe import Recipe


@dataclass(frozen=True, eq=False)
class Model:
    recipe: Recipe
    cohort: Cohort
    """The training rows, which record worlds need. It has only the predictors that were selected."""
    fits: tuple[Fit, ...]
    refits: tuple[Refits, ...]
    """One of each for every label."""
    validation: Validation
    insight: Insight
    sigmas: tuple[Sigma, ...]
    flow: tuple[Step, ...]
    candidate_parameters: int
    """Before any selection."""
    fraction_range_gy: tuple[float, float] | None
    """The cohort's range of dose per fraction, if it was trained from cases that state it."""
    synthetic: bool
    trained_on: date
    product_version: str
    findings: tuple[Finding, ...]
    """Caveats about the model. They name no patient."""
    drift_checks: tuple[DriftCheck | None, ...] = ()
    """For each label, or one for all classes. None where no call is made or no predictor drifts."""
    flag: Flag | None = None
    updates: tuple[str, ...] = ()
    """A sentence for each time that it was recalibrated or trained again."""

    @cached_property
    def criteria(self) -> tuple[Criterion, ...]:
        return tuple(map(Criterion.parse, self.recipe.eligibility))

    @cached_property
    def inputs(self) -> tuple[str, ...]:
        """What is asked of a new patient: the predictors, and then whatever else decides eligibility."""
        names = {key(predictor.name): predictor.name for predictor in self.cohort.predictors}
        return (
            *names.values(),
            *{key(c.column): c.column for c in self.criteria if key(c.column) not in names}.values(),
        )

    def threshold(self, label: int = 0) -> float | None:
        """None among classes, and for a continuous outcome that states none."""
        if self.cohort.task == "multi-class":
            return None
        if self.cohort.continuous or self.recipe.threshold is not None:
            return self.recipe.threshold
        return self.cohort.heads()[label].event_rate

    def cutoff(self, label: int = 0) -> float | None:
        threshold = self.threshold(label)
        return None if threshold is None else self.fits[label].calibration.cutoff(threshold)

    def risks(self, values: Floats) -> Floats:
        """Coded values to (rows, labels)."""
        return risks_of(self.fits, self.cohort, values)

    def refit_risks(self, values: Floats) -> Floats:
        """By the refits to bootstrap samples, as (rows, refits, labels)."""
        each = [refits.risks(fit, values) for fit, refits in zip(self.fits, self.refits, strict=True)]
        return normalised(np.stack(each, axis=-1), self.cohort)

    def intervals(self, values: Floats) -> Floats:
        """The 95% interval of each risk, or of each expected value, as (rows, labels, 2)."""
        low, high = np.percentile(self.refit_risks(values), [2.5, 97.5], axis=1)
        own = self.risks(values)
        return np.stack([np.minimum(low, own), np.maximum(high, own)], axis=-1)

    @cached_property
    def groups(self) -> dict[str, list[int]]:
        """The places of each predictor, or of all of a map's cells."""
        return groups_of([each.name for each in self.cohort.predictors])

    @cached_property
    def box(self) -> Box:
        return self.box_of([each.name for each in self.cohort.predictors], self.sigmas)

    def box_of(self, names: list[str], sigmas: Sequence[Sigma]) -> Box:
        """A map's cells drift together, and so do the doses of a dose-response formula."""
        formula = all(fit.learner.kind == "lkb" for fit in self.fits)
        return Box.of(sigmas, [range(len(names))] if formula else groups_of(names).values())
