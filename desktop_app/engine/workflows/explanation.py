"""Why a model gives the risks that it gives."""

from dataclasses import dataclass

import numpy as np

from desktop_app.engine.learning.fitting import normalised
from desktop_app.engine.learning.held_out import Estimate
from desktop_app.engine.learning.preparation import NUMBER
from desktop_app.engine.learning.scorers import Floats, LinearScorer, LkbScorer
from desktop_app.engine.spatial.names import SIDE, whole_maps
from desktop_app.engine.spelling import percent
from desktop_app.engine.study.model import Model

MOST_BACKGROUND_ROWS = 300
GRID = 25


@dataclass(frozen=True)
class Driver:
    name: str
    risk_change: float
    """Against the same patient with this predictor at the cohort's mean."""
    standing: str


def drivers(model: Model, values: Floats, label: int, most: int) -> list[Driver]:
    predictors, risks = model.cohort.predictors, []
    groups, named = np.zeros((len(model.groups) + 1, len(predictors)), bool), list(model.groups.items())
    for group, (_, places) in zip(groups, named, strict=False):
        group[places] = True
    for fit in model.fits:
        # Features are standardised, so the cohort's mean is 0. The last row averages nothing.
        averaged = fit.preparation.standardised(values[None]) * ~groups[:, fit.preparation.owners]
        risks.append(fit.calibration.risk(fit.scorer.score(fit.preparation.rotated(averaged))[:, 0]))
    own = normalised(np.column_stack(risks), model.cohort)[:, label]
    changes, found = own[-1] - own[:-1], []
    for at in np.argsort(-np.abs(changes), kind="stable")[:most]:
        name, places = named[at]
        others, value = model.cohort.values[:, places].mean(axis=1), values[places].mean()
        others = others[~np.isnan(others)] if not np.isnan(others).all() else others
        if predictors[places[0]].choices():
            standing = f"like {percent(np.mean(others == value), 0)}"
        else:
            standing = f"above {percent(np.mean(others < value), 0)}"
        found.append(Driver(name, float(changes[at]), standing))
    return found


def reliance(model: Model, label: int = 0) -> dict[str, Floats]:
    """For each whole map, the mean change in risk when a patch of 3 × 3 cells has one SD more dose."""
    rows, found = model.cohort.values[:MOST_BACKGROUND_ROWS], {}
    sds, own = np.array([each.sd for each in model.cohort.predictors]), model.risks(rows)[:, label]
    for name, places in whole_maps([each.name for each in model.cohort.predictors]).items():
        patches = np.reshape(places, (SIDE // 3, 3, SIDE // 3, 3)).swapaxes(1, 2).reshape(-1, 9)
        raised = (rows + sds * np.isin(np.arange(len(sds)), patch) for patch in patches)
        found[name] = np.reshape(
            [np.mean(model.risks(each)[:, label] - own) for each in raised], (SIDE // 3, -1)
        )
    return found


def _estimate(value: float, samples: Floats) -> Estimate:
    return Estimate.of(np.append(value, samples)[None])


def coefficients(model: Model, label: int = 0) -> dict[str, Estimate]:
    """A linear model's log odds, or values, as an intercept and a term for each coded unit or category.

    Categories are set against the first. Other models have none.
    """
    fit, refits = model.fits[label], model.refits[label]
    if not (isinstance(fit.scorer, LinearScorer) and isinstance(refits.scorer, LinearScorer)):
        return {}
    preparation, slopes = fit.preparation, np.append(fit.calibration.slope, refits.slopes)
    weights = np.hstack([fit.scorer.coefficients, refits.scorer.coefficients]) * slopes
    weights = (
        weights if preparation.rotation is None else preparation.rotation @ weights
    ) / preparation.scales[:, None]
    intercepts = (
        np.append(fit.scorer.intercepts, refits.scorer.intercepts) * slopes - preparation.means @ weights
    )
    terms = {"Intercept": intercepts + np.append(fit.calibration.intercept, refits.intercepts)}
    first = dict(
        zip(preparation.owners[preparation.levels == 0], weights[preparation.levels == 0], strict=True)
    )
    for owner, level, weight in zip(preparation.owners, preparation.levels, weights, strict=True):
        predictor = model.cohort.predictors[owner]
        if level == NUMBER:
            terms[f"ln(1 + {predictor.name})" if predictor.log else predictor.name] = weight
        elif level == 0:
            terms["Intercept"] = terms["Intercept"] + weight
        else:
            terms[f"{predictor.name}: {predictor.levels[level]} against {predictor.levels[0]}"] = (
                weight - first.get(owner, 0)
            )
    return {name: _estimate(values[0], values[1:]) for name, values in terms.items()}


def odds_ratios(model: Model, label: int = 0) -> dict[str, Estimate]:
    terms = [] if model.cohort.continuous else list(coefficients(model, label).items())[1:]
    return {
        name: Estimate(*np.exp(np.clip([e.value, e.low, e.high], -700, 700)).tolist()) for name, e in terms
    }


def lkb_parameters(model: Model, label: int = 0) -> dict[str, Estimate]:
    scorer, refits = model.fits[label].scorer, model.refits[label].scorer
    if not (isinstance(scorer, LkbScorer) and isinstance(refits, LkbScorer)):
        return {}
    return {name: _estimate(own[0], refits.parameters()[name]) for name, own in scorer.parameters().items()}


def partial_dependence(model: Model, place: int, label: int = 0) -> tuple[Floats, Floats]:
    """Coded values of one predictor, and the cohort's mean risk if every patient had each."""
    column = model.cohort.values[:, place]
    grid = np.unique(column[~np.isnan(column)])
    if model.cohort.predictors[place].continuous:
        grid = np.linspace(np.nanpercentile(column, 2), np.nanpercentile(column, 98), GRID)
    rows = model.cohort.rows(np.arange(min(len(column), MOST_BACKGROUND_ROWS)))
    changed = (np.where(np.arange(rows.values.shape[1]) == place, value, rows.values) for value in grid)
    return grid, np.array([np.average(model.risks(each)[:, label], weights=rows.weights) for each in changed])
