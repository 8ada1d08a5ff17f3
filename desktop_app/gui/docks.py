"""The docks, and their two saved layouts."""

from collections.abc import Mapping
from enum import StrEnum
from typing import cast
from zlib import crc32

from PySide6.QtCore import QByteArray, Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDockWidget, QLayout, QMainWindow, QStackedWidget, QTabBar, QTabWidget, QWidget

from desktop_app.gui.widgets.dialogs import settings

Area = Qt.DockWidgetArea
LEFT, RIGHT, BELOW = Area.LeftDockWidgetArea, Area.RightDockWidgetArea, Area.BottomDockWidgetArea


class Layout(StrEnum):
    PATIENT = "Patient"
    COHORT = "Cohort"


# Docks at the left share their area. The others are tabs.
PLACES = {
    Layout.PATIENT: {
        LEFT: ("Cases", "Structures"),
        RIGHT: ("Prediction", "Published models"),
        BELOW: ("DVH", "Constraints", "Surface map", "Findings", "Jobs"),
    },
    Layout.COHORT: {
        RIGHT: ("Model", "Imports", "Library", "Monitor"),
        BELOW: ("Findings", "Jobs", "Log"),
    },
}
# Each area's share of the window's width or height.
SHARES = {
    Layout.PATIENT: {LEFT: 0.16, RIGHT: 0.26, BELOW: 0.36},
    Layout.COHORT: {RIGHT: 0.37, BELOW: 0.18},
}


class Workspace(QMainWindow):
    """One layout. Each is a window of its own, since Qt leaves stray tabs when one window swaps layouts."""

    def __init__(self, layout: Layout, centre: QWidget) -> None:
        super().__init__()
        self._layout = layout
        self.setCentralWidget(centre)
        self.setCorner(Qt.Corner.BottomLeftCorner, LEFT)
        self.setCorner(Qt.Corner.BottomRightCorner, RIGHT)
        self.setTabPosition(RIGHT, QTabWidget.TabPosition.North)
        self.docks: dict[str, QDockWidget] = {}
        for area, placed in PLACES[layout].items():
            for name in placed:
                dock = self.docks[name] = QDockWidget(name, self)
                dock.setObjectName(name)
                self.addDockWidget(area, dock)
                if area is not LEFT and name != placed[0]:
                    self.tabifyDockWidget(self.docks[placed[0]], dock)
        self._default = self.saveState()
        # A layout that was saved with other docks is not restored.
        self._version = crc32(" ".join(self.docks).encode()) // 2
        self._arranged = False

    def showEvent(self, event: QShowEvent) -> None:
        if not self._arranged:
            self._arranged, saved = True, settings().value(f"layout/{self._layout}")
            if not (isinstance(saved, QByteArray) and self.restoreState(saved, self._version)):
                self._size()
            self._drop_stray_tabs()

    def save(self) -> None:
        if self._arranged:
            settings().setValue(f"layout/{self._layout}", self.saveState(self._version))

    def reset(self) -> None:
        self.restoreState(self._default)
        self._size()
        self._drop_stray_tabs()

    def _drop_stray_tabs(self) -> None:
        """Qt leaves tab bars behind when it rearranges docks. Those in use get their room back."""
        for bar in self.findChildren(QTabBar, options=Qt.FindChildOption.FindDirectChildrenOnly):
            bar.resize(0, 0)
        cast(QLayout, self.layout()).invalidate()

    def _size(self) -> None:
        for area, names in PLACES[self._layout].items():
            docks = [self.docks[name] for name in names]
            docks[0].raise_()
            whole, direction = self.window().width(), Qt.Orientation.Horizontal
            if area is BELOW:
                whole, direction = self.window().height(), Qt.Orientation.Vertical
            self.resizeDocks(docks, [round(SHARES[self._layout][area] * whole)] * len(docks), direction)


class Docks(QStackedWidget):
    switched = Signal(str)

    def __init__(self, centres: Mapping[Layout, QWidget], panels: Mapping[str, QWidget]) -> None:
        super().__init__()
        self._panels = panels
        self._spaces = {layout: Workspace(layout, centre) for layout, centre in centres.items()}
        for layout, space in self._spaces.items():
            self.addWidget(space)
            self.switch(layout)

    @property
    def named(self) -> dict[str, QDockWidget]:
        """Of a dock that both layouts have, the one on show."""
        return {
            name: dock
            for space in (*self._spaces.values(), self._space)
            for name, dock in space.docks.items()
        }

    def switch(self, layout: Layout) -> None:
        self._space = self._spaces[layout]
        for name, dock in self._space.docks.items():
            if self._panels[name].parent() is not dock:
                dock.setWidget(self._panels[name])
        self.setCurrentWidget(self._space)
        self.switched.emit(layout)

    def save(self) -> None:
        for space in self._spaces.values():
            space.save()

    def reset(self) -> None:
        self._space.reset()

    def reveal(self, name: str) -> None:
        if name not in self._space.docks:
            self.switch(next(layout for layout, space in self._spaces.items() if name in space.docks))
        self._space.docks[name].show()
        self._space.docks[name].raise_()
