"""How far each predictor may have drifted: a recorded value v lies, today, within v ± 2σ."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from desktop_app.engine.cohort.predictors import Predictor
from desktop_app.engine.cohort.table import by_key
from desktop_app.engine.findings import Finding, info, warning
from desktop_app.engine.learning.scorers import Floats
from desktop_app.engine.spelling import key, listed

REACH = 2.0
ASSUMED_SDS = 0.1


@dataclass(frozen=True)
class Sigma:
    value: float
    """In the predictor's coded unit."""
    source: Literal["typed", "assumed", "does not drift"]


def choose_sigmas(
    predictors: Sequence[Predictor], typed: Mapping[str, float]
) -> tuple[tuple[Sigma, ...], list[Finding]]:
    given, sigmas, findings = by_key(typed), [], []
    for predictor in predictors:
        value = given.get(key(predictor.name))
        if not predictor.continuous:
            sigmas.append(Sigma(0.0, "does not drift"))
            if value:
                cause = "Its σ is not used, since categorical and two-valued predictors do not drift."
                findings.append(warning(predictor.name, cause))
        elif value is None:
            sigmas.append(Sigma(ASSUMED_SDS * predictor.sd, "assumed"))
        else:
            sigmas.append(Sigma(value, "typed"))
            if value > predictor.sd:
                cause = f"Its σ of {value:g} is larger than the cohort's whole SD of {predictor.sd:.3g}."
                unit = "The σ of a log predictor is in ln(1 + x)." if predictor.log else "Check its unit."
                findings.append(warning(predictor.name, cause, unit))
    if assumed := [p.name for p, sigma in zip(predictors, sigmas, strict=True) if sigma.source == "assumed"]:
        cause = f"It is assumed to be {ASSUMED_SDS:g} SD for {listed(assumed)}."
        findings.append(info("σ", cause, "Give it where you know how far the measure may have moved."))
    return tuple(sigmas), findings


@dataclass(frozen=True, eq=False)
class Box:
    """The S ways in which values drift. A point of the box is S numbers from -1 to 1, and a corner is all ±1."""

    moves: Floats
    """What +2σ along each adds to the coded values, (S, predictors)."""

    @classmethod
    def of(cls, sigmas: Sequence[Sigma], together: bool = False) -> "Box":
        """Each predictor drifts on its own, except the doses of a dose-response formula, which go `together`."""
        reach = REACH * np.array([sigma.value for sigma in sigmas])
        if together and reach.any():
            return cls(reach[None])
        return cls((np.flatnonzero(reach)[:, None] == np.arange(len(reach))) * reach)

    @property
    def size(self) -> int:
        return len(self.moves)


def all_corners(size: int) -> Floats:
    return 2.0 * (np.arange(2**size)[:, None] >> np.arange(size) & 1) - 1


def random_corners(size: int, count: int, random: np.random.Generator) -> Floats:
    return random.choice([-1.0, 1.0], (count, size))
