"""The wizard's page for what is predicted."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtWidgets import QCheckBox, QFormLayout, QGroupBox, QHBoxLayout, QLineEdit, QVBoxLayout

from desktop_app.engine.cohort.checks import require_enough
from desktop_app.engine.cohort.labels import Labels, read_labels
from desktop_app.engine.cohort.outcome import Outcome
from desktop_app.engine.cohort.toml_file import checked
from desktop_app.engine.errors import InputError
from desktop_app.engine.progress import Progress
from desktop_app.engine.spelling import percent
from desktop_app.gui.state.app import State
from desktop_app.gui.widgets.text import Label
from desktop_app.gui.wizards.draft import Draft, Page
from desktop_app.gui.wizards.fields import NumberField
from desktop_app.gui.wizards.outcome_form import OutcomeForm
from desktop_app.report.model_tables import flow_words

SCALE = "toxicity scale"


def _summary(labels: Labels) -> str:
    if labels.task == "continuous":
        return "The median is {:.4g}, with quartiles {:.4g} and {:.4g}.".format(
            *np.percentile(labels.targets, [50, 25, 75])
        )
    rates = np.average(labels.targets, axis=0, weights=labels.weights)
    parts = [
        f"{count:,.0f} ({percent(rate)})"
        for count, rate in zip(labels.targets.sum(axis=0), rates, strict=True)
    ]
    if labels.task == "binary":
        return f"Events: {parts[0]}{', the share allowing for censoring' * bool(np.ptp(labels.weights))}."
    return "; ".join(f"{name}: {part}" for name, part in zip(labels.names, parts, strict=True)) + "."


class OutcomePage(Page):
    def __init__(self, state: State, draft: Draft) -> None:
        guidance = (
            "Say what to predict. If patients were followed for different lengths of time, choose an event "
            "by a horizon, so that short follow-up is not read as no event."
        )
        super().__init__(state, draft, "Outcome", guidance)
        given = draft.given
        self.form = OutcomeForm(draft.table, given.get("outcome"))
        self.harmful = QCheckBox("The event, or a high value, is &bad news")
        self.harmful.setToolTip("Untick it for an outcome such as local control")
        self.harmful.setChecked(given.get("outcome", {}).get("harmful", True))
        threshold = given.get("threshold")
        self.threshold = NumberField("Threshold", threshold and threshold * self._scale())
        self.action = QLineEdit(
            given.get("action") or "", placeholderText="Such as: replan to spare the rectum"
        )
        self.scale = QLineEdit(given.get("notes", {}).get(SCALE, ""), placeholderText="Such as: CTCAE 5.0")
        self._threshold_title = Label(wrap=False)
        use = QGroupBox("How it will be used")
        column = QVBoxLayout(use)
        self._use = QFormLayout(rowWrapPolicy=QFormLayout.RowWrapPolicy.WrapAllRows)
        self._use.addRow(self.harmful)
        self._use.addRow(self._threshold_title, self.threshold)
        self._use.addRow("What is &done above the threshold", self.action)
        self._use.addRow("Toxicity &scale", self.scale)
        column.addLayout(self._use)
        column.addWidget(
            Label("A model can be approved only with a threshold and what is done above it.", "muted")
        )
        column.addStretch()
        row = QHBoxLayout()
        row.addWidget(self.form, 3)
        row.addWidget(use, 2)
        self.body.addLayout(row)
        self.form.changed.connect(self.initializePage)

    def _scale(self) -> int:
        return 1 if self.form.kind.value == "continuous" else 100

    def initializePage(self) -> None:
        risk = self._scale() == 100
        self._threshold_title.setText("Risk threshold (%)" if risk else "Threshold, in the outcome's unit")
        self.threshold.setPlaceholderText("The cohort's average" if risk else "None: make no call")
        self._use.setRowVisible(self.threshold, self.form.kind.value != "multi-class")
        self.preview(self._answers)

    def _outcome(self) -> dict[str, Any]:
        return self.form.answers() | {"harmful": self.harmful.isChecked()}

    def _answers(self) -> Callable[[Progress], str]:
        outcome, population = checked(Outcome, self._outcome(), "Outcome"), self.draft.population()
        date = self.draft.given.get("date")

        def count(_: Progress) -> str:
            flow = population()
            labels = read_labels(outcome, flow, date)
            require_enough(labels.cohort())
            return f"{_summary(labels)} {flow_words(flow.steps)}"

        return count

    def store(self) -> None:
        threshold = None if self.form.kind.value == "multi-class" else self.threshold.number
        if threshold is not None and self._scale() == 100 and not 0 < threshold < 100:
            raise InputError("Threshold", f"It must be a risk between 0% and 100%, not {threshold:g}%.")
        notes = self.draft.given.get("notes", {}) | {SCALE: self.scale.text().strip()}
        self.draft.given.update(
            outcome=self._outcome(),
            threshold=threshold and float(f"{threshold / self._scale():.15g}"),
            action=self.action.text().strip() or None,
            notes={name: note for name, note in notes.items() if note},
        )
        self.check("Reading the outcome", self._answers())
