"""One dose less another, on axial planes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from desktop_app.engine.dicom.dose import Dose
from desktop_app.engine.dicom.geometry import Grid

MOST_NODES = 256
"""Along each axis."""


@dataclass(frozen=True, eq=False)
class Difference:
    first: Dose
    other: Dose

    @cached_property
    def grid(self) -> Grid:
        """Axial, over the first dose and about as fine."""
        corners = self.first.grid.corners_mm
        low, size = corners.min(axis=0), np.ptp(corners, axis=0)
        step = np.maximum(self.first.grid.spacing_mm.min(), size / MOST_NODES)
        return Grid.regular(low + step / 2, step[::-1], np.maximum(np.rint(size / step), 1).astype(int)[::-1])

    @cached_property
    def values_gy(self) -> np.ndarray:
        """NaN where either is unknown."""
        return self.other.known.resample(self.grid) - self.first.known.resample(self.grid)

    @property
    def reach_gy(self) -> float:
        return float(np.nan_to_num(np.abs(self.values_gy)).max())

    @property
    def busiest_frame(self) -> int:
        return int(np.nansum(self.values_gy**2, axis=(1, 2)).argmax())
