"""Penalised logistic regression by Newton's method, to the precision of the arithmetic."""

import numpy as np

from desktop_app.engine.learning.scorers import Floats

MAX_STEPS = 200


def sigmoid(scores: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -scores))


def log_loss(scores: Floats, outcomes: Floats, weights: Floats) -> float:
    return float(weights @ (np.logaddexp(0, scores) - outcomes * scores))


def solve(design: Floats, outcomes: Floats, weights: Floats, penalties: Floats, start: Floats) -> Floats:
    """Minimise the weighted log loss of `design @ beta`, plus `penalties @ beta**2 / 2`."""

    def objective(beta: Floats) -> tuple[float, Floats]:
        scores = design @ beta
        return log_loss(scores, outcomes, weights) + float(penalties @ beta**2) / 2, scores

    beta, ridge = start, np.diag(penalties + 1e-12)
    loss, scores = objective(beta)
    for _ in range(MAX_STEPS):
        risks = 0.5 + 0.5 * np.tanh(scores / 2)
        gradient = design.T @ (weights * (risks - outcomes)) + penalties * beta
        step = np.linalg.solve((design.T * (weights * risks * (1 - risks))) @ design + ridge, gradient)
        if gradient @ step < 1e-11 * (1 + loss):
            return beta - step
        while (tried := objective(beta - step))[0] > loss:
            step /= 2
        beta, (loss, scores) = beta - step, tried
    raise ArithmeticError("logistic regression did not converge")
