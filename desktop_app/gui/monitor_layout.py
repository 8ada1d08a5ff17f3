"""The drift monitor's panel and commands."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu, QWidget

from desktop_app.gui.docks import Layout
from desktop_app.gui.panels.monitor.panel import MonitorPanel
from desktop_app.gui.state.app import State

if TYPE_CHECKING:
    from desktop_app.gui.window import MainWindow


class MonitorPanels:
    def __init__(self, window: "MainWindow", state: State) -> None:
        self._window = window
        self.panel = MonitorPanel(state)
        self.docks: dict[str, QWidget] = {"Monitor": self.panel}

    def fill_menu(self, menu: QMenu) -> None:
        menu.addSeparator()
        self.action = menu.addAction("M&onitor for drift")
        self.action.triggered.connect(self._reveal)

    def _reveal(self) -> None:
        self._window.commands[Layout.COHORT].trigger()
        self._window.docks.reveal("Monitor")
