"""Charts of why a model gives the risks that it gives."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
import pyqtgraph as pg

from desktop_app.plots.chart import Chart
from desktop_app.plots.marks import dashed, points
from desktop_app.plots.style import ACCENT, BACKGROUND, MUTED, RAISED, TEXT

if TYPE_CHECKING:
    from desktop_app.engine.learning.held_out import Estimate
    from desktop_app.engine.study.model import Model

MOST_BARS = 12
MOST_LEVELS = 4
LETTERS = 22


def _short(name: str, letters: int = LETTERS) -> str:
    return name if len(name) <= letters else f"{name[: letters - 1]}…"


class ImportanceChart(Chart):
    def draw(self, importance: Mapping[str, "Estimate"], measure: str) -> "ImportanceChart":
        self.clear()
        self.setTitle("Permutation importance")
        self.label_axes(f"Fall in {measure} when shuffled", "")
        self.showGrid(y=False)
        names = list(importance)[:MOST_BARS]
        value, low, high = np.array([(e.value, e.low, e.high) for e in map(importance.__getitem__, names)]).T
        places, labels = -np.arange(len(names)), list(map(_short, names))
        self.addItem(pg.InfiniteLine(0, pen=dashed()))
        self.addItem(pg.ErrorBarItem(x=value, y=places, left=value - low, right=high - value, pen=ACCENT))
        points(self, value, places)
        self.getAxis("left").setTicks([list(zip(places.tolist(), labels, strict=True))])
        self.getAxis("left").setWidth(max(map(self.fontMetrics().horizontalAdvance, labels)) + 12)
        self.setRange(
            xRange=(min(low.min(), 0), max(high.max(), 0.01)), yRange=(0.4 - len(names), 0.6), padding=0.04
        )
        return self


class DependenceChart(Chart):
    def draw(self, model: "Model", place: int, grid: np.ndarray, risks: np.ndarray) -> "DependenceChart":
        predictor, continuous = model.cohort.predictors[place], model.cohort.continuous
        heights = risks if continuous else 100 * risks
        self.clear()
        self.setTitle("Partial dependence")
        self.label_axes(_short(predictor.name, 40), "Mean prediction" if continuous else "Mean risk (%)")
        ticks = None
        if predictor.continuous:
            self.plot(list(map(predictor.uncoded, grid)), heights, pen=pg.mkPen(ACCENT, width=2))
        else:
            self.addItem(
                pg.BarGraphItem(x=np.arange(len(grid)), height=heights, width=0.6, brush=ACCENT, pen=None)
            )
            ticks = [
                [
                    (at, _short(predictor.show(level), 60 // len(grid) + 2))
                    for at, level in enumerate(grid.tolist())
                ]
            ]
        self.getAxis("bottom").setTicks(ticks)
        self.enableAutoRange()
        if not continuous:
            self.setYRange(0, 1.1 * heights.max())
        return self


class TreeChart(Chart):
    """A single tree, in the predictors' own units, from its root at the left."""

    def draw(self, model: "Model", label: int) -> "TreeChart":
        from desktop_app.engine.workflows.tree_outline import tree_outline

        self.clear()
        self.hideAxis("left")
        self.hideAxis("bottom")
        nodes = tree_outline(model, label, MOST_LEVELS)
        leaves = [at for at, node in enumerate(nodes) if not node.children]
        rows = {at: float(-row) for row, at in enumerate(leaves)}
        for at, node in reversed(list(enumerate(nodes))):
            rows.setdefault(at, sum(rows[child] for child in node.children) / 2)
            for child in node.children:
                x = node.depth + np.array([0, 0.5, 0.5, 1])
                self.plot(x, [rows[at], rows[at], rows[child], rows[child]], pen=MUTED)
            # Set as plain text, which pyqtgraph does not read as HTML.
            box = pg.TextItem(
                f"{_short(node.condition, 28)}\n{node.result}",
                TEXT,
                anchor=(0.5, 0.5),
                border=MUTED if node.children else ACCENT,
                fill=BACKGROUND if node.children else RAISED,
            )
            box.setPos(node.depth, rows[at])
            box.setZValue(1)
            self.addItem(box)
        deepest = max(node.depth for node in nodes)
        self.setRange(xRange=(-0.5, deepest + 0.5), yRange=(0.4 - len(leaves), 0.6), padding=0)
        self.leaves = len(leaves)
        return self
