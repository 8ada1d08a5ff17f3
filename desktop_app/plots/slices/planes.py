"""The three views.

They follow DICOM's patient axes (x to the left, y to the back, z to the head), not the scanner's, so a
prone or feet-first patient is shown the same way round as any other. View coordinates are in mm, with `u`
to the right of the screen and `v` down it.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating]
SIDES = ("RL", "AP", "IS")
"""The letters of the negative and the positive end of each patient axis."""


@dataclass(frozen=True)
class Plane:
    name: str
    normal: int
    across: int
    down: int
    down_sign: int

    @property
    def letters(self) -> str:
        """The patient's sides at the left, right, top and bottom of the view."""
        return SIDES[self.across] + SIDES[self.down][:: self.down_sign]

    def project(self, points_mm: ArrayLike) -> Floats:
        """Patient coordinates (..., 3) to view coordinates (..., 2)."""
        view_mm = np.asarray(points_mm, float).take((self.across, self.down), axis=-1)
        view_mm[..., 1] *= self.down_sign
        return view_mm

    def locate(self, u_mm: ArrayLike, v_mm: ArrayLike, depth_mm: float) -> Floats:
        """View coordinates, broadcast together, to patient coordinates (..., 3)."""
        points = np.empty((*np.broadcast(u_mm, v_mm).shape, 3))
        points[..., self.normal] = depth_mm
        points[..., self.across] = u_mm
        points[..., self.down] = np.multiply(v_mm, self.down_sign)
        return points


AXIAL = Plane("Axial", normal=2, across=0, down=1, down_sign=1)
CORONAL = Plane("Coronal", normal=1, across=0, down=2, down_sign=-1)
SAGITTAL = Plane("Sagittal", normal=0, across=1, down=2, down_sign=-1)
PLANES = (AXIAL, CORONAL, SAGITTAL)
