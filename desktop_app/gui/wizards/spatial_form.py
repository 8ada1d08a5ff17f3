"""Choosing spatial predictors of one structure."""

from collections.abc import Callable

from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QWidget

from desktop_app.engine.errors import InputError
from desktop_app.engine.spatial.names import TEXTURES, Measure, expanded, split_spatial
from desktop_app.gui.widgets.boxes import row
from desktop_app.gui.widgets.forms import Form
from desktop_app.gui.wizards.fields import Choice, NumberField

KINDS: dict[object, str] = {
    "moments": "The 13 dose moments",
    "map": "The dose-surface map, 21 × 21 cells",
    "surface histogram": "The dose-surface histogram",
    "shape": "Extent and eccentricity on the surface",
    "dosiomics": "Dosiomics: IBSI features of the dose",
    "radiomics": "Radiomics: IBSI features of the CT",
}
ABOUT = (
    "A DVH forgets where the dose is, and these do not. Keep the DVH metrics too: "
    "the results then show whether "
    "these add anything. Surfaces suit tubular organs. Radiomics gives over a hundred predictors, "
    "so choose a selection."
)
TEXTURED = {"radiomics": TEXTURES[Measure.RADIOMIC], "dosiomics": TEXTURES[Measure.DOSIOMIC]}


class SpatialForm(Form):
    def __init__(
        self, parent: QWidget, structure: str, basis: str, add: Callable[[tuple[str, ...]], object]
    ) -> None:
        super().__init__(parent, f"Spatial predictors of {structure}", ABOUT, lambda: add(self._names()))
        self._structure, self._basis = structure, basis
        self.kind, self.centreline = (
            Choice("Kind", KINDS),
            QCheckBox("Cut across its &centreline, and not axially"),
        )
        self.levels = QLineEdit("40; 60")
        self.voxel, self.bin, self.low, self.high = map(NumberField, ("Voxel", "Bin", "Lowest", "Highest"))
        self._form, self._range = QFormLayout(), row(self.low, self.high)
        self._form.addRow("&Kind", self.kind)
        self._form.addRow("", self.centreline)
        self._form.addRow("Dose &levels (Gy)", self.levels)
        self._form.addRow("&Voxel (mm)", self.voxel)
        self._form.addRow("&Bin (HU or Gy)", self.bin)
        self._form.addRow("Values from, to", self._range)
        self.body.addLayout(self._form)
        self.kind.currentIndexChanged.connect(self._show_fields)
        self._show_fields()
        self.resize(520, 280)

    def _show_fields(self) -> None:
        kind, texture = self.kind.value, TEXTURED.get(str(self.kind.value))
        self._form.setRowVisible(self.centreline, kind in ("map", "surface histogram", "shape"))
        self._form.setRowVisible(self.levels, kind == "shape")
        for place in range(3, self._form.rowCount()):
            self._form.setRowVisible(place, texture is not None)
        if texture:
            values = texture.voxel_mm, texture.bin, *texture.range
            for field, value in zip((self.voxel, self.bin, self.low, self.high), values, strict=True):
                field.setText(f"{value:g}")

    def _names(self) -> tuple[str, ...]:
        kind = str(self.kind.value)
        options = " centreline" * (self._form.isRowVisible(self.centreline) and self.centreline.isChecked())
        if kind in TEXTURED:
            voxel, size, low, high = (
                each.number or 0 for each in (self.voxel, self.bin, self.low, self.high)
            )
            options = f" voxel({voxel:g}) bin({size:g}) range({low:g},{high:g})"
        levels = self.levels.text().replace(";", " ").replace(", ", " ").replace(",", ".").split()
        shapes = [
            f"{measure}({level}Gy)"
            for level in levels
            for measure in (Measure.LATERAL, Measure.LONGITUDINAL, Measure.ECCENTRICITY)
        ]
        options += self._basis * (kind != "radiomics")
        names = expanded(
            tuple(f"{self._structure} {each}{options}" for each in (shapes if kind == "shape" else [kind]))
        )
        if not names or not all(map(split_spatial, names)):
            remedy = "Give levels like 40; 60. A voxel is 0.3 to 20 mm, and a range holds up to 4,096 bins."
            raise InputError("Settings", "They cannot be used.", remedy)
        return names
