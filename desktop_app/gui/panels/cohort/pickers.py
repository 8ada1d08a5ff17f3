"""Choosing one column, or many, among thousands."""

from collections.abc import Callable, Collection, Sequence

from PySide6.QtCore import QAbstractListModel, QSignalBlocker, QStringListModel, Qt
from PySide6.QtWidgets import QComboBox, QCompleter, QHBoxLayout, QLineEdit, QListView, QWidget

from desktop_app.engine.spelling import key
from desktop_app.gui.widgets.forms import Form, tool_button
from desktop_app.gui.widgets.table import ROOT, Index, Role
from desktop_app.gui.widgets.text import Label


class NameBox(QComboBox):
    """A drop-down list that is searched by typing. `name` is always one of its items."""

    def __init__(self, title: str, tip: str, letters: int = 16) -> None:
        super().__init__(editable=True, minimumContentsLength=letters, maxVisibleItems=20)
        self._names = QStringListModel(self)
        self.setModel(self._names)
        self.setView(QListView(uniformItemSizes=True))
        self.setAccessibleName(title)
        self.setToolTip(f"{tip}. Type to search.")
        self.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        completer, line = (
            QCompleter(self._names, self, caseSensitivity=Qt.CaseSensitivity.CaseInsensitive),
            self.lineEdit(),
        )
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        self.setCompleter(completer)
        assert line
        self._line = line
        line.editingFinished.connect(self._show_name)
        self.currentIndexChanged.connect(self._show_name)

    @property
    def name(self) -> str:
        return self.itemText(self.currentIndex())

    def offer(self, names: Sequence[str], *preferred: str) -> None:
        """Choose the first of `preferred` that is there, or else the first name. No signal is sent."""
        places = {key(name): place for place, name in reversed(list(enumerate(names)))}
        with QSignalBlocker(self):
            self._names.setStringList(list(names))
            self.setCurrentIndex(next((places[key(name)] for name in preferred if key(name) in places), 0))
        self._show_name()

    def _show_name(self) -> None:
        self._line.setText(self.name)
        self._line.setCursorPosition(0)


class Ticks(QAbstractListModel):
    def __init__(self, names: Sequence[str], ticked: Collection[str]) -> None:
        super().__init__()
        self.names, self.shown, self.ticked = names, names, set(ticked)

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.shown)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsUserCheckable

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        name = self.shown[index.row()]
        if role == Role.CheckStateRole:
            return Qt.CheckState.Checked if name in self.ticked else Qt.CheckState.Unchecked
        return name if role == Role.DisplayRole else None

    def setData(self, index: Index, value: object, role: int = Role.EditRole) -> bool:
        self.ticked ^= {self.shown[index.row()]}
        self.dataChanged.emit(index, index)
        return True

    def search(self, text: str) -> None:
        self.beginResetModel()
        self.shown = [name for name in self.names if key(text) in key(name)]
        self.endResetModel()

    def tick_shown(self, ticked: bool) -> None:
        self.ticked = self.ticked.union(self.shown) if ticked else self.ticked.difference(self.shown)
        self.dataChanged.emit(self.index(0), self.index(len(self.shown) - 1))


class ColumnsForm(Form):
    def __init__(
        self,
        parent: QWidget,
        names: Sequence[str],
        ticked: Collection[str],
        keep: Callable[[list[str]], object],
    ) -> None:
        about = "Tick the columns to use. Leave out follow-up times and anything else known only afterwards."
        super().__init__(parent, "Columns", about, lambda: keep([n for n in names if n in self.ticks.ticked]))
        self.ticks = Ticks(names, ticked)
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.search.textChanged.connect(self.ticks.search)
        listing = QListView(uniformItemSizes=True, layoutMode=QListView.LayoutMode.Batched)
        listing.setAccessibleName("Columns")
        listing.setModel(self.ticks)
        self.count = Label(role="muted", wrap=False)
        self.ticks.dataChanged.connect(self._count)
        self._count()
        row = QHBoxLayout()
        row.addWidget(self.search, 1)
        row.addWidget(tool_button("All", "Tick all that are listed", lambda: self.ticks.tick_shown(True)))
        row.addWidget(tool_button("None", "Untick all that are listed", lambda: self.ticks.tick_shown(False)))
        self.body.addLayout(row)
        self.body.addWidget(listing)
        self.body.addWidget(self.count)
        self.resize(400, 480)

    def _count(self) -> None:
        self.count.setText(f"{len(self.ticks.ticked):,} of {len(self.ticks.names):,} ticked")
