"""Population worlds: the cohort with every patient moved to the same corner, and the model refitted.

Scaling takes such a shift out again, so that world scores x as the observed model scores x - corner.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from desktop_app.engine.drift.sigma import Box, all_corners, random_corners
from desktop_app.engine.drift.votes import Votes
from desktop_app.engine.learning.scorers import Floats, LinearScorer, Scorer

MOST_LISTED = 12
MOST_COUNTED = 32
"""Up to this many drifting predictors, a linear model's corners are counted by halves."""
SAMPLED = 2048
INTERIOR_POINTS = 128
SWEEPS = 8


def population_votes(scorer: Scorer, box: Box, features: Floats, cutoff: float) -> Votes:
    """`low` and `high` span the whole box, and the share counts its corners alone."""

    def score(points: Floats) -> Floats:
        return scorer.score(features - points @ box.steps)[:, 0]

    random, listed = np.random.default_rng(0), box.size <= MOST_LISTED
    corners = all_corners(box.size) if listed else random_corners(box.size, SAMPLED, random)
    scores = score(corners)
    votes = Votes.count(scores, cutoff, 2**box.size, listed)
    centre = float(score(np.zeros((1, box.size)))[0])
    if isinstance(scorer, LinearScorer):
        effects = box.steps @ scorer.coefficients[:, 0]
        reach = float(np.abs(effects).sum())
        votes = replace(votes, low=centre - reach, high=centre + reach)
        return votes if listed else _count_linear(votes, effects, cutoff - centre)
    if not box.size:
        return votes
    inside = np.vstack([np.zeros(box.size), random.uniform(-1, 1, (INTERIOR_POINTS, box.size))])
    inner = score(inside)
    starts = ((corners, scores), (inside, inner))
    low = -max(_climb(lambda points: -score(points), at[found.argmin()]) for at, found in starts)
    high = max(_climb(score, at[found.argmax()]) for at, found in starts)
    return replace(votes, low=min(low, centre, votes.low), high=max(high, centre, votes.high))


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


def _climb(score: Callable[[Floats], Floats], point: Floats) -> float:
    """The highest score found uphill of a point of the box, by moves along the axes that halve each sweep."""
    size, best = len(point), float(score(point[None])[0])
    axes = np.vstack([np.eye(size), -np.eye(size)])
    for stride in 2.0 ** (1 - np.arange(SWEEPS)):
        single = np.clip(point + stride * axes, -1, 1)
        gains = np.maximum(score(single) - best, 0)
        if not gains.any():
            continue
        together = [np.clip(point + stride * part * (gains > 0) @ axes, -1, 1) for part in (1, 0.5)]
        tried = np.vstack([single[gains.argmax()], *together])
        scores = score(tried)
        point, best = tried[scores.argmax()], float(scores.max())
    return best


def swings(scorer: Scorer, box: Box, features: Floats, towards: float) -> Floats:
    """How far each predictor's drift alone can move the score, up if `towards` is 1 and down if -1."""
    centre = scorer.score(features[None])[0, 0]
    moved = [scorer.score(features + side * box.steps)[:, 0] - centre for side in (-1, 1)]
    return np.maximum(np.maximum(towards * moved[0], towards * moved[1]), 0)
