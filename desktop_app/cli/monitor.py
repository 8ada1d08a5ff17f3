"""The command that watches a model for drift."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from desktop_app.cli.modelling import ModelArgument
from desktop_app.cli.output import Format, FormatOption, finish, print_results, terminal_progress
from desktop_app.cli.study import StudyOption, record
from desktop_app.engine.errors import InputError
from desktop_app.engine.findings import Finding, Severity, info

if TYPE_CHECKING:
    from desktop_app.engine.study.model import Model

commands = typer.Typer()


@commands.command()
def monitor(
    model: ModelArgument,
    table: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A table of later patients.")],
    include: Annotated[
        list[str] | None, typer.Option(metavar="RULE", help="Use only the rows where, say, 'year > 2020'.")
    ] = None,
    date: Annotated[
        str | None, typer.Option(help="The column of treatment dates or years, if it is not the recipe's.")
    ] = None,
    dicom: Annotated[
        list[Path] | None, typer.Option(exists=True, help="The patients' cases, for dose predictors.")
    ] = None,
    flag: Annotated[
        bool, typer.Option(help="If drift is found, note it in MODEL for every prediction.")
    ] = True,
    lift_flag: Annotated[
        bool, typer.Option("--lift-flag", help="If no drift is found, remove an earlier flag from MODEL.")
    ] = False,
    recalibrate: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Save a new version, recalibrated to these patients.")
    ] = None,
    retrain: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Save a new version, trained on these patients.")
    ] = None,
    study: StudyOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Compare later patients with a model's cohort."""
    from desktop_app.engine.cohort.table_file import read_table
    from desktop_app.engine.study.model_file import load_model, save_model
    from desktop_app.engine.workflows import updating
    from desktop_app.engine.workflows.case_values import FiledCases, filed_cases
    from desktop_app.engine.workflows.model_caveats import flag_finding
    from desktop_app.engine.workflows.monitor import monitor as compare
    from desktop_app.report import monitoring

    _check_outputs(recalibrate, retrain)
    loaded, rules = load_model(model), tuple(include or ())
    with terminal_progress() as progress:
        later = read_table(table, loaded.recipe.reading.for_another_file(), progress.part(0, 0.1))
        cases, findings = filed_cases(dicom, progress.part(0.1, 0.3)) if dicom else ([], [])
        source = FiledCases(cases, dicom) if dicom else None
        found = compare(loaded, later, rules, date, source, progress.part(0.3, 1))
        marked = found.flagged() if flag else loaded
        if lift_flag and found.drifted is False and not found.own_cohort:
            marked = replace(loaded, flag=None)
        if marked.flag != loaded.flag:
            findings += _keep_flag(marked, model, study)
        elif loaded.flag:
            findings.append(flag_finding(loaded.flag))
        for out in filter(None, (recalibrate, retrain)):
            try:
                if out is recalibrate:
                    new = updating.recalibrate(found, progress)
                else:
                    training = updating.retrain(loaded, later, rules, source, progress)
                    new, findings = training.model, [*findings, *training.findings]
                save_model(new, out)
                findings.append(info(out.name, monitoring.update_words(new)))
            except InputError as problem:
                findings.append(problem.finding)
    found = replace(found, findings=(*found.findings, *findings))
    if form is Format.TABLE:
        typer.echo(f"{monitoring.headline(found)}.")
    print_results(form, monitoring.monitoring_document(found), monitoring.monitoring_rows(found))
    record(study, *monitoring.log_entry(found, later.name, rules))
    finish(found.findings)


def _check_outputs(*outputs: Path | None) -> None:
    paths = [path.resolve() for path in outputs if path]
    for path in paths:
        if path.exists() or paths.count(path) > 1:
            raise typer.BadParameter(f"A new version needs a file of its own, and {path} is taken.")
        if not path.parent.is_dir():
            raise typer.BadParameter(f"There is no folder {path.parent}.")


def _keep_flag(model: "Model", path: Path, study: Path | None) -> list[Finding]:
    from desktop_app.engine.study import library
    from desktop_app.engine.study.database import open_study
    from desktop_app.engine.workflows.updating import store_flag

    done = "It is flagged, and its predictions will say so." if model.flag else "Its flag is lifted."
    findings = []
    try:
        store_flag(model, path)
        findings.append(info(path.name, done))
        if study:
            with open_study(study, write=True) as opened:
                if entry := library.entry_of(opened, model):
                    library.store_flag(opened, entry, model)
    except InputError as problem:
        findings.append(replace(problem.finding, severity=Severity.WARNING))
    return findings
