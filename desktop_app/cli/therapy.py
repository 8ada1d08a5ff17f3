"""`isodrift therapy`: the therapies of a cohort, ranked for each patient."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from desktop_app.cli.advice_options import SetOption, TableOption
from desktop_app.cli.output import Format, FormatOption, finish, print_results, terminal_progress
from desktop_app.cli.predict import assignments
from desktop_app.cli.printing import PdfOption, prepare_pdf
from desktop_app.cli.study import StudyOption, record
from desktop_app.engine.findings import Finding, info


def therapy(
    recipe: Annotated[
        Path, typer.Argument(exists=True, dir_okay=False, help="The cohort, outcome and predictors.")
    ],
    column: Annotated[
        str, typer.Option("--therapy", metavar="COLUMN", help="Which therapy each patient had.")
    ],
    source: Annotated[
        Path | None,
        typer.Argument(
            metavar="[INPUT]", exists=True, help="Patients to advise. By default, the typical one."
        ),
    ] = None,
    given: SetOption = None,
    table: TableOption = None,
    pdf: PdfOption = None,
    study: StudyOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Rank therapies for each patient, and estimate their average effects."""
    from desktop_app.engine.study.recipe import read_recipe
    from desktop_app.engine.workflows.predict_inputs import read_patients
    from desktop_app.engine.workflows.therapy import learn_therapies, rank
    from desktop_app.engine.workflows.training_inputs import open_inputs
    from desktop_app.report import therapy as report

    if (given or table) and not source:
        raise typer.BadParameter("--set and --table need an INPUT.")
    prepare_pdf(pdf)
    wanted = read_recipe(recipe)
    with terminal_progress() as progress:
        cohort, cases, findings = open_inputs(wanted, progress.part(0, 0.1))
        therapies = learn_therapies(wanted, column, cohort, cases, progress.part(0.1, 0.8))
        model, patients, found = therapies.models[0], [therapies.typical()], list[Finding]()
        if source:
            patients, found = read_patients(model, source, assignments(given or [], model.inputs), table)
        if pdf and len(patients) != 1:
            raise typer.BadParameter(
                f"A report is for one patient, and there are {len(patients)}.", param_hint="--pdf"
            )
        rankings = [rank(therapies, each) for each in progress.part(0.8, 1).over(patients, "ranking")]
    rows = [
        (each.patient.id, *row, report.advice_words(each) * (row[1] == each.options[0].name))
        for each in rankings
        for row in report.ranking_rows(therapies, each)[1:]
    ]
    header = "patient", "rank", "therapy", "expected", "propensity", "advice"
    print_results(form, report.therapy_document(therapies, rankings), [header, *rows])
    if form is Format.TABLE:
        typer.echo()
        print_results(form, None, report.effect_rows(therapies))
    for each in rankings:
        record(study or (Path(wanted.study) if wanted.study else None), *report.log_entry(therapies, each))
        found += [replace(one, subject=f"{each.patient.id}, {one.subject}") for one in each.findings]
    if pdf:
        from desktop_app.report.advice_pdf import therapy_pdf

        therapy_pdf(therapies, rankings[0]).save(pdf)
    finish([*findings, *therapies.findings, *found, info("Effects", report.effects_words(therapies))])
