"""The training table: the table's columns and dose metrics, by default under pseudonyms."""

import hmac
import secrets
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from desktop_app.engine.cohort.column import Column, UnclearError
from desktop_app.engine.cohort.identifiers import why_identifying
from desktop_app.engine.cohort.table import SYNTHETIC_COLUMN, Table
from desktop_app.engine.dosimetry.metrics import Metric, parse_metric
from desktop_app.engine.errors import InputError
from desktop_app.engine.findings import Finding, info, warning
from desktop_app.engine.progress import SILENT, Progress
from desktop_app.engine.spatial.names import expanded, split_computed
from desktop_app.engine.spelling import counted, key, listed
from desktop_app.engine.study import log
from desktop_app.engine.study.database import Study
from desktop_app.engine.workflows.case_values import CaseSource, Wanted

Cell = str | float | None
USUAL_METRICS = ("Volume[cc]", "Mean[Gy]")
MOST_STRUCTURES = 30
"""A metric with no structure is taken for this many, the commonest, if half of the patients have them."""
MOST_SHIFT_DAYS = 182


def secret_of(study: Study | None) -> str:
    """With no study there is nowhere to keep one, so each export has pseudonyms of its own."""
    if study is None:
        return secrets.token_hex(32)
    with study.reading() as db:
        return str(db.execute("SELECT pseudonyms FROM secret").fetchone()[0])


def _disguise(secret: str, patient: str) -> tuple[str, int]:
    """A pseudonym, and the days by which all of the patient's dates move.

    Neither can be undone without the secret.
    """
    digest = hmac.digest(secret.encode(), patient.encode(), "sha256")
    days = int.from_bytes(digest[8:12]) % MOST_SHIFT_DAYS + 1
    return f"P{digest[:6].hex().upper()}", days if digest[12] % 2 else -days


@dataclass(frozen=True)
class Export:
    rows: list[list[Cell]]
    """The header first."""
    key_rows: list[list[Cell]]
    """Each pseudonym with its id and its shift of dates."""
    findings: list[Finding]
    """They may name patients."""
    pseudonyms: bool


def _ids(table: Table | None, source: CaseSource) -> list[str]:
    return table.ids(table.id_column()) if table else source.patients()


def identifying_columns(table: Table, source: CaseSource, progress: Progress = SILENT) -> dict[str, str]:
    """Why each could identify a patient, by its name. The id column is not among them."""
    patients, id_column = [key(id_) for id_ in _ids(table, source)], table.id_column()
    names = [case.patient_name for case, _ in source.courses(patients)[0].values()]
    known = frozenset(
        [id_ for id_ in patients if len(id_) > 3]
        + [key(" ".join(order)) for name in names for order in (name.split(), name.split()[::-1]) if name]
    )
    columns = zip(progress.over(table.header, "looking for identifiers"), table.columns(), strict=True)
    reasons = {
        name: why_identifying(column, patients, known) for name, column in columns if name != id_column
    }
    return {name: reason for name, reason in reasons.items() if reason}


def _cells(column: Column, shifts: Sequence[int]) -> Iterable[Cell]:
    """What cannot be read stays as it was typed."""
    try:
        if column.kind == "date":
            days = column.dates() + np.array(shifts, "timedelta64[D]")
            return [None if day == "NaT" else day for day in days.astype(str).tolist()]
        cells = column.categories() if column.kind == "text" else column.values()
    except UnclearError:
        cells = column.texts()
    return [
        (cell or None)
        if isinstance(cell, str)
        else int(cell)
        if cell.is_integer() and abs(cell) < 1e15
        else cell
        for cell in cells
    ]


def split_metrics(metrics: Sequence[str]) -> tuple[list[str], list[Metric]]:
    """Those that name a structure, and those that do not. Raises `InputError` for one that is neither."""
    metrics = expanded(tuple(metrics))
    named = [" ".join(text.split()) for text in metrics if split_computed(text)]
    return named, [parse_metric(text) for text in metrics if not split_computed(text)]


