"""The wizard's page for the model's inputs."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QModelIndex, QSortFilterProxyModel, QStringListModel, Qt
from PySide6.QtWidgets import (
    QFormLayout,
    QGridLayout,
    QGroupBox,
    QHBoxLayout,
    QHeaderView,
    QLineEdit,
    QListView,
    QTableView,
    QVBoxLayout,
)

from desktop_app.engine.cohort.labels import read_labels
from desktop_app.engine.cohort.outcome import Outcome
from desktop_app.engine.cohort.sample_size import needs_of
from desktop_app.engine.cohort.suggestions import usable_columns
from desktop_app.engine.dosimetry.metrics import parse_metric
from desktop_app.engine.errors import InputError
from desktop_app.engine.progress import Progress
from desktop_app.engine.spatial.names import expanded
from desktop_app.engine.spelling import counted, key
from desktop_app.engine.study.recipe import make_recipe
from desktop_app.engine.workflows.training_table import training_table
from desktop_app.engine.workflows.wizard_inputs import ReadPredictors, read_predictors
from desktop_app.gui.state.app import State
from desktop_app.gui.widgets.boxes import button, row
from desktop_app.gui.widgets.forms import narrow_combo
from desktop_app.gui.widgets.text import Label
from desktop_app.gui.wizards.chosen_predictors import NAME, USE, Chosen, ChosenPredictors, UseDelegate
from desktop_app.gui.wizards.draft import AFTER_PREDICTORS, Draft, Page
from desktop_app.gui.wizards.fields import Choice
from desktop_app.gui.wizards.spatial_form import SpatialForm
from desktop_app.report.model_tables import need_words

WHOLE_DVH = "The whole DVH"
METRICS = (
    "Mean[Gy]",
    "Max[Gy]",
    "D2%[Gy]",
    "D30%[Gy]",
    "D95%[Gy]",
    "V20Gy[%]",
    "V65Gy[%]",
    "Volume[cc]",
    WHOLE_DVH,
)
BASES: dict[object, str] = {"": "Physical dose", " EQD2(3)": "EQD2, α/β 3 Gy", " EQD2(10)": "EQD2, α/β 10 Gy"}
CONVENTION = "contouring convention"
RENAMING = (
    "If a column holds a DVH metric, double-click its name above and write it like Mandible D30%[Gy]. "
    "New patients then get it from their DICOM."
)


class PredictorsPage(Page):
    def __init__(self, state: State, draft: Draft) -> None:
        guidance = (
            "Add what is known before treatment. A few predictors chosen for a reason usually validate "
            "better than many."
        )
        super().__init__(state, draft, "Predictors", guidance)
        self.chosen = ChosenPredictors(draft.table, draft.given)
        self.chosen.modelReset.connect(self._count)
        self.chosen.dataChanged.connect(self._count)
        grid = QGridLayout()
        grid.addWidget(self._columns_box(), 0, 0)
        grid.addWidget(self._metrics_box(), 1, 0)
        grid.addWidget(self._chosen_box(), 0, 1, 2, 1)
        grid.setColumnStretch(0, 2)
        grid.setColumnStretch(1, 3)
        self.body.addLayout(grid)

    def _columns_box(self) -> QGroupBox:
        self._offered = QStringListModel(self)
        matching = QSortFilterProxyModel(self, filterCaseSensitivity=Qt.CaseSensitivity.CaseInsensitive)
        matching.setSourceModel(self._offered)
        self.search = QLineEdit(placeholderText="Find a column", clearButtonEnabled=True)
        self.search.textChanged.connect(matching.setFilterFixedString)
        self.columns = QListView(uniformItemSizes=True)
        self.columns.setAccessibleName("Columns")
        self.columns.setModel(matching)
        self.columns.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.columns.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.columns.doubleClicked.connect(self._add_columns)
        self.add_columns, self.suggest = (
            button("&Add", self._add_columns),
            button("Add all &usable", self._suggest),
        )
        box = QGroupBox("From the table")
        grid = QGridLayout(box)
        grid.addWidget(self.search, 0, 0, 1, 2)
        grid.addWidget(self.columns, 1, 0, 1, 2)
        grid.addWidget(self.add_columns, 2, 0)
        grid.addWidget(self.suggest, 2, 1)
        return box

    def _metrics_box(self) -> QGroupBox:
        structures, mixed = self.draft.structures, self.draft.mixed_fractionation
        self.structure = narrow_combo("Structure", "The commonest come first", structures)
        self.dvh_metric = narrow_combo("Metric", "Choose one, or type any TG-263 metric", METRICS)
        self.dvh_metric.setEditable(True)
        self.basis = Choice("Dose basis", BASES, " EQD2(3)" * mixed)
        self.add_metric = button("Add &metric", self._add_metric)
        box = QGroupBox("From the cases" if structures else "From cases (open DICOM or a study first)")
        box.setEnabled(bool(structures))
        form = QFormLayout(box)
        form.addRow("&Structure", self.structure)
        form.addRow("Metric", self.dvh_metric)
        form.addRow("Basis", self.basis)
        if mixed:
            form.addRow(Label("The dose per fraction varies, so EQD2 is the default.", "note"))
        self.add_spatial = button("S&patial predictors…", self._ask_spatial)
        form.addRow(row(self.add_metric, self.add_spatial))
        return box

    def _chosen_box(self) -> QGroupBox:
        self.list = QTableView(showGrid=False, wordWrap=False)
        self.list.setTabKeyNavigation(False)
        self.list.setAlternatingRowColors(True)
        self.list.setAccessibleName("Chosen predictors")
        self.list.setModel(self.chosen)
        self.list.setItemDelegateForColumn(USE, UseDelegate(self))
        self.list.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.list.horizontalHeader().setDefaultSectionSize(140)
        self.list.horizontalHeader().setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        self.list.verticalHeader().hide()
        self.list.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 10)
        self.list.clicked.connect(self._edit_use)
        self.remove = button("&Remove", self._remove)
        noted = self.draft.given.get("notes", {}).get(CONVENTION, "")
        self.convention = QLineEdit(
            noted, placeholderText="Contouring convention, for those who use the model"
        )
        self.convention.setAccessibleName("Contouring convention")
        below = QHBoxLayout()
        below.addWidget(Label(RENAMING, "muted"), 1)
        below.addWidget(self.remove)
        box = QGroupBox("Chosen")
        column = QVBoxLayout(box)
        column.addWidget(self.list)
        column.addLayout(below)
        column.addWidget(self.convention)
        return box

    def _edit_use(self, index: QModelIndex) -> None:
        if index.column() == USE:
            self.list.edit(index)

    def _reserved(self) -> list[str]:
        given = self.draft.given
        return [*filter(None, [given["id"]]), *Outcome(**given["outcome"]).used_columns()]

    def initializePage(self) -> None:
        taken = set(map(key, self._reserved()))
        self._offered.setStringList([name for name in self.draft.table.header if key(name) not in taken])
        self._count()

    def _add(self, rows: list[Chosen]) -> None:
        self.chosen.replace([*self.chosen.rows, *rows])

    def _add_columns(self) -> None:
        names = [index.data() for index in sorted(self.columns.selectedIndexes(), key=QModelIndex.row)]
        self._add([Chosen(name, name) for name in names])

    def _add_metric(self) -> None:
        text, basis = self.dvh_metric.currentText(), str(self.basis.value)
        try:
            metric = None if text == WHOLE_DVH else parse_metric(text)
        except InputError as problem:
            self.refuse(problem.finding)
            return
        own = metric is not None and bool(metric.basis or str(metric).startswith("Volume"))
        name = f"{self.structure.currentText()} {metric or 'DVH'}{basis * (not own)}"
        self._add([Chosen(each, None) for each in expanded((name,))])

    def _ask_spatial(self) -> None:
        structure, basis = self.structure.currentText(), str(self.basis.value)
        SpatialForm(
            self, structure, basis, lambda names: self._add([Chosen(each, None) for each in names])
        ).open()

    def _remove(self) -> None:
        gone = {index.row() for index in self.list.selectionModel().selectedRows()}
        self.chosen.replace(row for at, row in enumerate(self.chosen.rows) if at not in gone)

    def _suggest(self) -> None:
        outcome, population = Outcome(**self.draft.given["outcome"]), self.draft.population()
        date, reserved = self.draft.given["date"], self._reserved()

        def find(progress: Progress) -> list[str]:
            flow = population()
            labels = read_labels(outcome, flow, date)
            names = usable_columns(flow.table, labels, [*reserved, date or ""], progress)
            if not names:
                raise InputError("Predictors", "No column can be suggested.", "Add at least one yourself.")
            return names

        def show(names: list[str]) -> None:
            self._add([Chosen(name, name) for name in names])
            self.problem.say(
                f"▲ Added {counted(len(names), 'column')}. Remove any that is not known before treatment.",
                "caution",
            )

        self.run("Looking for predictors", find, show)

    def _count(self) -> None:
        if self.chosen.rows:
            self.preview(self._needs)
        else:
            self.live.say("With none chosen, Next suggests some.", "muted")

    def _needs(self) -> Callable[[Progress], str]:
        """Dose metrics are not computed for this: each counts as one continuous predictor."""
        given = {name: value for name, value in self.draft.given.items() if name not in AFTER_PREDICTORS}
        recipe, table = make_recipe(given | self.chosen.answers()), self.draft.table

        def count(_: Progress) -> str:
            cohort = training_table(recipe, table, unmeasured=True).cohort
            needed = need_words(needs_of(cohort), cohort.patient_count)
            return f"{counted(cohort.parameters, 'parameter')}. {needed}"

        return count

    def store(self) -> None:
        if not self.chosen.rows:
            self._suggest()
            return
        notes = self.draft.given["notes"] | {CONVENTION: self.convention.text().strip()}
        self.draft.given.update(
            self.chosen.answers(), notes={name: note for name, note in notes.items() if note}
        )
        work = partial(
            read_predictors, self.draft.recipe(*AFTER_PREDICTORS), self.draft.table, self.draft.source
        )
        self.check("Reading the predictors", work, self._adopt)

    def _adopt(self, read: ReadPredictors) -> None:
        draft = self.draft
        draft.cases, draft.prepared, draft.findings = read.cases, read.prepared, read.findings
        draft.given["dicom"] = ()
        if read.cases is not None and draft.source:
            draft.given.update(draft.source.recipe_keys())
        elif draft.given.get("table"):
            draft.given["study"] = None
