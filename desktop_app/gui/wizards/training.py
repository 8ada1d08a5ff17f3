"""The training wizard."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QVBoxLayout, QWidget, QWizard

from desktop_app.gui.state.app import State
from desktop_app.gui.widgets.text import Label
from desktop_app.gui.wizards.draft import JOB, PREVIEW, Draft
from desktop_app.gui.wizards.drift import DriftPage
from desktop_app.gui.wizards.learner import LearnersPage
from desktop_app.gui.wizards.outcome import OutcomePage
from desktop_app.gui.wizards.population import PopulationPage
from desktop_app.gui.wizards.predictors import PredictorsPage
from desktop_app.gui.wizards.results import ResultsPage
from desktop_app.gui.wizards.sample_size import SampleSizePage
from desktop_app.gui.wizards.validation import ValidationPage


class TrainingWizard(QWizard):
    def __init__(self, parent: QWidget, state: State, draft: Draft) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Train a model from {draft.table.name}")
        self.setWizardStyle(QWizard.WizardStyle.ClassicStyle)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setOption(QWizard.WizardOption.NoBackButtonOnStartPage)
        self.resize(1120, 690)
        self.population, self.outcome = PopulationPage(state, draft), OutcomePage(state, draft)
        self.predictors, self.sample_size = PredictorsPage(state, draft), SampleSizePage(state, draft)
        self.learners, self.validation = LearnersPage(state, draft), ValidationPage(state, draft)
        self.drift, self.results = DriftPage(state, draft), ResultsPage(state, draft)
        pages = (
            self.population,
            self.outcome,
            self.predictors,
            self.sample_size,
            self.learners,
            self.validation,
        )
        side = QWidget(self)
        column, self._steps = QVBoxLayout(side), list[Label]()
        for number, page in enumerate((*pages, self.drift, self.results), 1):
            self.addPage(page)
            self._steps.append(Label(f"{number}  {page.title()}", "muted", wrap=False))
            self._steps[-1].setMargin(4)
            column.addWidget(self._steps[-1])
        column.addStretch()
        side.setFixedWidth(18 * self.fontMetrics().horizontalAdvance("0"))
        self.setSideWidget(side)
        self.currentIdChanged.connect(self._mark)
        self.results.threshold_chosen.connect(lambda risk: self.outcome.threshold.setText(f"{100 * risk:g}"))
        self.finished.connect(self.results.view.stop)
        self.finished.connect(self.drift.stop)
        self.finished.connect(lambda: state.jobs.drop(JOB, PREVIEW))

    def _mark(self, current: int) -> None:
        for place, step in enumerate(self._steps):
            step.say(step.text(), "heading" if place == current else "" if place < current else "muted")
        if self.currentPage() is self.drift:
            self.drift.measure()
