"""Editing a diagnosis pathway."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFormLayout, QLineEdit, QTableWidgetItem, QWidget

from desktop_app.engine.advice.pathway import Pathway, write_pathway
from desktop_app.engine.cohort.toml_file import checked
from desktop_app.engine.drift.strategy import Strategy
from desktop_app.engine.files import MODEL_SUFFIX
from desktop_app.engine.workflows.diagnosis import open_pathway
from desktop_app.gui.advice.model_form import Grid, typed_number
from desktop_app.gui.panels.prediction.answer import STRATEGIES
from desktop_app.gui.widgets.boxes import button, row
from desktop_app.gui.widgets.dialogs import ask_file, ask_to_save
from desktop_app.gui.widgets.forms import Form
from desktop_app.gui.wizards.fields import Choice

ABOUT = (
    "A row for each hypothesis, with how severe it would be to miss, such as from 1 to 10. "
    "Each needs two saved "
    "models with thresholds: one that screens from values at hand, and one that tests it further. List a "
    "hypothesis twice to use other models for other patients."
)
HEADER = ("Hypothesis", "Severity", "Screening model", "Second model")


class PathwayEditor(Form):
    def __init__(self, parent: QWidget, start: Pathway | None, saved: Callable[[Path], object]) -> None:
        super().__init__(parent, "Diagnosis pathway", ABOUT, self._ask_where)
        self._saved = saved
        self.name = QLineEdit(start.name if start else "", placeholderText="Such as: Rectal bleeding")
        words: dict[object, str] = {
            each: f"{each.capitalize()}: {tip.split('.')[0]}" for each, tip in STRATEGIES.items()
        }
        self.strategy = Choice("Strategy", words, start.strategy if start else Strategy.CAUTIOUS)
        rows = [(h.name, f"{h.severity:g}", h.screen, h.confirm) for h in start.hypothesis] if start else []
        self.grid = Grid("Hypotheses", HEADER, rows)
        self.grid.setWordWrap(False)
        self.grid.setTextElideMode(self.grid.textElideMode().ElideLeft)
        fields = QFormLayout()
        fields.addRow("&Name", self.name)
        fields.addRow("&Strategy", self.strategy)
        self.choose = [button(f"{HEADER[at]}…", partial(self._ask_model, at)) for at in (2, 3)]
        self.body.addLayout(fields)
        self.body.addWidget(self.grid)
        self.body.addLayout(row(*self.choose, None, button("&Remove the row", self._remove)))
        self.resize(900, 440)

    def _ask_model(self, place: int) -> None:
        at = max(self.grid.currentRow(), 0)
        kinds = f"Isodrift models (*{MODEL_SUFFIX})"
        ask_file(
            self, HEADER[place], kinds, lambda path: self.grid.setItem(at, place, QTableWidgetItem(str(path)))
        )

    def _remove(self) -> None:
        if self.grid.currentRow() < self.grid.rowCount() - 1:
            self.grid.removeRow(self.grid.currentRow())

    def accept(self) -> None:
        """It closes only once the pathway is saved."""
        self.attempt(self._ask_where)

    def _ask_where(self) -> None:
        rows = [
            {"name": name, "severity": typed_number(name, severity), "screen": screen, "confirm": confirm}
            for name, severity, screen, confirm in self.grid.texts()
        ]
        given = {"name": self.name.text(), "strategy": self.strategy.value, "hypothesis": rows}
        pathway = open_pathway(checked(Pathway, given, "Pathway")).pathway

        def save(path: Path) -> None:
            if self.attempt(partial(write_pathway, pathway, path)):
                self.done(Form.DialogCode.Accepted)
                self._saved(path)

        ask_to_save(self, "Save the pathway", "pathway", {"toml": "Pathway"}, save)
