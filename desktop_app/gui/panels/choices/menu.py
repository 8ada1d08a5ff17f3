"""The commands that change what the files leave to the user."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from desktop_app.engine.dicom.case import Case
from desktop_app.gui.panels.choices.dose_forms import CourseForm, PrescriptionForm
from desktop_app.gui.panels.choices.structure_forms import DeriveForm, LabelMapForm
from desktop_app.gui.state.patient import PatientState
from desktop_app.gui.widgets.dialogs import ask_file
from desktop_app.gui.widgets.forms import Form

LABEL_MAPS = "Label maps (*.nii *.nii.gz *.nrrd)"
OVERRIDES = {
    "outside_zero": (
        "Count outside the dose grid as &0 Gy",
        "The dose outside the grid is not known. Metrics that depend on it are withheld, unless you count it "
        "as 0 Gy. They can then be too low.",
    ),
    "same_frame": (
        "Take the frames of &reference as the same",
        "Do this only if you know that the dose and the structures share their coordinates. If they do not, "
        "every number will be wrong. Check the isodose lines against the structures afterwards.",
    ),
}


class ChoiceCommands:
    def __init__(self, parent: QWidget, patient: PatientState, menu: QMenu) -> None:
        self._parent, self._patient, self._menu = parent, patient, menu
        self._prescribe = self._add("Fractions and &prescription…", self._ask_prescription)
        self._course = self._add("Sum a &course of plans…", self._ask_course)
        self._alone = self._add("Show this plan &alone", lambda case: patient.choose(case, course=None))
        menu.addSeparator()
        self._derive = self._add("&Derive a structure…", self._ask_derivation)
        self._label_map = self._add("Add a &label map…", self._ask_label_map)
        self._remove = menu.addMenu("Re&move added structures")
        menu.addSeparator()
        self._overrides = {
            field: self._add(text, partial(self._override, field)) for field, (text, _) in OVERRIDES.items()
        }
        for value in (patient.selected, patient.choices, patient.contents):
            value.watch(self._refresh)

    def _add(self, text: str, run: Callable[[Case], object]) -> QAction:
        action = self._menu.addAction(text)
        action.triggered.connect(lambda: self._patient.selected.value and run(self._patient.selected.value))
        return action

    def _names(self) -> list[str]:
        loaded = self._patient.contents.value
        return [structure.name for structure in loaded.structures] if loaded else []

    def _refresh(self, _: object) -> None:
        case, choices = self._patient.selected.value, self._patient.choices.value
        dosed = bool(case and (case.doses or choices.course))
        self._prescribe.setEnabled(dosed)
        self._course.setEnabled(bool(case and self._patient.plans_of(case)))
        self._alone.setEnabled(choices.course is not None)
        self._derive.setEnabled(bool(self._names()))
        self._label_map.setEnabled(case is not None)
        for field, action in self._overrides.items():
            action.setCheckable(True)
            action.setChecked(getattr(choices, field))
            action.setEnabled(dosed)
        self._remove.clear()
        added = [("label_maps", each, Path(each.path).name) for each in choices.label_maps]
        for field, each, name in (*added, *(("derived", each, each.name) for each in choices.derived)):
            rest = tuple(other for other in getattr(choices, field) if other is not each)
            self._remove.addAction(name.replace("&", "&&")).triggered.connect(
                partial(self._keep, field, rest)
            )
        self._remove.setEnabled(not self._remove.isEmpty())

    def _keep(self, field: str, rest: tuple[object, ...]) -> None:
        if case := self._patient.selected.value:
            self._patient.choose(case, **{field: rest})

    def _ask_prescription(self, case: Case) -> None:
        PrescriptionForm(self._parent, self._patient, case).open()

    def _ask_course(self, case: Case) -> None:
        CourseForm(self._parent, self._patient, case).open()

    def _ask_derivation(self, case: Case) -> None:
        DeriveForm(self._parent, self._patient, case, self._names()).open()

    def _ask_label_map(self, case: Case) -> None:
        def name_labels(path: Path) -> None:
            LabelMapForm(self._parent, self._patient, case, path).open()

        ask_file(self._parent, "Add a label map", LABEL_MAPS, name_labels)

    def _override(self, field: str, case: Case) -> None:
        """Turning one on takes a confirmation."""
        if getattr(self._patient.choices.value, field):
            self._patient.choose(case, **{field: False})
            return
        self._refresh(None)
        title, risk = OVERRIDES[field]
        about = f"{case.title}\n{risk}\nThe banner and the findings will show this choice."
        Form(
            self._parent, title.replace("&", ""), about, lambda: self._patient.choose(case, **{field: True})
        ).open()
