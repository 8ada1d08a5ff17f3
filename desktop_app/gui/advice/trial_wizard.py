"""The wizard that tests a published model on the local cohort, and updates it."""

from functools import partial

from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from desktop_app.engine.advice.published import PublishedModel
from desktop_app.engine.advice.updating import UPDATES, Way
from desktop_app.engine.cohort.outcome import Outcome
from desktop_app.engine.errors import InputError
from desktop_app.engine.spelling import key
from desktop_app.engine.workflows.published_trial import LocalTrial, try_locally
from desktop_app.gui.advice.cohort_wizard import CohortWizard
from desktop_app.gui.advice.library import keep_model
from desktop_app.gui.advice.parts import ask_report, cautions
from desktop_app.gui.advice.state import AdviceState
from desktop_app.gui.state.modelling import OpenTable
from desktop_app.gui.widgets.boxes import button, column, row, scrolling
from desktop_app.gui.widgets.charts import exportable
from desktop_app.gui.widgets.table import Table
from desktop_app.gui.widgets.text import Label
from desktop_app.gui.wizards.draft import Draft, Page
from desktop_app.gui.wizards.fields import Choice, ColumnChoice, Ticks
from desktop_app.plots.validation import CalibrationChart
from desktop_app.report.published import trial_document, trial_rows, trial_words
from desktop_app.report.published_pdf import GAIN, calibration_chart, trial_pdf


class ResultsPage(Page):
    def __init__(self, advice: AdviceState, draft: Draft) -> None:
        super().__init__(advice.app, draft, "Results", GAIN)
        self._advice = advice
        self.trial: LocalTrial | None = None
        self.summary, self.caveats = Label(role="strong"), Label(role="note")
        self.table = Table(advice.app.jobs, "Local validation")
        self.table.setSelectionMode(Table.SelectionMode.SingleSelection)
        self.table.selectionModel().selectionChanged.connect(self._choose)
        self.charts = [exportable(CalibrationChart(), "Calibration") for _ in range(2)]
        self.name = QLineEdit()
        self.name.setAccessibleName("Name of the updated model")
        self.keep, self.report = (
            button("&Save the chosen update", self._keep),
            button("&Report…", self._report),
        )
        charts = row(*self.charts, scrolling(column(self.caveats, None)))
        for place in range(charts.count()):
            charts.setStretch(place, 1)
        saving = row(Label("Name", wrap=False), self.name, self.keep, self.report, growing=[self.name])
        self.body.addLayout(column(self.summary, self.table, charts, saving, growing=[charts]))

    def present(self, trial: LocalTrial) -> None:
        self.trial = trial
        self.summary.setText("Synthetic data. " * trial.synthetic + trial_words(trial))
        self.caveats.setText(cautions(trial.findings, 8))
        self.name.setText(f"{trial.model.name}, local")
        self.live.say("")
        self.table.put(trial_rows(trial), whole=True)
        calibration_chart(trial, Way.PUBLISHED, self.charts[0])
        helped = [way for way in UPDATES if trial.trials[way].verdict == "helped"]
        self.table.selectRow(self.table.content.order.index(list(Way).index((helped or UPDATES)[0])))
        self.state.record("advice", f"Validated '{trial.model.name}' on the cohort", trial_document(trial))

    def _way(self) -> Way:
        return list(Way)[next(iter(self.table.selected_rows()), 0)]

    def _choose(self) -> None:
        self.keep.setEnabled(self._way() in UPDATES)
        if self.trial:
            calibration_chart(self.trial, self._way(), self.charts[1])

    def _keep(self) -> None:
        assert self.trial
        try:
            keep_model(self._advice, model := self.trial.updated(self._way(), self.name.text()))
        except InputError as problem:
            self.refuse(problem.finding)
            return
        self.problem.say("")
        self.live.say(f"✔ '{model.name}' is now among the published models.", "good")

    def _report(self) -> None:
        assert self.trial
        ask_report(self, self.state.jobs, "local validation", partial(trial_pdf, self.trial))


class InputsPage(Page):
    def __init__(self, draft: Draft, model: PublishedModel, results: ResultsPage) -> None:
        guidance = (
            "Say where the model's inputs are. Further predictors are optional: "
            "they enter a local model that "
            "starts from the published one, and leaves it only as far as the cohort supports."
        )
        super().__init__(results.state, draft, "Inputs", guidance)
        self._model, self._results = model, results
        self.structure = Choice("Structure", {name: name or model.organ for name in model.formula.structures})
        origins: dict[object, str] = (
            {True: "The open cases"} if draft.source and draft.source.patients() else {}
        )
        self.origin = Choice("Doses", origins | {False: "Columns of the table"})
        self.columns: dict[str, ColumnChoice] = {}
        self.further = Ticks("Further predictors")
        self._form = QFormLayout()
        self._form.addRow("&Structure", self.structure)
        self._form.addRow("&Doses from", self.origin)
        further = column(Label("Further predictors"), self.further)
        self.body.addLayout(row(self._form, further, growing=[self._form, further]))
        for choice in (self.structure, self.origin):
            choice.currentIndexChanged.connect(self._ask_columns)
        self._ask_columns()

    def _ask_columns(self) -> None:
        for choice in self.columns.values():
            self._form.removeRow(choice)
        table, doses = (
            self.draft.table,
            () if self.origin.value else self._model.doses(str(self.structure.value)),
        )
        self.columns = {
            name: ColumnChoice(name, table.header, name if name in table else None, "(choose a column)")
            for name in (*doses, *self._model.questions)
        }
        for name, choice in self.columns.items():
            self._form.addRow(Label(name, wrap=False), choice)

    def initializePage(self) -> None:
        given = self.draft.given
        taken = set(map(key, [given["id"] or "", *Outcome(**given["outcome"]).used_columns()]))
        self.further.offer(
            [name for name in self.draft.table.header if key(name) not in taken], self.further.ticked
        )

    def store(self) -> None:
        draft, model, structure = self.draft, self._model, str(self.structure.value)
        columns = {name: choice.name for name, choice in self.columns.items() if choice.name}
        own = [*model.doses(structure), *model.questions]
        further = [name for name in self.further.ticked if key(name) not in map(key, own)]
        draft.given.update(predictors=[*own, *further], columns=columns)
        work = partial(
            try_locally,
            model,
            structure,
            draft.recipe(),
            draft.table,
            draft.source if self.origin.value else None,
        )
        self.check("Validating", work, self._results.present)


class TrialWizard(CohortWizard):
    def __init__(
        self, parent: QWidget, advice: AdviceState, opened: OpenTable, model: PublishedModel
    ) -> None:
        guidance = f"Say what in your table stands for the model's endpoint: {model.endpoint}."
        super().__init__(parent, advice.app, opened, guidance, model.harmful)
        self.setWindowTitle(f"Validate '{model.name}' on {opened.table.name}")
        self.results = ResultsPage(advice, self.draft)
        self.inputs = InputsPage(self.draft, model, self.results)
        self.addPage(self.inputs)
        self.addPage(self.results)
