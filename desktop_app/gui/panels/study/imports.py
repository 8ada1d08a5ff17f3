"""The Imports dock: how each patient's import stands, and why a file failed."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import QModelIndex, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QMessageBox, QPlainTextEdit, QWidget

from desktop_app.engine.spelling import counted
from desktop_app.gui.state.app import State
from desktop_app.gui.widgets.boxes import button, column, row
from desktop_app.gui.widgets.table import Table
from desktop_app.gui.widgets.text import Hinted, Label
from desktop_app.plots.style import BAD, CAUTION
from desktop_app.report.spreadsheet import Cell

if TYPE_CHECKING:
    from desktop_app.engine.findings import Finding
    from desktop_app.engine.workflows.studies.review import Review

NO_STUDY = (
    "A study keeps a cohort's DVHs, table, structure names, models and log in one file. "
    "Choose New study in the Study menu."
)


class ImportsPanel(Hinted):
    patient_opened = Signal()

    def __init__(self, state: State, commands: Sequence[tuple[str, QAction]]) -> None:
        super().__init__(QWidget(), NO_STUDY)
        self._state = state
        self._listed: list[tuple[str | None, Sequence[Finding]]] = []
        """For each row, its patient, or none for a file, and its findings."""
        self.summary = Label(role="strong")
        self.only_open = QCheckBox("Only those that need you")
        self.only_open.toggled.connect(lambda: self._show(state.study.cases.review.value))
        self.table = Table(state.jobs, "Imports", ".4g")
        self.table.activated.connect(self._open)
        self.table.selectionModel().selectionChanged.connect(self._describe)
        self.details = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.details.setAccessibleName("Findings of the selected patient")
        self.details.setPlaceholderText("Select a row to read its findings. Double-click to see the patient.")
        self.details.setFixedHeight(5 * self.fontMetrics().height())
        self.remove = button("Remove…", self._remove)
        self.remove.setToolTip("Take the selected patients out of the study. Their files are untouched.")
        buttons = [button(text, action.trigger) for text, action in commands]
        for made, (_, action) in zip(buttons, commands, strict=True):
            action.enabledChanged.connect(made.setEnabled)
        parts = self.summary, row(self.only_open, None, self.remove), self.table, self.details, row(*buttons)
        self.content.setLayout(whole := column(*parts, growing=[self.table]))
        whole.setContentsMargins(4, 4, 4, 4)
        state.study.cases.review.watch(self._show)

    def _show(self, review: "Review | None") -> None:
        self.setCurrentWidget(self.content if review else self.hint)
        if review is None:
            return
        from desktop_app.engine.workflows.studies.review import FAILED, READY
        from desktop_app.report.study_rows import patient_rows

        patients = [one for one in review.patients if one.status != READY or not self.only_open.isChecked()]
        patients.sort(key=lambda one: one.status == READY)
        self._listed = [(None, [found]) for found in review.problems]
        self._listed += [(one.stored.id, one.findings) for one in patients]
        rows: list[list[Cell]] = [[found.subject, "not read", found.cause, None] for found in review.problems]
        rows += patient_rows(patients)[1:]
        colours = {
            (at, 1): BAD if cells[1] in (FAILED, "not read") else CAUTION
            for at, cells in enumerate(rows)
            if cells[1] != READY
        }
        self.table.fill(("Patient", "Status", "Course", "Total (Gy)"), rows, colours=colours, widest=170)
        needs = "".join(f" {found.cause}" for found in review.summary(""))
        ready = f"{counted(len(review.patients), 'patient')}: {review.count(READY):,} ready."
        self.summary.setText(
            ready + needs if review.patients or needs else "No patients yet. Import a folder."
        )
        self._describe()

    def _patients(self) -> list[str]:
        return [id_ for at in self.table.selected_rows() if (id_ := self._listed[at][0]) is not None]

    def _describe(self) -> None:
        rows = self.table.selected_rows()
        found = "\n".join(map(str, self._listed[rows[0]][1])) or "Nothing to report." if rows else ""
        self.details.setPlainText(found)
        self.remove.setEnabled(bool(self._patients()) and self._state.study.writable)

    def _open(self, index: QModelIndex) -> None:
        if (patient := self._listed[self.table.source_row(index)][0]) is not None:
            self._state.patient.select_patient(patient)
            self.patient_opened.emit()

    def _remove(self) -> None:
        patients = self._patients()
        question = f"Take {counted(len(patients), 'patient')}, with their DVHs and choices, out of the study?"
        if QMessageBox.question(self, "Isodrift", question) == QMessageBox.StandardButton.Yes:
            self._state.study.cases.remove(patients)
