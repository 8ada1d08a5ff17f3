"""The entry point. Commands import the engine when they run, so that `--help` comes up at once."""

import sys

import typer

from desktop_app.cli.output import print_finding
from desktop_app.engine.crash import explain

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


@app.callback()
def isodrift() -> None:
    """Outcome modelling for radiation oncology."""


def main() -> None:
    try:
        app(prog_name="isodrift")
    except Exception as problem:  # noqa: BLE001 - no traceback reaches a user
        print_finding(explain(problem))
        sys.exit(1)
