"""A table's rows, split by outcome."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from desktop_app.engine.cohort import numbers
from desktop_app.engine.cohort.flow import Flow
from desktop_app.engine.cohort.outcome import Outcome
from desktop_app.engine.cohort.rules import Rule
from desktop_app.engine.cohort.table import Table
from desktop_app.engine.cohort.timing import event_follow_up, peak_follow_up
from desktop_app.engine.cohort.variables import Places, Variable
from desktop_app.engine.errors import InputError
from desktop_app.engine.spelling import listed

MOST_GROUPS = 6
EVERYONE, NOT_RECORDED, NOT_KNOWN = "All", "Not recorded", "Censored or not known"


@dataclass(frozen=True, eq=False)
class Groups:
    names: Sequence[str]
    places: Places
    """Each row's, among the names."""
    unknown: int | None = None
    """The place of the group whose outcome is not known."""
    columns: Sequence[str] = ()
    """Those that tell the outcome."""

    @classmethod
    def everyone(cls, rows: int) -> "Groups":
        return cls((EVERYONE,), np.zeros(rows, np.intp))

    def only(self, rows: NDArray) -> "Groups":
        return Groups(self.names, self.places[rows], self.unknown, self.columns)

    @property
    def sizes(self) -> list[int]:
        return np.bincount(self.places, minlength=len(self.names)).tolist()

    def members(self) -> list[tuple[int, NDArray[np.bool_]]]:
        """Each group that has any rows, with which they are."""
        return [(place, self.places == place) for place, size in enumerate(self.sizes) if size]


def holds(variable: Variable, rule: Rule) -> NDArray[np.bool_]:
    """False where the value is missing. A date is compared by its calendar year."""
    values = np.floor(variable.values) if variable.kind == "date" else variable.values
    wanted = [text.strip() for text in rule.value.split("|")]
    if variable.kind == "text" and rule.ordered:
        remedy = "Name the values instead, as in = a | b."
        raise InputError(variable.name, f"It holds text, such as {listed(variable.levels, 3)}.", remedy)
    if variable.kind != "text" and any(numbers.typed(text) is None for text in wanted):
        what = "a year" if variable.kind == "date" else "a number"
        raise InputError(variable.name, f"'{rule.value}' is not {what}.")
    if variable.kind == "text":
        for text in wanted:
            if not any(
                Rule("==", each).holds(level) for each in (text, rule.value) for level in variable.levels
            ):
                remedy = f"Its values are {listed(variable.levels, 8)}."
                raise InputError(variable.name, f"No row has the value '{text}'.", remedy)
    distinct = np.unique(values[~variable.missing]).tolist()
    meant = [variable.levels[int(each)] for each in distinct] if variable.levels else distinct
    return np.isin(values, [value for value, cell in zip(distinct, meant, strict=True) if rule.holds(cell)])


def _with_unknown(names: Sequence[str], places: NDArray, variable: Variable) -> Groups:
    known = np.where(variable.missing, len(names), places).astype(np.intp)
    return Groups([*names, NOT_RECORDED], known, len(names), [variable.name])


def by_rule(variable: Variable, rule: Rule) -> Groups:
    opposite = {"==": "!=", "!=": "==", ">=": "<", ">": "<=", "<=": ">", "<": ">="}[rule.comparison]
    names = [f"{variable.name} {each}" for each in (Rule(opposite, rule.value), rule)]
    return _with_unknown(names, holds(variable, rule), variable)


def by_value(variable: Variable) -> Groups:
    """A group for each value. Many numbers are split at their median, and rare categories are pooled."""
    values = np.floor(variable.values) if variable.kind == "date" else variable.values
    distinct, counts = np.unique(values[~variable.missing], return_counts=True)
    if len(distinct) > MOST_GROUPS and variable.kind != "text":
        middle = float(np.nanquantile(values, 0.5, method="lower"))
        rounded = float(f"{middle:.4g}")
        cut = numbers.spell(rounded if distinct[0] < rounded < distinct[-1] else middle)
        return by_rule(variable, Rule(">" if middle < distinct[-1] else ">=", cut))
    pooled = len(distinct) > MOST_GROUPS
    kept = np.sort(distinct[np.argsort(-counts, kind="stable")[: MOST_GROUPS - pooled]])
    levels = [variable.levels[int(each)] if variable.levels else numbers.spell(each) for each in kept]
    names = [f"{variable.name} = {level}" for level in levels] + ["Other values"] * pooled
    places = np.where(np.isin(values, kept), np.searchsorted(kept, values), len(kept))
    return _with_unknown(names, places, variable)


def by_follow_up(table: Table, id_column: str | None, outcome: Outcome) -> Groups:
    """An event by a horizon, or a peak grade. Those followed for too short a time are not called negative."""
    flow = Flow(table, id_column)
    follow_up = (peak_follow_up if outcome.peak else event_follow_up)(outcome, flow)
    places = np.full(len(table.rows), 2)
    places[np.searchsorted(table.lines, flow.table.lines)] = np.where(
        follow_up.censored, 2, follow_up.positive
    )
    return Groups([f"Not {outcome}", str(outcome), NOT_KNOWN], places, 2, outcome.used_columns())
