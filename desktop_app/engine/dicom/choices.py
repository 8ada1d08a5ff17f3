"""What the files leave to the user. `pydantic.TypeAdapter(Choices)` turns it to JSON and back."""

import math
from dataclasses import dataclass
from enum import StrEnum

from desktop_app.engine.dicom.case import Case
from desktop_app.engine.errors import InputError

MAX_MARGIN_MM = 200.0


def _require_positive(subject: str, value: float | None) -> None:
    if value is not None and not 0 < value < math.inf:
        raise InputError(subject, f"It must be a number above 0, not {value}.")


@dataclass(frozen=True)
class LabelMap:
    """A NIfTI or NRRD file in the case's patient coordinates."""

    path: str
    names: tuple[tuple[int, str], ...] = ()
    """Label values with their structure names. The others are named after the file."""


class Operation(StrEnum):
    UNION = "union"
    INTERSECTION = "intersection"
    DIFFERENCE = "difference"
    """The first structure without the others."""
    MARGIN = "margin"
    """Grown by `mm` in every direction, or shrunk if that is negative."""
    WALL = "wall"
    """The outer `mm` of the structure."""
    TUBE = "tube"
    """The outer `mm` within each contour plane: a wall with open ends."""
    CROP = "crop"
    """The part of the first structure no more than `mm` superior or inferior to the second."""


@dataclass(frozen=True)
class Derivation:
    """A structure made from others, which may be derived ones that come before it."""

    name: str
    operation: Operation
    sources: tuple[str, ...]
    mm: float = 0.0

    def __post_init__(self) -> None:
        single = self.operation in (Operation.MARGIN, Operation.WALL, Operation.TUBE)
        wanted = 1 if single else 2
        exact = single or self.operation == Operation.CROP
        if len(self.sources) < wanted or (exact and len(self.sources) > wanted):
            takes = f"{'exactly' if exact else 'at least'} {wanted}"
            raise InputError(
                self.name, f"A {self.operation} takes {takes} structure(s), not {len(self.sources)}."
            )
        if not abs(self.mm) <= MAX_MARGIN_MM:
            raise InputError(self.name, f"The distance must be within {MAX_MARGIN_MM:g} mm, not {self.mm}.")
        if self.operation in (Operation.WALL, Operation.TUBE):
            _require_positive(f"The thickness of {self.name}", self.mm)


@dataclass(frozen=True)
class CoursePart:
    case: Case
    delivered_fractions: int | None = None
    """None if all were delivered."""
    planned_fractions: int | None = None
    """In place of the plan's own count."""

    def __post_init__(self) -> None:
        _require_positive("Delivered fractions", self.delivered_fractions)
        _require_positive("Planned fractions", self.planned_fractions)


@dataclass(frozen=True)
class Course:
    """Plans to sum by voxel, on the structures of the case that it is chosen for."""

    parts: tuple[CoursePart, ...]
    alpha_beta_gy: float | None = None
    """Sum in EQD2 with this α/β. None sums physical dose."""

    def __post_init__(self) -> None:
        _require_positive("The number of plans in a course", len(self.parts))
        _require_positive("α/β", self.alpha_beta_gy)


@dataclass(frozen=True)
class Choices:
    structure_set: str = ""
    """The UID, label or file name of one of `Case.structure_sets`."""
    fractions: int | None = None
    prescription_gy: float | None = None
    same_frame: bool = False
    """Take structures and doses to share their coordinates although their frames of reference differ."""
    outside_zero: bool = False
    """Count what lies outside the dose grid as 0 Gy."""
    label_maps: tuple[LabelMap, ...] = ()
    derived: tuple[Derivation, ...] = ()
    course: Course | None = None

    def __post_init__(self) -> None:
        _require_positive("The fraction count", self.fractions)
        _require_positive("The prescription", self.prescription_gy)


AS_FILED = Choices()
