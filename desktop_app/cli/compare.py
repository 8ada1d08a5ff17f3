"""`isodrift compare`: one patient's plans side by side."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from desktop_app.cli import advice_options as options
from desktop_app.cli.output import Format, FormatOption, finish, print_results, terminal_progress
from desktop_app.cli.predict import assignments
from desktop_app.cli.printing import PdfOption, prepare_pdf
from desktop_app.cli.study import StudyOption, record
from desktop_app.engine.dosimetry.setup_error import SETUP_MM
from desktop_app.engine.errors import InputError
from desktop_app.engine.spelling import key, listed

if TYPE_CHECKING:
    from desktop_app.engine.dicom.case import Case


def compare(
    paths: options.CasesArgument,
    plans: Annotated[
        list[str] | None,
        typer.Option(
            "--plan", metavar="LABEL", help="A plan's label or dose file. The first is the reference."
        ),
    ] = None,
    models: Annotated[
        list[Path] | None,
        typer.Option("--model", exists=True, dir_okay=False, help="A trained model. Repeatable."),
    ] = None,
    constraints: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="A constraint set.")
    ] = None,
    given: options.SetOption = None,
    table: options.TableOption = None,
    structure: options.StructureOption = None,
    setup_mm: options.SetupOption = SETUP_MM,
    historical: options.HistoricalOption = False,
    published: options.ModelFilesOption = None,
    pdf: PdfOption = None,
    study: StudyOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Compare one patient's plans: DVH metrics, constraints, and the change in each model's risk."""
    from desktop_app.engine.advice.shelf import open_shelf
    from desktop_app.engine.cohort.table_file import read_table
    from desktop_app.engine.dicom.catalogue import scan
    from desktop_app.engine.dicom.choices import AS_FILED
    from desktop_app.engine.dosimetry.constraints import read_constraints
    from desktop_app.engine.study.model_file import load_model
    from desktop_app.engine.workflows.comparison import clinical_values, compare_plans
    from desktop_app.engine.workflows.dvh import load_case
    from desktop_app.engine.workflows.exposure import needed_structures
    from desktop_app.report.comparison import comparison_document, risk_rows

    prepare_pdf(pdf)
    shelf, trained = open_shelf(published or ()), list(map(load_model, models or ()))
    offered, limits = shelf.offered(historical), read_constraints(constraints) if constraints else None
    asked = [
        *(name for each in offered for name in each.questions),
        *(name for each in trained for name in each.inputs),
    ]
    typed, naming = (
        assignments(given or [], tuple(asked)),
        options.naming_of(structure, needed_structures(offered), study),
    )
    with terminal_progress() as progress:
        catalogue = scan(paths, progress.part(0, 0.2))
        first, *others = _chosen(catalogue.cases, plans or [])
        values = typed | clinical_values(
            read_table(table) if table else None, first.patient_id, offered, trained
        )
        rest = [(other, AS_FILED) for other in others]
        found = compare_plans(
            load_case(first), rest, offered, trained, naming, values, setup_mm, progress.part(0.2, 1)
        )
    document, pairs = comparison_document(found, shelf, limits), range(1, len(found.plans))
    rows = [
        (found.names[0], found.names[at], *row) for at in pairs for row in risk_rows(found, shelf, at)[1:]
    ]
    header = "reference", "plan", "model", "before", "after", "change", "set-up", "interval", "verdict"
    print_results(form, document, [header, *rows])
    record(study, "advice", f"Compared the plans of {first.title}", document)
    if pdf:
        from desktop_app.report.comparison_pdf import comparison_pdf, differences

        comparison_pdf(found, differences(found), shelf, limits).save(pdf)
    finish([*catalogue.findings, *shelf.findings, *found.findings])


def _chosen(cases: Sequence["Case"], labels: Sequence[str]) -> list["Case"]:
    """By default, every treatment plan, the earliest first."""
    from desktop_app.engine.study.course_rule import treatment_plans

    plans = sorted(treatment_plans(cases), key=lambda case: (not case.structure_set, str(case.date or "~")))
    if len(patients := {case.patient_id for case in plans}) > 1:
        raise InputError(
            "Plans", f"They are of several patients: {listed(sorted(patients))}.", "Give one's folder."
        )
    named = [
        [c for c in cases if c.doses and key(label) in map(key, (c.plan_label, c.dose_label))]
        for label in labels
    ]
    for label, found in zip(labels, named, strict=True):
        if len(found) != 1:
            known = listed(f"{case.plan_label} ({case.dose_label})" for case in plans)
            raise typer.BadParameter(
                f"{len(found)} plans go by '{label}'. There are {known}.", param_hint="--plan"
            )
    first = [found[0] for found in named]
    chosen = first if len(first) > 1 else [*first, *(case for case in plans if case not in first)]
    if len(chosen) < 2:
        raise InputError("Plans", "Two plans with a dose are needed.", "Give the folders of both.")
    return chosen
