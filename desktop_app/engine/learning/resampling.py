"""Folds and bootstrap samples. Both draw whole patients, and both are seeded."""

import numpy as np
from numpy.typing import NDArray

from desktop_app.engine.cohort.cohort import Cohort
from desktop_app.engine.learning.scorers import Floats

FOLDS = 5


def held_out(cohort: Cohort, seed: int, folds: int = FOLDS) -> list[NDArray[np.bool_]]:
    """The rows that each fold holds out. Patients are dealt round like cards, class by class."""
    _, patients = np.unique(cohort.patients, return_inverse=True)
    share = np.bincount(patients, cohort.outcomes) / np.bincount(patients)
    order = np.lexsort((np.random.default_rng(seed).random(len(share)), share))
    dealt = (order.argsort() % folds)[patients]
    return [dealt == fold for fold in np.unique(dealt)]


def bootstrap_counts(cohort: Cohort, samples: int, seed: int) -> Floats:
    """How often each row is drawn, (samples, rows). Every sample has both classes."""
    _, patients = np.unique(cohort.patients, return_inverse=True)
    size, random = patients.max() + 1, np.random.default_rng(seed)
    kept: list[Floats] = []
    while len(kept) < samples:
        counts = np.bincount(random.integers(size, size=size), minlength=size)[patients].astype(float)
        if 0 < counts @ cohort.outcomes < counts.sum():
            kept.append(counts)
    return np.array(kept)
