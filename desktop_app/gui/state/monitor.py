"""The monitor's comparison of the open table with the model in use."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from desktop_app.engine.findings import Finding
from desktop_app.engine.progress import Progress
from desktop_app.gui.state.app import State
from desktop_app.gui.state.value import Value

if TYPE_CHECKING:
    from desktop_app.engine.cohort.table import Table
    from desktop_app.engine.study.model import Model
    from desktop_app.engine.workflows.monitor import Monitoring
    from desktop_app.engine.workflows.train import Training

JOB, UPDATE, FLAG = "monitor", "new version", "monitor's flag"


@dataclass(frozen=True, eq=False)
class Comparison:
    found: "Monitoring"
    table: "Table"
    include: tuple[str, ...]
    obstacle: str
    """To recalibration."""


class MonitorState:
    def __init__(self, state: State) -> None:
        self._state, self._modelling = state, state.modelling
        self._model: Model | None = None
        self.comparison: Value[Comparison | Finding | None] = Value(None)
        """A finding says why there is none."""
        state.modelling.table.watch(lambda _: self.forget())
        state.modelling.model.watch(self._follow)

    def _follow(self, model: "Model | None") -> None:
        """A change of flag alone leaves the comparison standing."""
        old, self._model = self._model, model
        if not (old and model and old.fits is model.fits and old.recipe is model.recipe):
            self.forget()
        findings = []
        if model and model.flag:
            from desktop_app.engine.workflows.model_caveats import flag_finding

            findings.append(flag_finding(model.flag))
        self._state.findings.post(FLAG, findings)

    def forget(self) -> None:
        self._state.jobs.drop(JOB, UPDATE)
        self.comparison.set(None)

    def compare(self, include: tuple[str, ...], date_column: str | None) -> None:
        model, opened, source = self._model, self._modelling.table.value, self._state.case_source()
        if not (model and opened):
            return

        def work(progress: Progress) -> tuple[Comparison, tuple[str, str, dict[str, object]]]:
            from desktop_app.engine.workflows.monitor import monitor
            from desktop_app.engine.workflows.updating import recalibration_obstacle
            from desktop_app.report.monitoring import log_entry

            found = monitor(model, opened.table, include, date_column, source, progress)
            comparison = Comparison(found, opened.table, include, recalibration_obstacle(found))
            return comparison, log_entry(found, opened.table.name, include)

        def done(result: tuple[Comparison, tuple[str, str, dict[str, object]]]) -> None:
            found = result[0].found
            self.comparison.set(result[0])
            self._state.findings.post(JOB, found.findings)
            self._state.record(*result[1])
            if (flagged := found.flagged()) is not found.model:
                self._mark(flagged)

        self.forget()
        self._state.jobs.submit(JOB, "Comparing with the cohort", work, done, self.comparison.set)

    def lift_flag(self) -> None:
        if self._model:
            self._mark(replace(self._model, flag=None))

    def _mark(self, model: "Model") -> None:
        """A study's library keeps the flag by itself. A model that came from a file has it written there."""
        path = self._modelling.file_of(self._model) if self._model else None
        self._modelling.model.set(model)
        if path is None:
            return

        def write(_: Progress) -> None:
            from desktop_app.engine.workflows.updating import store_flag

            store_flag(model, path)

        def stored(_: None) -> None:
            if self._model is model:
                self._modelling.use_saved(model, path)

        self._state.jobs.submit(key := f"flag {path}", f"Marking {path.name}", write, stored)
        self._state.jobs.running[key].writes = True

    def new_version(self, retrained: bool, done: Callable[["Training"], object]) -> None:
        """`done` gets it before it is in use."""
        comparison, model, source = self.comparison.value, self._model, self._state.case_source()
        if not (isinstance(comparison, Comparison) and model):
            return

        def work(progress: Progress) -> "Training":
            from desktop_app.engine.workflows.train import Training
            from desktop_app.engine.workflows.updating import recalibrate, retrain

            if retrained:
                return retrain(model, comparison.table, comparison.include, source, progress)
            new = recalibrate(comparison.found, progress)
            return Training(new, new.findings)

        self._state.jobs.submit(UPDATE, "Retraining" if retrained else "Recalibrating", work, done)
