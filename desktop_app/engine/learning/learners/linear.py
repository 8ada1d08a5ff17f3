"""Penalised logistic regression, or linear regression for a continuous outcome."""

from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field, model_validator

from desktop_app.engine.learning import newton
from desktop_app.engine.learning.learners.base import BaseLearner, Effort, Examples, Positive
from desktop_app.engine.learning.scorers import Floats, LinearScorer, Scorer

MAX_STEPS = 100
WILD = 20
"""A start with a coefficient this large is worse than none."""


class Logistic(BaseLearner):
    """Minimises C × loss + penalty, as scikit-learn does. The intercept is not penalised.

    The loss is the log loss, or half the squared error.
    """

    kind: Literal["logistic"] = "logistic"
    penalty: Literal["ridge", "lasso", "elastic-net"] = "ridge"
    C: Positive | None = None
    l1_ratio: Annotated[float, Field(gt=0, lt=1)] | None = None
    gives_log_odds: ClassVar[bool] = True

    @model_validator(mode="after")
    def _ratio_is_used(self) -> "Logistic":
        if self.l1_ratio and self.penalty != "elastic-net":
            raise ValueError("only the elastic-net penalty has an 'l1_ratio'.")
        return self

    def name(self, continuous: bool = False) -> str:
        return f"{self.penalty.capitalize()} {'linear' if continuous else 'logistic'} regression"

    def grid(self, examples: Examples) -> dict[str, list[Any]]:
        if self.penalty == "ridge":
            return {"C": [10 ** (power / 2) for power in range(-6, 3)]}
        costs = [10 ** (power / 2) / examples.spread for power in range(-4, 2)]
        return {"l1_ratio": [0.8, 0.3], "C": costs} if self.penalty == "elastic-net" else {"C": costs}

    def fit(
        self, examples: Examples, start: Scorer | None = None, effort: Effort = Effort.PRECISE
    ) -> LinearScorer:
        beta = np.zeros(examples.features.shape[1] + 1)
        if isinstance(start, LinearScorer) and np.abs(start.coefficients).max() < WILD:
            beta = np.append(start.coefficients, start.intercepts)
        beta = (
            self._ridge(examples, beta) if self.penalty == "ridge" else self._sparse(examples, beta, effort)
        )
        return LinearScorer(beta[:-1, None], beta[-1:])

    def _ridge(self, examples: Examples, beta: Floats) -> Floats:
        assert self.C
        features, basis = examples.features, None
        if features.shape[1] > len(features):
            # The solution lies in the span of the rows, which is then the smaller space.
            basis, triangle = np.linalg.qr(features.T)
            features, beta = triangle.T, np.append(beta[:-1] @ basis, beta[-1])
        design = np.column_stack([features, np.ones(len(features))])
        penalties = np.append(np.full(features.shape[1], 1 / self.C), 0)
        if examples.continuous:
            weighted = design.T * examples.weights
            beta = np.linalg.solve(weighted @ design + np.diag(penalties), weighted @ examples.outcomes)
        else:
            beta = newton.solve(design, examples.outcomes, examples.weights, penalties, beta)
        return beta if basis is None else np.append(basis @ beta[:-1], beta[-1])

    def _sparse(self, examples: Examples, beta: Floats, effort: Effort) -> Floats:
        """Newton's method, where each step is a weighted elastic net."""
        features, outcomes, weights = examples.features, examples.outcomes, examples.weights
        tolerance = 1e-10 if effort is Effort.PRECISE else 1e-4
        if examples.continuous:
            return self._net(features, outcomes, weights, beta, tolerance)

        def objective(beta: Floats) -> float:
            slopes, ratio = beta[:-1], self.l1_ratio or 1.0
            penalty = ratio * np.abs(slopes).sum() + (1 - ratio) * slopes @ slopes / 2
            return newton.log_loss(features @ slopes + beta[-1], outcomes, weights) + penalty / self.C

        loss = objective(beta)
        for _ in range(MAX_STEPS):
            scores = features @ beta[:-1] + beta[-1]
            risks = newton.sigmoid(scores)
            curvature = np.maximum(risks * (1 - risks), 1e-6)
            working = scores + (outcomes - risks) / curvature
            step = self._net(features, working, weights * curvature, beta, tolerance) - beta
            while (lower := objective(beta + step)) > loss and np.abs(step).max() > 1e-12:
                step /= 2
            beta, gain, loss = beta + step, loss - lower, lower
            if gain < tolerance * (1 + loss):
                break
        return beta

    def _net(
        self, features: Floats, targets: Floats, weights: Floats, beta: Floats, tolerance: float
    ) -> Floats:
        from sklearn import config_context
        from sklearn.linear_model import enet_path

        assert self.C
        means, mean = weights @ features / weights.sum(), weights @ targets / weights.sum()
        roots = np.sqrt(weights)
        with config_context(skip_parameter_validation=True):
            _, path, _ = enet_path(
                np.asfortranarray((features - means) * roots[:, None]),
                (targets - mean) * roots,
                l1_ratio=self.l1_ratio or 1.0,
                alphas=[1 / (self.C * len(targets))],
                coef_init=beta[:-1].copy(),
                precompute=False,
                check_input=False,
                tol=tolerance,
                max_iter=5000,
            )
        return np.append(path[:, 0], mean - means @ path[:, 0])
