"""The commands that fill a study and export its table."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from desktop_app.cli.output import Format, FormatOption, finish, print_results, terminal_progress
from desktop_app.engine.errors import InputError
from desktop_app.engine.files import STUDY_SUFFIX, TABLE_SUFFIXES
from desktop_app.engine.findings import Finding, info
from desktop_app.engine.spelling import counted, listed
from desktop_app.engine.study.course_rule import RULE_DOCUMENT, Plans, Rule
from desktop_app.report.spreadsheet import Cell, save_rows

if TYPE_CHECKING:
    from desktop_app.engine.cohort.table import Table
    from desktop_app.engine.study.outcomes import StoredTable

commands = typer.Typer()

StudyArgument = Annotated[
    Path, typer.Argument(metavar="STUDY", exists=True, dir_okay=False, help="An .isostudy file.")
]
StudyOption = Annotated[
    Path | None,
    typer.Option("--study", exists=True, dir_okay=False, help="Record this in the log of an .isostudy file."),
]


def record(study: Path | None, kind: str, summary: str, inputs: Mapping[str, object]) -> None:
    if study:
        from desktop_app.engine.study import log
        from desktop_app.engine.study.database import open_study

        log.record(open_study(study), kind, summary, inputs)


def _option(*names: str, text: str, **more: Any) -> Any:
    return typer.Option(*names, help=text, show_default=False, **more)


def refuse_to_replace(out: Path | None, *inputs: Path | None) -> None:
    if out and (
        out.suffix.lower() == STUDY_SUFFIX or out.resolve() in (one.resolve() for one in inputs if one)
    ):
        raise typer.BadParameter(f"That would replace {out}.")


def print_rows(form: Format, rows: Sequence[Sequence[Cell]]) -> None:
    """The header first. It gives the keys of the JSON."""
    print_results(form, [dict(zip(rows[0], row, strict=True)) for row in rows[1:]], rows)


@commands.command("import")
def import_(
    path: Annotated[
        Path, typer.Argument(metavar="STUDY", help="An .isostudy file. It is made if it is new.")
    ],
    sources: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[PATH]...", exists=True, help="DICOM folders or archives, and a table."),
    ] = None,
    table: Annotated[Path | None, _option(exists=True, dir_okay=False, text="The table of patients.")] = None,
    id_column: Annotated[
        str | None, _option("--id", metavar="COLUMN", text="Its column of patient ids.")
    ] = None,
    sheet: Annotated[str | None, _option(text="Its sheet, if not the largest.")] = None,
    prescription: Annotated[
        str | None, _option(metavar="COLUMN", text="Its column of total doses, to check each course against.")
    ] = None,
    plans: Annotated[Plans | None, _option(case_sensitive=False, text="The course of several plans.")] = None,
    eqd2: Annotated[
        float | None, _option(min=0.1, max=50, metavar="GY", text="Sum them in EQD2 with this alpha/beta.")
    ] = None,
    outside_zero: Annotated[
        bool | None, _option("--outside-zero/--outside-unknown", text="Count dose outside the grid as 0 Gy.")
    ] = None,
    remove: Annotated[list[str] | None, _option(metavar="ID", text="Remove this patient first.")] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Import DICOM and a table into a study. With no PATH or option, resume and look for changes."""
    from desktop_app.engine.study import documents
    from desktop_app.engine.study.database import create_study, open_study
    from desktop_app.engine.study.outcomes import fetch_table, store_table
    from desktop_app.engine.workflows.studies import choosing, review
    from desktop_app.engine.workflows.studies.importing import finish_pending, import_folders
    from desktop_app.report.study_rows import patient_document, patient_rows

    tables = [one for one in sources or () if one.is_file() and one.suffix.lower() in TABLE_SUFFIXES]
    folders = [one for one in sources or () if one not in tables]
    tables += [table] if table else []
    for wrong, why in (
        (path.suffix.lower() != STUDY_SUFFIX, f"The study comes first, and its name ends in {STUDY_SUFFIX}."),
        (not (path.exists() or folders or tables), f"There is no study {path}, and nothing to make it from."),
        (len(tables) > 1, "A study has one table."),
        ((id_column or sheet) and not tables, "--id and --sheet need the table."),
        (eqd2 and plans not in (Plans.SUM, Plans.APPROVED), "--eqd2 needs --plans sum or --plans approved."),
    ):
        if wrong:
            raise typer.BadParameter(why)
    findings: list[Finding] = []
    with (
        terminal_progress() as progress,
        open_study(path, True) if path.exists() else create_study(path) as study,
    ):
        stored = fetch_table(study)
        read = (
            _read_table(tables[0], stored, id_column, sheet) if tables else stored.table if stored else None
        )
        if prescription:
            if not read:
                raise typer.BadParameter("--prescription needs a table.")
            choosing.set_prescription_column(study, read.column(prescription).name)
        if tables and read:
            store_table(study, tables[0], read)
            findings += read.findings
        elif stored:
            findings += stored.outdated()
        if remove:
            choosing.remove_patients(study, remove)
        rule = Rule.of(documents.fetch(study, RULE_DOCUMENT))
        rule = replace(rule, plans=plans, alpha_beta_gy=eqd2) if plans else rule
        choosing.set_rule(study, rule if outside_zero is None else replace(rule, outside_zero=outside_zero))
        if folders or not (tables or remove):
            done = import_folders(study, folders, progress.part(0, 0.95))
            findings += [*done.findings(), info(path.name, str(done))]
        else:
            finish_pending(study, progress.part(0, 0.95))
        found = review.review(study, read, progress.part(0.95, 1))
    print_results(form, list(map(patient_document, found.patients)), patient_rows(found.patients))
    finish([*found.findings(), *findings])


