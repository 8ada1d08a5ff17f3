"""The tabs that show DVHs, or one or two columns, by outcome."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QComboBox

from desktop_app.engine.cohort.explore.bands import bands
from desktop_app.engine.cohort.explore.points import MOST_DRAWN, Points, scatter
from desktop_app.engine.cohort.explore.selection import Cells, Selection
from desktop_app.engine.cohort.explore.summaries import distribution, missingness
from desktop_app.engine.dosimetry.radiobiology import Basis, Scale
from desktop_app.engine.errors import InputError
from desktop_app.engine.progress import Progress
from desktop_app.engine.spatial.names import split_computed
from desktop_app.engine.spelling import counted, percent
from desktop_app.engine.workflows.joined import Joined
from desktop_app.gui.panels.cohort.page import Page, Shown, Work
from desktop_app.gui.panels.cohort.pickers import NameBox
from desktop_app.gui.state.cohort import CohortState
from desktop_app.gui.state.jobs import JobRunner
from desktop_app.gui.widgets.forms import alpha_beta_box
from desktop_app.plots.cohort.charts import BandsChart, PointsChart, SharesChart
from desktop_app.plots.cohort.keyed import KeyedChart

NO_CASES = "Open the patients' DICOM folder or a study as well."
NO_OUTCOME = "Choose the outcome above to compare its groups."


def with_points(chart: PointsChart, title: str, joined: Joined, found: tuple[Points, Cells]) -> Shown:
    points, rows = found
    sampled = f" A random {MOST_DRAWN:,} of the rows are drawn." * (len(points.rows) > MOST_DRAWN)
    return Shown(title, partial(chart.draw, points, joined.ids), points.groups, rows, points.note + sampled)


class PickingPage(Page):
    """Its lists keep what the user picked for as long as it is there, and otherwise suggest something."""

    def picker(self, label: str, tip: str) -> NameBox:
        box = NameBox(label, tip)
        box.activated.connect(lambda: box.setProperty("picked", box.name))
        box.activated.connect(self.refresh)
        self.add(label, box)
        return box

    def column_in(self, box: NameBox, joined: Joined, selection: Selection, taken: str = "") -> str:
        """Dose metrics are suggested first, and then numbers."""
        if not selection.plottable:
            raise InputError(
                "Columns", "None can be plotted.", "Open an outcomes table, or add a dose metric."
            )
        skipped = {taken, *selection.groups.columns}
        first = [each for each in (*joined.doses, *selection.numeric[:50]) if each.name not in skipped]
        first.sort(key=lambda each: len(set(each.values[~each.missing][:200].tolist())) <= 12)
        box.offer(selection.plottable, box.property("picked") or "", *(each.name for each in first))
        return box.name


class StructurePage(PickingPage):
    def __init__(self, jobs: JobRunner, cohort: CohortState, name: str, chart: KeyedChart) -> None:
        super().__init__(jobs, cohort, name, chart)
        self.structure = self.picker("Structure", "The structure whose dose is summarised")
        self.scale, self.alpha_beta = QComboBox(), alpha_beta_box()
        self.scale.addItems(["Physical", "EQD2"])
        self.scale.setAccessibleName("Dose basis")
        self.alpha_beta.setEnabled(False)
        self.scale.currentIndexChanged.connect(self.alpha_beta.setEnabled)
        self.scale.currentIndexChanged.connect(self.refresh)
        self.alpha_beta.valueChanged.connect(self.refresh)
        self.add("", self.scale)
        self.add("", self.alpha_beta)

    def chosen(self, joined: Joined) -> tuple[str, Basis | None]:
        measured = (parts[0] for name in self._cohort.doses.value if (parts := split_computed(name)))
        self.structure.offer(joined.structures, self.structure.property("picked") or "", *measured)
        if not joined.structures:
            raise InputError(self.name, "There are no cases with structures.", NO_CASES)
        basis = Basis(Scale.EQD2, self.alpha_beta.value()) if self.scale.currentIndex() else None
        return self.structure.name, basis


class DvhPage(StructurePage):
    def __init__(self, jobs: JobRunner, cohort: CohortState) -> None:
        self.chart = BandsChart()
        super().__init__(jobs, cohort, "DVHs", self.chart)

    def prepare(self, joined: Joined, selection: Selection) -> Work:
        name, basis = self.chosen(joined)

        def work(progress: Progress) -> Shown:
            dvhs, findings = joined.dvhs(name, progress.part(0, 0.9))
            ids = [joined.ids[row] for row in selection.rows]
            found = bands(name, dvhs, ids, selection.groups, basis, progress.part(0.9, 1))
            notes = [found.note, *(finding.cause for finding in findings[:1])]
            if not basis and joined.source.mixed_fractionation():
                notes.append("The dose per fraction differs among these patients: compare them in EQD2.")
            notes.append(NO_OUTCOME * (not selection.groups.columns))
            title, note = f"{name}: median DVH and quartiles", " ".join(filter(None, notes))
            return Shown(title, partial(self.chart.draw, found), found.groups, found.rows(), note)

        return work


class DistributionPage(PickingPage):
    def __init__(self, jobs: JobRunner, cohort: CohortState) -> None:
        self.chart = SharesChart()
        super().__init__(jobs, cohort, "Distribution", self.chart, ".6g")
        self.column = self.picker("Column", "The column whose values are counted")

    def prepare(self, joined: Joined, selection: Selection) -> Work:
        name = self.column_in(self.column, joined, selection)

        def work(_: Progress) -> Shown:
            shares, rows = distribution(selection, name)
            note = NO_OUTCOME * (not selection.groups.columns)
            return Shown(name, partial(self.chart.draw, shares), shares.groups, rows, note)

        return work


class ScatterPage(PickingPage):
    def __init__(self, jobs: JobRunner, cohort: CohortState, open_row: Callable[[int], object]) -> None:
        self.chart = PointsChart()
        super().__init__(jobs, cohort, "Scatter", self.chart, ".6g")
        self.across = self.picker("Across", "The column along the bottom")
        self.up = self.picker("Up", "The column up the side")
        self.chart.opened.connect(open_row)

    def prepare(self, joined: Joined, selection: Selection) -> Work:
        x = self.column_in(self.across, joined, selection)
        y = self.column_in(self.up, joined, selection, x)
        return lambda _: with_points(self.chart, f"{y} against {x}", joined, scatter(selection, x, y))


class MissingPage(Page):
    def __init__(self, jobs: JobRunner, cohort: CohortState) -> None:
        self.chart = SharesChart()
        super().__init__(jobs, cohort, "Missing", self.chart, ".1f")

    def prepare(self, joined: Joined, selection: Selection) -> Work:
        def work(_: Progress) -> Shown:
            shares, rows, whole = missingness(selection)
            note = (
                f"Values are missing in {len(rows) - 1:,} of {counted(len(selection.variables), 'column')}. "
                f"{percent(whole / len(selection.rows), 0)} of the rows miss none."
            )
            draw = partial(self.chart.draw, shares, "% of the group missing")
            return Shown("The columns that miss most", draw, shares.groups, rows, note)

        return work
