"""The record of an unexpected fault. It holds code locations only, since messages may name patients."""

import traceback
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from desktop_app import product_version
from desktop_app.engine.errors import InputError
from desktop_app.engine.files import FOLDERS
from desktop_app.engine.findings import Finding, error


def explain(problem: BaseException) -> Finding:
    """What to tell the user about the exception that ended a job. An unexpected one is logged."""
    if isinstance(problem, InputError):
        return problem.finding
    if isinstance(problem, OSError) and problem.strerror:
        return error(str(problem.filename or "File"), f"{problem.strerror}.")
    log = FOLDERS.user_log_path / "faults.log"
    frames = traceback.extract_tb(problem.__traceback__)
    lines = [f"{datetime.now():%Y-%m-%d %H:%M:%S} Isodrift {product_version()} {type(problem).__name__}"]
    lines += [f"  {'/'.join(Path(at.filename).parts[-3:])}:{at.lineno} {at.name}" for at in frames]
    with suppress(OSError):
        log.parent.mkdir(parents=True, exist_ok=True)
        with log.open("a", encoding="utf-8") as file:
            file.write("\n".join(lines) + "\n")
    return error(
        "Isodrift",
        f"An unexpected fault stopped this job ({type(problem).__name__}: {problem}).",
        f"Please report it with {log}, which holds no patient details.",
    )
