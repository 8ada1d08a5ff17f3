"""The wizard's page for how the model is fitted."""

from typing import Any, Literal

from pydantic import TypeAdapter
from PySide6.QtWidgets import QFormLayout, QGridLayout, QGroupBox, QStackedWidget, QVBoxLayout, QWidget

from desktop_app.engine.errors import InputError
from desktop_app.engine.learning.learners.choice import Learner
from desktop_app.engine.learning.learners.ensemble import Ensemble
from desktop_app.engine.learning.learners.linear import Logistic
from desktop_app.engine.learning.learners.lkb import Lkb
from desktop_app.engine.learning.learners.network import Network
from desktop_app.engine.learning.learners.svm import SETTINGS, Svm
from desktop_app.engine.learning.learners.trees import Boosting, Forest, Stump, Tree
from desktop_app.engine.study.recipe import Learners
from desktop_app.engine.workflows.train import check_recipe_fits
from desktop_app.gui.state.app import State
from desktop_app.gui.widgets.text import Label
from desktop_app.gui.wizards.draft import AFTER_LEARNERS, Draft, Page
from desktop_app.gui.wizards.fields import Choice, NumberField, Ticks

RARE = "With a rare event it may need class weights."
ENSEMBLE = (
    "For a dose-surface map: each network sees it in local patches. With no map, they are fully connected."
)
COMBINATIONS: tuple[tuple[Literal["plain", "expert"], str], ...] = (
    ("plain", "All are averaged."),
    ("expert", "Only those that help on held-out patients are averaged."),
)
# Each learner, what it is good for, and its settings.
OFFERED: list[tuple[Learner, str, tuple[str, ...]]] = [
    (Logistic(), "Hard to beat on a few hundred patients. Its drift votes are exact.", ("C",)),
    (Logistic(penalty="lasso"), "Drops predictors that add little.", ("C",)),
    (
        Logistic(penalty="elastic-net"),
        "Drops predictors, but keeps related ones together.",
        ("C", "l1_ratio"),
    ),
    *(
        (Svm.model_validate({"kernel": kernel}), f"{about} {RARE}", ("C", *SETTINGS[kernel], "epsilon"))
        for kernel, about in {
            "linear": "A flat boundary with the widest margin.",
            "poly": "A boundary with interactions between predictors.",
            "rbf": "A smooth, curved boundary. It needs more patients.",
            "sigmoid": "Rarely better than the other kernels.",
        }.items()
    ),
    (Stump(), "One cut-off on one predictor, like a dose constraint.", ("leaf",)),
    (Tree(), "A few questions that can be drawn and followed by hand.", ("depth", "leaf")),
    (
        Forest(),
        "Finds interactions by itself. It is slow, and seldom better on clinical data.",
        ("trees", "leaf"),
    ),
    (Boosting(), "Many small trees, each mending the last. It is slow.", ("trees", "rate", "depth")),
    (Network(), "One hidden layer. It needs many patients.", ("hidden", "alpha")),
    *(
        (Ensemble(weights=weights, combine=combine), f"{ENSEMBLE} {about}", ("members",))
        for weights in ("individual", "shared")
        for combine, about in COMBINATIONS
    ),
    (Lkb(), "The field's baseline. Its predictors must be one structure's whole DVH, or one dose.", ("n",)),
]
TITLES = {
    "C": "C (smaller is simpler)",
    "l1_ratio": "Share of lasso",
    "gamma": "γ (larger is more curved)",
    "coef0": "Constant term",
    "epsilon": "Tolerated error ε",
    "leaf": "Fewest patients in a leaf",
    "rate": "Learning rate",
    "hidden": "Hidden units",
    "alpha": "Penalty α",
    "n": "Volume effect n",
}
SELECTIONS: dict[object, str] = {
    None: "None: keep every predictor",
    "filter": "Filter: the most related to the outcome",
    "wrapper": "Wrapper: drop the weakest, in rounds",
    "embedded": "Embedded: those that the lasso keeps",
    "pca": "Principal components",
}
IMBALANCES: dict[object, str] = {
    "threshold": "Choose a threshold (recommended)",
    "weights": "Weight the classes, then recalibrate",
    "smote": "Oversample by SMOTE, then recalibrate",
}


def _family(learner: Learner) -> dict[str, Any]:
    return learner.model_dump(include={"kind", "penalty", "kernel", "weights", "combine"})


