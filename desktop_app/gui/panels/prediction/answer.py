"""The risk, the verdict, the worlds, and what drives them."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QGridLayout, QHeaderView, QVBoxLayout, QWidget

from desktop_app.engine.drift.strategy import Call, Strategy
from desktop_app.engine.spelling import percent
from desktop_app.gui.state.jobs import JobRunner
from desktop_app.gui.widgets.charts import exportable
from desktop_app.gui.widgets.table import Table
from desktop_app.gui.widgets.text import Label
from desktop_app.plots.worlds import WorldsChart

if TYPE_CHECKING:
    from desktop_app.engine.study.model import Model
    from desktop_app.engine.workflows.predict import Forecast

STRATEGIES = {
    Strategy.CAUTIOUS: "Makes no call unless every world agrees",
    Strategy.ASYMMETRIC: "Calls the harmful class if any world does",
    Strategy.VOTE: "Follows the majority of the record worlds. Its support is the lower of the two families' shares",
}
FAMILIES = {
    "Records": "Each world moves one patient of the cohort by ±2σ, and refits the model",
    "Population": "Each world moves every patient of the cohort by the same ±2σ, and refits the model",
}
MOST_DRIVERS = 8


class Answer(QWidget):
    def __init__(self, jobs: JobRunner) -> None:
        super().__init__()
        self.risk = Label(role="figure", wrap=False)
        self.interval, self.drift, self.verdict = Label(), Label(), Label()
        self.calls = {strategy: Label() for strategy in Strategy}
        self.votes = {family: Label() for family in FAMILIES}
        self.worlds = exportable(WorldsChart(), "Worlds")
        self.worlds.setFixedHeight(8 * self.fontMetrics().height())
        self.drivers = Table(jobs, "Drivers", "+.1f")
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
        column.addWidget(self.verdict)
        column.addLayout(self._rows({s.capitalize(): (self.calls[s], tip) for s, tip in STRATEGIES.items()}))
        column.addWidget(self.worlds)
        column.addLayout(self._rows({name: (self.votes[name], tip) for name, tip in FAMILIES.items()}))
        column.addWidget(self.drivers)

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

    def show_forecast(self, model: "Model", forecast: "Forecast") -> None:
        from desktop_app.report import wording

        verdict = forecast.verdict
        self.risk.setText(wording.amount(model, forecast.risk))
        self.interval.setText(f"95% interval {wording.span(model, forecast.interval)}")
        self.drift.setText(f"Under drift {wording.span(model, forecast.risk_range)}")
        self.verdict.setText(wording.verdict_words(model, forecast))
        for strategy, label in self.calls.items():
            call, support = verdict.call(strategy), verdict.vote_confidence
            text = wording.call_words(model, forecast, call)
            if strategy is Strategy.VOTE and support is not None and not verdict.unanimous:
                text += f", backed by {percent(support, 0)} of worlds"
            label.say(
                text,
                "caution"
                if call is Call.UNDECIDED
                else "bad"
                if call is Call.of(verdict.harmful)
                else "good",
            )
        self.worlds.draw(model, forecast, wording.reference(model))
        self.votes["Records"].setText(wording.votes_words(model, verdict.records))
        self.votes["Population"].setText(wording.votes_words(model, verdict.population))
        self._show_drivers(model, forecast)

    def _show_drivers(self, model: "Model", forecast: "Forecast") -> None:
        from desktop_app.engine.workflows.explanation import drivers

        found = drivers(model, forecast.values, forecast.label, MOST_DRIVERS)
        tip = (
            "Percentage points of risk, against the same patient with the cohort's average in this predictor"
        )
        self.drivers.fill(
            ("Driver", "Points", "In the cohort"),
            [(driver.name, 100 * driver.risk_change, driver.standing) for driver in found],
            tips={(row, 1): tip for row in range(len(found))},
        )
        titles = self.drivers.horizontalHeader()
        titles.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        rows_height = len(found) * self.drivers.verticalHeader().defaultSectionSize()
        self.drivers.setFixedHeight(rows_height + titles.sizeHint().height() + 4)
