"""`isodrift published`: published models for cases, and their library."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from desktop_app.cli.advice_options import (
    CasesArgument,
    FractionsOption,
    HistoricalOption,
    ModelFilesOption,
    PrescriptionOption,
    SetOption,
    SetupOption,
    StructureOption,
    TableOption,
    naming_of,
)
from desktop_app.cli.output import Format, FormatOption, finish, print_results, terminal_progress
from desktop_app.cli.predict import assignments
from desktop_app.cli.printing import PdfOption, prepare_pdf
from desktop_app.cli.study import StudyOption, record
from desktop_app.engine.dosimetry.setup_error import SETUP_MM
from desktop_app.engine.findings import error, info, warning

commands = typer.Typer(help="Published dose-response models: apply, list, confirm and validate them.")
NameArgument = Annotated[str, typer.Argument(metavar="MODEL", help="Its name, as 'published list' gives it.")]


@commands.command()
def risks(
    paths: CasesArgument,
    given: SetOption = None,
    table: TableOption = None,
    structure: StructureOption = None,
    fractions: FractionsOption = None,
    prescription: PrescriptionOption = None,
    course: Annotated[bool, typer.Option("--course", help="Sum each patient's treatment plans.")] = False,
    course_eqd2: Annotated[
        float | None, typer.Option(metavar="GY", help="Sum them in EQD2 with this alpha/beta.")
    ] = None,
    setup_mm: SetupOption = SETUP_MM,
    historical: HistoricalOption = False,
    everything: Annotated[
        bool, typer.Option("--all", help="Also list models whose structures a case lacks.")
    ] = False,
    models: ModelFilesOption = None,
    pdf: PdfOption = None,
    study: StudyOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Each published model's result for each case, with its range under set-up error."""
    from desktop_app.engine.advice.shelf import NOT_CONFIRMED, open_shelf
    from desktop_app.engine.cohort.table_file import read_table
    from desktop_app.engine.dicom.catalogue import scan
    from desktop_app.engine.dicom.choices import Choices
    from desktop_app.engine.dosimetry.course import as_courses
    from desktop_app.engine.workflows.dvh import loaded_dvhs
    from desktop_app.engine.workflows.exposure import needed_structures, no_dose
    from desktop_app.engine.workflows.published import case_risks, load_for, row_values
    from desktop_app.report.published import risk_documents, risk_rows

    prepare_pdf(pdf)
    shelf = open_shelf(models or ())
    offered = shelf.offered(historical)
    asked, needed = tuple(name for model in offered for name in model.questions), needed_structures(offered)
    typed, naming, clinical = (
        assignments(given or [], asked),
        naming_of(structure, needed, study),
        table and read_table(table),
    )
    documents = []
    with terminal_progress() as progress:
        catalogue = scan(paths, progress.part(0, 0.2))
        findings, cases = [*shelf.findings, *catalogue.findings], catalogue.cases
        courses = as_courses(cases, course_eqd2) if course or course_eqd2 else dict.fromkeys(cases)
        if pdf and len(courses) != 1:
            raise typer.BadParameter(
                f"A report is for one case, and there are {len(courses)}.", param_hint="--pdf"
            )
        if typed and len({case.patient_id for case in cases}) > 1:
            findings.append(warning("--set", "The same answers are used for every patient."))
        for case in progress.part(0.2, 1).over(courses, "applying the models"):
            choices = Choices(fractions=fractions, prescription_gy=prescription, course=courses[case])
            loaded = load_for(needed, case, choices, naming)
            if loaded.dose is None:
                findings.append(error(case.title, no_dose(loaded).cause, no_dose(loaded).remedy))
                continue
            values = {**(row_values(clinical, case.patient_id, asked) if clinical else {}), **typed}
            found = case_risks(offered, loaded, loaded_dvhs(loaded), naming, values, setup_mm, cases)
            documents += (own := risk_documents(found, found.listed(everything), shelf))
            findings += found.findings
            findings += [
                warning(each["model"], NOT_CONFIRMED)
                for each in own
                if each["doses"] and not each["confirmed"]
            ]
            record(study, "advice", f"Published models for {case.title}", {"results": own})
            if pdf:
                from desktop_app.report.published_pdf import risks_pdf

                risks_pdf(found, shelf).save(pdf)
    print_results(form, documents, risk_rows(documents))
    finish(findings)


