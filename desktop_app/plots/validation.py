"""Charts of a model's validation. Shaded bands and bars are 95% intervals."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pyqtgraph as pg

from desktop_app.plots.chart import Chart
from desktop_app.plots.marks import band, dashed, points
from desktop_app.plots.style import ACCENT, CAUTION, MUTED

if TYPE_CHECKING:
    from desktop_app.engine.learning.insight import CurvePoint

MOST_POINTS = 2000


def _diagonal(chart: Chart, start: float, end: float) -> None:
    chart.clear()
    chart.plot([start, end], [start, end], pen=dashed())
    chart.setRange(xRange=(start, end), yRange=(start, end), padding=0.03)


class RocChart(Chart):
    def __init__(self) -> None:
        super().__init__("1 − specificity", "Sensitivity")

    def draw(self, curve: np.ndarray, auc: float) -> "RocChart":
        _diagonal(self, 0, 1)
        self.setTitle(f"ROC curve, AUC {auc:.2f}")
        band(self, *curve)
        return self


class PrecisionChart(Chart):
    def __init__(self) -> None:
        super().__init__("Recall", "Precision")

    def draw(self, curve: np.ndarray, rate: float) -> "PrecisionChart":
        self.clear()
        self.setTitle("Precision and recall")
        self.plot([0, 1], [rate, rate], pen=dashed())
        band(self, *curve)
        self.setRange(xRange=(0, 1), yRange=(0, 1), padding=0.03)
        return self


class CalibrationChart(Chart):
    def __init__(self) -> None:
        super().__init__("Predicted risk (%)", "Observed rate (%)")

    def draw(self, groups: np.ndarray) -> "CalibrationChart":
        predicted, observed, low, high = 100 * groups
        _diagonal(self, 0, min(100, 1.05 * max(high.max(), predicted.max())))
        self.setTitle("Calibration")
        self.addItem(
            pg.ErrorBarItem(x=predicted, y=observed, top=high - observed, bottom=observed - low, pen=ACCENT)
        )
        points(self, predicted, observed)
        return self


class AgreementChart(Chart):
    def __init__(self) -> None:
        super().__init__("Predicted", "Observed")

    def draw(self, predicted: np.ndarray, observed: np.ndarray) -> "AgreementChart":
        both = np.append(predicted, observed)
        _diagonal(self, both.min(), both.max())
        self.setTitle("Held-out patients")
        points(self, predicted[:MOST_POINTS], observed[:MOST_POINTS], size=4)
        return self


class DecisionChart(Chart):
    def __init__(self) -> None:
        super().__init__("Threshold (%)", "Net benefit")
        self.addLegend(offset=(-4, 2), verSpacing=-6)
        self.marker = pg.InfiniteLine(pen=dashed())

    def draw(self, curve: np.ndarray, threshold: float | None) -> "DecisionChart":
        thresholds, benefit, low, high, everyone = curve
        self.clear()
        self.setTitle("Decision curve")
        band(self, 100 * thresholds, benefit, low, high, name="By the model")
        self.plot(100 * thresholds, everyone, pen=dashed(CAUTION), name="Act on all")
        self.plot(100 * thresholds, 0 * thresholds, pen=MUTED, name="Act on none")
        self.setRange(
            xRange=(0, 100 * thresholds[-1]), yRange=(-0.15 * high.max(), 1.1 * high.max()), padding=0.02
        )
        if threshold is not None:
            self.marker.setValue(100 * threshold)
            self.addItem(self.marker)
        return self


class LearningChart(Chart):
    def __init__(self) -> None:
        super().__init__("Patients trained on")
        self.addLegend(offset=(-4, -2), verSpacing=-6)

    def draw(self, curve: Sequence["CurvePoint"], measure: str) -> "LearningChart":
        self.clear()
        self.setTitle("Learning curve")
        self.label_axes("Patients trained on", measure)
        if curve:
            rows = [
                (each.rows, each.training, each.held_out.value, each.held_out.low, each.held_out.high)
                for each in curve
            ]
            sizes, own, *held_out = np.array(rows).T
            self.plot(sizes, own, pen=dashed(CAUTION), name="On its own patients")
            band(self, sizes, *held_out, name="On held-out patients")
            least, most = held_out[1].min(), max(own.max(), held_out[2].max())
            self.setYRange(least - 0.3 * (most - least), most)
        return self
