"""How well predictions match outcomes. Weights may be (samples, rows), to give a value for each sample."""

import numpy as np
from numpy.typing import NDArray

from desktop_app.engine.learning.newton import sigmoid
from desktop_app.engine.learning.scorers import Floats


def _by_risk(risks: Floats, outcomes: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The weight of the events and of the others at each distinct risk, lowest first."""
    order = np.argsort(risks)
    starts = np.flatnonzero(np.diff(risks[order], prepend=-np.inf))
    events, others = (
        np.add.reduceat(weights[..., order] * part[order], starts, axis=-1)
        for part in (outcomes, 1 - outcomes)
    )
    return events, others


def auc(risks: Floats, outcomes: Floats, weights: Floats, folds: NDArray[np.intp] | None = None) -> Floats:
    """The area under the ROC curve, where a tie counts half. NaN if there is no pair to compare.

    With `folds`, only patients whom the same model scored are compared.
    """
    right = pairs = np.zeros(weights.shape[:-1])
    for rows in [np.arange(len(risks))] if folds is None else [folds == fold for fold in np.unique(folds)]:
        events, others = _by_risk(risks[rows], outcomes[rows], weights[..., rows])
        right = right + (events * (others.cumsum(axis=-1) - others / 2)).sum(axis=-1)
        pairs = pairs + events.sum(axis=-1) * others.sum(axis=-1)
    return right / np.where(pairs > 0, pairs, np.nan)


def average_precision(risks: Floats, outcomes: Floats, weights: Floats) -> Floats:
    events, others = (part[..., ::-1] for part in _by_risk(risks, outcomes, weights))
    precision = events.cumsum(axis=-1) / np.maximum((events + others).cumsum(axis=-1), 1e-300)
    return (events * precision).sum(axis=-1) / events.sum(axis=-1)


def roc(risks: Floats, outcomes: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """False and true positive rates, from (0, 0) to (1, 1)."""
    events, others = (
        np.insert(part[..., ::-1].cumsum(axis=-1), 0, 0, axis=-1)
        for part in _by_risk(risks, outcomes, weights)
    )
    return others / others[..., -1:], events / events[..., -1:]


def mean(values: Floats, weights: Floats) -> Floats:
    return weights @ values / weights.sum(axis=-1)


def r_squared(predicted: Floats, outcomes: Floats, weights: Floats) -> Floats:
    centred = outcomes - outcomes.mean()
    variance = mean(centred**2, weights) - mean(centred, weights) ** 2
    return 1 - mean((predicted - outcomes) ** 2, weights) / np.maximum(variance, 1e-300)


def calibration_line(risks: Floats, outcomes: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The slope of the outcomes' log odds on the risks', and the intercept with that slope held at 1."""
    clipped = np.clip(risks, 1e-9, 1 - 1e-9)
    log_odds = np.log(clipped / (1 - clipped))
    centred = log_odds - log_odds.mean()
    design = np.column_stack([centred, np.ones(len(risks))])
    products = (design[:, :, None] * design[:, None, :]).reshape(-1, 4)
    line, shift = np.zeros((len(weights), 2)), np.zeros(len(weights))
    for _ in range(40):
        fitted, shifted = sigmoid(line @ design.T), sigmoid(log_odds + shift[:, None])
        hessians = (weights * fitted * (1 - fitted) @ products).reshape(-1, 2, 2) + 1e-6 * np.eye(2)
        gradients = weights * (outcomes - fitted) @ design - 1e-6 * line
        step = np.linalg.solve(hessians, gradients[:, :, None])[:, :, 0]
        rise = (weights * (outcomes - shifted)).sum(axis=1) / (weights * shifted * (1 - shifted)).sum(axis=1)
        line, shift = line + step, shift + np.clip(rise, -1, 1)
        if max(np.abs(step).max(), np.abs(rise).max()) < 1e-4:
            break
    return line[:, 0], shift


def discrimination(
    predicted: Floats,
    outcomes: Floats,
    weights: Floats,
    continuous: bool,
    folds: NDArray[np.intp] | None = None,
) -> Floats:
    """The main measure: the AUC, or R² for a continuous outcome."""
    return r_squared(predicted, outcomes, weights) if continuous else auc(predicted, outcomes, weights, folds)


def all_measures(
    predicted: Floats,
    outcomes: Floats,
    weights: Floats,
    continuous: bool,
    folds: NDArray[np.intp] | None = None,
) -> dict[str, Floats]:
    """The main measure comes first."""
    main, squared = (
        discrimination(predicted, outcomes, weights, continuous, folds),
        (predicted - outcomes) ** 2,
    )
    if continuous:
        errors = predicted - outcomes
        return {
            "r2": main,
            "rmse": np.sqrt(mean(squared, weights)),
            "mae": mean(np.abs(errors), weights),
            "bias": mean(errors, weights),
        }
    slope, intercept = calibration_line(predicted, outcomes, weights)
    return {
        "auc": main,
        "average_precision": average_precision(predicted, outcomes, weights),
        "brier": mean(squared, weights),
        "calibration_slope": slope,
        "calibration_intercept": intercept,
        "mean_risk": mean(predicted, weights),
        "observed_rate": mean(outcomes, weights),
    }


def wilson(share: Floats, count: Floats) -> tuple[Floats, Floats]:
    """Wilson's 95% interval for a proportion."""
    pad = 1.96**2 / count
    half = np.sqrt(pad * share * (1 - share) + pad**2 / 4)
    return (share + pad / 2 - half) / (1 + pad), (share + pad / 2 + half) / (1 + pad)
