"""The open study's models, and which of them is in use."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from desktop_app.engine.study import documents
from desktop_app.engine.study.database import Study
from desktop_app.engine.study.library_entry import IN_USE, Entry, entries
from desktop_app.gui.state.modelling import ModellingState
from desktop_app.gui.state.study_file import StudyFile
from desktop_app.gui.state.value import Value

if TYPE_CHECKING:
    from types import ModuleType

    from desktop_app.engine.study.model import Model


def _library() -> "ModuleType":
    from desktop_app.engine.study import library

    return library


def _remember(study: Study, entry: Entry) -> None:
    if study.writable:
        documents.store(study, IN_USE, entry.id)


class LibraryState:
    def __init__(self, file: StudyFile, modelling: ModellingState) -> None:
        self._file, self._modelling = file, modelling
        self.entries: Value[list[Entry]] = Value([])
        self.entry: Value[Entry | None] = Value(None)
        """That of the model in use."""
        self._known: tuple[Model, Entry] | None = None
        self._next = "", "Trained."
        modelling.model.watch(self._find)

    def show(self, listed: list[Entry], in_use: int | None) -> None:
        """A study has opened. A model that is not yet saved stays in use, and starts an empty library."""
        self.entries.set(listed)
        last = next((entry for entry in listed if entry.id == in_use), None)
        if last and not self._modelling.unsaved:
            self.use(last)
        else:
            self._find(self._modelling.model.value, adding=not listed)

    def forget(self, keep_model: bool) -> None:
        """The study has closed."""
        if self.entry.value and not keep_model:
            self._modelling.model.set(None)
        self._known = None
        self.entry.set(None)
        self.entries.set([])

    def _find(self, model: "Model | None", adding: bool = True) -> None:
        """A model that was just trained, updated or flagged is kept. One from a file is only looked up."""
        if self._known and self._known[0] is model:
            self.entry.set(self._known[1])
            return
        self.entry.set(None)
        if model is None:
            return
        keep, (name, note) = adding and self._modelling.unsaved and self._file.writable, self._next

        def work(study: Study) -> Entry | None:
            library = _library()
            entry: Entry | None = library.entry_of(study, model)
            if keep and entry and library.load(study, entry).flag != model.flag:
                library.store_flag(study, entry, model)
            if keep and not entry:
                entry = library.add(study, model, name, note)
            if entry:
                _remember(study, entry)
            return entry

        def found(entry: Entry | None) -> None:
            if entry and model is self._modelling.model.value:
                self._start((model, entry))

        self._change("Looking in the library", work, found)

    def _change(
        self, title: str, work: Callable[[Study], Entry | None], done: Callable[..., object] = lambda _: None
    ) -> None:
        def changed(result: tuple[Entry | None, list[Entry]]) -> None:
            self.entries.set(result[1])
            if self._known and self.entry.value:
                self._start((self._known[0], next(e for e in result[1] if e.id == self._known[1].id)))
            done(result[0])

        self._file.queue(title, lambda study: (work(study), entries(study)), changed)

    def _start(self, known: tuple["Model", Entry]) -> None:
        self._known = known
        self._modelling.use_saved(known[0])
        if known[1] != self.entry.value:
            self.entry.set(known[1])

    def add_version(self, model: "Model", note: str) -> None:
        """Start using a model as the next version of the one in use."""
        usual, self._next = self._next, (self.entry.value.name if self.entry.value else "", note)
        self._modelling.model.set(model)
        self._next = usual

    def use(self, entry: Entry) -> None:
        def work(study: Study) -> tuple["Model", Entry]:
            model = _library().load(study, entry)
            if documents.fetch(study, IN_USE) != entry.id:
                _remember(study, entry)
            return model, next(each for each in entries(study) if each.id == entry.id)

        self._file.queue(f"Opening {entry.title}", work, self._start)

    def approve(self, entry: Entry, threshold: float | None, action: str) -> None:
        self._change("Approving", lambda study: _library().approve(study, entry, threshold, action), self.use)

    def retire(self, entry: Entry) -> None:
        self._change("Retiring", lambda study: _library().retire(study, entry))

    def import_file(self, path: Path) -> None:
        def work(study: Study) -> Entry:
            from desktop_app.engine.study.model_file import load_model

            entry: Entry = _library().add(study, load_model(path), note=f"Imported from {path.name}.")
            return entry

        self._change(f"Importing {path.name}", work)

    def export(self, entry: Entry, path: Path) -> None:
        self._file.queue(
            f"Saving {path.name}",
            lambda study: _library().export(study, entry, path),
            lambda _: self._file.jobs.saved.emit(path),
        )
