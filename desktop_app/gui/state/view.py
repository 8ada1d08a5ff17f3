"""What the slice views show, and from where. The structure list and the DVH share what is hidden."""

from dataclasses import replace
from typing import Any

import numpy as np

from desktop_app.gui.state.value import Value
from desktop_app.plots.slices.look import CT_WINDOWS_HU, Look, Window
from desktop_app.plots.slices.planes import Floats, Plane
from desktop_app.plots.slices.scene import Scene

SOFT_TISSUE = CT_WINDOWS_HU["Soft tissue"]


class ViewState:
    def __init__(self) -> None:
        self.scene: Value[Scene | None] = Value(None)
        self.cursor_mm: Value[Floats] = Value(np.zeros(3))
        """Where the three planes meet."""
        self.pointer_mm: Value[Floats | None] = Value(None)
        """Where the mouse is, while it is over a view."""
        self.target_mm: Value[Floats | None] = Value(None)
        """The last place jumped to, which the views bring into sight."""
        self.window: Value[Window] = Value(SOFT_TISSUE)
        self.look: Value[Look] = Value(Look())
        self.hidden: Value[frozenset[int]] = Value(frozenset())
        """Places in the case's list of structures."""
        self.highlighted: Value[int | None] = Value(None)
        self.measuring: Value[bool] = Value(False)
        self.maximised: Value[Plane | None] = Value(None)
        self._modality = "CT"
        self._start_mm: Floats | None = None

    def clear(self) -> None:
        self.scene.set(None)
        self.pointer_mm.set(None)
        self.highlighted.set(None)
        self.hidden.set(frozenset())

    def show(self, scene: Scene) -> None:
        """Show the case's dose and structures, over its image if that is there already."""
        self._set(replace(scene, image=self.scene.value.image) if self.scene.value else scene)

    def amend(self, **changes: Any) -> None:
        """Change some fields of the scene on show."""
        if self.scene.value:
            self._set(replace(self.scene.value, **changes))

    def _set(self, scene: Scene) -> None:
        before = self.scene.value
        if before is None or (self.cursor_mm.value is self._start_mm and scene.image and not before.image):
            self._start_mm = scene.start_mm()
            self.cursor_mm.set(self._start_mm)
        if scene.image and scene.image is not (before and before.image):
            # Only CT has a fixed scale, so only its window carries over to the next image.
            if scene.image.volume.modality != "CT":
                self.window.set(scene.image.full_range)
            elif self._modality != "CT":
                self.window.set(SOFT_TISSUE)
            self._modality = scene.image.volume.modality
        self.scene.set(scene)

    def restyle(self, **changes: Any) -> None:
        self.look.set(replace(self.look.value, **changes))

    def move(self, point_mm: Floats) -> None:
        if scene := self.scene.value:
            self.cursor_mm.set(point_mm.clip(*scene.bounds_mm))

    def step(self, axis: int, slices: int) -> None:
        if (scene := self.scene.value) and slices:
            self.cursor_mm.set(scene.stepped(self.cursor_mm.value, axis, slices))

    def jump(self, point_mm: Floats) -> None:
        self.pointer_mm.set(None)
        self.move(point_mm)
        self.target_mm.set(self.cursor_mm.value)

    def jump_to_hottest(self) -> None:
        if (scene := self.scene.value) and scene.dose:
            self.jump(scene.dose.hottest_mm)

    def centre_on(self, place: int) -> None:
        if (scene := self.scene.value) and (outline := scene.outlines.get(place)):
            self.set_shown([place], True)
            self.jump(outline.middle_mm())

    def forget_from(self, first: int) -> None:
        """The structures from this place on are about to be renumbered."""
        self.highlighted.set(None)
        self.hidden.set(frozenset(place for place in self.hidden.value if place < first))

    def set_shown(self, places: list[int], shown: bool) -> None:
        self.hidden.set(self.hidden.value.difference(places) if shown else self.hidden.value.union(places))
