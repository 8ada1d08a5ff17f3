"""Evening out the classes, on request. It distorts the risks, so the model is then recalibrated."""

from dataclasses import replace
from typing import Literal

import numpy as np

from desktop_app.engine.learning.learners.base import Examples

Imbalance = Literal["threshold", "weights", "smote"]
NEIGHBOURS = 5


def rebalanced(examples: Examples, imbalance: Imbalance) -> Examples:
    """SMOTE's made-up rows (Chawla et al. 2002) follow the real ones."""
    if imbalance == "threshold":
        return examples
    features, outcomes, weights = examples.features, examples.outcomes, examples.weights
    totals = np.bincount(outcomes.astype(int), weights)
    if imbalance == "weights":
        return replace(examples, weights=weights * (totals.mean() / totals)[outcomes.astype(int)])
    from scipy.spatial import KDTree

    rare = np.flatnonzero((outcomes == totals.argmin()) & (weights > 0))
    random, count = np.random.default_rng(0), round(np.ptp(totals) / weights[rare].mean())
    near = KDTree(features[rare]).query(features[rare], range(2, min(NEIGHBOURS + 1, len(rare)) + 1) or [1])[
        1
    ]
    sources = random.integers(len(rare), size=count)
    starts, ends = rare[sources], rare[near[sources, random.integers(near.shape[1], size=count)]]
    made = features[starts] + random.random((count, 1)) * (features[ends] - features[starts])
    return replace(
        examples,
        features=np.vstack([features, made]),
        outcomes=np.append(outcomes, outcomes[starts]),
        weights=np.append(weights, weights[starts]),
    )
