"""The tabs that use many columns at once. They share the choice of columns."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QComboBox, QSpinBox

from desktop_app.engine.cohort.explore.components import Components, components
from desktop_app.engine.cohort.explore.points import Points, in_clusters, on_components, on_map
from desktop_app.engine.cohort.explore.selection import Cells, Selection
from desktop_app.engine.cohort.explore.spearman import MOST_COLUMNS, spearman
from desktop_app.engine.progress import Progress
from desktop_app.engine.workflows.joined import Joined
from desktop_app.gui.panels.cohort.page import Page, Shown, Work
from desktop_app.gui.panels.cohort.pages import with_points
from desktop_app.gui.panels.cohort.pickers import ColumnsForm
from desktop_app.gui.state.cohort import CohortState
from desktop_app.gui.state.jobs import JobRunner
from desktop_app.gui.widgets.forms import tool_button
from desktop_app.plots.cohort.charts import CorrelationChart, PointsChart
from desktop_app.plots.cohort.keyed import LOOKS, KeyedChart

PAIRS = {"1 and 2": (0, 1), "1 and 3": (0, 2), "2 and 3": (1, 2)}
Method = Callable[[Selection, Components, Progress], tuple[Points, Cells]]


class ColumnsPage(Page):
    def __init__(self, jobs: JobRunner, cohort: CohortState, name: str, chart: KeyedChart) -> None:
        super().__init__(jobs, cohort, name, chart)
        self.choose = tool_button("Columns…", "By default, every numeric column but the outcome", self._ask)
        self.add("", self.choose)
        cohort.columns.watch(self.refresh)

    def _ask(self) -> None:
        if selection := self._cohort.selection.value:
            names = list(dict.fromkeys(each.name for each in selection.numeric))
            ticked = [each.name for each in selection.among(self._cohort.columns.value)]
            ColumnsForm(self, names, ticked, self._cohort.columns.set).open()


class CorrelationPage(ColumnsPage):
    def __init__(self, jobs: JobRunner, cohort: CohortState) -> None:
        self.chart = CorrelationChart()
        super().__init__(jobs, cohort, "Correlation", self.chart)

    def prepare(self, joined: Joined, selection: Selection) -> Work:
        chosen = self._cohort.columns.value

        def work(progress: Progress) -> Shown:
            names, values = selection.matrix(chosen)
            found = spearman(names[:MOST_COLUMNS], values[:, :MOST_COLUMNS], progress)
            note = "Each two columns are ranked over the rows that have both. Point at a cell to read it."
            if len(names) > MOST_COLUMNS:
                note += (
                    f" These are the first {MOST_COLUMNS} of {len(names):,} columns: "
                    "choose others under Columns."
                )
            return Shown(
                "Spearman's rank correlation", partial(self.chart.draw, found), None, found.rows(), note
            )

        return work


class ComponentsPage(ColumnsPage):
    def __init__(
        self, jobs: JobRunner, cohort: CohortState, name: str, open_row: Callable[[int], object]
    ) -> None:
        self.chart = PointsChart()
        super().__init__(jobs, cohort, name, self.chart)
        self.chart.opened.connect(open_row)

    def counter(self, label: str, least: int, most: int, value: int) -> QSpinBox:
        box = QSpinBox(minimum=least, maximum=most, value=value)
        box.setKeyboardTracking(False)
        box.setAccessibleName(label)
        box.valueChanged.connect(self.refresh)
        self.add(label, box)
        return box

    def through(self, method: Method, title: str, joined: Joined, selection: Selection) -> Work:
        chosen = self._cohort.columns.value
        return lambda progress: with_points(
            self.chart, title, joined, method(selection, components(*selection.matrix(chosen)), progress)
        )


class PcaPage(ComponentsPage):
    def __init__(self, jobs: JobRunner, cohort: CohortState, open_row: Callable[[int], object]) -> None:
        super().__init__(jobs, cohort, "PCA", open_row)
        self.pair = QComboBox()
        self.pair.addItems(list(PAIRS))
        self.pair.setAccessibleName("Components")
        self.pair.currentIndexChanged.connect(self.refresh)
        self.add("Components", self.pair)

    def prepare(self, joined: Joined, selection: Selection) -> Work:
        pair = PAIRS[self.pair.currentText()]
        return self.through(
            lambda rows, found, _: on_components(rows, found, pair), "Principal components", joined, selection
        )


class KMeansPage(ComponentsPage):
    def __init__(self, jobs: JobRunner, cohort: CohortState, open_row: Callable[[int], object]) -> None:
        super().__init__(jobs, cohort, "k-means", open_row)
        self.clusters = self.counter("Clusters", 2, len(LOOKS), 3)

    def prepare(self, joined: Joined, selection: Selection) -> Work:
        count, title = self.clusters.value(), "k-means clusters, on the first two components"
        return self.through(lambda rows, found, _: in_clusters(rows, found, count), title, joined, selection)


class MapPage(ComponentsPage):
    def __init__(self, jobs: JobRunner, cohort: CohortState, open_row: Callable[[int], object]) -> None:
        super().__init__(jobs, cohort, "SOM", open_row)
        self.side = self.counter("Cells a side", 3, 16, 7)

    def prepare(self, joined: Joined, selection: Selection) -> Work:
        side = self.side.value()
        return self.through(
            lambda rows, found, progress: on_map(rows, found, side, progress),
            "Self-organising map",
            joined,
            selection,
        )
