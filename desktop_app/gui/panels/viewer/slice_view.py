"""One of the three views: its mouse, its keys, and the marks over the slice."""

from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QBuffer, QEvent, QLineF, QRect, QRectF, Qt, QTimer
from PySide6.QtGui import (
    QColor,
    QGuiApplication,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPixmap,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

from desktop_app.engine.files import atomic
from desktop_app.gui.state.view import ViewState
from desktop_app.gui.widgets.dialogs import ask_to_save
from desktop_app.plots.slices.look import Window
from desktop_app.plots.slices.painting import Camera, SlicePainter, write
from desktop_app.plots.slices.planes import PLANES, Floats, Plane
from desktop_app.plots.slices.scene import Scene
from desktop_app.plots.style import ACCENT, BORDER, CAUTION, MUTED, TEXT

Align, Key, Modifier, Button = Qt.AlignmentFlag, Qt.Key, Qt.KeyboardModifier, Qt.MouseButton
SLICE_KEYS = {Key.Key_Up: 1, Key.Key_Down: -1, Key.Key_PageUp: 10, Key.Key_PageDown: -10}
ZOOM_KEYS = {Key.Key_Plus: 1, Key.Key_Equal: 1, Key.Key_Minus: -1}
ARROWS = {Key.Key_Left: (-1, 0), Key.Key_Right: (1, 0), Key.Key_Up: (0, -1), Key.Key_Down: (0, 1)}
ZOOM_STEP, ZOOM_RANGE = 1.25, (0.25, 60.0)
FINEST_FIT_MM = 0.1
TURN_MS = 30
WHEEL_NOTCH = 120
PAN_PIXELS, CROSSHAIR_GAP_PIXELS = 30, 9


class SliceView(QWidget):
    def __init__(self, view: ViewState, plane: Plane) -> None:
        super().__init__()
        self._view, self.plane = view, plane
        self._zoom, self._pan_mm = 1.0, np.zeros(2)
        self._slice: QPixmap | None = None
        self._depth_mm = 0.0
        self._ruler_mm: Floats | None = None
        self._last_pixel = np.zeros(2)
        self._wheel = 0
        self._held = False
        self._turn = QTimer(self, singleShot=True, interval=TURN_MS * PLANES.index(plane))
        self._turn.timeout.connect(self._take_turn)
        self.setAccessibleName(f"{plane.name} view")
        self.setMinimumSize(120, 70)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.WheelFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.addAction("Maximise or restore\tEnter").triggered.connect(self._toggle_size)
        self.addAction("Copy picture").triggered.connect(
            lambda: QGuiApplication.clipboard().setPixmap(self.grab())
        )
        self.addAction("Export picture…").triggered.connect(
            partial(self._ask_to_export, plane.name),
        )
        view.scene.watch(self._show)
        view.cursor_mm.watch(self._follow)
        view.target_mm.watch(self._bring_into_sight)
        view.measuring.watch(self._drop_ruler)
        view.window.watch(self._redraw)
        view.look.watch(self._redraw)
        view.hidden.watch(self._redraw)

    def camera(self, scene: Scene) -> Camera:
        corners_mm = self.plane.project(scene.focus_mm)
        room = np.maximum((self.width() - 32, self.height() - 24), 1)
        fitted_mm = max(*(np.ptp(corners_mm, axis=0) / room), FINEST_FIT_MM)
        return Camera(corners_mm.mean(axis=0) + self._pan_mm, fitted_mm / self._zoom, self.size())

    def fit(self) -> None:
        self._zoom, self._pan_mm = 1.0, np.zeros(2)
        self._redraw()

    def ruler_length_mm(self) -> float | None:
        return None if self._ruler_mm is None else float(np.linalg.norm(np.subtract(*self._ruler_mm)))

    def _redraw(self, _: object = None) -> None:
        self._slice = None
        self.update()

    def _drop_ruler(self, _: object = None) -> None:
        self._ruler_mm = None
        self.update()

    def _show(self, scene: Scene | None) -> None:
        """A new scene is painted one view at a time, since jobs are still running and slow each down."""
        self._slice = None
        self._turn.start()
        if scene is None:
            self._drop_ruler()
            self.fit()
        elif not self.isVisible():
            self._held = True

    def _take_turn(self) -> None:
        self._held = False
        self.update()

    def _follow(self, cursor_mm: Floats) -> None:
        if cursor_mm[self.plane.normal] != self._depth_mm:
            self._depth_mm = float(cursor_mm[self.plane.normal])
            self._drop_ruler()
            self._redraw()
        self.update()

    def _bring_into_sight(self, target_mm: Floats | None) -> None:
        if (scene := self._view.scene.value) and target_mm is not None:
            if self._zoom > 1:
                self._pan_mm += self.plane.project(target_mm) - self.camera(scene).centre_mm
                self._redraw()
            else:
                self.fit()

    def _toggle_size(self) -> None:
        self._view.maximised.set(None if self._view.maximised.value else self.plane)

    def _zoom_about(self, scene: Scene, pixel: Floats, steps: float) -> None:
        held_mm = self.camera(scene).to_mm(pixel)
        self._zoom = float(np.clip(self._zoom * ZOOM_STEP**steps, *ZOOM_RANGE))
        self._pan_mm += held_mm - self.camera(scene).to_mm(pixel)
        self._redraw()

    def _pan(self, scene: Scene, pixels: Floats) -> None:
        self._pan_mm -= pixels * self.camera(scene).pixel_mm
        self._redraw()

    def _under(self, scene: Scene, pixel: Floats) -> Floats:
        u_mm, v_mm = self.camera(scene).to_mm(pixel)
        return self.plane.locate(u_mm, v_mm, self._depth_mm)

    def _ask_to_export(self, name: str) -> None:
        ask_to_save(self, "Export the view", name, {"png": "PNG picture"}, self._export)

    def _export(self, path: Path) -> None:
        content = QBuffer()
        self.grab().save(content, "png")
        with atomic(path) as draft:
            draft.write_bytes(content.data().data())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._last_pixel = np.array(event.position().toTuple())
        if event.button() == Button.LeftButton and not event.modifiers():
            self._drop_ruler()
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        view, pixel = self._view, np.array(event.position().toTuple())
        moved, self._last_pixel = pixel - self._last_pixel, pixel
        if not (scene := view.scene.value):
            return
        left = event.buttons() == Button.LeftButton
        if event.buttons() == Button.MiddleButton or (left and event.modifiers() == Modifier.ShiftModifier):
            self._pan(scene, moved)
        elif left and event.modifiers() == Modifier.ControlModifier:
            level, width = view.window.value
            widened = np.clip(width * 1.006 ** moved[0], 1e-3, 1e7)
            view.window.set(Window(float(level + moved[1] * width / 300), float(widened)))
        elif left and view.measuring.value:
            end_mm = self.camera(scene).to_mm(pixel)
            self._ruler_mm = np.array([end_mm if self._ruler_mm is None else self._ruler_mm[0], end_mm])
            self.update()
        elif left:
            view.move(self._under(scene, pixel))
        view.pointer_mm.set(self._under(scene, pixel))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() == Button.LeftButton:
            self._toggle_size()

    def leaveEvent(self, event: QEvent) -> None:
        self._view.pointer_mm.set(None)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if not (scene := self._view.scene.value):
            return
        pixel = np.array(event.position().toTuple())
        if event.modifiers() == Modifier.ControlModifier:
            self._zoom_about(scene, pixel, event.angleDelta().y() / WHEEL_NOTCH)
        else:
            # A touchpad sends parts of a notch.
            self._wheel += event.angleDelta().y()
            notches = int(self._wheel / WHEEL_NOTCH)
            self._wheel -= notches * WHEEL_NOTCH
            self._view.step(self.plane.normal, notches)
        self._view.pointer_mm.set(self._under(scene, pixel))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        view, key, held = self._view, Key(event.key()), event.modifiers()
        if not (scene := view.scene.value):
            return
        view.pointer_mm.set(None)
        if key in ARROWS and held & Modifier.ShiftModifier:
            self._pan(scene, PAN_PIXELS * np.array(ARROWS[key]))
        elif key in ARROWS and held & Modifier.ControlModifier:
            view.step(self.plane.across, ARROWS[key][0])
            view.step(self.plane.down, ARROWS[key][1] * self.plane.down_sign)
        elif key in SLICE_KEYS:
            view.step(self.plane.normal, SLICE_KEYS[key])
        elif key in ZOOM_KEYS:
            crosshair = self.camera(scene).to_pixels(self.plane.project(view.cursor_mm.value))
            self._zoom_about(scene, crosshair, ZOOM_KEYS[key])
        elif key in (Key.Key_Return, Key.Key_Enter):
            self._toggle_size()
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._redraw()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self._held or not (scene := self._view.scene.value):
                painter.fillRect(self.rect(), Qt.GlobalColor.black)
                return
            camera = self.camera(scene)
            if self._slice is None:
                self._slice = self._paint_slice(scene, camera)
            painter.drawPixmap(0, 0, self._slice)
            if self._view.look.value.crosshair:
                self._paint_crosshair(painter, camera)
            self._paint_captions(painter, scene)
            painter.setPen(QColor(ACCENT if self.hasFocus() else BORDER))
            painter.drawRect(self.rect().adjusted(0, 0, -1, -1))
            if self._ruler_mm is not None:
                self._paint_ruler(painter, camera.to_pixels(self._ruler_mm))

    def _paint_slice(self, scene: Scene, camera: Camera) -> QPixmap:
        view, picture = self._view, QPixmap(self.size() * self.devicePixelRatioF())
        picture.setDevicePixelRatio(self.devicePixelRatioF())
        picture.fill(Qt.GlobalColor.black)
        with QPainter(picture) as painter:
            font = self.font()
            font.setPointSizeF(0.85 * font.pointSizeF())
            painter.setFont(font)
            drawing = SlicePainter(painter, camera, self.plane, self._depth_mm)
            drawing.paint(scene, view.look.value, view.window.value, view.hidden.value)
        return picture

    def _paint_crosshair(self, painter: QPainter, camera: Camera) -> None:
        pixel = camera.to_pixels(self.plane.project(self._view.cursor_mm.value))
        reach, gap = self.width() + self.height(), CROSSHAIR_GAP_PIXELS
        x, y = pixel.clip(-gap, reach).astype(int).tolist()
        for arm in ((0, y, x - gap, 1), (x + gap, y, reach, 1), (x, 0, 1, y - gap), (x, y + gap, 1, reach)):
            painter.fillRect(QRect(*arm), QColor(255, 255, 255, 110))

    def _paint_captions(self, painter: QPainter, scene: Scene) -> None:
        box = QRectF(self.rect()).adjusted(5, 2, -5, -2)
        write(painter, box, Align.AlignTop | Align.AlignLeft, self.plane.name, MUTED)
        depth = f"{'xyz'[self.plane.normal]} {self._depth_mm:z.1f} mm"
        write(painter, box, Align.AlignBottom | Align.AlignLeft, depth, MUTED)
        if scene.synthetic:
            write(painter, box, Align.AlignTop | Align.AlignRight, "Synthetic", CAUTION)
        font = painter.font()
        font.setBold(True)
        painter.setFont(font)
        beside = [side | Align.AlignVCenter for side in (Align.AlignLeft, Align.AlignRight)]
        over = [side | Align.AlignHCenter for side in (Align.AlignTop, Align.AlignBottom)]
        for letter, side in zip(self.plane.letters, beside + over, strict=True):
            write(painter, box, side, letter)

    def _paint_ruler(self, painter: QPainter, ends: Floats) -> None:
        line = QLineF(*ends.ravel())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for pen in (QPen(QColor("black"), 3.5), QPen(QColor(TEXT), 1.5)):
            painter.setPen(pen)
            painter.drawLine(line)
            for end in (line.p1(), line.p2()):
                painter.drawEllipse(end, 2.5, 2.5)
        x, y = (ends[1] + (10, -22)).clip(4, (self.width() - 80, self.height() - 22))
        write(painter, QRectF(x, y, 120, 20), Align.AlignLeft, f"{self.ruler_length_mm():.1f} mm")
