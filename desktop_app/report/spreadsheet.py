"""Rows to CSV or XLSX. Users' text never becomes a formula."""

import csv
import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TextIO

from desktop_app.engine.errors import InputError
from desktop_app.engine.files import atomic

Cell = str | float | bool | None
Rows = Iterable[Sequence[Cell]]


def _known(cell: Cell) -> Cell:
    return None if isinstance(cell, float) and not math.isfinite(cell) else cell


def _inert(cell: Cell) -> Cell:
    """A spreadsheet runs text that starts with one of these signs, unless an apostrophe comes first."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def write_csv(stream: TextIO, rows: Rows, delimiter: str = ",") -> None:
    writer = csv.writer(stream, delimiter=delimiter, lineterminator="\n")
    writer.writerows([_inert(_known(cell)) for cell in row] for row in rows)


def _write_workbook(path: Path, rows: Rows) -> None:
    from xlsxwriter import Workbook

    options = {"strings_to_formulas": False, "strings_to_urls": False, "in_memory": True}
    with path.open("wb") as file, Workbook(file, options) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        for number, row in enumerate(rows):
            if sheet.write_row(number, 0, [_known(cell) for cell in row]):
                cause = (
                    "A workbook holds at most 16,384 columns, 1,048,576 rows and 32,767 letters in a cell."
                )
                raise InputError(path.name, cause, "Export it as CSV.")


def save_rows(path: Path, rows: Rows) -> None:
    """Save as XLSX if the name ends so, else as CSV. The first row is the header."""
    with atomic(path) as draft:
        if path.suffix.lower() == ".xlsx":
            _write_workbook(draft, rows)
        else:
            with draft.open("w", encoding="utf-8-sig", newline="") as stream:
                write_csv(stream, rows)
