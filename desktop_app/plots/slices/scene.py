"""Everything that the views show of one case."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from desktop_app.plots.slices.layers import GAP_MM, DoseLayer, ImageLayer, box_around
from desktop_app.plots.slices.planes import PLANES, Floats, Plane

if TYPE_CHECKING:
    from desktop_app.engine.dicom.solid import Solid

POINT_MM = 2.5
"""Half the size of the cross that marks a point."""
PLAIN_STEP_MM = 2.0
"""The step between slices where there is no voxel grid to follow."""


@dataclass(frozen=True, eq=False)
class Outline:
    colour: str
    solid: "Solid | None"
    """The same as the DVH's. None for a point."""
    centre_mm: Floats

    def cut(self, plane: Plane, depth_mm: float) -> Floats:
        """Line segments in view coordinates, (n, 2 ends, 2)."""
        if self.solid:
            return plane.project(self.solid.outline(np.eye(3)[plane.normal], depth_mm))
        cross_mm = plane.project(self.centre_mm) + POINT_MM * np.array(
            [[(-1, -1), (1, 1)], [(-1, 1), (1, -1)]]
        )
        return cross_mm if abs(self.centre_mm[plane.normal] - depth_mm) <= POINT_MM else cross_mm[:0]

    def middle_mm(self) -> Floats:
        """The centre, moved onto the structure if a plane would miss it, as between a pair of organs."""
        point_mm = self.centre_mm
        if self.solid and not all(len(self.cut(plane, point_mm[plane.normal])) for plane in PLANES):
            levels_mm = self.solid.slabs_mm.mean(axis=1)
            level_mm = levels_mm[np.abs(levels_mm - point_mm @ self.solid.axes[0]).argmin()]
            edge_mm = self.solid.outline(self.solid.axes[0], level_mm).mean(axis=1)
            near_mm = edge_mm[np.linalg.norm(edge_mm - point_mm, axis=1).argmin()]
            point_mm = edge_mm[np.linalg.norm(edge_mm - near_mm, axis=1) < GAP_MM].mean(axis=0)
        return point_mm


@dataclass(frozen=True, eq=False)
class Scene:
    contents_mm: Floats | None
    """The box, (2, 3), around the dose and the structures."""
    image: ImageLayer | None = None
    dose: DoseLayer | None = None
    outlines: Mapping[int, Outline] = field(default_factory=dict)
    """By the structure's place in the case's list."""
    synthetic: bool = False

    @property
    def is_empty(self) -> bool:
        return self.contents_mm is None and self.image is None

    @property
    def focus_mm(self) -> Floats:
        """The box that the views frame. Where it can, it leaves out the air around the patient."""
        if self.contents_mm is not None:
            return self.contents_mm
        return self.image.bounds_mm if self.image else np.zeros((2, 3))

    @cached_property
    def bounds_mm(self) -> Floats:
        boxes_mm = [layer.bounds_mm for layer in (self.image, self.dose) if layer]
        boxes_mm += [outline.solid.corners_mm for outline in self.outlines.values() if outline.solid]
        return box_around(np.concatenate([self.focus_mm, *boxes_mm]))

    @cached_property
    def stops_mm(self) -> list[Floats]:
        """The slices on each axis: the image's own, and where it has none the dose's, and then even steps."""
        return [self._stops_mm(axis) for axis in range(3)]

    def _stops_mm(self, axis: int) -> Floats:
        low, high = self.bounds_mm[:, axis]
        plain = np.arange(low + min(PLAIN_STEP_MM, high - low) / 2, high + 1e-6, PLAIN_STEP_MM)
        stops, *others = *(each.centres_mm[axis] for each in (self.image, self.dose) if each), plain
        for extra in others:
            padded = np.concatenate([[-np.inf], stops, [np.inf]])
            after = np.searchsorted(padded, extra)
            below, above = extra - padded[after - 1], padded[after] - extra
            free = (below + above > GAP_MM) & (np.minimum(below, above) > PLAIN_STEP_MM * 0.75)
            stops = np.union1d(stops, extra[free])
        return stops

    def stepped(self, point_mm: Floats, axis: int, steps: int) -> Floats:
        """The point moved by whole slices. From between two, the first step goes to the next one."""
        stops, moved = self.stops_mm[axis], point_mm.copy()
        if steps > 0:
            index = np.searchsorted(stops, point_mm[axis] + 1e-3) + steps - 1
        else:
            index = np.searchsorted(stops, point_mm[axis] - 1e-3) + steps
        moved[axis] = stops[np.clip(index, 0, len(stops) - 1)]
        return moved

    def start_mm(self) -> Floats:
        """Where the crosshair starts: in the high dose, on a slice that has an image."""
        point_mm = self.dose.core_mm.copy() if self.dose else self.focus_mm.mean(axis=0)
        for axis in range(3):
            centres_mm = self.image.centres_mm[axis] if self.image else self.stops_mm[axis]
            point_mm[axis] = centres_mm[np.abs(centres_mm - point_mm[axis]).argmin()]
        return point_mm
