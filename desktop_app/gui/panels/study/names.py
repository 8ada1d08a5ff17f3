"""Mapping local structure names to standard ones. Nothing is mapped until OK."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from desktop_app.engine.cohort.structure_names import standard_names
from desktop_app.engine.files import TABLE_SUFFIXES
from desktop_app.engine.spelling import counted, key
from desktop_app.engine.study.name_map import MAP_HEADER, LocalName, doubts, read_map_file, suggestions
from desktop_app.gui.state.app import State
from desktop_app.gui.widgets.boxes import button, row
from desktop_app.gui.widgets.dialogs import ask_file, ask_to_save
from desktop_app.gui.widgets.forms import Form
from desktop_app.gui.widgets.table import SPREADSHEETS, Table
from desktop_app.gui.widgets.text import Label
from desktop_app.plots.style import CAUTION, GOOD
from desktop_app.report.spreadsheet import save_rows

ABOUT = (
    "Give each organ one name across the cohort. Suggestions follow TG-263, and never cross sides, or take a "
    "PRV or a partial, cropped or optimisation structure for the organ."
)


class NamesForm(Form):
    def __init__(self, parent: QWidget, state: State, names: Sequence[LocalName]) -> None:
        super().__init__(parent, "Structure names", ABOUT, lambda: state.study.cases.map_names(self._changes))
        self._jobs, self._names = state.jobs, list(names)
        self._changes: dict[str, str] = {}
        self._shown: list[LocalName] = []
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.search.textChanged.connect(self._show)
        self.table = Table(state.jobs, "Structure names")
        self.all = button("", lambda: self._change(self._open()))
        self.some = button("Confirm selected", lambda: self._change(self._open(self._selected())))
        self.standard = QComboBox(editable=True)
        self.standard.addItems(["", *standard_names()])
        self.standard.setAccessibleName("Standard name")
        self.assign = button("Map selected to", lambda: self._assign(self.standard.currentText()))
        self.clear = button("Unmap selected", lambda: self._assign(""))
        self.doubts = Label(role="note")
        kinds = f"Tables (*{' *'.join(TABLE_SUFFIXES)})"
        load = button("Load a map…", partial(ask_file, self, "Load a name map", kinds, self.load))
        save = button("Save the map…", partial(ask_to_save, self, "Save", "names", SPREADSHEETS, self.save))
        self.body.addLayout(row(self.search, self.all, self.some, growing=[self.search]))
        self.body.addWidget(self.table, 1)
        self.body.addLayout(row(self.assign, self.standard, self.clear, None, load, save))
        self.body.addWidget(self.doubts)
        self.resize(860, 600)
        self._show()

    def _mapping(self) -> dict[str, str]:
        every = {one.name: self._changes.get(one.name, one.mapped) for one in self._names}
        return {local: standard for local, standard in every.items() if standard}

    def _selected(self) -> list[LocalName]:
        return [self._shown[at] for at in self.table.selected_rows()]

    def _open(self, among: Sequence[LocalName] | None = None) -> dict[str, str]:
        """The suggestions that have no answer yet."""
        return suggestions(
            [one for one in (self._shown if among is None else among) if one.name not in self._changes]
        )

    def _assign(self, standard: str) -> None:
        self._change({one.name: standard.strip() for one in self._selected()})

    def _change(self, changes: Mapping[str, str]) -> None:
        self._changes |= changes
        self._show()

    def _show(self) -> None:
        self._shown = [one for one in self._names if key(self.search.text()) in key(one.name)]
        mapping, suggested = self._mapping(), self._open()
        rows = [
            (one.name, one.patients, mapping.get(one.name, ""), suggested.get(one.name, ""))
            for one in self._shown
        ]
        colours = {
            (at, place): colour for at in range(len(rows)) for place, colour in ((2, GOOD), (3, CAUTION))
        }
        self.table.fill(("Local name", "Patients", "Mapped to", "Suggested"), rows, colours=colours)
        for place in (0, 2, 3):
            self.table.setColumnWidth(place, 230)
        self.all.setText(f"Confirm {counted(len(suggested), 'suggestion')}")
        self.all.setEnabled(bool(suggested))
        self.doubts.say("\n".join(f"▲ {found}" for found in doubts(mapping)[:3]))

    def load(self, path: Path) -> None:
        """Names that no patient has yet are kept for later imports."""

        def read() -> None:
            loaded, own = read_map_file(path), {key(one.name): one.name for one in self._names}
            self._names += [LocalName(name, 0, "", "") for name in loaded if key(name) not in own]
            self._change({own.get(key(name), name): standard for name, standard in loaded.items()})

        self.attempt(read)

    def save(self, path: Path) -> None:
        self._jobs.save(path, partial(save_rows, path, [MAP_HEADER, *self._mapping().items()]))
