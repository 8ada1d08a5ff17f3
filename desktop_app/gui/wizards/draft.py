"""The recipe that the training wizard is editing, and the base of its pages."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from PySide6.QtWidgets import QVBoxLayout, QWidget, QWizardPage

from desktop_app.engine.cohort.flow import Flow
from desktop_app.engine.cohort.measured import Measured
from desktop_app.engine.cohort.predictors import Predictor
from desktop_app.engine.cohort.table import Table
from desktop_app.engine.errors import InputError
from desktop_app.engine.findings import Finding
from desktop_app.engine.progress import Progress
from desktop_app.engine.study.recipe import Recipe, make_recipe
from desktop_app.engine.workflows.case_values import CaseSource
from desktop_app.engine.workflows.training_table import TrainingTable, eligible_rows
from desktop_app.gui.panels.activity import JobRow
from desktop_app.gui.state.app import State
from desktop_app.gui.widgets.text import Label

T = TypeVar("T")
JOB, PREVIEW = "wizard", "wizard preview"
# The recipe's keys that are settled on later pages, and may not yet agree with an earlier answer.
AFTER_LEARNERS = ("validation", "compare", "sigma", "drift")
AFTER_PREDICTORS = ("learner", "selection", "imbalance", *AFTER_LEARNERS)


@dataclass
class Draft:
    table: Table
    given: dict[str, Any]
    """The keys of the recipe. They are all there from the start if a recipe was reopened."""
    source: CaseSource | None = None
    cases: dict[str, Measured] | None = None
    prepared: TrainingTable | None = None
    findings: list[Finding] = field(default_factory=list)
    """The last three are known once the predictors have been read."""

    def __post_init__(self) -> None:
        self.structures = self.source.structures() if self.source else []
        self.mixed_fractionation = bool(self.source and self.structures and self.source.mixed_fractionation())

    @property
    def predictors(self) -> tuple[Predictor, ...]:
        return self.prepared.cohort.predictors if self.prepared else ()

    def recipe(self, *without: str) -> Recipe:
        return make_recipe({name: value for name, value in self.given.items() if name not in without})

    def population(self) -> Callable[[], Flow]:
        """The eligible rows by today's answers, to be worked out in a job."""
        answers = (self.given.get(name) or () for name in ("eligibility", "include"))
        return partial(eligible_rows, self.table, self.given.get("id"), *map(tuple, answers))


class Page(QWizardPage):
    def __init__(self, state: State, draft: Draft, title: str, guidance: str) -> None:
        super().__init__()
        self.state, self.draft = state, draft
        self._checked = False
        self.setTitle(title)
        content = QWidget()
        self.body = QVBoxLayout(content)
        self.body.setContentsMargins(0, 6, 0, 0)
        self.live, self.problem = Label(), Label(role="bad")
        self.live.hide()
        self.problem.hide()
        self.job = JobRow(state.jobs, key=JOB)
        column = QVBoxLayout(self)
        column.addWidget(Label(guidance, "muted"))
        column.addWidget(content, 1)
        for widget in (self.live, self.problem, self.job):
            column.addWidget(widget)
        self._content = content
        state.jobs.changed.connect(self._hold)

    def _hold(self) -> None:
        """Answers cannot change under a job that is using them."""
        free = JOB not in self.state.jobs.running
        if free != self._content.isEnabled():
            self._content.setEnabled(free)
            self.completeChanged.emit()

    def isComplete(self) -> bool:
        return JOB not in self.state.jobs.running

    def store(self) -> None:
        """Put the page's answers in the draft, or raise `InputError`. It may then `check` them."""

    def validatePage(self) -> bool:
        if self._checked:
            self._checked = False
            return True
        self.state.jobs.drop(PREVIEW)
        try:
            self.store()
        except InputError as problem:
            self.refuse(problem.finding)
            return False
        self.problem.say("")
        return self.isComplete()

    def cleanupPage(self) -> None:
        self.state.jobs.drop(JOB, PREVIEW)

    def refuse(self, finding: Finding) -> None:
        self.problem.say(f"✖ {finding}", "bad")
        self.live.say("")

    def run(self, title: str, work: Callable[[Progress], T], done: Callable[[T], object]) -> None:
        self.problem.say("")
        self.state.jobs.submit(JOB, title, work, done, self.refuse)

    def check(self, title: str, work: Callable[[Progress], T], done: Callable[[T], object] = id) -> None:
        """Turn the page once this job has gone well."""

        def turn(result: T) -> None:
            done(result)
            self._checked, wizard = True, self.wizard()
            (wizard.accept if self.isFinalPage() else wizard.next)()

        self.run(title, work, turn)

    def preview(self, answers: Callable[[], Callable[[Progress], str]]) -> None:
        """Say below the page what its answers come to. `answers` reads the widgets, and returns the job."""

        def cannot(finding: Finding) -> None:
            self.state.jobs.drop(PREVIEW)
            self.live.say(str(finding), "note")

        self.problem.say("")
        try:
            self.state.jobs.submit(
                PREVIEW, "Counting", answers(), partial(self.live.say, role="strong"), cannot
            )
        except InputError as problem:
            cannot(problem.finding)
