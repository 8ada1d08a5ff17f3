"""A tab with a chart beside its numbers. It is worked out by a job, and only while it is on show."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QMenu, QSplitter, QToolButton, QVBoxLayout, QWidget

from desktop_app.engine.cohort.explore.groups import Groups
from desktop_app.engine.cohort.explore.selection import Cells, Selection
from desktop_app.engine.errors import InputError
from desktop_app.engine.findings import Finding
from desktop_app.engine.progress import Progress
from desktop_app.engine.workflows.joined import Joined
from desktop_app.gui.state.cohort import CohortState
from desktop_app.gui.state.jobs import JobRunner
from desktop_app.gui.widgets.charts import exportable
from desktop_app.gui.widgets.table import Table
from desktop_app.gui.widgets.text import Hinted, Label
from desktop_app.plots.cohort.keyed import KeyedChart

PATIENCE_MS = 150
"""The last drawing stays this long, so that a quick one does not flicker."""
WIDEST_COLUMN = 150


@dataclass(frozen=True)
class Shown:
    title: str
    draw: Callable[[], object]
    """Called on the window's thread."""
    groups: Groups | None
    rows: Cells
    note: str = ""


Work = Callable[[Progress], Shown]


class Page(QWidget):
    def __init__(
        self, jobs: JobRunner, cohort: CohortState, name: str, chart: KeyedChart, digits: str = ".2f"
    ) -> None:
        super().__init__()
        self._jobs, self._cohort, self.name = jobs, cohort, name
        self.job = f"cohort {name}"
        self._stale = True
        self._chart = exportable(chart, name)
        self.table = Table(jobs, name, digits)
        self.note = Label(role="muted")
        self.frame = Hinted(QWidget(), "")
        self._patience = QTimer(self, singleShot=True, interval=PATIENCE_MS)
        self._patience.timeout.connect(lambda: self.frame.show_hint("Working…"))
        exports = QMenu(self)
        exports.addActions(chart.actions())
        for text, action in zip(("Copy numbers", "Export numbers…"), self.table.actions(), strict=True):
            exports.addAction(text).triggered.connect(action.trigger)
        self.export = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        self.export.setText("Export  ")
        self.export.setMenu(exports)
        self.frame.currentChanged.connect(self.export.setEnabled)
        self.export.setEnabled(False)
        split = QSplitter()
        split.addWidget(chart)
        split.addWidget(self.table)
        split.setSizes([6200, 3800])
        inner = QVBoxLayout(self.frame.content)
        inner.setContentsMargins(0, 0, 0, 0)
        inner.addWidget(split, 1)
        inner.addWidget(self.note)
        self.controls, bar, column = QHBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
        bar.addLayout(self.controls)
        bar.addStretch(1)
        bar.addWidget(self.export)
        column.setContentsMargins(4, 4, 4, 4)
        column.setSpacing(4)
        column.addLayout(bar)
        column.addWidget(self.frame, 1)
        cohort.selection.watch(self.refresh)

    def add(self, label: str, control: QWidget) -> None:
        if label:
            self.controls.addWidget(Label(label, wrap=False))
        self.controls.addWidget(control)

    def prepare(self, joined: Joined, selection: Selection) -> Work:
        """Fill and read the controls, and give the job.

        Either may raise `InputError`, which is shown as a hint.
        """
        raise NotImplementedError

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self.refresh()

    def refresh(self, _: object = None) -> None:
        joined, selection = self._cohort.joined.value, self._cohort.selection.value
        self._jobs.drop(self.job)
        self._stale = True
        if not (joined and selection and self.isVisible()):
            self._say("Working…")
            return
        try:
            if not len(selection.rows):
                raise InputError("Filter", "No row fits it.", "Change it, or clear it.")
            work = self.prepare(joined, selection)
        except InputError as problem:
            self._say(str(problem))
            return

        def attempt(progress: Progress) -> Shown | InputError:
            try:
                return work(progress)
            except InputError as problem:
                return problem

        def show(shown: Shown | InputError) -> None:
            self._stale = False
            if isinstance(shown, InputError):
                self._say(str(shown))
            else:
                self._show(shown, selection.filter, joined.synthetic)

        self._patience.start()
        self._jobs.submit(self.job, f"Cohort: {self.name}", attempt, show, self._stopped)

    def _say(self, hint: str) -> None:
        self._patience.stop()
        self.frame.show_hint(hint)

    def _stopped(self, finding: Finding) -> None:
        self._say(f"{finding} Open this tab again to retry.")

    def _show(self, shown: Shown, among: str, synthetic: bool) -> None:
        self._patience.stop()
        shown.draw()
        self._chart.entitle(shown.title + f", among {among}" * bool(among), shown.groups, synthetic)
        self.table.mark = "Synthetic" * synthetic
        self.table.fill([str(title) for title in shown.rows[0]], shown.rows[1:], widest=WIDEST_COLUMN)
        self.note.say(shown.note)
        self.frame.show_content()
