"""The options that the advice commands share."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from desktop_app.cli.predict import assignments

if TYPE_CHECKING:
    from desktop_app.engine.workflows.exposure import Naming

CasesArgument = Annotated[
    list[Path], typer.Argument(metavar="PATH...", exists=True, help="DICOM folders, files or zip archives.")
]
SetOption = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="A clinical value. Repeatable.")
]
TableOption = Annotated[
    Path | None, typer.Option(exists=True, dir_okay=False, help="Clinical values, by patient id.")
]
StructureOption = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME=ROI", help="The case's own name for a model's structure. Repeatable."),
]
FractionsOption = Annotated[
    int | None, typer.Option(min=1, help="The fraction count, in place of the plan's.")
]
PrescriptionOption = Annotated[
    float | None, typer.Option(metavar="GY", min=0.01, help="In place of the plan's.")
]
SetupOption = Annotated[float, typer.Option(min=0.5, max=20, help="The set-up error, in mm.")]
HistoricalOption = Annotated[bool, typer.Option("--historical", help="Include the fits of 1991.")]
ModelFilesOption = Annotated[
    list[Path] | None,
    typer.Option(
        "--published", exists=True, dir_okay=False, help="A further file of published models. Repeatable."
    ),
]


def naming_of(picks: list[str] | None, structures: Sequence[str], study: Path | None) -> "Naming":
    """With the study's name map, if one is given."""
    from desktop_app.engine.study.database import open_study
    from desktop_app.engine.workflows.exposure import Naming
    from desktop_app.engine.workflows.studies.stored_cases import StudyCases

    return Naming(
        StudyCases(open_study(study)).aliases() if study else {}, assignments(picks or [], tuple(structures))
    )
