"""The centre of the Patient layout."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QSplitter, QVBoxLayout, QWidget

from desktop_app.gui.panels.viewer.colour_bar import ColourBar
from desktop_app.gui.panels.viewer.slice_view import SliceView
from desktop_app.gui.panels.viewer.tools import Tools
from desktop_app.gui.state.patient import PatientState
from desktop_app.gui.widgets.text import Hinted, Label
from desktop_app.plots.slices.planes import PLANES, Floats, Plane
from desktop_app.plots.slices.scene import Scene


def describe(scene: Scene, point_mm: Floats) -> str:
    """The image value and the dose at a point."""
    parts = ["No image"]
    if (image := scene.image) and not np.isnan(value := float(image.at(point_mm[None])[0])):
        number = f"{value:z.0f}" if image.volume.modality == "CT" or abs(value) >= 100 else f"{value:.3g}"
        parts = [f"{image.volume.modality} {number} {image.volume.unit}".rstrip()]
    if dose := scene.dose:
        value = float(dose.at(point_mm[None])[0])
        if np.isnan(value):
            parts.append("Outside the dose grid")
        else:
            share = f" ({value / dose.prescription:.1%} of Rx)" if dose.prescription else ""
            reading = f"{value:.2f} {dose.volume.unit}{share}"
            parts.append(
                f"At least {reading}: outside a plan's grid" if dose.is_partial(point_mm) else reading
            )
    return "   ·   ".join(parts)


class Viewer(Hinted):
    def __init__(self, patient: PatientState) -> None:
        super().__init__(QWidget(), "")
        self._patient, self._view = patient, patient.view
        self.views = {plane: SliceView(patient.view, plane) for plane in PLANES}
        self.tools = Tools(patient.view, self._fit)
        self.readout = Label(wrap=False)
        self.readout.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.readout.setIndent(6)
        self.place = Label(role="muted", wrap=False)
        self.place.setToolTip("DICOM patient coordinates: x to the left, y to the back, z to the head")
        self.place.setIndent(6)
        axial, *others = self.views.values()
        self._side = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=2)
        for each in others:
            self._side.addWidget(each)
        split = QSplitter(childrenCollapsible=False, handleWidth=2)
        split.addWidget(axial)
        split.addWidget(self._side)
        split.setSizes([6000, 4000])
        middle, below, column = QHBoxLayout(), QHBoxLayout(), QVBoxLayout(self.content)
        middle.addWidget(split, 1)
        middle.addWidget(ColourBar(patient.view))
        below.addWidget(self.readout, 1)
        below.addWidget(self.place)
        below.setContentsMargins(0, 2, 6, 2)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.tools)
        column.addLayout(middle, 1)
        column.addLayout(below)
        patient.status.watch(self._show)
        self._view.scene.watch(self._show)
        self._view.maximised.watch(self._arrange)
        self._view.cursor_mm.watch(self._read)
        self._view.pointer_mm.watch(self._read)

    def _fit(self) -> None:
        for each in self.views.values():
            each.fit()

    def _show(self, _: object) -> None:
        if self._view.scene.value and not self._view.scene.value.is_empty:
            self.show_content()
        else:
            self.show_hint(
                self._patient.status.value or "This case has nothing that can be drawn. See Findings."
            )
        self._read(None)

    def _arrange(self, maximised: Plane | None) -> None:
        self._side.setVisible(maximised is not PLANES[0])
        for plane, each in self.views.items():
            each.setVisible(maximised in (None, plane))

    def _read(self, _: object) -> None:
        scene, pointer_mm = self._view.scene.value, self._view.pointer_mm.value
        where, point_mm = (
            ("Crosshair", self._view.cursor_mm.value) if pointer_mm is None else ("Mouse", pointer_mm)
        )
        self.readout.setText(describe(scene, point_mm) if scene else "")
        self.place.setText("{} at {:z.1f}, {:z.1f}, {:z.1f} mm".format(where, *point_mm) if scene else "")
