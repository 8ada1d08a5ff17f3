"""The panels of the Patient layout that show a case."""

from PySide6.QtWidgets import QMenu, QWidget

from desktop_app.gui.panels.banner import Banner
from desktop_app.gui.panels.cases import CaseBrowser
from desktop_app.gui.panels.choices.menu import ChoiceCommands
from desktop_app.gui.panels.structures import StructureList
from desktop_app.gui.panels.viewer.viewer import Viewer
from desktop_app.gui.state.app import State


class CasePanels:
    def __init__(self, state: State) -> None:
        self._patient = patient = state.patient
        self.banner = Banner(patient)
        self.viewer = Viewer(patient)
        self.cases = CaseBrowser(patient)
        self.structures = StructureList(patient)
        self.docks: dict[str, QWidget] = {"Cases": self.cases, "Structures": self.structures}

    def fill_menu(self, menu: QMenu) -> None:
        """Add the commands that act on the case on show."""
        menu.addAction("&Find a case", "Ctrl+F").triggered.connect(self.cases.start_filter)
        menu.addSeparator()
        self._choices = ChoiceCommands(self.viewer, self._patient, menu)
        menu.addSeparator()
        views = menu.addMenu("Slice &views")
        views.addMenu(self.viewer.tools.presets)
        views.addActions(list(self.viewer.tools.commands.values()))
