"""The commands that fill a study and export its table."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import typer

commands = typer.Typer()

StudyOption = Annotated[
    Path | None,
    typer.Option("--study", exists=True, dir_okay=False, help="Record this in the log of an .isostudy file."),
]


def record(study: Path | None, kind: str, summary: str, inputs: Mapping[str, object]) -> None:
    if study:
        from desktop_app.engine.study import log
        from desktop_app.engine.study.database import open_study

        log.record(open_study(study), kind, summary, inputs)
