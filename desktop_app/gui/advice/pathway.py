"""Taking the patient on show through a diagnosis pathway."""

from functools import cache, partial

from PySide6.QtWidgets import QLineEdit, QWidget

from desktop_app.engine.errors import InputError
from desktop_app.engine.findings import Finding
from desktop_app.engine.progress import Progress
from desktop_app.engine.workflows.diagnosis import Opened, Walk, walk
from desktop_app.engine.workflows.predict import Forecaster, Prediction
from desktop_app.gui.advice.parts import Questions, ask_report, cautions, questions_of
from desktop_app.gui.advice.state import AdviceState
from desktop_app.gui.widgets.boxes import button, column, holding, row, scrolling
from desktop_app.gui.widgets.forms import Form
from desktop_app.gui.widgets.table import Table
from desktop_app.gui.widgets.text import Label
from desktop_app.report.advice_pdf import pathway_pdf
from desktop_app.report.diagnosis import ABOUT, decision_entry, walk_rows

JOB = "pathway"


class PathwayForm(Form):
    def __init__(self, parent: QWidget, advice: AdviceState, opened: Opened) -> None:
        super().__init__(parent, opened.pathway.name)
        self._app, self._opened, self._typed = advice.app, opened, advice.typed
        self._patient, self._read = self._app.patient.patient_id.value or "", self._app.prediction.reader()
        self._unavailable: set[str] = set()
        self._asked: set[str] = set()
        self.found: Walk | None = None
        self.table = Table(self._app.jobs, "Hypotheses")
        self.table.setSortingEnabled(False)
        self.table.mark = "Synthetic" * any(model.synthetic for model in opened.models)
        self.step, self.caveats, self.recorded = Label(role="heading"), Label(role="note"), Label(role="good")
        self.questions = Questions()
        self.questions.answered.connect(self._typed.__setitem__)
        self.go_on, self.skip = button("&Continue", self._walk), button("&Not available", self._skip)
        self.go_on.setDefault(True)
        self.decision = QLineEdit(placeholderText="What you have decided, and why")
        self.decision.setAccessibleName("Decision")
        self.record, self.report = (
            button("&Record", lambda: self.attempt(self._record)),
            button("Re&port…", self._report),
        )
        self._asking = holding(column(self.questions, row(self.go_on, self.skip, None)))
        self._asking.setMaximumWidth(460)
        who = f"Patient {self._patient}" if self._patient else "No patient: typed values only"
        badge = Label("Synthetic", "badge", wrap=False) if self.table.mark else QWidget()
        heading = row(
            badge,
            Label(f"{who}. Strategy: {opened.pathway.strategy}.", "strong", wrap=False),
            None,
            button("Start &again", self._restart),
        )
        steps = scrolling(column(self.step, self._asking, self.caveats, None))
        deciding = row(
            Label("Decision", wrap=False), self.decision, self.record, self.report, growing=[self.decision]
        )
        self.body.addLayout(
            column(
                heading, self.table, Label(ABOUT, "muted"), steps, deciding, self.recorded, growing=[steps]
            )
        )
        self.resize(1060, 600)
        self.finished.connect(lambda: self._app.jobs.drop(JOB))
        self._walk()

    def _skip(self) -> None:
        self._unavailable.update(
            name for name in self.questions.fields if not self._typed.get(name, "").strip()
        )
        self._walk()

    def _restart(self) -> None:
        for name in self._asked:
            self._typed.pop(name, None)
        self._unavailable.clear()
        self._walk()

    def _walk(self) -> None:
        opened, typed, unavailable, read = self._opened, dict(self._typed), set(self._unavailable), self._read

        def work(progress: Progress) -> Walk:
            @cache
            def predict(stage: Forecaster) -> Prediction:
                return stage.predict([read(stage.model, progress).given(typed, stage.model)], progress)[0]

            return walk(opened, predict, opened.pathway.strategy, unavailable)

        self.found = None
        for each in (self._asking, self.record, self.report):
            each.setEnabled(False)
        self.step.setText("Testing against drift…")
        self.recorded.say("")
        self._app.jobs.submit(JOB, "Following the pathway", work, self._show, self._failed)

    def _failed(self, finding: Finding) -> None:
        self.step.setText(f"✖ {finding}")
        self._asking.setEnabled(True)

    def _show(self, found: Walk) -> None:
        self.found = found
        self._asked.update(found.needs)
        self.table.put(walk_rows(found), whole=True)
        self.step.setText(
            f"{found.step}: these values are needed next."
            if found.needs
            else "All steps are done. Record your decision."
        )
        self.questions.ask(questions_of(self._opened.models, found.needs), self._typed, found)
        self._asking.setVisible(bool(found.needs))
        # A value that is merely still to come is no fault.
        noted = [
            f
            for line in found.lines
            for f in line.findings
            if f.subject not in line.needs or self._typed.get(f.subject)
        ]
        self.caveats.say(cautions(noted))
        for each in (self._asking, self.record, self.report):
            each.setEnabled(True)
        next(iter(self.questions.fields.values()), self.decision).setFocus()

    def _record(self) -> None:
        decision = self.decision.text().strip()
        if not decision or self.found is None:
            raise InputError("Decision", "There is none to record.", "Type it first.")
        if not self._app.study.current.value:
            raise InputError("Decision", "No study is open to log it in.", "Save the report, which holds it.")
        self._app.record(*decision_entry(self._opened, self._patient, self.found, decision))
        self.recorded.say("✔ The decision goes to the study's log.")

    def _report(self) -> None:
        if self.found:
            build = partial(
                pathway_pdf, self._opened, self._patient, self.found, self.decision.text().strip()
            )
            ask_report(self, self._app.jobs, "pathway", build)