class LearnerForm(QWidget):
    def __init__(self, learner: Learner) -> None:
        super().__init__()
        self.learner = learner
        _, about, names = next(each for each in OFFERED if _family(each[0]) == _family(learner))
        self.form = QFormLayout(self)
        self.form.addRow(Label(about))
        self.fields: dict[str, NumberField] = {}
        for name in names:
            title = TITLES.get(name, name.capitalize())
            self.fields[name] = NumberField(title, getattr(learner, name), "Found within the folds")
            self.form.addRow(title, self.fields[name])

    def answers(self) -> dict[str, Any]:
        numbers = {name: field.number for name, field in self.fields.items()}
        return _family(self.learner) | {name: value for name, value in numbers.items() if value is not None}


class LearnersPage(Page):
    def __init__(self, state: State, draft: Draft) -> None:
        guidance = (
            "Ridge regression is the safe choice. Tick several to compare them on the same folds: the best "
            "is kept, and its figure allows for the choosing."
        )
        super().__init__(state, draft, "Learners", guidance)
        given = list(TypeAdapter(Learners).validate_python(draft.given.get("learner") or {}))
        others = [each for each, _, _ in OFFERED if _family(each) not in map(_family, given)]
        self.forms = [LearnerForm(learner) for learner in given + others]
        self.learners = Ticks("Learners", [form.learner.name() for form in self.forms])
        self._stack = QStackedWidget()
        for row, form in enumerate(self.forms):
            self._stack.addWidget(form)
            if row < len(given):
                self.learners.tick(row)
        self.learners.currentRowChanged.connect(self._stack.setCurrentIndex)
        self.learners.itemChanged.connect(self.learners.setCurrentItem)
        settings = QGroupBox("The highlighted learner")
        QVBoxLayout(settings).addWidget(self._stack)
        grid = QGridLayout()
        grid.addWidget(self.learners, 0, 0, 2, 1)
        grid.addWidget(settings, 0, 1)
        grid.addWidget(self._preparation_box(), 1, 1)
        grid.setColumnStretch(0, 2)
        grid.setColumnStretch(1, 3)
        self.body.addLayout(grid)

    def _preparation_box(self) -> QGroupBox:
        own = self.draft.given.get("selection") or {}
        self.selection = Choice("Selection", SELECTIONS, own.get("kind"))
        self.keep = NumberField("Keep", own.get("keep"), "One for every ten events")
        self.score = Choice(
            "Score", {"correlation": "Correlation", "chi-square": "Chi-square"}, own.get("score")
        )
        self.redundancy = NumberField("Redundancy", own.get("redundancy", 0.9))
        self.imbalance = Choice("Imbalance", IMBALANCES, self.draft.given.get("imbalance"))
        box = QGroupBox("Within every fold")
        self._form = QFormLayout(box)
        self._form.addRow("&Selection", self.selection)
        self._form.addRow("&Keep", self.keep)
        self._form.addRow("Rank by", self.score)
        self._form.addRow("Pass over a correlation above", self.redundancy)
        self._form.addRow("A &rare event", self.imbalance)
        self.selection.currentIndexChanged.connect(self._show_selection)
        self._show_selection()
        return box

    def _show_selection(self) -> None:
        self._form.setRowVisible(self.keep, self.selection.value is not None)
        for field in (self.score, self.redundancy):
            self._form.setRowVisible(field, self.selection.value == "filter")

    def _continuous(self) -> bool:
        return bool(self.draft.prepared and self.draft.prepared.cohort.continuous)

    def initializePage(self) -> None:
        continuous = self._continuous()
        self._form.setRowVisible(self.imbalance, not continuous)
        for row, form in enumerate(self.forms):
            self.learners.item(row).setText(form.learner.name(continuous))
            if "epsilon" in form.fields:
                form.form.setRowVisible(form.fields["epsilon"], continuous)
        self.learners.setCurrentRow([*self.learners.rows, 0][0])

    def store(self) -> None:
        if not self.learners.rows:
            raise InputError("Learners", "Tick at least one.")
        selection = {"kind": self.selection.value, "keep": self.keep.number}
        if self.selection.value == "filter":
            selection.update(score=self.score.value, redundancy=self.redundancy.number or 1)
        self.draft.given.update(
            learner=[self.forms[row].answers() for row in self.learners.rows],
            selection=selection if self.selection.value else None,
            imbalance="threshold" if self._continuous() else self.imbalance.value,
        )
        assert self.draft.prepared
        check_recipe_fits(self.draft.recipe(*AFTER_LEARNERS), self.draft.prepared.cohort)
