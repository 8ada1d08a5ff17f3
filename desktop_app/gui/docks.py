"""The docks, and their two saved layouts."""

from collections.abc import Mapping
from enum import StrEnum

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtWidgets import QDockWidget, QMainWindow, QStackedWidget, QTabWidget, QWidget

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
        BELOW: ("DVH", "Constraints", "Findings", "Jobs"),
    },
    Layout.COHORT: {
        RIGHT: ("Model", "Library", "Monitor"),
        BELOW: ("Findings", "Jobs", "Imports", "Log"),
    },
}
# Each area's share of the window's width or height.
SHARES = {
    Layout.PATIENT: {LEFT: 0.16, RIGHT: 0.26, BELOW: 0.36},
    Layout.COHORT: {RIGHT: 0.42, BELOW: 0.18},
}


class Docks:
    def __init__(
        self, window: QMainWindow, centres: Mapping[Layout, QWidget], panels: Mapping[str, QWidget]
    ) -> None:
        self._window, self._centres = window, centres
        self._stack = QStackedWidget()
        for centre in centres.values():
            self._stack.addWidget(centre)
        window.setCentralWidget(self._stack)
        window.setCorner(Qt.Corner.BottomLeftCorner, LEFT)
        window.setCorner(Qt.Corner.BottomRightCorner, RIGHT)
        window.setTabPosition(BELOW, QTabWidget.TabPosition.South)
        self.named = {name: QDockWidget(name, window) for name in panels}
        for name, panel in panels.items():
            self.named[name].setObjectName(name)
            self.named[name].setWidget(panel)
        self.layout: Layout | None = None

    def switch(self, layout: Layout) -> None:
        if layout is self.layout:
            return
        self.save()
        self.layout = layout
        self._stack.setCurrentWidget(self._centres[layout])
        self.reset()
        saved = settings().value(f"layout/{layout}")
        if isinstance(saved, QByteArray):
            self._window.restoreState(saved)

    def save(self) -> None:
        if self.layout:
            settings().setValue(f"layout/{self.layout}", self._window.saveState())

    def reset(self) -> None:
        window, layout = self._window, self.layout or Layout.PATIENT
        for dock in self.named.values():
            window.removeDockWidget(dock)
        for area, names in PLACES[layout].items():
            docks = [self.named[name] for name in names if name in self.named]
            for dock in docks:
                window.addDockWidget(area, dock)
                dock.setFloating(False)
                dock.show()
            whole, direction = window.width(), Qt.Orientation.Horizontal
            if area is BELOW:
                whole, direction = window.height(), Qt.Orientation.Vertical
            if area is not LEFT:
                for dock in docks[1:]:
                    window.tabifyDockWidget(docks[0], dock)
                docks[0].raise_()
            window.resizeDocks(docks, [round(SHARES[layout][area] * whole)] * len(docks), direction)

    def reveal(self, name: str) -> None:
        self.named[name].show()
        self.named[name].raise_()
