"""How often the default validation's 95% interval holds the true AUC, on synthetic cohorts of 120 patients.

python -m tests.benchmarks.intervals [SIMULATIONS]
"""

import sys

import numpy as np
from joblib import Parallel, delayed
from sklearn.metrics import roc_auc_score

from desktop_app.engine.learning.fitting import Method, fit
from desktop_app.engine.learning.learners.linear import Logistic
from desktop_app.engine.learning.schemes import Scheme, design
from desktop_app.engine.learning.selection import Selection
from desktop_app.engine.learning.validation import validate
from tests.cohorts import cohort_of, draw

# Predictors, the strength of their signal, and the kind of selection.
SETTINGS = [
    *((400, 0, kind) for kind in ("filter", "wrapper", "embedded", "pca")),
    (400, 1.5, "filter"),
    (5, 0, None),
    (5, 1, None),
    (5, 2.5, None),
]


def simulate(seed, predictors, strength, kind):
    cohort = cohort_of(*draw(120, predictors, seed, strength)[:2])
    method = Method((Logistic(),), kind and Selection(kind=kind))
    final = fit(cohort, method)
    found = validate(design(Scheme(), cohort), method, [final])[0].main
    values, outcomes, _ = draw(10_000, predictors, seed + 10**6, strength)
    truth = roc_auc_score(outcomes, final.score(values)) if strength else 0.5
    return found.value, truth, found.low <= truth <= found.high, found.low > truth


def main():
    seeds = range(int(sys.argv[1]) if sys.argv[1:] else 100)
    for setting in SETTINGS:
        value, truth, covered, above = np.mean(
            Parallel(-1)(delayed(simulate)(seed, *setting) for seed in seeds), 0
        )
        print(
            f"{setting}: AUC {value:.3f}, true {truth:.3f}, covered {covered:.0%}, too high {above:.0%}",
            flush=True,
        )


if __name__ == "__main__":
    main()
