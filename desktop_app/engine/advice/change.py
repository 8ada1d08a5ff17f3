"""The change in one model's result from one plan to another, and whether it is clear."""

from collections.abc import Mapping
from dataclasses import dataclass

NO_CLEAR_DIFFERENCE = "no clear difference"


@dataclass(frozen=True)
class Result:
    """One model's, for one plan."""

    value: float
    shifted: Mapping[str, float | None]
    """Under each set-up error."""


@dataclass(frozen=True)
class Change:
    value: float
    setup_range: tuple[float, float] | None
    """With both doses moved alike. None if it is not known under every set-up error."""
    interval: tuple[float, float] | None
    """From a paired bootstrap, for a model that has a cohort."""
    doubt: str
    """Why the difference is not clear, if it is not."""

    @classmethod
    def between(
        cls, before: Result, after: Result, interval: tuple[float, float] | None = None, doubt: str = ""
    ) -> "Change":
        """`doubt` is any reason that is known beforehand."""
        value = after.value - before.value
        pairs = [(before.shifted[way], after.shifted[way]) for way in before.shifted]
        moved = [new - old for old, new in pairs if old is not None and new is not None]
        span = (min(value, *moved), max(value, *moved)) if pairs and len(moved) == len(pairs) else None
        doubts = {
            doubt: bool(doubt),
            "The result is the same.": abs(value) < 1e-6,
            "It is not known under every set-up error.": span is None,
            "A set-up error reverses the order.": span is not None and span[0] <= 0 <= span[1],
            "Its 95% interval spans zero.": interval is not None and interval[0] <= 0 <= interval[1],
        }
        return cls(value, span, interval, next((why for why, holds in doubts.items() if holds), ""))

    @property
    def verdict(self) -> str:
        return NO_CLEAR_DIFFERENCE if self.doubt else "higher" if self.value > 0 else "lower"
