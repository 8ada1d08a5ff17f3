"""Predictors named `<structure> <metric>`, read from a case's DVHs."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from desktop_app.engine.dosimetry.metrics import Reading
from desktop_app.engine.errors import InputError, nearest
from desktop_app.engine.findings import Finding, Severity, warning
from desktop_app.engine.spelling import key, listed

MIXED_FRACTIONATION = 1.15
"""Doses per fraction that differ by more than this ratio do not have the same effect."""


@dataclass(frozen=True)
class Measured:
    patient: str
    dose: str
    readings: Mapping[str, Reading]
    """By predictor. One with no value has a finding that says why."""
    fraction_gy: float | None
    """The prescribed dose per fraction."""
    synthetic: bool
    findings: tuple[Finding, ...] = ()


def is_mixed(fractions_gy: Sequence[float]) -> bool:
    return bool(fractions_gy) and max(fractions_gy) > MIXED_FRACTIONATION * min(fractions_gy)


def spellings(structure: str, aliases: Mapping[str, Iterable[str]]) -> list[str]:
    own = key(structure)
    return [structure, *(alias for name, each in aliases.items() if key(name) == own for alias in each)]


def planned_fraction_gy(prescription_gy: float | None, fractions: int | None, physical: bool) -> float | None:
    return prescription_gy / fractions if prescription_gy and fractions and physical else None


def find_structure(structure: str, names: Sequence[str], aliases: Mapping[str, Iterable[str]]) -> int:
    """The place among `names` of the structure: by its own name, or else the one that is an alias of it."""
    for spelled in ([structure], spellings(structure, aliases)):
        keys = set(map(key, spelled))
        same = [place for place, name in enumerate(names) if name == structure]
        same = same or [place for place, name in enumerate(names) if key(name) in keys]
        if len(same) > 1:
            cause = (
                f"The case has {len(same)} structures that go by this name: "
                f"{listed(names[at] for at in same)}."
            )
            raise InputError(structure, cause, "Rename one, or take it out of the name map.")
        if same:
            return same[0]
    remedy = nearest(structure, names) or f"It has {listed(names, 8)}." * bool(names)
    raise InputError(structure, f"The case has no structure '{structure}'.", remedy)


def with_reasons(
    structure: str, reading: Reading, own: Sequence[Finding], about_case: Sequence[Finding]
) -> Reading:
    """With the structure's findings and, if there is no value, what may say why, the likeliest first."""
    found = (*reading.findings, *own)
    if reading.value is not None:
        return Reading(reading.value, found)
    worst_first = sorted(about_case, key=lambda finding: finding.severity is not Severity.ERROR)
    return Reading(None, (*found, *worst_first) or (warning(structure, "It has no DVH."),))
