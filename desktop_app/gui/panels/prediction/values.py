"""The form for a patient's values."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QFrame, QGridLayout, QLineEdit, QScrollArea, QWidget

from desktop_app.engine.cohort.numbers import spell
from desktop_app.engine.spatial.names import map_of
from desktop_app.gui.state.app import State
from desktop_app.gui.widgets.forms import narrow_combo
from desktop_app.gui.widgets.text import Label, tooltip

if TYPE_CHECKING:
    from desktop_app.engine.study.model import Model

ROWS_IN_VIEW = 5
MOST_FIELDS = 200


class ValuesForm(QScrollArea):
    def __init__(self, state: State) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._prediction = state.prediction
        self.fields: dict[str, QLineEdit | QComboBox] = {}
        self.sources: dict[str, Label] = {}
        state.modelling.model.watch(self._build)
        state.prediction.known.watch(self._fill)

    def _build(self, model: "Model | None") -> None:
        self.fields, self.sources = {}, {}
        form = QWidget()
        grid = QGridLayout(form)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(2)
        predictors = {each.name: each for each in model.cohort.predictors} if model else {}
        names = [name for name in model.inputs if not map_of(name)] if model else []
        for row, name in enumerate(names[:MOST_FIELDS]):
            predictor, typed = predictors.get(name), partial(self._type, name)
            field: QLineEdit | QComboBox
            if predictor and (choices := predictor.choices()):
                field = narrow_combo(name, "", choices)
                field.setPlaceholderText("Choose")
                field.textActivated.connect(typed)
            else:
                span = (
                    f"{predictor.show(predictor.low)} to {predictor.show(predictor.high)}"
                    if predictor
                    else ""
                )
                field = QLineEdit(placeholderText=span)
                field.setAccessibleName(name)
                field.setToolTip(
                    tooltip(
                        f"The cohort ranged from {span}."
                        if span
                        else "It decides whether the model is meant for the patient."
                    )
                )
                field.textEdited.connect(typed)
            self.fields[name], self.sources[name] = field, Label(role="muted", wrap=False)
            self.sources[name].setMinimumWidth(self.fontMetrics().horizontalAdvance("DICOM "))
            field.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 15))
            for column, widget in enumerate((Label(name), field, self.sources[name])):
                grid.addWidget(widget, row, column)
        grid.setColumnStretch(0, 1)
        self.setWidget(form)
        self.setFixedHeight(
            form.sizeHint().height() * min(len(self.fields), ROWS_IN_VIEW) // max(len(self.fields), 1)
        )
        self._fill(self._prediction.known.value)

    def _type(self, name: str, text: str) -> None:
        self.sources[name].setText("typed")
        self._prediction.type(name, text)

    def _fill(self, _: object) -> None:
        for name, field in self.fields.items():
            value, source = self._prediction.value_of(name)
            text = value if isinstance(value, str) else f"{value:.4g}" if source == "DICOM" else spell(value)
            self.sources[name].setText(source)
            field.setEnabled(source != "DICOM")
            if isinstance(field, QComboBox):
                field.setCurrentIndex(field.findText(text, Qt.MatchFlag.MatchFixedString))
            elif field.text() != text:
                field.setText(text)
