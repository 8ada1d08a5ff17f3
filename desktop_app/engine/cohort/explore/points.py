"""Each row as a point: on two columns, on two components, in clusters, or on a self-organising map."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from desktop_app.engine.cohort.explore.components import Components, k_means
from desktop_app.engine.cohort.explore.groups import Groups
from desktop_app.engine.cohort.explore.selection import Cells, Selection
from desktop_app.engine.cohort.explore.som import self_organise
from desktop_app.engine.cohort.explore.summaries import MOST_VALUES
from desktop_app.engine.cohort.variables import Floats, Places
from desktop_app.engine.errors import InputError
from desktop_app.engine.progress import SILENT, Progress
from desktop_app.engine.spelling import counted

MOST_DRAWN = 5000
SPREAD, CELL_SPREAD = 0.22, 0.38


@dataclass(frozen=True, eq=False)
class Axis:
    title: str
    values: Floats
    levels: Sequence[str] = ()
    """The names of 0, 1, 2 and so on."""


@dataclass(frozen=True, eq=False)
class Points:
    x: Axis
    y: Axis
    rows: Places
    """In the table."""
    groups: Groups
    note: str
    ground: Floats | None = None
    """Shades for the cells around whole coordinates from 1, as (x, y)."""

    def drawn(self) -> Places:
        """Which to draw. Past a few thousand, more would only hide the others."""
        return np.sort(np.random.default_rng(0).permutation(len(self.rows))[:MOST_DRAWN])


def _spread(values: Floats, reach: float, seed: int) -> Floats:
    return values + np.random.default_rng(seed).uniform(-reach, reach, len(values))


def scatter(selection: Selection, x_name: str, y_name: str) -> tuple[Points, Cells]:
    pair = [selection.values(name) for name in (x_name, y_name)]
    known = ~np.isnan(pair[0][1]) & ~np.isnan(pair[1][1])
    if not known.any():
        raise InputError(f"{x_name} and {y_name}", "No row has both.", "Choose another column.")
    axes, notes = [], []
    for seed, (variable, values) in enumerate(pair):
        values, distinct = values[known], np.unique(values[known])
        if variable.levels or 1 < len(distinct) <= min(MOST_VALUES, len(values) / 2):
            values = _spread(values, SPREAD * (1 if variable.levels else np.diff(distinct).min()), seed)
            notes.append(f"Points are spread out around each value of {variable.name}.")
        axes.append(Axis(variable.name, values, variable.levels))
    if not known.all():
        notes.append(f"Left out: {counted(int((~known).sum()), 'row')} with a missing value.")
    rows, groups = selection.rows[known], selection.groups.only(known)
    table: Cells = [
        [pair[0][0].cell(row), pair[1][0].cell(row), groups.names[place]]
        for row, place in zip(rows.tolist(), groups.places.tolist(), strict=True)
    ]
    return Points(axes[0], axes[1], rows, groups, " ".join(notes)), [[x_name, y_name, "Outcome"], *table]


def on_components(
    selection: Selection, found: Components, pair: tuple[int, int] = (0, 1)
) -> tuple[Points, Cells]:
    if max(pair) >= len(found.shares):
        raise InputError(
            "Components", f"These columns have only {len(found.shares)}.", "Choose the first two."
        )
    x, y = (Axis(f"PC{at + 1} ({found.shares[at]:.0%} of variance)", found.scores[:, at]) for at in pair)
    header = ["Correlation", *(f"PC{at + 1}" for at in range(found.loadings.shape[1]))]
    order = np.argsort(-np.abs(found.loadings[:, pair[0]]), kind="stable")
    rows: Cells = [[*header], ["% of variance", *(100 * found.shares[: len(header) - 1]).tolist()]]
    rows += [[found.names[place], *found.loadings[place].tolist()] for place in order]
    return Points(x, y, selection.rows, selection.groups, found.note), rows


def in_clusters(selection: Selection, found: Components, count: int) -> tuple[Points, Cells]:
    places, silhouette = k_means(found.scores, count)
    clusters = Groups([f"Cluster {at + 1}" for at in range(count)], places)
    members = [places == at for at in range(count)]
    rows: Cells = [["Cluster", *map(str, range(1, count + 1))], ["Rows", *clusters.sizes]]
    if len(outcomes := selection.groups.members()) > 1:
        for place, theirs in outcomes:
            rows.append(
                [
                    f"% {selection.groups.names[place]}",
                    *(100 * float(theirs[each].mean()) for each in members),
                ]
            )
    known = ~np.isnan(found.values)
    sums, counts = (np.array(members, float) @ each for each in (np.nan_to_num(found.values), known))
    for name, total, number in zip(found.names, sums.T.tolist(), counts.T.tolist(), strict=True):
        rows.append(
            [f"Mean {name}", *(each / n if n else None for each, n in zip(total, number, strict=True))]
        )
    verdict = "distinct" if silhouette > 0.5 else "weak" if silhouette > 0.25 else "hardly any"
    note = f"Silhouette {silhouette:.2f}: {verdict} clusters. {found.note}"
    return replace(on_components(selection, found)[0], groups=clusters, note=note), rows


def on_map(
    selection: Selection, found: Components, side: int, progress: Progress = SILENT
) -> tuple[Points, Cells]:
    organised, groups = self_organise(found.scores, side, progress), selection.groups
    x, y = (
        Axis(title, _spread(organised.cells[:, at].astype(np.float64) + 1, CELL_SPREAD, at))
        for at, title in enumerate(("Map column", "Map row"))
    )
    outcomes = groups.members()
    rows: Cells = [["Column", "Row", *(groups.names[place] for place, _ in outcomes)]]
    for cell in np.unique(organised.cells, axis=0):
        inside = (organised.cells == cell).all(axis=1)
        rows.append([*(cell + 1).tolist(), *(int(theirs[inside].sum()) for _, theirs in outcomes)])
    note = (
        "Like patients share a cell or lie in cells near each other; pale cells part unlike ones. "
        f"Topographic error {organised.torn_share:.0%}. {found.note}"
    )
    return Points(x, y, selection.rows, groups, note, organised.distances()), rows
