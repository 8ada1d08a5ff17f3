"""The commands that give clinical advice."""

import typer

from desktop_app.cli import compare, pathway, published, therapy

commands = typer.Typer()
commands.command()(compare.compare)
commands.command()(pathway.pathway)
commands.command()(therapy.therapy)
commands.add_typer(published.commands, name="published")
