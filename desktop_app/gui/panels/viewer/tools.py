"""The tool bar above the views. Its commands are also the Case menu's, which gives them their keys."""

import re
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QRegularExpression, Qt
from PySide6.QtGui import QAction, QRegularExpressionValidator
from PySide6.QtWidgets import (
    QDoubleSpinBox,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QMenu,
    QSlider,
    QSpinBox,
    QToolBar,
    QToolButton,
    QToolTip,
    QWidget,
)

from desktop_app.gui.state.view import ViewState
from desktop_app.gui.widgets.forms import Form, narrow_combo
from desktop_app.plots.slices.look import CT_WINDOWS_HU, Look, Window
from desktop_app.plots.slices.scene import Scene

FULL_RANGE = "Full range"
NUMBER = r"\d{1,6}(?:\.\d{0,3})?"
LEVELS = rf"(?:{NUMBER}[,; ]+){{0,11}}(?:{NUMBER})?"
HELP = """Click or drag: move the crosshair (Ctrl+arrows)
Wheel: change slice (Up, Down, Page Up, Page Down)
Ctrl+wheel: zoom (+, −)
Shift+drag or middle drag: pan (Shift+arrows)
Ctrl+drag: window and level
Double click: maximise or restore (Enter)"""


class DisplayForm(Form):
    """Changes show at once."""

    def __init__(self, parent: QWidget, view: ViewState) -> None:
        super().__init__(parent, "Image and dose display")
        look, scene = view.look.value, view.scene.value
        suffix = f" {scene.image.volume.unit}" if scene and scene.image else ""
        self.level = QDoubleSpinBox(minimum=-1e7, maximum=1e7, suffix=suffix, value=view.window.value.level)
        self.span = QDoubleSpinBox(minimum=0.01, maximum=1e7, suffix=suffix, value=view.window.value.width)
        for box in (self.level, self.span):
            box.valueChanged.connect(lambda: view.window.set(Window(self.level.value(), self.span.value())))
        self.opacity = QSlider(Qt.Orientation.Horizontal)
        self.opacity.setRange(5, 100)
        self.opacity.setValue(look.wash_opacity_percent)
        self.opacity.valueChanged.connect(lambda percent: view.restyle(wash_opacity_percent=percent))
        self.floor = QSpinBox(maximum=150, suffix=" %", value=look.wash_from_percent)
        self.floor.setToolTip("Of the prescription, or of the maximum where no prescription is known")
        self.floor.valueChanged.connect(lambda percent: view.restyle(wash_from_percent=percent))
        self.levels = QLineEdit(", ".join(f"{level:g}" for level in look.isodose_levels))
        self.levels.setMinimumWidth(220)
        self.levels.setValidator(QRegularExpressionValidator(QRegularExpression(LEVELS), self))
        self.levels.setToolTip("Up to 12 levels, with commas between them and a point for decimals")
        self.levels.textChanged.connect(
            lambda text: view.restyle(isodose_levels=tuple(map(float, re.findall(NUMBER, text))))
        )
        self.unit = narrow_combo(
            "Isodose unit", "% is of the prescription, or else of the maximum", ["Gy", "%"], 2
        )
        self.unit.setCurrentIndex(look.isodose_in_percent)
        self.unit.currentIndexChanged.connect(lambda index: view.restyle(isodose_in_percent=bool(index)))
        levels = QHBoxLayout()
        levels.addWidget(self.levels)
        levels.addWidget(self.unit)
        rows = QFormLayout()
        rows.addRow("Image &level", self.level)
        rows.addRow("Image &window", self.span)
        rows.addRow("Wash &opacity", self.opacity)
        rows.addRow("Wash &from", self.floor)
        rows.addRow("Isodose levels", levels)
        self.body.addLayout(rows)


class Tools(QToolBar):
    def __init__(self, view: ViewState, fit: Callable[[], object]) -> None:
        super().__init__()
        self._view = view
        self.setToolTip(HELP)
        self.presets = QMenu("&Window and level", self)
        for number, name in enumerate([*CT_WINDOWS_HU, FULL_RANGE], 1):
            preset = self.presets.addAction(name, f"Alt+{number}")
            preset.setCheckable(True)
            preset.triggered.connect(partial(self._preset, name))
        self._window = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        self._window.setMenu(self.presets)
        self.addWidget(self._window)
        self.addSeparator()
        self.commands: dict[str, QAction] = {}
        self._switches = {
            "wash": self._add("Wash", "Alt+W", "Show the dose as a colour wash"),
            "isodose": self._add("Isodose", "Alt+I", "Show isodose lines, dashed and labelled in Gy"),
            "crosshair": self._add("Crosshair", "Alt+X", "Show where the three planes meet"),
        }
        for field, switch in self._switches.items():
            switch.setCheckable(True)
            switch.triggered.connect(partial(self._switch, field))
        ruler = self._add("Ruler", "Alt+R", "Drag in a view to measure a distance in mm")
        ruler.setCheckable(True)
        ruler.toggled.connect(view.measuring.set)
        self.addSeparator()
        self._add("Hottest point", "Ctrl+H", "Go to the maximum dose").triggered.connect(view.jump_to_hottest)
        self._add("Fit", "Ctrl+0", "Undo zoom and pan").triggered.connect(fit)
        self._add("Display…", "Alt+D", "Window, wash and isodose levels").triggered.connect(
            lambda: DisplayForm(self, view).open()
        )
        self._add("?", "", HELP).triggered.connect(self._help)
        view.look.watch(self._show_look)
        view.scene.watch(self._show_scene)
        view.window.watch(self._show_window)

    def _add(self, name: str, key: str, tip: str) -> QAction:
        action = self.addAction(name, key)
        action.setToolTip(f"{tip} ({key})" if key else tip)
        if key:
            self.commands[name] = action
        return action

    def _help(self) -> None:
        QToolTip.showText(self.mapToGlobal(self.rect().center()), HELP, self)

    def _switch(self, field: str) -> None:
        self._view.restyle(**{field: self._switches[field].isChecked()})

    def _windows(self) -> dict[str, Window]:
        scene = self._view.scene.value
        if not (scene and scene.image):
            return {}
        return {
            **(CT_WINDOWS_HU if scene.image.volume.modality == "CT" else {}),
            FULL_RANGE: scene.image.full_range,
        }

    def _preset(self, name: str) -> None:
        self._view.window.set(self._windows()[name])
        self._show_window(self._view.window.value)

    def _show_window(self, window: Window) -> None:
        windows = self._windows()
        current = next((name for name, each in windows.items() if each == window), "Custom window")
        for preset in self.presets.actions():
            preset.setEnabled(preset.text() in windows)
            preset.setChecked(preset.text() == current)
        self._window.setEnabled(bool(windows))
        self._window.setText(f"{current if windows else 'No image'}  ")
        self._window.setToolTip(
            f"Level {window.level:.5g}, window {window.width:.5g}. Ctrl+drag adjusts them."
        )

    def _show_look(self, look: Look) -> None:
        for field, switch in self._switches.items():
            switch.setChecked(getattr(look, field))

    def _show_scene(self, scene: Scene | None) -> None:
        for name, command in self.commands.items():
            needs_dose = name in ("Wash", "Isodose", "Hottest point")
            command.setEnabled(scene is not None and (scene.dose is not None or not needs_dose))
        self._show_window(self._view.window.value)
