"""What the monitor found: the verdict, each check, and each over time."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QTabWidget, QVBoxLayout, QWidget

from desktop_app.engine.drift.monitor.shift import MISSING
from desktop_app.engine.workflows.monitor import Monitoring
from desktop_app.gui.state.jobs import JobRunner
from desktop_app.gui.widgets.charts import exportable
from desktop_app.gui.widgets.forms import narrow_combo
from desktop_app.gui.widgets.table import Table
from desktop_app.gui.widgets.text import Label
from desktop_app.plots.monitor import TimeChart
from desktop_app.plots.style import CAUTION
from desktop_app.report import monitoring


class Results(QWidget):
    def __init__(self, jobs: JobRunner) -> None:
        super().__init__()
        self.headline, self.words = Label(), Label()
        self.checks = Table(jobs, "Monitor")
        self.checks.activated.connect(self._open_chart)
        self.subject = narrow_combo("Shown over time", "What to follow over time")
        self.subject.activated.connect(lambda at: self._charts[at]())
        self.chart = exportable(TimeChart(), "Over time")
        self._charts: list[Callable[[], None]] = []
        self._names: list[str] = []
        over_time = QWidget()
        inner = QVBoxLayout(over_time)
        inner.setContentsMargins(0, 4, 0, 0)
        inner.addWidget(self.subject)
        inner.addWidget(self.chart, 1)
        self.book = QTabWidget(documentMode=True)
        self.book.addTab(over_time, "Over time")
        self.book.addTab(self.checks, "All checks")
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(4)
        column.addWidget(self.headline)
        column.addWidget(self.words)
        column.addWidget(self.book, 1)

    def show_found(self, found: Monitoring) -> None:
        quiet = found.drifted is False and not found.own_cohort
        mark, role = ("✔", "good") if quiet else ("▲", "caution")
        self.headline.say(f"{mark} {monitoring.headline(found)}", role)
        self.words.setText(monitoring.verdict_words(found))
        header, *rows = monitoring.monitoring_rows(found)
        alarms = [at for at, row in enumerate(rows) if row[1] == monitoring.DRIFTED]
        colours = {(at, column): CAUTION for at in alarms for column in (0, 1)}
        self.checks.fill(list(map(str, header)), rows, colours=colours)
        self._names = [f"{'▲ ' * (at in alarms)}{row[0]}" for at, row in enumerate(rows)]
        charts = self._charts_of(found)
        self._charts = [draw for _, draw in charts]
        self.subject.clear()
        self.subject.addItems([name for name, _ in charts])
        p_values = [p for each in found.labels for p in (each.calibration_p, each.discrimination_p)]
        p_values += [2 if each.p_value is None else each.p_value for each in found.predictors]
        self._choose(p_values.index(min(p_values)))

    def _charts_of(self, found: Monitoring) -> list[tuple[str, Callable[[], None]]]:
        """One for each row of the table, and then one for each number that is sometimes missing."""
        chart, draws, extra = self.chart, list[Callable[[], None]](), []
        for label in range(len(found.labels)):
            draws += [
                partial(draw, found, label) for draw in (chart.draw_calibration, chart.draw_discrimination)
            ]
        for place, result in enumerate(found.predictors):
            shift, shares = result.shift, partial(chart.draw_shares, found, place)
            numeric = shift and shift.move
            draws.append(partial(chart.draw_mean, found, place) if numeric else shares)
            if shift and numeric and (shift.before[MISSING].value or shift.after[MISSING].value):
                extra.append((f"{result.predictor.name}, missing values", shares))
        return [*zip(self._names, draws, strict=True), *extra]

    def _choose(self, at: int) -> None:
        self.subject.setCurrentIndex(at)
        self._charts[at]()

    def _open_chart(self, index: QModelIndex) -> None:
        self._choose(self.checks.source_row(index))
        self.book.setCurrentIndex(0)
