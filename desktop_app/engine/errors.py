"""The ways in which a job ends without a result."""

from collections.abc import Iterable
from difflib import get_close_matches

from desktop_app.engine.findings import Finding, error


class InputError(Exception):
    """Input that cannot be used. Its finding is shown to the user as it is."""

    def __init__(self, subject: str, cause: str, remedy: str = "") -> None:
        super().__init__(subject, cause, remedy)
        self.finding: Finding = error(subject, cause, remedy)

    def __str__(self) -> str:
        return str(self.finding)


class Cancelled(Exception):
    """The user cancelled the job, or a newer request replaced it."""


def nearest(name: str, known: Iterable[str]) -> str:
    """A remedy that suggests the closest known name, or nothing if none is close."""
    spelled = {candidate.casefold(): candidate for candidate in known}
    close = get_close_matches(name.casefold(), spelled, n=1, cutoff=0.5)
    return f"Did you mean '{spelled[close[0]]}'?" if close else ""
