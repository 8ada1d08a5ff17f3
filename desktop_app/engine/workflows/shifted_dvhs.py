"""One case's DVHs under a set-up error."""

from dataclasses import replace

from desktop_app.engine.dosimetry.setup_error import SETUP_MM, under_shifts
from desktop_app.engine.progress import SILENT, Progress
from desktop_app.engine.workflows.dvh import CaseDvhs, LoadedCase, loaded_dvhs


def shifted_dvhs(
    loaded: LoadedCase, size_mm: float = SETUP_MM, conformity: bool = False, progress: Progress = SILENT
) -> dict[str, CaseDvhs]:
    """By the direction in which the dose moves. Empty for a case that has no dose."""
    if loaded.dose is None:
        return {}
    quiet = Progress(cancelled=progress.cancelled)
    return under_shifts(
        lambda dose: loaded_dvhs(replace(loaded, dose=dose), conformity, quiet), loaded.dose, size_mm
    )
