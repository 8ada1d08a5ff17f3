"""The entry point. Commands import the engine when they run, so that `--help` comes up at once."""

import sys
from io import TextIOWrapper
from multiprocessing import freeze_support
from typing import Annotated

import typer

from desktop_app import product_version
from desktop_app.cli import advice, desktop, dvh, modelling, monitor, predict, study
from desktop_app.cli.output import print_finding
from desktop_app.engine.crash import explain

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


app.command("open")(desktop.open_paths)
app.command()(desktop.demo)
app.command()(dvh.dvh)
app.command()(modelling.train)
app.command()(predict.predict)
app.command()(modelling.sample_size)
app.command()(desktop.self_test)
for group in (study, monitor, advice):
    app.add_typer(group.commands)


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"Isodrift {product_version()}")
        raise typer.Exit


@app.callback(invoke_without_command=True)
def isodrift(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", callback=_print_version, is_eager=True)] = False,
) -> None:
    """Outcome modelling for radiation oncology. With no command, opens the window."""
    if context.invoked_subcommand is None:
        desktop.show_window([])


def main() -> None:
    freeze_support()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(prog_name="isodrift")
    except Exception as problem:  # noqa: BLE001 - no traceback reaches a user
        print_finding(explain(problem))
        sys.exit(1)