def _dose_columns(
    source: CaseSource, metrics: Sequence[str], ids: Sequence[str], progress: Progress
) -> tuple[dict[str, list[Cell]], bool, list[Finding]]:
    """The columns, whether any case is synthetic, and the findings."""
    named, bare = split_metrics(metrics)
    common = source.structures()[:MOST_STRUCTURES] if bare else []
    wanted = Wanted.among([*named, *(f"{name} {metric}" for name in common for metric in bare)], {})
    measured, findings = source.measure(wanted, ids, progress)
    columns: dict[str, list[Cell]] = {}
    for name in wanted.metrics:
        lacking = [case for case in measured.values() if case.readings[name].value is None]
        if name not in named and 2 * len(lacking) >= len(measured):
            continue
        if lacking:
            reason = lacking[0].readings[name].findings[0]
            cause = f"It cannot be computed for {listed(case.patient for case in lacking)}. {reason.cause}"
            if len(lacking) == len(measured):
                raise InputError(name, cause, reason.remedy)
            findings.append(warning(name, cause, reason.remedy))
        values = (case.readings[name].value if (case := measured.get(key(id_))) else None for id_ in ids)
        columns[name] = [None if value is None else float(f"{value:.6g}") for value in values]
    if without := [id_ for id_ in dict.fromkeys(ids) if key(id_) not in measured]:
        cause = (
            f"There is no course, and so no dose, for {counted(len(without), 'patient')}: {listed(without)}."
        )
        findings.append(warning("Cases", cause))
    return columns, any(case.synthetic for case in measured.values()), findings


def training_export(
    table: Table | None,
    source: CaseSource,
    metrics: Sequence[str],
    secret: str | None,
    keep: Collection[str] = (),
    progress: Progress = SILENT,
) -> Export:
    """A row for each of the table's, or else for each patient. With no `secret`, nothing is hidden.

    `metrics` are `<structure> <metric>`, or a metric alone. `keep` names columns to export although they look
    identifying.
    """
    ids = _ids(table, source)
    if not ids:
        raise InputError("Export", "There are no patients.", "Import DICOM or a table first.")
    if not source.patients() and (dose := next(filter(split_computed, metrics), None)):
        raise InputError(dose, "There are no cases to compute it from.", "Import the patients' DICOM first.")
    doses, synthetic, findings = (
        _dose_columns(source, metrics, ids, progress.part(0, 0.6)) if source.patients() else ({}, False, [])
    )
    disguises = [_disguise(secret, key(id_)) if secret else (id_, 0) for id_ in ids]
    id_column = table and table.id_column()
    columns: list[tuple[str, Iterable[Cell]]] = [(id_column or "patient", [name for name, _ in disguises])]
    if table:
        kept = {table.column(name).name for name in keep}
        hidden = identifying_columns(table, source, progress.part(0.6, 0.8)) if secret else {}
        hidden = {name: reason for name, reason in hidden.items() if name not in kept}
        findings += [info(name, f"It is left out: {reason}.") for name, reason in hidden.items()]
        shifts, computed = [days for _, days in disguises], set(map(key, doses))
        for name, column in zip(
            progress.part(0.8, 1).over(table.header, "writing"), table.columns(), strict=True
        ):
            if name != id_column and name not in hidden:
                columns.append((name + " (table)" * (key(name) in computed), _cells(column, shifts)))
    if synthetic and not (table and SYNTHETIC_COLUMN in table):
        columns.append((SYNTHETIC_COLUMN, ["yes"] * len(ids)))
    header, cells = zip(*columns, *doses.items(), strict=True)
    rows = list(map(list, zip(*cells, strict=True)))
    if secret:  # The order of a table may be that of its ids.
        rows.sort(key=lambda row: row[0])
    key_rows = sorted(
        {name: [name, id_, days] for (name, days), id_ in zip(disguises, ids, strict=True)}.items()
    )
    return Export(
        [list(header), *rows],
        [["pseudonym", "patient", "days added to dates"], *(row for _, row in key_rows)],  # type: ignore[list-item]
        findings,
        secret is not None,
    )


def record_export(study: Study, export: Export, path: Path | None, key_path: Path | None = None) -> None:
    how = "under pseudonyms" if export.pseudonyms else "with identifiers"
    inputs = {"file": path, "key file": key_path, "columns": export.rows[0]}
    log.record(study, "export", f"Exported {counted(len(export.rows) - 1, 'row')} {how}.", inputs)
