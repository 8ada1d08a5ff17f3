"""The worlds of one prediction, drawn against the threshold."""

from typing import TYPE_CHECKING

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from desktop_app.plots.chart import Chart
from desktop_app.plots.style import ACCENT, BAD, CAUTION, TEXT

if TYPE_CHECKING:
    from desktop_app.engine.study.model import Model
    from desktop_app.engine.workflows.predict import Forecast

GOLDEN = 0.618034


class WorldsChart(Chart):
    def __init__(self) -> None:
        super().__init__()
        self.showGrid(x=True, y=False)
        self.getAxis("left").setStyle(tickLength=0, hideOverlappingLabels=False)
        self.setYRange(-0.5, 3.3, padding=0)

    def draw(self, model: "Model", forecast: "Forecast", threshold_name: str) -> None:
        """Worlds above the threshold point up, and those below point down."""
        self.clear()
        verdict, among = forecast.verdict, forecast.question.among_classes
        scale, calibration = 1 if model.cohort.continuous else 100, model.fits[forecast.label].calibration

        def place(*scores: float) -> np.ndarray:
            return np.array(scores) if among else scale * calibration.risk(np.array(scores))

        self.label_axes(
            "Lead over the next class (log odds)" if among else "Value" if scale == 1 else "Risk (%)", ""
        )
        self.getAxis("left").setTicks(
            [[(2, "This model" if among else "95% interval"), (1, "Records"), (0, "Population")]]
        )
        own, threshold = place(verdict.score, verdict.cutoff)
        interval = [own, own] if among else scale * np.array(forecast.interval)
        self.plot(interval, [2, 2], pen=pg.mkPen(TEXT, width=2))
        self.plot([own], [2], pen=None, symbol="o", symbolSize=9, symbolBrush=TEXT, symbolPen=None)
        shown = [threshold, *interval]
        colours = (BAD, ACCENT) if verdict.harmful and not among else (ACCENT, BAD)
        for row, votes in enumerate((verdict.population, verdict.records)):
            ends, spots, above = (
                place(votes.low, votes.high),
                place(*votes.drawn),
                votes.drawn >= verdict.cutoff,
            )
            self.plot(ends, [row, row], pen=pg.mkPen(TEXT))
            heights = row + 0.5 * ((np.arange(len(spots)) * GOLDEN + 0.5) % 1 - 0.5) * (len(spots) > 8)
            for side, symbol, colour in zip((above, ~above), ("t1", "t"), colours, strict=True):
                self.addItem(
                    pg.ScatterPlotItem(
                        spots[side], heights[side], symbol=symbol, size=8, brush=colour, pen=None
                    )
                )
            shown += list(ends)
        low, high = min(shown), max(shown)
        self.plot([threshold] * 2, [-0.5, 3.3], pen=pg.mkPen(CAUTION, style=Qt.PenStyle.DashLine))
        name = pg.TextItem(
            "tie" if among else threshold_name, CAUTION, anchor=(int(2 * threshold > low + high), 0.5)
        )
        name.setPos(threshold, 2.85)
        self.addItem(name)
        self.setXRange(low, high if high > low else low + 0.1, padding=0.07)
