"""The start that the advice wizards share: who is in the cohort, and what their outcome is."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QWidget, QWizard

from desktop_app.engine.cohort.labels import read_labels
from desktop_app.engine.cohort.outcome import Outcome
from desktop_app.engine.cohort.toml_file import checked
from desktop_app.engine.study.recipe import Recipe
from desktop_app.gui.state.app import State
from desktop_app.gui.state.modelling import OpenTable
from desktop_app.gui.wizards.draft import JOB, PREVIEW, Draft, Page
from desktop_app.gui.wizards.outcome_form import OutcomeForm
from desktop_app.gui.wizards.population import PopulationPage
from desktop_app.gui.wizards.start import open_draft


class OutcomePage(Page):
    def __init__(self, state: State, draft: Draft, guidance: str, harmful: bool | None) -> None:
        """With `harmful` None, the user says which way is better."""
        super().__init__(state, draft, "Outcome", guidance)
        self.form = OutcomeForm(draft.table, stated := draft.given.get("outcome"))
        self.harmful = QCheckBox("The event, or a high value, is &bad news")
        self.harmful.setChecked(stated["harmful"] if stated else harmful is not False)
        self.body.addWidget(self.form, 1)
        self.body.addWidget(self.harmful)
        self.harmful.setVisible(harmful is None)

    def store(self) -> None:
        given = self.draft.given
        given["outcome"] = self.form.answers() | {"harmful": self.harmful.isChecked()}
        outcome, population, date = (
            checked(Outcome, given["outcome"], "Outcome"),
            self.draft.population(),
            given["date"],
        )
        self.check("Reading the outcome", lambda _: read_labels(outcome, population(), date))


class CohortWizard(QWizard):
    def __init__(
        self,
        parent: QWidget,
        state: State,
        opened: OpenTable,
        guidance: str,
        harmful: bool | None,
        recipe: Recipe | None = None,
    ) -> None:
        super().__init__(parent)
        self.setWizardStyle(QWizard.WizardStyle.ClassicStyle)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setOption(QWizard.WizardOption.NoBackButtonOnStartPage)
        self.resize(1040, 680)
        self.draft = open_draft(opened.table, state.place_of(opened), state.case_source(), recipe)
        self.draft.given.setdefault("notes", {})
        self.population = PopulationPage(state, self.draft)
        self.outcome = OutcomePage(state, self.draft, guidance, harmful)
        self.addPage(self.population)
        self.addPage(self.outcome)
        self.finished.connect(lambda: state.jobs.drop(JOB, PREVIEW))
