"""The wizard's page for whether the cohort is large enough."""

from PySide6.QtWidgets import QDoubleSpinBox, QFormLayout, QSpinBox

from desktop_app.engine.cohort.sample_size import Aims, most_needed, most_parameters, needs_of, pac_reached
from desktop_app.engine.spelling import counted
from desktop_app.gui.state.app import State
from desktop_app.gui.widgets.table import Table
from desktop_app.gui.widgets.text import Label
from desktop_app.gui.wizards.draft import Draft, Page
from desktop_app.report.model_tables import need_rows


class SampleSizePage(Page):
    def __init__(self, state: State, draft: Draft) -> None:
        guidance = (
            "Too many predictors for the patients give a model that looks better than it is. Riley's "
            "criteria are the usual standard. The PAC bound holds for any learner. Both are only guides."
        )
        super().__init__(state, draft, "Sample size", guidance)
        aims = Aims()
        self.verdict, self.bound = Label(), Label()
        self.table = Table(state.jobs, "Sample size")
        self.table.setSortingEnabled(False)
        self.table.setFixedHeight(5 * self.table.verticalHeader().defaultSectionSize() + 8)
        self.auc = QDoubleSpinBox(minimum=0.55, maximum=0.95, singleStep=0.01, value=aims.auc)
        self.auc.setToolTip("From a published model of this outcome, if there is one")
        self.epsilon = QDoubleSpinBox(minimum=0.01, maximum=0.5, singleStep=0.01, value=aims.epsilon)
        self.delta = QDoubleSpinBox(minimum=0.01, maximum=0.5, singleStep=0.01, value=aims.delta)
        self.bins = QSpinBox(minimum=2, maximum=100, value=aims.bins)
        self._form = QFormLayout(
            verticalSpacing=8, fieldGrowthPolicy=QFormLayout.FieldGrowthPolicy.FieldsStayAtSizeHint
        )
        for title, box in (
            ("Expected &AUC, for Riley's criteria", self.auc),
            ("ε: the &error to stay within", self.epsilon),
            ("δ: the chance that the bound &fails", self.delta),
            ("&Values that a number counts as", self.bins),
        ):
            self._form.addRow(title, box)
            box.valueChanged.connect(self.initializePage)
        for widget in (self.verdict, self.table, self.bound):
            self.body.addWidget(widget)
        self.body.addSpacing(12)
        self.body.addLayout(self._form)
        self.body.addStretch()

    def initializePage(self) -> None:
        assert self.draft.prepared
        cohort = self.draft.prepared.cohort
        aims = Aims(self.auc.value(), self.epsilon.value(), self.delta.value(), self.bins.value())
        found, patients = needs_of(cohort, aims=aims), cohort.patient_count
        header, *rows = need_rows(found, patients)
        self.table.fill(list(map(str, header)), rows)
        self._form.setRowVisible(self.auc, not cohort.continuous)
        sizes = f"{counted(patients, 'patient')} and {counted(cohort.parameters, 'parameter')}"
        if patients >= most_needed(found, "Riley"):
            self.verdict.say(f"✔ With {sizes}, the cohort meets Riley's criteria.", "good")
        else:
            most = most_parameters(cohort, aims)
            remedy = (
                f"It could carry {counted(most, 'parameter')}." if most else "It is too small for even one."
            )
            self.verdict.say(
                f"▲ With {sizes}, the cohort falls short of Riley's criteria. {remedy} "
                "Go back to remove predictors, or go on and expect wide intervals.",
                "caution",
            )
        self.bound.setText(f"With these patients, the PAC bound gives ε = {pac_reached(cohort, aims):.2f}.")
