"""What the folds say: which predictors a model keeps and leans on, and whether more patients would help."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from desktop_app.engine.cohort.cohort import Cohort
from desktop_app.engine.learning import measures
from desktop_app.engine.learning.fitting import Fit, Method, risks_of
from desktop_app.engine.learning.held_out import Estimate, HeldOut
from desktop_app.engine.learning.learners.base import Effort
from desktop_app.engine.learning.resampling import FOLDS, held_out
from desktop_app.engine.learning.scorers import Floats, LinearScorer
from desktop_app.engine.learning.validation import Trial
from desktop_app.engine.progress import Progress
from desktop_app.engine.threads import map_threads

MOST_RANKED = 30
SHUFFLES = 3
QUARTERS = 4
WIDE_GAP = 0.05
"""Between the main measure on the training patients and on the held-out ones."""
STILL_RISING = 0.02
"""From half of the training patients to all of them."""
WEAK = {"auc": 0.65, "r2": 0.1}
Reading = Literal["unknown", "overfitting", "rising", "underfitting", "settled"]


@dataclass(frozen=True)
class CurvePoint:
    rows: int
    training: float
    held_out: Estimate


@dataclass(frozen=True)
class Insight:
    chosen: dict[str, float]
    """The share of folds that kept each predictor, where some were dropped, largest first."""
    importance: dict[str, Estimate]
    """The fall in the main measure when a predictor is shuffled among held-out patients, largest first."""
    learning_curve: tuple[CurvePoint, ...]
    reading: Reading
    """What the learning curve says."""


def _used(fit: Fit) -> set[int]:
    owners = fit.preparation.owners
    if isinstance(fit.scorer, LinearScorer) and fit.preparation.rotation is None:
        owners = owners[fit.scorer.coefficients[:, 0] != 0]
    return set(owners.tolist())


def find_insight(
    cohort: Cohort, method: Method, final: Sequence[Fit], trials: Sequence[Trial], progress: Progress
) -> Insight:
    names = [predictor.name for predictor in cohort.predictors]
    counts = Counter(place for trial in trials for place in sorted(set().union(*map(_used, trial.fits))))
    dropped = counts.total() < len(names) * len(trials)
    chosen = {names[place]: count / len(trials) for place, count in counts.most_common(2 * MOST_RANKED)}
    ranked = _leading(cohort, final, counts)
    falls = _importance(trials[:FOLDS], ranked, progress.part(0, 0.3))
    importance = sorted(
        zip([names[place] for place in ranked], falls, strict=True), key=lambda pair: -pair[1].value
    )
    curve = _learning_curve(cohort, method, final, progress.part(0.3, 1))
    return Insight(chosen if dropped else {}, dict(importance), curve, _reading(curve, cohort.continuous))


def _reading(curve: Sequence[CurvePoint], continuous: bool) -> Reading:
    if len(curve) < 3:
        return "unknown"
    half, whole = curve[-3], curve[-1]
    if whole.training - whole.held_out.value > WIDE_GAP:
        return "overfitting"
    if whole.held_out.value - half.held_out.value > STILL_RISING:
        return "rising"
    return "underfitting" if whole.training < WEAK["r2" if continuous else "auc"] else "settled"


def _leading(cohort: Cohort, final: Sequence[Fit], counts: Counter[int]) -> list[int]:
    """The predictors worth shuffling: the most often kept, then those that go most with the risk."""
    risks = risks_of(final, cohort, cohort.values)
    centred = np.nan_to_num(cohort.values - np.nanmean(cohort.values, axis=0))
    along = np.abs((risks - risks.mean(axis=0)).T @ centred).max(axis=0) / (centred.std(axis=0) + 1e-300)
    return sorted(counts, key=lambda place: (-counts[place], -along[place]))[:MOST_RANKED]


def _pooled(parts: Sequence[Cohort], predictions: Sequence[Floats]) -> HeldOut:
    """`predictions` are each part's, as (repeats, rows, labels)."""
    joined: dict[str, Any] = {
        name: np.concatenate([getattr(part, name) for part in parts])
        for name in ("targets", "weights", "patients")
    }
    testing = replace(parts[0], predictors=(), values=np.empty((len(joined["weights"]), 0)), **joined)
    folds = np.repeat(np.arange(len(parts)), list(map(len, parts)))
    return HeldOut(np.concatenate(predictions, axis=1), np.tile(folds, (len(predictions[0]), 1)), testing)


def _importance(trials: Sequence[Trial], places: list[int], progress: Progress) -> list[Estimate]:
    random, parts = np.random.default_rng(4), [trial.unseen for trial in trials]

    def shuffled(trial: Trial, place: int | None) -> Floats:
        values = np.tile(trial.unseen.values, (SHUFFLES, 1, 1))
        if place is not None:
            values[:, :, place] = random.permuted(values[:, :, place], axis=1)
        return risks_of(trial.fits, trial.unseen, values.reshape(-1, values.shape[2])).reshape(
            SHUFFLES, len(trial.unseen), -1
        )

    whole = _pooled(parts, [shuffled(trial, None) for trial in trials])
    before = whole.discrimination()
    if np.isnan(before[:, 0]).any():
        return [Estimate(0, 0, 0)] * len(places)
    return [
        Estimate.of(before - whole.discrimination(np.hstack([shuffled(trial, place) for trial in trials])))
        for place in progress.over(places, "ranking the predictors")
    ]


def _learning_curve(
    cohort: Cohort, method: Method, final: Sequence[Fit], progress: Progress
) -> tuple[CurvePoint, ...]:
    """The final settings, fitted to one, two, three and four quarters of each fold's training patients."""
    folds = held_out(cohort, seed=0)

    def run(task: tuple[int, np.ndarray]) -> tuple[int, float, Floats] | None:
        progress.check()
        quarters, held = task
        pool = cohort.rows(~held)
        training = pool.rows(np.any(held_out(pool, 5, QUARTERS)[:quarters], axis=0))
        if not np.ptp(training.targets, axis=0).all():
            return None
        own, unseen = [], []
        for head, fitted in zip(training.heads(), final, strict=True):
            preparation, examples = method.prepare(head)
            scorer = fitted.learner.fit(examples, effort=Effort.SCREENING)
            scores = scorer.score(preparation.apply(head.values))[:, 0]
            own.append(measures.discrimination(scores, head.outcomes, head.weights, head.continuous))
            unseen.append(scorer.score(preparation.apply(cohort.values[held]))[:, 0])
        return len(training), float(np.mean(own)), np.column_stack(unseen)[None]

    tasks = [(quarters, held) for quarters in range(1, QUARTERS + 1) for held in folds]
    results, points = map_threads(run, tasks, progress, "drawing the learning curve"), []
    for start in range(0, len(results), len(folds)):
        done = [result for result in results[start : start + len(folds)] if result]
        if len(done) == len(folds):
            sizes, own, unseen = zip(*done, strict=True)
            held = _pooled([cohort.rows(rows) for rows in folds], unseen).discrimination()
            if not np.isnan(held[0, 0]):
                points.append(CurvePoint(round(np.mean(sizes)), float(np.mean(own)), Estimate.of(held)))
    return tuple(points)
