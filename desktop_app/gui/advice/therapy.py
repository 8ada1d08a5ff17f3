"""The ranking of therapies for the patient on show."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QTabWidget, QWidget

from desktop_app.engine.findings import Finding, Severity
from desktop_app.engine.progress import Progress
from desktop_app.engine.workflows.patients import Patient
from desktop_app.engine.workflows.therapy import Ranking, Therapies, rank
from desktop_app.gui.advice.parts import Questions, ask_report, cautions, questions_of
from desktop_app.gui.advice.state import AdviceState
from desktop_app.gui.widgets.boxes import button, column, holding, row, scrolling
from desktop_app.gui.widgets.forms import Form
from desktop_app.gui.widgets.table import Table
from desktop_app.gui.widgets.text import Label
from desktop_app.report import therapy as words
from desktop_app.report.advice_pdf import therapy_pdf

JOB = "rank therapies"


class TherapyForm(Form):
    def __init__(self, parent: QWidget, advice: AdviceState, therapies: Therapies) -> None:
        super().__init__(parent, "Rank therapies")
        self._app, self._therapies, self._typed = advice.app, therapies, advice.typed
        self._read, jobs = self._app.prediction.reader(), advice.app.jobs
        self._known: Patient | None = None
        self.ranking: Ranking | None = None
        self.who, self.advice, self.caveats = Label(role="strong"), Label(), Label(role="note")
        self.typical = QCheckBox("The cohort's &typical patient")
        self.typical.setChecked(self._app.patient.patient_id.value is None)
        self.typical.toggled.connect(self._rank)
        self.questions = Questions()
        self.questions.answered.connect(self._answer)
        self.options, self.effects, self.balance, self.models = tables = [
            Table(jobs, name) for name in ("Ranking", "Average effects", "Balance", "Models")
        ]
        for table in tables:
            table.mark = "Synthetic" * therapies.synthetic
        self.options.setSortingEnabled(False)
        self.effects.put(words.effect_rows(therapies))
        self.balance.put(words.balance_rows(therapies))
        self.models.put(words.model_rows(therapies))
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.addTab(
            holding(column(self.effects, Label(words.effects_words(therapies), "muted"))), "Average effects"
        )
        self.tabs.addTab(holding(column(self.balance, Label(words.BALANCE, "muted"))), "Balance")
        self.tabs.addTab(self.models, "Models and sample size")
        self.report = button("&Report…", self._report)
        values = scrolling(column(self.who, self.typical, self.questions, None))
        values.setFixedWidth(290)
        badge = Label("Synthetic", "badge", wrap=False) if therapies.synthetic else QWidget()
        heading = row(badge, Label(words.title(therapies), "heading", wrap=False), None, self.report)
        results = column(self.advice, self.options, self.caveats, self.tabs, growing=[self.tabs])
        both = row(values, results, growing=[results])
        self.body.addLayout(column(heading, both, growing=[both]))
        self.resize(1160, 620)
        self.finished.connect(self._close)
        self._rank()

    def _answer(self, name: str, text: str) -> None:
        self._typed[name] = text
        self._rank()

    def _rank(self) -> None:
        therapies, typical, typed = self._therapies, self.typical.isChecked(), dict(self._typed)
        read, known = self._read, self._known

        def work(progress: Progress) -> tuple[Patient | None, Ranking]:
            if typical:
                return known, rank(therapies, therapies.typical(), progress)
            own = known or read(therapies.models[0], progress)
            return own, rank(therapies, own.given(typed, therapies.models[0]), progress)

        self.ranking = None
        self.report.setEnabled(False)
        self.advice.say("Testing against drift…", "muted")
        self.options.fill((), ())
        self._app.jobs.submit(JOB, "Ranking the therapies", work, self._show, self._failed)

    def _failed(self, finding: Finding) -> None:
        self.advice.say(f"✖ {finding}", "bad")

    def _show(self, result: tuple[Patient | None, Ranking]) -> None:
        self._known, ranking = result
        self.ranking, patient, therapies = ranking, ranking.patient, self._therapies
        readings = patient.case.readings.items() if patient.case else ()
        measured = {name: f"{each.value:.4g}" for name, each in readings if each.value is not None}
        asked = questions_of(therapies.models, therapies.models[0].inputs)
        self.questions.ask(asked, {**patient.values, **measured}, self.typical.isChecked())
        for name, field in self.questions.fields.items():
            field.setEnabled(not self.typical.isChecked() and name not in measured)
        self.who.setText(words.patient_name(ranking))
        self.advice.say(words.advice_words(ranking), "caution" if ranking.declined else "good")
        self.options.put(words.ranking_rows(therapies, ranking), whole=True)
        noted = (each for each in ranking.findings if each.severity is Severity.WARNING)
        self.caveats.say(cautions([*noted, *therapies.findings], 3))
        self.report.setEnabled(True)

    def _report(self) -> None:
        if self.ranking:
            build = partial(therapy_pdf, self._therapies, self.ranking)
            ask_report(self, self._app.jobs, "therapy ranking", build, partial(self._log, self.ranking))

    def _log(self, ranking: Ranking) -> None:
        self._app.record(*words.log_entry(self._therapies, ranking))

    def _close(self) -> None:
        """The ranking that was last on show goes to the log."""
        self._app.jobs.drop(JOB)
        if self.ranking and self.ranking.options[0].expected:
            self._log(self.ranking)
