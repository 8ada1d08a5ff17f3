"""What all charts share. pyqtgraph reads titles and labels as HTML, so users' text is escaped."""

from html import escape
from pathlib import Path

import pyqtgraph as pg
from PySide6.QtCore import QBuffer, QRectF
from PySide6.QtGui import QColor, QImage, QImageWriter, QPaintDevice, QPainter
from PySide6.QtSvg import QSvgGenerator

from desktop_app.engine.files import atomic
from desktop_app.plots.style import BACKGROUND, MUTED

pg.setConfigOptions(background=BACKGROUND, foreground=MUTED, antialias=True, imageAxisOrder="row-major")


class Chart(pg.PlotWidget):
    def __init__(self, x_label: str = "", y_label: str = "") -> None:
        super().__init__(enableMenu=False)
        self.hideButtons()
        self.setMouseEnabled(x=False, y=False)
        self.showGrid(x=True, y=True, alpha=0.15)
        self.plotItem.layout.setContentsMargins(2, 8, 12, 2)
        self.label_axes(x_label, y_label)

    def label_axes(self, x_label: str, y_label: str) -> None:
        for side, label in (("bottom", x_label), ("left", y_label)):
            self.getAxis(side).enableAutoSIPrefix(False)
            self.setLabel(side, escape(label))
            self.showLabel(side, bool(label))

    def _draw(self, device: QPaintDevice) -> None:
        with QPainter(device) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(painter.viewport(), QColor(BACKGROUND))
            self.render(painter, QRectF(self.viewport().rect()))

    def picture(self) -> QImage:
        image = QImage(2 * self.viewport().size(), QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(2)
        self._draw(image)
        return image

    def save(self, path: Path) -> None:
        """Save as SVG if the name ends so, else as PNG."""
        content = QBuffer()
        if path.suffix.lower() == ".svg":
            drawing = QSvgGenerator()
            drawing.setOutputDevice(content)
            drawing.setSize(self.viewport().size())
            drawing.setViewBox(self.viewport().rect())
            drawing.setResolution(self.logicalDpiX())
            self._draw(drawing)
        else:
            QImageWriter(content, b"png").write(self.picture())
        with atomic(path) as draft:
            draft.write_bytes(content.data().data())
