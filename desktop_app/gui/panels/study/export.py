"""Exporting the training table."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QPlainTextEdit, QWidget

from desktop_app.engine.errors import InputError
from desktop_app.engine.findings import Finding
from desktop_app.engine.progress import Progress
from desktop_app.engine.workflows.studies import exporting
from desktop_app.gui.state.app import State
from desktop_app.gui.widgets.dialogs import ask_to_save
from desktop_app.gui.widgets.forms import Form
from desktop_app.gui.widgets.table import SPREADSHEETS
from desktop_app.gui.widgets.text import Label
from desktop_app.report.spreadsheet import save_rows

JOB = "export table"
ABOUT = (
    "The table's columns and these dose metrics, one on each line. A metric with no structure is taken for "
    "every structure that most patients have."
)
DISGUISE = (
    "Ids become pseudonyms, each patient's dates move by a secret number of days, and columns that could "
    "identify someone are left out. Findings lists them. Read the file before you share it."
)


class ExportForm(Form):
    def __init__(self, parent: QWidget, state: State, doses: Sequence[str]) -> None:
        super().__init__(parent, "Export the training table", ABOUT, self._ask)
        self._parent, self._state = parent, state
        self.metrics = QPlainTextEdit("\n".join(doses or exporting.USUAL_METRICS), tabChangesFocus=True)
        self.metrics.setAccessibleName("Dose metrics")
        self.pseudonyms = QCheckBox("&Pseudonymise")
        self.pseudonyms.setChecked(True)
        self.key = QCheckBox("Also save the &key to the pseudonyms, beside the table")
        self.pseudonyms.toggled.connect(self.key.setEnabled)
        for widget in (self.metrics, self.pseudonyms, Label(DISGUISE, "muted"), self.key):
            self.body.addWidget(widget)

    def _ask(self) -> None:
        state, disguised = self._state, self.pseudonyms.isChecked()
        metrics = list(filter(None, map(str.strip, self.metrics.toPlainText().splitlines())))
        exporting.split_metrics(metrics)
        opened, study, source = state.modelling.table.value, state.study.current.value, state.case_source()
        keyed = disguised and self.key.isChecked()

        def write(path: Path, progress: Progress) -> list[Finding]:
            key_path = path.with_stem(f"{path.stem} key") if keyed else None
            if opened and opened.path.resolve() == path.resolve():
                raise InputError(path.name, "That is the open table.", "Choose another name.")
            if key_path and key_path.exists():
                raise InputError(key_path.name, "It exists already.", "Choose another name.")
            secret, table = (
                exporting.secret_of(study) if disguised else None,
                opened.table if opened else None,
            )
            made = exporting.training_export(table, source, metrics, secret, (), progress)
            if study:
                exporting.record_export(study, made, path, key_path)
            save_rows(path, made.rows)
            if key_path:
                save_rows(key_path, made.key_rows)
            return made.findings

        def start(path: Path) -> None:
            def done(findings: list[Finding]) -> None:
                state.findings.post(JOB, findings)
                state.study.queue("Reading the log", lambda _: None)
                state.jobs.saved.emit(path)

            state.jobs.submit(JOB, "Exporting the table", lambda progress: write(path, progress), done)

        ask_to_save(self._parent, "Export the training table", "training table", SPREADSHEETS, start)
