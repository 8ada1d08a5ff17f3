"""The panels of the Cohort layout that show the table."""

from PySide6.QtWidgets import QMenu, QWidget

from desktop_app.gui.panels.cohort.centre import CohortCentre
from desktop_app.gui.panels.cohort.doses import DosesForm
from desktop_app.gui.state.app import State
from desktop_app.gui.state.cohort import CohortState


class CohortPanels:
    def __init__(self, window: QWidget, state: State) -> None:
        self._window, self._app = window, state
        self.docks: dict[str, QWidget] = {}
        self.state = CohortState(state)
        self.centre = CohortCentre(state, self.state, self.ask_reading, self._ask_doses)
        self.patient_opened = self.centre.patient_opened

    def fill_menu(self, menu: QMenu) -> None:
        preview, doses = menu.addAction("Table &preview…"), menu.addAction("&Dose metrics as columns…")
        preview.triggered.connect(self.ask_reading)
        doses.triggered.connect(self._ask_doses)
        unread, described = self._app.modelling.unread, self.state.described
        for value in (unread, described):
            value.watch(lambda _: preview.setEnabled(bool(unread.value or described.value)))
        self.state.joined.watch(lambda joined: doses.setEnabled(bool(joined and joined.structures)))

    def ask_reading(self) -> None:
        """Preview the file that could not be read, or else the open table."""
        from desktop_app.gui.panels.preview.dialog import Preview

        unread, opened = self._app.modelling.unread.value, self._app.modelling.table.value
        if path := unread or (opened.path if opened else None):
            start = None if unread else self.state.described.value
            preview = Preview(
                self._window, self._app.jobs, path, start, lambda read: self.state.use(path, read)
            )
            preview.rejected.connect(lambda: self._app.modelling.unread.set(None))
            preview.open()

    def _ask_doses(self) -> None:
        if joined := self.state.joined.value:
            DosesForm(self._window, self.state, joined.structures).open()
