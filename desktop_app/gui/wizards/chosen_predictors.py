"""The table of predictors that the user has chosen. It stays quick with 20,000 of them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtWidgets import QComboBox, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from desktop_app.engine.cohort.table import Table, by_key
from desktop_app.engine.errors import InputError
from desktop_app.engine.spatial.names import split_computed
from desktop_app.engine.spelling import key
from desktop_app.gui.widgets.table import ROOT, Index, Role

NUMBER, CATEGORY, LOG = USES = ("Number", "Category", "ln(1 + x)")
NAME, SOURCE, USE = range(3)


@dataclass
class Chosen:
    name: str
    column: str | None
    use: str | None = None
    """None to follow the column's own kind."""


class ChosenPredictors(QAbstractTableModel):
    def __init__(self, table: Table, given: dict[str, Any]) -> None:
        super().__init__()
        self._table, self.rows = table, list[Chosen]()
        columns = by_key(given.get("columns", {}))
        uses = {
            key(name): use
            for part, use in (("categorical", CATEGORY), ("log", LOG))
            for name in given.get(part, ())
        }
        for name in given.get("predictors", ()):
            column = columns.get(key(name), name)
            computed = column not in table and split_computed(name)
            self.rows.append(Chosen(name, None if computed else column, uses.get(key(name))))

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else 3

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> object:
        return ("Predictor", "From", "Use as")[section % 3] if role == Role.DisplayRole else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return flags if index.column() == SOURCE else flags | Qt.ItemFlag.ItemIsEditable

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        if role not in (Role.DisplayRole, Role.EditRole):
            return None
        row = self.rows[index.row()]
        if index.column() != USE:
            source = "The table" if row.column == row.name else row.column or "DICOM"
            return (row.name, source)[index.column()]
        try:
            text = row.column and self._table.column(row.column).kind == "text"
        except InputError:
            text = False
        return (row.use or (CATEGORY if text else NUMBER)) + "  ▾" * (role == Role.DisplayRole)

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        row = self.rows[index.row()]
        if index.column() == USE:
            row.use = value
        elif value.strip():
            row.name = value.strip()
        self.dataChanged.emit(index, index)
        return True

    def replace(self, rows: Iterable[Chosen]) -> None:
        """Of two with one name, the first stays."""
        kept: dict[str, Chosen] = {}
        for row in rows:
            kept.setdefault(key(row.name), row)
        self.beginResetModel()
        self.rows = list(kept.values())
        self.endResetModel()

    def answers(self) -> dict[str, Any]:
        if odd := [row.name for row in self.rows if not row.column and not split_computed(row.name)]:
            raise InputError(odd[0], "It is not a name like Rectum V65Gy[%].")
        return {
            "predictors": [row.name for row in self.rows],
            "columns": {row.name: row.column for row in self.rows if row.column not in (None, row.name)},
            "categorical": [row.name for row in self.rows if row.use == CATEGORY and row.column],
            "log": [row.name for row in self.rows if row.use == LOG],
        }


class UseDelegate(QStyledItemDelegate):
    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        uses = QComboBox(parent)
        uses.addItems(USES)
        uses.activated.connect(lambda: self.commitData.emit(uses))
        return uses
