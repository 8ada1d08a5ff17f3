"""Something the user should know."""

from dataclasses import dataclass
from enum import StrEnum


class Severity(StrEnum):
    INFO = "info"
    WARNING = "warning"
    """A result stands with a caveat, or one value of it is withheld."""
    ERROR = "error"
    """An input gave no result. A command then exits with status 1."""


@dataclass(frozen=True)
class Finding:
    severity: Severity
    subject: str
    cause: str
    remedy: str = ""

    def __str__(self) -> str:
        return f"{self.subject}: {self.cause} {self.remedy}".rstrip()


def info(subject: str, cause: str, remedy: str = "") -> Finding:
    return Finding(Severity.INFO, subject, cause, remedy)


def warning(subject: str, cause: str, remedy: str = "") -> Finding:
    return Finding(Severity.WARNING, subject, cause, remedy)


def error(subject: str, cause: str, remedy: str = "") -> Finding:
    return Finding(Severity.ERROR, subject, cause, remedy)
