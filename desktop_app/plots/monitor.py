"""A predictor, or a model's performance, from its cohort through the later periods.

Bars are 95% intervals.
"""

from collections.abc import Sequence
from html import escape
from itertools import cycle

import numpy as np
import pyqtgraph as pg

from desktop_app.engine.drift.monitor.shift import MEAN, MISSING, NEW
from desktop_app.engine.drift.sigma import REACH
from desktop_app.engine.learning.held_out import Estimate
from desktop_app.engine.workflows.monitor import Monitoring
from desktop_app.plots.chart import Chart
from desktop_app.plots.legend import legend_below
from desktop_app.plots.marks import dashed
from desktop_app.plots.style import ACCENT, BAD, CAUTION, GOOD, MUTED, TEXT

LOOKS = ((ACCENT, "o"), (CAUTION, "t"), (GOOD, "s"), (BAD, "d"), (TEXT, "x"), (MUTED, "+"))
LONGEST_NAME = 14


class TimeChart(Chart):
    def __init__(self) -> None:
        super().__init__()
        legend_below(self, 3)

    def _start(self, found: Monitoring, y_label: str) -> None:
        self.clear()
        self.label_axes("", y_label)
        names = [period.name.replace(" ", "\n").replace("–", "–\n") for period in found.periods]
        axis = self.getAxis("bottom")
        axis.setTicks([list(enumerate(names))])
        axis.setHeight((1 + any("\n" in name for name in names)) * self.fontMetrics().height() + 8)
        self.addItem(pg.InfiniteLine(0.5, pen=dashed()))
        self.setXRange(-0.5, len(names) - 0.5, padding=0)
        self.enableAutoRange(axis="y")
        self.setTitle("Synthetic" if found.synthetic else None, color=CAUTION)
        self._looks = cycle(LOOKS)

    def _series(
        self, name: str, estimates: Sequence[Estimate | None], scale: float, offset: float = 0
    ) -> None:
        """The cohort's point stands apart from the later line."""
        places = np.array([at for at, each in enumerate(estimates) if each])
        if not len(places):
            return
        value, low, high = scale * np.array([(e.value, e.low, e.high) for e in estimates if e]).T
        (colour, symbol), x = next(self._looks), places + offset
        self.addItem(pg.ErrorBarItem(x=x, y=value, top=high - value, bottom=value - low, pen=f"{colour}a0"))
        self.plot(x[places > 0], value[places > 0], pen=pg.mkPen(colour, width=2))
        shown = name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 1]}…"
        marks = {"symbol": symbol, "symbolSize": 8, "symbolBrush": colour, "symbolPen": None}
        self.plot(x, value, pen=None, name=escape(shown), **marks)

    def draw_mean(self, found: Monitoring, place: int) -> None:
        result = found.predictors[place]
        uncoded, means = result.predictor.uncoded, [each.summaries[place].get(MEAN) for each in found.periods]
        self._start(found, "Mean, on the log scale" if result.predictor.log else "Mean")
        if means[0] and result.sigma:
            ends = [uncoded(means[0].value + side * REACH * result.sigma) for side in (-1, 1)]
            self.addItem(pg.LinearRegionItem(ends, "horizontal", f"{GOOD}30", dashed(GOOD), movable=False))
            self.plot([], [], pen=dashed(GOOD), name="Cohort ±2σ")
        shown = [mean and Estimate(*map(uncoded, (mean.value, mean.low, mean.high))) for mean in means]
        self._series("Mean", shown, 1)

    def draw_shares(self, found: Monitoring, place: int) -> None:
        """Of the categories that moved most, or of the missing values of a number."""
        self._start(found, "Patients (%)")
        summaries = [period.summaries[place] for period in found.periods]
        shares = {
            name: [summary[name] for summary in summaries]
            for name in (*found.predictors[place].predictor.choices(), NEW, MISSING)
        }
        moves = {name: np.ptp([each.value for each in own]) for name, own in shares.items()}
        shown = sorted(moves, key=moves.__getitem__, reverse=True)[: len(LOOKS)]
        names = [name for name in shares if name in shown and any(each.value for each in shares[name])]
        for at, name in enumerate(names):
            self._series(name, shares[name], 100, 0.05 * (at - (len(names) - 1) / 2))

    def draw_calibration(self, found: Monitoring, label: int) -> None:
        continuous = found.model.cohort.continuous
        self._start(found, "Mean outcome" if continuous else "With the outcome (%)")
        scores = [period.scores[label] if period.scores else None for period in found.periods]
        scale = 1 if continuous else 100
        self._series("Observed", [each.observed if each else None for each in scores], scale)
        self._series(
            "Predicted", [Estimate(*3 * [each.predicted]) if each else None for each in scores], scale
        )

    def draw_discrimination(self, found: Monitoring, label: int) -> None:
        name, chance = ("R²", 0) if found.model.cohort.continuous else ("AUC", 0.5)
        self._start(found, name)
        self._series(name, [p.scores[label].discrimination if p.scores else None for p in found.periods], 1)
        self.plot([-0.5, len(found.periods) - 0.5], [chance, chance], pen=dashed(), name="Chance")
