"""Choosing the DVH metrics that are shown as columns."""

from collections.abc import Sequence

from PySide6.QtWidgets import QComboBox, QHBoxLayout, QPlainTextEdit, QWidget

from desktop_app.engine.dosimetry.metrics import default_metrics
from desktop_app.engine.spatial.names import require_computed
from desktop_app.gui.panels.cohort.pickers import NameBox
from desktop_app.gui.panels.dvh.controls import EXAMPLES
from desktop_app.gui.state.cohort import CohortState
from desktop_app.gui.widgets.forms import Form, tool_button


class DosesForm(Form):
    def __init__(self, parent: QWidget, cohort: CohortState, structures: Sequence[str]) -> None:
        about = (
            "A structure and a metric on each line. Each becomes a column that can be sorted, "
            "filtered and plotted."
        )
        super().__init__(parent, "Dose metrics", about, lambda: cohort.show_doses(self._entered()))
        self.structure, self.measure = NameBox("Structure", "The structure"), QComboBox(editable=True)
        self.structure.offer(structures)
        self.measure.setAccessibleName("Metric")
        self.measure.addItems(list(dict.fromkeys([*map(str, default_metrics()), *EXAMPLES])))
        self.text = QPlainTextEdit("\n".join(cohort.doses.value), tabChangesFocus=True)
        self.text.setAccessibleName("Dose metrics")
        self.text.setPlaceholderText("Rectum V65Gy[%]\nParotid_L Mean[Gy] EQD2(3)")
        self.add = tool_button(
            "Add",
            "Add this line",
            lambda: self.text.appendPlainText(f"{self.structure.name} {self.measure.currentText()}"),
        )
        row = QHBoxLayout()
        row.addWidget(self.structure, 1)
        row.addWidget(self.measure, 1)
        row.addWidget(self.add)
        self.body.addLayout(row)
        self.body.addWidget(self.text)

    def _entered(self) -> tuple[str, ...]:
        names = tuple(filter(None, map(str.strip, self.text.toPlainText().splitlines())))
        require_computed(names)
        return names
