"""A read-only table that sorts, copies and exports."""

from collections.abc import Mapping, Sequence
from functools import partial
from io import StringIO
from pathlib import Path

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QTableView

from desktop_app.engine.cohort.numbers import natural
from desktop_app.engine.spelling import key
from desktop_app.gui.state.jobs import JobRunner
from desktop_app.gui.widgets.dialogs import ask_to_save
from desktop_app.gui.widgets.text import tooltip
from desktop_app.report.spreadsheet import Cell, Rows, save_rows, write_csv

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
LEFT, RIGHT = (
    side | Qt.AlignmentFlag.AlignVCenter for side in (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight)
)
ROOT = QModelIndex()
SPREADSHEETS = {"csv": "CSV table", "xlsx": "Excel workbook"}
FITTED_COLUMNS = 40
"""Columns past these keep the default width, so that a very wide table shows at once."""
LONG_TITLE = 16
QUICK_CELLS = 50_000
"""More than these are copied by a job."""


class RowsModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.header: Sequence[str] = ()
        self.rows: Sequence[Sequence[Cell]] = ()
        self.order: list[int] = []
        self.tips: Mapping[tuple[int, int], str] = {}
        self.colours: Mapping[tuple[int, int], str] = {}
        self.swatches: Mapping[int, str] = {}
        self.formats: Mapping[int, str] = {}
        self.number_format = ".2f"

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.header)

    def _side(self, column: int) -> Qt.AlignmentFlag:
        """That of the column's first value."""
        cells = (row[column] for row in self.rows[:20])
        return LEFT if isinstance(next((cell for cell in cells if cell is not None), ""), str) else RIGHT

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> object:
        if orientation is not Qt.Orientation.Horizontal or section >= len(self.header):
            return None
        if role == Role.TextAlignmentRole:
            return self._side(section)
        if role == Role.ToolTipRole and len(self.header[section]) > LONG_TITLE:
            return tooltip(self.header[section])
        return self.header[section] if role == Role.DisplayRole else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        row, column = place = self.order[index.row()], index.column()
        cell = self.rows[row][column]
        if role == Role.DisplayRole:
            if cell is None:
                return "–"
            return format(cell, self.formats.get(row, self.number_format) * isinstance(cell, float))
        if role == Role.TextAlignmentRole:
            return self._side(column) if cell is None else LEFT if isinstance(cell, str) else RIGHT
        if role == Role.ToolTipRole:
            return tooltip(self.tips.get(place, cell if isinstance(cell, str) else ""))
        if role == Role.DecorationRole and column == 0 and row in self.swatches:
            return QColor(self.swatches[row])
        if role == Role.ForegroundRole and place in self.colours:
            return QColor(self.colours[place])
        return None

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        """Cells with no value come last either way."""
        self.beginResetModel()
        self.order = list(range(len(self.rows)))
        if 0 <= column < len(self.header):
            cells = [row[column] for row in self.rows]
            keys = {
                cell: natural(cell) if isinstance(cell, str) else (0, cell or 0, []) for cell in set(cells)
            }
            self.order.sort(key=lambda row: keys[cells[row]], reverse=order is Qt.SortOrder.DescendingOrder)
            self.order.sort(key=lambda row: cells[row] is None)
        self.endResetModel()


def _as_text(rows: Rows) -> str:
    text = StringIO()
    write_csv(text, rows, delimiter="\t")
    return text.getvalue()


class Table(QTableView):
    def __init__(self, jobs: JobRunner, name: str, number_format: str = ".2f") -> None:
        super().__init__()
        self._jobs = jobs
        self.mark = ""
        """A column of this name, such as Synthetic, says yes on every row that is copied or exported."""
        self.content = RowsModel()
        self.content.number_format = number_format
        self.setModel(self.content)
        self.setAccessibleName(name)
        self.setAlternatingRowColors(True)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self.horizontalHeader().setResizeContentsPrecision(20)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.setSortingEnabled(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        copy = self.addAction("Copy", QKeySequence.StandardKey.Copy)
        copy.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        copy.triggered.connect(self.copy)
        self.addAction("Export…").triggered.connect(
            lambda: ask_to_save(self, f"Export {name}", name, SPREADSHEETS, self.export)
        )

    def fill(
        self,
        header: Sequence[str],
        rows: Sequence[Sequence[Cell]],
        tips: Mapping[tuple[int, int], str] | None = None,
        colours: Mapping[tuple[int, int], str] | None = None,
        swatches: Mapping[int, str] | None = None,
        formats: Mapping[int, str] | None = None,
        widest: int | None = None,
    ) -> None:
        """`tips` and `colours` are keyed by (row, column) of `rows`, and the others by row."""
        content, titles = self.content, self.horizontalHeader()
        content.header, content.rows, content.tips, content.colours = header, rows, tips or {}, colours or {}
        content.swatches, content.formats = swatches or {}, formats or {}
        content.sort(titles.sortIndicatorSection(), titles.sortIndicatorOrder())
        for column in range(min(len(header), FITTED_COLUMNS)):
            self.resizeColumnToContents(column)
            if widest and self.columnWidth(column) > widest:
                self.setColumnWidth(column, widest)

    def put(
        self, rows: Sequence[Sequence[Cell]], whole: bool = False, swatches: Mapping[int, str] | None = None
    ) -> None:
        """The first row is the header. A `whole` table is as tall as its rows."""
        self.fill([str(name) for name in rows[0]], rows[1:], swatches=swatches)
        self.horizontalHeader().setStretchLastSection(True)
        if whole:
            self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            self.setFixedHeight(
                self.verticalHeader().length() + self.horizontalHeader().sizeHint().height() + 4
            )

    def source_row(self, index: QModelIndex) -> int:
        """The place of a shown row in the rows that were given."""
        return self.content.order[index.row()]

    def selected_rows(self) -> list[int]:
        """Their places in the rows that were given, in the order shown."""
        selection = self.selectionModel().selection()
        spans = map(selection.at, range(selection.count()))
        shown = {row for span in spans for row in range(span.top(), span.bottom() + 1)}
        return [self.content.order[row] for row in sorted(shown)]

    def _rows(self, places: Sequence[int]) -> list[Sequence[Cell]]:
        header, rows = self.content.header, [self.content.rows[place] for place in places]
        if self.mark and key(self.mark) not in map(key, header):
            return [[*header, self.mark], *([*row, "yes"] for row in rows)]
        return [header, *rows]

    def copy(self) -> None:
        """Copy the selected rows, or all if none is selected."""
        rows, put = (
            self._rows(self.selected_rows() or self.content.order),
            QGuiApplication.clipboard().setText,
        )
        self._jobs.drop("copy")
        if len(rows) * len(rows[0]) > QUICK_CELLS:
            self._jobs.submit("copy", "Copying the table", lambda _: _as_text(rows), put)
        else:
            put(_as_text(rows))

    def export(self, path: Path) -> None:
        self._jobs.save(path, partial(save_rows, path, self._rows(self.content.order)))
