"""The command that predicts for new patients."""

from pathlib import Path
from typing import Annotated

import typer

from desktop_app.cli.modelling import ModelArgument
from desktop_app.cli.output import Format, FormatOption, finish, print_results, terminal_progress
from desktop_app.engine.drift.strategy import Strategy
from desktop_app.engine.errors import nearest
from desktop_app.engine.spelling import key


def predict(
    model: ModelArgument,
    source: Annotated[Path, typer.Argument(metavar="INPUT", exists=True, help="A table or a DICOM folder.")],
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
    form: FormatOption = Format.TABLE,
) -> None:
    """Predict for each patient, and test the call against drift."""
    from desktop_app.engine.study.model_file import load_model
    from desktop_app.engine.workflows.predict import Forecaster, named_findings
    from desktop_app.engine.workflows.predict_inputs import read_patients
    from desktop_app.report.predictions import prediction_document, prediction_rows

    loaded = load_model(model)
    typed = _assignments(given or [], loaded.inputs)
    with terminal_progress() as progress:
        patients, findings = read_patients(loaded, source, typed, table, id_column, progress.part(0, 0.4))
        predictions = Forecaster(loaded).predict(patients, progress.part(0.4, 1))
    documents = [prediction_document(loaded, prediction, strategy) for prediction in predictions]
    print_results(form, documents, prediction_rows(documents))
    finish([*findings, *(found for prediction in predictions for found in named_findings(prediction))])


def _assignments(texts: list[str], predictors: tuple[str, ...]) -> dict[str, str]:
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
