"""The results tab that shows what the drift test did for held-out patients."""

from PySide6.QtWidgets import QHBoxLayout

from desktop_app.gui.panels.model_tabs import Tab, fill
from desktop_app.gui.widgets.charts import exportable
from desktop_app.gui.widgets.text import Label
from desktop_app.plots.drift_check import UndecidedChart, WrongCallsChart
from desktop_app.report.drift_check import drift_check_of, drift_check_rows, drift_check_words
from desktop_app.report.model_figures import Figures


class DriftTab(Tab):
    title = "Drift test"

    def build(self) -> None:
        self.words = Label()
        self.undecided = exportable(UndecidedChart(), "Left undecided")
        self.wrong = exportable(WrongCallsChart(), "Wrong calls")
        self.strategies = self.table("Strategies")
        self.column.addWidget(self.words)
        charts = QHBoxLayout()
        charts.addWidget(self.undecided, 2)
        charts.addWidget(self.wrong, 3)
        self.column.addLayout(charts, 1)
        self.column.addWidget(self.strategies)

    def draw(self, figures: Figures) -> bool:
        if not (check := drift_check_of(figures.model, figures.label)):
            return False
        self.words.setText(drift_check_words(figures.model, figures.label))
        self.undecided.draw(check)
        self.wrong.draw(check)
        return fill(self.strategies, [row[1:] for row in drift_check_rows(check, [1])], fitted=True)
