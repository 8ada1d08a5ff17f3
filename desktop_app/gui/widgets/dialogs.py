"""Asking for files, and telling of failures."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from desktop_app.engine.findings import Finding


def settings() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "Isodrift", "window")


def _ask(parent: QWidget, title: str, chosen: Callable[[Path], object]) -> QFileDialog:
    dialog = QFileDialog(parent, title, str(settings().value("folder", Path.home())))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    def accept() -> None:
        path = Path(dialog.selectedFiles()[0])
        settings().setValue("folder", str(path.parent))
        chosen(path)

    dialog.accepted.connect(accept)
    return dialog


def ask_folder(parent: QWidget, title: str, chosen: Callable[[Path], object]) -> None:
    dialog = _ask(parent, title, chosen)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.open()


def ask_file(parent: QWidget, title: str, kinds: str, chosen: Callable[[Path], object]) -> None:
    dialog = _ask(parent, title, chosen)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.setNameFilters([kinds, "All files (*)"])
    dialog.open()


def ask_to_save(
    parent: QWidget, title: str, name: str, kinds: dict[str, str], chosen: Callable[[Path], object]
) -> None:
    """`kinds` maps suffixes to descriptions, as in `{"csv": "CSV table"}`."""
    dialog = _ask(parent, title, chosen)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    suffixes = {f"{description} (*.{suffix})": suffix for suffix, description in kinds.items()}
    dialog.setNameFilters(list(suffixes))
    dialog.setDefaultSuffix(next(iter(kinds)))
    dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(suffixes[kind]))
    dialog.selectFile(name)
    dialog.open()


def tell(parent: QWidget, finding: Finding) -> None:
    text = "\n\n".join(filter(None, (finding.subject, finding.cause, finding.remedy)))
    box = QMessageBox(QMessageBox.Icon.Warning, "Isodrift", "", QMessageBox.StandardButton.Ok, parent)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    box.open()
