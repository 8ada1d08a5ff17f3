"""The commands that open the window."""

import os
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from desktop_app.cli.output import Format, FormatOption, print_results, terminal_progress
from desktop_app.engine.errors import InputError
from desktop_app.gui.system import has_display, require_qt_libraries


def show_window(paths: list[Path], demo: bool = False) -> None:
    if not has_display():
        remedy = "Run it from a desktop, or see 'isodrift --help' for the commands that need none."
        raise InputError("The window cannot open", "There is no display.", remedy)
    require_qt_libraries()
    from desktop_app.gui.launch import run

    raise typer.Exit(run(paths, demo))


def open_paths(
    paths: Annotated[
        list[Path], typer.Argument(exists=True, help="A study, DICOM folders, a table, a model or a recipe.")
    ],
) -> None:
    """Open files in the window."""
    show_window(paths)


def demo(
    out: Annotated[
        Path | None, typer.Option(file_okay=False, help="Write the reports here, and open no window.")
    ] = None,
) -> None:
    """Open the synthetic prostate study. With no display, write its reports to ./isodrift-demo."""
    if out is None and has_display():
        show_window([], demo=True)
    from desktop_app.report.demo import write_demo_reports

    with terminal_progress() as progress:
        summary = write_demo_reports(out or Path("isodrift-demo"), progress)
    typer.echo(summary)


def self_test(
    out: Annotated[Path | None, typer.Option(dir_okay=False, help="Where to write the report.")] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Check the installed product against known answers, window included, and write a report."""
    if not has_display():
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    from desktop_app.cli.commissioning.run import run_checks, write_report

    checks = run_checks()
    report = out or Path(f"isodrift-self-test-{datetime.now():%Y-%m-%d-%H%M%S}.txt")
    rows = [(check.name, check.expected, check.found, "pass" if check.passed else "FAIL") for check in checks]
    print_results(form, checks, [("Check", "Expected", "Found", "Result"), *rows])
    write_report(checks, report)
    passed = sum(check.passed for check in checks)
    typer.echo(f"{passed} of {len(checks)} checks passed. The report is in {report}.", err=True)
    raise typer.Exit(int(passed < len(checks)))
