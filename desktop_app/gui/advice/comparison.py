"""Comparing the plan on show with the patient's others."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QHeaderView, QSlider, QSplitter, QTabWidget, QWidget

from desktop_app.engine.advice.shelf import Shelf, open_shelf
from desktop_app.engine.dosimetry.constraints import ConstraintSet
from desktop_app.engine.dosimetry.difference import Difference
from desktop_app.engine.findings import Finding
from desktop_app.engine.progress import Progress
from desktop_app.engine.workflows.case_values import Chosen
from desktop_app.engine.workflows.comparison import Comparison, clinical_values, compare_plans, plan_names
from desktop_app.engine.workflows.dvh import LoadedCase
from desktop_app.gui.advice.parts import ask_report, cautions
from desktop_app.gui.advice.state import AdviceState
from desktop_app.gui.panels.activity import JobRow
from desktop_app.gui.widgets.boxes import button, column, holding, row
from desktop_app.gui.widgets.case_text import who
from desktop_app.gui.widgets.charts import exportable
from desktop_app.gui.widgets.forms import Form
from desktop_app.gui.widgets.table import Table
from desktop_app.gui.widgets.text import Hinted, Label
from desktop_app.plots.difference import DifferenceChart
from desktop_app.plots.dvh import DvhChart
from desktop_app.plots.style import legible
from desktop_app.report import comparison as rows
from desktop_app.report.comparison_pdf import comparison_pdf, differences, draw_difference, draw_dvhs

JOB = "compare plans"
NO_MODELS = "No published model fits this case's structures, and no trained model is in use."
NO_CONSTRAINTS = "Add constraints in the Constraints dock to check every plan against them."


class ComparisonForm(Form):
    def __init__(
        self,
        parent: QWidget,
        advice: AdviceState,
        loaded: LoadedCase,
        others: list[Chosen],
        limits: ConstraintSet,
    ) -> None:
        super().__init__(parent, "Compare plans")
        self._advice, self._limits, jobs = advice, limits, advice.app.jobs
        self._found: tuple[Comparison, list[Difference], Shelf] | None = None
        first, *names = plan_names([(loaded.case, loaded.choices), *others])
        self.other = QComboBox()
        self.other.setAccessibleName("The other plan")
        self.other.addItems(names)
        self.other.currentIndexChanged.connect(self._draw)
        self.risks, self.metrics, self.constraints = (
            Table(jobs, name) for name in ("Risks", "Metrics", "Constraints")
        )
        self.dvhs, self.difference = (
            exportable(DvhChart(), "DVHs"),
            exportable(DifferenceChart(), "Dose difference"),
        )
        self.frame = QSlider(Qt.Orientation.Vertical)
        self.frame.setAccessibleName("Axial plane")
        self.frame.valueChanged.connect(self._draw_frame)
        self.caveats, self.report = Label(role="note"), button("&Report…", self._report)
        self.report.setEnabled(False)
        self._risks = Hinted(holding(column(self.risks, Label(rows.ABOUT, "muted"))), NO_MODELS)
        self._constraints = Hinted(self.constraints, NO_CONSTRAINTS)
        curves = QSplitter()
        curves.addWidget(self.dvhs)
        curves.addWidget(self.metrics)
        curves.setSizes([6000, 4000])
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.addTab(self._risks, "Risks")
        self.tabs.addTab(curves, "DVHs")
        self.tabs.addTab(holding(row(self.difference, self.frame)), "Dose difference")
        self.tabs.addTab(self._constraints, "Constraints")
        self._whole = Hinted(self.tabs, "Computing each plan's DVHs, with and without set-up errors…")
        badge = Label("Synthetic", "badge", wrap=False) if loaded.case.synthetic else QWidget()
        heading = Label(f"{who(loaded.case)}: {first}, on its structures, against", "strong", wrap=False)
        parts = (
            row(badge, heading, self.other, None, self.report),
            self.caveats,
            self._whole,
            JobRow(jobs, key=JOB),
        )
        self.body.addLayout(column(*parts, growing=[self._whole]))
        self.caveats.hide()
        self.resize(1180, 660)
        self.finished.connect(lambda: jobs.drop(JOB))
        self._start(loaded, others)

    def _start(self, loaded: LoadedCase, others: list[Chosen]) -> None:
        advice, app = self._advice, self._advice.app
        opened, model = app.modelling.table.value, app.modelling.model.value
        typed, naming = {**advice.typed, **app.prediction.typed}, advice.naming()
        historical, setup_mm, trained = advice.historical, advice.setup_mm, [model] if model else []

        def work(progress: Progress) -> tuple[Comparison, list[Difference], Shelf]:
            shelf = open_shelf()
            offered = shelf.offered(historical)
            values = clinical_values(
                opened.table if opened else None, loaded.case.patient_id, offered, trained
            )
            found = compare_plans(
                loaded, others, offered, trained, naming, values | typed, setup_mm, progress
            )
            return found, differences(found), shelf

        app.jobs.submit(JOB, "Comparing the plans", work, self._show, self._failed)

    def _failed(self, finding: Finding) -> None:
        self._whole.show_hint(f"✖ {finding}")

    def _show(self, result: tuple[Comparison, list[Difference], Shelf]) -> None:
        self._found = found, _, shelf = result
        for table in (self.risks, self.metrics, self.constraints):
            table.mark = "Synthetic" * found.synthetic
        metrics = rows.metric_rows(found)
        colours = {each.name: legible(each.colour) for each in found.plans[0].planned.structures}
        self.metrics.put(
            metrics, swatches={at: colours[str(cells[0])] for at, cells in enumerate(metrics[1:])}
        )
        self.constraints.put(rows.constraint_rows(found, self._limits))
        for part, filled in ((self._risks, found.results), (self._constraints, self._limits.constraints)):
            part.setCurrentWidget(part.content if filled else part.hint)
        self.caveats.say(cautions(found.findings, 3))
        self.report.setEnabled(True)
        self._whole.show_content()
        self._draw()
        document = rows.comparison_document(found, shelf, self._limits)
        self._advice.app.record("advice", f"Compared the plans of {found.case.title}", document)

    def _draw(self) -> None:
        if self._found:
            (found, made, shelf), at = self._found, self.other.currentIndex()
            self.risks.put(rows.risk_rows(found, shelf, at + 1))
            self.risks.setWordWrap(True)
            self.risks.setColumnWidth(0, 340)
            self.risks.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
            self.risks.horizontalHeader().setSectionResizeMode(6, QHeaderView.ResizeMode.Stretch)
            draw_dvhs(self.dvhs, found, at + 1)
            self.frame.setMaximum(made[at].grid.shape[0] - 1)
            self.frame.setValue(made[at].busiest_frame)
            self._draw_frame()

    def _draw_frame(self) -> None:
        if self._found:
            (found, made, _), at = self._found, self.other.currentIndex()
            draw_difference(self.difference, found, at + 1, made[at], self.frame.value())

    def _report(self) -> None:
        if self._found:
            build = partial(comparison_pdf, *self._found, self._limits)
            ask_report(self, self._advice.app.jobs, "plan comparison", build)
