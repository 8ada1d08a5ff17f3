"""The wizard's page for the model's inputs."""

from collections import Counter

from PySide6.QtCore import QSortFilterProxyModel, QStringListModel, Qt
from PySide6.QtWidgets import (
    QComboBox,
    QFormLayout,
    QGridLayout,
    QGroupBox,
    QHBoxLayout,
    QHeaderView,
    QLineEdit,
    QListView,
    QPushButton,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
)

from desktop_app.engine.cohort.checks import check_cohort
from desktop_app.engine.dosimetry.metrics import parse_metric, split_predictor
from desktop_app.engine.errors import InputError
from desktop_app.engine.progress import Progress
from desktop_app.engine.spelling import key
from desktop_app.engine.workflows.training_table import training_table
from desktop_app.gui.state.app import State
from desktop_app.gui.widgets.forms import narrow_combo
from desktop_app.gui.widgets.text import Label
from desktop_app.gui.wizards.draft import Draft, Page

NUMBER, CATEGORY, LOG = USES = ("Number", "Category", "ln(1 + x)")
METRICS = (
    "Mean[Gy]",
    "Max[Gy]",
    "D2%[Gy]",
    "D30%[Gy]",
    "D95%[Gy]",
    "V20Gy[%]",
    "V65Gy[%]",
    "V65Gy[%] EQD2(3)",
    "Volume[cc]",
)
NAME, SOURCE, USE = range(3)


