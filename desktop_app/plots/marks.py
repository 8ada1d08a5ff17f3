"""Marks that several charts draw."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QPen

from desktop_app.plots.chart import Chart
from desktop_app.plots.style import ACCENT, MUTED


def dashed(colour: str = MUTED) -> QPen:
    return pg.mkPen(colour, style=Qt.PenStyle.DashLine)


def points(chart: Chart, x: np.ndarray, y: np.ndarray, size: int = 8) -> None:
    chart.plot(x, y, pen=None, symbol="o", symbolSize=size, symbolBrush=ACCENT, symbolPen=None)


def band(chart: Chart, x: np.ndarray, *lines: np.ndarray, name: str | None = None) -> None:
    """`lines` are the curve and the two ends of its interval."""
    middle, low, high = lines
    chart.addItem(pg.FillBetweenItem(pg.PlotCurveItem(x, low), pg.PlotCurveItem(x, high), f"{ACCENT}30"))
    chart.plot(x, middle, pen=pg.mkPen(ACCENT, width=2), name=name)
