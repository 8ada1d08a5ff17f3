"""The wizard's page for what is predicted."""

import re

import numpy as np
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QFormLayout, QHBoxLayout

from desktop_app.engine.cohort.rules import COMPARISONS, Rule
from desktop_app.engine.errors import InputError
from desktop_app.engine.spelling import percent
from desktop_app.gui.state.app import State
from desktop_app.gui.widgets.forms import narrow_combo
from desktop_app.gui.widgets.text import Label
from desktop_app.gui.wizards.draft import Draft, Page

LIKELY = re.compile("outcome|event|toxic|grade|status|binary|class|dea[dt]|recur|bleed", re.IGNORECASE)
WORDS = ("is", "is not", "is at least", "is more than", "is at most", "is less than")
MOST_OFFERED = 30


class OutcomePage(Page):
    def __init__(self, state: State, draft: Draft) -> None:
        guidance = "Choose the column to predict, and say which of its values count as the event."
        super().__init__(state, draft, "Outcome", guidance)
        header = draft.table.header
        self.id_column = narrow_combo("Patient id", "Joins rows to DICOM cases", ["(none)", *header])
        self.id_column.setCurrentText(draft.table.id_column() or "(none)")
        self.column = narrow_combo("Outcome column", "The column that holds the outcome", header)
        self.comparison = narrow_combo("Comparison", "How the value is compared", WORDS, letters=12)
        self.value = narrow_combo("Value", "Choose a value, or type one")
        self.value.setEditable(True)
        self.count = Label()
        self.harmful = QCheckBox("The event is bad news, such as toxicity or death")
        self.harmful.setChecked(True)
        self.threshold = QDoubleSpinBox(
            maximum=99.9, decimals=1, suffix=" %", specialValueText="The cohort's average"
        )
        self.threshold.setToolTip("The risk at which you would act")
        rule = QHBoxLayout()
        rule.addWidget(self.comparison)
        rule.addWidget(self.value, 1)
        form = QFormLayout(verticalSpacing=10)
        form.addRow("&Patient id", self.id_column)
        form.addRow("&Outcome", self.column)
        form.addRow("Event if it", rule)
        form.addRow("", self.count)
        form.addRow("", self.harmful)
        form.addRow("Risk &threshold", self.threshold)
        self.body.addLayout(form)
        self.column.setCurrentText(next(filter(LIKELY.search, header), header[-1]))
        self.column.currentIndexChanged.connect(self._offer_values)
        self.comparison.currentIndexChanged.connect(self._count)
        self.value.currentTextChanged.connect(self._count)
        self._offer_values()

    def _offer_values(self) -> None:
        """The usual event: grade 2 or more, the higher of two codes, or the rarer of two words."""
        column = self.draft.table.column_at(self.column.currentIndex())
        texts = [text for text in column.categories() if text]
        values = sorted(set(texts), key=lambda text: (len(text), text))[:MOST_OFFERED]
        graded = column.kind == "number" and len(values) > 2
        self.value.clear()
        self.value.addItems(values)
        self.comparison.setCurrentIndex(list(COMPARISONS).index(">=" if graded else "=="))
        if column.kind == "number" and values:
            self.value.setCurrentText("2" if graded and "2" in values else values[-1])
        elif values:
            self.value.setCurrentText("yes" if "yes" in values else min(values, key=texts.count))
        self._count()

    def _rule(self) -> str:
        return f"{list(COMPARISONS)[self.comparison.currentIndex()]} {self.value.currentText()}"

    def _events(self) -> np.ndarray:
        try:
            rule = Rule.parse(self._rule())
        except ValueError as problem:
            raise InputError("Event", "Give a value. Only numbers can be more or less than one.") from problem
        return rule.apply(self.draft.table.column(self.column.currentText()))

    def _count(self) -> None:
        try:
            events = self._events()
        except InputError as problem:
            self.count.say(f"{problem.finding.cause} {problem.finding.remedy}", "caution")
            return
        known, having = int((~np.isnan(events)).sum()), int(np.nansum(events))
        text = f"{having:,} of {known:,} rows have the event ({percent(having / max(known, 1))})."
        blank = f" With no outcome, and left out: {len(events) - known:,}." * (known < len(events))
        self.count.say(text + blank, "strong")

    def store(self) -> None:
        events = self._events()
        if len(np.unique(events[~np.isnan(events)])) < 2:
            raise InputError("Event", "Some patients must have it and some must not.")
        self.draft.given.update(
            id=self.id_column.currentText() if self.id_column.currentIndex() else None,
            threshold=self.threshold.value() / 100 or None,
            outcome={
                "column": self.column.currentText(),
                "positive": self._rule(),
                "harmful": self.harmful.isChecked(),
            },
        )
