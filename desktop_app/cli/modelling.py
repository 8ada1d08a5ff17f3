"""The commands that train a model and use it."""

import math
from pathlib import Path
from typing import Annotated

import typer

from desktop_app.cli.output import Format, FormatOption, finish, print_results, terminal_progress
from desktop_app.cli.printing import prepare_pdf
from desktop_app.cli.study import record

ModelArgument = Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="An .isomodel file.")]


def train(
    recipe: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A recipe, in TOML.")],
    out: Annotated[Path, typer.Option(dir_okay=False, help="Where to save the .isomodel file.")],
    report: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Also write a TRIPOD+AI report, as PDF.")
    ] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Train and validate a model."""
    from desktop_app.engine.study.model_file import save_model
    from desktop_app.engine.study.recipe import read_recipe
    from desktop_app.engine.workflows.train import train_from_files
    from desktop_app.report.documents import training_document, training_rows

    wanted = read_recipe(recipe)
    taken = {
        Path(name).resolve() for name in (recipe, wanted.table, wanted.study, wanted.validation.table) if name
    }
    for option, path in (("--out", out), *([("--report", report)] if report else [])):
        if not path.absolute().parent.is_dir():
            raise typer.BadParameter(f"There is no folder {path.parent}.", param_hint=option)
        if path.resolve() in taken:
            raise typer.BadParameter(f"It would replace {path}, which this job uses.", param_hint=option)
        taken.add(path.resolve())
    prepare_pdf(report)
    with terminal_progress() as progress:
        training = train_from_files(wanted, progress)
    save_model(training.model, out)
    inputs = {
        "recipe": training.model.recipe.model_dump(mode="json", exclude_defaults=True),
        "file": str(out),
    }
    record(Path(wanted.study) if wanted.study else None, "model", f"Trained {out.name}", inputs)
    if report:
        from desktop_app.report.model_figures import every_labels_figures
        from desktop_app.report.model_pdf import model_report

        model_report(every_labels_figures(training.model)).save(report)
    print_results(form, training_document(training), training_rows(training.model))
    finish(training.findings)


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
