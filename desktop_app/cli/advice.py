"""The commands that give clinical advice."""

import typer

commands = typer.Typer()
