"""The wizard's page for whom the model is meant."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QFormLayout,
    QGroupBox,
    QHBoxLayout,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from desktop_app.engine.cohort.rules import Criterion
from desktop_app.engine.cohort.table import Table
from desktop_app.engine.cohort.timing import years_of
from desktop_app.engine.errors import InputError
from desktop_app.engine.progress import Progress
from desktop_app.gui.state.app import State
from desktop_app.gui.widgets.forms import tool_button
from desktop_app.gui.widgets.text import Label
from desktop_app.gui.wizards.draft import Draft, Page
from desktop_app.gui.wizards.fields import Choice, ColumnChoice, RuleField
from desktop_app.report.model_tables import flow_words

SCOPES: dict[object, str] = {
    "eligibility": "For this cohort and new patients",
    "include": "For this cohort only",
}


class CriterionRow(QWidget):
    changed = Signal()
    kept = True

    def __init__(self, table: Table, scope: str, text: str | None) -> None:
        super().__init__()
        self._table, given = table, Criterion.parse(text) if text else None
        self.column = ColumnChoice("Column", table.header, given.column if given else None)
        self.rule, self.scope = RuleField("Rule"), Choice("Whom the rule is for", SCOPES, scope)
        self.remove = tool_button("Remove", "Remove this rule", self._remove)
        self._offer(f"{given.rule.comparison} {given.rule.value}" if given else None)
        self.column.currentIndexChanged.connect(lambda: self._offer(None))
        self.rule.changed.connect(self.changed)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        for widget, stretch in ((self.column, 2), (self.rule, 3), (self.scope, 0), (self.remove, 0)):
            row.addWidget(widget, stretch)

    def _offer(self, rule: str | None) -> None:
        name = self.column.name or ""
        self.rule.offer(self._table.column(name) if name in self._table else None, rule)
        self.changed.emit()

    def _remove(self) -> None:
        self.kept = False
        self.hide()
        self.changed.emit()

    @property
    def text(self) -> str:
        if not self.rule.rule:
            raise InputError(
                self.column.name or "", "Its rule needs a value.", "Give one, or remove the rule."
            )
        return f"'{self.column.name}' {self.rule.rule}"


class PopulationPage(Page):
    def __init__(self, state: State, draft: Draft) -> None:
        guidance = (
            "Say whom the model is meant for. With no rules it learns from every row. A new patient who "
            "fails a rule that is also for new patients is refused a prediction."
        )
        super().__init__(state, draft, "Population", guidance)
        table, given = draft.table, draft.given
        self.id_column = ColumnChoice("Patient id", table.header, table.id_column(given.get("id")), "(none)")
        self.date = ColumnChoice("Treatment date", table.header, given.get("date"), "(none)")
        self.rows: list[CriterionRow] = []
        self.add = QPushButton("&Add a rule")
        self.add.clicked.connect(lambda: self._add("eligibility", None))
        form = QFormLayout(verticalSpacing=6)
        form.addRow("&Patient id", self.id_column)
        form.addRow("", Label("It joins rows to DICOM cases, and keeps a patient's rows together.", "muted"))
        form.addRow("Treatment &date or year", self.date)
        form.addRow(
            "",
            Label(
                "It shows trends, allows for shorter recent follow-up, and lets you test on later years.",
                "muted",
            ),
        )
        self.body.addLayout(form)
        self.body.addWidget(self._rules_box(), 1)
        for scope in map(str, SCOPES):
            for text in given.get(scope, ()):
                self._add(scope, text)

    def _rules_box(self) -> QGroupBox:
        area, sheet = QScrollArea(widgetResizable=True), QWidget()
        area.setFrameShape(QScrollArea.Shape.NoFrame)
        self._list = QVBoxLayout(sheet)
        self._list.addWidget(self.add, 0, Qt.AlignmentFlag.AlignLeft)
        self._list.addStretch()
        area.setWidget(sheet)
        box = QGroupBox("Eligibility: a patient must meet every rule")
        QVBoxLayout(box).addWidget(area)
        return box

    def _add(self, scope: str, text: str | None) -> None:
        row = CriterionRow(self.draft.table, scope, text)
        self._list.insertWidget(len(self.rows), row)
        self.rows.append(row)
        row.changed.connect(self.initializePage)

    def initializePage(self) -> None:
        self.preview(self._answers)

    def _answers(self) -> Callable[[Progress], str]:
        kept = [row for row in self.rows if row.kept]
        self.draft.given.update(id=self.id_column.name, date=self.date.name)
        self.draft.given.update(
            {scope: [row.text for row in kept if row.scope.value == scope] for scope in map(str, SCOPES)}
        )
        population, date = self.draft.population(), self.date.name

        def count(_: Progress) -> str:
            flow = population()
            if date:
                years_of(flow.table.column(date))
            return flow_words(flow.steps)

        return count

    def store(self) -> None:
        self.check("Applying the rules", self._answers())
