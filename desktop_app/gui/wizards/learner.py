"""The wizard's page for how the model is fitted."""

from PySide6.QtWidgets import QDoubleSpinBox, QFormLayout, QRadioButton

from desktop_app.gui.state.app import State
from desktop_app.gui.widgets.forms import narrow_combo
from desktop_app.gui.wizards.draft import Draft, Page

KERNELS = {"Radial (RBF)": "rbf", "Linear": "linear"}


def _setting(tip: str) -> QDoubleSpinBox:
    box = QDoubleSpinBox(maximum=1e6, decimals=4, singleStep=0.1, specialValueText="Tuned within the folds")
    box.setToolTip(tip)
    return box


class LearnerPage(Page):
    def __init__(self, state: State, draft: Draft) -> None:
        guidance = (
            "Ridge logistic regression is hard to beat on a few hundred patients. A support vector machine can "
            "follow a curved boundary, but needs more patients and takes longer."
        )
        super().__init__(state, draft, "Learner", guidance)
        self.logistic = QRadioButton("Ridge &logistic regression")
        self.svm = QRadioButton("&Support vector machine")
        self.kernel = narrow_combo("Kernel", "The shape of the boundary", KERNELS)
        self.cost = _setting("A smaller C gives a simpler model")
        self.gamma = _setting("A larger γ gives a more curved boundary")
        self._form = QFormLayout(verticalSpacing=10)
        self._form.addRow("Learner", self.logistic)
        self._form.addRow("", self.svm)
        self._form.addRow("&Kernel", self.kernel)
        self._form.addRow("C", self.cost)
        self._form.addRow("γ", self.gamma)
        self.body.addLayout(self._form)
        self.logistic.toggled.connect(self._show_settings)
        self.kernel.currentIndexChanged.connect(self._show_settings)
        self.logistic.setChecked(True)

    def _radial(self) -> bool:
        return self.svm.isChecked() and KERNELS[self.kernel.currentText()] == "rbf"

    def _show_settings(self) -> None:
        self._form.setRowVisible(self.kernel, self.svm.isChecked())
        self._form.setRowVisible(self.gamma, self._radial())

    def store(self) -> None:
        learner: dict[str, object] = {"C": self.cost.value() or None}
        if self.svm.isChecked():
            gamma = self.gamma.value() if self._radial() else None
            learner.update(kind="svm", kernel=KERNELS[self.kernel.currentText()], gamma=gamma or None)
        self.draft.given["learner"] = learner
