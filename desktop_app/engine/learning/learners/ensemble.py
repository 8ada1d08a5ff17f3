"""An ensemble of locally connected networks on dose-surface maps, after Buettner et al., PMB 2009;54:5139."""

from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from desktop_app.engine.learning.learners.base import BaseLearner, Effort, Examples
from desktop_app.engine.learning.newton import sigmoid
from desktop_app.engine.learning.scorers import EnsembleScorer, Floats, Scorer, with_constant
from desktop_app.engine.learning.wiring import Wiring, wire

STEPS, RATE = 40, 0.04
PENALTY = 1.0
"""On the squared weights, as 1 / C is in ridge regression."""
SEEN = 2 / 3
"""The share of the patients that each member learns from."""
AT_ONCE = 64
"""Members whose weights fit the processor's cache together."""
SCREENING_MEMBERS = 32
JUDGES = 4
"""The expert ensemble holds out one patient in so many, to judge its members."""


class Ensemble(BaseLearner):
    kind: Literal["ensemble"] = "ensemble"
    members: Annotated[int, Field(ge=1, le=2000)] = 250
    weights: Literal["individual", "shared"] = "individual"
    combine: Literal["plain", "expert"] = "plain"
    refits: ClassVar[int] = 40
    worlds: ClassVar[int] = 16

    def name(self, continuous: bool = False) -> str:
        return (
            f"{'Expert network' if self.combine == 'expert' else 'Network'} ensemble, {self.weights} weights"
        )

    def grid(self, examples: Examples) -> dict[str, list[Any]]:
        return {}

    def fit(self, examples: Examples, start: Scorer | None = None, effort: Effort = Effort.PRECISE) -> Scorer:
        wiring = wire([name for name, _, _ in examples.origins], self.weights == "shared")
        count = min(self.members, SCREENING_MEMBERS) if effort is Effort.SCREENING else self.members
        random, rows = np.random.default_rng(0), len(examples.outcomes)
        judging = np.argsort(np.lexsort((random.random(rows), examples.outcomes))) % JUDGES == 0
        judging &= self.combine == "expert"
        shares = (random.random((rows, count)) < SEEN) * (examples.weights * ~judging)[:, None]
        first = random.normal(size=(len(fan_ins := wiring.fan_ins()), count)) / np.sqrt(fan_ins)[:, None]
        inputs = with_constant(examples.features)
        trained = train_members(wiring, inputs, examples.outcomes, shares, first)
        if judging.any():
            trained = trained[:, _experts(wiring, trained, examples, judging)]
        return EnsembleScorer(wiring, trained, np.array([trained.shape[1]]))


def train_members(
    wiring: Wiring,
    inputs: np.ndarray,
    outcomes: Floats,
    shares: Floats,
    first: Floats,
    at_once: int = AT_ONCE,
) -> np.ndarray:
    """By Adam (Kingma and Ba 2015), on all of each member's patients at every step."""
    from desktop_app.engine.learning.network_kernels import gradient

    trained, targets = [], outcomes.astype(np.float32)
    for start in range(0, first.shape[1], at_once):
        weights, own = (
            np.array(each[:, start : start + at_once], np.float32, order="C") for each in (first, shares)
        )
        mean, square = np.zeros_like(weights), np.zeros_like(weights)
        for step in range(1, STEPS + 1):
            slope = gradient(inputs, *wiring.edges, weights, targets, own) + PENALTY * weights
            mean += 0.2 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            weights -= RATE * (1 - 0.99**step) ** 0.5 / (1 - 0.8**step) * mean / (np.sqrt(square) + 1e-8)
        trained.append(weights)
    return np.hstack(trained)


def _experts(wiring: Wiring, trained: np.ndarray, examples: Examples, judging: np.ndarray) -> list[int]:
    """From the best on, a member is admitted if it lowers the Brier score on the judging patients."""
    alone = EnsembleScorer(wiring, trained, np.ones(trained.shape[1], int))
    errors = sigmoid(alone.score(examples.features[judging])).T - examples.outcomes[judging]
    weights = examples.weights[judging]
    best, *others = np.argsort(errors**2 @ weights).tolist()
    admitted = [best]
    for member in others:
        before, after = (errors[each].mean(axis=0) ** 2 @ weights for each in (admitted, [*admitted, member]))
        admitted += [member] * bool(after < before)
    return admitted