def _read_table(
    path: Path, stored: "StoredTable | None", id_column: str | None, sheet: str | None
) -> "Table":
    """What the user has said of this file before still holds."""
    from desktop_app.engine.cohort.reading import Reading
    from desktop_app.engine.cohort.table_file import read_table

    reading = stored.table.reading if stored and stored.path == path.absolute() else Reading()
    table = read_table(path, reading.model_copy(update={"sheet": sheet or reading.sheet}))
    if id_column:
        types = {name: kind for name, kind in reading.types.items() if kind != "id"}
        marked = {"types": {**types, table.column(id_column).name: "id"}}
        return replace(table, reading=table.reading.model_copy(update=marked))
    return table


@commands.command()
def names(
    path: StudyArgument,
    accept: Annotated[bool, _option("--accept", text="Confirm every suggestion.")] = False,
    map_file: Annotated[
        Path | None,
        _option("--map", exists=True, dir_okay=False, text="Apply a map that was saved or typed."),
    ] = None,
    out: Annotated[Path | None, _option(dir_okay=False, text="Save the map, as CSV or XLSX.")] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """List a study's structure names, and map them to TG-263 names."""
    from desktop_app.engine.study import name_map
    from desktop_app.engine.study.database import open_study

    refuse_to_replace(out)
    with open_study(path, write=accept or bool(map_file)) as study:
        if map_file:
            name_map.confirm(study, name_map.read_map_file(map_file))
        if accept:
            with study.reading() as db:
                suggested = name_map.suggestions(name_map.local_names(db))
            name_map.confirm(study, suggested)
        with study.reading() as db:
            local, mapping = name_map.local_names(db), name_map.read_map(db)
    if out:
        save_rows(out, [name_map.MAP_HEADER, *mapping.items()])
    rows = [(one.name, one.patients, one.mapped or None, one.suggested or None) for one in local]
    print_rows(form, [("name", "patients", "mapped", "suggested"), *rows])
    finish(name_map.doubts(mapping))


@commands.command()
def export(
    path: StudyArgument,
    out: Annotated[
        Path | None, _option(dir_okay=False, text="Save as CSV or XLSX, and print nothing.")
    ] = None,
    metric: Annotated[
        list[str] | None,
        _option(
            "--metric", "-m", text="Like 'Rectum V65Gy[%]', or a metric alone for all common structures."
        ),
    ] = None,
    identified: Annotated[bool, _option("--identified", text="Keep ids, dates and all columns.")] = False,
    keep: Annotated[
        list[str] | None, _option(metavar="COLUMN", text="Keep one that looks identifying.")
    ] = None,
    key: Annotated[Path | None, _option(dir_okay=False, text="Save who each pseudonym is.")] = None,
    form: FormatOption = Format.CSV,
) -> None:
    """Export a study's training table, under pseudonyms."""
    from desktop_app.engine.study.database import open_study
    from desktop_app.engine.study.outcomes import fetch_table
    from desktop_app.engine.workflows.studies import exporting
    from desktop_app.engine.workflows.studies.stored_cases import StudyCases

    if key and identified:
        raise typer.BadParameter("--identified gives no pseudonyms, so there is no --key.")
    try:
        exporting.split_metrics(metric or ())
    except InputError as problem:
        raise typer.BadParameter(str(problem), param_hint="--metric") from problem
    study = open_study(path)
    stored, secret = fetch_table(study), None if identified else exporting.secret_of(study)
    filed = stored.path if stored else None
    refuse_to_replace(out, key, filed)
    refuse_to_replace(key, filed)
    with terminal_progress() as progress:
        made = exporting.training_export(
            stored.table if stored else None,
            StudyCases(study),
            metric or exporting.USUAL_METRICS,
            secret,
            keep or (),
            progress,
        )
    exporting.record_export(study, made, out, key)
    if out:
        save_rows(out, made.rows)
    else:
        print_rows(form, made.rows)
    if key:
        save_rows(key, made.key_rows)
    finish([*(stored.outdated() if stored else ()), *made.findings])


@commands.command()
def relink(
    path: StudyArgument,
    folder: Annotated[Path, typer.Argument(exists=True, help="Where the DICOM folder is now.")],
    old: Annotated[
        str | None, _option("--from", text="Where it was, if that is not the only one missing.")
    ] = None,
) -> None:
    """Tell a study where its DICOM folder has moved."""
    from desktop_app.engine.study import linked_files
    from desktop_app.engine.study.database import open_study

    with terminal_progress() as progress, open_study(path, write=True) as study:
        with study.reading() as db:
            known = linked_files.read_folders(db)
        choices = [old] if old else [one for one in known if not Path(one).exists()] or known
        if len(choices) != 1:
            raise typer.BadParameter(
                f"Say with --from which has moved: {listed(choices) or 'it has no folders'}."
            )
        found = linked_files.relink(study, choices[0], folder, progress)
    finish([info(path.name, f"Found {counted(found, 'file')} in {folder}.")])


@commands.command("log")
def print_log(path: StudyArgument, form: FormatOption = Format.TABLE) -> None:
    """Print a study's log."""
    from desktop_app.engine.study.database import open_study
    from desktop_app.engine.study.log import LogEntry, read_log

    entries, shown = read_log(open_study(path)), slice(-1 if form is Format.TABLE else None)
    document = [{**entry._asdict(), "inputs": json.loads(entry.inputs)} for entry in entries]
    rows: list[Sequence[Cell]] = [LogEntry._fields, *entries]
    print_results(form, document, [row[shown] for row in rows])


@commands.command("library")
def use_library(
    path: StudyArgument,
    add: Annotated[
        Path | None, _option(exists=True, dir_okay=False, text="Add an .isomodel as a draft.")
    ] = None,
    name: Annotated[str, _option(text="Its name; by default its outcome.")] = "",
    approve: Annotated[int | None, _option(metavar="ID", text="Approve this model.")] = None,
    threshold: Annotated[float | None, _option(text="The risk, from 0 to 1, at which to act.")] = None,
    action: Annotated[str, _option(text="What is done above the threshold.")] = "",
    retire: Annotated[int | None, _option(metavar="ID", text="Retire this model.")] = None,
    exported: Annotated[
        int | None, _option("--export", metavar="ID", text="Save this model to --out.")
    ] = None,
    out: Annotated[Path | None, _option(dir_okay=False, text="An .isomodel file.")] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """List, add, approve, retire and export a study's models."""
    from desktop_app.engine.study import library
    from desktop_app.engine.study.database import open_study
    from desktop_app.engine.study.library_entry import TRAINING_ROWS, entries, entry_numbered
    from desktop_app.engine.study.model_file import load_model

    if (exported is None) != (out is None):
        raise typer.BadParameter("--export and --out go together.")
    refuse_to_replace(out)
    with open_study(path, write=bool(add) or (approve, retire) != (None, None)) as study:
        if add:
            library.add(study, load_model(add), name, f"Imported from {add.name}.")
        if approve is not None:
            entry = entry_numbered(study, approve)
            stated = entry.threshold if threshold is None else threshold
            library.approve(study, entry, stated, action or entry.action or "")
        if retire is not None:
            library.retire(study, entry_numbered(study, retire))
        if exported is not None and out:
            library.export(study, entry_numbered(study, exported), out)
    keys = "id", "name", "version", "status", "performance", "patients", "threshold", "action", "synthetic"
    print_rows(form, [keys, *([getattr(entry, key) for key in keys] for entry in entries(study))])
    finish([info(str(out), TRAINING_ROWS)] if out else [])
