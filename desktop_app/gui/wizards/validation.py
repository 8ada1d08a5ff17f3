"""The wizard's page for how the model is tested."""

from pathlib import Path
from typing import Any

from PySide6.QtWidgets import (
    QButtonGroup,
    QFormLayout,
    QGridLayout,
    QGroupBox,
    QLineEdit,
    QListWidget,
    QPushButton,
    QRadioButton,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from desktop_app.engine.errors import InputError
from desktop_app.engine.files import TABLE_SUFFIXES
from desktop_app.engine.learning.schemes import Scheme
from desktop_app.engine.spelling import counted, key
from desktop_app.engine.workflows.train import check_design
from desktop_app.gui.state.app import State
from desktop_app.gui.widgets.dialogs import ask_file
from desktop_app.gui.widgets.forms import Form
from desktop_app.gui.widgets.text import Label
from desktop_app.gui.wizards.draft import AFTER_LEARNERS, Draft, Page
from desktop_app.gui.wizards.fields import ColumnChoice, NumberField, Ticks

KINDS = {
    "cross-validation": (
        "Repeated nested cross-validation",
        "Every patient is tested. The best use of one cohort.",
    ),
    "bootstrap": ("Bootstrap optimism correction", "The figure on the cohort, less its measured optimism."),
    "split": (
        "Train, tune and test split",
        "A fifth is tested once. It wastes patients unless you have thousands.",
    ),
    "temporal": ("Earlier years against later", "The nearest thing to using the model next year."),
    "centre": ("Leave one centre out", "Shows whether the model travels."),
    "external": ("An external table", "Another cohort with the same columns. The strongest test."),
}


class ValidationPage(Page):
    def __init__(self, state: State, draft: Draft) -> None:
        guidance = (
            "Choose how patients are kept from the model in order to test it. Whichever you choose, "
            "selection, tuning and calibration never see the tested patients."
        )
        super().__init__(state, draft, "Validation", guidance)
        scheme = Scheme(**draft.given.get("validation", {}))
        self._sets: dict[str, list[str]] = dict(draft.given.get("compare", {}))
        self.subgroups = Ticks("Subgroups", draft.table.header, scheme.subgroups)
        subgroups = QGroupBox("Also report by (categorical predictors always are)")
        QVBoxLayout(subgroups).addWidget(self.subgroups)
        grid = QGridLayout()
        grid.addWidget(self._scheme_box(scheme), 0, 0, 2, 1)
        grid.addWidget(subgroups, 0, 1)
        grid.addWidget(self._sets_box(), 1, 1)
        grid.setColumnStretch(0, 3)
        grid.setColumnStretch(1, 2)
        self.body.addLayout(grid)

    def _scheme_box(self, scheme: Scheme) -> QGroupBox:
        box = QGroupBox("Method")
        column, self._group = QVBoxLayout(box), QButtonGroup(self)
        self.kinds = {kind: QRadioButton(title) for kind, (title, _) in KINDS.items()}
        for kind, button in self.kinds.items():
            self._group.addButton(button)
            column.addWidget(button)
            column.addWidget(about := Label(KINDS[kind][1], "muted"))
            about.setContentsMargins(22, 0, 0, 0)
        self.folds = QSpinBox(minimum=2, maximum=20, value=scheme.folds)
        self.repeats = QSpinBox(minimum=1, maximum=50, value=scheme.repeats)
        self._own_repeats = "validation" in self.draft.given
        self.repeats.editingFinished.connect(lambda: setattr(self, "_own_repeats", True))
        self.samples = QSpinBox(minimum=50, maximum=1000, value=scheme.samples)
        self.column = ColumnChoice("Column", self.draft.table.header, scheme.column, "(choose)")
        self.until = NumberField("Last year", scheme.until, "That which leaves a third to test")
        self._table = scheme.table
        self.external = QPushButton(
            Path(scheme.table).name.replace("&", "&&") if scheme.table else "Choose…", autoDefault=False
        )
        tables = f"Tables (*{' *'.join(TABLE_SUFFIXES)})"
        self.external.clicked.connect(lambda: ask_file(self, "The external table", tables, self._use_table))
        self.seed = NumberField("Seed", self.draft.given.get("seed", 0))
        self._fields: list[tuple[str, QWidget, tuple[str, ...]]] = [
            ("&Folds", self.folds, ("cross-validation",)),
            ("&Repeats", self.repeats, ("cross-validation",)),
            ("Samples", self.samples, ("bootstrap",)),
            ("&Column", self.column, ("temporal", "centre")),
            ("Last year to train on", self.until, ("temporal",)),
            ("Table", self.external, ("external",)),
            ("&Seed", self.seed, tuple(KINDS)),
        ]
        self._form = QFormLayout()
        for title, field, _ in self._fields:
            self._form.addRow(title, field)
        column.addSpacing(8)
        column.addLayout(self._form)
        column.addStretch()
        self.kinds[scheme.kind].setChecked(True)
        self._group.buttonClicked.connect(self._show_fields)
        return box

    def _sets_box(self) -> QGroupBox:
        self.sets = QListWidget()
        self.sets.setAccessibleName("Sets of predictors")
        self.add_set, remove = (
            QPushButton("&Add…", autoDefault=False),
            QPushButton("Remove", autoDefault=False),
        )
        self.add_set.clicked.connect(self._ask_set)
        remove.clicked.connect(self._remove_set)
        box = QGroupBox("Compare with fewer predictors, on the same folds")
        grid = QGridLayout(box)
        grid.addWidget(self.sets, 0, 0, 1, 2)
        grid.addWidget(self.add_set, 1, 0)
        grid.addWidget(remove, 1, 1)
        return box

    def _kind(self) -> str:
        return next(kind for kind, button in self.kinds.items() if button.isChecked())

    def _show_fields(self) -> None:
        for _, field, kinds in self._fields:
            self._form.setRowVisible(field, self._kind() in kinds)
        if self._kind() == "temporal" and not self.column.name:
            self.column.choose(self.draft.given.get("date") or self.draft.given["outcome"].get("start"))

    def _use_table(self, path: Path) -> None:
        self._table = str(path.absolute())
        self.external.setText(path.name.replace("&", "&&"))

    def initializePage(self) -> None:
        if not self._own_repeats:
            self.repeats.setValue(self.draft.recipe(*AFTER_LEARNERS).validation.repeats)
        known = {key(predictor.name) for predictor in self.draft.predictors}
        sets = {title: [name for name in names if key(name) in known] for title, names in self._sets.items()}
        self._sets = {title: names for title, names in sets.items() if names}
        self.sets.clear()
        self.sets.addItems(
            [f"{title} ({counted(len(names), 'predictor')})" for title, names in self._sets.items()]
        )
        self._show_fields()

    def _ask_set(self) -> None:
        title = QLineEdit(placeholderText="A name, such as: Dose only")
        ticks = Ticks("Predictors", [predictor.name for predictor in self.draft.predictors])

        def add() -> None:
            if not (title.text().strip() and ticks.rows):
                raise InputError("The set", "It needs a name and at least one predictor.")
            self._sets[title.text().strip()] = ticks.ticked
            self.initializePage()

        form = Form(self, "A set of predictors to compare", "Tick the predictors that this set keeps.", add)
        form.body.addWidget(title)
        form.body.addWidget(ticks)
        form.open()

    def _remove_set(self) -> None:
        if self.sets.currentRow() >= 0:
            del self._sets[list(self._sets)[self.sets.currentRow()]]
            self.initializePage()

    def store(self) -> None:
        kind = self._kind()
        if kind in ("temporal", "centre") and not self.column.name:
            raise InputError(
                "Column", f"Choose the column of {'centres' if kind == 'centre' else 'dates or years'}."
            )
        if kind == "external" and not self._table:
            raise InputError("Table", "Choose the external table.")
        own: dict[str, dict[str, Any]] = {
            "cross-validation": {"folds": self.folds.value(), "repeats": self.repeats.value()},
            "bootstrap": {"samples": self.samples.value()},
            "temporal": {"column": self.column.name, "until": self.until.number},
            "centre": {"column": self.column.name},
            "external": {"table": self._table},
        }
        scheme = {"kind": kind, "subgroups": self.subgroups.ticked, **own.get(kind, {})}
        self.draft.given.update(validation=scheme, compare=dict(self._sets), seed=self.seed.number or 0)
        recipe, prepared, source = self.draft.recipe("sigma", "drift"), self.draft.prepared, self.draft.source
        assert prepared
        self.check("Dealing the folds", lambda progress: check_design(recipe, prepared, source, progress))
