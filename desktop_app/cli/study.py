"""The commands that fill a study and export its table."""

import typer

commands = typer.Typer()
