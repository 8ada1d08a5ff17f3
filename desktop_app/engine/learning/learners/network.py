"""A neural network with one hidden layer."""

from dataclasses import replace
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from desktop_app.engine.learning.learners.base import BaseLearner, Effort, Examples, Positive, fit_estimator
from desktop_app.engine.learning.scorers import NetworkScorer, Scorer

STEPS = 100


class Network(BaseLearner):
    kind: Literal["network"] = "network"
    hidden: Annotated[int, Field(ge=1, le=256)] = 8
    alpha: Positive | None = None
    """The penalty on the weights, as in scikit-learn. A continuous outcome is standardised first."""
    title: ClassVar[str] = "Neural network"
    refits: ClassVar[int] = 100

    def grid(self, examples: Examples) -> dict[str, list[Any]]:
        return {"alpha": [10.0, 3.0, 0.5]}

    def fit(self, examples: Examples, start: Scorer | None = None, effort: Effort = Effort.PRECISE) -> Scorer:
        from sklearn.neural_network import MLPClassifier, MLPRegressor

        kind = MLPRegressor if examples.continuous else MLPClassifier
        network = kind(
            hidden_layer_sizes=(self.hidden,),
            activation="tanh",
            solver="lbfgs",
            alpha=self.alpha,
            max_iter=STEPS,
            random_state=0,
        )
        centre, spread = float(np.mean(examples.outcomes)) * examples.continuous, examples.spread
        fit_estimator(network, replace(examples, outcomes=(examples.outcomes - centre) / spread))
        (inner, outer), (biases, bias) = network.coefs_, network.intercepts_
        return NetworkScorer(inner[None], biases[None], spread * outer.T, centre + spread * bias)
