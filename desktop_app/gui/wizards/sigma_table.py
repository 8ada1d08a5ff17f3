"""Each predictor's evidence for σ, beside the σ that will be used."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta

from PySide6.QtWidgets import QCheckBox, QHeaderView, QLineEdit, QTableWidget, QTableWidgetItem

from desktop_app.engine.cohort import numbers
from desktop_app.engine.cohort.predictors import Predictor
from desktop_app.engine.cohort.table import by_key
from desktop_app.engine.drift.evidence import ASSUMED, FIXED
from desktop_app.engine.drift.sigma import ASSUMED_SDS
from desktop_app.engine.errors import InputError
from desktop_app.engine.spelling import key
from desktop_app.engine.workflows.sigma_sources import Measurements
from desktop_app.gui.widgets.text import tooltip

COLUMNS = {
    "Predictor": "",
    "In the cohort": "Its range, or its categories",
    "SD": "The standard deviation in the cohort",
    "Repeats": "The SD within a patient, from the repeat measurements",
    "Set-up": "The root mean square change when the dose is shifted",
    "Trend a year": "The slope over the treatment dates, with its 95% margin",
    "Type a σ": "In place of the repeats and the set-up error",
    "σ used": "Separate causes add in quadrature",
    "Source": "",
}
NAME, RANGE, SD, REPEATS, SETUP, TREND, TYPED, USED, SOURCE = range(len(COLUMNS))


def _figure(value: float) -> str:
    return f"{float(f'{value:.3g}'):g}"


class SigmaTable(QTableWidget):
    def __init__(self) -> None:
        super().__init__(0, len(COLUMNS))
        self.setAccessibleName("σ of each predictor")
        self.fields: dict[str, QLineEdit] = {}
        self.trends: dict[str, QCheckBox] = {}
        self._predictors: Sequence[Predictor] = ()
        self._confirmed: set[str] = set()
        self._measured, self._settled = Measurements({}, {}, {}), False
        for column, (title, tip) in enumerate(COLUMNS.items()):
            item = QTableWidgetItem(title)
            item.setToolTip(tip)
            self.setHorizontalHeaderItem(column, item)
        self.horizontalHeader().setSectionResizeMode(SOURCE, QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().hide()
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QTableWidget.SelectionMode.NoSelection)

    def _say(self, row: int, column: int, text: str, tip: str = "") -> None:
        item = QTableWidgetItem(text)
        item.setToolTip(tooltip(tip or text))
        self.setItem(row, column, item)

    def list_predictors(
        self, predictors: Sequence[Predictor], typed: Mapping[str, float], confirmed: Sequence[str]
    ) -> None:
        self._predictors = sorted(predictors, key=lambda each: not each.continuous)
        self._confirmed, given = set(map(key, confirmed)), by_key(typed)
        self.fields.clear()
        self.trends.clear()
        self.setRowCount(0)
        self.setRowCount(len(predictors))
        for row, predictor in enumerate(self._predictors):
            span = f"{predictor.show(predictor.low)} to {predictor.show(predictor.high)}"
            self._say(row, NAME, predictor.name + ", as ln(1 + x)" * predictor.log)
            self._say(row, RANGE, ", ".join(predictor.choices()) or span)
            if not predictor.continuous:
                self._say(row, SOURCE, FIXED.capitalize())
                continue
            self._say(row, SD, _figure(predictor.sd))
            value = given.get(key(predictor.name))
            field = self.fields[predictor.name] = QLineEdit("" if value is None else numbers.spell(value))
            field.setPlaceholderText("Optional")
            field.setAccessibleName(f"σ of {predictor.name}")
            field.textChanged.connect(lambda _, row=row: self._show_used(row))
            self.setCellWidget(row, TYPED, field)

    def show_measured(self, measured: Measurements, settled: bool) -> None:
        """Until the estimates are `settled`, no σ that might rest on them is shown."""
        self._measured, self._settled = measured, settled
        for row, predictor in enumerate(self._predictors[: len(self.fields)]):
            name = predictor.name
            for column, found in ((REPEATS, measured.repeats), (SETUP, measured.setup)):
                self._say(row, column, _figure(found[name]) if name in found else "")
            if (trend := measured.trends.get(name)) and name not in self.trends:
                slope = f"{'+' * (trend.slope > 0)}{_figure(trend.slope)} ± {_figure(1.96 * trend.error)}"
                box = self.trends[name] = QCheckBox(slope + ", clear" * trend.clear)
                box.setAccessibleName(f"The measure of {name} has changed")
                box.setChecked(key(name) in self._confirmed)
                box.toggled.connect(lambda _, row=row: self._show_used(row))
                self.setCellWidget(row, TREND, box)
            self._show_used(row)
        for column, found_any in (
            (REPEATS, measured.repeats),
            (SETUP, measured.setup),
            (TREND, measured.trends),
        ):
            self.setColumnHidden(column, not found_any)
        for column in range(SOURCE):
            self.resizeColumnToContents(column)
            widest = {RANGE: 150, TYPED: 80}.get(column, 240)
            self.setColumnWidth(column, min(self.columnWidth(column) + 8, widest))

    def _show_used(self, row: int) -> None:
        predictor, used, tip = self._predictors[row], "", ""
        try:
            typed, box = self._typed(predictor.name), self.trends.get(predictor.name)
        except InputError:
            source = "Type a number of 0 or more"
        else:
            sigma = self._measured.sigma(predictor, typed, bool(box and box.isChecked()))
            source = f"Assumed: {ASSUMED_SDS:g} SD" if sigma.source == ASSUMED else sigma.source.capitalize()
            used = _figure(sigma.value)
            if sigma.trend:
                tip = f"{used} today, and {_figure(sigma.on(date.today() + timedelta(1826)))} in five years"
            if typed is None and not self._settled:
                used, source = "", "Not yet measured"
        self._say(row, USED, used, tip)
        self._say(row, SOURCE, source)

    def _typed(self, name: str) -> float | None:
        if not (text := self.fields[name].text().strip()):
            return None
        if (value := numbers.typed(text)) is None or value < 0:
            raise InputError(name, f"σ must be a number of 0 or more, such as 1.5, not '{text}'.")
        return value

    def typed(self, strict: bool) -> dict[str, float]:
        """What is no number is an error if `strict`, and is otherwise passed over."""
        sigmas = {}
        for name in self.fields:
            try:
                if (value := self._typed(name)) is not None:
                    sigmas[name] = value
            except InputError:
                if strict:
                    raise
        return sigmas

    def confirmed(self) -> tuple[str, ...]:
        """A recipe's confirmations stand until the trends have been worked out."""
        if not self._settled and not self.trends:
            return tuple(name for name in self.fields if key(name) in self._confirmed)
        return tuple(name for name, box in self.trends.items() if box.isChecked())
