"""What the DVH dock shows, worked out from the engine's results. There are no widgets here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from desktop_app.engine.dosimetry.dvh import Curve, Dvh
from desktop_app.engine.dosimetry.metrics import Kind, Metric, Reading
from desktop_app.engine.errors import InputError
from desktop_app.engine.findings import Finding, Severity
from desktop_app.plots.dvh_traces import Axes, Origin, Plot, Trace
from desktop_app.plots.style import CAUTION, legible
from desktop_app.report.spreadsheet import Cell

if TYPE_CHECKING:
    from desktop_app.engine.workflows.dvh import CaseDvhs, StructureDvh

STORED_NAME = "Planning system"


@dataclass(frozen=True)
class Entry:
    """One structure under one dose: a row of the table and a curve of the chart."""

    place: int
    origin: Origin
    dose_name: str
    structure: "StructureDvh"


def entries(
    shown: "CaseDvhs", shown_name: str, other: "CaseDvhs | None", other_name: str, stored: Mapping[int, Curve]
) -> list[Entry]:
    found = []
    for place, structure in enumerate(shown.structures):
        found.append(Entry(place, Origin.SHOWN, shown_name, structure))
        if other:
            found.append(Entry(place, Origin.COMPARED, other_name, other.structures[place]))
        if structure.dvh and (curve := stored.get(place)):
            ours = structure.dvh
            theirs = Dvh(ours.structure, curve, ours.peak_gy, ours.fractions, ours.prescription_gy)
            copy = replace(structure, volume_cc=curve.volume_cc, dvh=theirs, findings=())
            found.append(Entry(place, Origin.STORED, STORED_NAME, copy))
    return sorted(found, key=lambda entry: entry.structure.volume_cc is None)


def reason(findings: Sequence[Finding]) -> str:
    """Why a value is withheld: the last finding that is more than a note, which is the most specific."""
    serious = [finding for finding in findings if finding.severity != Severity.INFO]
    return f"{serious[-1].cause} {serious[-1].remedy}".rstrip() if serious else ""


@dataclass
class Sheet:
    """Doses are in the basis of the axes, except for a metric that names its own."""

    entries: Sequence[Entry]
    axes: Axes
    caption: str
    unconverted: list[Finding] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._several = any(entry.origin is not Origin.SHOWN for entry in self.entries)
        self._converted = [self._convert(entry.structure.dvh) for entry in self.entries]

    def _convert(self, dvh: Dvh | None) -> Dvh | None:
        try:
            return dvh and dvh.in_basis(self.axes.basis)
        except InputError as problem:
            self.unconverted.append(problem.finding)
            return None

    def plot(self) -> Plot:
        drawn = [(entry, dvh) for entry, dvh in zip(self.entries, self._converted, strict=True) if dvh]
        traces = [
            Trace(
                entry.place,
                entry.structure.name + f", {entry.dose_name}" * self._several,
                legible(entry.structure.colour),
                entry.origin,
                dvh.curve,
                dvh.upper,
            )
            for entry, dvh in drawn
        ]
        # Two plans share a relative axis only if they share a prescription.
        prescriptions_gy = {dvh.prescription_gy for _, dvh in drawn}
        shared_gy = prescriptions_gy.pop() if len(prescriptions_gy) == 1 else None
        axes = replace(self.axes, dose_in_percent=self.axes.dose_in_percent and shared_gy is not None)
        return Plot(traces, axes, shared_gy, self.caption)

    def table(self, metrics: Sequence[Metric]) -> "MetricTable":
        metrics = [
            metric if metric.basis or metric.kind == Kind.VOLUME else replace(metric, basis=self.axes.basis)
            for metric in metrics
        ]
        names = ["Structure", *["Dose"] * self._several]
        table = MetricTable([*names, *map(str, metrics), "Notes"])
        for row, (entry, dvh) in enumerate(zip(self.entries, self._converted, strict=True)):
            structure = entry.structure
            converted = replace(structure, dvh=dvh) if dvh else structure
            readings: list[Reading] = [
                (converted if metric.basis == self.axes.basis else structure).reading(metric)
                for metric in metrics
            ]
            for column, reading in enumerate(readings, len(names)):
                if reading.findings:
                    table.tips[row, column] = "\n".join(map(str, reading.findings))
                    table.colours[row, column] = CAUTION
            withheld = [finding for reading in readings for finding in reading.findings]
            note = reason(structure.findings) or reason(withheld[::-1])
            labels = [structure.name, entry.dose_name][: len(names)]
            marked = ". ".join(filter(None, [self.caption, note]))
            table.rows.append([*labels, *(reading.value for reading in readings), marked])
            table.swatches[row] = legible(structure.colour)
        return table


@dataclass(frozen=True)
class MetricTable:
    header: list[str]
    rows: list[list[Cell]] = field(default_factory=list)
    tips: dict[tuple[int, int], str] = field(default_factory=dict)
    colours: dict[tuple[int, int], str] = field(default_factory=dict)
    swatches: dict[int, str] = field(default_factory=dict)
