"""The outcomes table. A double click shows that patient."""

from PySide6.QtCore import QModelIndex, Signal
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from desktop_app.engine.spelling import counted
from desktop_app.gui.state.app import State
from desktop_app.gui.state.modelling import OpenTable
from desktop_app.gui.widgets.table import Table
from desktop_app.gui.widgets.text import Hinted, Label


class CohortTablePanel(Hinted):
    patient_opened = Signal()

    def __init__(self, state: State) -> None:
        hint = (
            "Open an outcomes table, or drop one here: a row for each patient, and a column for the outcome."
        )
        super().__init__(QWidget(), hint)
        self._state = state
        self.title = Label(role="strong")
        self.synthetic = Label("Synthetic", "badge", wrap=False)
        self.table = Table(state.jobs, "Outcomes", ".10g")
        self.table.doubleClicked.connect(self._open_patient)
        heading = QHBoxLayout()
        heading.addWidget(self.title, 1)
        heading.addWidget(self.synthetic)
        column = QVBoxLayout(self.content)
        column.setContentsMargins(4, 4, 4, 4)
        column.addLayout(heading)
        column.addWidget(self.table)
        state.modelling.table.watch(self._show)

    def _show(self, opened: OpenTable | None) -> None:
        if opened:
            table = opened.table
            size = f"{counted(len(table.rows), 'row')}, {counted(len(table.header), 'column')}"
            self.title.setText(f"{table.name}: {size}. Double-click a row to see that patient.")
            self.synthetic.setVisible(table.synthetic)
            self.table.fill(table.header, table.rows)
            self.show_content()

    def _open_patient(self, index: QModelIndex) -> None:
        self._state.patient.select_patient(self._state.modelling.row_ids()[self.table.source_row(index)])
        self.patient_opened.emit()
