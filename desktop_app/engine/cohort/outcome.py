"""What a model predicts."""

import numpy as np
from numpy.typing import NDArray
from pydantic import field_validator

from desktop_app.engine.cohort.rules import Rule
from desktop_app.engine.cohort.table import Table
from desktop_app.engine.stored import Settings


class Outcome(Settings):
    column: str
    positive: str
    harmful: bool = True

    @field_validator("positive")
    @classmethod
    def _is_rule(cls, text: str) -> str:
        Rule.parse(text)
        return text

    def __str__(self) -> str:
        return f"{self.column} {Rule.parse(self.positive)}"

    def events(self, table: Table) -> NDArray[np.float64]:
        """For each row 1 or 0, or NaN where it is not known."""
        return Rule.parse(self.positive).apply(table.column(self.column))
