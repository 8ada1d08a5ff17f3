"""Small synthetic cohorts, and scikit-learn as the reference for what is fitted to them."""

import csv
from itertools import product

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from desktop_app.engine.cohort.cohort import Cohort
from desktop_app.engine.cohort.predictors import from_numbers
from desktop_app.engine.learning.fitting import Method, fit


def draw(rows, columns, seed=0, strength=1.5):
    """Values on unlike scales, outcomes, and the true risks."""
    random = np.random.default_rng(seed)
    normal = random.normal(size=(rows, columns))
    risks = 1 / (1 + np.exp(0.4 - strength * normal @ (1 / np.arange(1, columns + 1))))
    values = 50 + normal * np.resize([10, 2, 5], columns)
    return values, (random.random(rows) < risks).astype(float), risks


def cohort_of(values, outcomes, weights=None, patients=None):
    predictors = tuple(from_numbers(f"x{at}", column, False)[0] for at, column in enumerate(values.T))
    rows = len(outcomes)
    weights = np.ones(rows) if weights is None else weights
    return Cohort(
        predictors, values, outcomes[:, None], weights, np.arange(rows) if patients is None else patients
    )


def fit_one(cohort, learner, **method):
    return fit(cohort, Method((learner,), **method))


def write_table(path, columns):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
    return path


def reference(learner):
    if learner.kind == "logistic":
        return LogisticRegression(C=learner.C, solver="newton-cholesky", tol=1e-12, max_iter=500)
    return SVC(kernel=learner.kernel, C=learner.C, gamma=learner.gamma or "scale", tol=1e-8)


def every_world(learner, values, outcomes, sigmas, patients, weights=None):
    """The patients' scores in each record world and each population world, by plain refitting."""
    corners = np.array(list(product(*[(-2 * sigma, 2 * sigma) if sigma else (0,) for sigma in sigmas])))
    observed = StandardScaler().fit(values)

    def scores(world, scaler):
        fitted = reference(learner).fit(scaler.transform(world), outcomes, sample_weight=weights)
        return fitted.decision_function(scaler.transform(patients))

    records = [
        scores(values + np.outer(one, corner), observed) for one in np.eye(len(values)) for corner in corners
    ]
    population = [scores(values + corner, StandardScaler().fit(values + corner)) for corner in corners]
    return np.array(records).T, np.array(population).T
