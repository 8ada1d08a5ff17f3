"""The structure list: tick to show, double-click to go there."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QHBoxLayout,
    QHeaderView,
    QToolButton,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from desktop_app.gui.state.patient import PatientState
from desktop_app.gui.widgets.forms import tool_button
from desktop_app.gui.widgets.text import Hinted, tooltip
from desktop_app.plots.style import MUTED, legible

if TYPE_CHECKING:
    from desktop_app.engine.dicom.structures import Structure

Check = Qt.CheckState


def _row(structure: "Structure") -> QTreeWidgetItem:
    volume_cc = structure.volume_cc
    volume = (
        "–" if volume_cc is None else f"{volume_cc:.{2 if volume_cc < 10 else 1 if volume_cc < 1000 else 0}f}"
    )
    row = QTreeWidgetItem([structure.name, volume])
    row.setData(0, Qt.ItemDataRole.DecorationRole, QColor(legible(structure.colour)))
    row.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
    row.setForeground(1, QColor(MUTED))
    facts = [structure.name, structure.kind, "" if volume_cc is None else f"{volume_cc:.3f} cc"]
    facts += [finding.cause for finding in structure.findings]
    for column in range(2):
        row.setToolTip(column, tooltip("\n".join(filter(None, facts))))
    if volume_cc is None:
        row.setForeground(0, QColor(MUTED))
    return row


class StructureList(Hinted):
    def __init__(self, patient: PatientState) -> None:
        super().__init__(QWidget(), "")
        self._patient, self._view = patient, patient.view
        self._rows: list[QTreeWidgetItem] = []
        self.tree = QTreeWidget()
        self.tree.setAccessibleName("Structures")
        self.tree.setRootIsDecorated(False)
        self.tree.setUniformRowHeights(True)
        self.tree.setHeaderLabels(["Structure", "cc"])
        self.tree.headerItem().setToolTip(1, "Volume in cm³, from the contours")
        self.tree.headerItem().setTextAlignment(1, Qt.AlignmentFlag.AlignCenter)
        self.tree.setIconSize(QSize(10, 10))
        self.tree.header().setStretchLastSection(False)
        self.tree.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.tree.setColumnWidth(1, self.fontMetrics().horizontalAdvance("888888"))
        self.tree.itemChanged.connect(self._ticked)
        self.tree.itemActivated.connect(self._centre)
        self.tree.itemSelectionChanged.connect(lambda: self._view.highlighted.set(self._current()))
        buttons = QHBoxLayout()
        self.buttons: dict[str, QToolButton] = {}
        for name, tip, act in (
            ("All", "Show every structure", lambda: self._show_all(True)),
            ("None", "Hide every structure", lambda: self._show_all(False)),
            ("Go to", "Centre the views on the selected structure (Enter, or a double click)", self._centre),
        ):
            button = self.buttons[name] = tool_button(name, tip, act)
            buttons.addWidget(button)
        buttons.addStretch()
        column = QVBoxLayout(self.content)
        column.setContentsMargins(3, 3, 3, 3)
        column.setSpacing(2)
        column.addWidget(self.tree)
        column.addLayout(buttons)
        patient.contents.watch(self._fill)
        patient.status.watch(self._say)
        self._view.hidden.watch(self._tick)
        self._view.highlighted.watch(self._highlight)

    def _current(self) -> int | None:
        return next(map(self.tree.indexOfTopLevelItem, self.tree.selectedItems()), None)

    def _fill(self, _: object) -> None:
        loaded = self._patient.contents.value
        self.tree.clear()
        self._rows = [_row(structure) for structure in loaded.structures] if loaded else []
        self.tree.addTopLevelItems(self._rows)
        self._tick(self._view.hidden.value)
        self._say(None)

    def _say(self, _: object) -> None:
        loaded = self._patient.contents.value
        if loaded is None:
            self.show_hint(self._patient.status.value if self._patient.selected.value else "Select a case.")
        elif loaded.structures:
            self.show_content()
        elif loaded.case.structure_sets and not loaded.case.structure_set:
            self.show_hint("No structure set is linked to this dose. Choose one under the list of cases.")
        else:
            self.show_hint("No structures. Open a folder with the RT Structure Set, or add a label map.")

    def _tick(self, hidden: frozenset[int]) -> None:
        with QSignalBlocker(self.tree):
            for place, row in enumerate(self._rows):
                row.setCheckState(0, Check.Unchecked if place in hidden else Check.Checked)

    def _highlight(self, place: int | None) -> None:
        if place is None or not self._rows:
            self.tree.clearSelection()
        else:
            self.tree.setCurrentItem(self._rows[place])
        self.buttons["Go to"].setEnabled(place is not None)

    def _ticked(self, row: QTreeWidgetItem) -> None:
        self._view.set_shown([self.tree.indexOfTopLevelItem(row)], row.checkState(0) is Check.Checked)

    def _show_all(self, shown: bool) -> None:
        self._view.set_shown(list(range(len(self._rows))), shown)

    def _centre(self) -> None:
        if (place := self._current()) is not None:
            self._view.centre_on(place)
