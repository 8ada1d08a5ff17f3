"""The panels and commands of a study."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from desktop_app.engine.files import STUDY_SUFFIX
from desktop_app.gui.panels.study.imports import ImportsPanel
from desktop_app.gui.panels.study.library import LibraryPanel
from desktop_app.gui.panels.study.log import LogPanel
from desktop_app.gui.state.app import State
from desktop_app.gui.widgets.dialogs import ask_folder, ask_to_save


class StudyPanels:
    """The forms are imported when they are first asked for."""

    def __init__(
        self,
        window: QWidget,
        state: State,
        doses: Callable[[], Sequence[str]],
        reveal: Callable[[str], object],
    ) -> None:
        """`doses` gives the metrics that are shown as columns, and `reveal` shows a dock."""
        self._window, self._state, self._doses, self._reveal = window, state, doses, reveal
        self._study, cases = state.study, state.study.cases
        self._commands: list[tuple[QAction, Callable[[], object]] | None] = []
        self._add("&New study…", self._ask_new, lambda: True).setShortcut("Ctrl+N")
        self._add("&Close study", self._study.close, lambda: self._study.current.value)
        self._commands.append(None)
        folder = self._change("&Import a DICOM folder…", partial(ask_folder, window, "Import", self._import))
        folder.setShortcut("Ctrl+I")
        self._change(
            "Import the &open DICOM",
            lambda: self._import(*cases.visiting.value),
            lambda: cases.visiting.value,
        )
        again = self._change("&Resume, and look for changes", self._import)
        self._change("Re&link a moved folder…", self._ask_relink, self._lost)
        self._change("&Keep the open table", self._study.keep_table, self._other_table)
        self._commands.append(None)
        rule = self._change("Course r&ule…", self._ask_rule, lambda: cases.review.value)
        names = self._change("&Structure names…", self._ask_names, lambda: cases.review.value)
        self._add("&Export the training table…", self._ask_export, self._anything)
        buttons = ("Import…", folder), ("Refresh", again), ("Course rule…", rule), ("Names…", names)
        self.imports, self.library, self.log = (
            ImportsPanel(state, buttons),
            LibraryPanel(state),
            LogPanel(state),
        )
        self.docks: dict[str, QWidget] = {"Imports": self.imports, "Library": self.library, "Log": self.log}
        for value in (self._study.current, self._study.table, cases.review, cases.visiting):
            value.watch(self._refresh)
        state.modelling.table.watch(self._refresh)
        state.patient.catalogue.watch(self._refresh)

    def _add(self, text: str, run: Callable[[], object], enabled: Callable[[], object]) -> QAction:
        action = QAction(text, self._window)
        action.triggered.connect(lambda: run())
        self._commands.append((action, enabled))
        return action

    def _change(
        self, text: str, run: Callable[[], object], enabled: Callable[[], object] = lambda: True
    ) -> QAction:
        return self._add(text, run, lambda: self._study.writable and enabled())

    def _refresh(self, _: object) -> None:
        for action, enabled in filter(None, self._commands):
            action.setEnabled(bool(enabled()))

    def fill_menu(self, menu: QMenu) -> None:
        for command in self._commands:
            if command:
                menu.addAction(command[0])
            else:
                menu.addSeparator()

    def _lost(self) -> list[str]:
        review = self._study.cases.review.value
        return review.lost_folders if review else []

    def _other_table(self) -> bool:
        opened = self._state.modelling.table.value
        return opened is not None and not self._study.holds(opened)

    def _anything(self) -> object:
        return self._state.modelling.table.value or self._state.patient.catalogue.value

    def _ask_new(self) -> None:
        def create(path: Path) -> None:
            named = path if path.suffix.lower() == STUDY_SUFFIX else path.with_name(path.name + STUDY_SUFFIX)
            self._study.create(named, self._state.folders)
            self._reveal("Imports")

        ask_to_save(self._window, "New study", "study", {STUDY_SUFFIX[1:]: "Isodrift study"}, create)

    def _import(self, *paths: Path) -> None:
        self._study.cases.import_paths(paths)
        self._reveal("Imports")

    def _ask_relink(self) -> None:
        old = self._lost()[0]
        ask_folder(self._window, f"Where is {old} now?", partial(self._study.cases.relink, old))

    def _ask_rule(self) -> None:
        from desktop_app.gui.panels.study.course_rule import RuleForm

        if review := self._study.cases.review.value:
            RuleForm(self._window, self._state, review).open()

    def _ask_names(self) -> None:
        from desktop_app.gui.panels.study.names import NamesForm

        if review := self._study.cases.review.value:
            NamesForm(self._window, self._state, review.names).open()

    def _ask_export(self) -> None:
        from desktop_app.gui.panels.study.export import ExportForm

        ExportForm(self._window, self._state, self._doses()).open()
