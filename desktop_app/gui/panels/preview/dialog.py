"""The preview. Every change is read at once, and nothing is used until OK."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QComboBox, QGridLayout, QHBoxLayout, QWidget

from desktop_app.engine.cohort.reading import Reading
from desktop_app.engine.cohort.table_file import read_table, sheet_names
from desktop_app.engine.cohort.variables import Described, Record, describe, reread
from desktop_app.engine.errors import InputError
from desktop_app.engine.files import WORKBOOK_SUFFIXES
from desktop_app.engine.findings import Finding
from desktop_app.engine.progress import Progress
from desktop_app.engine.spelling import counted
from desktop_app.gui.panels.preview.columns import Columns, Overview, overview
from desktop_app.gui.panels.preview.questions import Questions
from desktop_app.gui.state.jobs import JobRunner
from desktop_app.gui.widgets.forms import Form
from desktop_app.gui.widgets.table import Table
from desktop_app.gui.widgets.text import Label

READ, SHEETS = "table preview", "table preview sheets"
FIRST_ROWS = 200
ENCODINGS = {
    "utf_8": "UTF-8",
    "utf_16": "UTF-16",
    "cp1252": "Western European",
    "mac_roman": "Western European (Mac)",
    "cp850": "Western European (DOS)",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp932": "Japanese",
    "gb18030": "Chinese (simplified)",
    "cp950": "Chinese (traditional)",
    "cp949": "Korean",
}
CHOICES = {
    "encoding": ("Encoding", ENCODINGS),
    "sheet": ("Sheet", {}),
    "decimal": ("Decimal mark", {".": "Point: 1,234.5", ",": "Comma: 1.234,5"}),
    "dates": ("Dates", {"day-first": "Day first: 31/01/2024", "month-first": "Month first: 01/31/2024"}),
}


def _read(
    path: Path, reading: Reading, before: Described | None, progress: Progress
) -> tuple[Described, Overview]:
    old = before and before.table.reading
    if before and old and (old.encoding, old.sheet) == (reading.encoding, reading.sheet):
        described = before if old == reading else reread(before, reading, progress)
    else:
        described = describe(read_table(path, reading, progress.part(0, 0.3)), progress.part(0.3, 1))
    return described, overview(described)


class Preview(Form):
    def __init__(
        self,
        parent: QWidget,
        jobs: JobRunner,
        path: Path,
        start: Described | None,
        keep: Callable[[Described], object],
    ) -> None:
        """`start` is None for a file that could not be read."""
        super().__init__(parent, "Table preview", apply=self._keep_table)
        self._jobs, self._path, self._keep, self._last = jobs, path, keep, start
        self.reading = start.table.reading if start else Reading()
        self._why_not = ""
        self.heading, self.notes = Label(role="strong"), Label(role="muted")
        self.boxes: dict[str, QComboBox] = {}
        settings, workbook = QHBoxLayout(), path.suffix.lower() in WORKBOOK_SUFFIXES
        for field, (title, options) in CHOICES.items():
            if field != ("encoding" if workbook else "sheet"):
                box = self.boxes[field] = QComboBox(
                    sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents
                )
                box.setAccessibleName(title)
                box.activated.connect(partial(self._choose, field))
                self._list(field, options)
                settings.addWidget(Label(title, wrap=False))
                settings.addWidget(box)
                settings.addSpacing(10)
        settings.addStretch(1)
        self.columns, self.questions = Columns(jobs, self.change), Questions(jobs, self.change)
        self.rows = Table(jobs, "Rows as read", ".6g")
        self.columns.setMinimumWidth(480)
        self._panes = QWidget()
        grid = QGridLayout(self._panes)
        grid.setContentsMargins(0, 0, 0, 0)
        for title, pane, place in (
            ("Questions", self.questions, (0, 0, 1, 1)),
            ("Columns", self.columns, (0, 1, 1, 1)),
            ("The first rows, as they are read", self.rows, (2, 0, 1, 2)),
        ):
            grid.addWidget(Label(title, "heading"), *place)
            grid.addWidget(pane, place[0] + 1, *place[1:])
        for at, (across, down) in enumerate(((1, 3), (1, 2))):
            grid.setColumnStretch(at, across)
            grid.setRowStretch(2 * at + 1, down)
        self.body.addWidget(self.heading)
        self.body.addLayout(settings)
        self.body.addWidget(self.notes)
        self.body.addWidget(self._panes, 1)
        self.resize(1040, 640)
        self.finished.connect(lambda: jobs.drop(READ, SHEETS))
        if workbook:
            jobs.submit(
                SHEETS,
                "Listing the sheets",
                lambda _: sheet_names(path),
                lambda names: self._list("sheet", {name: name for name in names}),
                lambda _: None,
            )
        self.change(lambda reading: reading)

    def _list(self, field: str, options: dict[str, str]) -> None:
        box = self.boxes[field]
        box.clear()
        for value, text in ((None, "The largest" if field == "sheet" else "Automatic"), *options.items()):
            box.addItem(text, value)
        self._show_settings()

    def _show_settings(self) -> None:
        for field, box in self.boxes.items():
            box.setCurrentIndex(max(box.findData(getattr(self.reading, field)), 0))

    def _choose(self, field: str, place: int) -> None:
        self.change(lambda reading: reading.model_copy(update={field: self.boxes[field].itemData(place)}))

    def change(self, changed: Callable[[Reading], Reading]) -> None:
        self.reading = changed(self.reading)
        self._why_not = "It is still being read."
        self._show_settings()
        self.heading.setText(f"{self._path.name}: reading…")
        work = partial(_read, self._path, self.reading, self._last)
        self._jobs.submit(READ, "Previewing the table", work, self._show, self._failed)

    def _show(self, result: tuple[Described, Overview]) -> None:
        described, table = result[0], result[0].table
        self._last, self._why_not = described, ""
        size = f"{counted(len(table.rows), 'row')}, {counted(len(table.header), 'column')}"
        saved = f", in {ENCODINGS.get(table.encoding, table.encoding)}" * bool(table.encoding)
        self.heading.setText(f"{table.name}: {size}{saved}{'. Synthetic' * table.synthetic}")
        self.notes.say(" ".join(finding.cause for finding in table.findings[:3]))
        self.problem.say("")
        self.questions.show_for(described)
        self.columns.show_for(*result)
        first = [Record(described.variables, row) for row in range(min(len(table.rows), FIRST_ROWS))]
        self.rows.mark = "Synthetic" * table.synthetic
        self.rows.fill(table.header, first, widest=200)
        self._panes.setEnabled(True)

    def _failed(self, finding: Finding) -> None:
        self._why_not = f"{finding.cause} {finding.remedy}".rstrip()
        self.heading.setText(f"{self._path.name} cannot be read this way.")
        self.problem.say(f"✖ {finding}")
        self._panes.setEnabled(False)

    def _keep_table(self) -> None:
        if self._why_not or not self._last:
            raise InputError(self._path.name, self._why_not)
        self._keep(self._last)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter in a value's box gives that answer, and does not close the preview."""
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
