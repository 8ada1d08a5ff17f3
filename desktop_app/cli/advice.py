"""The commands that give clinical advice."""

import typer

from desktop_app.cli import published

commands = typer.Typer()
commands.add_typer(published.commands, name="published")
