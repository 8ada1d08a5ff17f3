"""The row of controls above the DVH, and the form for its metrics."""

from functools import partial

from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QGridLayout,
    QHBoxLayout,
    QMenu,
    QPlainTextEdit,
    QToolButton,
    QWidget,
)

from desktop_app.engine.dicom.case import Case
from desktop_app.engine.dosimetry.radiobiology import Basis, Scale
from desktop_app.gui.state.dvh import DvhState, parse_metrics
from desktop_app.gui.state.patient import PatientState
from desktop_app.gui.widgets.case_text import dose_name
from desktop_app.gui.widgets.forms import Form, alpha_beta_box, narrow_combo, tool_button

SCALES = {"Physical": None, "EQD2": Scale.EQD2, "BED": Scale.BED, "Per fraction": Scale.PER_FRACTION}
EXAMPLES = {
    "Volume[cc]": "The structure's volume",
    "D0.03cc[Gy]": "The lowest dose in the hottest 0.03 cc",
    "D95%[%]": "The dose to 95% of the volume, in % of the prescription",
    "V20Gy[%]": "The share of the volume that receives at least 20 Gy",
    "V95%[cc]": "The volume that receives at least 95% of the prescription",
    "CV20Gy[cc]": "The volume that receives less than 20 Gy",
    "gEUD(8)[Gy]": "The generalised equivalent uniform dose, with a = 8",
    "Mean[Gy] EQD2(3)": "Any metric in EQD2 or BED, here with α/β = 3 Gy",
    "HI": "Homogeneity index: (D2% − D98%) / D50%",
    "CI95%": "Conformity index: the volume of the 95% isodose over the structure's",
    "CN95%": "Conformation number: coverage times selectivity of the 95% isodose; 1 is ideal",
}


class MetricsForm(Form):
    def __init__(self, parent: QWidget, dvh: DvhState) -> None:
        about = (
            "One metric a line, in the form of TG-263. Click an example to add it, then change its numbers."
        )
        super().__init__(
            parent, "Metrics", about, lambda: dvh.set_metrics(parse_metrics(self.text.toPlainText()))
        )
        self.text = QPlainTextEdit("\n".join(map(str, dvh.metrics.value)), tabChangesFocus=True)
        self.text.setAccessibleName("Metrics")
        examples = QGridLayout()
        for place, (example, meaning) in enumerate(EXAMPLES.items()):
            button = tool_button(example, meaning, partial(self.text.appendPlainText, example))
            button.setMinimumWidth(self.fontMetrics().horizontalAdvance(max(EXAMPLES, key=len)) + 20)
            examples.addWidget(button, *divmod(place, 3))
        self.body.addWidget(self.text)
        self.body.addLayout(examples)


def _combo(name: str, tip: str, items: list[str]) -> QComboBox:
    combo = narrow_combo(name, tip, items)
    combo.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
    combo.setMinimumContentsLength(0)
    return combo


class Controls(QWidget):
    def __init__(self, patient: PatientState, dvh: DvhState, exports: QMenu) -> None:
        super().__init__()
        self._patient, self._dvh, self.exports = patient, dvh, exports
        self._others: list[Case | None] = []
        self.kind = _combo("Kind of DVH", "Cumulative or differential", ["Cumulative", "Differential"])
        self.scale = _combo("Dose basis", "For the chart, and each metric that names none", list(SCALES))
        self.alpha_beta = alpha_beta_box()
        self.dose_unit = _combo("Dose axis", "Dose in Gy, or in % of the prescription", ["Gy", "% Rx"])
        self.volume_unit = _combo("Volume axis", "Volume in % of the structure, or in cm³", ["%", "cc"])
        self.other = narrow_combo(
            "Second plan", "Overlay another plan, dashed, on these structures", letters=4
        )
        self.stored = QCheckBox("TPS")
        self.stored.setToolTip("Overlay the planning system's own DVH from the dose file, dotted")
        self.metrics = tool_button(
            "Metrics…", "Choose the table's metrics and indices", lambda: MetricsForm(self, dvh).open()
        )
        export = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        export.setText("Export  ")
        export.setMenu(exports)
        axes = (self.kind, self.scale, self.dose_unit, self.volume_unit)
        for combo in axes:
            combo.currentIndexChanged.connect(self._set_axes)
        self.alpha_beta.valueChanged.connect(self._set_axes)
        self.other.activated.connect(lambda index: dvh.compare(self._others[index]))
        self.stored.toggled.connect(dvh.show_stored.set)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(3)
        for widget in (*axes[:2], self.alpha_beta, *axes[2:], self.other, self.stored):
            row.addWidget(widget, 3 * (widget is self.other))
        row.addStretch(1)
        row.addWidget(self.metrics)
        row.addWidget(export)
        self._set_axes()
        patient.contents.watch(self._follow)
        dvh.other.watch(self._offer)
        dvh.stored.watch(lambda curves: self.stored.setVisible(bool(curves)))

    def _set_axes(self) -> None:
        scale = SCALES[self.scale.currentText()]
        weighted = scale in (Scale.EQD2, Scale.BED)
        self.alpha_beta.setVisible(weighted)
        self._dvh.set_axes(
            differential=bool(self.kind.currentIndex()),
            basis=scale and Basis(scale, self.alpha_beta.value() * weighted),
            dose_in_percent=bool(self.dose_unit.currentIndex()),
            volume_in_percent=not self.volume_unit.currentIndex(),
        )

    def _follow(self, _: object) -> None:
        """A course summed in EQD2 has no physical dose, and only one α/β."""
        if loaded := self._patient.contents.value:
            summed_gy = loaded.dose and loaded.dose.alpha_beta_gy
            if summed_gy:
                self.alpha_beta.setValue(summed_gy)
            if summed_gy or not self.alpha_beta.isEnabled():
                self.scale.setCurrentText("EQD2" if summed_gy else "Physical")
            self.alpha_beta.setEnabled(not summed_gy)
            self._offer(None)

    def _offer(self, _: object) -> None:
        case, course = self._patient.selected.value, self._patient.choices.value.course
        plans = self._patient.plans_of(case) if case else []
        self._others = [
            None,
            *(plan for plan in plans if course or plan is not case or plan is self._dvh.other.value),
        ]
        self.other.clear()
        self.other.addItems([f"vs {dose_name(plan)}" if plan else "Compare…" for plan in self._others])
        self.other.view().setMinimumWidth(min(self.other.view().sizeHintForColumn(0) + 24, 600))
        self.other.setCurrentIndex(
            next((at for at, plan in enumerate(self._others) if plan is self._dvh.other.value), 0)
        )
        self.other.setVisible(len(self._others) > 1)
