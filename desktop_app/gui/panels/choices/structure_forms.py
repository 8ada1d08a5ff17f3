"""Forms that add structures: derived ones, and those of a label map."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QComboBox,
    QDoubleSpinBox,
    QFormLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QPlainTextEdit,
    QWidget,
)

from desktop_app.engine.dicom.case import Case
from desktop_app.engine.dicom.choices import MAX_MARGIN_MM, Derivation, LabelMap, Operation
from desktop_app.engine.errors import InputError
from desktop_app.engine.spelling import key
from desktop_app.gui.state.patient import PatientState
from desktop_app.gui.widgets.forms import Form
from desktop_app.gui.widgets.text import Label


class Wording(NamedTuple):
    """`others` and `distance` label the fields that the operation takes."""

    title: str
    about: str
    others: str
    distance: str
    name: str


OPERATIONS = {
    Operation.DIFFERENCE: Wording(
        "Difference", "The structure without the others, such as Lungs minus GTV.", "Minus", "", "{0}-{1}"
    ),
    Operation.UNION: Wording("Union", "Everything that is in any of them.", "Plus", "", "{0}+{1}"),
    Operation.INTERSECTION: Wording("Intersection", "What all of them share.", "Within", "", "{0}_in_{1}"),
    Operation.MARGIN: Wording(
        "Margin", "Grown in every direction, or shrunk by a negative margin.", "", "Margin", "{0}{2:+g}mm"
    ),
    Operation.WALL: Wording("Wall", "The outer layer, closed at the ends.", "", "Thickness", "{0}_wall"),
    Operation.TUBE: Wording(
        "Tube wall",
        "The outer layer within each contour plane, open at the ends.",
        "",
        "Thickness",
        "{0}_wall",
    ),
    Operation.CROP: Wording(
        "Crop to a target", "The part no further above or below one target.", "Target", "Distance", "{0}_crop"
    ),
}


class DeriveForm(Form):
    def __init__(self, parent: QWidget, patient: PatientState, case: Case, names: Sequence[str]) -> None:
        super().__init__(parent, "Derive a structure", case.title, self._choose)
        self._patient, self._case, self._names = patient, case, names
        self.operation, self.first, self.others = QComboBox(), QComboBox(), QListWidget()
        self.operation.addItems([wording.title for wording in OPERATIONS.values()])
        self.first.addItems(list(names))
        for name in names:
            QListWidgetItem(name, self.others).setCheckState(Qt.CheckState.Unchecked)
        self.distance = QDoubleSpinBox(
            minimum=-MAX_MARGIN_MM, maximum=MAX_MARGIN_MM, decimals=1, value=5, suffix=" mm"
        )
        self.name = QLineEdit(maxLength=64)
        self.name.setMinimumWidth(320)
        self._about, self._others_label, self._distance_label = Label(role="muted"), Label(), Label()
        self._rows = QFormLayout()
        self._rows.addRow("&Operation", self.operation)
        self._rows.addRow("", self._about)
        self._rows.addRow("&Structure", self.first)
        self._rows.addRow(self._others_label, self.others)
        self._rows.addRow(self._distance_label, self.distance)
        self._rows.addRow("&Name", self.name)
        self.body.addLayout(self._rows)
        for changed in (
            self.operation.currentIndexChanged,
            self.first.currentIndexChanged,
            self.others.itemChanged,
            self.distance.valueChanged,
        ):
            changed.connect(self._arrange)
        self._arrange()

    def _operation(self) -> Operation:
        return list(OPERATIONS)[self.operation.currentIndex()]

    def _ticked(self) -> list[str]:
        items = (self.others.item(row) for row in range(self.others.count()))
        return [item.text() for item in items if item.checkState() is Qt.CheckState.Checked]

    def _arrange(self) -> None:
        wording = OPERATIONS[self._operation()]
        self._about.setText(wording.about)
        for label, field, text in (
            (self._others_label, self.others, wording.others),
            (self._distance_label, self.distance, wording.distance),
        ):
            label.setText(text)
            self._rows.setRowVisible(field, bool(text))
        self.name.setPlaceholderText(
            wording.name.format(self.first.currentText(), "_".join(self._ticked()), self.distance.value())
        )

    def _choose(self) -> None:
        wording = OPERATIONS[self._operation()]
        name = self.name.text().strip() or self.name.placeholderText()
        if key(name) in map(key, self._names):
            raise InputError(name, "There is a structure of this name already.", "Give another name.")
        sources = (self.first.currentText(), *(self._ticked() if wording.others else ()))
        if len(set(sources)) < len(sources):
            raise InputError(sources[0], "It is chosen twice.", "Tick only the other structures.")
        made = Derivation(
            name, self._operation(), sources, self.distance.value() if wording.distance else 0.0
        )
        self._patient.choose(self._case, derived=(*self._patient.choices_for(self._case).derived, made))


class LabelMapForm(Form):
    def __init__(self, parent: QWidget, patient: PatientState, case: Case, path: Path) -> None:
        about = (
            f"{case.title}\n{path.name} holds no patient id, so make sure that it is this patient's. "
            "Name its labels, one a line. Those left out are named after the file."
        )
        super().__init__(parent, "Add a label map", about, self._choose)
        self._patient, self._case, self._path = patient, case, path
        self.names = QPlainTextEdit(placeholderText="1 = Lung_L\n2 = Lung_R", tabChangesFocus=True)
        self.names.setAccessibleName("Label names")
        self.body.addWidget(self.names)

    def _choose(self) -> None:
        names: dict[int, str] = {}
        for line in filter(None, map(str.strip, self.names.toPlainText().splitlines())):
            named = re.fullmatch(r"([0-9]{1,9})[\s=:,]+([^\s=:,].*)", line)
            if not named:
                raise InputError(line, "This is not a label and a name.", "Write it like 1 = Lung_L.")
            if int(named[1]) in names:
                raise InputError(line, f"Label {named[1]} is named twice.")
            names[int(named[1])] = named[2]
        kept = (
            each for each in self._patient.choices_for(self._case).label_maps if each.path != str(self._path)
        )
        self._patient.choose(self._case, label_maps=(*kept, LabelMap(str(self._path), tuple(names.items()))))
