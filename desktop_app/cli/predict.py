"""The command that predicts for new patients."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from desktop_app.cli.modelling import ModelArgument
from desktop_app.cli.output import Format, FormatOption, finish, print_results, terminal_progress
from desktop_app.cli.printing import PdfOption, prepare_pdf
from desktop_app.cli.study import StudyOption
from desktop_app.engine.drift.strategy import Strategy
from desktop_app.engine.errors import nearest
from desktop_app.engine.files import STUDY_SUFFIX
from desktop_app.engine.spelling import key

if TYPE_CHECKING:
    from desktop_app.engine.study.model import Model
    from desktop_app.engine.workflows.predict import Prediction

InputArgument = Annotated[
    Path, typer.Argument(metavar="INPUT", exists=True, help="A table, a DICOM folder or a study.")
]


def predict(
    model: ModelArgument,
    source: InputArgument,
    strategy: Annotated[
        Strategy, typer.Option(case_sensitive=False, help="What to call when worlds disagree.")
    ] = Strategy.CAUTIOUS,
    given: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="A predictor's value, where INPUT has none."),
    ] = None,
    table: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="Clinical values for the patients of a DICOM folder."),
    ] = None,
    id_column: Annotated[str | None, typer.Option("--id", help="The table's column of patient ids.")] = None,
    pdf: PdfOption = None,
    study: StudyOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Predict for each patient, and test the call against drift."""
    from desktop_app.engine.study.database import open_study
    from desktop_app.engine.study.model_file import load_model
    from desktop_app.engine.workflows.predict import Forecaster, named_findings
    from desktop_app.engine.workflows.predict_inputs import read_patients
    from desktop_app.report.predictions import log_predictions, prediction_document, prediction_rows

    prepare_pdf(pdf)
    loaded = load_model(model)
    typed = assignments(given or [], loaded.inputs)
    with terminal_progress() as progress:
        patients, findings = read_patients(loaded, source, typed, table, id_column, progress.part(0, 0.4))
        if pdf and len(patients) != 1:
            raise typer.BadParameter(
                f"A report is for one patient, and there are {len(patients)}.", param_hint="--pdf"
            )
        predictions = Forecaster(loaded).predict(patients, progress.part(0.4, 1))
    documents = [prediction_document(loaded, prediction, strategy) for prediction in predictions]
    print_results(form, documents, prediction_rows(documents))
    if logged := study or (source if source.suffix.lower() == STUDY_SUFFIX else None):
        log_predictions(open_study(logged), loaded, predictions)
    if pdf:
        _write_reports(loaded, predictions, pdf)
    finish([*findings, *(found for prediction in predictions for found in named_findings(prediction))])


def _write_reports(model: "Model", predictions: list["Prediction"], path: Path) -> None:
    """A page for each label."""
    from desktop_app.engine.workflows.robustness import breaking_point
    from desktop_app.report.prediction_pdf import prediction_report

    pages = []
    for each in predictions:
        firm = each.forecast and each.forecast.verdict.may_call and model.box.size
        pages.append(
            prediction_report(
                model, each, breaking_point(model, each.forecast) if firm and each.forecast else None
            )
        )
    for page in pages[1:]:
        pages[0].append(page)
    pages[0].save(path)


def assignments(texts: list[str], predictors: tuple[str, ...]) -> dict[str, str]:
    names, typed = {key(name): name for name in predictors}, dict[str, str]()
    for text in texts:
        # A name and a value may both hold "=", as in size=<=20.
        splits = [(text[:at], text[at + 1 :].strip()) for at, letter in enumerate(text) if letter == "="]
        if not splits:
            raise typer.BadParameter(f"'{text}' is not of the form NAME=VALUE.", param_hint="--set")
        name, value = next((split for split in splits if key(split[0]) in names), splits[0])
        if key(name) not in names:
            hint = nearest(name, predictors)
            raise typer.BadParameter(f"The model has no predictor '{name}'. {hint}", param_hint="--set")
        if typed.setdefault(names[key(name)], value) != value:
            raise typer.BadParameter(f"'{name}' is given two values.", param_hint="--set")
    return typed
