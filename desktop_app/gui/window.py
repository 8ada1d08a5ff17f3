"""The main window."""

from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QMainWindow

from desktop_app.gui.docks import Docks, Layout
from desktop_app.gui.panels.activity import FindingsButton, FindingsPanel, JobRow, JobsPanel
from desktop_app.gui.patient_layout import CasePanels
from desktop_app.gui.state.app import State
from desktop_app.gui.widgets.dialogs import tell
from desktop_app.gui.widgets.text import Label


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.resize(1366, 730)
        self.state = state = State()
        self.case_panels = CasePanels(state)
        self.docks = Docks(
            self,
            {Layout.PATIENT: self.case_panels.viewer, Layout.COHORT: Label()},
            {
                **self.case_panels.docks,
                "Prediction": Label(),
                "Findings": FindingsPanel(state.findings, state.jobs),
                "Jobs": JobsPanel(state.jobs),
            },
        )
        self.case_panels.fill_menu(self.menuBar().addMenu("&Case"))
        bar = self.addToolBar("Patient")
        bar.setObjectName("Patient")
        bar.addWidget(self.case_panels.banner)
        self.statusBar().addPermanentWidget(JobRow(state.jobs))
        self.statusBar().addPermanentWidget(FindingsButton(state.findings))
        state.jobs.failure.connect(lambda finding: tell(self, finding))
        self.docks.switch(Layout.PATIENT)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.state.jobs.shut_down()
        super().closeEvent(event)
