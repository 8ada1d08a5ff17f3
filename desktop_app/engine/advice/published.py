"""A published model: its formula, whom it is meant for, and where it comes from."""

from hashlib import sha256
from typing import Annotated, Literal

import numpy as np
from pydantic import StringConstraints, model_validator

from desktop_app.engine.advice.formulas import (
    Coefficient,
    Factor,
    Formula,
    Inputs,
    Logistic,
    Poisson,
    Rate,
    Sigmoid,
    Sum,
)
from desktop_app.engine.dosimetry.metrics import split_predictor
from desktop_app.engine.learning.calibration import logit
from desktop_app.engine.learning.newton import sigmoid
from desktop_app.engine.stored import Settings

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]
CONVENTIONAL_GY = (1.5, 3.0)
EXTREME = 1e-6
LEVELS = {
    "A": "Level A: the parameters were read in the paper's abstract, not in the full paper.",
    "B": "Level B: the parameters were read in two agreeing secondary sources, not in the paper.",
    "own": "The parameters were entered at this clinic.",
}


def log_odds_of(risk: float) -> float:
    """Kept finite, since an LKB model gives a risk of exactly 0 at low doses."""
    return logit(min(max(risk, EXTREME), 1 - EXTREME))


class Update(Sum):
    """Local log odds: `slope` times the published ones, plus this sum."""

    slope: Coefficient = 1.0
    fitted_to: str = ""


class PublishedModel(Settings):
    name: Text
    organ: Text
    endpoint: Text
    contouring: Text
    eligibility: Text
    source: Text
    doi: str = ""
    level: Literal["A", "B", "own"] = "own"
    note: str = ""
    """What to look at when confirming it."""
    historical: bool = False
    synthetic: bool = False
    """It was updated on synthetic data."""
    fraction_gy: tuple[float, float] = CONVENTIONAL_GY
    """The prescribed doses per fraction for which it is offered."""
    formula: Formula
    update: Update | None = None

    @model_validator(mode="after")
    def _parts_agree(self) -> "PublishedModel":
        if not 0 < self.fraction_gy[0] <= self.fraction_gy[1]:
            raise ValueError("'fraction_gy' must be two rising doses, such as [1.5, 3].")
        if self.update and self.is_rate:
            raise ValueError("a rise in rate is not a risk, so it takes no 'update'.")
        return self

    @property
    def is_rate(self) -> bool:
        return isinstance(self.formula, Rate)

    @property
    def harmful(self) -> bool:
        return not isinstance(self.formula, Poisson)

    @property
    def fingerprint(self) -> str:
        """Changes with anything that a confirmation vouches for."""
        parts = {"formula", "update", "source", "endpoint", "fraction_gy"}
        vouched = self.model_dump_json(include=parts, exclude_defaults=True)
        return sha256(vouched.encode()).hexdigest()[:16]

    @property
    def factors(self) -> tuple[Factor, ...]:
        own = self.formula.factors if isinstance(self.formula, Sigmoid | Logistic) else ()
        return (*own, *(self.update.factors if self.update else ()))

    def _terms(self) -> list[str]:
        own = self.formula.terms if isinstance(self.formula, Logistic) else ()
        return [term.predictor for term in (*own, *(self.update.terms if self.update else ()))]

    def doses(self, structure: str) -> tuple[str, ...]:
        """The predictors that come from DVHs. `structure` is one of the formula's."""
        own = [] if isinstance(self.formula, Logistic) else [self.formula.dose(structure)]
        return tuple(dict.fromkeys([*own, *filter(split_predictor, self._terms())]))

    def structures(self, structure: str) -> tuple[str, ...]:
        return tuple(
            dict.fromkeys(parts[0] for parts in map(split_predictor, self.doses(structure)) if parts)
        )

    @property
    def questions(self) -> dict[str, tuple[str, ...]]:
        """The clinical values that it needs, each with its answers, or none for a number."""
        asked: dict[str, tuple[str, ...]] = {name: () for name in self._terms() if not split_predictor(name)}
        return asked | {factor.name: tuple(factor.levels) for factor in self.factors}

    def value(self, inputs: Inputs, structure: str) -> float:
        """A probability, or a rise in rate. Raises `InputError` if an input is lacking."""
        value = self.formula.value(inputs, structure)
        if self.update is None:
            return value
        return float(sigmoid(np.array(self.update.slope * log_odds_of(value) + self.update.log_odds(inputs))))

    def facts(self) -> dict[str, str]:
        low, high = self.fraction_gy
        ours = " This limit is Isodrift's, not the paper's." * (self.level != "own")
        facts = {
            "Endpoint": self.endpoint,
            "Contour": self.contouring,
            "Meant for": self.eligibility,
            "Fractions": f"{low:g} to {high:g} Gy prescribed a fraction.{ours}",
            "Formula": f"{self.formula.title}: {self.formula.written()}",
            "Source": self.source + f", doi {self.doi}" * bool(self.doi),
            "Evidence": LEVELS[self.level]
            + " A historical fit: it overstates today's risks." * self.historical,
        }
        if update := self.update:
            line = f"log odds = {update.slope:.4g} × the published ones + {update.written()}"
            facts["Local update"] = f"{line.replace('+ -', '− ')}. {update.fitted_to}".strip()
        return facts
