"""The Surface map dock: a structure's unfolded wall, linked to the slice views."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDoubleSpinBox, QSplitter, QWidget

from desktop_app.engine.dosimetry.radiobiology import Basis, Scale
from desktop_app.engine.errors import InputError
from desktop_app.engine.progress import Progress
from desktop_app.gui.state.jobs import JobRunner
from desktop_app.gui.state.patient import PatientState
from desktop_app.gui.widgets.boxes import column, row
from desktop_app.gui.widgets.charts import exportable
from desktop_app.gui.widgets.forms import alpha_beta_box, narrow_combo
from desktop_app.gui.widgets.table import Table
from desktop_app.gui.widgets.text import Hinted
from desktop_app.plots.surface import WallChart
from desktop_app.report.spreadsheet import Cell

if TYPE_CHECKING:
    from desktop_app.engine.spatial.surface import SurfaceMap

JOB = "surface map"
TUBES = ("rect", "esoph", "urethra", "trachea", "anal")
UNFOLDINGS = ("Axial", "Centreline")
NEAR_MM = 15
Drawn = tuple["SurfaceMap", list[list[Cell]]] | str


class SurfacePanel(QWidget):
    def __init__(self, jobs: JobRunner, patient: PatientState) -> None:
        super().__init__()
        self._jobs, self._patient = jobs, patient
        self._map: SurfaceMap | None = None
        self._stale = True
        self.structure = narrow_combo("Structure", "A tubular organ", letters=12)
        self.unfolding = narrow_combo("Sections", "Cut axially, or across a smooth centreline", UNFOLDINGS, 9)
        self.scale, self.alpha_beta = (
            narrow_combo("Dose basis", "The dose basis", ("Physical", "EQD2"), 7),
            alpha_beta_box(),
        )
        self.level = QDoubleSpinBox(maximum=300, decimals=1, value=60, prefix="≥ ", suffix=" Gy")
        self.level.setKeyboardTracking(False)
        self.level.setAccessibleName("Dose level")
        self.level.setToolTip("The dose whose largest patch is measured")
        self.chart, self.table = (
            exportable(WallChart(), "Surface map"),
            Table(jobs, "Spatial measures", ".4g"),
        )
        self.chart.setToolTip("Click to move the crosshair to that part of the wall")
        self.chart.picked.connect(self._go_to)
        split = QSplitter()
        split.addWidget(self.chart)
        split.addWidget(self.table)
        split.setSizes([6000, 4000])
        self.frame = Hinted(split, "")
        controls = row(self.structure, self.unfolding, self.scale, self.alpha_beta, self.level, None)
        self.setLayout(whole := column(controls, self.frame, growing=[self.frame]))
        whole.setContentsMargins(4, 2, 4, 2)
        for signal in (
            self.structure.currentIndexChanged,
            self.unfolding.currentIndexChanged,
            self.scale.currentIndexChanged,
            self.alpha_beta.valueChanged,
            self.level.valueChanged,
        ):
            signal.connect(self._refresh)
        patient.dvhs.watch(self._list)
        patient.status.watch(self._refresh)
        patient.view.cursor_mm.watch(self._mark)

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self._refresh()

    def _list(self, _: object) -> None:
        """The structure stays from one patient to the next."""
        if dvhs := self._patient.dvhs.value:
            chosen = self.structure.currentText()
            own = [(each.name, at) for at, each in enumerate(dvhs.structures) if each.dvh]
            ranks = [(name != chosen, not any(tube in name.lower() for tube in TUBES)) for name, _ in own]
            with QSignalBlocker(self.structure):
                self.structure.clear()
                for name, at in own:
                    self.structure.addItem(name, at)
                self.structure.setCurrentIndex(ranks.index(min(ranks)) if own else -1)
        self._refresh()

    def _refresh(self, _: object = None) -> None:
        loaded, dvhs, place = (
            self._patient.contents.value,
            self._patient.dvhs.value,
            self.structure.currentData(),
        )
        self._map, self._stale = None, not self.isVisible()
        self._jobs.drop(JOB)
        self.alpha_beta.setEnabled(bool(self.scale.currentIndex()))
        if not (loaded and dvhs) or place is None or self._stale:
            self.frame.show_hint(self._patient.status.value or "No structure has a dose.")
            return
        basis = Basis(Scale.EQD2, self.alpha_beta.value()) if self.scale.currentIndex() else None
        centreline, level_gy, dvh = (
            bool(self.unfolding.currentIndex()),
            self.level.value(),
            dvhs.structures[place].dvh,
        )

        def work(_: Progress) -> Drawn:
            from desktop_app.engine.workflows.spatial import surface_map
            from desktop_app.report.spatial import measure_rows

            assert dvh
            try:
                return surface_map(loaded, place, dvh, centreline, basis), measure_rows(
                    loaded, place, dvh, centreline, basis, level_gy
                )
            except InputError as problem:
                return str(problem)

        self.frame.show_hint("Unfolding…")
        self._jobs.submit(
            JOB, "Unfolding the wall", work, self._show, lambda why: self.frame.show_hint(str(why))
        )

    def _show(self, drawn: Drawn) -> None:
        if isinstance(drawn, str):
            self.frame.show_hint(drawn)
            return
        self._map, rows = drawn
        case = self._patient.selected.value
        self.table.mark = "Synthetic" * bool(case and case.synthetic)
        self.chart.draw(
            self._map.dose_gy,
            f"{self.table.mark} {self.scale.currentText().replace('Physical', 'Dose')} (Gy)".strip(),
        )
        self.table.put(rows)
        self.frame.show_content()
        self._mark(self._patient.view.cursor_mm.value)

    def _go_to(self, along: float, around: float) -> None:
        if self._map:
            points = self._map.wall.points_mm
            self._patient.view.jump(points[int(along * len(points)), int(around * len(points))])

    def _mark(self, cursor_mm: np.ndarray) -> None:
        """The nearest part of the wall, if the crosshair is near it."""
        if self._map:
            distances = np.linalg.norm(self._map.wall.points_mm - cursor_mm, axis=2)
            along, around = (np.array(np.unravel_index(distances.argmin(), distances.shape)) + 0.5) / len(
                distances
            )
            self.chart.marker.setData([around], [along])
            self.chart.marker.setVisible(bool(distances.min() < NEAR_MM))
