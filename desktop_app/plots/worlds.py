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
        super().__init__("Risk (%)")
        self.showGrid(x=True, y=False)
        self.getAxis("left").setTicks([[(2, "95% interval"), (1, "Records"), (0, "Population")]])
        self.getAxis("left").setStyle(tickLength=0, hideOverlappingLabels=False)
        self.setYRange(-0.5, 3.3, padding=0)

    def draw(self, model: "Model", forecast: "Forecast", threshold_name: str) -> None:
        """Worlds above the threshold point up, and those below point down."""
        self.clear()
        verdict, threshold = forecast.verdict, 100 * (model.threshold(forecast.label) or 0)
        interval, span = 100 * np.array(forecast.interval), 100 * np.array(forecast.risk_range)
        self.plot(interval, [2, 2], pen=pg.mkPen(TEXT, width=2))
        self.plot(
            [100 * forecast.risk], [2], pen=None, symbol="o", symbolSize=9, symbolBrush=TEXT, symbolPen=None
        )
        self.plot(span, [0, 0], pen=pg.mkPen(TEXT))
        shown = [threshold, *interval, *span]
        colours = (BAD, ACCENT) if verdict.harmful else (ACCENT, BAD)
        for row, votes in enumerate((verdict.population, verdict.records)):
            risks, above = (
                100 * model.fits[forecast.label].calibration.risk(votes.drawn),
                votes.drawn >= verdict.cutoff,
            )
            heights = row + 0.5 * ((np.arange(len(risks)) * GOLDEN + 0.5) % 1 - 0.5) * (len(risks) > 8)
            for side, symbol, colour in zip((above, ~above), ("t1", "t"), colours, strict=True):
                self.addItem(
                    pg.ScatterPlotItem(
                        risks[side], heights[side], symbol=symbol, size=8, brush=colour, pen=None
                    )
                )
            shown += [risks[0], risks[-1]]
        low, high = min(shown), max(shown)
        self.plot([threshold] * 2, [-0.5, 3.3], pen=pg.mkPen(CAUTION, style=Qt.PenStyle.DashLine))
        name = pg.TextItem(threshold_name, CAUTION, anchor=(int(2 * threshold > low + high), 0.5))
        name.setPos(threshold, 2.85)
        self.addItem(name)
        self.setXRange(low, max(high, low + 0.1), padding=0.07)
