"""The case browser."""

from collections.abc import Sequence

from PySide6.QtCore import QAbstractListModel, QItemSelection, QModelIndex, QSize, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import (
    QComboBox,
    QFormLayout,
    QLineEdit,
    QListView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QVBoxLayout,
    QWidget,
)

from desktop_app.engine.dicom.case import Case, Catalogue
from desktop_app.engine.spelling import counted
from desktop_app.gui.state.patient import PatientState
from desktop_app.gui.widgets.case_text import dose_name, who
from desktop_app.gui.widgets.forms import narrow_combo
from desktop_app.gui.widgets.table import ROOT, Index, Role
from desktop_app.gui.widgets.text import Hinted, Label, tooltip
from desktop_app.plots.style import CAUTION, MUTED, TEXT


def _lines(case: Case) -> tuple[str, str, str, str]:
    """A row's top left and right, and bottom left and right."""
    return who(case), "Synthetic" * case.synthetic, dose_name(case), str(case.date or "")


class CasesModel(QAbstractListModel):
    def __init__(self) -> None:
        super().__init__()
        self.cases: Sequence[Case] = ()

    def replace(self, cases: Sequence[Case]) -> None:
        self.beginResetModel()
        self.cases = cases
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.cases)

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        if role not in (Role.AccessibleTextRole, Role.ToolTipRole):
            return None
        text = "\n".join(filter(None, _lines(self.cases[index.row()])))
        return tooltip(text) if role == Role.ToolTipRole else text


class CaseRow(QStyledItemDelegate):
    def __init__(self, model: CasesModel) -> None:
        super().__init__(model)
        self._model = model

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, 2 * option.fontMetrics.height() + 6)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        patient, mark, dose, date = _lines(self._model.cases[index.row()])
        box, metrics, align = option.rect.adjusted(6, 3, -4, -3), option.fontMetrics, Qt.AlignmentFlag
        quiet = TEXT if option.state & QStyle.StateFlag.State_Selected else MUTED
        for edge, left, left_colour, right, right_colour, cut in (
            (align.AlignTop, patient, TEXT, mark, CAUTION, Qt.TextElideMode.ElideRight),
            (align.AlignBottom, dose, quiet, date, quiet, Qt.TextElideMode.ElideMiddle),
        ):
            room = box.width() - metrics.horizontalAdvance(f" {right}")
            painter.setPen(QColor(left_colour))
            painter.drawText(box, edge, metrics.elidedText(left, cut, room))
            painter.setPen(QColor(right_colour))
            painter.drawText(box, edge | align.AlignRight, right)


class CaseBrowser(Hinted):
    def __init__(self, patient: PatientState) -> None:
        super().__init__(QWidget(), "No cases. Open a DICOM folder from the File menu, or drop one here.")
        self._patient = patient
        self._searchable: list[tuple[str, Case]] = []
        self.filter = QLineEdit(placeholderText="Filter cases", clearButtonEnabled=True)
        self.filter.setAccessibleName("Filter cases")
        self.filter.setToolTip("Show the cases whose id, name, dose or date has all these words (Ctrl+F)")
        self.filter.textChanged.connect(self._list)
        self.filter.returnPressed.connect(self._take_first)
        self.model = CasesModel()
        self.list = QListView(uniformItemSizes=True)
        self.list.setAccessibleName("Cases")
        self.list.setAlternatingRowColors(True)
        self.list.setModel(self.model)
        self.list.setItemDelegate(CaseRow(self.model))
        self.list.selectionModel().selectionChanged.connect(self._picked)
        self.list.clicked.connect(self._clicked)
        self.total = Label(role="muted", wrap=False)
        self.structure_sets = narrow_combo(
            "Structure set", "The patient's structure set that this dose is read on"
        )
        self.structure_sets.activated.connect(self._choose_structure_set)
        self.images = narrow_combo("Image", "The image series behind the dose")
        self.images.activated.connect(lambda: patient.show_image(self.images.currentData()))
        self._rows = QFormLayout()
        self._rows.addRow("Structures", self.structure_sets)
        self._rows.addRow("Image", self.images)
        column = QVBoxLayout(self.content)
        column.setContentsMargins(3, 3, 3, 3)
        column.setSpacing(3)
        column.addWidget(self.filter)
        column.addWidget(self.list, 1)
        column.addWidget(self.total)
        column.addLayout(self._rows)
        patient.catalogue.watch(self._fill)
        patient.selected.watch(self._mark)
        patient.selected.watch(self._offer)
        patient.choices.watch(self._offer)

    def start_filter(self) -> None:
        self.filter.setFocus()
        self.filter.selectAll()

    def _fill(self, catalogue: Catalogue | None) -> None:
        cases = catalogue.cases if catalogue else ()
        self._searchable = [(" ".join(_lines(case)).casefold(), case) for case in cases]
        self.filter.clear()
        self._list()
        self.setCurrentWidget(self.content if cases else self.hint)

    def _list(self) -> None:
        found = self._searchable
        for word in self.filter.text().casefold().split():
            found = [entry for entry in found if word in entry[0]]
        self.model.replace([case for _, case in found])
        total = counted(len(self._searchable), "case")
        self.total.setText(total if len(found) == len(self._searchable) else f"{len(found):,} of {total}")
        self._mark(self._patient.selected.value)

    def _mark(self, selected: Case | None) -> None:
        row = next((row for row, case in enumerate(self.model.cases) if case is selected), None)
        if row is None:
            self.list.selectionModel().clear()
        else:
            self.list.setCurrentIndex(self.model.index(row))

    def _picked(self, selection: QItemSelection) -> None:
        for index in selection.indexes():
            if (case := self.model.cases[index.row()]) is not self._patient.selected.value:
                self._patient.select(case)

    def _clicked(self, index: QModelIndex) -> None:
        """A click on the selected case takes up again what was cancelled."""
        self._patient.select(self.model.cases[index.row()])

    def _take_first(self) -> None:
        self.list.setCurrentIndex(self.model.index(0))
        self.list.setFocus()

    def _choose_structure_set(self) -> None:
        if case := self._patient.selected.value:
            uid = self.structure_sets.currentData()
            linked = case.structure_set and case.structure_set.uid
            self._patient.choose(case, structure_set="" if uid == linked else uid)

    def _offer(self, _: object) -> None:
        case = self._patient.selected.value
        sets = (
            {
                each.uid: f"{each.source.name} ({each.label})".removesuffix(" ()")
                for each in case.structure_sets
            }
            if case
            else {}
        )
        linked = case.structure_set.uid if case and case.structure_set else ""
        if sets and not linked:
            sets = {"": "Choose…", **sets}
        self._refill(self.structure_sets, sets, self._patient.choices.value.structure_set or linked)
        images = {each.uid: f"{each.modality} {each.label}" for each in case.images} if case else {}
        self._refill(self.images, images, self._patient.image_uid)

    def _refill(self, combo: QComboBox, names: dict[str, str], current: str) -> None:
        combo.clear()
        for uid, name in names.items():
            combo.addItem(name, uid)
        combo.view().setMinimumWidth(min(combo.view().sizeHintForColumn(0) + 24, 600))
        combo.setCurrentIndex(max(combo.findData(current), 0))
        self._rows.setRowVisible(combo, len(names) > 1)
