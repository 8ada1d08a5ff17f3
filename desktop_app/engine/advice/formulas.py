"""The dose-response formulas of published models."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from statistics import NormalDist
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field, model_validator

from desktop_app.engine.cohort import numbers
from desktop_app.engine.cohort.column import Cell, category_key, text_of
from desktop_app.engine.cohort.table import by_key
from desktop_app.engine.dosimetry.dvh import Dvh
from desktop_app.engine.dosimetry.metrics import Kind, Metric, evaluate, split_predictor
from desktop_app.engine.dosimetry.radiobiology import Basis, Scale
from desktop_app.engine.errors import InputError
from desktop_app.engine.learning.newton import sigmoid
from desktop_app.engine.spelling import key, listed
from desktop_app.engine.stored import Names, Settings

MOST_GY = 300
"""It catches a dose that was typed in cGy."""
Gray = Annotated[float, Field(gt=0, le=MOST_GY)]
Slope = Annotated[float, Field(gt=0, le=50)]
Coefficient = Annotated[float, Field(ge=-1000, le=1000)]


@dataclass(frozen=True)
class Inputs:
    """One patient. A predictor `<structure> <metric>` comes from the DVHs, if they hold its structure."""

    dvhs: Mapping[str, Dvh]
    given: Mapping[str, Cell]

    def text(self, name: str) -> str:
        text = text_of(by_key(self.given).get(key(name), "")).strip()
        if not text:
            raise InputError(name, f"It needs '{name}'.")
        return text

    def number(self, name: str) -> float:
        parts = split_predictor(name)
        if parts and parts[0] in self.dvhs:
            reading = evaluate(parts[1], self.dvhs[parts[0]])
            if reading.value is None:
                raise InputError(name, reading.findings[0].cause, reading.findings[0].remedy)
            return reading.value
        number = numbers.typed(text := self.text(name))
        if number is None:
            raise InputError(name, f"'{text}' cannot be read as a value of '{name}'.")
        if parts and parts[1].unit == "Gy" and not 0 <= number <= MOST_GY:
            raise InputError(name, f"'{name}' is not from 0 to {MOST_GY} Gy.", "Check its unit.")
        return number

    def bins(self, structure: str, basis: Basis | None) -> tuple[np.ndarray, np.ndarray]:
        """Doses in Gy, and the share of the structure that has each."""
        if structure not in self.dvhs:
            raise InputError(structure, "This formula needs the whole DVH.", "Open the patients' DICOM.")
        dose_gy, volume_cc = self.dvhs[structure].in_basis(basis).curve.bins()
        return dose_gy[volume_cc > 0], volume_cc[volume_cc > 0] / volume_cc[volume_cc > 0].sum()


class Term(Settings):
    predictor: Annotated[str, Field(min_length=1)]
    coefficient: Coefficient
    form: Literal["plain", "root", "log"] = "plain"
    """The value itself, its square root, or ln(1 + value)."""
    limits: tuple[float, float] = (-1e12, 1e12)
    """A value beyond these is refused."""

    def log_odds(self, inputs: Inputs) -> float:
        value, (low, high) = inputs.number(self.predictor), self.limits
        low = low if self.form == "plain" else max(low, 0)
        if not low <= value <= high:
            cause = f"'{self.predictor}' is {value:g}, and the model takes {low:.4g} to {high:.4g}."
            raise InputError(self.predictor, cause, "Check the value and its unit.")
        return self.coefficient * {"plain": float, "root": math.sqrt, "log": math.log1p}[self.form](value)

    def written(self) -> str:
        shape = {"plain": "{}", "root": "√({})", "log": "ln(1 + {})"}[self.form]
        return (
            f"{'−' if self.coefficient < 0 else '+'} {abs(self.coefficient):.5g} × "
            f"{shape.format(self.predictor)}"
        )


class Factor(Settings):
    name: Annotated[str, Field(min_length=1)]
    levels: Annotated[dict[str, Coefficient], Field(min_length=2)]
    """What each answer adds to the log odds."""

    def log_odds(self, inputs: Inputs) -> float:
        answer = inputs.text(self.name)
        for level, log_odds in self.levels.items():
            if category_key(level) == category_key(answer):
                return log_odds
        cause = f"'{answer}' is not an answer to '{self.name}'."
        raise InputError(self.name, cause, f"Its answers are {listed(self.levels, 12)}.")


class Sum(Settings):
    """Log odds that are linear in their terms."""

    intercept: Coefficient = 0.0
    terms: tuple[Term, ...] = ()
    factors: tuple[Factor, ...] = ()

    def log_odds(self, inputs: Inputs) -> float:
        parts: tuple[Term | Factor, ...] = (*self.terms, *self.factors)
        return self.intercept + sum(part.log_odds(inputs) for part in parts)

    def written(self) -> str:
        factors = [
            f"; {each.name}: " + ", ".join(f"{level} {odds:+.4g}" for level, odds in each.levels.items())
            for each in self.factors
        ]
        return " ".join([f"{self.intercept:.5g}", *(term.written() for term in self.terms)]) + "".join(
            factors
        )


class OfOneOrgan(Settings):
    structures: Annotated[Names, Field(min_length=1)]
    """It gives a result for each of these."""
    alpha_beta_gy: Annotated[float, Field(gt=0, le=100)] | None = None
    """Each dose bin is converted to EQD2 with this. Without it the dose is physical."""

    @property
    def basis(self) -> Basis | None:
        return Basis(Scale.EQD2, self.alpha_beta_gy) if self.alpha_beta_gy else None

    def dose(self, structure: str) -> str:
        """The predictor that sums up the structure's dose."""
        return f"{structure} {Metric(Kind.MEAN, 'Gy', basis=self.basis)}"

    def _on(self, parameters: str) -> str:
        basis = f"EQD2 of each dose bin, α/β {self.alpha_beta_gy:g} Gy" if self.basis else "physical dose"
        return f"{parameters}; {basis}"


