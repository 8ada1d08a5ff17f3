"""Unfolded walls: a patient's dose, a group's mean, a difference, or what a model relies on."""

from collections.abc import Sequence
from html import escape

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent

from desktop_app.plots.chart import Chart
from desktop_app.plots.cohort.keyed import KeyedChart
from desktop_app.plots.style import ACCENT, BACKGROUND, BAD, TEXT

AROUND = ("P", "R", "A", "L", "P")
GAP = 0.12


def _colours(signed: bool) -> pg.ColorMap:
    return pg.ColorMap([0, 0.5, 1], [ACCENT, BACKGROUND, BAD]) if signed else pg.colormap.get("turbo")


def _paint(
    chart: Chart, values: np.ndarray, corner: tuple[float, float], signed: bool, top: float
) -> pg.ImageItem:
    """On a unit square. What is unknown is left blank."""
    image = pg.ImageItem(values, levels=(-top * signed, top), colorMap=_colours(signed))
    image.setRect(QRectF(*corner, 1, 1))
    chart.addItem(image)
    return image


def _border(marked: np.ndarray) -> np.ndarray:
    """(2 × edges, 2): the sides between marked cells and others, on a unit square."""
    padded, size = np.pad(marked, 1), len(marked)
    upright = [((x, y), (x, y + 1)) for y, x in np.argwhere(padded[1:-1, 1:] != padded[1:-1, :-1])]
    level = [((x, y), (x + 1, y)) for y, x in np.argwhere(padded[1:, 1:-1] != padded[:-1, 1:-1])]
    return np.reshape(upright + level, (-1, 2)) / size


class WallChart(Chart):
    picked = Signal(float, float)
    """The shares of the way along the wall and around it."""

    def __init__(self) -> None:
        super().__init__("Posterior, right, anterior, left")
        self.showGrid(x=False, y=False)
        self.getAxis("bottom").setTicks([list(zip(np.linspace(0, 1, 5), AROUND, strict=True))])
        self.getAxis("left").setTicks([[(0.05, "Inf"), (0.95, "Sup")]])
        self.setRange(xRange=(0, 1), yRange=(0, 1), padding=0.02)
        self.image = pg.ImageItem()
        self._bar = pg.ColorBarItem(interactive=False, width=10)
        self._bar.setImageItem(self.image, insert_in=self.plotItem)
        self.marker = pg.ScatterPlotItem(symbol="+", size=14, brush=TEXT, pen=BACKGROUND)

    def draw(self, values: np.ndarray, unit: str, signed: bool = False, title: str = "") -> "WallChart":
        self.clear()
        top = float(np.nan_to_num(np.abs(values)).max()) or 1.0
        self.image = _paint(self, values, (0, 0), signed, top)
        self._bar.setColorMap(_colours(signed))
        self._bar.setLevels((-top * signed, top))
        self._bar.getAxis("left").setLabel(escape(unit))
        self.setTitle(escape(title) or None)
        self.addItem(self.marker)
        return self

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = self.getViewBox().mapSceneToView(self.mapToScene(event.position().toPoint()))
        if event.buttons() & Qt.MouseButton.LeftButton and 0 <= point.x() < 1 and 0 <= point.y() < 1:
            self.picked.emit(point.y(), point.x())


class ContrastChart(KeyedChart):
    """Two groups' mean maps above, and below them their difference and where it is significant."""

    def __init__(self) -> None:
        super().__init__()
        self.showGrid(x=False, y=False)
        self._maps: dict[tuple[float, float], tuple[np.ndarray, str]] = {}

    def draw(
        self, names: Sequence[str], means: np.ndarray, p_values: np.ndarray, significant: np.ndarray
    ) -> None:
        self.start("Posterior, right, anterior, left", "Inferior to superior")
        difference, step = means[1] - means[0], 1 + GAP
        top, reach = (float(np.nan_to_num(np.abs(each)).max()) or 1.0 for each in (means, difference))
        panes = {
            (0.0, step + GAP): (means[0], f"{names[0]}: 0 to {top:.0f} Gy", False, top),
            (step, step + GAP): (means[1], names[1], False, top),
            (0.0, 0.0): (difference, f"Difference: ±{reach:.1f} Gy", True, reach),
            (step, 0.0): (
                difference * significant,
                "Where significant" if significant.any() else "Nowhere significant",
                True,
                reach,
            ),
        }
        self._maps = {corner: (pane[0], "{:.1f} Gy") for corner, pane in panes.items()} | {
            (step, 0.0): (p_values, "p {:.3f}")
        }
        for (x, y), (values, title, signed, most) in panes.items():
            _paint(self, values, (x, y), signed, most)
            label = pg.TextItem(title, TEXT, anchor=(0, 1))
            label.setPos(x, y + 1)
            self.addItem(label)
        for marked, x in ((significant, 0), (np.ones_like(significant), step)):
            self.plot(*(_border(marked) + np.array([x, 0])).T, pen=TEXT, connect="pairs")
        self.name_places("bottom", [(x + at / 4, name) for x in (0, step) for at, name in enumerate(AROUND)])
        self.name_places("left", [])
        self.setRange(xRange=(0, 1 + step), yRange=(0, 2 + 4 * GAP), padding=0.01)

    def describe(self, x: float, y: float) -> str:
        for (left, bottom), (values, form) in self._maps.items():
            if 0 <= x - left < 1 and 0 <= y - bottom < 1:
                return form.format(values[int((y - bottom) * len(values)), int((x - left) * len(values))])
        return ""
