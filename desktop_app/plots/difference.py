"""An axial plane of one dose less another, with the structures' outlines."""

from collections.abc import Iterable
from html import escape
from typing import TYPE_CHECKING

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF

from desktop_app.plots.chart import Chart
from desktop_app.plots.style import ACCENT, BACKGROUND, BAD, legible

if TYPE_CHECKING:
    from desktop_app.engine.dicom.structures import Structure
    from desktop_app.engine.dosimetry.difference import Difference

LEAST_REACH_GY = 0.1


class DifferenceChart(Chart):
    def __init__(self) -> None:
        super().__init__("Right to left (mm)", "Anterior to posterior (mm)")
        self.showGrid(x=False, y=False)
        self.setAspectLocked()
        self.invertY()
        self.image = pg.ImageItem()
        colours = pg.ColorMap([0, 0.5, 1], [ACCENT, BACKGROUND, BAD])
        self._bar = pg.ColorBarItem(colorMap=colours, interactive=False, width=12, label="Gy")
        self._bar.setImageItem(self.image, insert_in=self.plotItem)

    def draw(
        self, difference: "Difference", frame: int, structures: Iterable["Structure"], title: str
    ) -> "DifferenceChart":
        """The colours have one scale for all frames."""
        self.clear()
        grid, reach = difference.grid, max(difference.reach_gy, LEAST_REACH_GY)
        x, y, z = grid.to_patient([frame, 0, 0]).tolist()
        (_, rows, columns), (_, down, across) = grid.shape, grid.spacing_mm.tolist()
        self.image.setImage(np.nan_to_num(difference.values_gy[frame]))
        self.image.setRect(QRectF(x - across / 2, y - down / 2, columns * across, rows * down))
        self._bar.setLevels((-reach, reach))
        self.addItem(self.image)
        for structure in structures:
            if structure.solid:
                points = structure.solid.outline((0, 0, 1), z).reshape(-1, 3)
                self.plot(points[:, 0], points[:, 1], pen=legible(structure.colour), connect="pairs")
        self.setTitle(escape(f"{title}, at z {z:.1f} mm"))
        self.setRange(self.image.mapRectToParent(self.image.boundingRect()), padding=0)
        return self
