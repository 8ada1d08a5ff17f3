"""Writing a PDF from the command line, where there may be no display."""

import os
from pathlib import Path
from typing import Annotated

import typer

from desktop_app.gui.system import require_qt_libraries

PdfOption = Annotated[Path | None, typer.Option(dir_okay=False, help="Also write a PDF report here.")]


def prepare_pdf(path: Path | None) -> None:
    """Charts and PDFs need Qt to be running. Call it before a long job, since it may be refused."""
    if path is None:
        return
    if path.suffix.lower() != ".pdf":
        raise typer.BadParameter(f"A report's name ends in .pdf, and {path.name} does not.")
    if not path.absolute().parent.is_dir():
        raise typer.BadParameter(f"There is no folder {path.parent}.")
    os.environ["QT_QPA_PLATFORM"] = "windows" if os.name == "nt" else "offscreen"
    require_qt_libraries()
    from desktop_app.gui.launch import application

    application()
