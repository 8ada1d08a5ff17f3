"""The Library dock: the study's models, their versions and their status."""

from functools import partial

from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from desktop_app.engine.cohort import numbers
from desktop_app.engine.errors import InputError
from desktop_app.engine.files import MODEL_SUFFIX
from desktop_app.engine.study.library_entry import Entry, Status, check_approval
from desktop_app.gui.panels.model import SAVE_MODEL
from desktop_app.gui.state.app import State
from desktop_app.gui.state.library import LibraryState
from desktop_app.gui.widgets.boxes import button, column, row
from desktop_app.gui.widgets.dialogs import ask_file, ask_to_save
from desktop_app.gui.widgets.forms import Form
from desktop_app.gui.widgets.table import Table
from desktop_app.gui.widgets.text import Hinted, Label
from desktop_app.plots.style import GOOD, MUTED

COLOURS = {Status.APPROVED: GOOD, Status.RETIRED: MUTED}


class ApproveForm(Form):
    def __init__(self, parent: QWidget, library: LibraryState, entry: Entry) -> None:
        about = (
            f"{entry.title}. {entry.performance}.\nSay at which threshold the clinic acts, and what it then "
            "does. The version that was approved before is retired."
        )
        super().__init__(parent, "Approve a model", about, self._approve)
        self._library, self._entry = library, entry
        self._scale = 1 if entry.task == "continuous" else 100
        self.threshold = QLineEdit("" if entry.threshold is None else f"{self._scale * entry.threshold:g}")
        self.action = QLineEdit(entry.action or "", placeholderText="Review the plan for rectal sparing")
        rows = QFormLayout()
        rows.addRow("&Threshold" + " (% risk)" * (self._scale == 100), self.threshold)
        rows.addRow("&Action above it", self.action)
        rows.setRowVisible(self.threshold, entry.task != "multi-class")
        self.body.addLayout(rows)
        self.setMinimumWidth(520)

    def _approve(self) -> None:
        text = self.threshold.text().strip().rstrip("% ")
        number = numbers.typed(text)
        if text and number is None:
            raise InputError("Threshold", f"'{text}' is not a number.")
        threshold = None if number is None else round(number / self._scale, 12)
        check_approval(self._entry, threshold, self.action.text())
        self._library.approve(self._entry, threshold, self.action.text())


class LibraryPanel(Hinted):
    def __init__(self, state: State) -> None:
        super().__init__(
            QWidget(), "With a study open, every model that you train is kept here as a version."
        )
        self._study, self._library = state.study, state.study.library
        self.table = Table(state.jobs, "Models")
        self.table.setSelectionMode(Table.SelectionMode.SingleSelection)
        self.table.selectionModel().selectionChanged.connect(self._describe)
        self.details = Label()
        self.use = button("Use", lambda: self._library.use(self._chosen()))
        self.table.activated.connect(self.use.click)
        self.approve = button("Approve…", lambda: ApproveForm(self, self._library, self._chosen()).open())
        self.retire = button("Retire", lambda: self._library.retire(self._chosen()))
        self.export = button("Export…", self._export)
        kinds = f"Isodrift models (*{MODEL_SUFFIX})"
        self.add = button(
            "Import…", partial(ask_file, self, "Import a model", kinds, self._library.import_file)
        )
        buttons = row(self.use, self.approve, self.retire, None, self.add, self.export)
        self.content.setLayout(whole := column(self.table, self.details, buttons, growing=[self.table]))
        whole.setContentsMargins(4, 4, 4, 4)
        for value in (self._study.current, self._library.entries, self._library.entry):
            value.watch(self._show)

    def _chosen(self) -> Entry:
        return self._entries[self.table.selected_rows()[0]]

    def _show(self, _: object) -> None:
        self.setCurrentWidget(self.content if self._study.current.value else self.hint)
        self._entries, used = self._library.entries.value[::-1], self._library.entry.value
        ids = [entry.id for entry in self._entries]
        rows = [
            ("▶ " * bool(used and used.id == e.id) + e.name, e.version, str(e.status), e.performance)
            for e in self._entries
        ]
        colours = {(at, 2): COLOURS[e.status] for at, e in enumerate(self._entries) if e.status in COLOURS}
        self.table.fill(("Model", "Version", "Status", "Validated"), rows, colours=colours, widest=190)
        if used and used.id in ids:
            self.table.selectRow(self.table.content.order.index(ids.index(used.id)))
        self._describe()

    def _describe(self) -> None:
        entry, writable = self._chosen() if self.table.selected_rows() else None, self._study.writable
        self.add.setEnabled(writable)
        self.use.setEnabled(entry is not None)
        self.export.setEnabled(entry is not None)
        self.approve.setEnabled(bool(writable and entry and entry.status is not Status.APPROVED))
        self.retire.setEnabled(bool(writable and entry and entry.status is not Status.RETIRED))
        if entry is None:
            self.details.setText(
                "Select a model." if self._entries else "No model yet. Train one, or import one."
            )
            return
        lines = (
            f"{entry.title}{' (synthetic)' * entry.synthetic}",
            f"Added on {entry.added[:10]}, from {entry.patients:,} patients. {entry.note}",
            f"Action: {entry.action}" * bool(entry.action),
        )
        self.details.setText("\n".join(filter(None, lines)))

    def _export(self) -> None:
        save = partial(self._library.export, self._chosen())
        ask_to_save(self, SAVE_MODEL, "model", {"isomodel": "Isodrift model"}, save)
