"""Predictors named `<structure> <metric>`, read from a case's DVHs."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from desktop_app.engine.cohort.table import by_key
from desktop_app.engine.dosimetry.metrics import Reading
from desktop_app.engine.errors import InputError, nearest
from desktop_app.engine.findings import Finding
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
    return [structure, *by_key(aliases).get(key(structure), ())]


def find_structure(structure: str, names: Sequence[str], aliases: Mapping[str, Iterable[str]]) -> int:
    """The place among `names` of the structure: by its own name first, and then by each alias."""
    for spelling in spellings(structure, aliases):
        same = [place for place, name in enumerate(names) if name == spelling]
        same = same or [place for place, name in enumerate(names) if key(name) == key(spelling)]
        if len(same) > 1:
            raise InputError(
                structure, f"The case has {len(same)} structures named '{spelling}'.", "Rename one."
            )
        if same:
            return same[0]
    remedy = nearest(structure, names) or f"It has {listed(names, 8)}." * bool(names)
    raise InputError(structure, f"The case has no structure '{structure}'.", remedy)
