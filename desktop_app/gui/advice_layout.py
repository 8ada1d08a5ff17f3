"""The panels and commands of clinical advice."""

from PySide6.QtWidgets import QMenu, QWidget

from desktop_app.gui.state.app import State


class AdvicePanels:
    def __init__(self, window: QWidget, state: State) -> None:
        self.docks: dict[str, QWidget] = {}

    def fill_menu(self, menu: QMenu) -> None:
        pass
