"""The centre of the Cohort layout: the filter and the outcome, over the tabs that they apply to."""

from collections.abc import Callable

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QTabWidget, QVBoxLayout, QWidget

from desktop_app.engine.cohort.explore.selection import Selection
from desktop_app.engine.spelling import counted
from desktop_app.gui.panels.banner import Line
from desktop_app.gui.panels.cohort.listings import MatchingPage, RowsPage
from desktop_app.gui.panels.cohort.maps import MapsPage
from desktop_app.gui.panels.cohort.multivariate import CorrelationPage, KMeansPage, MapPage, PcaPage
from desktop_app.gui.panels.cohort.pages import DistributionPage, DvhPage, MissingPage, ScatterPage
from desktop_app.gui.panels.cohort.pickers import NameBox
from desktop_app.gui.state.app import State
from desktop_app.gui.state.cohort import CohortState
from desktop_app.gui.widgets.forms import tool_button
from desktop_app.gui.widgets.text import Hinted, Label

TYPING_MS = 350
NO_OUTCOME = "(none)"
FILTER_HELP = """Text to look for, or rules, with ; between them. All must hold.
larynx
age >= 60; stage = III | IVA
treated >= 2016"""
TIPS = {
    "Matching": "Who is unmatched between the table and the cases",
    "Scatter": (
        "Outcomes that a straight line parts suit a linear model; a curve or an island asks for an RBF kernel"
    ),
    "Maps": "Dose-surface maps",
    "PCA": "Principal component analysis",
    "SOM": "Self-organising map",
}


