"""The open table, and the model in use."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from desktop_app.engine.findings import Finding, Severity
from desktop_app.engine.progress import Progress
from desktop_app.gui.state.findings import Findings
from desktop_app.gui.state.jobs import JobRunner
from desktop_app.gui.state.value import Value

if TYPE_CHECKING:
    from desktop_app.engine.cohort.reading import Reading
    from desktop_app.engine.cohort.table import Table
    from desktop_app.engine.study.model import Model


@dataclass(frozen=True, eq=False)
class OpenTable:
    path: Path
    table: "Table"

    @property
    def reading(self) -> "Reading":
        """The user's answers about this file. The table already follows them."""
        return self.table.reading

    def id_column(self, model: "Model | None") -> str | None:
        return self.table.id_column(model.recipe.id if model else None)


class ModellingState:
    def __init__(self, jobs: JobRunner, findings: Findings) -> None:
        self._jobs, self._findings = jobs, findings
        self.table: Value[OpenTable | None] = Value(None)
        self.model: Value[Model | None] = Value(None)
        self.unread: Value[Path | None] = Value(None)
        """A table that could not be read, and may be with other settings."""
        self._on_disk: tuple[Model | None, Path | None] = (None, None)
        self.table.watch(lambda opened: findings.post("table", opened.table.findings if opened else ()))
        self.model.watch(lambda model: findings.post("model", model.findings if model else ()))

    @property
    def unsaved(self) -> bool:
        return self.model.value is not None and self.model.value is not self._on_disk[0]

    def file_of(self, model: "Model") -> Path | None:
        """None for one that is unsaved, or kept in a study."""
        return self._on_disk[1] if model is self._on_disk[0] else None

    def open_table(self, path: Path, reading: "Reading | None" = None) -> None:
        def read(progress: Progress) -> OpenTable:
            from desktop_app.engine.cohort.table_file import read_table

            return OpenTable(path.absolute(), read_table(path, reading, progress))

        def failed(finding: Finding) -> None:
            if finding.severity is Severity.ERROR:
                self.unread.set(path.absolute())
                self._jobs.failure.emit(finding)

        self._jobs.submit("open table", f"Opening {path.name}", read, self.use_table, failed)

    def use_table(self, opened: OpenTable) -> None:
        self._jobs.drop("open table")
        self.unread.set(None)
        self.table.set(opened)

    def open_model(self, path: Path) -> None:
        def read(_: Progress) -> "Model":
            from desktop_app.engine.study.model_file import load_model

            return load_model(path)

        self._jobs.submit(
            "open model", f"Opening {path.name}", read, lambda model: self.use_saved(model, path)
        )

    def use_saved(self, model: "Model", path: Path | None = None) -> None:
        self._on_disk = model, path
        self.model.set(model)

    def save(self, model: "Model", path: Path) -> None:
        def write() -> None:
            from desktop_app.engine.study.model_file import save_model

            save_model(model, path)
            if model is self.model.value or not self.model.value or self.unsaved:
                self._on_disk = model, path

        self._jobs.save(path, write)
