"""Forms for the fraction count, the prescription and a course of several plans."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QFormLayout,
    QGridLayout,
    QScrollArea,
    QSpinBox,
    QWidget,
)

from desktop_app.engine.dicom.case import Case
from desktop_app.engine.dicom.choices import Course, CoursePart
from desktop_app.engine.errors import InputError
from desktop_app.gui.state.patient import PatientState
from desktop_app.gui.widgets.case_text import dose_name
from desktop_app.gui.widgets.forms import Form, alpha_beta_box
from desktop_app.gui.widgets.text import Label


def _fractions_box(name: str, value: int | None, blank: str) -> QSpinBox:
    """0 stands for no answer, and reads as `blank`."""
    box = QSpinBox(maximum=200, value=value or 0)
    box.setSpecialValueText(blank)
    box.setAccessibleName(name)
    return box


def _as_planned(case: Case) -> str:
    counts = [str(group.fractions) for group in case.plan.groups if group.fractions] if case.plan else []
    return f"As in the plan ({' + '.join(counts)})" if counts else "Not known"


class PrescriptionForm(Form):
    def __init__(self, parent: QWidget, patient: PatientState, case: Case) -> None:
        about = (
            f"{case.title}\nEQD2, BED and dose per fraction need the fraction count. Doses in % need the "
            "prescription. Neither changes the dose itself. Enter 0 to go back to the plan's own."
        )
        super().__init__(parent, "Fractions and prescription", about, self._choose)
        self._patient, self._case = patient, case
        choices = patient.choices_for(case)
        self.fractions = _fractions_box("Fractions", choices.fractions, _as_planned(case))
        self.prescription = QDoubleSpinBox(maximum=1000, suffix=" Gy", value=choices.prescription_gy or 0)
        stated = ", ".join(f"{each:g}" for each in case.plan.prescriptions_gy) if case.plan else ""
        self.prescription.setSpecialValueText(f"As in the plan ({stated} Gy)" if stated else "Not known")
        rows = QFormLayout()
        rows.addRow("&Fractions", self.fractions)
        rows.addRow("Total &prescription", self.prescription)
        self.body.addLayout(rows)

    def _choose(self) -> None:
        fractions, prescription_gy = self.fractions.value() or None, self.prescription.value() or None
        self._patient.choose(self._case, fractions=fractions, prescription_gy=prescription_gy)


class CourseForm(Form):
    def __init__(self, parent: QWidget, patient: PatientState, case: Case) -> None:
        about = (
            f"{case.title}\nTick the plans that were delivered. They are weighted by their delivered "
            "fractions and summed by voxel, on this case's structures."
        )
        super().__init__(parent, "Sum a course", about, self._choose)
        self._patient, self._case = patient, case
        course = patient.choices_for(case).course
        chosen = {part.case.key: part for part in course.parts} if course else {}
        # This is loaded by now, since a case is on show.
        from desktop_app.engine.dosimetry.course import offered_parts

        offered = {part.case.key for part in offered_parts(patient.plans_of(case), case)}
        self.rows: list[tuple[Case, QCheckBox, QSpinBox, QSpinBox]] = []
        plans = QWidget()
        grid = QGridLayout(plans)
        grid.setAlignment(Qt.AlignmentFlag.AlignTop)
        for column, title in enumerate(("Plan", "Planned fractions", "Delivered fractions")):
            grid.addWidget(Label(title, "muted", wrap=False), 0, column)
        for row, other in enumerate(patient.plans_of(case), 1):
            part = chosen.get(other.key, CoursePart(other))
            treats = other.plan is None or other.plan.for_treatment
            name = f"{dose_name(other)}{'' if treats else ' (not for treatment)'}  {other.date or ''}"
            tick = QCheckBox(name.replace("&", "&&"))
            tick.setChecked(other.key in (chosen if course else offered))
            planned = _fractions_box("Planned fractions", part.planned_fractions, _as_planned(other))
            delivered = _fractions_box("Delivered fractions", part.delivered_fractions, "All")
            for column, widget in enumerate((tick, planned, delivered)):
                grid.addWidget(widget, row, column)
            self.rows.append((other, tick, planned, delivered))
        scroll = QScrollArea(widgetResizable=True)
        scroll.setMinimumWidth(min(plans.sizeHint().width() + 30, 900))
        scroll.setWidget(plans)
        self.kind = QComboBox()
        self.kind.addItems(["Physical dose", "EQD2"])
        self.alpha_beta = alpha_beta_box()
        self.alpha_beta.setEnabled(False)
        self.kind.currentIndexChanged.connect(lambda index: self.alpha_beta.setEnabled(bool(index)))
        if course and course.alpha_beta_gy:
            self.kind.setCurrentIndex(1)
            self.alpha_beta.setValue(course.alpha_beta_gy)
        rows = QFormLayout()
        rows.addRow("&Sum in", self.kind)
        rows.addRow("&Tissue", self.alpha_beta)
        self.body.addWidget(scroll)
        self.body.addLayout(rows)

    def _choose(self) -> None:
        parts = tuple(
            CoursePart(case, delivered.value() or None, planned.value() or None)
            for case, tick, planned, delivered in self.rows
            if tick.isChecked()
        )
        if not parts:
            raise InputError("Course", "No plan is ticked.", "Tick at least one.")
        alpha_beta_gy = self.alpha_beta.value() if self.kind.currentIndex() else None
        self._patient.choose(self._case, course=Course(parts, alpha_beta_gy))
