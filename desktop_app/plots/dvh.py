"""The DVH chart, with its read-out under the mouse."""

from collections.abc import Collection
from html import escape
from pathlib import Path

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QColor, QImage, QPen

from desktop_app.plots.chart import Chart
from desktop_app.plots.dvh_traces import POINTS, Axes, Origin, Plot, Trace, round_step
from desktop_app.plots.style import BORDER, CAUTION, PANEL, TEXT

DASHES = {Origin.SHOWN: None, Origin.COMPARED: (4, 3), Origin.STORED: (1, 3)}
REACH_PIXELS = 24
"""How near to a curve the mouse must be to read it."""
PRINT_SIZE, LEGEND_ROWS = (760, 560), 26


def _pen(trace: Trace, width: float) -> QPen:
    pen = pg.mkPen(trace.colour, width=width, dash=DASHES[trace.origin])
    pen.setCapStyle(Qt.PenCapStyle.FlatCap)
    return pen


class DvhChart(Chart):
    def __init__(self) -> None:
        super().__init__()
        self.content = Plot((), Axes(), None)
        self._lines: dict[Trace, pg.PlotCurveItem] = {}
        self._bands: dict[Trace, pg.PlotCurveItem] = {}
        self._dot = pg.ScatterPlotItem(size=8, pen=TEXT, brush=None)
        self.readout = pg.TextItem(color=TEXT, fill=PANEL, border=BORDER, anchor=(1, 0))
        self._caption = pg.TextItem(color=CAUTION, anchor=(0, 1))
        for mark in (self._dot, self.readout, self._caption):
            mark.setZValue(10)
            self.getViewBox().addItem(mark, ignoreBounds=True)
        self.scene().sigMouseMoved.connect(self._read)
        self.disableAutoRange()
        for side in ("left", "bottom"):
            self.getAxis(side).setStyle(maxTickLevel=1)
        self.getAxis("bottom").setTickDensity(0.7)

    def draw(self, content: Plot) -> None:
        for item in (*self._lines.values(), *self._bands.values()):
            self.getViewBox().removeItem(item)
        self.content, self._lines, self._bands = content, {}, {}
        self._hide_readout()
        self.label_axes(content.axes.dose_label, content.axes.volume_label)
        self._caption.setText(content.caption)
        width_gy = round_step(content.max_gy, POINTS)
        for trace in content.traces:
            x, y = content.points(trace.curve, width_gy)
            self._lines[trace] = pg.PlotCurveItem(x, y, pen=_pen(trace, 1), skipFiniteCheck=True)
            if trace.upper and not content.axes.differential:
                upper_x, upper_y = content.points(trace.upper, width_gy)
                shade = QColor(trace.colour)
                shade.setAlpha(45)
                self._bands[trace] = pg.PlotCurveItem(
                    np.append(x, upper_x[::-1]),
                    np.append(y, upper_y[::-1]),
                    fillLevel="enclosed",
                    brush=shade,
                )
                self._bands[trace].setPen(None)
        for item in (*self._bands.values(), *self._lines.values()):
            self.getViewBox().addItem(item, ignoreBounds=True)

    def emphasise(self, hidden: Collection[int], highlighted: int | None) -> None:
        """Both are places in the list of structures. The axes then fit the curves that are left."""
        for trace, item in (*self._lines.items(), *self._bands.items()):
            item.setVisible(trace.place not in hidden)
        for trace, line in self._lines.items():
            line.setPen(_pen(trace, 3 if trace.place == highlighted else 1))
        top = max((line.yData.max() for line in self._lines.values() if line.isVisible()), default=100)
        right = self.content.max_gy * self.content.per_gy
        self.setRange(
            xRange=np.multiply(right or 1, (-0.02, 1.03)), yRange=(-0.06 * top, 1.07 * top), padding=0
        )
        self._hide_readout()

    def _hide_readout(self) -> None:
        self._dot.hide()
        self.readout.hide()

    def leaveEvent(self, event: QEvent) -> None:
        self._hide_readout()
        super().leaveEvent(event)

    def _read(self, place: QPointF) -> None:
        box = self.getViewBox()
        mouse, pixel = np.array(box.mapSceneToView(place).toTuple()), np.array(box.viewPixelSize())
        nearest: tuple[float, Trace | None, np.ndarray] = (REACH_PIXELS, None, mouse)
        for trace, line in self._lines.items():
            if line.isVisible():
                x, y = line.getData()
                if not self.content.axes.differential and 0 <= mouse[0] <= x[-1]:
                    x, y = np.append(x, mouse[0]), np.append(y, np.interp(mouse[0], x, y))
                distances = np.hypot((x - mouse[0]) / pixel[0], (y - mouse[1]) / pixel[1])
                if distances[at := distances.argmin()] < nearest[0]:
                    nearest = (distances[at], trace, np.array([x[at], y[at]]))
        _, found, point = nearest
        if found is None:
            self._hide_readout()
            return
        self._dot.setData(pos=[point])
        self.readout.setText(self._describe(found, *point))
        self.readout.setPos(box.viewRect().right(), box.viewRect().bottom())
        self._dot.show()
        self.readout.show()

    def _describe(self, trace: Trace, x: float, y: float) -> str:
        content, dose_gy = self.content, x / self.content.per_gy
        dose = f"{dose_gy:.2f} Gy"
        if content.prescription_gy:
            dose += f" ({dose_gy / content.prescription_gy:.1%})"
        if content.axes.differential:
            unknown = "\nWith the part outside the grid at 0 Gy" if trace.upper else ""
            return f"{trace.label}\n{dose}\n{y:.3g} {content.axes.volume_unit}{unknown}"
        volumes = [
            f"{curve.volume_at(dose_gy) / curve.volume_cc:.1%} ({curve.volume_at(dose_gy):.2f} cc)"
            for curve in (trace.curve, trace.upper)
            if curve
        ]
        return f"{trace.label}\n≥ {dose}\n{' to '.join(dict.fromkeys(volumes))}"

    def visible(self) -> list[Trace]:
        return [trace for trace, line in self._lines.items() if line.isVisible()]

    def _with_legend(self) -> "DvhChart":
        """A larger copy that names its curves, since the table beside the chart does not travel with it."""
        copy, traces = DvhChart(), self.visible()
        copy.draw(Plot(traces, self.content.axes, self.content.prescription_gy, self.content.caption))
        copy.emphasise((), None)
        legend = pg.LegendItem(
            labelTextColor=TEXT, verticalSpacing=-4, colCount=len(traces) // LEGEND_ROWS + 1
        )
        for trace, line in copy._lines.items():
            line.setPen(_pen(trace, 1.6))
            legend.addItem(line, escape(trace.label))
        legend.setParentItem(copy.plotItem)
        legend.anchor((1, 0), (1, 0), (-4, 4))
        room = legend.layout.preferredWidth() + 16
        copy.plotItem.layout.setContentsMargins(6, 12, room, 6)
        copy.resize(PRINT_SIZE[0] + round(room), PRINT_SIZE[1])
        copy.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        copy.show()
        copy.deleteLater()
        return copy

    def picture(self) -> QImage:
        return Chart.picture(self._with_legend())

    def save(self, path: Path) -> None:
        Chart.save(self._with_legend(), path)
