"""The drift monitor's panel and commands."""

from collections.abc import Callable

from PySide6.QtWidgets import QMenu, QWidget

from desktop_app.gui.panels.monitor.panel import MonitorPanel
from desktop_app.gui.state.app import State


class MonitorPanels:
    def __init__(self, state: State, reveal: Callable[[str], object]) -> None:
        self._reveal = reveal
        self.panel = MonitorPanel(state)
        self.docks: dict[str, QWidget] = {"Monitor": self.panel}

    def fill_menu(self, menu: QMenu) -> None:
        menu.addSeparator()
        menu.addAction("M&onitor for drift").triggered.connect(lambda: self._reveal("Monitor"))
