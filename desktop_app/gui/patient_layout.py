"""The panels of the Patient layout that show a case."""

from PySide6.QtWidgets import QMenu, QWidget

from desktop_app.gui.panels.banner import Banner
from desktop_app.gui.panels.cases import CaseBrowser
from desktop_app.gui.panels.choices.menu import ChoiceCommands
from desktop_app.gui.panels.constraints import ConstraintsPanel
from desktop_app.gui.panels.dvh.panel import DvhPanel
from desktop_app.gui.panels.structures import StructureList
from desktop_app.gui.panels.surface import SurfacePanel
from desktop_app.gui.panels.viewer.viewer import Viewer
from desktop_app.gui.state.app import State
from desktop_app.gui.state.constraints import ConstraintState
from desktop_app.gui.state.dvh import DvhState


class CasePanels:
    def __init__(self, state: State) -> None:
        self._patient = patient = state.patient
        self.banner = Banner(patient)
        self.viewer = Viewer(patient)
        self.cases = CaseBrowser(patient)
        self.structures = StructureList(patient)
        self.dvh = DvhPanel(state.jobs, patient, DvhState(state.jobs, state.findings, patient))
        self.constraint_set = ConstraintState(state.jobs)
        self.constraints = ConstraintsPanel(state.jobs, patient, self.constraint_set)
        self.surface = SurfacePanel(state.jobs, patient)
        self.docks: dict[str, QWidget] = {
            "Cases": self.cases,
            "Structures": self.structures,
            "DVH": self.dvh,
            "Constraints": self.constraints,
            "Surface map": self.surface,
        }

    def fill_menu(self, menu: QMenu) -> None:
        """Add the commands that act on the case on show."""
        menu.addAction("&Find a case", "Ctrl+F").triggered.connect(self.cases.start_filter)
        menu.addSeparator()
        self._choices = ChoiceCommands(self.viewer, self._patient, menu)
        menu.addSeparator()
        menu.addAction("DVH m&etrics and indices…").triggered.connect(self.dvh.controls.metrics.click)
        views = menu.addMenu("Slice &views")
        views.addMenu(self.viewer.tools.presets)
        views.addActions(list(self.viewer.tools.commands.values()))
