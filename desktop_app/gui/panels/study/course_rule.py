"""Which plans make a course, for every patient who has no choice of their own."""

from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QWidget

from desktop_app.engine.study.course_rule import WORDS, Plans, Rule
from desktop_app.engine.workflows.studies.review import Review
from desktop_app.gui.panels.cohort.pickers import NameBox
from desktop_app.gui.state.app import State
from desktop_app.gui.widgets.boxes import row
from desktop_app.gui.widgets.forms import Form, alpha_beta_box

ABOUT = (
    "This holds for every patient but those whose course you chose in the Case menu. A patient whom the rule "
    "cannot settle is listed under Imports, and has no dose until you choose."
)
NO_COLUMN = "(do not check)"


class RuleForm(Form):
    def __init__(self, parent: QWidget, state: State, review: Review) -> None:
        super().__init__(parent, "Course rule", ABOUT, self._store)
        self._cases, rule, opened = state.study.cases, review.rule, state.modelling.table.value
        self.plans = QComboBox()
        self.plans.addItems(list(WORDS.values()))
        self.eqd2, self.alpha_beta = QCheckBox("Sum in EQD2, with"), alpha_beta_box()
        self.eqd2.setChecked(bool(rule.alpha_beta_gy))
        self.alpha_beta.setValue(rule.alpha_beta_gy or 3)
        self.outside = QCheckBox("Count it as 0 Gy. Metrics can then be too low.")
        self.outside.setChecked(rule.outside_zero)
        self.column = NameBox("Prescription column", "The table's total dose, in Gy or cGy")
        self.column.offer([NO_COLUMN, *(opened.table.header if opened else ())], review.prescription_column)
        self.column.setEnabled(opened is not None)
        self.plans.setCurrentIndex(list(WORDS).index(rule.plans))
        for signal in (self.plans.currentIndexChanged, self.eqd2.toggled):
            signal.connect(self._offer)
        self._offer()
        rows = QFormLayout()
        rows.addRow("With several &plans", self.plans)
        rows.addRow("", row(self.eqd2, self.alpha_beta, None))
        rows.addRow("Check totals &against", self.column)
        rows.addRow("Dose &outside the grid", self.outside)
        self.body.addLayout(rows)

    def _plans(self) -> Plans:
        return list(WORDS)[self.plans.currentIndex()]

    def _offer(self) -> None:
        self.eqd2.setEnabled(self._plans() in (Plans.SUM, Plans.APPROVED))
        self.alpha_beta.setEnabled(self.eqd2.isEnabled() and self.eqd2.isChecked())

    def _store(self) -> None:
        alpha_beta_gy = self.alpha_beta.value() if self.alpha_beta.isEnabled() else None
        column = self.column.name * bool(self.column.currentIndex()) if self.column.isEnabled() else None
        self._cases.set_rule(Rule(self._plans(), alpha_beta_gy, self.outside.isChecked()), column)
