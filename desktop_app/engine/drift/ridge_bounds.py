"""How far one moved record can take a ridge regression. docs/drift-bounds.md has the derivation.

Lengths are in the coordinates that make the observed Hessian the identity.
"""

from dataclasses import dataclass

import numpy as np

from desktop_app.engine.learning.newton import sigmoid
from desktop_app.engine.learning.scorers import Floats
from desktop_app.engine.progress import Progress

RADII = 2.0 ** np.arange(-12, 6, 0.5)
MOST_CONTRACTION = 0.7


@dataclass(frozen=True)
class Loss:
    """The log loss, or half the squared error, as a function of the score."""

    continuous: bool

    def mean(self, scores: Floats) -> Floats:
        """Less the outcome, this is the loss's slope."""
        return scores if self.continuous else sigmoid(scores)

    def curvature(self, scores: Floats) -> Floats:
        return np.ones_like(scores) if self.continuous else sigmoid(scores) * sigmoid(-scores)

    def curvatures(self, scores: Floats, reach: Floats) -> tuple[Floats, Floats]:
        """The least and the greatest within `reach` of each score."""
        return self.curvature(np.abs(scores) + reach), self.curvature(np.maximum(np.abs(scores) - reach, 0))


@dataclass(frozen=True, eq=False)
class Whitened:
    loss: Loss
    design: Floats
    """(rows, parameters)"""
    weights: Floats
    scores: Floats
    residuals: Floats
    penalty: Floats
    """(parameters, parameters)"""
    gradient: Floats
    """Of the observed fit: what its solver left."""
    steps: Floats
    """What each axis of the box adds to a row of the design, (S, parameters)."""
    score_steps: Floats
    """And to its score, (S)."""

    def residual_changes(self) -> Floats:
        """The least and the most that a corner adds to each row's residual, (2, rows)."""
        reach = np.abs(self.score_steps).sum() * np.array([[-1], [1]])
        return self.loss.mean(self.scores + reach) - self.loss.mean(self.scores)


@dataclass(frozen=True, eq=False)
class Certificates:
    """For each record, what holds at all of its corners."""

    gradients: Floats
    """The world's gradient at the observed fit is at most this long."""
    contractions: Floats
    """A step down the gradient cuts the distance to the world's optimum to this share. NaN if not proved."""
    convexities: Floats
    """The optimum lies within the gradient's length over this. 0 if not proved."""


def certify(problem: Whitened, progress: Progress) -> Certificates:
    design, weights, scores, loss = problem.design, problem.weights, problem.scores, problem.loss
    lengths, crossings = np.linalg.norm(design, axis=1), np.abs(design @ problem.steps.T).sum(axis=1)
    products = problem.steps @ problem.steps.T
    move = np.sqrt(min(np.abs(products).sum(), len(products) * np.linalg.eigvalsh(products)[-1]))
    changes = problem.residual_changes()
    along, moved = np.abs(changes), np.abs(problem.residuals + changes)
    squares = (along * lengths) ** 2 + 2 * along * moved * crossings + (moved * move) ** 2
    gradients = weights * np.sqrt(squares.max(axis=0)) + np.linalg.norm(problem.gradient)

    curvature, shift = loss.curvature(scores), np.abs(problem.score_steps).sum()
    contractions, convexities = np.full(len(scores), np.nan), np.zeros(len(scores))
    # The squared error has one curvature everywhere, so any ball will do.
    for radius in [2 * gradients.max() / 1e-12] if loss.continuous else RADII:
        progress.check()
        least, most = loss.curvatures(scores, lengths * radius)
        bend = np.maximum(most - curvature, curvature - least)
        others = np.linalg.eigvalsh((design.T * (weights * bend)) @ design)[-1]
        low, high = loss.curvatures(scores, shift + (lengths + move) * radius)
        own = np.maximum(high - curvature, curvature - low) * lengths**2
        share = others + weights * (own + high * (move * lengths + crossings + move**2))
        proved = np.isnan(contractions) & (share <= MOST_CONTRACTION) & ((1 - share) * radius >= gradients)
        contractions[proved] = share[proved]

        spectrum, axes = np.linalg.eigh((design.T * (weights * least)) @ design + problem.penalty)
        if spectrum[0] > 1e-9:
            leverages = weights * least * ((design @ axes) ** 2 @ (1 / spectrum))
            floor = (1 - leverages - 1e-6) * spectrum[0]
            convexities = np.where(floor * radius > gradients, np.maximum(convexities, floor), convexities)
        if not np.isnan(contractions).any():
            break
    return Certificates(gradients, contractions, convexities)
