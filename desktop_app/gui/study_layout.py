"""The panels and commands of a study."""

from PySide6.QtWidgets import QMenu, QWidget

from desktop_app.gui.state.app import State


class StudyPanels:
    def __init__(self, window: QWidget, state: State) -> None:
        self.docks: dict[str, QWidget] = {}

    def close(self) -> None:
        """The window is closing, and its jobs have ended."""

    def fill_menu(self, menu: QMenu) -> None:
        pass
