"""What a model is, and how well it validated."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QPlainTextEdit, QWidget

from desktop_app.engine.findings import Finding, Severity
from desktop_app.gui.state.app import State
from desktop_app.gui.state.jobs import JobRunner
from desktop_app.gui.widgets.charts import exportable
from desktop_app.gui.widgets.dialogs import ask_to_save
from desktop_app.gui.widgets.table import Table
from desktop_app.gui.widgets.text import Hinted, Label
from desktop_app.plots.validation import CalibrationChart, RocChart

if TYPE_CHECKING:
    from desktop_app.engine.study.model import Model

NO_MODEL = "No model yet. Open an outcomes table and choose Train model, or open a saved model."


def ask_to_save_model(parent: QWidget, state: State, model: "Model") -> None:
    title = "Save model (it holds the cohort's values, with no identifiers or dates)"
    ask_to_save(
        parent, title, "model", {"isomodel": "Isodrift model"}, lambda path: state.modelling.save(model, path)
    )


class ModelView(Hinted):
    def __init__(self, jobs: JobRunner, hint: str) -> None:
        super().__init__(QWidget(), hint)
        self.title = Label(role="heading")
        self.synthetic = Label("Synthetic", "badge", wrap=False)
        self.summary = Label()
        self.roc = exportable(RocChart(), "ROC curve")
        self.calibration = exportable(CalibrationChart(), "Calibration")
        self.measures = Table(jobs, "Validation", ".3f")
        self.notes = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.notes.setAccessibleName("About the model")
        heading = QHBoxLayout()
        heading.addWidget(self.title, 1)
        heading.addWidget(self.synthetic)
        grid = QGridLayout(self.content)
        grid.setContentsMargins(4, 4, 4, 4)
        grid.addLayout(heading, 0, 0, 1, 2)
        grid.addWidget(self.summary, 1, 0, 1, 2)
        parts: list[QWidget] = [self.roc, self.calibration, self.measures, self.notes]
        for place, widget in enumerate(parts):
            grid.addWidget(widget, 2 + place // 2, place % 2)
            grid.setColumnStretch(place % 2, 1)
        for widget in (self.measures, self.notes):
            widget.setFixedHeight(6 * (self.fontMetrics().height() + 6) + 8)

    def show_model(self, model: "Model | None", findings: Sequence[Finding] | None = None) -> None:
        if model is None:
            self.setCurrentWidget(self.hint)
            return
        from desktop_app.report.documents import validation_rows
        from desktop_app.report.wording import model_words

        self.title.setText(f"Risk of {model.recipe.outcome}")
        self.synthetic.setVisible(model.synthetic)
        self.summary.setText(f"{model_words(model)} Method: {model.validation.method}.")
        self.roc.draw(model.validation)
        self.calibration.draw(model.validation)
        header, *rows = validation_rows(model.validation.estimates)
        self.measures.fill([str(title) for title in header], rows)
        found = sorted(
            model.findings if findings is None else findings, key=lambda f: f.severity is Severity.INFO
        )
        lines = [f"{'' if each.severity is Severity.INFO else '▲ '}{each}" for each in found]
        lines += [
            f"{predictor.name}: " + (f"σ {sigma.value:.3g}, " * predictor.continuous) + f"{sigma.source}."
            for predictor, sigma in zip(model.cohort.predictors, model.sigmas, strict=True)
        ]
        self.notes.setPlainText("\n".join(lines))
        self.show_content()
