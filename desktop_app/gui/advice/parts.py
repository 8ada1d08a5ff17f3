"""Widgets that the advice panels share."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QFormLayout,
    QLineEdit,
    QWidget,
)

from desktop_app.engine.cohort.column import Cell, category_key, text_of
from desktop_app.engine.cohort.table import by_key
from desktop_app.engine.findings import Finding, Severity
from desktop_app.engine.spelling import key
from desktop_app.gui.state.jobs import JobRunner
from desktop_app.gui.widgets.dialogs import ask_to_save
from desktop_app.gui.widgets.forms import narrow_combo
from desktop_app.gui.widgets.text import Label

if TYPE_CHECKING:
    from desktop_app.engine.study.model import Model
    from desktop_app.report.pdf import Pdf

MOST_QUESTIONS = 200


def cautions(findings: Iterable[Finding], most: int = 4) -> str:
    lines = list(dict.fromkeys(f"▲ {each}" for each in findings if each.severity is not Severity.INFO))
    return "\n".join([*lines[:most], *[f"The report has {len(lines) - most} more."] * (len(lines) > most)])


def ask_report(
    parent: QWidget,
    jobs: JobRunner,
    name: str,
    build: Callable[[], "Pdf"],
    then: Callable[[], object] = tuple,
) -> None:
    """`build` must hold its result already, so that a change of patient cannot reach it."""

    def save(path: Path) -> None:
        jobs.save(path, partial(build().save, path))
        then()

    ask_to_save(parent, "Save the report", name, {"pdf": "PDF report"}, save)


def questions_of(models: Sequence["Model"], names: Iterable[str]) -> dict[str, tuple[str, ...]]:
    """Each name with the answers that any of the models knows, or none for a number."""
    predictors = [each for model in models for each in model.cohort.predictors]
    own = {name: [each for each in predictors if each.name == name] for name in names}
    return {
        name: tuple(dict.fromkeys(answer for each in found for answer in each.choices()))
        if all(each.choices() for each in found)
        else ()
        for name, found in own.items()
    }


class Questions(QWidget):
    """A field for each value that is asked of a patient."""

    answered = Signal(str, str)

    def __init__(self) -> None:
        super().__init__()
        self.fields: dict[str, QWidget] = {}
        self._asked: object = None
        self._form = QFormLayout(self, verticalSpacing=3)
        self._form.setContentsMargins(0, 0, 0, 0)

    def ask(self, questions: Mapping[str, Sequence[str]], values: Mapping[str, Cell], about: object) -> None:
        """Each has its answers, or none for a number.

        The fields stay while they and whom they are `about` do.
        """
        if (questions, about) == self._asked:
            return
        self._asked, self.fields = (questions, about), {}
        while self._form.rowCount():
            taken = self._form.takeRow(0)
            for item in (taken.labelItem, taken.fieldItem):
                if old := item.widget():
                    old.blockSignals(True)
                    old.hide()
                    old.deleteLater()
        known = by_key(values)
        for name, answers in list(questions.items())[:MOST_QUESTIONS]:
            self.fields[name] = self._field(name, answers, text_of(known.get(key(name), "")))
            self._form.addRow(Label(name, wrap=len(name) > 28), self.fields[name])

    def _field(self, name: str, answers: Sequence[str], text: str) -> QWidget:
        answer = partial(self.answered.emit, name)
        if not answers:
            line = QLineEdit(text)
            line.setAccessibleName(name)
            line.textEdited.connect(answer)
            return line
        combo, keys = narrow_combo(name, "", answers), list(map(category_key, answers))
        combo.setPlaceholderText("Choose")
        combo.setCurrentIndex(keys.index(category_key(text)) if category_key(text) in keys else -1)
        combo.textActivated.connect(answer)
        return combo
