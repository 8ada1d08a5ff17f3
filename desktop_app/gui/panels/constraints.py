"""The Constraints dock: each constraint as pass or fail, with its margin."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from PySide6.QtWidgets import (
    QComboBox,
    QDoubleSpinBox,
    QFormLayout,
    QHBoxLayout,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from desktop_app.engine.dosimetry.constraints import Check, Constraint, Relation
from desktop_app.engine.dosimetry.metrics import Reading, default_metrics, parse_metric
from desktop_app.engine.errors import InputError
from desktop_app.gui.panels.banner import Line
from desktop_app.gui.panels.dvh.controls import EXAMPLES
from desktop_app.gui.panels.dvh.sheet import reason
from desktop_app.gui.state.constraints import EMPTY, ConstraintState
from desktop_app.gui.state.jobs import JobRunner
from desktop_app.gui.state.patient import PatientState
from desktop_app.gui.widgets.dialogs import ask_file, ask_to_save
from desktop_app.gui.widgets.forms import Form, tool_button
from desktop_app.gui.widgets.table import Table
from desktop_app.gui.widgets.text import Hinted
from desktop_app.plots.style import BAD, CAUTION, GOOD
from desktop_app.report.spreadsheet import Cell

SIGNS = {Relation.AT_MOST: "≤", Relation.BELOW: "<", Relation.AT_LEAST: "≥", Relation.ABOVE: ">"}
RESULTS = {False: ("✖ Fail", BAD), None: ("? No value", CAUTION), True: ("✔ Pass", GOOD)}
HEADER = ("Result", "Structure", "Constraint", "Value", "Margin", "Unit", "Notes")


class ConstraintForm(Form):
    def __init__(
        self, parent: QWidget, names: Sequence[str], start: Constraint, keep: Callable[[Constraint], object]
    ) -> None:
        about = "A structure is matched by its name; letter case and spaces are free."
        super().__init__(parent, "Constraint", about, lambda: keep(self._entered()))
        self.structure, self.measure, self.relation = (
            QComboBox(editable=True),
            QComboBox(editable=True),
            QComboBox(),
        )
        self.limit = QDoubleSpinBox(maximum=1e6, decimals=3, value=start.limit)
        self.structure.addItems(list(names))
        self.structure.setEditText(start.structure)
        self.measure.addItems([*map(str, default_metrics()), *EXAMPLES])
        self.measure.editTextChanged.connect(self._show_unit)
        self.measure.setEditText(start.metric)
        self._show_unit(start.metric)
        self.relation.addItems(list(SIGNS.values()))
        self.relation.setCurrentText(SIGNS[start.relation])
        rows = QFormLayout()
        rows.addRow("&Structure", self.structure)
        rows.addRow("&Metric", self.measure)
        rows.addRow("Must &be", self.relation)
        rows.addRow("&Limit", self.limit)
        self.body.addLayout(rows)

    def _show_unit(self, text: str) -> None:
        self.limit.setSuffix("")
        with suppress(InputError):
            self.limit.setSuffix(f" {parse_metric(text).unit}")

    def _entered(self) -> Constraint:
        if not self.structure.currentText().strip():
            raise InputError("Structure", "It has no name.", "Choose or type one.")
        metric, relation = parse_metric(self.measure.currentText()), list(SIGNS)[self.relation.currentIndex()]
        return Constraint(self.structure.currentText(), str(metric), relation, self.limit.value())


class ConstraintsPanel(QWidget):
    def __init__(self, jobs: JobRunner, patient: PatientState, sets: ConstraintState) -> None:
        super().__init__()
        self._patient, self._sets = patient, sets
        self.table = Table(jobs, "Constraints")
        self.table.activated.connect(self._edit)
        self.table.selectionModel().selectionChanged.connect(self._enable)
        self._frame = Hinted(self.table, "No constraints. Add one, or open a saved set.")
        self.summary = Line()
        bar = QHBoxLayout()
        self.buttons: dict[str, QToolButton] = {}
        opening = partial(ask_file, self, "Open constraints", "Constraint sets (*.toml)", sets.open)
        for name, tip, act in (
            ("Add…", "Add a constraint", self._add),
            ("Edit…", "Edit the selected constraint (Enter)", self._edit),
            ("Remove", "Remove the selected constraints", self._remove),
            ("New", "Start an empty set", lambda: self._replacing(partial(sets.use, EMPTY))),
            ("Open…", "Open a saved set", lambda: self._replacing(opening)),
            ("Save…", "Save this set to a file", self._ask_to_save),
        ):
            self.buttons[name] = tool_button(name, tip, act)
            bar.addWidget(self.buttons[name])
        bar.addSpacing(8)
        bar.addWidget(self.summary, 1)
        bar.setSpacing(3)
        column = QVBoxLayout(self)
        column.setContentsMargins(3, 3, 3, 0)
        column.setSpacing(2)
        column.addLayout(bar)
        column.addWidget(self._frame, 1)
        sets.current.watch(self._show)
        patient.dvhs.watch(self._show)

    def _show(self, _: object) -> None:
        current, dvhs = self._sets.current.value, self._patient.dvhs.value
        rows: list[list[Cell]] = []
        tips, colours, formats, tally = {}, {}, {}, Counter[bool | None]()
        for row, constraint in enumerate(current.constraints):
            metric = parse_metric(constraint.metric)
            check = Check(constraint, dvhs.reading(constraint.structure, metric) if dvhs else Reading(None))
            tally[check.passed] += 1
            result, colours[row, 0] = RESULTS[check.passed]
            rule = f"{metric} {SIGNS[constraint.relation]} {constraint.limit:g}"
            value, synthetic = check.reading.value, "Synthetic. " * bool(dvhs and dvhs.case.synthetic)
            note = synthetic + reason(check.reading.findings)
            rows.append(
                [result * bool(dvhs), constraint.structure, rule, value, check.margin, metric.unit, note]
            )
            if check.margin is not None:
                side = "to spare" if check.passed else "past the limit"
                tips[row, 3] = f"{value:.7g} {metric.unit}"
                tips[row, 4] = f"{abs(check.margin):.4g} {metric.unit} {side}"
                colours[row, 4] = colours[row, 0]
                # With enough decimals that a value just past its limit does not read as on it.
                shows = (places for places in range(2, 8) if round(check.margin, places))
                formats[row] = f"z.{next(shows, 2)}f"
        self.table.fill(HEADER, rows, tips, colours, formats=formats)
        self._frame.setCurrentWidget(self.table if rows else self._frame.hint)
        counts = "   ".join(
            f"{word}: {tally[result]}" for result, (word, _) in RESULTS.items() if tally[result]
        )
        name = current.name + " (not saved)" * self._sets.unsaved
        self.summary.put(f"{counts if dvhs else 'Select a case to check it'}   ·   {name}" * bool(rows))
        self._enable()

    def _enable(self) -> None:
        self.buttons["Edit…"].setEnabled(len(self.table.selected_rows()) == 1)
        self.buttons["Remove"].setEnabled(bool(self.table.selected_rows()))
        for name in ("New", "Save…"):
            self.buttons[name].setEnabled(bool(self._sets.current.value.constraints))

    def _names(self) -> list[str]:
        loaded = self._patient.contents.value
        return [structure.name for structure in loaded.structures] if loaded else []

    def _ask(self, start: Constraint, place: int) -> None:
        kept = self._sets.current.value.constraints

        def keep(entered: Constraint) -> None:
            self._sets.edit([*kept[:place], entered, *kept[place + 1 :]])

        ConstraintForm(self, self._names(), start, keep).open()

    def _add(self) -> None:
        names = self._names()
        name = names[self._patient.view.highlighted.value or 0] if names else ""
        self._ask(
            Constraint(name, "Mean[Gy]", Relation.AT_MOST, 0), len(self._sets.current.value.constraints)
        )

    def _edit(self) -> None:
        for place in self.table.selected_rows()[:1]:
            self._ask(self._sets.current.value.constraints[place], place)

    def _remove(self) -> None:
        gone = self.table.selected_rows()
        self._sets.edit(
            [each for place, each in enumerate(self._sets.current.value.constraints) if place not in gone]
        )

    def _replacing(self, replace: Callable[[], object]) -> None:
        if self._sets.unsaved:
            Form(
                self, "Constraints", "This set has changes that are not saved. Discard them?", replace
            ).open()
        else:
            replace()

    def _ask_to_save(self) -> None:
        ask_to_save(
            self,
            "Save constraints",
            self._sets.current.value.name,
            {"toml": "Constraint set"},
            self._sets.save,
        )
