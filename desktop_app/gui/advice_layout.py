"""The panels and commands of clinical advice."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QDockWidget, QMenu, QWidget

from desktop_app.engine.findings import info
from desktop_app.gui.advice.published_panel import PublishedPanel
from desktop_app.gui.advice.state import AdviceState
from desktop_app.gui.state.app import State
from desktop_app.gui.widgets.dialogs import tell

if TYPE_CHECKING:
    from desktop_app.engine.advice.published import PublishedModel


class AdvicePanels:
    """The dialogs are imported when they are first asked for."""

    def __init__(self, window: QWidget, state: State) -> None:
        self._window = window
        self.state = AdviceState(state)
        self.published = PublishedPanel(self.state, self._confirm)
        self.docks: dict[str, QWidget] = {"Published models": self.published}

    def fill_menu(self, menu: QMenu) -> None:
        menu.addAction("&Published models").triggered.connect(self._reveal)
        menu.addAction("&Library of published models…").triggered.connect(self._library)

    def _reveal(self) -> None:
        dock = self.published.parentWidget()
        assert isinstance(dock, QDockWidget)
        dock.show()
        dock.raise_()
        self.state.read_shelf()

    def _confirm(self, model: "PublishedModel") -> None:
        from desktop_app.gui.advice.library import ConfirmForm

        ConfirmForm(self._window, self.state, model).open()

    def _library(self) -> None:
        from desktop_app.gui.advice.library import Library

        library = Library(self._window, self.state, lambda model: self._validate(library, model))
        library.open()

    def _validate(self, parent: QWidget, model: "PublishedModel") -> None:
        from desktop_app.gui.advice.trial_wizard import TrialWizard

        if opened := self.state.app.modelling.table.value:
            TrialWizard(parent, self.state, opened, model).open()
        else:
            tell(
                parent,
                info(
                    model.name, "Validation needs the cohort's outcomes.", "Open their table or study first."
                ),
            )
