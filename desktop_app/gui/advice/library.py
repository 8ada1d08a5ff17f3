"""The list of all published models, in which they are added, confirmed and validated."""

from collections.abc import Callable

from PySide6.QtWidgets import QCheckBox, QLineEdit, QMessageBox, QWidget

from desktop_app.engine.advice.published import PublishedModel
from desktop_app.engine.advice.shelf import Shelf, add_model, confirm, remove_model
from desktop_app.engine.errors import InputError
from desktop_app.gui.advice.model_form import ModelForm
from desktop_app.gui.advice.parts import cautions
from desktop_app.gui.advice.state import AdviceState
from desktop_app.gui.widgets.boxes import button, column, row, scrolling
from desktop_app.gui.widgets.forms import Form
from desktop_app.gui.widgets.table import Table
from desktop_app.gui.widgets.text import Label
from desktop_app.report.published import shelf_rows


def _described(model: PublishedModel) -> str:
    return "\n\n".join(f"{name}: {fact}" for name, fact in model.facts().items())


def keep_model(advice: AdviceState, model: PublishedModel, replacing: PublishedModel | None = None) -> None:
    add_model(model, replacing)
    advice.app.record("advice", f"Saved the published model '{model.name}'", model.model_dump(mode="json"))
    advice.read_shelf()


class ConfirmForm(Form):
    def __init__(self, parent: QWidget, advice: AdviceState, model: PublishedModel) -> None:
        about = (
            "A physicist checks each model against its source once. Any later change to it needs a new check."
        )
        super().__init__(parent, "Confirm a published model", about, self._confirm)
        self._advice, self._model = advice, model
        self.name = QLineEdit(placeholderText="Your name")
        self.name.setAccessibleName("Your name")
        self.checked = QCheckBox(
            "I have checked the parameters, the contour and the endpoint against the source"
        )
        note = Label(f"▲ {model.note}" * bool(model.note), "note")
        self.body.addLayout(
            column(
                Label(model.name, "heading"), Label(_described(model)), note, None, self.checked, self.name
            )
        )
        self.resize(680, 480)

    def _confirm(self) -> None:
        model = self._model
        if not self.checked.isChecked():
            raise InputError(model.name, "It has not been checked.", "Tick the box once it has.")
        record = confirm(model, self.name.text())
        self._advice.app.record(
            "advice", f"{model.name}: {record}", {"fingerprint": model.fingerprint, **model.facts()}
        )
        self._advice.read_shelf()


class Library(Form):
    def __init__(
        self, parent: QWidget, advice: AdviceState, validate: Callable[[PublishedModel], object]
    ) -> None:
        super().__init__(parent, "Library of published models")
        self._advice, self._shelf = advice, advice.shelf.value
        self.table = Table(advice.app.jobs, "Library of published models")
        self.table.setSelectionMode(Table.SelectionMode.SingleSelection)
        self.table.selectionModel().selectionChanged.connect(self._describe)
        self.standing, self.facts, self.faults = Label(), Label(), Label(role="note")
        self.add = button("&Add…", lambda: self._edit(None))
        self.edit = button("&Edit…", lambda: self._edit(self._chosen()))
        self.remove = button("&Remove", self._remove)
        self.confirm = button(
            "Con&firm…",
            lambda: ConfirmForm(self, advice, model).open() if (model := self._chosen()) else None,
        )
        self.validate = button(
            "&Validate on the cohort…", lambda: (model := self._chosen()) and validate(model)
        )
        details = scrolling(column(self.standing, self.facts, None))
        details.setFixedWidth(380)
        self.body.addLayout(row(self.table, details, growing=[self.table]))
        self.body.addWidget(self.faults)
        self.body.addLayout(row(self.add, self.edit, self.remove, None, self.confirm, self.validate))
        self.resize(1160, 600)
        advice.app.jobs.changed.connect(self._follow)
        self._fill(self._shelf)
        advice.read_shelf()

    def _follow(self) -> None:
        if self._advice.shelf.value is not self._shelf:
            self._fill(self._advice.shelf.value)

    def _fill(self, shelf: Shelf | None) -> None:
        before, self._shelf = self._chosen(), shelf
        if shelf:
            self.table.put(shelf_rows(shelf))
            self.faults.say(cautions(shelf.findings))
            at = shelf.models.index(before) if before in shelf.models else 0
            self.table.selectRow(self.table.content.order.index(at))
        self._describe()

    def _chosen(self) -> PublishedModel | None:
        rows = self.table.selected_rows()
        return self._shelf.models[rows[0]] if rows and self._shelf else None

    def _own(self, model: PublishedModel | None) -> bool:
        return bool(model and self._shelf and model.name in self._shelf.own)

    def _describe(self) -> None:
        model, shelf = self._chosen(), self._shelf
        self.edit.setText("&Edit…" if self._own(model) else "&Edit a copy…")
        self.remove.setEnabled(self._own(model))
        self.validate.setEnabled(bool(model and not model.is_rate))
        for each in (self.edit, self.confirm):
            each.setEnabled(model is not None)
        self.facts.setText(_described(model) if model else "Choose a model.")
        self.standing.say(
            shelf.standing(model) if model and shelf else "",
            "good" if model and shelf and shelf.confirmed(model) else "note",
        )

    def _edit(self, start: PublishedModel | None) -> None:
        replacing = start if self._own(start) else None
        if start and not replacing:
            start = start.model_copy(update={"name": f"{start.name} (copy)"})
        ModelForm(self, start, lambda model: keep_model(self._advice, model, replacing)).open()

    def _remove(self) -> None:
        model, question = self._chosen(), "Remove the chosen model from this computer?"
        if model and QMessageBox.question(self, "Isodrift", question) == QMessageBox.StandardButton.Yes:
            if self.attempt(lambda: remove_model(model)):
                self._advice.app.record(
                    "advice", f"Removed the published model '{model.name}'", model.model_dump(mode="json")
                )
            self._advice.read_shelf()
