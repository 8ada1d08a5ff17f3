"""The wizard's page for each predictor's σ."""

from PySide6.QtWidgets import QHeaderView, QLineEdit, QTableWidget, QTableWidgetItem, QWizard

from desktop_app.engine.cohort import numbers
from desktop_app.engine.drift.sigma import ASSUMED_SDS
from desktop_app.engine.errors import InputError
from desktop_app.gui.state.app import State
from desktop_app.gui.wizards.draft import Draft, Page


class DriftPage(Page):
    def __init__(self, state: State, draft: Draft) -> None:
        guidance = (
            "The cohort was recorded in the past. Each value is taken to lie, today, within 2σ of its record, "
            "and a call is trusted only if it survives that. Give σ in the predictor's own unit, or 0 for no drift."
        )
        super().__init__(state, draft, "Drift", guidance)
        self.setButtonText(QWizard.WizardButton.NextButton, "&Train")
        self.fields: dict[str, QLineEdit] = {}
        self.table = QTableWidget(0, 4)
        self.table.setHorizontalHeaderLabels(["Predictor", "Range in the cohort", "SD", "σ"])
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.verticalHeader().hide()
        self.table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.table.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.body.addWidget(self.table)

    def initializePage(self) -> None:
        typed, self.fields = {name: field.text() for name, field in self.fields.items()}, {}
        self.table.setRowCount(0)
        self.table.setRowCount(len(self.draft.predictors))
        for row, predictor in enumerate(self.draft.predictors):
            texts = [predictor.name, ", ".join(predictor.choices()), "", "Does not drift"]
            if predictor.continuous:
                unit = " in ln(1 + x)" * predictor.log
                span = f"{predictor.show(predictor.low)} to {predictor.show(predictor.high)}"
                texts[1:] = [span, f"{predictor.sd:.3g}{unit}"]
                assumed = f"{ASSUMED_SDS * predictor.sd:.3g}{unit} (assumed: {ASSUMED_SDS:g} SD)"
                field = self.fields[predictor.name] = QLineEdit(
                    typed.get(predictor.name, ""), placeholderText=assumed
                )
                field.setAccessibleName(f"σ of {predictor.name}")
                self.table.setCellWidget(row, 3, field)
            for column, text in enumerate(texts):
                self.table.setItem(row, column, QTableWidgetItem(text))

    def store(self) -> None:
        sigmas = {}
        for name, field in self.fields.items():
            if text := field.text().strip():
                sigmas[name] = value = numbers.typed(text)
                if value is None or value < 0:
                    raise InputError(name, f"σ must be a number of 0 or more, such as 1.5, not '{text}'.")
        self.draft.given["sigma"] = sigmas
