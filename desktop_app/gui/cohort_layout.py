"""The panels of the Cohort layout that show the table."""

from PySide6.QtWidgets import QMenu, QWidget

from desktop_app.gui.panels.cohort_table import CohortTablePanel
from desktop_app.gui.state.app import State


class CohortPanels:
    def __init__(self, window: QWidget, state: State) -> None:
        self.docks: dict[str, QWidget] = {}
        self.centre = CohortTablePanel(state)
        self.patient_opened = self.centre.patient_opened

    def fill_menu(self, menu: QMenu) -> None:
        pass
