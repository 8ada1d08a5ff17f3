"""The risk, the verdict, the worlds, and what drives them."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QGridLayout, QHeaderView, QVBoxLayout, QWidget

from desktop_app.engine.drift.strategy import Call, Strategy
from desktop_app.gui.state.jobs import JobRunner
from desktop_app.gui.widgets.charts import exportable
from desktop_app.gui.widgets.table import Table
from desktop_app.gui.widgets.text import Label, tooltip
from desktop_app.plots.worlds import WorldsChart

if TYPE_CHECKING:
    from desktop_app.engine.study.model import Model
    from desktop_app.engine.workflows.predict import Forecast
    from desktop_app.engine.workflows.robustness import Breaking

STRATEGIES = {
    Strategy.CAUTIOUS: "Makes no call unless every world agrees",
    Strategy.ASYMMETRIC: "Calls the harmful class if any world does",
    Strategy.VOTE: (
        "Follows the majority of the record worlds. Its support is the lower of the two families' shares"
    ),
}
FAMILIES = {
    "Records": "Each world moves one patient of the cohort by ±2σ, and refits the model",
    "Population": "Each world moves every patient of the cohort by the same ±2σ, and refits the model",
}


class Answer(QWidget):
    def __init__(self, jobs: JobRunner) -> None:
        super().__init__()
        self.risk = Label(role="figure", wrap=False)
        self.interval, self.drift, self.verdict = Label(), Label(), Label()
        self.calls = {strategy: Label() for strategy in Strategy}
        self.votes = {family: Label() for family in FAMILIES}
        self.worlds = exportable(WorldsChart(), "Worlds")
        self.worlds.setFixedHeight(8 * self.fontMetrics().height())
        self.drivers = Table(jobs, "Drivers")
        self.drivers.setSortingEnabled(False)
        self.classes, self.dissent, self.breaking = Label(role="strong"), Label(), Label()
        figures = QGridLayout()
        figures.setVerticalSpacing(0)
        figures.setHorizontalSpacing(12)
        figures.addWidget(self.risk, 0, 0, 2, 1)
        figures.addWidget(self.interval, 0, 1)
        figures.addWidget(self.drift, 1, 1)
        figures.setColumnStretch(1, 1)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addLayout(figures)
        column.addWidget(self.classes)
        column.addWidget(self.verdict)
        column.addLayout(self._rows({s.capitalize(): (self.calls[s], tip) for s, tip in STRATEGIES.items()}))
        column.addWidget(self.worlds)
        column.addLayout(self._rows({name: (self.votes[name], tip) for name, tip in FAMILIES.items()}))
        for widget in (self.breaking, self.dissent, self.drivers):
            column.addWidget(widget)

    def _rows(self, rows: dict[str, tuple[Label, str]]) -> QGridLayout:
        grid = QGridLayout()
        grid.setVerticalSpacing(2)
        grid.setColumnMinimumWidth(0, self.fontMetrics().horizontalAdvance("Asymmetric "))
        grid.setColumnStretch(1, 1)
        for row, (name, (value, tip)) in enumerate(rows.items()):
            for column, label in enumerate((Label(name, "muted", wrap=False), value)):
                label.setToolTip(tip)
                grid.addWidget(label, row, column)
        return grid

    def show_forecast(self, model: "Model", forecast: "Forecast", final: bool) -> None:
        from desktop_app.report import drift_words, wording

        verdict = forecast.verdict
        self.risk.setText(wording.amount(model, forecast.risk))
        self.interval.setText(f"95% interval {wording.span(model, forecast.interval)}")
        self.drift.setText(f"Under drift {wording.span(model, forecast.risk_range)}")
        self.classes.say(wording.classes_words(model, forecast))
        self.verdict.setText(wording.verdict_words(model, forecast, final))
        self.dissent.say(drift_words.dissent_words(model, forecast))
        for strategy, label in self.calls.items():
            call = verdict.call(strategy)
            if final or not verdict.may_call or (not verdict.unanimous and strategy is not Strategy.VOTE):
                bad = call is Call.of(verdict.harmful)
                role = (
                    "caution"
                    if call is Call.UNDECIDED
                    else "strong"
                    if verdict.among_classes
                    else "bad"
                    if bad
                    else "good"
                )
                label.say(wording.strategy_words(model, forecast, strategy), role)
            else:
                label.say("Waiting for the record worlds…", "muted")
        self.worlds.draw(model, forecast, wording.reference(model))
        self.votes["Records"].setText(wording.votes_words(model, verdict.records))
        self.votes["Population"].setText(wording.votes_words(model, verdict.population))
        self.drivers.put(drift_words.driver_rows(model, forecast), whole=True)
        titles = self.drivers.horizontalHeader()
        titles.setStretchLastSection(False)
        titles.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        titles.setToolTip(tooltip(drift_words.driver_note(model)))

    def show_breaking(self, breaking: "Breaking | None") -> None:
        self.breaking.say("")
        if breaking:
            from desktop_app.report.drift_words import breaking_words

            self.breaking.say(breaking_words(breaking))
