"""How the image and the dose are drawn."""

from dataclasses import dataclass
from typing import NamedTuple


class Window(NamedTuple):
    """The image values from black to white, in the image's own unit."""

    level: float
    width: float


CT_WINDOWS_HU = {
    "Soft tissue": Window(40, 400),
    "Lung": Window(-600, 1500),
    "Bone": Window(400, 1800),
    "Brain": Window(40, 80),
    "Liver": Window(60, 150),
}


@dataclass(frozen=True)
class Look:
    """Percentages are of the scene's reference dose."""

    wash: bool = True
    wash_opacity_percent: int = 35
    wash_from_percent: int = 10
    isodose: bool = True
    isodose_levels: tuple[float, ...] = (107, 100, 95, 80, 50, 30)
    isodose_in_percent: bool = True
    """If not, the levels are in the dose's own unit."""
    crosshair: bool = True
