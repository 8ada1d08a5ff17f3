"""The commands that train a model and use it."""

import math
from pathlib import Path
from typing import Annotated

import typer

from desktop_app.cli.output import Format, FormatOption, finish, print_results, terminal_progress
from desktop_app.engine.drift.strategy import Strategy
from desktop_app.engine.errors import nearest
from desktop_app.engine.spelling import key

ModelArgument = Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="An .isomodel file.")]


def train(
    recipe: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A recipe, in TOML.")],
    out: Annotated[Path, typer.Option(dir_okay=False, help="Where to save the .isomodel file.")],
    form: FormatOption = Format.TABLE,
) -> None:
    """Train and validate a model."""
    from desktop_app.engine.study.model_file import save_model
    from desktop_app.engine.study.recipe import read_recipe
    from desktop_app.engine.workflows.train import train_from_files
    from desktop_app.report.documents import training_document, training_rows

    if not out.absolute().parent.is_dir():
        raise typer.BadParameter(f"There is no folder {out.parent}.", param_hint="--out")
    wanted = read_recipe(recipe)
    if out.resolve() in (Path(name).resolve() for name in (recipe, wanted.table, wanted.study) if name):
        raise typer.BadParameter(f"The model would replace its own input, {out}.", param_hint="--out")
    with terminal_progress() as progress:
        training = train_from_files(wanted, progress)
    save_model(training.model, out)
    print_results(form, training_document(training), training_rows(training.model))
    finish(training.findings)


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
    from desktop_app.report.documents import prediction_document, prediction_rows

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


def sample_size(
    values: Annotated[int, typer.Option(min=1, help="V: the product of the predictors' numbers of values.")],
    delta: Annotated[float, typer.Option(help="δ: the chance that the bound fails.")],
    epsilon: Annotated[float | None, typer.Option(help="ε: the error to stay within.")] = None,
    patients: Annotated[int | None, typer.Option(min=1, help="Solve for ε, for this many patients.")] = None,
    parameters: Annotated[
        int | None, typer.Option(min=1, help="For Riley's criteria: candidate parameters.")
    ] = None,
    prevalence: Annotated[float | None, typer.Option(help="For Riley's criteria: the event rate.")] = None,
    auc: Annotated[
        float, typer.Option(min=0.51, max=0.95, help="For Riley's criteria: the expected AUC.")
    ] = 0.75,
    form: FormatOption = Format.TABLE,
) -> None:
    """How many patients a model needs, by the PAC bound and by Riley's criteria."""
    from desktop_app.engine.cohort import sample_size as sizes

    for name, share in (("--epsilon", epsilon), ("--delta", delta), ("--prevalence", prevalence)):
        if share is not None and not 1e-9 <= share < 1:
            raise typer.BadParameter(f"It must lie between 0 and 1, not {share:g}.", param_hint=name)
    if (parameters is None) != (prevalence is None):
        raise typer.BadParameter("Riley's criteria need both --parameters and --prevalence.")
    if epsilon and not patients:
        patients = sizes.pac_patients(math.log(values), epsilon, delta)
    elif patients and not epsilon:
        epsilon = sizes.pac_epsilon(math.log(values), patients, delta)
    else:
        raise typer.BadParameter("Give one of --epsilon and --patients.")
    found = {"patients": patients, "epsilon": epsilon, "delta": delta}
    if parameters and prevalence:
        found["riley_patients"] = max(
            sizes.riley_patients(parameters, prevalence, sizes.r_squared_from_auc(auc, prevalence))
        )
    print_results(form, found, [list(found), list(found.values())])
