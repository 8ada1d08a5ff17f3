"""The tab that compares the dose-surface maps of two outcomes."""

from collections import defaultdict
from functools import partial

import numpy as np

from desktop_app.engine.cohort.explore.selection import Cells, Selection
from desktop_app.engine.errors import InputError
from desktop_app.engine.progress import Progress
from desktop_app.engine.spatial.contrast import LEVEL, PERMUTATIONS, contrast
from desktop_app.engine.spatial.names import SIDE
from desktop_app.engine.spelling import counted, key
from desktop_app.engine.workflows.joined import Joined
from desktop_app.gui.panels.cohort.page import Shown, Work
from desktop_app.gui.panels.cohort.pages import StructurePage
from desktop_app.gui.panels.surface import UNFOLDINGS
from desktop_app.gui.state.cohort import CohortState
from desktop_app.gui.state.jobs import JobRunner
from desktop_app.gui.widgets.forms import narrow_combo
from desktop_app.plots.surface import ContrastChart


class MapsPage(StructurePage):
    def __init__(self, jobs: JobRunner, cohort: CohortState) -> None:
        self.chart = ContrastChart()
        super().__init__(jobs, cohort, "Maps", self.chart)
        self.table.content.number_format = ".3g"
        self.unfolding = narrow_combo("Sections", "Cut axially, or across a smooth centreline", UNFOLDINGS, 9)
        self.unfolding.currentIndexChanged.connect(self.refresh)
        self.add("", self.unfolding)

    def prepare(self, joined: Joined, selection: Selection) -> Work:
        (name, basis), groups = self.chosen(joined), selection.groups
        known = [place for place, _ in groups.members() if place != groups.unknown]
        if len(known) != 2:
            raise InputError(
                "Maps", "They are compared between two outcomes.", "Choose a column and a rule above."
            )
        block = f"{name} map{' centreline' * self.unfolding.currentIndex()}" + f" {basis}" * bool(basis)
        outcomes = defaultdict(set)
        for row, place in zip(selection.rows.tolist(), groups.places.tolist(), strict=True):
            if place in known:
                outcomes[key(joined.ids[row])].add(place)

        def work(progress: Progress) -> Shown:
            maps = joined.maps(block, progress.part(0, 0.9))
            used = [patient for patient, own in outcomes.items() if len(own) == 1 and patient in maps]
            second = np.array([known[1] in outcomes[patient] for patient in used], bool)
            found = contrast(np.array([maps[patient] for patient in used]), second, progress.part(0.9, 1))
            names, square = [groups.names[place] for place in known], (SIDE, SIDE)
            figures = np.column_stack([found.p_values, found.difference, *found.means]).tolist()
            rows: Cells = [["Row, column", "p", "Difference (Gy)", *names]]
            for at in np.argsort(found.p_values, kind="stable").tolist():
                rows.append(
                    [f"{at // SIDE + 1}, {at % SIDE + 1}", *(None if np.isnan(v) else v for v in figures[at])]
                )
            note = (
                f"{(~second).sum():,} against {second.sum():,} patients, "
                f"with {len(outcomes) - len(used):,} left out for no map "
                f"or no one outcome. {counted(int(found.significant.sum()), 'cell')} of {SIDE**2} "
                f"differ at p ≤ {LEVEL:g}, "
                f"by the max-T test with {PERMUTATIONS:,} permutations."
            )
            shown = (
                found.means.reshape(2, *square),
                found.p_values.reshape(square),
                found.significant.reshape(square),
            )
            return Shown(
                f"{block}: the mean for each outcome",
                partial(self.chart.draw, names, *shown),
                None,
                rows,
                note,
            )

        return work
