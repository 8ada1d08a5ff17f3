"""A comparison such as `>= 2` or `== malignant`. It is parsed, and never evaluated as code."""

import operator
import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from desktop_app.engine.cohort import numbers
from desktop_app.engine.cohort.column import Column, category_key
from desktop_app.engine.errors import InputError
from desktop_app.engine.spelling import listed

COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
    "<=": operator.le,
    "<": operator.lt,
}
_SPELLINGS = {"=": "==", "≥": ">=", "=>": ">=", "≤": "<=", "=<": "<=", "≠": "!=", "<>": "!=", None: "=="}
_RULE = re.compile(r"\s*(==|!=|>=|<=|=>|=<|<>|[=<>≥≤≠])?\s*(.*?)\s*", re.DOTALL)


@dataclass(frozen=True)
class Rule:
    comparison: str
    value: str

    @classmethod
    def parse(cls, text: str) -> "Rule":
        match = _RULE.fullmatch(text)
        assert match
        rule = cls(_SPELLINGS.get(match[1], match[1]), match[2].strip("'\""))
        if not rule.value or (rule.ordered and numbers.typed(rule.value) is None):
            raise ValueError(f"'{text}' is not a rule like '>= 2', '== 1' or '== malignant'.")
        return rule

    @property
    def ordered(self) -> bool:
        return self.comparison not in ("==", "!=")

    def __str__(self) -> str:
        sign = {"==": "=", "!=": "≠", ">=": "≥", "<=": "≤"}.get(self.comparison, self.comparison)
        return f"{sign} {self.value}"

    def apply(self, column: Column) -> NDArray[np.float64]:
        """1 where the rule holds, 0 where it does not, and NaN where the cell is empty."""
        compare, number = COMPARISONS[self.comparison], numbers.typed(self.value)
        if number is not None and (self.ordered or column.kind == "number"):
            values = column.numbers()
            return np.where(np.isnan(values), np.nan, compare(values, number))
        texts, wanted = column.categories(), category_key(self.value)
        present = sorted(set(texts) - {""})
        if wanted not in map(category_key, present):
            raise InputError(
                column.subject,
                f"No row has the value '{self.value}'.",
                f"Its values are {listed(present, 10)}.",
            )
        held = {text: float(compare(category_key(text), wanted)) for text in present}
        return np.array([held.get(text, np.nan) for text in texts])
