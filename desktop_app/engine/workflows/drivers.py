"""Which predictors drive a patient's risk, and where the patient lies in the cohort."""

from dataclasses import dataclass

import numpy as np

from desktop_app.engine.learning.scorers import Floats
from desktop_app.engine.spelling import percent
from desktop_app.engine.study.model import Model


@dataclass(frozen=True)
class Driver:
    name: str
    risk_change: float
    """Against the same patient with this predictor at the cohort's mean."""
    standing: str


def drivers(model: Model, values: Floats, most: int) -> list[Driver]:
    fit, predictors = model.fit, model.cohort.predictors
    features = fit.preparation.apply(values[None])
    # Features are standardised, so the cohort's mean is 0.
    averaged = features * (np.arange(len(predictors))[:, None] != fit.preparation.owners)
    changes = fit.risk(values[None])[0] - fit.calibration.risk(fit.scorer.score(averaged)[:, 0])
    found = []
    for place in np.argsort(-np.abs(changes), kind="stable")[:most]:
        others = model.cohort.values[:, place]
        others = others[~np.isnan(others)]
        if predictors[place].choices():
            standing = f"like {percent(np.mean(others == values[place]), 0)}"
        else:
            standing = f"above {percent(np.mean(others < values[place]), 0)}"
        found.append(Driver(predictors[place].name, float(changes[place]), standing))
    return found
