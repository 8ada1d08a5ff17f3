"""The drift monitor’s panel and commands."""

from PySide6.QtWidgets import QMenu, QWidget

from desktop_app.gui.state.app import State


class MonitorPanels:
    def __init__(self, window: QWidget, state: State) -> None:
        self.docks: dict[str, QWidget] = {}

    def fill_menu(self, menu: QMenu) -> None:
        pass
