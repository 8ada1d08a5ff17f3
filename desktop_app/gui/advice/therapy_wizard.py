"""The wizard that says which therapies to rank, and by what."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from desktop_app.engine.cohort.outcome import Outcome
from desktop_app.engine.errors import InputError
from desktop_app.engine.spatial.names import require_computed
from desktop_app.engine.spelling import key
from desktop_app.engine.study.recipe import Recipe, make_recipe
from desktop_app.engine.workflows.therapy import Therapies, learn_therapies
from desktop_app.gui.advice.cohort_wizard import CohortWizard
from desktop_app.gui.state.app import State
from desktop_app.gui.state.modelling import OpenTable
from desktop_app.gui.widgets.boxes import column
from desktop_app.gui.widgets.text import Label
from desktop_app.gui.wizards.draft import Draft, Page
from desktop_app.gui.wizards.fields import Choice, ColumnChoice, Ticks

LEARNERS: dict[object, str] = {"logistic": "Ridge regression", "svm": "Support vector machine, RBF kernel"}
Learned = Callable[[Recipe, Therapies], object]


class TherapyPage(Page):
    def __init__(self, state: State, draft: Draft, therapy: str | None, learned: Learned) -> None:
        guidance = (
            "Tick everything that decided both the therapy and the outcome, "
            "and nothing that was known only after "
            "the therapy began. Each therapy gets a model of its own."
        )
        super().__init__(state, draft, "Therapies", guidance)
        self._learned, given = learned, draft.given
        self.therapy = ColumnChoice("Therapy", draft.table.header, therapy, "(choose a column)")
        self.predictors = Ticks("Predictors", draft.table.header, given.get("predictors", ()))
        doses = [name for name in given.get("predictors", ()) if name not in draft.table]
        self.doses = QLineEdit("; ".join(doses), placeholderText="Rectum V65Gy[%]; Bladder Mean[Gy]")
        self.learner = Choice(
            "Learner", LEARNERS, next((each["kind"] for each in given.get("learner", ())), None)
        )
        form = QFormLayout()
        form.addRow("&Therapy given", self.therapy)
        form.addRow("&Learner", self.learner)
        form.addRow("&Dose predictors", self.doses)
        form.setRowVisible(self.doses, bool(draft.structures))
        self.body.addLayout(column(form, Label("Predictors"), self.predictors, growing=[self.predictors]))

    def initializePage(self) -> None:
        given = self.draft.given
        taken = set(map(key, [given["id"] or "", *Outcome(**given["outcome"]).used_columns()]))
        self.predictors.offer(
            [n for n in self.draft.table.header if key(n) not in taken], self.predictors.ticked
        )

    def store(self) -> None:
        draft, therapy = self.draft, self.therapy.name
        doses = list(filter(None, map(str.strip, self.doses.text().split(";"))))
        if therapy is None:
            raise InputError("Therapy given", "Choose the column that says which therapy each patient had.")
        require_computed(doses)
        if not (names := [*self.predictors.ticked, *doses]):
            raise InputError("Predictors", "Tick at least one.")
        draft.given.update(predictors=names, learner=[{"kind": self.learner.value}])
        recipe, source = draft.recipe(), draft.source if doses else None
        self.check(
            "Learning each therapy's model",
            lambda progress: learn_therapies(recipe, therapy, draft.table, source, progress),
            lambda therapies: self._learned(recipe, therapies),
        )


class TherapyWizard(CohortWizard):
    def __init__(
        self,
        parent: QWidget,
        state: State,
        opened: OpenTable,
        stored: Mapping[str, Any] | None,
        learned: Learned,
    ) -> None:
        guidance = "Say by which outcome the therapies are judged: an event, or a number."
        super().__init__(
            parent, state, opened, guidance, None, make_recipe(stored["recipe"]) if stored else None
        )
        self.setWindowTitle(f"Rank the therapies of {opened.table.name}")

        def finish(recipe: Recipe, therapies: Therapies) -> None:
            self.accepted.connect(lambda: learned(recipe, therapies))

        self.therapies = TherapyPage(state, self.draft, stored["column"] if stored else None, finish)
        self.addPage(self.therapies)
