"""Everything that is learned from a cohort: preparation, selection, tuning, the fit and its calibration.

Validation fits each fold's training rows through here, so that no step can see the held-out patients.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from desktop_app.engine.cohort.cohort import Cohort
from desktop_app.engine.learning import measures, newton
from desktop_app.engine.learning.calibration import Calibration, platt
from desktop_app.engine.learning.imbalance import Imbalance, rebalanced
from desktop_app.engine.learning.learners.base import Effort, Examples
from desktop_app.engine.learning.learners.choice import Learner
from desktop_app.engine.learning.preparation import Preparation
from desktop_app.engine.learning.resampling import held_out
from desktop_app.engine.learning.scorers import Floats, Scorer
from desktop_app.engine.learning.selection import Selection
from desktop_app.engine.progress import SILENT, Progress

INNER_SEED = 1000


@dataclass(frozen=True)
class Method:
    learners: tuple[Learner, ...]
    """With several, choosing the best is part of tuning."""
    selection: Selection | None = None
    imbalance: Imbalance = "threshold"
    tunes_once: bool = False
    """Tune on one validation set, a quarter of the rows, and not on five folds."""

    def prepare(self, head: Cohort) -> tuple[Preparation, Examples]:
        preparation = Preparation.fit(head)
        if self.selection:
            preparation = self.selection.apply(head, preparation)
        return preparation, rebalanced(preparation.examples(head), self.imbalance)


@dataclass(frozen=True, eq=False)
class Fit:
    """The model of one head."""

    preparation: Preparation
    imbalance: Imbalance
    learner: Learner
    """With every setting filled in."""
    scorer: Scorer
    calibration: Calibration

    def examples(self, head: Cohort) -> Examples:
        return rebalanced(self.preparation.examples(head), self.imbalance)

    def score(self, values: Floats) -> Floats:
        """Coded values (rows, predictors) to decision values (rows)."""
        return self.scorer.score(self.preparation.apply(values))[:, 0]

    def risk(self, values: Floats) -> Floats:
        return self.calibration.risk(self.score(values))


def normalised(risks: Floats, cohort: Cohort) -> Floats:
    """The risks of classes that exclude each other sum to 1, along the last axis."""
    return risks / risks.sum(axis=-1, keepdims=True) if cohort.task == "multi-class" else risks


def risks_of(fits: Sequence[Fit], cohort: Cohort, values: Floats) -> Floats:
    """(rows, labels): risks, or the predicted values of a continuous outcome."""
    return normalised(np.column_stack([fitted.risk(values) for fitted in fits]), cohort)


def fit(head: Cohort, method: Method, progress: Progress = SILENT) -> Fit:
    return fit_each(head, method, progress)[0]


def fit_each(
    head: Cohort, method: Method, progress: Progress = SILENT, effort: Effort = Effort.PRECISE
) -> list[Fit]:
    """The best learner's fit, and then each learner's in the method's order."""
    preparation, examples = method.prepare(head)
    groups = [learner.candidates(examples) for learner in method.learners]
    candidates: list[Learner] = [candidate for group in groups for candidate in group]
    tuned = [(0.0, candidates[0], Calibration(continuous=head.continuous))]
    if len(candidates) > 1 or needs_calibration(head, candidates[0], method.imbalance):
        seen, scores = _held_out_scores(head, method, candidates, progress)
        parts = np.split(scores, np.cumsum([len(group) for group in groups])[:-1])
        tuned = [_tune(seen, method, list(group), part) for group, part in zip(groups, parts, strict=True)]
    fits = [
        Fit(preparation, method.imbalance, learner, learner.fit(examples, effort=effort), calibration)
        for _, learner, calibration in tuned
    ]
    return [fits[int(np.argmin([loss for loss, _, _ in tuned]))], *fits]


def needs_calibration(head: Cohort, learner: Learner, imbalance: Imbalance) -> bool:
    return not head.continuous and (not learner.gives_log_odds or imbalance != "threshold")


def _tune(
    seen: Cohort, method: Method, candidates: list[Learner], scores: Floats
) -> tuple[float, Learner, Calibration]:
    """One learner's best settings, with its loss on a scale that all learners share."""
    outcomes, weights = seen.outcomes, seen.weights
    if needs_calibration(seen, candidates[0], method.imbalance):
        best = int(np.argmax([measures.auc(row, outcomes, weights) for row in scores]))
        line = platt(scores[best], outcomes, weights)
        return newton.log_loss(line.log_odds(scores[best]), outcomes, weights), candidates[best], line
    losses = (
        (scores - outcomes) ** 2 @ weights
        if seen.continuous
        else [newton.log_loss(row, outcomes, weights) for row in scores]
    )
    return float(np.min(losses)), candidates[np.argmin(losses)], Calibration(continuous=seen.continuous)


def _held_out_scores(
    head: Cohort, method: Method, candidates: list[Learner], progress: Progress
) -> tuple[Cohort, Floats]:
    """The rows that were held out, and their scores as (candidates, rows)."""
    folds = held_out(head, INNER_SEED, 4)[:1] if method.tunes_once else held_out(head, INNER_SEED)
    scores = np.empty((len(candidates), len(head)))
    for held in folds:
        preparation, examples = method.prepare(head.rows(~held))
        unseen, scorer = preparation.apply(head.values[held]), None
        for row, candidate in zip(scores, candidates, strict=True):
            progress.check()
            scorer = candidate.fit(examples, scorer, Effort.SCREENING)
            row[held] = scorer.score(unseen)[:, 0]
    seen = np.any(folds, axis=0)
    return head.rows(seen), scores[:, seen]
