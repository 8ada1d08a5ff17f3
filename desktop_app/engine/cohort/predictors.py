"""One input of a model: its kind, its spread in the cohort, and which values it accepts.

A predictor's *coded* value is what a model works on: the number itself, ln(1 + x) for a log predictor, or the
place of a category among the levels.
"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from desktop_app.engine.cohort import numbers
from desktop_app.engine.cohort.column import Cell, category_key, text_of
from desktop_app.engine.errors import InputError
from desktop_app.engine.findings import Finding, warning
from desktop_app.engine.spelling import listed

Source = Literal["table", "dicom"]
NOT_RECORDED = "(not recorded)"
REFUSAL_SDS = 3.0
MAX_LEVELS = 50


@dataclass(frozen=True)
class Predictor:
    name: str
    source: Source = "table"
    levels: tuple[str, ...] = ()
    """The categories, or none for a number."""
    log: bool = False
    two_valued: bool = False
    low: float = 0.0
    high: float = 0.0
    sd: float = 0.0
    """`low`, `high` and `sd` describe the cohort's coded values."""

    @property
    def continuous(self) -> bool:
        return not self.levels and not self.two_valued and self.sd > 0

    def uncoded(self, coded: float) -> float:
        return math.expm1(coded) if self.log else coded

    def show(self, coded: float) -> str:
        if self.levels:
            return self.levels[int(coded)]
        return np.format_float_positional(self.uncoded(coded), 4, unique=False, fractional=False, trim="-")

    def choices(self) -> tuple[str, ...]:
        """The only values that it accepts, if it is not continuous."""
        if self.two_valued:
            return tuple(numbers.spell(self.uncoded(end)) for end in (self.low, self.high))
        return self.levels

    def code(self, value: Cell | None) -> tuple[float, Finding | None]:
        """A new patient's coded value, with any caveat. `None` was never given; empty text was left blank."""
        if value is None or (value == "" and NOT_RECORDED not in self.levels):
            raise InputError(self.name, "It has no value.", "The model needs every one of its predictors.")
        text = text_of(value) or NOT_RECORDED
        if choices := self.choices():
            keys = [category_key(choice) for choice in choices]
            if category_key(text) not in keys:
                cause = f"'{text}' was never seen in the cohort."
                raise InputError(self.name, cause, f"Its values are {listed(choices, 12)}.")
            place = keys.index(category_key(text))
            return (place if self.levels else (self.low, self.high)[place]), None
        number = numbers.typed(value) if isinstance(value, str) else value
        if number is None:
            remedy = "Write it with digits and a decimal point only."
            raise InputError(self.name, f"'{text}' cannot be read as one number.", remedy)
        coded = number if not self.log else math.log1p(number) if number > -1 else -math.inf
        beyond = max(self.low - coded, coded - self.high)
        span = f"the cohort's range of {self.show(self.low)} to {self.show(self.high)}"
        if beyond > REFUSAL_SDS * self.sd + 1e-12 * abs(self.high):
            cause = f"{number:g} lies more than {REFUSAL_SDS:g} SD beyond {span}."
            raise InputError(self.name, cause, "Check the value and its unit.")
        if beyond > 1e-9 * self.sd and self.sd:
            return coded, warning(self.name, f"{number:g} lies outside {span}, so the risk is extrapolated.")
        return coded, None


Coded = tuple[Predictor, NDArray[np.float64]]


def from_numbers(name: str, values: NDArray[np.float64], log: bool, source: Source = "table") -> Coded:
    if np.isnan(values).all():
        raise InputError(name, "No patient of the cohort has a value for it.", "Leave this predictor out.")
    if log:
        if np.nanmin(values) <= -1:
            raise InputError(name, f"ln(1 + x) is not defined for its value {np.nanmin(values):g}.")
        values = np.log1p(values)
    known = np.sort(values[~np.isnan(values)])
    low, high = float(known[0]), float(known[-1])
    two_valued = source == "table" and len(np.unique(known)) == 2
    return Predictor(name, source, (), log, two_valued, low, high, float(known.std()) * (high > low)), values


def from_categories(name: str, texts: list[str]) -> Coded:
    """A blank is a category of its own."""
    texts = [text or NOT_RECORDED for text in texts]
    levels = sorted(set(texts), key=category_key)
    if len(levels) > min(MAX_LEVELS, max(len(texts) / 2, 2)):
        raise InputError(
            name,
            f"It has {len(levels):,} different texts among {len(texts):,} patients, such as "
            f"{listed(levels[:3])}, so it is an identifier or free text.",
            "Leave it out or group its values. If it holds numbers, remove their units.",
        )
    places = {level: place for place, level in enumerate(levels)}
    return Predictor(name, levels=tuple(levels)), np.array([places[text] for text in texts], dtype=float)
