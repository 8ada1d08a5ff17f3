"""Putting widgets in rows and columns."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QLayout, QPushButton, QScrollArea, QVBoxLayout, QWidget

Part = QWidget | QLayout | None


def button(text: str, clicked: Callable[[], object]) -> QPushButton:
    made = QPushButton(text, autoDefault=False)
    made.clicked.connect(lambda: clicked())
    return made


def _filled(box: QHBoxLayout | QVBoxLayout, parts: Sequence[Part], growing: Sequence[Part]) -> None:
    for part in parts:
        if part is None:
            box.addStretch(1)
        elif isinstance(part, QLayout):
            box.addLayout(part, int(part in growing))
        else:
            box.addWidget(part, int(part in growing))


def row(*parts: Part, growing: Sequence[Part] = ()) -> QHBoxLayout:
    """None stands for spare room."""
    _filled(box := QHBoxLayout(), parts, growing)
    return box


def column(*parts: Part, growing: Sequence[Part] = ()) -> QVBoxLayout:
    _filled(box := QVBoxLayout(), parts, growing)
    return box


def holding(layout: QLayout, margin: int = 0) -> QWidget:
    widget = QWidget()
    layout.setContentsMargins(margin, margin, margin, margin)
    widget.setLayout(layout)
    return widget


def scrolling(layout: QLayout) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QScrollArea.Shape.NoFrame)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(holding(layout, 2))
    return area
