"""The image and the dose, as the views need them. Values come from the sampler that the engine uses."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from contourpy import LineType, contour_generator

from desktop_app.plots.slices.look import Look, Window
from desktop_app.plots.slices.planes import Floats, Plane

if TYPE_CHECKING:
    from desktop_app.engine.dicom.dose import Dose
    from desktop_app.engine.dicom.geometry import Volume
    from desktop_app.engine.dicom.image import Image

GAP_MM = 10.0
"""Between image slices further apart than this, nothing is shown: a blend of the two would be invented."""
SCALE_TOP = 2.0
"""The colours end at this many times the reference dose, since a source's own voxel can be far hotter."""


def box_around(points_mm: Floats) -> Floats:
    """The lowest and the highest corner, (2, 3)."""
    return np.array([points_mm.min(axis=0), points_mm.max(axis=0)])


@dataclass(frozen=True, eq=False)
class Layer:
    volume: "Volume"

    @cached_property
    def bounds_mm(self) -> Floats:
        return box_around(self.volume.grid.corners_mm)

    @cached_property
    def voxel_mm(self) -> Floats:
        """The finest step along the grid's axis that is nearest to each patient axis."""
        grid = self.volume.grid
        steps_mm = [np.diff(nodes_mm).min() if len(nodes_mm) > 1 else 1.0 for nodes_mm in grid.nodes_mm]
        return np.take(steps_mm, np.abs(grid.axes).argmax(axis=0))

    @cached_property
    def centres_mm(self) -> list[Floats]:
        """The rising voxel centres along each patient axis. For a tilted grid, steps of a voxel's size."""
        grid, centres_mm = self.volume.grid, []
        upright = np.allclose(grid.axes, grid.axes.round(), atol=1e-4)
        for axis, index in enumerate(np.abs(grid.axes).argmax(axis=0)):
            if upright:
                centres_mm.append(
                    np.sort(grid.origin_mm[axis] + grid.axes[index, axis] * grid.nodes_mm[index])
                )
            else:
                (low, high), step_mm = self.bounds_mm[:, axis], grid.spacing_mm[index]
                centres_mm.append(np.arange(low + min(step_mm, high - low) / 2, high, step_mm))
        return centres_mm

    def at(self, points_mm: Floats) -> Floats:
        """The values at patient coordinates (..., 3), NaN where none is known."""
        return self.volume.sample(points_mm)


@dataclass(frozen=True, eq=False)
class ImageLayer(Layer):
    volume: "Image"
    thickness_mm: float
    full_range: Window
    """The window over all but the extreme values."""

    def at(self, points_mm: Floats) -> Floats:
        grid = self.volume.grid
        frames_mm = grid.nodes_mm[0]
        if len(frames_mm) > 1 and np.diff(frames_mm).max() <= GAP_MM:
            return super().at(points_mm)
        along_mm = (points_mm - grid.origin_mm) @ np.linalg.inv(grid.axes)[:, 0]
        padded_mm = np.concatenate([[-np.inf], frames_mm, [np.inf]])
        after = np.searchsorted(padded_mm, along_mm)
        down_mm, up_mm = along_mm - padded_mm[after - 1], padded_mm[after] - along_mm
        to_slice_mm = np.where(down_mm + up_mm <= GAP_MM, 0.0, np.where(down_mm < up_mm, -down_mm, up_mm))
        values = super().at(points_mm + to_slice_mm[..., None] * grid.axes[0])
        values[np.abs(to_slice_mm) > self.thickness_mm / 2] = np.nan
        return values


@dataclass(frozen=True, eq=False)
class DoseLayer(Layer):
    volume: "Dose"
    hottest_mm: Floats
    core_mm: Floats
    """A point in the middle of the high dose."""
    maximum: float

    @property
    def prescription(self) -> float | None:
        return self.volume.prescription_gy

    def is_partial(self, point_mm: Floats) -> bool:
        """Whether a term of a summed dose has no grid here, so that the sum is only a lower bound."""
        terms = (replace(self.volume, values=values) for values in self.volume.parts)
        return any(np.isnan(term.sample(point_mm[None])[0]) for term in terms)

    @property
    def reference(self) -> float:
        """What 100% stands for."""
        return self.prescription or self.maximum

    @property
    def top(self) -> float:
        """The dose at the hot end of the colour scale."""
        return min(self.maximum, SCALE_TOP * self.reference)

    def wash_from(self, look: Look) -> float:
        return self.reference * look.wash_from_percent / 100

    def levels(self, look: Look) -> list[float]:
        """The isodose levels that this dose passes, highest first."""
        scale = self.reference / 100 if look.isodose_in_percent else 1.0
        levels = {level * scale for level in look.isodose_levels if look.isodose}
        return sorted((level for level in levels if 0 < level < self.maximum * (1 - 1e-6)), reverse=True)

    def isodose_lines(self, plane: Plane, depth_mm: float, levels: list[float]) -> dict[float, Floats]:
        """For each level that the plane meets, points (n, 2) in view coordinates with NaN between lines."""
        u_mm, v_mm = self.centres_mm[plane.across], np.sort(self.centres_mm[plane.down] * plane.down_sign)
        if not levels or min(len(u_mm), len(v_mm)) < 2:
            return {}
        dose = self.at(plane.locate(u_mm, v_mm[:, None], depth_mm))
        tracer = contour_generator(u_mm, v_mm, dose, line_type=LineType.ChunkCombinedNan)
        traced = {level: tracer.lines(level)[0][0] for level in levels}
        return {level: np.asarray(points) for level, points in traced.items() if points is not None}
