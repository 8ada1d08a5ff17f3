"""Three-dimensional dose moments (Dean et al. 2016), integrated over the solid in mm and Gy."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce

import numpy as np

from desktop_app.engine.dicom.scanlines import ranges
from desktop_app.engine.dicom.solid import Solid

BOXES = 12_000
GAUSS = 0.5 + np.array([-1, 1]) / 12**0.5
"""Two points along a piece integrate a cubic exactly."""


def _pieces(low: np.ndarray, high: np.ndarray, pitch_mm: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Gauss points along each span: whose they are, where, and the length that each stands for."""
    counts = np.ceil((high - low) / pitch_mm).astype(np.int64).clip(1)
    owner, piece = ranges(np.zeros_like(counts), counts)
    length = ((high - low) / counts)[owner]
    places = low[owner, None] + length[:, None] * (piece[:, None] + GAUSS)
    return owner.repeat(2), places.ravel(), (length / 2).repeat(2)


def quadrature(solid: Solid) -> tuple[np.ndarray, np.ndarray]:
    """Points in the patient, and the mm³ that each stands for."""
    pitch_mm = (1000 * solid.volume_cc / BOXES) ** (1 / 3)
    bands = solid.bands(pitch_mm / 4, solid.box_mm[1], 2 * pitch_mm)
    crossings = solid.cross(bands.slab, bands.middle_mm)
    run, u, along = _pieces(crossings.u_mm[::2], crossings.u_mm[1::2], pitch_mm)
    line = crossings.line[::2][run]
    bottom, top = solid.slabs_mm[bands.slab[line]].T
    point, w, through = _pieces(bottom, top, pitch_mm)
    local = np.column_stack([w, bands.middle_mm[line][point], u[point]])
    return local @ solid.axes, (along * bands.width_mm[line])[point] * through


@dataclass(frozen=True, eq=False)
class Moments:
    offsets_mm: np.ndarray
    """|x|, y and z from the organ's centroid, (3, points)."""
    masses: np.ndarray
    """Gy·mm³"""

    @classmethod
    def of(cls, solid: Solid, dose_at: Callable[[np.ndarray], np.ndarray]) -> "Moments":
        points, volumes = quadrature(solid)
        x, y, z = (points - volumes @ points / volumes.sum()).T
        return cls(np.array([np.abs(x), y, z]), volumes * dose_at(points))

    def eta(self, order: str) -> float:
        """μ_pqr / μ_000^((p + q + r) / 3 + 1). NaN where the dose is unknown or none."""
        powers, total = list(map(int, order)), float(self.masses.sum())
        terms = reduce(np.multiply, [self.offsets_mm[axis] for axis in np.repeat(range(3), powers)])
        return float(self.masses @ terms) / total ** (sum(powers) / 3 + 1) if total > 0 else np.nan
