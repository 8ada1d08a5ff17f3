"""Running every check, and writing the dated report."""

import platform
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from desktop_app import product_version
from desktop_app.cli.commissioning import components
from desktop_app.cli.commissioning.known_answers import Check, dosimetry, models, sample_size
from desktop_app.cli.commissioning.phantom import Phantom, write_phantom
from desktop_app.engine.crash import explain
from desktop_app.engine.files import atomic
from desktop_app.gui.system import require_qt_libraries


def window(phantom: Phantom) -> Iterator[Check]:
    require_qt_libraries()
    from desktop_app.cli.commissioning.window_walk import window_walk

    return window_walk(phantom)


def run_checks() -> list[Check]:
    checks: list[Check] = []
    with TemporaryDirectory(prefix="isodrift-self-test-") as folder:
        phantom = write_phantom(Path(folder))
        for group in (dosimetry, sample_size, models, *components.GROUPS, window):
            try:
                checks.extend(group(phantom))
            except Exception as problem:  # noqa: BLE001 - a fault is a failed check, and the others still run
                checks.append(
                    Check(
                        f"The checks of the {group.__name__.replace('_', ' ')}",
                        "to finish",
                        str(explain(problem)),
                        False,
                    )
                )
    return checks


def write_report(checks: Sequence[Check], path: Path) -> None:
    lines = [
        f"Isodrift {product_version()} self-test, on synthetic data",
        f"{datetime.now().astimezone():%Y-%m-%d %H:%M %Z}, {platform.node()}, {platform.platform()}",
        f"{sum(check.passed for check in checks)} of {len(checks)} checks passed.",
        "",
        *(
            f"{'pass' if c.passed else 'FAIL'}  {c.name}. Expected {c.expected}, found {c.found}"
            for c in checks
        ),
    ]
    with atomic(path) as draft:
        draft.write_text("\n".join(lines) + "\n", encoding="utf-8")
