"""Choosing among predictors. It is part of fitting, so it is repeated within every fold."""

from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from desktop_app.engine.cohort.cohort import Cohort
from desktop_app.engine.learning.learners.base import Effort, Examples
from desktop_app.engine.learning.learners.linear import Logistic
from desktop_app.engine.learning.preparation import Preparation
from desktop_app.engine.learning.scorers import Floats
from desktop_app.engine.stored import Settings

Places = NDArray[np.intp]
EVENTS_PER_PREDICTOR = 10


class Selection(Settings):
    kind: Literal["filter", "wrapper", "embedded", "pca"]
    keep: Annotated[int, Field(ge=1)] | None = None
    """Predictors, or principal components. By default one for every ten events, and at least two."""
    score: Literal["correlation", "chi-square"] = "correlation"
    redundancy: Annotated[float, Field(gt=0, le=1)] = 0.9
    """A filter passes over a predictor that correlates more than this with one already kept."""

    def apply(self, head: Cohort, preparation: Preparation) -> Preparation:
        examples, owners = preparation.examples(head), preparation.owners
        events = len(head) if head.continuous else min(head.events, len(head) - head.events)
        keep = self.keep or max(2, events // EVENTS_PER_PREDICTOR)
        if self.kind == "pca":
            axes = np.linalg.svd(examples.features, full_matrices=False)[2]
            return replace(preparation, rotation=axes[:keep].T.copy())
        choose = {"filter": self._filter, "wrapper": _eliminate, "embedded": _lasso}[self.kind]
        return preparation.only(choose(examples, owners, keep))

    def _filter(self, examples: Examples, owners: Places, keep: int) -> Places:
        scores = _correlations(examples) if self.score == "correlation" else _chi_squares(examples)
        features, kept, leaders = examples.features, list[int](), list[int]()
        for feature in np.argsort(-scores, kind="stable").tolist():
            alike = np.abs(features[:, feature] @ features[:, leaders]) / len(features)
            if owners[feature] not in kept and not (alike > self.redundancy + 1e-9).any():
                kept.append(owners[feature])
                leaders.append(feature)
                if len(kept) == keep:
                    break
        return np.array(kept)


def _correlations(examples: Examples) -> Floats:
    shares = examples.weights / examples.weights.sum()
    centred = examples.features - shares @ examples.features
    outcomes = examples.outcomes - shares @ examples.outcomes
    return np.abs((shares * outcomes) @ centred) / np.sqrt(shares @ centred**2 + 1e-12)


def _chi_squares(examples: Examples) -> Floats:
    """Minus the log p-value of Pearson's test, with features cut at quartiles and outcomes at the mean."""
    from scipy.stats import chi2

    features, weights = examples.features, examples.weights / examples.weights.mean()
    high = examples.outcomes > examples.outcomes.mean()
    cuts = np.quantile(features, [0.25, 0.5, 0.75], axis=0, method="lower")
    groups = (features > cuts[:, None]).sum(axis=0)
    # Where every quartile is the highest value, it is the rare low values that form a group.
    groups = np.where(np.ptp(groups, axis=0) == 0, features < cuts[0], groups)
    sizes, events = (
        np.array([part @ (groups == at) for at in range(4)]) for part in (weights, weights * high)
    )
    rate = np.average(high, weights=weights)
    statistic = ((events - rate * sizes) ** 2 / np.maximum(sizes * rate * (1 - rate), 1e-12)).sum(axis=0)
    return -chi2.logsf(np.minimum(statistic, 1400), np.maximum((sizes > 0).sum(axis=0) - 1, 1))


def _strengths(coefficients: Floats, owners: Places) -> Floats:
    return np.bincount(owners, coefficients[:, 0] ** 2).astype(float)


def _eliminate(examples: Examples, owners: Places, keep: int) -> Places:
    """Recursive elimination around ridge regression: a third of the surplus goes in each round."""
    kept = np.unique(owners)
    while len(kept) > keep:
        used = np.isin(owners, kept)
        fitted = Logistic(C=0.1).fit(replace(examples, features=examples.features[:, used]))
        ranked = kept[np.argsort(-_strengths(fitted.coefficients, owners[used])[kept], kind="stable")]
        kept = ranked[: keep + 2 * (len(kept) - keep) // 3]
    return kept


def _lasso(examples: Examples, owners: Places, keep: int) -> Places:
    """The penalty is eased until enough predictors have entered."""
    residuals = examples.outcomes - np.average(examples.outcomes, weights=examples.weights)
    first = 1 / max(np.abs((examples.weights * residuals) @ examples.features).max(), 1e-9)
    fitted = None
    for cost in first * 1.3 ** np.arange(1, 25):
        fitted = Logistic(penalty="lasso", C=cost).fit(examples, fitted, Effort.SCREENING)
        strengths = _strengths(fitted.coefficients, owners)
        if np.count_nonzero(strengths) >= min(keep, len(strengths)):
            break
    return np.argsort(-strengths, kind="stable")[: max(1, min(keep, np.count_nonzero(strengths)))]
