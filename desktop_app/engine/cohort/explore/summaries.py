"""One column at a time, by outcome: how it is distributed, and how often it is missing."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from desktop_app.engine.cohort.explore.groups import Groups
from desktop_app.engine.cohort.explore.selection import Cells, Selection
from desktop_app.engine.cohort.numbers import spell
from desktop_app.engine.cohort.variables import Floats
from desktop_app.engine.errors import InputError

MOST_VALUES, MOST_CATEGORIES, MOST_BINS = 12, 20, 30
"""Numbers with few values are counted like categories."""
STATISTICS = {"Minimum": 0.0, "Lower quartile": 0.25, "Median": 0.5, "Upper quartile": 0.75, "Maximum": 1.0}


@dataclass(frozen=True, eq=False)
class Shares:
    """For each label or bin, a percentage of each group."""

    name: str
    groups: Groups
    percents: dict[int, Floats]
    labels: Sequence[str] = ()
    edges: Floats | None = None
    """Of the bins, where there are no labels."""


def _edges(values: Floats) -> Floats:
    """Bins of whole numbers are a whole number wide, so that none holds more possible values than another."""
    count, span = int(np.clip(1.5 * len(values) ** (1 / 3) + 2, 5, MOST_BINS)), np.ptp(values)
    if (values == values.round()).all():
        width = np.ceil((span + 1) / count)
        return values.min() - 0.5 + width * np.arange(np.ceil((span + 1) / width) + 1)
    return np.linspace(values.min(), values.max(), count + 1)


def distribution(selection: Selection, name: str) -> tuple[Shares, Cells]:
    variable, values = selection.values(name)
    known = ~np.isnan(values)
    if not known.any():
        raise InputError(name, "None of these rows has a value.", "Choose another column.")
    everyone, groups, values = selection.groups, selection.groups.only(known), values[known]
    own = {place: values[members] for place, members in groups.members()}
    rows: Cells = [
        [name, *(groups.names[place] for place in own)],
        ["With a value", *map(len, own.values())],
        ["Missing", *(everyone.sizes[place] - len(each) for place, each in own.items())],
    ]
    distinct, totals = np.unique(values, return_counts=True)
    if not variable.levels:
        rows.append(["Mean", *(float(each.mean()) for each in own.values())])
        rows.append(["SD", *(float(each.std(ddof=1)) if len(each) > 1 else None for each in own.values())])
        for title, share in STATISTICS.items():
            rows.append([title, *(float(np.quantile(each, share)) for each in own.values())])
        if len(distinct) > MOST_VALUES or (variable.kind == "date" and len(distinct) > 1):
            edges = _edges(values)
            percents = {place: 100 * np.histogram(each, edges)[0] / len(each) for place, each in own.items()}
            return Shares(name, groups, percents, edges=edges), rows
    labels = [variable.levels[int(each)] if variable.levels else spell(each) for each in distinct]
    counts = np.array(
        [np.bincount(distinct.searchsorted(each), minlength=len(labels)) for each in own.values()]
    )
    rows += [[f"Count of {label}", *each] for label, each in zip(labels, counts.T.tolist(), strict=True)]
    if len(labels) > MOST_CATEGORIES:
        common, rare = np.split(np.argsort(-totals, kind="stable"), [MOST_CATEGORIES - 1])
        labels = [*(labels[place] for place in common), f"{len(rare):,} others"]
        counts = np.column_stack([counts[:, common], counts[:, rare].sum(axis=1)])
    return Shares(
        name, groups, dict(zip(own, 100 * counts / counts.sum(1, keepdims=True), strict=True)), labels
    ), rows


def missingness(selection: Selection) -> tuple[Shares, Cells, int]:
    """The columns that miss most, a table of all that miss any, and how many rows miss nothing."""
    groups, missing = (
        selection.groups,
        np.array([each.missing[selection.rows] for each in selection.variables]),
    )
    totals = missing.sum(axis=1)
    order = np.argsort(-totals, kind="stable")[: np.count_nonzero(totals)]
    if not len(order):
        raise InputError("Missing values", "There are none in these rows.")
    names = [selection.variables[place].name for place in order]
    percents = {place: 100 * missing[order][:, members].mean(axis=1) for place, members in groups.members()}
    apart = percents if len(percents) > 1 else {}
    columns = [names, totals[order].tolist(), (100 * missing[order].mean(axis=1)).tolist()]
    columns += [each.tolist() for each in apart.values()]
    header = ["Column", "Missing", "%", *(f"% of {groups.names[place]}" for place in apart)]
    worst = {place: each[:MOST_VALUES] for place, each in percents.items()}
    rows = [[*header], *map(list, zip(*columns, strict=True))]
    return Shares("", groups, worst, names[:MOST_VALUES]), rows, int((~missing.any(axis=0)).sum())
