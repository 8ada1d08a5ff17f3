"""Penalised logistic regression by Newton's method, to the precision of the arithmetic."""

import numpy as np

from desktop_app.engine.learning.scorers import Floats

MAX_STEPS = 200


def sigmoid(scores: Floats) -> Floats:
    return 1 / (1 + np.exp(-np.clip(scores, -700, 700)))


def log_loss(scores: Floats, outcomes: Floats, weights: Floats) -> float:
    return float(weights @ (np.maximum(scores, 0) + np.log1p(np.exp(-np.abs(scores))) - outcomes * scores))


def solve(
    design: Floats,
    outcomes: Floats,
    weights: Floats,
    penalties: Floats,
    start: Floats,
    offset: Floats | float = 0.0,
) -> Floats:
    """Minimise the weighted log loss of `design @ beta + offset`, plus `penalties @ beta**2 / 2`."""

    def objective(beta: Floats) -> tuple[float, Floats]:
        scores = design @ beta + offset
        return log_loss(scores, outcomes, weights) + float(penalties @ beta**2) / 2, scores

    beta, ridge = start, np.diag(penalties + 1e-12)
    loss, scores = objective(beta)
    for _ in range(MAX_STEPS):
        risks = sigmoid(scores)
        gradient = design.T @ (weights * (risks - outcomes)) + penalties * beta
        step = np.linalg.solve((design.T * (weights * risks * (1 - risks))) @ design + ridge, gradient)
        if gradient @ step < 1e-11 * (1 + loss):
            return beta - step
        while (tried := objective(beta - step))[0] > loss:
            step /= 2
        beta, (loss, scores) = beta - step, tried
    raise ArithmeticError("logistic regression did not converge")
