"""The constraint set in use. It is kept between runs, so that edits are not lost if they are not saved."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from desktop_app.engine.dosimetry.constraints import (
    Constraint,
    ConstraintSet,
    read_constraints,
    save_constraints,
)
from desktop_app.engine.errors import InputError
from desktop_app.gui.state.jobs import JobRunner
from desktop_app.gui.state.value import Value
from desktop_app.gui.widgets.dialogs import settings

EMPTY = ConstraintSet("Untitled", ())
_KEPT = TypeAdapter(tuple[ConstraintSet, bool])


class ConstraintState:
    def __init__(self, jobs: JobRunner) -> None:
        self._jobs = jobs
        self.current: Value[ConstraintSet] = Value(EMPTY)
        self.unsaved = False
        self._saving: dict[Path, ConstraintSet] = {}
        with suppress(ValidationError, InputError):
            self.use(*_KEPT.validate_json(str(settings().value("constraints", ""))))
        jobs.saved.connect(self._saved)

    def use(self, constraints: ConstraintSet, unsaved: bool = False) -> None:
        self.unsaved = unsaved and bool(constraints.constraints)
        settings().setValue("constraints", _KEPT.dump_json((constraints, unsaved)).decode())
        self.current.set(constraints)

    def edit(self, constraints: list[Constraint]) -> None:
        self.use(replace(self.current.value, constraints=tuple(constraints)), unsaved=True)

    def open(self, path: Path) -> None:
        self._jobs.submit("constraints", f"Opening {path.name}", lambda _: read_constraints(path), self.use)

    def save(self, path: Path) -> None:
        named = self._saving[path] = replace(self.current.value, name=path.stem)
        self._jobs.save(path, partial(save_constraints, path, named))

    def _saved(self, path: Path) -> None:
        named = self._saving.pop(path, None)
        if named and named.constraints == self.current.value.constraints:
            self.use(named)
