"""The panels of the Patient layout that show a case."""

from PySide6.QtWidgets import QMenu, QWidget

from desktop_app.gui.state.app import State
from desktop_app.gui.widgets.text import Label


class CasePanels:
    def __init__(self, state: State) -> None:
        self.banner: QWidget = Label("No patient", wrap=False)
        self.viewer: QWidget = Label()
        self.docks: dict[str, QWidget] = {}

    def fill_menu(self, menu: QMenu) -> None:
        """Add the commands that act on the case on show."""
