"""The DVH chart beside its table."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QMenu, QSplitter, QVBoxLayout, QWidget

from desktop_app.gui.panels.dvh.controls import Controls
from desktop_app.gui.panels.dvh.sheet import Sheet, entries, reason
from desktop_app.gui.state.dvh import DvhState
from desktop_app.gui.state.jobs import JobRunner
from desktop_app.gui.state.patient import PatientState
from desktop_app.gui.widgets.charts import exportable
from desktop_app.gui.widgets.dialogs import ask_to_save
from desktop_app.gui.widgets.table import SPREADSHEETS, Table
from desktop_app.gui.widgets.text import Hinted, Label
from desktop_app.plots.dvh import DvhChart
from desktop_app.plots.dvh_traces import Origin, Plot
from desktop_app.report.spreadsheet import save_rows

NAME_WIDTH, SWATCH = 140, QSize(10, 10)
KEY = {Origin.SHOWN: "Solid", Origin.COMPARED: "Dashed", Origin.STORED: "Dotted"}


class DvhPanel(Hinted):
    def __init__(self, jobs: JobRunner, patient: PatientState, dvh: DvhState) -> None:
        super().__init__(QWidget(), "")
        self._jobs, self._patient, self._dvh, self._view = jobs, patient, dvh, patient.view
        self._sheet = Sheet((), dvh.axes.value, "")
        self.chart = exportable(DvhChart(), "DVH")
        self.chart.setMinimumSize(160, 90)
        self.chart.addAction("Export curves…").triggered.connect(self._ask_curves)
        self.frame = Hinted(self.chart, "")
        self.table = Table(jobs, "DVH metrics")
        self.table.setIconSize(SWATCH)
        self.table.selectionModel().selectionChanged.connect(self._picked)
        self.note = Label(role="muted")
        exports = QMenu(self)
        exports.addActions(self.chart.actions())
        exports.addAction("Export metrics…").triggered.connect(self.table.actions()[-1].trigger)
        self.controls = Controls(patient, dvh, exports)
        split = QSplitter(childrenCollapsible=False)
        split.addWidget(self.frame)
        split.addWidget(self.table)
        split.setSizes([4600, 5400])
        column = QVBoxLayout(self.content)
        column.setContentsMargins(3, 3, 3, 0)
        column.setSpacing(2)
        column.addWidget(self.controls)
        column.addWidget(split, 1)
        column.addWidget(self.note)
        for value in (patient.dvhs, dvh.axes, dvh.other_dvhs, dvh.stored, dvh.show_stored):
            value.watch(self._show)
        dvh.metrics.watch(self._tabulate)
        patient.status.watch(self._say)
        self._view.hidden.watch(self._emphasise)
        self._view.highlighted.watch(self._emphasise)

    def _show(self, _: object) -> None:
        state, dvhs, found, marks = self._dvh, self._patient.dvhs.value, [], []
        if dvhs:
            other, course = state.other.value, self._patient.choices.value.course
            name = "Course" if course else dvhs.case.plan_label or dvhs.case.dose_label
            other_name = (other.plan_label or other.dose_label) if other else ""
            if other and other_name == name:
                name, other_name = dvhs.case.dose_label, other.dose_label
            stored = state.stored.value if state.show_stored.value else {}
            found = entries(dvhs, name, state.other_dvhs.value, other_name, stored)
            units = [each.dose_unit for each in (dvhs, state.other_dvhs.value) if each]
            marks = ["Synthetic"] * dvhs.case.synthetic + ["Effective dose"] * ("effective" in str(units))
        self._sheet = Sheet(found, state.axes.value, ", ".join(marks))
        plot = self._sheet.plot()
        self.chart.draw(plot)
        self.controls.dose_unit.setEnabled(plot.prescription_gy is not None)
        if plot.traces:
            self.frame.show_content()
        elif dvhs:
            hint = reason(self._sheet.unconverted or dvhs.findings) or "No structure encloses a volume."
            self.frame.show_hint(hint + " The Case menu has these." * bool(self._sheet.unconverted))
        self._explain(plot)
        self._tabulate(None)
        self._emphasise(None)
        self._say(None)

    def _explain(self, plot: Plot) -> None:
        """The key to everything but colour."""
        doses = {entry.origin: entry.dose_name for entry in self._sheet.entries}
        notes = [f"{KEY[origin]}: {name}." for origin, name in doses.items() if len(doses) > 1]
        if any(trace.upper for trace in plot.traces):
            if plot.axes.differential:
                notes.append("What lies outside the dose grid is drawn at 0 Gy.")
            else:
                notes.append("Shaded: the range for a structure that leaves the dose grid.")
        if plot.traces and self._sheet.unconverted:
            notes.append(f"Some curves are left out. {self._sheet.unconverted[0].cause}")
        self.note.say("  ".join(notes))

    def _tabulate(self, _: object) -> None:
        table = self._sheet.table(self._dvh.metrics.value)
        self.table.fill(table.header, table.rows, table.tips, table.colours, table.swatches)
        # Qt leaves room for a sort arrow in every title, which would push most metrics out of sight.
        for column, title in enumerate(table.header[:-1]):
            width = max(
                self.fontMetrics().horizontalAdvance(title) + 14, self.table.sizeHintForColumn(column)
            )
            self.table.setColumnWidth(
                column, min(width, NAME_WIDTH) if title in ("Structure", "Dose") else width
            )

    def _say(self, _: object) -> None:
        dvhs = self._patient.dvhs.value
        if dvhs is None:
            self.show_hint(self._patient.status.value)
        elif dvhs.structures:
            self.show_content()
        else:
            self.show_hint(reason(dvhs.findings) or "A DVH needs structures and a dose. This case has none.")

    def _emphasise(self, _: object) -> None:
        self.chart.emphasise(self._view.hidden.value, self._view.highlighted.value)

    def _picked(self) -> None:
        for row in self.table.selected_rows()[:1]:
            self._view.highlighted.set(self._sheet.entries[row].place)

    def _ask_curves(self) -> None:
        """The curves on show now, whatever is on show once the file is named."""
        plot = replace(self.chart.content, traces=self.chart.visible())

        def save(path: Path) -> None:
            self._jobs.save(path, lambda: save_rows(path, plot.rows()))

        ask_to_save(self, "Export the DVH curves", "DVH", SPREADSHEETS, save)
