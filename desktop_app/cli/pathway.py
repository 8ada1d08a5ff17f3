"""`isodrift pathway`: patients through a diagnosis pathway."""

from collections import defaultdict
from pathlib import Path
from typing import Annotated

import typer

from desktop_app.cli.advice_options import SetOption, TableOption
from desktop_app.cli.output import Format, FormatOption, finish, print_results, terminal_progress
from desktop_app.cli.predict import InputArgument, assignments
from desktop_app.cli.printing import PdfOption, prepare_pdf
from desktop_app.cli.study import StudyOption, record
from desktop_app.engine.drift.strategy import Strategy
from desktop_app.engine.findings import Finding, Severity, warning


def pathway(
    path: Annotated[Path, typer.Argument(metavar="PATHWAY", exists=True, dir_okay=False, help="In TOML.")],
    source: InputArgument,
    given: SetOption = None,
    table: TableOption = None,
    strategy: Annotated[
        Strategy | None, typer.Option(case_sensitive=False, help="In place of its own.")
    ] = None,
    decision: Annotated[str, typer.Option(help="The clinician's, for the log and the report.")] = "",
    pdf: PdfOption = None,
    study: StudyOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Take each patient through a diagnosis pathway, as far as their values allow."""
    from desktop_app.engine.advice.pathway import read_pathway
    from desktop_app.engine.workflows.diagnosis import open_pathway, walk
    from desktop_app.engine.workflows.predict import Forecaster, Prediction
    from desktop_app.engine.workflows.predict_inputs import read_patients
    from desktop_app.report.diagnosis import decision_entry, walk_document, walk_rows

    if decision and not (pdf or study):
        raise typer.BadParameter("It needs --study or --pdf, to be kept in.", param_hint="--decision")
    prepare_pdf(pdf)
    opened, findings = open_pathway(read_pathway(path)), list[Finding]()
    typed = assignments(given or [], tuple(name for model in opened.models for name in model.inputs))
    predictions: dict[int, dict[Forecaster, Prediction]] = defaultdict(dict)
    with terminal_progress() as progress:
        for stage in progress.over(opened.forecasters.values(), "predicting"):
            own = {name: value for name, value in typed.items() if name in stage.model.inputs}
            patients, found = read_patients(stage.model, source, own, table)
            if (pdf or decision) and len(patients) != 1:
                raise typer.BadParameter(
                    f"--pdf and --decision are for one patient, and there are {len(patients)}."
                )
            findings += found
            for row, prediction in enumerate(stage.predict(patients)):
                predictions[row][stage] = prediction
    walks = [
        (
            next(iter(each.values())).patient.id,
            walk(opened, each.__getitem__, strategy or opened.pathway.strategy),
        )
        for each in predictions.values()
    ]
    rows = [(who, *row) for who, one in walks for row in walk_rows(one)[1:]]
    header = "patient", "hypothesis", "severity", "screening", "priority", "second stage", "tag", "note"
    print_results(form, [walk_document(opened, *each) for each in walks], [header, *rows])
    for who, one in walks:
        if study:
            record(study, *decision_entry(opened, who, one, decision))
        if pdf:
            from desktop_app.report.advice_pdf import pathway_pdf

            pathway_pdf(opened, who, one, decision).save(pdf)
        for line in one.lines:
            noted = (each for each in line.findings if each.severity is Severity.WARNING)
            findings += [
                each if each.subject == "Model" else warning(f"{who}, {each.subject}", each.cause)
                for each in noted
            ]
    finish(findings)
