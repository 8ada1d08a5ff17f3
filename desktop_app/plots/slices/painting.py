"""One slice of a scene, painted: image, dose wash, isodose lines and structures."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QTransform

from desktop_app.plots.slices.layers import DoseLayer, ImageLayer, Layer
from desktop_app.plots.slices.look import Look, Window
from desktop_app.plots.slices.planes import Floats, Plane
from desktop_app.plots.slices.scene import Outline, Scene
from desktop_app.plots.style import TEXT

IMAGE_SAMPLES, DOSE_SAMPLES = 512 * 512, 256 * 256
"""The most values taken from one grid for one slice. Qt scales them up to a larger view."""
SAMPLES_PER_VOXEL, FEWEST_SAMPLES = 1.2, 200
BOLD_PIXELS, BOLD_BELOW_MM = 0.3, 1.5
"""Outlines are bold once a pixel is this small. In a tiny view they would hide the image."""
ISODOSE_DASHES = (5.0, 2.5)


@dataclass(frozen=True)
class Camera:
    """Which part of a plane fills a view."""

    centre_mm: Floats
    pixel_mm: float
    size: QSize

    def to_pixels(self, view_mm: Floats) -> Floats:
        return (view_mm - self.centre_mm) / self.pixel_mm + (self.size.width() / 2, self.size.height() / 2)

    def to_mm(self, pixels: Floats) -> Floats:
        return (pixels - (self.size.width() / 2, self.size.height() / 2)) * self.pixel_mm + self.centre_mm


@cache
def dose_colours() -> list[QColor]:
    """255 colours from cold to hot. The dark ends of the map are left out, as they vanish on an image."""
    return pg.colormap.get("turbo").getLookupTable(0.06, 0.92, 255, mode="qcolor")


def dose_colour(dose: DoseLayer, value: float) -> QColor:
    return dose_colours()[min(int(254 * value / dose.top), 254)]


def isodose_pen(dose: DoseLayer, level: float) -> QPen:
    """Paler than the wash at the same dose, to stand out against it."""
    colour = dose_colour(dose, level)
    pen = QPen(QColor.fromHsv(colour.hue(), colour.saturation() // 2, 255), 0)
    pen.setDashPattern(ISODOSE_DASHES)
    return pen


@cache
def _wash_table(opacity_percent: int) -> list[int]:
    alpha = round(2.55 * opacity_percent)
    return [0, *(colour.rgb() & 0xFFFFFF | alpha << 24 for colour in dose_colours())]


def write(painter: QPainter, box: QRectF, align: Qt.AlignmentFlag, text: str, colour: str = TEXT) -> None:
    """Plain text on a dark patch, which keeps it readable over any image."""
    painter.fillRect(painter.boundingRect(box, align, text).adjusted(-2, 0, 2, 0), QColor(0, 0, 0, 150))
    painter.setPen(QColor(colour))
    painter.drawText(box, align, text)


@dataclass(frozen=True)
class SlicePainter:
    painter: QPainter
    camera: Camera
    plane: Plane
    depth_mm: float

    def paint(self, scene: Scene, look: Look, window: Window, hidden: Collection[int]) -> None:
        self.painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        if scene.image:
            self._image(scene.image, window)
        if scene.dose and look.wash:
            self._wash(scene.dose, look)
        self.painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._outlines([outline for place, outline in scene.outlines.items() if place not in hidden])
        if scene.dose:
            self._isodose(scene.dose, look)

    def _sample(self, layer: Layer, most: int) -> tuple[QRectF, Floats] | None:
        """The layer's values over the part of the view that it covers."""
        size = self.camera.size
        corners = np.sort(self.camera.to_pixels(self.plane.project(layer.bounds_mm)), axis=0)
        low, high = np.clip([np.floor(corners[0]), np.ceil(corners[1])], 0, (size.width(), size.height()))
        if not (high - low).all():
            return None
        low_mm, high_mm = self.camera.to_mm(low), self.camera.to_mm(high)
        voxels = (high_mm - low_mm) / layer.voxel_mm[[self.plane.across, self.plane.down]]
        counts = np.minimum(high - low, np.maximum(SAMPLES_PER_VOXEL * voxels, FEWEST_SAMPLES))
        counts = np.ceil(counts * min(1.0, np.sqrt(most / counts.prod())))
        u_mm, v_mm = (
            start + (np.arange(count) + 0.5) * (end - start) / count
            for start, end, count in zip(low_mm, high_mm, counts, strict=True)
        )
        values = layer.at(self.plane.locate(u_mm, v_mm[:, None], self.depth_mm))
        return QRectF(QPointF(*low), QPointF(*high)), values

    def _image(self, image: ImageLayer, window: Window) -> None:
        if sampled := self._sample(image, IMAGE_SAMPLES):
            box, values = sampled
            values -= window.level - window.width / 2
            values *= 255 / window.width
            greys = np.fmax(values.clip(0, 255, out=values), 0, out=values).astype(np.uint8)
            self.painter.drawImage(
                box, pg.functions.ndarray_to_qimage(greys, QImage.Format.Format_Grayscale8)
            )

    def _wash(self, dose: DoseLayer, look: Look) -> None:
        if dose.top > 0 and (sampled := self._sample(dose, DOSE_SAMPLES)):
            box, values = sampled
            blank = ~(values > dose.wash_from(look))
            values *= 254 / dose.top
            values += 1
            values[blank] = 0
            shades = values.clip(0, 255, out=values).astype(np.uint8)
            wash = pg.functions.ndarray_to_qimage(shades, QImage.Format.Format_Indexed8)
            wash.setColorTable(_wash_table(look.wash_opacity_percent))
            self.painter.drawImage(box, wash)

    def _outlines(self, outlines: list[Outline]) -> None:
        lines = pg.Qt.internals.PrimitiveArray(QLineF, 4)
        for outline in outlines:
            if len(segments_mm := outline.cut(self.plane, self.depth_mm)):
                pixels = self.camera.to_pixels(segments_mm).reshape(-1, 4)
                lines.resize(len(pixels))
                lines.ndarray()[:] = pixels
                self.painter.setPen(QPen(QColor(outline.colour), 0))
                # Qt strokes a hairline many times faster than a wider line, so a bold one is two of them.
                for aside in (-BOLD_PIXELS, BOLD_PIXELS) if self.camera.pixel_mm < BOLD_BELOW_MM else (0,):
                    self.painter.setTransform(QTransform.fromTranslate(aside, aside))
                    self.painter.drawLines(*lines.drawargs())
        self.painter.resetTransform()

    def _isodose(self, dose: DoseLayer, look: Look) -> None:
        """Dashed and labelled, so that colour alone does not tell them apart or from structures."""
        labels: dict[float, QRectF] = {}
        metrics = self.painter.fontMetrics()
        room = (self.camera.size.width() - 30, self.camera.size.height() - 30)
        lines = dose.isodose_lines(self.plane, self.depth_mm, dose.levels(look))
        for level, points_mm in lines.items():
            pixels = self.camera.to_pixels(points_mm)
            self.painter.strokePath(pg.arrayToQPath(*pixels.T, connect="finite"), isodose_pen(dose, level))
            pixels = pixels[((pixels > 30) & (pixels < room)).all(axis=1)]
            box = QRectF(0, 0, metrics.horizontalAdvance(f"{level:.3g}") + 6, metrics.height())
            # A label would hide a small line.
            if len(pixels) and np.ptp(pixels, axis=0).min() > 2.5 * box.width():
                for corner in ((1, -1), (-1, -1), (1, 1), (-1, 1)):
                    box.moveCenter(QPointF(*pixels[(pixels @ corner).argmax()]))
                    if not any(box.intersects(taken) for taken in labels.values()):
                        labels[level] = box
                        break
        for level, box in labels.items():
            colour = isodose_pen(dose, level).color().name()
            write(self.painter, box, Qt.AlignmentFlag.AlignCenter, f"{level:.3g}", colour)
