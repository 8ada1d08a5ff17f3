"""The dose on an unfolded wall, and what is measured on it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from desktop_app.engine.dosimetry.dvh import SAME_DOSE
from desktop_app.engine.spatial.names import SIDE, Measure
from desktop_app.engine.spatial.wall import FINE, SHARES, Wall


@dataclass(frozen=True, eq=False)
class SurfaceMap:
    wall: Wall
    dose_gy: np.ndarray
    """(FINE, FINE). NaN outside the dose grid."""

    @cached_property
    def cells_gy(self) -> np.ndarray:
        """(SIDE, SIDE): what a model is given."""
        return np.asarray(self.dose_gy.reshape(SIDE, FINE // SIDE, SIDE, -1).mean(axis=(1, 3)))

    def at_level(self, level_gy: float) -> dict[Measure, float]:
        """The % of the wall's area that has at least this dose, and the shape of its largest cluster.

        The extents are those of the ellipse with the cluster's second moments, in % of the circumference and
        of the length. With no cluster they are 0. All are NaN if any dose is unknown.
        """
        hot, areas = self.dose_gy >= level_gy * (1 - SAME_DOSE), self.wall.areas_mm2
        found = [100 * areas[hot].sum() / areas.sum(), *(self._ellipse(hot) if hot.any() else (0, 0, 0))]
        measures = Measure.SURFACE, Measure.LATERAL, Measure.LONGITUDINAL, Measure.ECCENTRICITY
        unknown = np.isnan(self.dose_gy).any()
        return {
            measure: np.nan if unknown else float(value)
            for measure, value in zip(measures, found, strict=True)
        }

    def _largest(self, hot: np.ndarray) -> np.ndarray:
        """Clusters join across the cut."""
        from scipy import ndimage

        labels = ndimage.label(hot)[0]
        for row in np.flatnonzero(hot[:, 0] & hot[:, -1]):
            labels[labels == labels[row, -1]] = labels[row, 0]
        return np.asarray(labels == np.bincount(labels[hot], self.wall.areas_mm2[hot]).argmax())

    def _ellipse(self, hot: np.ndarray) -> tuple[float, float, float]:
        cluster = self._largest(hot)
        # It is cut open where it is thinnest, which is nowhere if it leaves a column free.
        rows, columns = np.nonzero(np.roll(cluster, -cluster.sum(axis=0).argmin(), axis=1))
        spread = np.cov(SHARES[rows], SHARES[columns], bias=True) + np.eye(2) / (12 * FINE**2)
        longitudinal, lateral = np.minimum(400 * np.sqrt(spread.diagonal()), 100)
        minor, major = np.linalg.eigvalsh(spread * np.outer(self.wall.size_mm, self.wall.size_mm))
        return lateral, longitudinal, (1 - minor / major) ** 0.5
