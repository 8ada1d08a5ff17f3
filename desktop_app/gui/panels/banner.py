"""Who and what is on show."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QVBoxLayout, QWidget

from desktop_app.engine.dicom.case import Case
from desktop_app.engine.spelling import counted
from desktop_app.gui.state.patient import PatientState
from desktop_app.gui.widgets.case_text import who
from desktop_app.gui.widgets.text import Label, tooltip

APART = "  ·  "


class Line(Label):
    """One line that never widens the window. If it is cut short, its tooltip has the rest."""

    def __init__(self, role: str = "") -> None:
        super().__init__(role=role, wrap=False)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def put(self, text: str) -> None:
        self.setText(text)
        self.setToolTip(tooltip(text))

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), text)


class Banner(QWidget):
    def __init__(self, patient: PatientState) -> None:
        super().__init__()
        self._patient = patient
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.synthetic = Label("Synthetic", "badge", wrap=False)
        self.synthetic.setToolTip("Generated data: this is no real patient")
        self.patient, self.details = Line("strong"), Line()
        self.overrides = Label(role="caution", wrap=False)
        self.overrides.setToolTip("What you have chosen in the Case menu. Findings has the details.")
        first, column = QHBoxLayout(), QVBoxLayout(self)
        first.setSpacing(8)
        first.addWidget(self.synthetic)
        first.addWidget(self.patient, 1)
        first.addWidget(self.overrides)
        column.setContentsMargins(8, 0, 8, 0)
        column.setSpacing(0)
        column.addLayout(first)
        column.addWidget(self.details)
        for value in (patient.patient_id, patient.selected, patient.choices, patient.contents):
            value.watch(self._show)

    def _show(self, _: object) -> None:
        patient_id, case = self._patient.patient_id.value, self._patient.selected.value
        choices = self._patient.choices.value
        self.synthetic.setVisible(bool(case and case.synthetic))
        chosen = {
            "Frames taken as the same": choices.same_frame,
            "Outside the grid is 0 Gy": choices.outside_zero,
        }
        self.overrides.say("  ".join(f"▲ {name}" for name, on in chosen.items() if on))
        if case is None:
            self.patient.put("No patient" if patient_id is None else patient_id)
            self.details.put("" if patient_id is None else "No DICOM is open for this patient")
            return
        self.patient.put(APART.join(filter(None, [who(case), case.patient_position, str(case.date or "")])))
        self.details.put(APART.join(self._details(case)))

    def _details(self, case: Case) -> list[str]:
        """File names come last, as they can be long."""
        choices, loaded = self._patient.choices.value, self._patient.contents.value
        if (course := choices.course) and (len(course.parts), course.parts[0].case.key) != (1, case.key):
            plan = f"Course of {counted(len(course.parts), 'plan')}"
            source = " + ".join(part.case.plan_label or part.case.dose_label for part in course.parts)
        else:
            plan = f"Plan: {case.plan_label or 'unnamed'}" if case.plan else "No plan"
            plan += " (not for treatment)" if case.plan and not case.plan.for_treatment else ""
            source = case.dose_label
        parts = [plan]
        if loaded and (dose := loaded.dose):
            if dose.unit != "Gy":
                parts.append(f"In {dose.unit}")
            prescribed = f"Rx {dose.prescription_gy:.4g} Gy" if dose.prescription_gy else "No prescription"
            parts.append(prescribed + " (set by you)" * bool(choices.prescription_gy))
            if dose.fractions:
                parts.append(counted(dose.fractions, "fraction") + " (set by you)" * bool(choices.fractions))
        elif loaded and source:
            parts.append("Dose withheld: see Findings")
        return [*parts, f"Dose: {source}" if source else "No dose"]
