"""DVH bands, shares, points and correlations."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QMouseEvent

from desktop_app.plots.cohort.keyed import LOOKS, KeyedChart, faded, look, shortened
from desktop_app.plots.style import BACKGROUND, BORDER, RAISED, TEXT

if TYPE_CHECKING:
    from desktop_app.engine.cohort.explore.bands import Bands
    from desktop_app.engine.cohort.explore.points import Points
    from desktop_app.engine.cohort.explore.spearman import Correlations
    from desktop_app.engine.cohort.explore.summaries import Shares

MARKS_A_CURVE, REACH_PIXELS, MOST_NAMED, MOST_NUMBERED = 9, 8, 20, 9


def _symbols(x: np.ndarray, y: np.ndarray, colour: str, symbol: object, size: int = 8) -> pg.ScatterPlotItem:
    return pg.ScatterPlotItem(x, y, symbol=symbol, size=size, brush=pg.mkBrush(colour), pen=None)


class BandsChart(KeyedChart):
    _bands: "Bands | None" = None

    def draw(self, bands: "Bands") -> None:
        self.start(bands.dose_label, "Volume (%)")
        self._bands, x = bands, bands.dose_gy
        for place, (low, middle, high) in bands.volumes_percent.items():
            colour, symbol, _ = look(bands.groups, place)
            known = ~np.isnan(low + high)
            for run in np.split(np.arange(len(x)), np.flatnonzero(np.diff(known)) + 1):
                if known[run[0]] and place != bands.groups.unknown:
                    around = np.append(x[run], x[run][::-1]), np.append(low[run], high[run][::-1])
                    shade = pg.PlotCurveItem(*around, fillLevel="enclosed", brush=faded(colour, 50))
                    shade.setPen(None)
                    self.addItem(shade)
            self.addItem(pg.PlotCurveItem(x, middle, pen=pg.mkPen(colour, width=2), connect="finite"))
            marked = np.arange(len(x))[3 * place + 3 :: max(len(x) // MARKS_A_CURVE, 1)]
            marked = marked[~np.isnan(middle[marked])]
            self.addItem(_symbols(x[marked], middle[marked], colour, symbol, 9))
        self.setRange(xRange=(0, x[-1]), yRange=(0, 100), padding=0.03)

    def describe(self, x: float, y: float) -> str:
        if not (bands := self._bands):
            return ""
        at = np.abs(bands.dose_gy - x).argmin()
        lines = [
            "{} {:.1f}% ({:.1f} to {:.1f})".format(look(bands.groups, place)[2], *volumes[[1, 0, 2], at])
            for place, volumes in bands.volumes_percent.items()
        ]
        return "\n".join([f"≥ {bands.dose_gy[at]:g} Gy", *lines]).replace("nan", "?")


class SharesChart(KeyedChart):
    def draw(self, shares: "Shares", measure: str = "% of the group") -> None:
        top = 1.08 * max(each.max() for each in shares.percents.values())
        if (edges := shares.edges) is not None:
            self.start(shares.name, measure)
            self.invertY(False)
            self.showGrid(x=True, y=True)
            for place, percents in shares.percents.items():
                colour, symbol, _ = look(shares.groups, place)
                self.plot(
                    edges,
                    percents,
                    stepMode="center",
                    fillLevel=0,
                    fillOutline=True,
                    brush=faded(colour, 45),
                    pen=pg.mkPen(colour, width=2),
                )
                self.addItem(
                    _symbols(
                        (edges[1:] + edges[:-1])[percents > 0] / 2, percents[percents > 0], colour, symbol
                    )
                )
            self.setRange(xRange=edges[[0, -1]], yRange=(0, top), padding=0.02)
            return
        self.start(measure, shares.name)
        self.invertY(True)
        self.showGrid(x=True, y=False)
        height = 0.8 / len(shares.percents)
        for order, (place, percents) in enumerate(shares.percents.items()):
            colour, symbol, _ = look(shares.groups, place)
            y = np.arange(len(percents)) - 0.4 + height * (order + 0.5)
            self.addItem(
                pg.BarGraphItem(
                    x0=0,
                    width=percents,
                    y=y,
                    height=0.85 * height,
                    brush=faded(colour, 130),
                    pen=pg.mkPen(None),
                )
            )
            self.addItem(_symbols(percents, y, colour, symbol))
        self.name_places("left", [(at, shortened(label, 22)) for at, label in enumerate(shares.labels)])
        self.setRange(xRange=(0, top), yRange=(-0.6, len(shares.labels) - 0.4), padding=0.01)


class PointsChart(KeyedChart):
    opened = Signal(int)
    """The table's row whose point was double-clicked."""

    def __init__(self) -> None:
        super().__init__()
        self._places, self._rows = np.empty((0, 2)), np.empty(0, np.intp)
        self._ids: Sequence[str] = ()

    def draw(self, points: "Points", ids: Sequence[str]) -> None:
        self.start(points.x.title, points.y.title)
        drawn, groups = points.drawn(), points.groups
        self._places = np.column_stack([points.x.values, points.y.values])[drawn]
        self._rows, self._ids = points.rows[drawn], ids
        low, high = self._places.min(axis=0), self._places.max(axis=0)
        self.showGrid(x=points.ground is None, y=points.ground is None)
        if (ground := points.ground) is not None:
            shades = pg.ColorMap([0, 1], [BACKGROUND, "#66727f"]).getLookupTable()
            self.addItem(pg.ImageItem(ground.T, lut=shades, rect=QRectF(0.5, 0.5, *ground.shape)))
            low, high = np.full(2, 0.5), np.add(ground.shape, 0.5)
            for side in ("bottom", "left"):
                self.name_places(side, [(at, str(at)) for at in range(1, len(ground) + 1)])
        size = 9 if len(drawn) < 400 else 7 if len(drawn) < 1500 else 5
        # The largest group is drawn first, so that it does not hide the others.
        for place, members in sorted(groups.only(drawn).members(), key=lambda each: -each[1].sum()):
            colour, symbol, _ = look(groups, place)
            x, y = self._places[members].T
            self.addItem(_symbols(x, y, f"{colour}c8", symbol, size))
        for side, axis in (("bottom", points.x), ("left", points.y)):
            if axis.levels:
                self.name_places(side, [(at, shortened(level, 16)) for at, level in enumerate(axis.levels)])
        self.setRange(xRange=(low[0], high[0]), yRange=(low[1], high[1]), padding=0.04 * (ground is None))

    def _row_at(self, x: float, y: float) -> int | None:
        pixels = np.hypot(*((self._places - (x, y)) / self.getViewBox().viewPixelSize()).T)
        return int(self._rows[pixels.argmin()]) if pixels.min(initial=np.inf) <= REACH_PIXELS else None

    def describe(self, x: float, y: float) -> str:
        row = self._row_at(x, y)
        return "" if row is None else f"{self._ids[row]}\nDouble-click to open"

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        point = self.getViewBox().mapSceneToView(self.mapToScene(event.position().toPoint()))
        if (row := self._row_at(point.x(), point.y())) is not None:
            self.opened.emit(row)