class CohortCentre(QWidget):
    patient_opened = Signal()

    def __init__(
        self, state: State, cohort: CohortState, preview: Callable[[], object], doses: Callable[[], object]
    ) -> None:
        super().__init__()
        self._state, self._cohort = state, cohort
        self.title = Line("strong")
        self.synthetic = Label("Synthetic", "badge", wrap=False)
        self.preview = tool_button("Preview…", "Check and correct how the table is read", preview)
        self.doses = tool_button("Dose metrics…", "Show DVH metrics of the cases as columns", doses)
        self.notice, self.problem = Label(role="note"), Label(role="bad")
        self.filter = QLineEdit(placeholderText="larynx; age >= 60", clearButtonEnabled=True)
        self.filter.setToolTip(FILTER_HELP)
        self.outcome = NameBox("Outcome", "The column by which the charts split the patients", 20)
        self.rule = QLineEdit(placeholderText="each value")
        self.rule.setToolTip("Which values are the event, such as >= 2 or = yes")
        self.rule.setFixedWidth(self.fontMetrics().horizontalAdvance("each value") + 30)
        self.filter.setAccessibleName("Filter")
        self.rule.setAccessibleName("Outcome rule")
        self._typing = QTimer(self, singleShot=True, interval=TYPING_MS)
        self._typing.timeout.connect(self._take_texts)
        for line in (self.filter, self.rule):
            line.textEdited.connect(lambda: self._typing.start())
            line.editingFinished.connect(self._take_texts)
        self.outcome.activated.connect(self._take_outcome)
        self.tabs = QTabWidget(documentMode=True)
        jobs = state.jobs
        self.rows = RowsPage(jobs, cohort, self._open_patient)
        self.matching = MatchingPage(jobs, cohort, self._open_patient)
        pages = (
            self.rows,
            self.matching,
            DvhPage(jobs, cohort),
            MapsPage(jobs, cohort),
            DistributionPage(jobs, cohort),
            ScatterPage(jobs, cohort, self._open_row),
            MissingPage(jobs, cohort),
            CorrelationPage(jobs, cohort),
            *(page(jobs, cohort, self._open_row) for page in (PcaPage, KMeansPage, MapPage)),
        )
        self.pages: dict[str, QWidget] = {page.name: page for page in pages}
        for name, page in self.pages.items():
            self.tabs.setTabToolTip(self.tabs.addTab(page, name), TIPS.get(name, ""))
        self.frame = Hinted(QWidget(), "")
        self._arrange()
        for value in (cohort.status, cohort.described, cohort.joined, state.modelling.unread):
            value.watch(self._show)
        cohort.selection.watch(self._show_selection)

    def _arrange(self) -> None:
        heading, asking = QHBoxLayout(), QHBoxLayout()
        for widget in (self.synthetic, self.title, self.doses, self.preview):
            heading.addWidget(widget, widget is self.title)
        for each in (
            Label("Filter", wrap=False),
            self.filter,
            Label("Outcome", wrap=False),
            self.outcome,
            self.rule,
        ):
            asking.addWidget(each, each is self.filter)
        inner = QVBoxLayout(self.frame.content)
        inner.setContentsMargins(0, 0, 0, 0)
        inner.addLayout(asking)
        inner.addWidget(self.problem)
        inner.addWidget(self.tabs, 1)
        column = QVBoxLayout(self)
        column.setContentsMargins(6, 4, 4, 0)
        column.setSpacing(4)
        column.addLayout(heading)
        column.addWidget(self.notice)
        column.addWidget(self.frame, 1)

    def showEvent(self, event: QShowEvent) -> None:
        self._cohort.set_watched(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self._cohort.set_watched(False)

    def _show(self, _: object) -> None:
        joined, described = self._cohort.joined.value, self._cohort.described.value
        unread = self._state.modelling.unread.value
        self.synthetic.setVisible(bool(joined and joined.synthetic))
        self.preview.setVisible(bool(described or unread))
        self.doses.setVisible(bool(joined and joined.structures))
        notice = ""
        if unread:
            notice = f"▲ {unread.name} could not be read. Choose Preview to try another encoding or sheet."
        elif described and (count := len(described.questions)):
            notice = (
                f"▲ {counted(count, 'question')} about this table, "
                f"such as how to read '{described.questions[0].text[:40]}'. Choose Preview to answer."
            )
        self.notice.say(notice)
        matching = joined.matching if joined else None
        unmatched = len(matching.table_only) + len(matching.cases_only) if matching else 0
        self.tabs.setTabText(
            self.tabs.indexOf(self.matching), f"Matching (▲ {unmatched:,})" if unmatched else "Matching"
        )
        if joined:
            self.frame.show_content()
        else:
            self.title.put("")
            self.frame.show_hint(self._cohort.status.value)

    def _show_selection(self, selection: Selection | None) -> None:
        joined, query = self._cohort.joined.value, self._cohort.query.value
        self.problem.say(" ".join(f"✖ {problem}" for problem in selection.problems) if selection else "")
        if not (joined and selection):
            return
        rows = counted(len(joined.ids), "row")
        rows = f"{len(selection.rows):,} of {rows}" if selection.filter else rows
        self.title.put(f"{joined.table.name}: {rows}, {counted(len(selection.variables), 'column')}")
        timed = self._cohort.model_query(query).timed or query.timed
        self._timed = {str(timed): timed} if timed else {}
        names = [NO_OUTCOME, *self._timed, *selection.plottable]
        if query.column and query.column not in selection.plottable:
            names.append(query.column)
        self.outcome.offer(names, str(query.timed) if query.timed else query.column)
        self.rule.setEnabled(bool(query.column))
        for line, text in ((self.filter, query.filter), (self.rule, query.rule)):
            if not self._typing.isActive() and line.text() != text:
                line.setText(text)

    def _take_texts(self) -> None:
        self._typing.stop()
        self._cohort.ask(filter=self.filter.text(), rule=self.rule.text())

    def _take_outcome(self, place: int) -> None:
        timed = self._timed.get(self.outcome.name)
        column = self.outcome.name if place and not timed else ""
        if (column, timed) != (self._cohort.query.value.column, self._cohort.query.value.timed):
            self.rule.clear()
            self._cohort.ask(column=column, rule="", timed=timed)

    def _open_row(self, row: int) -> None:
        if joined := self._cohort.joined.value:
            self._open_patient(joined.ids[row])

    def _open_patient(self, patient: str) -> None:
        self._state.patient.select_patient(patient)
        self.patient_opened.emit()
