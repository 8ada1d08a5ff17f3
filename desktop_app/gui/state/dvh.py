"""How the DVHs are shown, and what is laid over them: a second plan, and the planning system's own."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from desktop_app.engine.dicom.case import Case
from desktop_app.engine.dicom.choices import Choices
from desktop_app.engine.dosimetry.dvh import Curve
from desktop_app.engine.dosimetry.metrics import Metric, default_metrics, parse_metric
from desktop_app.engine.errors import InputError
from desktop_app.engine.findings import Finding, Severity
from desktop_app.engine.progress import Progress
from desktop_app.gui.state.findings import Findings
from desktop_app.gui.state.jobs import JobRunner
from desktop_app.gui.state.patient import PatientState
from desktop_app.gui.state.value import Value
from desktop_app.gui.widgets.dialogs import settings
from desktop_app.plots.dvh_traces import Axes

if TYPE_CHECKING:
    from desktop_app.engine.workflows.dvh import CaseDvhs, LoadedCase

COMPARISON, STORED = "comparison", "stored dvhs"


def parse_metrics(text: str) -> tuple[Metric, ...]:
    """One a line. Raises `InputError` at the first that is no metric."""
    return tuple(dict.fromkeys(parse_metric(line) for line in text.splitlines() if line.strip()))


def _compare(loaded: "LoadedCase", other: Case, own: Choices, progress: Progress) -> "CaseDvhs":
    from desktop_app.engine.workflows.comparison import on_structures
    from desktop_app.engine.workflows.dvh import loaded_dvhs

    alone = on_structures(loaded, other, replace(own, course=None))
    return loaded_dvhs(alone, conformity=True, progress=progress)


def _read_stored(loaded: "LoadedCase", _: Progress) -> dict[int, Curve]:
    from desktop_app.engine.dosimetry.stored import stored_curves

    curves = stored_curves(loaded.case, loaded.structures)
    return {
        place: curves[each.number] for place, each in enumerate(loaded.structures) if each.number in curves
    }


class DvhState:
    def __init__(self, jobs: JobRunner, findings: Findings, patient: PatientState) -> None:
        self._jobs, self._findings, self._patient = jobs, findings, patient
        self.axes: Value[Axes] = Value(Axes())
        self.metrics: Value[tuple[Metric, ...]] = Value(default_metrics())
        with suppress(InputError):
            self.metrics.set(parse_metrics(str(settings().value("metrics", ""))) or self.metrics.value)
        self.other: Value[Case | None] = Value(None)
        self.other_dvhs: Value[CaseDvhs | None] = Value(None)
        self.stored: Value[dict[int, Curve]] = Value({})
        """By the structure's place."""
        self.show_stored: Value[bool] = Value(False)
        patient.selected.watch(lambda _: self.compare(None))
        patient.contents.watch(self._follow)

    def set_axes(self, **changes: Any) -> None:
        self.axes.set(replace(self.axes.value, **changes))

    def set_metrics(self, metrics: tuple[Metric, ...]) -> None:
        settings().setValue("metrics", "\n".join(map(str, metrics)))
        self.metrics.set(metrics or default_metrics())

    def compare(self, other: Case | None) -> None:
        self._jobs.drop(COMPARISON)
        self.other_dvhs.set(None)
        self.other.set(other)
        if other and (loaded := self._patient.contents.value):
            work = partial(_compare, loaded, other, self._patient.choices_for(other))
            self._jobs.submit(
                COMPARISON, "Computing the second plan's DVHs", work, self._compared, self._failed
            )

    def _compared(self, dvhs: "CaseDvhs") -> None:
        self._findings.post(COMPARISON, (each for each in dvhs.findings if each.severity != Severity.INFO))
        self.other_dvhs.set(dvhs)

    def _failed(self, finding: Finding) -> None:
        self.other.set(None)
        if finding.severity == Severity.ERROR:
            self._jobs.failure.emit(finding)

    def _follow(self, loaded: "LoadedCase | None") -> None:
        self._jobs.drop(STORED)
        if self.stored.value:
            self.stored.set({})
        self.compare(self.other.value)
        if loaded and loaded.dose and not loaded.choices.course:
            work = partial(_read_stored, loaded)
            self._jobs.submit(STORED, "Reading the stored DVHs", work, self.stored.set, lambda _: None)
