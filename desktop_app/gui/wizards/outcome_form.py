"""The fields that define an outcome of any kind."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QFormLayout,
    QHBoxLayout,
    QHeaderView,
    QSpinBox,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from desktop_app.engine.cohort import numbers
from desktop_app.engine.cohort.column import Column
from desktop_app.engine.cohort.labels import task_of
from desktop_app.engine.cohort.outcome import Outcome
from desktop_app.engine.cohort.suggestions import likely_event, likely_outcome, likely_time
from desktop_app.engine.cohort.table import Table
from desktop_app.engine.errors import InputError
from desktop_app.gui.widgets.text import Label
from desktop_app.gui.wizards.fields import Choice, ColumnChoice, NumberField, RuleField, Ticks

KINDS: dict[object, str] = {
    "binary": "An event: yes or no",
    "horizon": "An event by a horizon, with censoring",
    "long": "Peak grade, from a row for each visit",
    "wide": "Peak grade, from a column for each visit",
    "multi-class": "One of several classes",
    "multi-label": "Several events at once",
    "continuous": "A measured value",
}
_PEAK = ("positive", "window", "baseline", "fewest")
FIELDS = {
    "binary": ("column", "positive"),
    "horizon": (
        "column",
        "positive",
        "time",
        "start",
        "event_time",
        "horizon",
        "competing_column",
        "competing",
    ),
    "long": ("column", "time", "start", *_PEAK),
    "wide": ("visits", *_PEAK),
    "multi-class": ("column",),
    "multi-label": ("columns", "positive"),
    "continuous": ("column",),
}


def _kind(outcome: Outcome, column: Column | None) -> str:
    if outcome.peak:
        return "wide" if outcome.peak.visits else "long"
    if outcome.horizon or outcome.columns:
        return "horizon" if outcome.horizon else "multi-label"
    return task_of(outcome, column) if column else "binary"


class VisitTable(QTableWidget):
    """Every column, with the time of its visit where it holds grades."""

    def __init__(self, header: list[str], visits: dict[str, float]) -> None:
        names = list(dict.fromkeys([*visits, *header]))
        super().__init__(len(names), 1)
        self._names = names
        self.setAccessibleName("Visits")
        self.setTabKeyNavigation(False)
        self.setVerticalHeaderLabels(names)
        self.setHorizontalHeaderLabels(["Type each visit's time"])
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        for row, time in enumerate(visits.values()):
            self.setItem(row, 0, QTableWidgetItem(f"{time:.15g}"))

    @property
    def visits(self) -> dict[str, float | None]:
        cells = {name: self.item(row, 0) for row, name in enumerate(self._names)}
        found = {
            name: numbers.typed(cell.text().strip())
            for name, cell in cells.items()
            if cell and cell.text().strip()
        }
        if not found or None in found.values():
            raise InputError("Visits", "Give each visit's time as a number, with 0 for the baseline.")
        return found


class OutcomeForm(QWidget):
    changed = Signal()

    def __init__(self, table: Table, given: dict[str, Any] | None) -> None:
        super().__init__()
        self._table, header = table, list(table.header)
        own = Outcome(**given) if given else Outcome(column=likely_outcome(table), kind="binary")
        peak = own.peak
        self.kind = Choice("Kind of outcome", KINDS, _kind(own, self._named(own.column)))
        self.column = ColumnChoice("Outcome column", header, own.column or own.used_columns()[0])
        self.columns = Ticks("Outcome columns", dict.fromkeys([*own.columns, *header]), own.columns)
        self.visits = VisitTable(header, peak.visits if peak else {})
        self.positive, self.competing, self.baseline = map(
            RuleField, ("Event", "Competing event", "Baseline")
        )
        self.time = ColumnChoice("Time", header, own.time or likely_time(table, own.column or ""))
        self.start = ColumnChoice("Start date", header, own.start, "(none: it holds times, not dates)")
        self.event_time = ColumnChoice("Time of the event", header, own.event_time, "(the same column)")
        self.horizon = NumberField("Horizon", own.horizon, "In that column's unit, or in years for dates")
        self.competing_column = ColumnChoice(
            "Competing column", header, own.competing_column, "(the outcome's column)"
        )
        self.opens, self.closes = (
            NumberField("Window", end) for end in (peak.window if peak else (None, None))
        )
        self.fewest = QSpinBox(minimum=1, value=peak.fewest_visits if peak else 1)
        self._lay_out()
        self._offer(own.positive, peak.baseline if peak else None)
        if own.columns and not own.positive:
            self.positive.offer(self._named(self.column.name))
        self.competing.offer(self._named(own.competing_column or own.column), own.competing)
        self._show_fields()
        self._connect()

    def _lay_out(self) -> None:
        self.window_ = QWidget()
        ends = QHBoxLayout(self.window_)
        ends.setContentsMargins(0, 0, 0, 0)
        for widget in (self.opens, Label("to", wrap=False), self.closes):
            ends.addWidget(widget)
        self._form = QFormLayout(self, verticalSpacing=8)
        self._form.addRow("&Kind", self.kind)
        self._rows: dict[str, tuple[str, QWidget]] = {
            "column": ("&Outcome column", self.column),
            "columns": ("Outcome columns", self.columns),
            "visits": ("Visits", self.visits),
            "positive": ("An event if it", self.positive),
            "time": ("&Time or date of follow-up", self.time),
            "start": ("Start date", self.start),
            "event_time": ("Time of the event", self.event_time),
            "horizon": ("&Horizon", self.horizon),
            "competing_column": ("Competing event, in", self.competing_column),
            "competing": ("Competing if it", self.competing),
            "window": ("Visits from time", self.window_),
            "baseline": ("Leave out if baseline", self.baseline),
            "fewest": ("Fewest visits in it", self.fewest),
        }
        for row in self._rows.values():
            self._form.addRow(*row)
        for field, empty in (
            (self.positive, "Yes, or 1"),
            (self.competing, "No competing event"),
            (self.baseline, "As for an event"),
        ):
            field.value.lineEdit().setPlaceholderText(empty)  # type: ignore[union-attr]

    def _connect(self) -> None:
        self.kind.currentIndexChanged.connect(self._show_fields)
        self.column.currentIndexChanged.connect(lambda: self._offer(None, None))
        for each in (self.column, self.competing_column):
            each.currentIndexChanged.connect(
                lambda: self.competing.offer(self._named(self.competing_column.name or self.column.name))
            )
        choices = (self.kind, self.column, self.time, self.start, self.event_time, self.competing_column)
        for signal in (
            *(each.currentIndexChanged for each in choices),
            *(each.changed for each in (self.positive, self.competing, self.baseline)),
            *(each.textChanged for each in (self.horizon, self.opens, self.closes, self.fewest)),
            self.columns.itemChanged,
            self.visits.itemChanged,
        ):
            signal.connect(lambda *_: self.changed.emit())

    def _named(self, name: str | None) -> Column | None:
        return self._table.column(name) if name and name in self._table else None

    def _offer(self, positive: str | None, baseline: str | None) -> None:
        column = self._named(self.column.name)
        self.positive.offer(column, positive or (likely_event(column) if column else None))
        self.baseline.offer(column, baseline)

    def _show_fields(self) -> None:
        for name, (_, widget) in self._rows.items():
            self._form.setRowVisible(widget, name in FIELDS[str(self.kind.value)])

    def answers(self) -> dict[str, Any]:
        """The recipe's `outcome`."""
        kind = str(self.kind.value)
        shown, found = FIELDS[kind], dict[str, Any]()
        for name in shown:
            field = self._rows[name][1]
            if isinstance(field, ColumnChoice | RuleField):
                found[name] = field.name if isinstance(field, ColumnChoice) else field.rule
        if "positive" in shown and not found["positive"] and kind != "multi-label":
            raise InputError("Event", "Say which values count as the event.")
        if kind == "horizon":
            if not self.horizon.number:
                raise InputError("Horizon", "Give the time by which the event counts.")
            competing_column = found["competing_column"] if found["competing"] else None
            return found | {"horizon": self.horizon.number, "competing_column": competing_column}
        if "window" in shown:
            if None in (window := (self.opens.number, self.closes.number)):
                raise InputError("Visits", "Give the first and last time that count, such as 6 and 24.")
            peak = {"window": window, "baseline": found.pop("baseline"), "fewest_visits": self.fewest.value()}
            return found | {"peak": peak | ({"visits": self.visits.visits} if kind == "wide" else {})}
        if kind == "multi-label" and len(self.columns.rows) < 2:
            raise InputError("Outcome columns", "Tick at least two.")
        return found | ({"columns": self.columns.ticked} if kind == "multi-label" else {"kind": kind})
