"""What the drift test did for held-out patients, against the size of σ."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from desktop_app.engine.drift.check import DriftCheck
from desktop_app.engine.drift.strategy import Strategy
from desktop_app.engine.learning.held_out import Estimate
from desktop_app.plots.chart import Chart
from desktop_app.plots.legend import legend_below
from desktop_app.plots.marks import band, dashed, points
from desktop_app.plots.style import ACCENT, BAD, CAUTION, GOOD, TEXT

Line = Qt.PenStyle


def _percents(shares: Sequence[Estimate | None]) -> np.ndarray:
    """Rows of values and the two ends of their intervals, NaN where there is none."""
    return 100 * np.array([(s.value, s.low, s.high) if s else (np.nan,) * 3 for s in shares]).T


class _AgainstSigma(Chart):
    def start(self, check: DriftCheck, title: str) -> np.ndarray:
        multiples = np.array([level.multiple for level in check.levels])
        self.clear()
        self.setTitle(title)
        self.getAxis("bottom").setTicks([[(each, f"{each:g}") for each in multiples.tolist()]])
        self.addItem(pg.InfiniteLine(1, pen=dashed()))
        self.setXRange(0, multiples[-1], padding=0.03)
        return multiples


class UndecidedChart(_AgainstSigma):
    def __init__(self) -> None:
        super().__init__("Multiple of the stated σ", "Patients (%)")

    def draw(self, check: DriftCheck) -> "UndecidedChart":
        multiples = self.start(check, "Left undecided")
        shares = _percents([level.strategies[Strategy.CAUTIOUS].undecided for level in check.levels])
        band(self, multiples, *shares)
        points(self, multiples, shares[0])
        self.setYRange(0, shares.max(), padding=0.05)
        return self


class WrongCallsChart(_AgainstSigma):
    def __init__(self) -> None:
        super().__init__("Multiple of the stated σ", "Wrong (%)")
        legend_below(self, 3)

    def draw(self, check: DriftCheck) -> "WrongCallsChart":
        multiples, levels = self.start(check, "Wrong calls"), check.levels

        def wrong(strategy: Strategy) -> list[Estimate | None]:
            return [level.strategies[strategy].wrong for level in levels]

        lines = {
            "Unanimous": (wrong(Strategy.CAUTIOUS), ACCENT, "o", Line.SolidLine),
            "Undecided": ([level.wrong_if_split for level in levels], CAUTION, "t", Line.SolidLine),
            "Nearest set aside": ([level.wrong_if_far for level in levels], TEXT, "x", Line.DotLine),
            "Asymmetric": (wrong(Strategy.ASYMMETRIC), BAD, "s", Line.DashLine),
            "Vote": (wrong(Strategy.VOTE), GOOD, "d", Line.DashLine),
        }
        highest = 1.0
        for name, (shares, colour, symbol, style) in lines.items():
            values = _percents(shares)[0]
            known, highest = ~np.isnan(values), np.nanmax(values, initial=highest)
            pen = pg.mkPen(colour, width=2 if style is Line.SolidLine else 1, style=style)
            marks = {"symbol": symbol, "symbolSize": 8, "symbolBrush": colour, "symbolPen": None}
            self.plot(multiples[known], values[known], pen=pen, name=name, **marks)
        self.setYRange(0, highest, padding=0.05)
        return self
