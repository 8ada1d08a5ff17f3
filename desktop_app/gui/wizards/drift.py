"""The wizard's page for each predictor's σ, and where it comes from."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QDoubleSpinBox, QFormLayout, QHBoxLayout, QLineEdit, QPushButton, QWizard

from desktop_app.engine.drift.evidence import MOST_SETUP_MM, Evidence
from desktop_app.engine.errors import InputError
from desktop_app.engine.files import TABLE_SUFFIXES
from desktop_app.engine.findings import Finding, Severity
from desktop_app.engine.progress import Progress
from desktop_app.engine.study.recipe import make_recipe
from desktop_app.engine.workflows import sigma_sources
from desktop_app.engine.workflows.sigma_sources import Measurements
from desktop_app.gui.panels.activity import JobRow
from desktop_app.gui.state.app import State
from desktop_app.gui.widgets.dialogs import ask_file
from desktop_app.gui.widgets.text import Label
from desktop_app.gui.wizards.draft import Draft, Page
from desktop_app.gui.wizards.sigma_table import SigmaTable

JOBS = REPEATS, SHIFTS, TRENDS = "Repeat measurements", "Set-up error", "Trends"
ABOUT_TRENDS = (
    "Tick a trend only if the measure itself changed, as with a new contouring habit, assay or dose "
    "algorithm. σ then grows with the model's age. Doses that fell because plans got better are no reason to."
)
NO_DATES = "To see trends, name the column of treatment dates on the first page."


class DriftPage(Page):
    def __init__(self, state: State, draft: Draft) -> None:
        guidance = (
            "The cohort was recorded in the past. Each value is taken to lie, today, within 2σ of its "
            "record, and a call is trusted only if it survives that. σ is in the predictor's own unit. "
            "A σ that you type replaces the measured ones, and 0 means no drift."
        )
        super().__init__(state, draft, "Drift", guidance)
        self.setButtonText(QWizard.WizardButton.NextButton, "&Train")
        self._evidence = Evidence()
        self._found: dict[str, tuple[dict[str, Any], list[Finding]]] = {}
        """Each job's estimates by predictor and its findings, once it has ended."""
        self.repeats = QLineEdit(
            readOnly=True, placeholderText="None: a table with a row for each measurement"
        )
        self.repeats.setAccessibleName("Repeat measurements")
        self.repeats.setToolTip("A column of patient ids, and one for each predictor that was measured again")
        self.choose, self.remove = QPushButton("C&hoose…"), QPushButton("Re&move")
        kinds = f"Tables (*{' *'.join(TABLE_SUFFIXES)})"
        self.choose.clicked.connect(
            lambda: ask_file(self, "Open repeat measurements", kinds, self.use_repeats)
        )
        self.remove.clicked.connect(lambda: self.use_repeats(None))
        self.setup = QDoubleSpinBox(maximum=MOST_SETUP_MM, decimals=1, suffix=" mm")
        self.setup.setSpecialValueText("None")
        self.setup.setKeyboardTracking(False)
        self.setup.setMaximumWidth(120)
        self.setup.setToolTip(
            "The dose is shifted this far in six directions, and each dose predictor recomputed"
        )
        self.setup.valueChanged.connect(self._resize_shifts)
        self.table = SigmaTable()
        self.fields = self.table.fields
        self.about_trends, self.remarks = Label(role="muted"), Label(role="note")
        row = QHBoxLayout()
        for widget in (self.repeats, self.choose, self.remove):
            row.addWidget(widget)
        self._form = QFormLayout()
        self._form.addRow("Repeat measurements", row)
        self._form.addRow("&Set-up error", self.setup)
        self.body.addLayout(self._form)
        self.body.addWidget(self.table, 1)
        for part in (self.about_trends, self.remarks, JobRow(state.jobs, key=SHIFTS)):
            self.body.addWidget(part)

    def initializePage(self) -> None:
        given = self.draft.given
        self._evidence = Evidence.model_validate(given.get("drift", {}))
        self._found = {}
        self.state.jobs.drop(*JOBS)
        self.table.list_predictors(self.draft.predictors, given.get("sigma", {}), self._evidence.trends)
        doses = any(each.source == "dicom" and each.continuous for each in self.draft.predictors)
        self._form.setRowVisible(self.setup, doses)
        self.setup.setValue(self._evidence.setup_mm)

    def use_repeats(self, path: Path | None) -> None:
        self._change(REPEATS, repeats=path and str(path.absolute()), reading=None)

    def _resize_shifts(self, size_mm: float) -> None:
        if size_mm != self._evidence.setup_mm:
            self._change(SHIFTS, setup_mm=size_mm)

    def _change(self, job: str, **answers: object) -> None:
        self._evidence = self._evidence.model_copy(update=answers)
        self._found.pop(job, None)
        self.state.jobs.drop(job)
        self.measure()

    def measure(self) -> None:
        """Start whichever estimates are lacking. Training does not wait for them, since it makes its own."""
        recipe = make_recipe(self.draft.given | {"drift": self._evidence, "sigma": {}})
        prepared, source, predictors = self.draft.prepared, self.draft.source, self.draft.predictors
        assert prepared
        self.repeats.setText(Path(self._evidence.repeats or "").name)
        self.remove.setEnabled(bool(self._evidence.repeats))
        self.about_trends.setText(ABOUT_TRENDS if recipe.date_column else NO_DATES)

        work: dict[str, Callable[[Progress], tuple[dict[str, Any], list[Finding]]]] = {
            REPEATS: lambda _: sigma_sources.repeat_sigmas(recipe, predictors),
            SHIFTS: partial(sigma_sources.setup_sigmas, recipe, predictors, prepared, source),
            TRENDS: lambda _: (sigma_sources.cohort_trends(recipe, prepared), []),
        }
        for job, estimate in work.items():
            if job not in self._found and job not in self.state.jobs.running:
                self.state.jobs.submit(job, job, estimate, partial(self._take, job), partial(self._fail, job))
        self._show()

    def _take(self, job: str, found: tuple[dict[str, Any], list[Finding]]) -> None:
        self._found[job] = found
        self._show()

    def _fail(self, job: str, why: Finding) -> None:
        """A job that was cancelled has found nothing, which is not the same as finding no evidence."""
        if why.severity is Severity.ERROR:
            self._take(job, ({}, [why]))

    def _findings(self, severity: Severity) -> list[Finding]:
        return [each for _, found in self._found.values() for each in found if each.severity is severity]

    def _show(self) -> None:
        measured = Measurements(*(self._found.get(job, ({}, []))[0] for job in JOBS))
        self.table.show_measured(measured, settled=len(self._found) == len(JOBS))
        self.remarks.say("\n".join(f"▲ {each}" for each in self._findings(Severity.WARNING)[:3]))
        self.problem.say("".join(f"✖ {each}" for each in self._findings(Severity.ERROR)[:1]))

    def cleanupPage(self) -> None:
        self._keep(strict=False)
        self.stop()
        super().cleanupPage()

    def _keep(self, strict: bool) -> None:
        evidence = self._evidence.model_copy(update={"trends": self.table.confirmed()})
        self.draft.given["sigma"] = self.table.typed(strict)
        self.draft.given["drift"] = evidence.model_dump(exclude_defaults=True)

    def store(self) -> None:
        for problem in self._found.get(REPEATS, ({}, []))[1]:
            if problem.severity is Severity.ERROR:
                raise InputError(problem.subject, problem.cause, problem.remedy)
        self._keep(strict=True)
        self.stop()

    def stop(self) -> None:
        self.state.jobs.drop(*JOBS)
