"""Each column's type, which the user can correct."""

from PySide6.QtWidgets import QComboBox, QHBoxLayout, QLineEdit, QVBoxLayout, QWidget

from desktop_app.engine.cohort.reading import Type
from desktop_app.engine.cohort.table import by_key
from desktop_app.engine.cohort.variables import Described
from desktop_app.engine.spelling import key
from desktop_app.gui.panels.preview.questions import Change
from desktop_app.gui.state.jobs import JobRunner
from desktop_app.gui.widgets.forms import tool_button
from desktop_app.gui.widgets.table import Table
from desktop_app.gui.widgets.text import Label
from desktop_app.plots.style import CAUTION

TYPES: dict[Type | None, str] = {
    None: "Automatic",
    "number": "Number",
    "text": "Text",
    "date": "Date",
    "id": "Patient id",
}
Overview = list[tuple[str, str, int, str]]


def overview(described: Described) -> Overview:
    """Slow for a wide table, so it is part of the job."""
    given, id_column = by_key(described.table.reading.types), described.table.id_column()
    return [
        (
            each.name,
            TYPES["id" if each.name == id_column else each.kind] + " (set)" * (key(each.name) in given),
            int(each.missing.sum()),
            each.summary(),
        )
        for each in described.variables
    ]


class Columns(QWidget):
    def __init__(self, jobs: JobRunner, change: Change) -> None:
        super().__init__()
        self._change = change
        self._rows: Overview = []
        self._given: dict[str, Type] = {}
        self.table = Table(jobs, "Columns")
        self.table.selectionModel().selectionChanged.connect(self._offer)
        self.type = QComboBox()
        self.type.addItems(list(TYPES.values()))
        self.type.setAccessibleName("Type of the selected columns")
        self.type.setToolTip(
            "Of the selected columns. Choose Text for numbers that are codes for categories."
        )
        self.type.activated.connect(self._set_type)
        self.code = QLineEdit(placeholderText="999")
        self.code.setAccessibleName("A code for a missing value")
        self.code.setFixedWidth(self.fontMetrics().horizontalAdvance("888888") + 16)
        self.code.textChanged.connect(self._offer)
        self.blank = tool_button(
            "means missing", "Read this value as an empty cell in the selected columns", self._blank
        )
        self.code.returnPressed.connect(self.blank.click)
        bar, column = QHBoxLayout(), QVBoxLayout(self)
        bar.addWidget(Label("Type", wrap=False))
        bar.addWidget(self.type)
        bar.addStretch(1)
        bar.addWidget(self.code)
        bar.addWidget(self.blank)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.table, 1)
        column.addLayout(bar)

    def show_for(self, described: Described, rows: Overview) -> None:
        selected = self.table.selected_rows()[:1] if len(rows) == len(self._rows) else []
        self._rows, self._given = rows, by_key(described.table.reading.types)
        colours = {(row, 3): CAUTION for row, each in enumerate(described.variables) if not each.read}
        self.table.fill(("Column", "Type", "Missing", "Values"), rows, colours=colours, widest=200)
        self.table.selectRow(self.table.content.order.index(selected[0] if selected else 0))
        self.code.clear()

    def _names(self) -> list[str]:
        return [self._rows[row][0] for row in self.table.selected_rows()]

    def _offer(self) -> None:
        names = self._names()
        self.type.setEnabled(bool(names))
        self.type.setCurrentText(TYPES[self._given.get(key(names[0])) if names else None])
        self.blank.setEnabled(bool(names and self.code.text().strip()))

    def _set_type(self, place: int) -> None:
        given = list(TYPES)[place]
        names = self._names()[: 1 if given == "id" else None]
        self._change(lambda reading: reading.with_types(names, given))

    def _blank(self) -> None:
        answers = [(name, self.code.text().strip(), "") for name in self._names()]
        self._change(lambda reading: reading.with_values(answers))
