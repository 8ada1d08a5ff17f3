"""The learners. A setting that is given is fixed, and one left out is tuned.

`C` and `gamma` mean what they mean in scikit-learn.
"""

from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from desktop_app.engine.learning import newton
from desktop_app.engine.learning.scorers import Floats, KernelName, KernelScorer, LinearScorer, Scorer
from desktop_app.engine.stored import Settings

Positive = Annotated[float, Field(gt=0, le=1e12)]


@dataclass(frozen=True, eq=False)
class Examples:
    """What a learner is fitted to."""

    features: Floats
    """Standardised, (rows, features)."""
    outcomes: Floats
    weights: Floats


class Logistic(Settings):
    """Ridge logistic regression. The intercept is not penalised."""

    kind: Literal["logistic"] = "logistic"
    C: Positive | None = None
    gives_log_odds: ClassVar[bool] = True

    def __str__(self) -> str:
        return "Ridge logistic regression" + (f", C {self.C:.3g}" if self.C else "")

    def candidates(self, features: int) -> list["Logistic"]:
        """The fully specified learners to tune among, simplest first."""
        return [self] if self.C else [Logistic(C=10 ** (power / 2)) for power in range(-6, 3)]

    def fit(self, examples: Examples, start: Scorer | None = None, precise: bool = True) -> LinearScorer:
        """`start` is a fit to similar examples. It changes the speed, and not the answer."""
        assert self.C
        features, basis = examples.features, None
        if features.shape[1] > len(features):
            # The solution lies in the span of the rows, which is then the smaller space.
            basis, triangle = np.linalg.qr(features.T)
            features = triangle.T
        beta = np.zeros(features.shape[1] + 1)
        if isinstance(start, LinearScorer) and basis is None:
            beta = np.append(start.coefficients, start.intercepts)
        design = np.column_stack([features, np.ones(len(features))])
        penalties = np.append(np.full(features.shape[1], 1 / self.C), 0)
        beta = newton.solve(design, examples.outcomes, examples.weights, penalties, beta)
        return LinearScorer((beta[:-1] if basis is None else basis @ beta[:-1])[:, None], beta[-1:])


class Svm(Settings):
    kind: Literal["svm"] = "svm"
    kernel: KernelName = "rbf"
    C: Positive | None = None
    gamma: Positive | None = None
    gives_log_odds: ClassVar[bool] = False

    @model_validator(mode="after")
    def _gamma_is_used(self) -> "Svm":
        if self.kernel == "linear" and self.gamma:
            raise ValueError("a linear kernel has no 'gamma'.")
        return self

    def __str__(self) -> str:
        given = "".join(f", {name} {value:.3g}" for name in ("C", "gamma") if (value := getattr(self, name)))
        return f"SVM, {'RBF' if self.kernel == 'rbf' else self.kernel} kernel{given}"

    def candidates(self, features: int) -> list["Svm"]:
        linear = self.kernel == "linear"
        costs = [self.C] if self.C else [0.01, 0.1, 1.0] if linear else [0.3, 3.0]
        gammas = [self.gamma] if self.gamma or linear else [scale / features for scale in (0.1, 0.5, 2.5)]
        return [Svm(kernel=self.kernel, C=cost, gamma=gamma) for gamma in gammas for cost in costs]

    def fit(self, examples: Examples, start: Scorer | None = None, precise: bool = True) -> Scorer:
        from sklearn.svm import SVC

        used = examples.weights > 0
        machine = SVC(kernel=self.kernel, C=self.C, gamma=self.gamma or 1.0, tol=1e-6 if precise else 1e-3)
        machine.fit(examples.features[used], examples.outcomes[used], sample_weight=examples.weights[used])
        if self.gamma is None:
            return LinearScorer(machine.coef_.T, machine.intercept_)
        return KernelScorer(machine.support_vectors_, machine.dual_coef_.T, machine.intercept_, self.gamma)


def _default_kind(given: object) -> object:
    if not isinstance(given, dict):
        return given
    names = {key: str(given[key]).lower() for key in ("kind", "kernel") if key in given}
    return {"kind": "logistic", **given, **names}


Learner = Annotated[Logistic | Svm, Field(discriminator="kind"), BeforeValidator(_default_kind)]
