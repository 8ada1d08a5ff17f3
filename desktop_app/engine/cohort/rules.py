"""A comparison such as `>= 2` or `== malignant`. It is parsed, and never evaluated as code."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from desktop_app.engine.cohort import dates, numbers
from desktop_app.engine.cohort.column import Cell, Column, category_key, text_of
from desktop_app.engine.errors import InputError
from desktop_app.engine.spelling import key, listed

COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
    "<=": operator.le,
    "<": operator.lt,
}
_SPELLINGS = {"=": "==", "≥": ">=", "=>": ">=", "≤": "<=", "=<": "<=", "≠": "!=", "<>": "!=", None: "=="}
_RULE = re.compile(r"\s*(==|!=|>=|<=|=>|=<|<>|[=<>≥≤≠])?\s*(.*?)\s*", re.DOTALL)


def _date(text: str) -> date | None:
    """None unless it can be read one way only."""
    readings = {dates.parse(text, order) for order in dates.ORDERS} - {None}
    return readings.pop() if len(readings) == 1 else None


def require_answers(column: Column, named: str = "") -> None:
    """An `unknown` must not be read as a no. A value that a rule names is known to be a category."""
    if doubtful := [text for text in column.doubtful() if key(text) not in map(key, named.split("|"))]:
        remedy = "Say which in the table preview, or under [reading.values]."
        raise InputError(
            column.subject, f"{listed(doubtful)} could be a category or a missing value.", remedy
        )


@dataclass(frozen=True)
class Rule:
    comparison: str
    value: str

    @classmethod
    def parse(cls, text: str) -> "Rule":
        match = _RULE.fullmatch(text)
        assert match
        rule = cls(_SPELLINGS.get(match[1], match[1]), match[2].strip("'\""))
        if not rule.value or (rule.ordered and rule._bound is None):
            raise ValueError(f"'{text}' is not a rule like '>= 2', '== malignant' or '< 2010-01-31'.")
        return rule

    @property
    def ordered(self) -> bool:
        return self.comparison not in ("==", "!=")

    @cached_property
    def _bound(self) -> float | date | None:
        number = numbers.typed(self.value)
        return _date(self.value) if number is None else number

    def __str__(self) -> str:
        sign = {"==": "=", "!=": "≠", ">=": "≥", "<=": "≤"}.get(self.comparison, self.comparison)
        return f"{sign} {self.value}"

    def holds(self, value: Cell) -> bool | None:
        """None if the value is blank, or is no number or date where one is needed. `a | b` means either."""
        text = text_of(value)
        if not self.ordered:
            return (category_key(text) in self._keys) == (self.comparison == "==") if text else None
        if isinstance(self._bound, date):
            own: float | date | None = _date(text)
        else:
            own = numbers.typed(value) if isinstance(value, str) else value
        return None if own is None else bool(COMPARISONS[self.comparison](own, self._bound))

    @cached_property
    def _keys(self) -> set[str]:
        return {category_key(text.strip()) for text in (self.value, *self.value.split("|"))}

    def apply(self, column: Column) -> NDArray[np.float64]:
        """1 where the rule holds, 0 where it does not, and NaN where the cell is empty."""
        wanted = [text.strip() for text in self.value.split("|")]
        values: list[Cell]
        if self.ordered and isinstance(self._bound, date):
            values = ["" if day is None else day.isoformat() for day in column.dates().tolist()]
        elif self.ordered and column.kind == "date":
            raise InputError(
                column.subject, f"It holds dates, and '{self.value}' is none.", "Write 2010-01-31."
            )
        elif self.ordered or (column.kind == "number" and all(map(numbers.is_number, wanted))):
            values = ["" if np.isnan(number) else number for number in column.numbers().tolist()]
        else:
            require_answers(column, self.value)
            values = list(column.categories())
            present = sorted(set(column.categories()) - {""})
            keys = set(map(category_key, present))
            if absent := [t for t in wanted if not {category_key(t), category_key(self.value)} & keys]:
                remedy = f"Its values are {listed(present, 10)}."
                raise InputError(column.subject, f"No row has the value {listed(absent)}.", remedy)
        held = {value: self.holds(value) for value in set(values)}
        return np.array([held[value] for value in values], dtype=float)


_CRITERION = re.compile(r"\s*(.+?)\s*((?:==|!=|>=|<=|=>|=<|<>|[=<>≥≤≠]).*)", re.DOTALL)


@dataclass(frozen=True)
class Criterion:
    """A rule on a named column, such as `age >= 18`."""

    column: str
    rule: Rule

    @classmethod
    def parse(cls, text: str) -> "Criterion":
        match = re.fullmatch(r"\s*'(.+?)'\s*(.+)", text) or _CRITERION.fullmatch(text)
        if not match:
            raise ValueError(f"'{text}' is not a rule like 'age >= 18' or 'site == oral | larynx'.")
        return cls(match[1], Rule.parse(match[2]))

    def __str__(self) -> str:
        return f"{self.column} {self.rule}"
