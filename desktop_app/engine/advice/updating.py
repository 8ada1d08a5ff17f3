"""A published model tested on a local cohort, and the ways of updating it, each cross-validated.

The cohort's first predictor is the published log odds. Any others may enter the shrunk model.
"""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from desktop_app.engine.advice.formulas import Factor, Term
from desktop_app.engine.advice.published import PublishedModel, Update
from desktop_app.engine.cohort.cohort import Cohort
from desktop_app.engine.cohort.predictors import REFUSAL_SDS
from desktop_app.engine.errors import InputError
from desktop_app.engine.learning import newton
from desktop_app.engine.learning.held_out import Estimate, HeldOut
from desktop_app.engine.learning.preparation import NUMBER, Preparation
from desktop_app.engine.learning.resampling import held_out
from desktop_app.engine.learning.scorers import Floats
from desktop_app.engine.progress import SILENT, Progress

REPEATS = 4
PENALTIES = (1000.0, 100.0, 30.0, 10.0, 3.0, 1.0, 0.3)
SLIGHT = 0.01
"""The penalty that keeps a slope finite where the published risks part the classes."""


class Way(StrEnum):
    PUBLISHED = "published"
    INTERCEPT = "intercept"
    SLOPE = "slope"
    SHRUNK = "shrunk"
    ALONE = "alone"


TITLES = {
    Way.PUBLISHED: "As published",
    Way.INTERCEPT: "New intercept",
    Way.SLOPE: "New intercept and slope",
    Way.SHRUNK: "Local model, shrunk toward it",
    Way.ALONE: "Local model, not shrunk toward it",
}
UPDATES = (Way.INTERCEPT, Way.SLOPE, Way.SHRUNK)


@dataclass(frozen=True, eq=False)
class Line:
    preparation: Preparation
    beta: Floats
    """Of the standardised features, and then the intercept."""
    prior: float
    """1 if they add to the published log odds, and otherwise 0."""

    def log_odds(self, values: Floats) -> Floats:
        return self.preparation.apply(values) @ self.beta[:-1] + self.beta[-1] + self.prior * values[:, 0]


def fit_way(cohort: Cohort, way: Way) -> Line:
    if way not in (Way.SHRUNK, Way.ALONE):
        return _solve(cohort, way, SLIGHT)
    losses = np.zeros(len(PENALTIES))
    for held in held_out(cohort, seed=1000):
        seen, unseen = cohort.rows(~held), cohort.rows(held)
        scores = [_solve(seen, way, penalty).log_odds(unseen.values) for penalty in PENALTIES]
        losses += [newton.log_loss(each, unseen.outcomes, unseen.weights) for each in scores]
    return _solve(cohort, way, PENALTIES[losses.argmin()])


def _solve(cohort: Cohort, way: Way, penalty: float) -> Line:
    preparation = Preparation.fit(cohort)
    design = np.column_stack([preparation.apply(cohort.values), np.ones(len(cohort))])
    beta, prior = np.zeros(design.shape[1]), float(way is not Way.ALONE)
    free = {Way.PUBLISHED: [], Way.INTERCEPT: [-1], Way.SLOPE: [0, -1]}.get(way, list(range(len(beta))))
    if free:
        penalties = np.append(np.full(len(free) - 1, penalty), penalty * (way is Way.SHRUNK))
        offset = prior * cohort.values[:, 0]
        beta[free] = newton.solve(
            design[:, free], cohort.outcomes, cohort.weights, penalties, beta[free], offset
        )
    return Line(preparation, beta, prior)


@dataclass(frozen=True, eq=False)
class Trial:
    way: Way
    held: HeldOut
    estimates: dict[str, Estimate]
    gain: Estimate
    """How far the Brier score falls below that of the model as published, on the same resamples."""
    line: Line
    """Fitted to the whole cohort."""

    @property
    def verdict(self) -> str:
        if self.way is Way.PUBLISHED:
            return ""
        return "helped" if self.gain.low > 0 else "did worse" if self.gain.high < 0 else "no clear gain"


def try_ways(cohort: Cohort, progress: Progress = SILENT) -> dict[Way, Trial]:
    """Every update is fitted, and its penalty tuned, without the patients whom it is tested on."""
    splits = [held_out(cohort, seed) for seed in range(REPEATS)]
    folds, testing = np.array([np.argmax(split, axis=0) for split in splits]), cohort.columns([])
    trials, briers = {}, {}
    for way in progress.over(list(Way), "validating"):
        risks = np.empty(folds.shape)
        for row, split in zip(risks, splits, strict=True):
            for held in split:
                progress.check()
                row[held] = newton.sigmoid(fit_way(cohort.rows(~held), way).log_odds(cohort.values[held]))
        tested = HeldOut(risks[..., None], folds * (way is not Way.PUBLISHED), testing)
        measured = tested.measured(0)
        briers[way] = measured["brier"]
        estimates = {name: Estimate.of(values) for name, values in measured.items()}
        gain = Estimate.of(briers[Way.PUBLISHED] - briers[way])
        trials[way] = Trial(way, tested, estimates, gain, fit_way(cohort, way))
    return trials


def as_update(model: PublishedModel, cohort: Cohort, line: Line, fitted_to: str) -> Update:
    """The line in the predictors' own units, on top of any update that the model has."""
    preparation, slopes = line.preparation, line.beta[:-1] / line.preparation.scales
    slope, terms, factors = float(line.prior + slopes[0]), [], []
    if slope <= 0:
        cause = (
            "In this cohort the risk does not rise with the published one, "
            "so the update would invert the dose-response."
        )
        raise InputError(model.name, cause, "Keep the model as published, or update only its intercept.")
    for owner, predictor in list(enumerate(cohort.predictors))[1:]:
        own = preparation.owners == owner
        added = dict(zip(preparation.levels[own].tolist(), slopes[own].tolist(), strict=True))
        if choices := predictor.choices():
            ends = (predictor.low, predictor.high)
            odds = [
                added[NUMBER] * ends[at] if NUMBER in added else added.get(at, 0)
                for at in range(len(choices))
            ]
            if len(choices) > 1:
                factors.append(Factor(name=predictor.name, levels=dict(zip(choices, odds, strict=True))))
        elif predictor.sd:
            reach = REFUSAL_SDS * predictor.sd
            limits = predictor.uncoded(predictor.low - reach), predictor.uncoded(predictor.high + reach)
            term = Term(predictor=predictor.name, coefficient=added[NUMBER], limits=limits)
            terms.append(term.model_copy(update={"form": "log"}) if predictor.log else term)
    old = model.update or Update()
    terms += [term.model_copy(update={"coefficient": slope * term.coefficient}) for term in old.terms]
    factors += [
        Factor(name=f.name, levels={n: slope * odds for n, odds in f.levels.items()}) for f in old.factors
    ]
    return Update(
        slope=slope * old.slope,
        intercept=float(line.beta[-1] - slopes @ preparation.means + slope * old.intercept),
        terms=tuple(terms),
        factors=tuple(factors),
        fitted_to=f"{old.fitted_to} {fitted_to}".strip(),
    )
