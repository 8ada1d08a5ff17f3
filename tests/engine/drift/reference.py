"""Awkward synthetic cohorts, and the plain loop that refits every record world with scikit-learn."""

from dataclasses import dataclass, replace

import numpy as np
from sklearn import config_context
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR

from desktop_app.engine.drift.sigma import Box, all_corners
from desktop_app.engine.learning.calibration import Calibration
from desktop_app.engine.learning.fitting import Fit
from desktop_app.engine.learning.preparation import Preparation
from tests.cohorts import cohort_of, draw

KINDS = ("plain", "separable", "duplicated", "outlier", "weighted", "rare", "continuous")


def estimator(learner, continuous=False, tight=True):
    if learner.kind == "logistic":
        exact = {"solver": "newton-cholesky", "tol": 1e-13, "max_iter": 500} if tight else {}
        return Ridge(alpha=1 / learner.C) if continuous else LogisticRegression(C=learner.C, **exact)
    settings = learner.model_dump(exclude={"kind", "epsilon"}, exclude_none=True) | {
        "tol": 1e-6 if tight else 1e-3,
        "shrinking": not tight,
    }
    return SVR(epsilon=learner.epsilon, **settings) if continuous else SVC(**settings)


def centred(machine, features, outcomes, weights):
    """What to add to an SVM's scores to put its intercept in the middle of the values that are equally good.

    scikit-learn means to do so, but a multiplier of 1e-16 that rounding left makes it take one end.
    """
    duals, limits = np.abs(machine.dual_coef_[0]), machine.C * weights[machine.support_]
    if (np.minimum(duals, limits - duals) > 1e-12).any():
        return 0
    if isinstance(machine, SVR):
        errors = outcomes - machine.predict(features)
        knots = np.append(errors - machine.epsilon, errors + machine.epsilon)
        losses = np.maximum(np.abs(errors - knots[:, None]) - machine.epsilon, 0) @ weights
    else:
        signs = 2 * outcomes - 1
        knots = signs - machine.decision_function(features)
        losses = np.maximum(signs * (knots - knots[:, None]), 0) @ weights
    best = knots[losses < losses.min() + 1e-9]
    return (best.min() + best.max()) / 2


def fit_plain(head, learner):
    """With no tuning and no calibration."""
    preparation = Preparation.fit(head)
    scorer = learner.fit(preparation.examples(head))
    return Fit(preparation, "threshold", learner, scorer, Calibration(continuous=head.continuous))


@dataclass
class Problem:
    cohort: object
    box: Box
    patients: np.ndarray

    def refit(self, learner, rows, corners, label=0, tight=True):
        """The patients' scores in the given worlds, (patients, worlds)."""
        cohort, scores = self.cohort, []
        scaler, model = StandardScaler().fit(cohort.values), estimator(learner, cohort.continuous, tight)
        observed, patients = scaler.transform(cohort.values), scaler.transform(self.patients)
        with config_context(assume_finite=True, skip_parameter_validation=True):
            for row, corner in zip(rows, corners, strict=True):
                world = observed.copy()
                world[row] += corner @ self.box.moves / scaler.scale_
                used = cohort.weights > 0
                data = world[used], cohort.targets[used, label], cohort.weights[used]
                model.fit(*data)
                scores.append(
                    model.predict(patients) if cohort.continuous else model.decision_function(patients)
                )
                if learner.kind == "svm" and tight:
                    scores[-1] += centred(model, *data)
        return np.array(scores).T

    def every_world(self, learner, label=0):
        """In the order of the rows, and then of the corners."""
        corners, rows = all_corners(self.box.size), np.arange(len(self.cohort))
        return self.refit(learner, rows.repeat(len(corners)), np.tile(corners, (len(rows), 1)), label)


def problem(kind, rows, columns, drifting, sigma_sds, seed, patients=12):
    random = np.random.default_rng(seed)
    values, outcomes, risks = draw(rows, columns, seed, strength=12 if kind == "separable" else 1.5)
    weights = random.uniform(1, 4, rows) * (np.arange(rows) != 5) if kind == "weighted" else None
    if kind == "duplicated":
        values = values[random.integers(rows // 3, size=rows)]
    if kind == "outlier":
        values[3] += 15 * values.std(axis=0)
    if kind == "rare":
        outcomes[4:], values[:, -1] = 0, np.arange(rows) == 7
    outcomes[:4] = (0, 1, 0, 1) if kind != "separable" else outcomes[:4]
    outcomes[[risks.argmin(), risks.argmax()]] = 0, 1
    cohort = cohort_of(values, outcomes, weights)
    if kind == "continuous":
        cohort = replace(cohort, targets=(40 * risks + random.normal(0, 3, rows))[:, None], task="continuous")
    near = values[random.integers(rows, size=patients)]
    spread = values.std(axis=0)
    return Problem(
        cohort,
        Box(np.diag(2 * sigma_sds * spread)[:drifting]),
        near + spread * random.normal(size=near.shape) / 2,
    )
