"""The commands that watch a model for drift."""

import typer

commands = typer.Typer()
