"""Support vector classification and regression. The settings mean what they mean in scikit-learn."""

from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from desktop_app.engine.learning.learners.base import BaseLearner, Effort, Examples, Positive, fit_estimator
from desktop_app.engine.learning.scorers import Kernel, KernelName, KernelScorer, LinearScorer, Scorer

KERNEL_TITLES = {"linear": "linear", "poly": "polynomial", "rbf": "RBF", "sigmoid": "sigmoid"}
SETTINGS = {
    "linear": (),
    "poly": ("gamma", "degree", "coef0"),
    "rbf": ("gamma",),
    "sigmoid": ("gamma", "coef0"),
}


class Svm(BaseLearner):
    kind: Literal["svm"] = "svm"
    kernel: KernelName = "rbf"
    C: Positive | None = None
    gamma: Positive | None = None
    degree: Annotated[int, Field(ge=1, le=6)] | None = None
    coef0: float | None = None
    epsilon: Annotated[float, Field(ge=0)] | None = None
    """For a continuous outcome, in its unit: errors below this cost nothing."""

    @model_validator(mode="after")
    def _settings_are_used(self) -> "Svm":
        for name in set(SETTINGS["poly"]) - set(SETTINGS[self.kernel]):
            if getattr(self, name) is not None:
                raise ValueError(f"the {self.kernel} kernel has no '{name}'.")
        return self

    def name(self, continuous: bool = False) -> str:
        return f"{'Support vector regression' if continuous else 'SVM'}, {KERNEL_TITLES[self.kernel]} kernel"

    def grid(self, examples: Examples) -> dict[str, list[Any]]:
        costs = [0.01, 0.1, 1.0] if self.kernel == "linear" else [0.3, 3.0]
        widths = [0.1, 0.5, 2.5] if self.kernel == "rbf" else [0.1, 0.5]
        own: dict[str, list[Any]] = {
            "gamma": [width / examples.features.shape[1] for width in widths],
            "degree": [2, 3],
            "coef0": [float(self.kernel == "poly")],
        }
        grid = {name: own[name] for name in SETTINGS[self.kernel]}
        grid["C"] = [cost * examples.spread for cost in costs]
        return grid | ({"epsilon": [0.1 * examples.spread]} if examples.continuous else {})

    def kernel_function(self) -> Kernel:
        return Kernel(self.kernel, self.gamma or 1.0, self.degree or 1, self.coef0 or 0.0)

    def fit(self, examples: Examples, start: Scorer | None = None, effort: Effort = Effort.PRECISE) -> Scorer:
        from sklearn.svm import SVC, SVR

        kernel = self.kernel_function()
        machine = SVR(epsilon=self.epsilon) if examples.continuous else SVC()
        machine.set_params(kernel=kernel.name, gamma=kernel.gamma, degree=kernel.degree, coef0=kernel.coef0)
        fit_estimator(machine.set_params(C=self.C, tol=1e-6 if effort is Effort.PRECISE else 1e-3), examples)
        if self.kernel == "linear":
            return LinearScorer(machine.coef_.T.copy(), machine.intercept_)
        return KernelScorer(machine.support_vectors_, machine.dual_coef_.T, machine.intercept_, kernel)
