"""The one state object that every panel observes."""

from desktop_app.gui.state.findings import Findings
from desktop_app.gui.state.jobs import JobRunner
from desktop_app.gui.state.patient import PatientState


class State:
    def __init__(self) -> None:
        self.findings = Findings()
        self.jobs = JobRunner(self.findings)
        self.patient = PatientState(self.jobs, self.findings)
