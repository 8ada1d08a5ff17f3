"""Charts of a model's validation."""

from typing import TYPE_CHECKING

import pyqtgraph as pg
from PySide6.QtCore import Qt

from desktop_app.plots.chart import Chart
from desktop_app.plots.style import ACCENT, MUTED

if TYPE_CHECKING:
    from desktop_app.engine.learning.validation import Validation


def _diagonal(chart: Chart, end: float) -> None:
    chart.clear()
    chart.plot([0, end], [0, end], pen=pg.mkPen(MUTED, style=Qt.PenStyle.DashLine))
    chart.setRange(xRange=(0, end), yRange=(0, end), padding=0.03)


class RocChart(Chart):
    def __init__(self) -> None:
        super().__init__("1 − specificity", "Sensitivity")

    def draw(self, validation: "Validation") -> None:
        from desktop_app.engine.learning.curves import roc_curve

        _diagonal(self, 1)
        self.setTitle(f"ROC curve, AUC {validation.main.value:.2f}")
        self.plot(*roc_curve(validation.held_out)[:2], pen=pg.mkPen(ACCENT, width=2))


class CalibrationChart(Chart):
    def __init__(self) -> None:
        super().__init__("Predicted risk (%)", "Observed rate (%)")

    def draw(self, validation: "Validation") -> None:
        from desktop_app.engine.learning.curves import calibration_groups

        predicted, observed, low, high = 100 * calibration_groups(validation.held_out)
        _diagonal(self, min(100, 1.05 * max(high.max(), predicted.max())))
        self.setTitle("Calibration, with 95% intervals")
        self.addItem(
            pg.ErrorBarItem(x=predicted, y=observed, top=high - observed, bottom=observed - low, pen=ACCENT)
        )
        self.plot(predicted, observed, pen=None, symbol="o", symbolSize=8, symbolBrush=ACCENT, symbolPen=None)
