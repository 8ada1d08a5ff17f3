"""A table joined to the cases by patient id, to be looked at."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from desktop_app.engine.cohort.explore.matching import Matching, match
from desktop_app.engine.cohort.numbers import natural
from desktop_app.engine.cohort.table import Table
from desktop_app.engine.cohort.variables import Described, Variable, describe
from desktop_app.engine.dosimetry.dvh import Dvh
from desktop_app.engine.findings import Finding
from desktop_app.engine.progress import SILENT, Progress
from desktop_app.engine.spatial.names import expanded
from desktop_app.engine.spelling import key
from desktop_app.engine.workflows.case_values import CaseSource, Wanted

CASES = "Cases"


@dataclass(frozen=True, eq=False)
class Joined:
    table: Table
    variables: Sequence[Variable]
    """The table's columns, and after them the dose metrics."""
    id_column: str | None
    ids: Sequence[str]
    source: CaseSource
    structures: Sequence[str]
    matching: Matching | None
    """None without a table, its id column or any case."""
    synthetic: bool
    reasons: Mapping[tuple[int, str], str] = field(default_factory=dict)
    """By row and dose metric, why it has no value."""
    findings: Sequence[Finding] = ()
    _latest: dict[str, tuple[dict[str, Dvh], list[Finding]]] = field(default_factory=dict)
    _maps: dict[str, dict[str, np.ndarray]] = field(default_factory=dict)

    @property
    def doses(self) -> Sequence[Variable]:
        return self.variables[len(self.table.header) :]

    @property
    def after_id(self) -> int:
        """The place of the column that follows the id."""
        return list(self.table.header).index(self.id_column) + 1 if self.id_column else 0

    def dvhs(self, structure: str, progress: Progress = SILENT) -> tuple[dict[str, Dvh], list[Finding]]:
        """Every patient's. Those of the latest structure are kept, since a filter does not change them."""
        if not (found := self._latest.get(structure)):
            found = self.source.dvhs(structure, self.ids, progress)
            self._latest.clear()
            self._latest[structure] = found
        return found

    def maps(self, block: str, progress: Progress = SILENT) -> dict[str, np.ndarray]:
        """The cells of every patient's dose-surface map, by the key of the id. The latest are kept."""
        if block not in self._maps:
            names = expanded((block,))
            measured = self.source.measure(Wanted.among(names, {}), self.ids, progress)[0]
            cells = {
                id_: np.array([one.readings[n].value for n in names], float) for id_, one in measured.items()
            }
            self._maps.clear()
            self._maps[block] = {id_: each for id_, each in cells.items() if not np.isnan(each).all()}
        return self._maps[block]

    def with_doses(
        self, names: Iterable[str], aliases: Mapping[str, Iterable[str]], progress: Progress = SILENT
    ) -> "Joined":
        """With exactly these dose metrics. Those that it has already are not computed again."""
        names = [name for name in dict.fromkeys(names) if name not in self.table]
        doses, reasons = {each.name: each for each in self.doses}, dict(self.reasons)
        wanted, findings = Wanted.among((name for name in names if name not in doses), aliases), self.findings
        if wanted.metrics:
            measured, findings = self.source.measure(wanted, self.ids, progress)
            for name in wanted.metrics:
                values = np.full(len(self.ids), np.nan)
                for row, id_ in enumerate(self.ids):
                    reading = own.readings[name] if (own := measured.get(key(id_))) else None
                    if reading and reading.value is not None:
                        values[row] = reading.value
                    else:
                        why = reading.findings[0].cause if reading and reading.findings else ""
                        reasons[row, name] = why or "The patient has no case, or no one course."
                doses[name] = Variable.of_numbers(name, values)
        variables = [
            *self.variables[: len(self.table.header)],
            *(doses[name] for name in names if name in doses),
        ]
        return replace(self, variables=variables, reasons=reasons, findings=findings)


def join(
    described: Described | None, id_column: str | None, source: CaseSource, synthetic: bool
) -> Joined | None:
    """With no table, the rows are the patients who have cases. `synthetic` says whether any case is."""
    patients, matching = source.patients(), None
    if described is None:
        ids = sorted(filter(None, patients), key=natural)
        if not ids:
            return None
        described, id_column = (
            describe(Table(CASES, ["Patient"], [[id_] for id_ in ids], range(1, len(ids) + 1))),
            "Patient",
        )
    elif id_column and patients:
        matching = match(described.table.column(id_column).texts(), described.table.lines, patients)
    table = described.table
    synthetic = table.synthetic or (synthetic and (matching.matched > 0 if matching else table.name == CASES))
    ids, structures = table.ids(id_column), source.structures()
    return Joined(table, described.variables, id_column, ids, source, structures, matching, synthetic)
