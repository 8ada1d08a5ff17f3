"""What all charts share. pyqtgraph reads titles and labels as HTML, so users' text is escaped."""

from html import escape
from pathlib import Path

import pyqtgraph as pg
from PySide6.QtGui import QImage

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

    def picture(self) -> QImage:
        from pyqtgraph.exporters import ImageExporter

        exporter = ImageExporter(self.scene())
        exporter.parameters()["width"] = 2 * self.width()
        return exporter.export(toBytes=True)

    def save(self, path: Path) -> None:
        """Save as SVG if the name ends so, else as PNG."""
        from pyqtgraph.exporters import SVGExporter

        with atomic(path) as draft:
            if path.suffix.lower() == ".svg":
                draft.write_bytes(SVGExporter(self.scene()).export(toBytes=True))
            elif not self.picture().save(str(draft), "PNG"):  # type: ignore[call-overload]
                raise OSError(0, "the picture did not fit on the disk")
