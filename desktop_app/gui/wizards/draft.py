"""The recipe that the training wizard is editing, and the base of its pages."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from PySide6.QtWidgets import QVBoxLayout, QWidget, QWizardPage

from desktop_app.engine.cohort.measured import Measured
from desktop_app.engine.cohort.predictors import Predictor
from desktop_app.engine.cohort.table import Table
from desktop_app.engine.errors import InputError
from desktop_app.engine.findings import Finding
from desktop_app.engine.progress import Progress
from desktop_app.engine.study.recipe import Recipe, make_recipe
from desktop_app.gui.panels.activity import JobRow
from desktop_app.gui.state.app import State
from desktop_app.gui.widgets.text import Label

T = TypeVar("T")
JOB = "wizard"


@dataclass
class Draft:
    table: Table
    given: dict[str, Any]
    """The keys of the recipe that have been answered so far."""
    cases: dict[str, Measured] | None = None
    predictors: tuple[Predictor, ...] = ()
    findings: list[Finding] = field(default_factory=list)
    """The last three are known once the predictors have been read."""

    def recipe(self) -> Recipe:
        return make_recipe(self.given)


class Page(QWizardPage):
    def __init__(self, state: State, draft: Draft, title: str, guidance: str) -> None:
        super().__init__()
        self.state, self.draft = state, draft
        self.setTitle(title)
        content = QWidget()
        self.body = QVBoxLayout(content)
        self.body.setContentsMargins(0, 6, 0, 0)
        self.problem = Label(role="bad")
        self.problem.hide()
        self.job = JobRow(state.jobs, key=JOB)
        column = QVBoxLayout(self)
        column.addWidget(Label(guidance, "muted"))
        column.addWidget(content, 1)
        column.addWidget(self.problem)
        column.addWidget(self.job)
        self._content = content
        state.jobs.changed.connect(self._hold)

    def _hold(self) -> None:
        """Answers cannot change under a job that is using them."""
        self._content.setEnabled(JOB not in self.state.jobs.running)
        self.completeChanged.emit()

    def isComplete(self) -> bool:
        return JOB not in self.state.jobs.running

    def store(self) -> None:
        """Put the page's answers in the draft, or raise `InputError`."""

    def validatePage(self) -> bool:
        try:
            self.store()
        except InputError as problem:
            self.refuse(problem.finding)
            return False
        self.problem.say("")
        return True

    def cleanupPage(self) -> None:
        self.state.jobs.drop(JOB)

    def refuse(self, finding: Finding) -> None:
        self.problem.say(f"✖ {finding}")

    def run(self, title: str, work: Callable[[Progress], T], done: Callable[[T], object]) -> None:
        self.problem.say("")
        self.state.jobs.submit(JOB, title, work, done, self.refuse)
