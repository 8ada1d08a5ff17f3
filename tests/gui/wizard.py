"""Driving the training wizard through its widgets."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWizard

from desktop_app.gui.wizards.training import TrainingWizard


class Driver:
    def __init__(self, qtbot, window):
        self.qtbot, self.window = qtbot, window
        self.settle()
        (self.wizard,) = [each for each in window.findChildren(TrainingWizard) if each.isVisible()]

    def settle(self):
        self.qtbot.waitUntil(lambda: not self.window.state.jobs.running, timeout=120_000)

    def click(self, widget):
        self.qtbot.mouseClick(widget, Qt.MouseButton.LeftButton)
        self.settle()

    def next(self):
        """The refusal that keeps the page from turning, if there is one."""
        page = self.wizard.currentPage()
        self.click(self.wizard.button(QWizard.WizardButton.NextButton))
        return page.problem.text() if self.wizard.currentPage() is page else None

    def go_to(self, page):
        while self.wizard.currentPage() is not page:
            refusal = self.next()
            assert refusal is None, refusal
        return page

    def add_columns(self, *names):
        page = self.go_to(self.wizard.predictors)
        for name in names:
            page.columns.setCurrentIndex(
                page.columns.model().match(
                    page.columns.model().index(0, 0), 0, name, 1, Qt.MatchFlag.MatchExactly
                )[0]
            )
            self.click(page.add_columns)

    def model(self):
        results = self.go_to(self.wizard.results)
        assert results.training, results.problem.text()
        return results.training.model

    def finish(self):
        self.click(self.wizard.button(QWizard.WizardButton.FinishButton))
