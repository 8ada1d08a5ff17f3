"""Curves of held-out predictions, averaged over the repeats."""

import numpy as np

from desktop_app.engine.learning import measures
from desktop_app.engine.learning.held_out import HeldOut
from desktop_app.engine.learning.scorers import Floats

ROC_POINTS = 201


def roc_curve(held: HeldOut, label: int = 0) -> tuple[Floats, Floats]:
    """False and true positive rates."""
    false_rates, testing = np.linspace(0, 1, ROC_POINTS), held.testing
    curves = [
        measures.roc(risks, testing.targets[:, label], testing.weights)
        for risks in held.predicted[..., label]
    ]
    true_rates = np.mean([np.interp(false_rates, *curve) for curve in curves], axis=0)
    return np.append(0, false_rates), np.append(0, true_rates)


def calibration_groups(held: HeldOut, label: int = 0) -> Floats:
    """For groups of similar risk: rows of mean risk, observed rate, and the two ends of its 95% interval."""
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
