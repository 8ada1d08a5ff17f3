"""The commands that train, save and report a model."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from desktop_app.engine.findings import error
from desktop_app.engine.progress import Progress
from desktop_app.gui.panels.model import ask_to_save_model, ask_to_save_report
from desktop_app.gui.state.app import State
from desktop_app.gui.widgets.dialogs import tell

if TYPE_CHECKING:
    from desktop_app.engine.study.recipe import Recipe
    from desktop_app.gui.wizards.draft import Draft


class ModelCommands(QObject):
    trained = Signal()

    def __init__(self, window: QWidget, state: State) -> None:
        super().__init__(window)
        self._window, self._state = window, state

    def train(self, recipe: "Recipe | None" = None) -> None:
        """Open the wizard on the open table and cases."""
        opened, source = self._state.modelling.table.value, self._state.case_source()
        if opened is None:
            name = f" This model was trained from {recipe.table or recipe.study}." if recipe else ""
            tell(
                self._window,
                error("Train model", "No table is open.", f"Open the outcomes table first.{name}"),
            )
            return
        place = self._state.place_of(opened)

        def start(_: Progress) -> "Draft":
            from desktop_app.gui.wizards.start import open_draft

            return open_draft(opened.table, place, source, recipe)

        self._open_wizard(start)

    def train_again(self) -> None:
        if model := self._state.modelling.model.value:
            self.train(model.recipe)

    def open_recipe(self, path: Path) -> None:
        """Open the wizard on the table and cases that the recipe names."""

        def start(progress: Progress) -> "Draft":
            from desktop_app.gui.wizards.start import filed_draft

            return filed_draft(path, progress)

        self._open_wizard(start)

    def _open_wizard(self, start: Callable[[Progress], "Draft"]) -> None:
        def prepare(progress: Progress) -> Callable[[], None]:
            from desktop_app.gui.wizards.training import TrainingWizard

            draft = start(progress)

            def show() -> None:
                wizard = TrainingWizard(self._window, self._state, draft)
                wizard.accepted.connect(self.trained)
                wizard.open()

            return show

        self._state.jobs.submit("open wizard", "Opening the wizard", prepare, lambda show: show())

    def save(self) -> None:
        if model := self._state.modelling.model.value:
            ask_to_save_model(self._window, self._state, model)

    def report(self) -> None:
        if model := self._state.modelling.model.value:
            ask_to_save_report(self._window, self._state.jobs, model)
