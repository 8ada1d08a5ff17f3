"""A set-up error: the dose moved against the patient, by the same distance in every fraction."""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

import numpy as np

if TYPE_CHECKING:
    from desktop_app.engine.dicom.dose import Dose

T = TypeVar("T")
SETUP_MM = 3.0
DIRECTIONS = {
    "left": (1, 0, 0),
    "right": (-1, 0, 0),
    "posterior": (0, 1, 0),
    "anterior": (0, -1, 0),
    "superior": (0, 0, 1),
    "inferior": (0, 0, -1),
}
"""Where the dose goes. In an even gradient, the mean square change over these is that over all directions."""


def under_shifts(measure: Callable[["Dose"], T], dose: "Dose", size_mm: float = SETUP_MM) -> dict[str, T]:
    """What `measure` gives, such as a case's DVHs, with the dose moved in each direction."""
    return {name: measure(dose.shifted(size_mm * np.array(way))) for name, way in DIRECTIONS.items()}
