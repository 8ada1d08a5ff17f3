"""The wizard's last page, which trains the model and shows how it validated."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QPushButton

from desktop_app.engine.study.recipe import make_recipe, write_recipe
from desktop_app.engine.workflows.train import Training, train
from desktop_app.gui.panels.model import ModelView, ask_to_save_model, ask_to_save_report
from desktop_app.gui.state.app import State
from desktop_app.gui.widgets.dialogs import ask_to_save
from desktop_app.gui.wizards.draft import Draft, Page


class ResultsPage(Page):
    threshold_chosen = Signal(float)

    def __init__(self, state: State, draft: Draft) -> None:
        guidance = "Every figure comes from patients whom the model had not seen. Finish to predict with it."
        super().__init__(state, draft, "Results", guidance)
        self.training: Training | None = None
        self.view = ModelView(state.jobs, "The results will show here.", retrains=True)
        self.view.threshold_chosen.connect(self._use_threshold)
        self.save, self.report, self.save_recipe = map(
            QPushButton, ("&Save model…", "Save re&port…", "Save &recipe…")
        )
        self.save_recipe.setToolTip("A recipe trains this model again, here or with isodrift train")
        self.save.clicked.connect(
            lambda: self.training and ask_to_save_model(self, state, self.training.model)
        )
        self.report.clicked.connect(
            lambda: self.training and ask_to_save_report(self, state.jobs, self.training.model)
        )
        self.save_recipe.clicked.connect(
            lambda: ask_to_save(self, "Save recipe", "recipe", {"toml": "Recipe"}, self._save_recipe)
        )
        buttons = QHBoxLayout()
        for button in (self.save, self.report, self.save_recipe):
            buttons.addWidget(button)
        buttons.addStretch()
        self.body.addWidget(self.view, 1)
        self.body.addLayout(buttons)

    def initializePage(self) -> None:
        self._show(None)
        draft = self.draft
        source = None if draft.cases is None else draft.source
        given = dict(draft.given)
        self.run(
            "Training",
            lambda progress: train(make_recipe(given), draft.table, draft.cases, source, progress),
            self._show,
        )

    def _use_threshold(self, threshold: float) -> None:
        self.draft.given["threshold"] = threshold
        self.threshold_chosen.emit(threshold)
        self.initializePage()

    def _show(self, training: Training | None) -> None:
        self.training = training
        self.save.setEnabled(training is not None)
        self.report.setEnabled(training is not None)
        if training:
            self.view.show_model(training.model, (*self.draft.findings, *training.findings))
        else:
            self.view.show_model(None)
        self.completeChanged.emit()

    def _save_recipe(self, path: Path) -> None:
        self.state.jobs.save(path, partial(write_recipe, self.draft.recipe(), path))

    def isComplete(self) -> bool:
        return self.training is not None

    def store(self) -> None:
        assert self.training
        self.state.modelling.model.set(self.training.model)