class Lkb(OfOneOrgan):
    """Φ((gEUD − TD50) / (m TD50)), where gEUD = (Σ v D^(1/n))^n."""

    kind: Literal["lkb"] = "lkb"
    n: Annotated[float, Field(ge=0.005, le=10)]
    m: Annotated[float, Field(gt=0, le=5)]
    td50_gy: Gray
    title: ClassVar[str] = "Lyman-Kutcher-Burman"

    def dose(self, structure: str) -> str:
        geud = Metric(Kind.GEUD, "Gy", round(1 / self.n, 4), basis=self.basis)
        return super().dose(structure) if self.n == 1 else f"{structure} {geud}"

    def value(self, inputs: Inputs, structure: str) -> float:
        return NormalDist(self.td50_gy, self.m * self.td50_gy).cdf(inputs.number(self.dose(structure)))

    def written(self) -> str:
        return self._on(f"n {self.n:g}, m {self.m:g}, TD50 {self.td50_gy:g} Gy")


class Sigmoid(OfOneOrgan):
    """Log odds of 4 γ50 (D / D50 − 1) in the mean dose, plus those of any risk factors."""

    kind: Literal["mean-dose"] = "mean-dose"
    d50_gy: Gray
    gamma50: Slope
    factors: tuple[Factor, ...] = ()
    title: ClassVar[str] = "Logistic in the mean dose"

    def value(self, inputs: Inputs, structure: str) -> float:
        log_odds = 4 * self.gamma50 * (inputs.number(self.dose(structure)) / self.d50_gy - 1)
        return float(sigmoid(np.array(log_odds + sum(each.log_odds(inputs) for each in self.factors))))

    def written(self) -> str:
        ratios = "".join(
            f"; odds ratio for {each.name}: "
            + ", ".join(f"{level} {math.exp(odds):.3g}" for level, odds in each.levels.items() if odds)
            for each in self.factors
        )
        return self._on(f"D50 {self.d50_gy:g} Gy, γ50 {self.gamma50:g}") + ratios


class Seriality(OfOneOrgan):
    """(1 − Π (1 − P(D)^s)^v)^(1/s), where P(D) = 2^(−exp(e γ (1 − D / D50)))."""

    kind: Literal["seriality"] = "seriality"
    d50_gy: Gray
    gamma: Slope
    s: Annotated[float, Field(gt=0, le=100)]
    title: ClassVar[str] = "Relative seriality"

    def value(self, inputs: Inputs, structure: str) -> float:
        dose_gy, shares = inputs.bins(structure, self.basis)
        hits = self.s * math.log(2) * np.exp(math.e * self.gamma * (1 - dose_gy / self.d50_gy))
        # ln(1 − e^−hits), in the form that keeps its digits on each side.
        spared = np.where(
            hits < 1, np.log(-np.expm1(-hits.clip(1e-300))), np.log1p(-np.exp(-hits.clip(1, 700)))
        )
        return float((-math.expm1(shares @ spared)) ** (1 / self.s))

    def written(self) -> str:
        return self._on(f"D50 {self.d50_gy:g} Gy, γ {self.gamma:g}, s {self.s:g}")


class Poisson(OfOneOrgan):
    """The probability of tumour control, 0.5^(Σ v exp(2 γ50 (1 − D / TCD50) / ln 2))."""

    kind: Literal["poisson"] = "poisson"
    tcd50_gy: Gray
    gamma50: Slope
    title: ClassVar[str] = "Poisson tumour control"

    def value(self, inputs: Inputs, structure: str) -> float:
        dose_gy, shares = inputs.bins(structure, self.basis)
        return float(0.5 ** (shares @ np.exp(2 * self.gamma50 * (1 - dose_gy / self.tcd50_gy) / math.log(2))))

    def written(self) -> str:
        return self._on(f"TCD50 {self.tcd50_gy:g} Gy, γ50 {self.gamma50:g}")


class Rate(OfOneOrgan):
    """The share by which a rate of events rises, in step with the mean dose. It is not a risk."""

    kind: Literal["rate"] = "rate"
    percent_per_gy: Annotated[float, Field(gt=0, le=1000)]
    interval: tuple[float, float] | None = None
    title: ClassVar[str] = "Rise in rate with the mean dose"

    def value(self, inputs: Inputs, structure: str) -> float:
        return self.percent_per_gy / 100 * inputs.number(self.dose(structure))

    def written(self) -> str:
        interval = " (95% interval {:g} to {:g})".format(*self.interval) if self.interval else ""
        return self._on(f"{self.percent_per_gy:g}% per Gy{interval}")


class Logistic(Sum):
    kind: Literal["logistic"] = "logistic"
    title: ClassVar[str] = "Logistic in several terms"
    structures: ClassVar[tuple[str, ...]] = ("",)

    @model_validator(mode="after")
    def _has_a_dose(self) -> "Logistic":
        if not any(split_predictor(term.predictor) for term in self.terms):
            raise ValueError("one of the 'terms' must be a dose, named like 'Parotid_L Mean[Gy]'.")
        return self

    def value(self, inputs: Inputs, structure: str) -> float:
        return float(sigmoid(np.array(self.log_odds(inputs))))

    def written(self) -> str:
        return f"log odds = {super().written()}"


KINDS = (Lkb, Sigmoid, Logistic, Seriality, Poisson, Rate)
Formula = Annotated[Lkb | Sigmoid | Logistic | Seriality | Poisson | Rate, Field(discriminator="kind")]