class CorrelationChart(KeyedChart):
    _found: "Correlations | None" = None

    def __init__(self) -> None:
        super().__init__()
        self.invertY(True)
        self.showGrid(x=False, y=False)
        self._colours = pg.ColorMap([0, 0.5, 1], [LOOKS[0][0], RAISED, LOOKS[1][0]])
        scale = pg.ColorBarItem((-1, 1), width=10, colorMap=self._colours, interactive=False, pen=BORDER)
        scale.axis.setTicks([[(value, f"{value:+g}" if value else "0") for value in (-1, -0.5, 0, 0.5, 1)]])
        scale.axis.setWidth(38)
        self.plotItem.layout.addItem(scale, 2, 5)
        self.plotItem.layout.setColumnFixedWidth(4, 6)

    def draw(self, found: "Correlations") -> None:
        self.start("", "")
        self._found, count = found, len(found.names)
        cells = QRectF(-0.5, -0.5, count, count)
        self.addItem(pg.ImageItem(found.rho, levels=(-1, 1), lut=self._colours.getLookupTable(), rect=cells))
        named = range(0, count, -(-count // MOST_NAMED))
        self.name_places("left", [(at, f"{shortened(found.names[at], 20)}  {at + 1}") for at in named])
        self.name_places("bottom", [(at, str(at + 1)) for at in named[:: 1 + (count > 14)]])
        for (row, column), rho in np.ndenumerate(found.rho) if count <= MOST_NUMBERED else ():
            if row != column and not np.isnan(rho):
                number = pg.TextItem(f"{rho:z.2f}", BACKGROUND if abs(rho) > 0.6 else TEXT, anchor=(0.5, 0.5))
                number.setPos(column, row)
                self.addItem(number)
        self.setRange(cells, padding=0)

    def describe(self, x: float, y: float) -> str:
        found, place = self._found, (round(y), round(x))
        if not found or not 0 <= min(place) <= max(place) < len(found.names):
            return ""
        rho = "No value" if np.isnan(found.rho[place]) else f"{found.rho[place]:z.2f}"
        return f"{found.names[place[0]]}\n{found.names[place[1]]}\n{rho}, over {found.pairs[place]:,} rows"
