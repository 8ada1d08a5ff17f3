"""The prediction dock."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from desktop_app.engine.findings import Finding, Severity, info
from desktop_app.gui.panels.model import NO_MODEL
from desktop_app.gui.panels.prediction.answer import Answer
from desktop_app.gui.panels.prediction.values import ValuesForm
from desktop_app.gui.panels.prediction.what_if import WhatIf
from desktop_app.gui.state.app import State
from desktop_app.gui.state.prediction import Result
from desktop_app.gui.widgets.boxes import column, row, scrolling
from desktop_app.gui.widgets.dialogs import ask_to_save, tell
from desktop_app.gui.widgets.forms import narrow_combo, tool_button
from desktop_app.gui.widgets.text import Hinted, Label
from desktop_app.report.notices import NOT_A_DEVICE

if TYPE_CHECKING:
    from desktop_app.engine.study.model import Model


class PredictionPanel(Hinted):
    def __init__(self, state: State) -> None:
        super().__init__(QWidget(), NO_MODEL)
        self._state = state
        self.title = Label(role="heading")
        self.label = narrow_combo("Label", "The outcome to predict")
        self.label.activated.connect(state.prediction.show_label)
        self.synthetic = Label("Synthetic", "badge", wrap=False)
        self.patient = Label(role="strong")
        self.pdf = tool_button("PDF…", "Save this prediction on one page (Ctrl+P)", self.report)
        self.values = ValuesForm(state)
        self.status, self.caveats = Label(role="muted"), Label(role="note")
        self.answer, self.what_if = Answer(state.jobs), WhatIf(state.prediction)
        self.about = Label(role="muted")
        heading = row(self.title, growing=[self.title])
        heading.addWidget(self.synthetic, alignment=Qt.AlignmentFlag.AlignTop)
        result = scrolling(column(self.status, self.caveats, self.answer, self.what_if, self.about, None))
        who = row(self.patient, self.pdf, growing=[self.patient])
        whole = column(
            heading, self.label, who, self.values, result, Label(NOT_A_DEVICE, "muted"), growing=[result]
        )
        whole.setContentsMargins(8, 4, 4, 4)
        whole.setSpacing(4)
        self.content.setLayout(whole)
        state.modelling.model.watch(self._show_model)
        state.patient.patient_id.watch(
            lambda name: self.patient.setText(
                "No patient: typed values only" if name is None else f"Patient {name or 'with no id'}"
            )
        )
        state.prediction.result.watch(self._show_result)
        state.study.entry.watch(lambda _: self._show_result(state.prediction.result.value))
        state.prediction.breaking.watch(self.answer.show_breaking)

    def _show_model(self, model: "Model | None") -> None:
        self.setCurrentWidget(self.content if model else self.hint)
        if model:
            from desktop_app.report.wording import title

            self.title.setText(title(model))
            self.label.clear()
            self.label.addItems(model.cohort.labels)
            self.label.setVisible(model.cohort.task == "multi-label")
            self.synthetic.setVisible(model.synthetic)

    def _about_model(self) -> list[Finding]:
        entry = self._state.study.entry.value
        return [entry.caveat] if entry and entry.caveat else []

    def _show_result(self, result: Result | str) -> None:
        model = self._state.modelling.model.value
        shown = None if isinstance(result, str) else result
        if shown and shown.model is not model:
            # Another watcher heard of the new model first. This result is about to be cleared.
            return
        forecast = shown.prediction.forecast if shown else None
        for widget in (self.answer, self.what_if):
            widget.setVisible(forecast is not None)
        self.pdf.setEnabled(bool(forecast and shown and shown.final))
        if model is None:
            return
        from desktop_app.report.wording import model_words, title

        entry = self._state.study.entry.value
        self.about.setText((f"{entry.title}, {entry.status}. " if entry else "") + model_words(model))
        if not (shown and forecast):
            self.what_if.forget()
        if shown is None:
            self.caveats.say("")
            self.status.say(str(result), "muted")
            return
        findings = shown.prediction.findings
        errors = [f"✖ {found}" for found in findings if found.severity is Severity.ERROR]
        self.status.say("\n".join(["No prediction for this patient.", *errors]) if errors else "", "bad")
        self.title.setText(title(model, shown.prediction.label))
        self._show_caveats(model, findings)
        if forecast:
            self.answer.show_forecast(model, forecast, shown.final)
            self.what_if.start_from(model, forecast)

    def _show_caveats(self, model: "Model", findings: tuple[Finding, ...]) -> None:
        """The badge and the verdict already say what else is wrong with the model itself."""
        from desktop_app.engine.workflows.model_caveats import flag_finding

        lines = [
            f"{found.subject}: {found.cause}"
            for found in findings
            if found.severity is Severity.WARNING and found.subject != "Model"
        ]
        own = [*([flag_finding(model.flag)] if model.flag else []), *self._about_model()]
        self.caveats.say("\n".join(f"▲ {line}" for line in (*(found.cause for found in own), *lines)))

    def report(self) -> None:
        state = self._state
        result, model = state.prediction.result.value, state.modelling.model.value
        if isinstance(result, str) or model is None or not self.pdf.isEnabled():
            tell(self, info("Prediction", "There is no finished prediction to save."))
            return
        from desktop_app.report.prediction_pdf import prediction_report

        build = partial(
            prediction_report, model, result.prediction, state.prediction.breaking.value, self._about_model()
        )

        def save(path: Path) -> None:
            state.jobs.save(path, partial(build().save, path))

        ask_to_save(self, "Save the prediction", "prediction", {"pdf": "PDF report"}, save)
