"""Values that are not the patient's, and what the model would say of them."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QFrame, QGridLayout, QSlider, QVBoxLayout, QWidget

from desktop_app.gui.state.prediction import PredictionState
from desktop_app.gui.widgets.text import Label
from desktop_app.plots.style import ACCENT

if TYPE_CHECKING:
    from desktop_app.engine.study.model import Model
    from desktop_app.engine.workflows.predict import Forecast

STEPS = 200
MOST_SLIDERS = 12
CAVEAT = "Not this patient's values. The model shows association, which need not be the effect of a change."


class WhatIf(QWidget):
    def __init__(self, prediction: PredictionState) -> None:
        super().__init__()
        self._prediction = prediction
        self._own: tuple[Model, Forecast] | None = None
        self._values = np.empty(0)
        self.sliders: dict[str, QSlider] = {}
        self.wanted = QCheckBox("What if…")
        self.wanted.setToolTip("Try other values. They are never stored, printed or taken for the patient's.")
        self.wanted.toggled.connect(self._build)
        self.answer = Label(role="heading")
        self._frame, self._rows = QFrame(), QWidget()
        self._frame.setObjectName("imagined")
        self._frame.setStyleSheet(f"#imagined {{ border: 1px dashed {ACCENT}; border-radius: 4px; }}")
        self._frame.hide()
        self._inner = QVBoxLayout(self._frame)
        for widget in (self._rows, self.answer, Label(CAVEAT, "muted")):
            self._inner.addWidget(widget)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.wanted)
        column.addWidget(self._frame)
        prediction.imagined.watch(self._show)

    def start_from(self, model: "Model", forecast: "Forecast") -> None:
        """The sliders stay where they are while only the record worlds are being refined."""
        before, self._own = self._own, (model, forecast)
        if not (before and before[0] is model and np.array_equal(before[1].values, forecast.values)):
            self._build()

    def forget(self) -> None:
        self._own = None

    def _build(self) -> None:
        self._prediction.imagine(None)
        self._frame.setVisible(self.wanted.isChecked())
        if not (self._own and self.wanted.isChecked()):
            return
        from desktop_app.engine.workflows.explanation import drivers

        (model, forecast), rows = self._own, QWidget()
        self._values, self.sliders = forecast.values.copy(), {}
        strongest = {each.name for each in drivers(model, forecast.values, forecast.label, MOST_SLIDERS)}
        grid = QGridLayout(rows)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(0)
        for place, predictor in enumerate(model.cohort.predictors):
            if predictor.name in strongest:
                self._add(grid, model, place)
        self._inner.replaceWidget(self._rows, rows)
        self._rows.deleteLater()
        self._rows = rows

    def _add(self, grid: QGridLayout, model: "Model", place: int) -> None:
        """The patient's own value is one of the slider's stops."""
        predictor, own = model.cohort.predictors[place], float(self._values[place])
        spread = np.linspace(predictor.low, predictor.high, 2 if predictor.two_valued else STEPS)
        stops = np.arange(len(predictor.levels), dtype=float) if predictor.levels else np.union1d(spread, own)
        slider = self.sliders[predictor.name] = QSlider(Qt.Orientation.Horizontal)
        slider.setRange(0, len(stops) - 1)
        slider.setValue(int(np.searchsorted(stops, own)))
        slider.setAccessibleName(f"What if {predictor.name}")
        shown, row = Label(predictor.show(own), wrap=False), grid.rowCount()
        slider.valueChanged.connect(partial(self._move, model, place, stops, shown))
        grid.addWidget(Label(predictor.name), row, 0)
        grid.addWidget(shown, row, 1, Qt.AlignmentFlag.AlignRight)
        grid.addWidget(slider, row + 1, 0, 1, 2)

    def _move(self, model: "Model", place: int, stops: np.ndarray, shown: Label, stop: int) -> None:
        if self._own:
            self._values[place] = value = stops[stop]
            predictor, own = model.cohort.predictors[place], self._own[1].values[place]
            shown.say(predictor.show(value) + f" (is {predictor.show(own)})" * bool(value != own))
            same = np.array_equal(self._values, self._own[1].values)
            self._prediction.imagine(None if same else self._values.copy())

    def _show(self, imagined: "Forecast | None") -> None:
        if imagined is None or self._own is None:
            self.answer.setText("Move a slider.")
            return
        from desktop_app.report.wording import imagined_words

        self.answer.setText(imagined_words(self._own[0], imagined))
