"""The monitor's alarm, as a model carries it."""

from dataclasses import dataclass
from datetime import date


@dataclass(frozen=True)
class Flag:
    day: date
    patients: int
    predictors: tuple[str, ...]
    """Those that drifted."""
    outgrown: tuple[str, ...]
    """Of them, those whose mean moved by more than 2σ."""
    performance: bool
    """Whether its calibration or discrimination had slipped."""
