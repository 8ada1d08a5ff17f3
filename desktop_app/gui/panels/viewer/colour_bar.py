"""The key to the dose wash and the isodose lines."""

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from desktop_app.gui.state.view import ViewState
from desktop_app.gui.widgets.text import tooltip
from desktop_app.plots.slices.layers import DoseLayer
from desktop_app.plots.slices.painting import dose_colour, isodose_pen
from desktop_app.plots.style import MUTED, TEXT

BAR_LEFT, BAR_WIDTH, TICK_LENGTH = 5, 10, 9
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


class ColourBar(QWidget):
    def __init__(self, view: ViewState) -> None:
        super().__init__()
        self._view = view
        self.setAccessibleName("Dose colour bar")
        font = self.font()
        font.setPointSizeF(0.85 * font.pointSizeF())
        self.setFont(font)
        self.setFixedWidth(
            BAR_LEFT + BAR_WIDTH + TICK_LENGTH + self.fontMetrics().horizontalAdvance("888.8  888%")
        )
        view.scene.watch(self._refresh)
        view.look.watch(self._refresh)

    def _dose(self) -> DoseLayer | None:
        scene = self._view.scene.value
        return scene.dose if scene and scene.dose and scene.dose.maximum > 0 else None

    def _refresh(self, _: object) -> None:
        dose, look = self._dose(), self._view.look.value
        self.setVisible(dose is not None and (look.wash or look.isodose))
        self.setToolTip("")
        if dose:
            basis = "prescription" if dose.prescription else "maximum, as no prescription is known"
            self.setToolTip(tooltip(f"100% is {dose.reference:.2f} {dose.volume.unit}: the {basis}."))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (dose := self._dose()):
            return
        look, line = self._view.look.value, self.fontMetrics().height()
        top, bottom = 2.8 * line, self.height() - 0.8 * line
        floor = min(dose.wash_from(look), dose.top)

        def height(value: float) -> float:
            return bottom - (bottom - top) * min(value / dose.top, 1)

        with QPainter(self) as painter:
            painter.setPen(QColor(MUTED))
            heading = f"{dose.volume.unit}\n% of {'Rx' if dose.prescription else 'max'}"
            painter.drawText(QRectF(BAR_LEFT, 0, self.width(), 2 * line), LEFT, heading)
            shades = QLinearGradient(0, bottom, 0, top)
            shades.setStops([(step / 16, dose_colour(dose, dose.top * step / 16)) for step in range(17)])
            painter.fillRect(QRectF(BAR_LEFT, top, BAR_WIDTH, height(floor) - top), shades)
            levels = dose.levels(look)
            edge, label_y = BAR_LEFT + BAR_WIDTH, -line * 1.0
            marks = sorted({dose.top, *levels, *(() if levels else (dose.top / 2,)), floor}, reverse=True)
            for place, value in enumerate(marks):
                # Labels are pushed apart, and each keeps a line to its own height.
                label_y = min(max(height(value), label_y + line), bottom - line * (len(marks) - 1 - place))
                painter.setPen(isodose_pen(dose, value).color() if value in levels else QColor(MUTED))
                painter.drawLine(QLineF(edge, height(value), edge + TICK_LENGTH - 2, label_y))
                box = QRectF(
                    edge + TICK_LENGTH, label_y - line / 2, self.width() - edge - TICK_LENGTH - 2, line
                )
                painter.setPen(QColor(TEXT if value in levels else MUTED))
                painter.drawText(box, LEFT, f"{value:.{1 if dose.top >= 10 else 2}f}")
                painter.setPen(QColor(MUTED))
                painter.drawText(box, Qt.AlignmentFlag.AlignRight, f"{value / dose.reference:.0%}")
