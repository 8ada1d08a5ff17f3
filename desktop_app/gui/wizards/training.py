"""The training wizard, and its last page."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QWidget, QWizard

from desktop_app.engine.study.recipe import write_recipe
from desktop_app.engine.workflows.train import Training, train
from desktop_app.gui.panels.model import ModelView, ask_to_save_model
from desktop_app.gui.state.app import State
from desktop_app.gui.state.modelling import OpenTable
from desktop_app.gui.widgets.dialogs import ask_to_save
from desktop_app.gui.wizards.draft import JOB, Draft, Page
from desktop_app.gui.wizards.drift import DriftPage
from desktop_app.gui.wizards.learner import LearnerPage
from desktop_app.gui.wizards.outcome import OutcomePage
from desktop_app.gui.wizards.predictors import PredictorsPage


class ResultsPage(Page):
    def __init__(self, state: State, draft: Draft) -> None:
        guidance = "Every figure comes from patients whom the model had not seen. Finish to predict with it."
        super().__init__(state, draft, "Results", guidance)
        self.training: Training | None = None
        self.view = ModelView(state.jobs, "The results will show here.")
        self.save = QPushButton("&Save model…")
        self.save.clicked.connect(self._save)
        self.save_recipe = QPushButton("Save &recipe…")
        self.save_recipe.setToolTip("A recipe trains this model again, with isodrift train")
        self.save_recipe.clicked.connect(
            lambda: ask_to_save(self, "Save recipe", "recipe", {"toml": "Recipe"}, self._save_recipe)
        )
        buttons = QHBoxLayout()
        buttons.addWidget(self.save)
        buttons.addWidget(self.save_recipe)
        buttons.addStretch()
        self.body.addWidget(self.view, 1)
        self.body.addLayout(buttons)

    def initializePage(self) -> None:
        self._show(None)
        recipe, table, cases = self.draft.recipe(), self.draft.table, self.draft.cases
        self.run("Training", lambda progress: train(recipe, table, cases, None, progress), self._show)

    def _show(self, training: Training | None) -> None:
        self.training = training
        self.save.setEnabled(training is not None)
        if training:
            self.view.show_model(training.model, (*self.draft.findings, *training.findings))
        else:
            self.view.show_model(None)

    def _save(self) -> None:
        if self.training:
            ask_to_save_model(self, self.state, self.training.model)

    def _save_recipe(self, path: Path) -> None:
        recipe = self.draft.recipe()
        self.state.jobs.save(path, lambda: write_recipe(recipe, path))

    def isComplete(self) -> bool:
        return self.training is not None

    def store(self) -> None:
        assert self.training
        self.state.modelling.model.set(self.training.model)


class TrainingWizard(QWizard):
    def __init__(self, parent: QWidget, state: State, opened: OpenTable) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Train a model from {opened.table.name}")
        self.setWizardStyle(QWizard.WizardStyle.ClassicStyle)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setOption(QWizard.WizardOption.NoBackButtonOnStartPage)
        self.resize(980, 660)
        draft = Draft(opened.table, {"table": str(opened.path), "reading": opened.table.reading})
        self.outcome, self.predictors = OutcomePage(state, draft), PredictorsPage(state, draft)
        self.learner, self.drift = LearnerPage(state, draft), DriftPage(state, draft)
        self.results = ResultsPage(state, draft)
        pages = (self.outcome, self.predictors, self.learner, self.drift, self.results)
        for number, page in enumerate(pages, 1):
            page.setTitle(f"{page.title()} ({number} of {len(pages)})")
            self.addPage(page)
        self.finished.connect(lambda: state.jobs.drop(JOB))
