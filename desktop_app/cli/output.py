"""Results go to standard output; progress and findings go to standard error."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from enum import StrEnum
from typing import Annotated

import typer

from desktop_app.engine.findings import Finding, Severity
from desktop_app.engine.progress import SILENT, Progress
from desktop_app.report.spreadsheet import Cell, write_csv


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


FormatOption = Annotated[Format, typer.Option("--format", case_sensitive=False, help="How to print results.")]


@contextmanager
def terminal_progress() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield SILENT
        return
    from rich import progress as bars
    from rich.console import Console

    columns = bars.TextColumn("{task.description}", markup=False), bars.BarColumn(), bars.TaskProgressColumn()
    with bars.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=1)
        yield Progress(lambda fraction, message: bar.update(task, completed=fraction, description=message))


def _printable(text: str) -> str:
    """Users' text cannot send control codes to the terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def _shown(cell: Cell) -> str:
    if cell is None:
        return "-"
    if isinstance(cell, float):
        return f"{cell:.3f}"
    return _printable(str(cell))


def print_results(form: Format, document: object, rows: Sequence[Sequence[Cell]]) -> None:
    """Print `document` as JSON, or `rows` (header first) as CSV or aligned text."""
    if form is Format.JSON:
        typer.echo(json.dumps(document, indent=2, default=asdict, allow_nan=False))
    elif form is Format.CSV:
        write_csv(sys.stdout, rows)
    else:
        columns = []
        for column in zip(*rows, strict=True):
            shown = [_shown(cell) for cell in column]
            align = str.ljust if any(isinstance(cell, str) for cell in column[1:]) else str.rjust
            width = max(map(len, shown))
            columns.append([align(text, width) for text in shown])
        typer.echo("\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True)))


def print_finding(finding: Finding) -> None:
    typer.echo(_printable(f"{finding.severity}: {finding}"), err=True)


def finish(findings: Iterable[Finding]) -> None:
    """Print each finding once, and exit with status 1 if an input failed."""
    distinct = dict.fromkeys(findings)
    for finding in distinct:
        print_finding(finding)
    if any(finding.severity is Severity.ERROR for finding in distinct):
        raise typer.Exit(1)
