"""How well a model predicts the outcomes of later patients, against how it validated."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from desktop_app.engine.cohort.cohort import Cohort
from desktop_app.engine.cohort.labels import FEWEST_PER_CLASS
from desktop_app.engine.drift.sample import Sample
from desktop_app.engine.learning.held_out import Estimate, HeldOut
from desktop_app.engine.learning.scorers import Floats
from desktop_app.engine.learning.validation import Validation


@dataclass(frozen=True)
class Score:
    """For one label and one group of patients."""

    patients: int
    events: int | None
    predicted: float
    observed: Estimate
    discrimination: Estimate | None
    """The AUC, or R² for a continuous outcome. None with too few on one side."""


def outcomes_of(head: Cohort) -> Sample:
    return Sample(head.outcomes, head.weights, head.patients)


def rarer_side(head: Cohort) -> float:
    return len(head) / 2 if head.continuous else min(head.events, len(head) - head.events)


def scored_once(head: Cohort, risks: Floats) -> HeldOut:
    return HeldOut(risks[None, :, None], np.zeros((1, len(head)), int), head.columns([]))


def score(head: Cohort, risks: Floats, discrimination: Estimate | None = None) -> Score:
    outcomes = outcomes_of(head)
    if discrimination is None and rarer_side(head) >= FEWEST_PER_CLASS and np.ptp(head.outcomes):
        discrimination = Estimate.of(scored_once(head, risks).discrimination())
    return Score(
        head.patient_count,
        None if head.continuous else head.events,
        outcomes.of(risks).mean,
        outcomes.mean_estimate() if head.continuous else outcomes.share_estimate(),
        discrimination,
    )


def validated(validation: Validation, label: int) -> Score:
    held = validation.held_out
    main = next(iter(validation.by_label[label].values()))
    return score(held.testing.heads()[label], held.predicted[..., label].mean(axis=0), main)


def calibration_p(
    head: Cohort, risks: Floats, validation: Validation, label: int, learned_from: Cohort, resampled: bool
) -> float:
    """Of the mean of outcome less risk. The model's own mean is uncertain too, by the size of its cohort.

    A validation that `resampled` the cohort shows what that mean is when nothing has changed.
    """
    held = validation.held_out
    tested = held.testing.heads()[label]
    before = outcomes_of(tested).of(tested.outcomes - held.predicted[..., label].mean(axis=0))
    after = outcomes_of(head).of(head.outcomes - risks)
    variance = before.error**2 * before.size
    # Few events understate their own scatter, so the validation's is the least that is assumed.
    error = math.sqrt(
        max(after.error**2, variance / after.size)
        + variance / min(before.size, outcomes_of(learned_from).size)
    )
    return 2 * float(ndtr(-abs(after.mean - before.mean * resampled) / max(error, 1e-300)))


def discrimination_p(before: Score, after: Score) -> float:
    """One-sided: doing better than in validation raises no alarm."""
    if not (before.discrimination and after.discrimination):
        return 1.0
    errors = [(each.high - each.low) / 3.92 for each in (before.discrimination, after.discrimination)]
    expected = errors[0] * math.sqrt(_information(before) / _information(after))
    error = max(math.hypot(errors[0], max(errors[1], expected)), 1e-3)
    return float(ndtr((after.discrimination.value - before.discrimination.value) / error))


def _information(one: Score) -> float:
    share = 0.5 if one.events is None else one.observed.value
    return one.patients * share * (1 - share)