@commands.command("list")
def list_models(models: ModelFilesOption = None, form: FormatOption = Format.TABLE) -> None:
    """The published models at hand. JSON holds their parameters."""
    from desktop_app.engine.advice.shelf import open_shelf
    from desktop_app.report.published import shelf_rows

    shelf = open_shelf(models or ())
    documents = [each.model_dump(mode="json") | {"confirmed": shelf.confirmed(each)} for each in shelf.models]
    print_results(form, documents, shelf_rows(shelf))
    finish(shelf.findings)


@commands.command()
def confirm(
    name: NameArgument,
    by: Annotated[str | None, typer.Option(help="Who checked it. Without this, print what to check.")] = None,
    models: ModelFilesOption = None,
    study: StudyOption = None,
) -> None:
    """Record that a physicist has checked a model against its source."""
    from desktop_app.engine.advice import shelf

    opened = shelf.open_shelf(models or ())
    model = opened.named(name)
    print_results(Format.TABLE, None, [("Model", model.name), *model.facts().items()])
    standing = opened.standing(model) if by is None else str(shelf.confirm(model, by))
    if by is not None:
        record(
            study, "advice", f"{model.name}: {standing}", {"fingerprint": model.fingerprint, **model.facts()}
        )
    finish([*([warning(model.name, model.note)] if model.note else []), info(model.name, standing)])


@commands.command()
def validate(
    name: NameArgument,
    recipe: Annotated[
        Path,
        typer.Argument(
            exists=True, dir_okay=False, help="The cohort, its outcome and any further predictors."
        ),
    ],
    structure: Annotated[
        str | None, typer.Option(help="Which structure, for a model of either side.")
    ] = None,
    update: Annotated[
        Literal["intercept", "slope", "shrunk"] | None,
        typer.Option(help="Add this update to the library, as a model of your own."),
    ] = None,
    save_as: Annotated[
        str | None, typer.Option("--as", metavar="NAME", help="The updated model's name.")
    ] = None,
    models: ModelFilesOption = None,
    pdf: PdfOption = None,
    study: StudyOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Test a published model on a cohort, and show whether updating it helps."""
    from desktop_app.engine.advice.shelf import add_model, open_shelf
    from desktop_app.engine.advice.updating import Way
    from desktop_app.engine.study.recipe import read_recipe
    from desktop_app.engine.workflows.published_trial import try_locally, which_structure
    from desktop_app.engine.workflows.training_inputs import open_inputs
    from desktop_app.report.published import trial_document, trial_rows, trial_words

    if save_as and not update:
        raise typer.BadParameter("Say with --update which version to save.", param_hint="--as")
    prepare_pdf(pdf)
    model, cohort = open_shelf(models or ()).named(name), read_recipe(recipe)
    organ = which_structure(model, structure)
    with terminal_progress() as progress:
        table, source, findings = open_inputs(cohort, progress.part(0, 0.2))
        trial = try_locally(model, organ, cohort, table, source, progress.part(0.2, 1))
    document = trial_document(trial)
    print_results(form, document | {"findings": trial.findings}, trial_rows(trial))
    record(study, "advice", f"Validated '{model.name}' on the cohort", document)
    if pdf:
        from desktop_app.report.published_pdf import trial_pdf

        trial_pdf(trial).save(pdf)
    if update:
        add_model(updated := trial.updated(Way(update), save_as or f"{model.name}, local"))
        record(
            study, "advice", f"Saved the published model '{updated.name}'", updated.model_dump(mode="json")
        )
    finish([*findings, *trial.findings, info(model.name, trial_words(trial))])
