"""Folds and bootstrap samples. Both draw whole patients, and both are seeded."""

import numpy as np
from numpy.typing import NDArray

from desktop_app.engine.cohort.cohort import Cohort
from desktop_app.engine.learning.scorers import Floats

FOLDS = 5


def held_out(cohort: Cohort, seed: int, folds: int = FOLDS) -> list[NDArray[np.bool_]]:
    """The rows that each fold holds out. Patients are dealt round like cards, class by class."""
    _, patients = np.unique(cohort.patients, return_inverse=True)
    shares = [np.bincount(patients, target) / np.bincount(patients) for target in cohort.targets.T]
    rarest_last = [] if cohort.continuous else sorted(shares, key=lambda share: -share.sum())
    order = np.lexsort((np.random.default_rng(seed).random(len(shares[0])), *rarest_last))
    dealt = (order.argsort() % folds)[patients]
    return [dealt == fold for fold in np.unique(dealt)]


def bootstrap_counts(cohort: Cohort, samples: int, seed: int) -> Floats:
    """How often each row is drawn, (samples, rows). Every sample has a few patients of every class."""
    _, patients = np.unique(cohort.patients, return_inverse=True)
    size, random = patients.max() + 1, np.random.default_rng(seed)
    sides = [] if cohort.continuous else [*cohort.targets.T, *(1 - cohort.targets.T)]
    members = np.array([np.bincount(patients, side) > 0 for side in sides], bool).reshape(-1, size)
    fewest = np.minimum(members.sum(axis=1), 3)
    kept: list[Floats] = []
    while len(kept) < samples:
        counts = np.bincount(random.integers(size, size=size), minlength=size)
        if ((members & (counts > 0)).sum(axis=1) >= fewest).all():
            kept.append(counts[patients].astype(float))
    return np.array(kept)
