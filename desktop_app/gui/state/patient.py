"""The cases that are open, and the patient on show."""

from collections.abc import Callable, Sequence
from pathlib import Path

from desktop_app.gui.state.findings import Findings
from desktop_app.gui.state.jobs import JobRunner


class PatientState:
    def __init__(self, jobs: JobRunner, findings: Findings) -> None:
        self._jobs, self._findings = jobs, findings

    def open(self, paths: Sequence[Path], then: Callable[[], object] | None = None) -> None:
        raise NotImplementedError
