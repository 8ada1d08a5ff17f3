"""Synthetic dose: coplanar beams shaped to the target, with attenuation and a penumbra."""

from dataclasses import dataclass

import numpy as np

from desktop_app.engine.dicom.geometry import Grid
from desktop_app.engine.workflows.demo.pelvis import Organ, Pelvis, axes_mm

ATTENUATION_PER_MM = 0.0036
PENUMBRA_MM = 4.5
LEAKAGE = 0.02


@dataclass(frozen=True)
class Technique:
    name: str
    prescription_gy: float
    fractions: int
    margin_mm: float
    gantry_degrees: tuple[float, ...]
    sparing: float
    """The share of the dose that modulation takes off the rectum outside the target."""

    def target(self, pelvis: Pelvis) -> Organ:
        return Organ.ellipsoid(np.zeros(3), pelvis.prostate_mm + self.margin_mm)

    def dose_gy(self, pelvis: Pelvis, grid: Grid) -> np.ndarray:
        z, y, x = axes_mm(grid)
        wide, deep, tall = (pelvis.prostate_mm + self.margin_mm).tolist()
        dose = np.zeros(grid.shape, np.float32)
        for angle in np.radians(self.gantry_degrees):
            sine, cosine = float(np.sin(angle)), float(np.cos(angle))
            half_width = float(np.hypot(wide * cosine, deep * sine))
            outside_mm = (
                (np.hypot((x * cosine + y * sine) / half_width, z / tall) - 1) * (half_width + tall) / 2
            )
            opening = 0.5 - 0.5 * np.tanh((outside_mm - 8) / PENUMBRA_MM)
            dose += (opening + LEAKAGE) * np.exp(ATTENUATION_PER_MM * (x * sine - y * cosine))
        dose *= 1.01 * self.prescription_gy / (len(self.gantry_degrees) * (1 + LEAKAGE))
        beyond_mm = (np.sqrt((x / wide) ** 2 + (y / deep) ** 2 + (z / tall) ** 2) - 1) * deep
        behind = np.exp(-((x / 26) ** 2)) * (y > 0)
        dose *= 1 - self.sparing * behind * np.tanh(np.maximum(beyond_mm, 0) / 6)
        return dose * np.clip((1.03 - pelvis.organs["Body"].reach(grid)) * 14, 0, 1)


CONFORMAL = Technique("3D-CRT", 74.0, 37, 10.0, (0, 90, 180, 270), 0.0)
MODULATED = Technique("IMRT", 78.0, 39, 6.0, (0, 51, 103, 154, 206, 257, 309), 0.2)
