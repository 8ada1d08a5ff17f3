"""Population worlds: the cohort with every patient moved to the same corner, and the model refitted.

Scaling takes such a shift out again, so that world scores x as the observed model scores x - corner.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from operator import itemgetter

import numpy as np

from desktop_app.engine.drift.question import Question
from desktop_app.engine.drift.sigma import Box, all_corners, random_corners
from desktop_app.engine.drift.votes import Votes
from desktop_app.engine.drift.worlds import World
from desktop_app.engine.learning.fitting import Fit
from desktop_app.engine.learning.scorers import Floats, LinearScorer

MOST_LISTED = 12
MOST_COUNTED = 32
"""Up to this many drifting predictors, a linear model's corners are counted by halves."""
SAMPLED = 2048
INTERIOR_POINTS = 128
SWEEPS = 8
Peak = tuple[float, Floats]
"""A score, and the point of the box that gives it."""


def population_votes(fits: Sequence[Fit], box: Box, values: Floats, question: Question) -> Votes:
    """`low` and `high` span the whole box, and the share counts its corners alone."""

    def score(points: Floats) -> Floats:
        return question.ask(fits, values - points @ box.moves)

    fit, cutoff = fits[question.label], question.cutoff
    corners = _corners(box.size)
    scores = score(corners)
    votes = Votes.count(scores, cutoff, 2**box.size, box.size <= MOST_LISTED)
    if isinstance(fit.scorer, LinearScorer) and not question.among_classes:
        effects = fit.preparation.steps(box.moves) @ fit.scorer.coefficients[:, 0]
        centre, reach = float(fit.score(values[None])[0]), float(np.abs(effects).sum())
        down = np.where(effects < 0, -1.0, 1.0)
        votes = replace(votes, low=centre - reach, high=centre + reach, extremes=(World(down), World(-down)))
        return votes if votes.method == "exact" else _count_linear(votes, effects, cutoff - centre)
    (depth, lowest), (high, highest) = _extremes(score, box.size, scores)
    return replace(votes, low=-depth, high=high, extremes=(World(lowest), World(highest)))


@cache
def _corners(size: int) -> Floats:
    return (
        all_corners(size) if size <= MOST_LISTED else random_corners(size, SAMPLED, np.random.default_rng(0))
    )


def box_range(score: Callable[[Floats], Floats], size: int) -> tuple[float, float]:
    (depth, _), (high, _) = _extremes(score, size, score(_corners(size)))
    return -depth, high


def _extremes(score: Callable[[Floats], Floats], size: int, at_corners: Floats) -> tuple[Peak, Peak]:
    """Of the negated score and the score, over corners and interior: a model need not be monotone."""
    inside = np.vstack([np.zeros(size), np.random.default_rng(0).uniform(-1, 1, (INTERIOR_POINTS, size))])
    starts = (
        (_corners(size), at_corners),
        (inside, score(inside)),
    )
    return (
        max(
            (_climb(lambda points: -score(points), at[found.argmin()]) for at, found in starts),
            key=itemgetter(0),
        ),
        max((_climb(score, at[found.argmax()]) for at, found in starts), key=itemgetter(0)),
    )


def _count_linear(votes: Votes, effects: Floats, needed: float) -> Votes:
    """Count the corners whose effects sum to at least `needed`, where that can be done."""
    reach = np.abs(effects).sum()
    if not -reach < needed <= reach:
        positive = votes.worlds * (needed <= 0)
    elif len(effects) <= MOST_COUNTED:
        first, second = (np.sort(all_corners(len(half)) @ half) for half in np.array_split(effects, 2))
        positive = votes.worlds - int(np.searchsorted(second, needed - first).sum())
    else:
        return votes
    return replace(votes, checked=votes.worlds, positive=positive, method="exact")


def _climb(score: Callable[[Floats], Floats], point: Floats) -> Peak:
    """The highest score found uphill of a point of the box, by moves along the axes that halve each sweep."""
    size, best = len(point), float(score(point[None])[0])
    axes = np.vstack([np.eye(size), -np.eye(size)])
    for stride in 2.0 ** (1 - np.arange(SWEEPS if size else 0)):
        single = np.clip(point + stride * axes, -1, 1)
        gains = np.maximum(score(single) - best, 0)
        if not gains.any():
            continue
        together = [np.clip(point + stride * part * (gains > 0) @ axes, -1, 1) for part in (1, 0.5)]
        tried = np.vstack([single[gains.argmax()], *together])
        scores = score(tried)
        point, best = tried[scores.argmax()], float(scores.max())
    return best, point


def swings(fits: Sequence[Fit], box: Box, values: Floats, question: Question) -> Floats:
    """How far each way of drifting can, on its own, move the score towards the cutoff."""
    centre = question.ask(fits, values[None])[0]
    towards = 1 if centre < question.cutoff else -1
    moved = [towards * (question.ask(fits, values + side * box.moves) - centre) for side in (-1, 1)]
    return np.maximum(np.maximum(*moved), 0)
