"""A chart under a caption and a key. Each group has a symbol as well as a colour."""

from html import escape
from typing import TYPE_CHECKING, Any

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF
from PySide6.QtGui import QColor, QResizeEvent
from PySide6.QtWidgets import QGraphicsTextItem

from desktop_app.plots.chart import Chart
from desktop_app.plots.style import ACCENT, BORDER, CAUTION, GOOD, MUTED, PANEL, TEXT

if TYPE_CHECKING:
    from desktop_app.engine.cohort.explore.groups import Groups

LOOKS = (
    (ACCENT, "o", "●"),
    ("#ff9d3c", "t1", "▲"),
    (GOOD, "s", "■"),
    ("#ee8fc8", "d", "◆"),
    ("#f0e442", "t", "▼"),
    ("#b3a0ff", "star", "★"),
    ("#ff6b6b", "t2", "►"),
    (TEXT, "t3", "◄"),
)
"""Colour, pyqtgraph's symbol, and the letter that looks like it."""
UNKNOWN = (MUTED, "x", "✖")


def look(groups: "Groups", place: int) -> tuple[str, Any, str]:
    return UNKNOWN if place == groups.unknown else LOOKS[place]


def faded(colour: str, alpha: int) -> QColor:
    tint = QColor(colour)
    tint.setAlpha(alpha)
    return tint


def shortened(text: str, letters: int) -> str:
    """The middle goes, since related names often differ only at one end."""
    return text if len(text) <= letters else f"{text[: letters // 2]}…{text[1 - letters // 2 :]}"


class KeyedChart(Chart):
    def __init__(self) -> None:
        self.caption: QGraphicsTextItem | None = None
        super().__init__()
        self.caption = QGraphicsTextItem(self.plotItem)
        self.caption.setDefaultTextColor(QColor(TEXT))
        self.readout = pg.TextItem(color=TEXT, fill=PANEL, border=BORDER)
        self.readout.setZValue(10)
        self.getViewBox().addItem(self.readout, ignoreBounds=True)
        self.scene().sigMouseMoved.connect(self._read)
        self.setMinimumSize(240, 140)
        for side in ("left", "bottom"):
            self.getAxis(side).setStyle(maxTickLevel=1)
            self.getAxis(side).setTickDensity(0.8)

    def start(self, x_label: str, y_label: str) -> None:
        """Clear the last drawing."""
        self.plotItem.clear()
        self.readout.hide()
        self.label_axes(x_label, y_label)
        for side in ("left", "bottom"):
            self.getAxis(side).setTicks(None)
        self.getAxis("left").setWidth(None)

    def name_places(self, side: str, places: list[tuple[float, str]]) -> None:
        self.getAxis(side).setTicks([places, []])
        if side == "left":
            widest = max((self.fontMetrics().horizontalAdvance(name) for _, name in places), default=0)
            self.getAxis(side).setWidth(widest + 12 + 20 * bool(self.getAxis(side).labelText))

    def entitle(self, title: str, groups: "Groups | None", synthetic: bool) -> None:
        assert self.caption
        parts = [f"<b style='color:{CAUTION}'>Synthetic</b>"] * synthetic + [f"<b>{escape(title)}</b>"]
        key = []
        for place, members in groups.members() if groups else ():
            assert groups
            colour, _, letter = look(groups, place)
            name = escape(f"{shortened(groups.names[place], 44)} (n = {members.sum():,})")
            key.append(f"<span style='color:{colour}'>{letter}&nbsp;{name.replace(' ', '&nbsp;')}</span>")
        self.caption.setHtml("<br>".join(filter(None, [" &nbsp;".join(parts), " &nbsp; ".join(key)])))
        self._make_room()

    def _make_room(self) -> None:
        if self.caption:
            self.caption.setTextWidth(self.width())
            self.plotItem.layout.setContentsMargins(2, self.caption.boundingRect().height() + 6, 14, 2)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._make_room()

    def describe(self, x: float, y: float) -> str:
        """What to say of the place under the mouse."""
        return ""

    def _read(self, place: QPointF) -> None:
        box = self.getViewBox()
        point = box.mapSceneToView(place)
        text = self.describe(point.x(), point.y()) if box.sceneBoundingRect().contains(place) else ""
        self.readout.setVisible(bool(text))
        self.readout.setText(text)
        # In the corner furthest from the mouse.
        area = box.sceneBoundingRect()
        right, low = place.x() < area.center().x(), place.y() < area.center().y()
        self.readout.setAnchor((right, low))
        corner = QPointF(area.right() if right else area.left(), area.bottom() if low else area.top())
        self.readout.setPos(box.mapSceneToView(corner))

    def leaveEvent(self, event: QEvent) -> None:
        self.readout.hide()
        super().leaveEvent(event)
