"""The main window."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QAction, QActionGroup, QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QMessageBox

from desktop_app import product_version
from desktop_app.engine.files import MODEL_SUFFIX, RECIPE_SUFFIX, STUDY_SUFFIX, TABLE_SUFFIXES
from desktop_app.gui.advice_layout import AdvicePanels
from desktop_app.gui.cohort_layout import CohortPanels
from desktop_app.gui.docks import Docks, Layout
from desktop_app.gui.manual import Manual
from desktop_app.gui.model_commands import ModelCommands
from desktop_app.gui.monitor_layout import MonitorPanels
from desktop_app.gui.panels.activity import FindingsButton, FindingsPanel, JobRow, JobsPanel
from desktop_app.gui.panels.model import NO_MODEL, ModelView
from desktop_app.gui.panels.prediction.panel import PredictionPanel
from desktop_app.gui.patient_layout import CasePanels
from desktop_app.gui.state.app import State
from desktop_app.gui.study_layout import StudyPanels
from desktop_app.gui.widgets.dialogs import ask_file, ask_folder, settings, tell
from desktop_app.report.notices import NOT_A_DEVICE

RECENT = 8


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.resize(1366, 730)
        self.state = state = State()
        self.case_panels = CasePanels(state)
        self.prediction = PredictionPanel(state)
        self.cohort = CohortPanels(self, state)
        self.study = StudyPanels(self, state, lambda: self.cohort.state.doses.value, self._reveal)
        self.monitor = MonitorPanels(state, self._reveal)
        self.advice = AdvicePanels(self, state, self.case_panels.constraint_set, self._reveal)
        self.models = ModelCommands(self, state)
        self.model_view = ModelView(state.jobs, NO_MODEL)
        self.docks = Docks(
            {Layout.PATIENT: self.case_panels.viewer, Layout.COHORT: self.cohort.centre},
            {
                **self.case_panels.docks,
                "Prediction": self.prediction,
                **self.advice.docks,
                "Model": self.model_view,
                **self.cohort.docks,
                **self.monitor.docks,
                **self.study.docks,
                "Findings": FindingsPanel(state.findings, state.jobs),
                "Jobs": JobsPanel(state.jobs),
            },
        )
        self.setCentralWidget(self.docks)
        self.commands: dict[str, QAction] = {}
        self._add_menus()
        self._add_bars()
        state.jobs.failure.connect(partial(tell, self))
        state.jobs.saved.connect(lambda path: self.statusBar().showMessage(f"Saved {path}", 8000))
        state.modelling.model.watch(self.model_view.show_model)
        state.modelling.model.watch(lambda model: self._needing_model.setEnabled(bool(model)))
        self.models.trained.connect(partial(self._reveal, "Prediction"))
        self.cohort.patient_opened.connect(self.commands["Patient"].trigger)
        self.study.imports.patient_opened.connect(self.commands["Patient"].trigger)
        self.commands["Patient"].trigger()
        state.study.current.watch(
            lambda study: self.setWindowTitle(f"{study.path.name} – Isodrift" if study else "Isodrift")
        )

    def _reveal(self, name: str) -> None:
        self.docks.reveal(name)

    def _command(self, menu: QMenu, text: str, shortcut: str, run: Callable[[], object]) -> QAction:
        action = self.commands[text.replace("&", "")] = menu.addAction(text)
        action.setShortcut(QKeySequence(shortcut))
        action.triggered.connect(lambda: run())
        return action

    def _add_menus(self) -> None:
        titles = ("&File", "&Study", "&Case", "C&ohort", "&Model", "&Advice", "&View", "&Help")
        file, study, case, cohort, model, advice, view, about = map(self.menuBar().addMenu, titles)
        self._command(
            file, "Open &DICOM…", "Ctrl+O", partial(ask_folder, self, "Open a DICOM folder", self.open)
        )
        self._command(
            file,
            "Open DICOM &archive…",
            "",
            partial(ask_file, self, "Open", "Zip archives (*.zip)", self.open),
        )
        studies = f"Isodrift studies (*{STUDY_SUFFIX})"
        self._command(
            file, "Open st&udy…", "Ctrl+U", partial(ask_file, self, "Open a study", studies, self.open)
        )
        self._command(file, "Open &table…", "Ctrl+Shift+O", self._ask_table)
        models = f"Isodrift models (*{MODEL_SUFFIX})"
        self._command(
            file, "Open &model…", "Ctrl+M", partial(ask_file, self, "Open a model", models, self.open)
        )
        recipes = f"Recipes (*{RECIPE_SUFFIX})"
        self._command(file, "Open r&ecipe…", "", partial(ask_file, self, "Open a recipe", recipes, self.open))
        recent = file.addMenu("Open &recent")
        recent.aboutToShow.connect(partial(self._list_recent, recent))
        self._command(file, "Open the &synthetic demo", "", self.open_demo)
        file.addSeparator()
        self._command(file, "&Quit", "Ctrl+Q", self.close)
        self.study.fill_menu(study)
        self.case_panels.fill_menu(case)
        self.cohort.fill_menu(cohort)
        self.advice.fill_menu(advice)
        self._command(model, "&Train model…", "Ctrl+T", self.models.train)
        self._needing_model = QActionGroup(self)
        for action in (
            self._command(model, "Train &again from its recipe…", "", self.models.train_again),
            self._command(model, "&Save model…", "Ctrl+S", self.models.save),
            self._command(model, "Save re&port…", "", self.models.report),
            self._command(model, "Save this pre&diction…", "Ctrl+P", self.prediction.report),
        ):
            self._needing_model.addAction(action)
        self.monitor.fill_menu(model)
        layouts = QActionGroup(self)
        for number, layout in enumerate(Layout, 1):
            action = self._command(view, f"&{layout}", f"Ctrl+{number}", partial(self.docks.switch, layout))
            action.setCheckable(True)
            layouts.addAction(action)
        self._command(view, "&Reset layout", "", self.docks.reset)
        view.addSeparator()
        for name in self.docks.named:
            view.addAction(name).triggered.connect(lambda *_, name=name: self.docks.reveal(name))
        self.docks.switched.connect(lambda layout: self.commands[layout].setChecked(True))
        text = f"Isodrift {product_version()}\nOutcome modelling for radiation oncology.\n\n{NOT_A_DEVICE}"
        self._command(about, "&Manual", "F1", lambda: Manual(self).show())
        self._command(about, "&About Isodrift", "", partial(QMessageBox.about, self, "About Isodrift", text))

    def _add_bars(self) -> None:
        bar = self.addToolBar("Toolbar")
        bar.setObjectName("Toolbar")
        bar.setMovable(False)
        bar.toggleViewAction().setVisible(False)
        for group in (("Patient", "Cohort"), ("Open DICOM…", "Open table…", "Train model…")):
            bar.addActions([self.commands[name] for name in group])
            bar.addSeparator()
        bar.addWidget(self.case_panels.banner)
        findings = FindingsButton(self.state.findings)
        findings.clicked.connect(lambda: self.docks.reveal("Findings"))
        self.statusBar().addPermanentWidget(JobRow(self.state.jobs))
        self.statusBar().addPermanentWidget(findings)

    def open(self, *paths: Path) -> None:
        known = [str(path.absolute()) for path in paths] + self._recent()
        settings().setValue("recent", list(dict.fromkeys(known))[:RECENT])
        recipes = [path for path in paths if path.suffix.lower() == RECIPE_SUFFIX]
        if others := [path for path in paths if path not in recipes]:
            self.state.open(others)
            cohort = all(path.suffix.lower() in (STUDY_SUFFIX, *TABLE_SUFFIXES) for path in others)
            self.commands[Layout.COHORT if cohort else Layout.PATIENT].trigger()
            if any(path.suffix.lower() == MODEL_SUFFIX for path in others):
                self._reveal("Prediction")
        if recipes:
            self.models.open_recipe(recipes[0])

    def open_demo(self) -> None:
        self.commands[Layout.PATIENT].trigger()
        self.state.open_demo()

    def _recent(self) -> list[str]:
        return list(settings().value("recent", [], list))  # type: ignore[call-overload]

    def _list_recent(self, menu: QMenu) -> None:
        menu.clear()
        for name in self._recent():
            menu.addAction(name.replace("&", "&&")).triggered.connect(
                lambda *_, name=name: self.open(Path(name))
            )
        if menu.isEmpty():
            menu.addAction("Nothing yet").setEnabled(False)

    def _ask_table(self) -> None:
        ask_file(self, "Open an outcomes table", f"Tables (*{' *'.join(TABLE_SUFFIXES)})", self.open)

    def restore(self) -> None:
        geometry = settings().value("geometry")
        if isinstance(geometry, QByteArray):
            self.restoreGeometry(geometry)
        elif self.screen().availableSize().width() <= self.width():
            self.setWindowState(Qt.WindowState.WindowMaximized)

    def _remember(self) -> None:
        settings().setValue("geometry", self.saveGeometry())
        self.docks.save()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.open(*(Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()))

    def closeEvent(self, event: QCloseEvent) -> None:
        if event.spontaneous() or self.sender():
            buttons = QMessageBox.StandardButton
            answer = buttons.Discard
            if self.state.modelling.unsaved:
                question = "The model that you trained has not been saved."
                answer = QMessageBox.warning(
                    self, "Isodrift", question, buttons.Save | buttons.Discard | buttons.Cancel
                )
            if answer == buttons.Save:
                self.models.save()
            if answer != buttons.Discard:
                event.ignore()
                return
        self._remember()
        self.state.jobs.shut_down()
        self.state.study.shut_down()
        super().closeEvent(event)
