"""The rows on show, and their outcomes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from desktop_app.engine.cohort.explore.groups import Groups, by_follow_up, by_rule, by_value, holds
from desktop_app.engine.cohort.outcome import Outcome
from desktop_app.engine.cohort.rules import Criterion, Rule
from desktop_app.engine.cohort.table import Table
from desktop_app.engine.cohort.variables import Floats, Places, Variable, find
from desktop_app.engine.errors import InputError
from desktop_app.engine.progress import SILENT, Progress
from desktop_app.engine.spelling import key

Cells = list[list[str | float | None]]
"""A header, and then rows."""
SIGNS = frozenset("=<>≥≤≠")


@dataclass(frozen=True)
class Query:
    """What the user asks to see."""

    filter: str = ""
    """Words and rules such as `age >= 60`, with `;` between them. All must hold."""
    column: str = ""
    rule: str = ""
    timed: Outcome | None = None
    """Instead of a column and a rule."""


@dataclass(frozen=True, eq=False)
class Selection:
    variables: Sequence[Variable]
    """These have all of the table's rows."""
    rows: Places
    groups: Groups
    """Of `rows` alone."""
    filter: str = ""
    problems: Sequence[str] = ()
    """Why the filter or the outcome is not applied."""

    def values(self, name: str) -> tuple[Variable, Floats]:
        variable = find(self.variables, name)
        return variable, variable.values[self.rows]

    @cached_property
    def plottable(self) -> list[str]:
        """The columns that are read and vary, but for ids and free text."""
        return [each.name for each in self.variables if each.varies and not each.identifies]

    @cached_property
    def numeric(self) -> list[Variable]:
        """Those on which distances can be measured: numbers, and text with two values as 0 and 1."""
        usable = (each for each in self.variables if each.varies and not each.identifies)
        return [each for each in usable if each.kind == "number" or len(each.levels) == 2]

    def among(self, names: Sequence[str] | None) -> list[Variable]:
        """The named numeric columns, or all but the outcome's."""
        told = set(map(key, self.groups.columns if names is None else names))
        return [each for each in self.numeric if (key(each.name) in told) == (names is not None)]

    def matrix(self, names: Sequence[str] | None) -> tuple[list[str], Floats]:
        """Their labels, and their values as (rows, columns)."""
        chosen = self.among(names)
        if len(chosen) < 2:
            raise InputError(
                "Columns", "At least two numeric columns are needed.", "Choose more, or add a dose metric."
            )
        labels = [f"{each.name} = {each.levels[1]}" if each.levels else each.name for each in chosen]
        return labels, np.array([each.values[self.rows] for each in chosen]).T


def _rows_with(term: str, variables: Sequence[Variable], progress: Progress) -> NDArray[np.bool_]:
    if SIGNS.intersection(term):
        criterion = Criterion.parse(term)
        return holds(find(variables, criterion.column), criterion.rule)
    wanted, found = key(term), np.zeros(len(variables[0].values), bool)
    for variable in progress.over(variables, "filtering"):
        if fitting := {text for text in set(variable.texts) if wanted in key(text)}:
            found |= np.array([text in fitting for text in variable.texts]) & ~variable.missing
    return found


def _groups(table: Table, id_column: str | None, variables: Sequence[Variable], query: Query) -> Groups:
    if query.timed:
        return by_follow_up(table, id_column, query.timed)
    if not query.column:
        return Groups.everyone(len(table.rows))
    variable = find(variables, query.column)
    return by_rule(variable, Rule.parse(query.rule)) if query.rule.strip() else by_value(variable)


def select(
    table: Table,
    id_column: str | None,
    variables: Sequence[Variable],
    query: Query,
    progress: Progress = SILENT,
) -> Selection:
    count, problems = len(table.rows), []
    rows, groups, applied = np.arange(count), Groups.everyone(count), ""
    try:
        terms = filter(None, map(str.strip, query.filter.split(";")))
        kept = np.all(
            [np.ones(count, bool), *(_rows_with(term, variables, progress) for term in terms)], axis=0
        )
        rows, applied = rows[kept], query.filter.strip()
    except (InputError, ValueError) as problem:
        problems.append(f"The filter is not applied. {problem}")
    try:
        groups = _groups(table, id_column, variables, query)
    except (InputError, ValueError) as problem:
        problems.append(f"The outcome is not applied. {problem}")
    return Selection(variables, rows, groups.only(rows), applied, problems)
