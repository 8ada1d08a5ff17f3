"""The prediction dock."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QScrollArea, QVBoxLayout, QWidget

from desktop_app.engine.findings import Severity
from desktop_app.gui.panels.model import NO_MODEL
from desktop_app.gui.panels.prediction.answer import Answer
from desktop_app.gui.panels.prediction.values import ValuesForm
from desktop_app.gui.state.app import State
from desktop_app.gui.widgets.text import Hinted, Label

if TYPE_CHECKING:
    from desktop_app.engine.study.model import Model
    from desktop_app.engine.workflows.predict import Prediction

NOT_A_DEVICE = "Decision support, not a certified medical device."


class PredictionPanel(Hinted):
    def __init__(self, state: State) -> None:
        super().__init__(QWidget(), NO_MODEL)
        self._state = state
        self.title = Label(role="heading")
        self.synthetic = Label("Synthetic", "badge", wrap=False)
        self.patient = Label(role="strong")
        self.values = ValuesForm(state)
        self.status, self.caveats = Label(role="muted"), Label(role="caution")
        self.answer = Answer(state.jobs)
        self.about = Label(role="muted")
        heading = QHBoxLayout()
        heading.addWidget(self.title, 1)
        heading.addWidget(self.synthetic, alignment=Qt.AlignmentFlag.AlignTop)
        result = QWidget()
        parts = QVBoxLayout(result)
        parts.setContentsMargins(0, 0, 4, 0)
        for widget in (self.status, self.caveats, self.answer, self.about):
            parts.addWidget(widget)
        parts.addStretch()
        scrolling = QScrollArea(widgetResizable=True)
        scrolling.setFrameShape(QFrame.Shape.NoFrame)
        scrolling.setWidget(result)
        column = QVBoxLayout(self.content)
        column.setContentsMargins(8, 4, 4, 4)
        column.setSpacing(4)
        column.addLayout(heading)
        column.addWidget(self.patient)
        column.addWidget(self.values)
        column.addWidget(scrolling, 1)
        column.addWidget(Label(NOT_A_DEVICE, "muted"))
        state.modelling.model.watch(self._show_model)
        state.patient.patient_id.watch(
            lambda name: self.patient.setText(
                "No patient: typed values only" if name is None else f"Patient {name}"
            )
        )
        state.prediction.result.watch(self._show_result)

    def _show_model(self, model: "Model | None") -> None:
        if model:
            from desktop_app.report.wording import model_words

            self.title.setText(f"Risk of {model.recipe.outcome}")
            self.synthetic.setVisible(model.synthetic)
            self.about.setText(model_words(model))
            self.show_content()

    def _show_result(self, result: "Prediction | str") -> None:
        model = self._state.modelling.model.value
        if isinstance(result, str) or model is None:
            self.answer.hide()
            self.caveats.say("")
            self.status.say(str(result), "muted")
            return
        errors = [f"✖ {found}" for found in result.findings if found.severity is Severity.ERROR]
        self.status.say("\n".join(["No prediction for this patient.", *errors]) if errors else "", "bad")
        # The badge and the verdict already say what is wrong with the model itself.
        caveats = [f for f in result.findings if f.severity is Severity.WARNING and f.subject != "Model"]
        self.caveats.say("\n".join(f"▲ {found.subject}: {found.cause}" for found in caveats), "note")
        if result.forecast:
            self.answer.show_forecast(model, result.forecast)
        self.answer.setVisible(result.forecast is not None)
