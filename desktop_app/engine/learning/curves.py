"""Curves and tables of held-out predictions, averaged over the repeats, with 95% intervals by patient."""

from collections.abc import Callable

import numpy as np

from desktop_app.engine.learning import measures
from desktop_app.engine.learning.held_out import Estimate, HeldOut
from desktop_app.engine.learning.scorers import Floats

POINTS = 201
THRESHOLDS = 60


def _banded(held: HeldOut, label: int, curve: Callable[[Floats, Floats], Floats]) -> list[Floats]:
    """The mean, low and high of `curve`, which turns risks and weights to (samples, points)."""
    drawn = np.array(held.each_repeat(lambda risks, weights, _: curve(risks[:, label], weights)))
    return [drawn[:, 0].mean(axis=0), *np.percentile(drawn[:, 1:], [2.5, 97.5], axis=(0, 1))]


def roc_curve(held: HeldOut, label: int = 0) -> Floats:
    """Rows of false positive rates, true positive rates and the two ends of their interval."""
    false_rates, outcomes = np.linspace(0, 1, POINTS), held.testing.targets[:, label]

    def curve(risks: Floats, weights: Floats) -> Floats:
        pairs = zip(*measures.roc(risks, outcomes, weights), strict=True)
        return np.array([np.interp(false_rates, *pair) for pair in pairs])

    return np.pad([false_rates, *_banded(held, label, curve)], ((0, 0), (1, 0)))


def precision_recall_curve(held: HeldOut, label: int = 0) -> Floats:
    """Rows of recalls, the precision at which each is first reached, and the two ends of its interval."""
    recalls, outcomes = np.linspace(1e-9, 1 - 1e-9, POINTS), held.testing.targets[:, label]

    def curve(risks: Floats, weights: Floats) -> Floats:
        false_rates, true_rates = measures.roc(risks, outcomes, weights)
        rate = measures.mean(outcomes, weights)[:, None]
        precisions = rate * true_rates / np.maximum(rate * true_rates + (1 - rate) * false_rates, 1e-300)
        return np.array(
            [own[np.searchsorted(at, recalls)] for own, at in zip(precisions, true_rates, strict=True)]
        )

    return np.array([recalls, *_banded(held, label, curve)])


def decision_curve(held: HeldOut, label: int = 0) -> Floats:
    """Rows of thresholds, the net benefit and the ends of its interval, and that of acting on everyone."""
    outcomes, highest = held.testing.targets[:, label], np.percentile(held.predicted[..., label], 99)
    thresholds = np.linspace(0, np.clip(1.2 * highest, 0.1, 0.95), THRESHOLDS)
    gains = outcomes[:, None] - (1 - outcomes[:, None]) * thresholds / (1 - thresholds)

    def curve(risks: Floats, weights: Floats) -> Floats:
        return weights @ (gains * (risks[:, None] >= thresholds)) / weights.sum(axis=1, keepdims=True)

    return np.array([thresholds, *_banded(held, label, curve), measures.mean(gains, held.testing.weights)])


def calibration_groups(held: HeldOut, label: int = 0) -> Floats:
    """For groups of similar risk: rows of mean risk, observed rate, and the two ends of its interval."""
    risks, outcomes = held.predicted[..., label], held.testing.targets[:, label]
    groups = int(np.clip(min(outcomes.sum(), (1 - outcomes).sum()) // 8, 3, 10))
    rows = []
    for members in np.array_split(np.argsort(risks, axis=1, kind="stable"), groups, axis=1):
        weights = held.testing.weights[members]
        predicted = np.average(np.take_along_axis(risks, members, axis=1), weights=weights)
        observed = np.average(outcomes[members], weights=weights)
        effective = weights.sum() ** 2 / (weights**2).sum() / len(risks)
        rows.append((predicted, observed, *measures.wilson(observed, effective)))
    return np.array(rows).T


def at_threshold(held: HeldOut, label: int, threshold: float) -> tuple[Floats, dict[str, Estimate]]:
    """The confusion matrix as (outcome, call), and the measures that are defined at this threshold."""
    outcomes = held.testing.targets[:, label]
    cells = np.array(
        held.each_repeat(
            lambda risks, weights, _: (
                weights @ np.eye(4)[(2 * outcomes + (risks[:, label] >= threshold)).astype(int)]
            )
        )
    )
    cleared, alarms, missed, caught = np.moveaxis(cells, -1, 0)
    counts = cells[:, 0].mean(axis=0).reshape(2, 2)
    common = (cleared + alarms, missed + caught)[counts.sum(axis=1).argmax()]
    ratios = {
        "accuracy": (caught + cleared, cells.sum(axis=-1)),
        "common_class_accuracy": (common, cells.sum(axis=-1)),
        "precision": (caught, caught + alarms),
        "recall": (caught, caught + missed),
        "specificity": (cleared, cleared + alarms),
        "f1": (2 * caught, 2 * caught + alarms + missed),
    }
    return counts, {name: _share(*parts) for name, parts in ratios.items() if parts[1][:, 0].all()}


def _share(part: Floats, whole: Floats) -> Estimate:
    """Resamples of a share near 0 or 1 hardly vary, so the interval is at least Wilson's."""
    found = Estimate.of(part / np.where(whole > 0, whole, np.nan))
    low, high = measures.wilson(np.array(found.value), whole[:, 0].mean())
    return Estimate(found.value, min(found.low, float(low)), max(found.high, float(high))).within(0, 1)


def class_confusion(held: HeldOut) -> Floats:
    """Patients as (class, likeliest class)."""
    called = np.eye(held.predicted.shape[-1])[held.predicted.argmax(axis=-1)]
    return held.testing.targets.T @ called.mean(axis=0)