class PredictorsPage(Page):
    def __init__(self, state: State, draft: Draft) -> None:
        guidance = (
            "Add what is known before treatment. A few predictors chosen for a reason usually validate better "
            "than many."
        )
        super().__init__(state, draft, "Predictors", guidance)
        self._read = False
        self.chosen = QTableWidget(0, 3)
        self.chosen.setAccessibleName("Chosen predictors")
        self.chosen.setHorizontalHeaderLabels(["Predictor", "From", "Use as"])
        self.chosen.horizontalHeader().setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        self.chosen.setColumnWidth(SOURCE, 150)
        self.chosen.verticalHeader().hide()
        self.chosen.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.chosen.setTabKeyNavigation(False)
        self.remove = QPushButton("&Remove")
        self.remove.clicked.connect(self._remove)
        renaming = (
            "If a column holds a DVH metric, double-click its name here and write it like Mandible D30%[Gy]. "
            "New patients then get it from their DICOM."
        )
        grid = QGridLayout()
        grid.addWidget(self._columns_box(), 0, 0)
        grid.addWidget(self._metrics_box(), 1, 0)
        right = QVBoxLayout()
        right.addWidget(self.chosen)
        below = QHBoxLayout()
        below.addWidget(Label(renaming, "muted"), 1)
        below.addWidget(self.remove)
        right.addLayout(below)
        grid.addLayout(right, 0, 1, 2, 1)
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
        self.add_columns = QPushButton("&Add columns")
        self.add_columns.clicked.connect(self._add_columns)
        box = QGroupBox("From the table")
        column = QVBoxLayout(box)
        for widget in (self.search, self.columns, self.add_columns):
            column.addWidget(widget)
        return box

    def _metrics_box(self) -> QGroupBox:
        catalogue = self.state.patient.catalogue.value
        sets = [case.structure_set for case in catalogue.cases if case.structure_set] if catalogue else []
        counts = Counter(name for structures in sets for name in structures.names)
        self.structure = narrow_combo(
            "Structure", "The commonest come first", [n for n, _ in counts.most_common()]
        )
        self.dvh_metric = narrow_combo("Metric", "Choose one, or type any TG-263 metric", METRICS)
        self.dvh_metric.setEditable(True)
        self.add_metric = QPushButton("Add &metric")
        self.add_metric.clicked.connect(self._add_metric)
        box = QGroupBox("From the open cases" if counts else "From cases (open a DICOM folder first)")
        box.setEnabled(bool(counts))
        form = QFormLayout(box)
        form.addRow("&Structure", self.structure)
        form.addRow("Metric", self.dvh_metric)
        form.addRow(self.add_metric)
        return box

    def initializePage(self) -> None:
        taken = (self.draft.given["id"], self.draft.given["outcome"]["column"])
        self._offered.setStringList([name for name in self.draft.table.header if name not in taken])

    def _cell(self, row: int, column: int) -> QTableWidgetItem:
        cell = self.chosen.item(row, column)
        assert cell
        return cell

    def _add(self, name: str, column: str | None, use: str) -> None:
        row = self.chosen.rowCount()
        if any(key(self._cell(at, NAME).text()) == key(name) for at in range(row)):
            return
        self.chosen.insertRow(row)
        source = QTableWidgetItem(f"Column {column}" if column else "DICOM")
        source.setData(Qt.ItemDataRole.UserRole, column)
        source.setFlags(source.flags() & ~Qt.ItemFlag.ItemIsEditable)
        uses = QComboBox()
        uses.addItems([each for each in USES if column or each != CATEGORY])
        uses.setCurrentText(use)
        self.chosen.setItem(row, NAME, QTableWidgetItem(name))
        self.chosen.setItem(row, SOURCE, source)
        self.chosen.setCellWidget(row, USE, uses)
        self.problem.say("")

    def _add_columns(self) -> None:
        for index in sorted(self.columns.selectedIndexes(), key=lambda index: index.row()):
            name = index.data()
            kind = self.draft.table.column_at(list(self.draft.table.header).index(name)).kind
            self._add(name, name, NUMBER if kind == "number" else CATEGORY)

    def _add_metric(self) -> None:
        try:
            self._add(
                f"{self.structure.currentText()} {parse_metric(self.dvh_metric.currentText())}", None, NUMBER
            )
        except InputError as problem:
            self.refuse(problem.finding)

    def _remove(self) -> None:
        for row in sorted({index.row() for index in self.chosen.selectedIndexes()}, reverse=True):
            self.chosen.removeRow(row)

    def store(self) -> None:
        rows = range(self.chosen.rowCount())
        if not rows:
            raise InputError("Predictors", "Add at least one.")
        names = [self._cell(row, NAME).text().strip() for row in rows]
        columns = [self._cell(row, SOURCE).data(Qt.ItemDataRole.UserRole) for row in rows]
        uses = [self.chosen.cellWidget(row, USE).property("currentText") for row in rows]
        computed = [name for name, column in zip(names, columns, strict=True) if not column]
        if odd := [name for name in names if not name or (name in computed and not split_predictor(name))]:
            raise InputError(f"'{odd[0]}'", "It is not a name like Rectum V65Gy[%].")
        self.draft.given.update(
            predictors=names,
            dicom=[str(path) for path in self.state.folders] if computed else [],
            columns={
                name: column
                for name, column in zip(names, columns, strict=True)
                if column not in (None, name)
            },
            categorical=[name for name, use in zip(names, uses, strict=True) if use == CATEGORY],
            log=[name for name, use in zip(names, uses, strict=True) if use == LOG],
            sigma={name: value for name, value in self.draft.given.get("sigma", {}).items() if name in names},
        )
        self.draft.recipe()

    def validatePage(self) -> bool:
        """Next reads the predictors for every patient, and turns the page once that has gone well."""
        if self._read:
            self._read = False
            return True
        if super().validatePage():
            recipe, table, cases = self.draft.recipe(), self.draft.table, self.state.case_source()

            def read(progress: Progress) -> Draft:
                from desktop_app.engine.workflows.case_values import Wanted

                measured, findings = (
                    cases.measure(Wanted.among(recipe.predictors, {}), table.ids(recipe.id), progress)
                    if recipe.dicom
                    else (None, [])
                )
                cohort = training_table(recipe, table, measured).cohort
                check_cohort(cohort)
                return Draft(table, {}, measured, cohort.predictors, findings)

            self.run("Reading the predictors", read, self._turn)
        return False

    def _turn(self, read: Draft) -> None:
        self.draft.cases, self.draft.predictors, self.draft.findings = (
            read.cases,
            read.predictors,
            read.findings,
        )
        self._read = True
        self.wizard().next()
