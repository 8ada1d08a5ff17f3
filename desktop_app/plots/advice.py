"""Charts of clinical advice."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg

from desktop_app.plots.chart import Chart
from desktop_app.plots.marks import points
from desktop_app.plots.style import ACCENT, CAUTION


class ScalingChart(Chart):
    def __init__(self) -> None:
        super().__init__("Dose (% of plan)")

    def draw(
        self, scalings: np.ndarray, values: np.ndarray, span: Sequence[float] | None, measure: str
    ) -> "ScalingChart":
        """The plan is the point at 100%, and its bar is the range under set-up error."""
        self.clear()
        self.label_axes("Dose (% of plan)", f"{measure} (%)")
        self.plot(100 * scalings, 100 * values, pen=pg.mkPen(ACCENT, width=2), connect="finite")
        if span:
            self.plot([100, 100], 100 * np.array(span), pen=pg.mkPen(CAUTION, width=3))
        points(self, np.array([100]), 100 * np.interp([1], scalings, values))
        top = max(100 * np.nanmax(values), 100 * span[1] if span else 0, 1)
        self.setRange(xRange=(100 * scalings[0], 100 * scalings[-1]), yRange=(0, top), padding=0.05)
        return self
