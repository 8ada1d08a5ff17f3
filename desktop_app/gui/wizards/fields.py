"""The input widgets that the wizard's pages share."""

from collections.abc import Collection, Iterable

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QLineEdit, QListWidget, QWidget

from desktop_app.engine.cohort import numbers
from desktop_app.engine.cohort.column import Column
from desktop_app.engine.cohort.rules import COMPARISONS, Rule
from desktop_app.engine.errors import InputError
from desktop_app.engine.spelling import key
from desktop_app.gui.widgets.forms import narrow_combo

WORDS = ("is", "is not", "is at least", "is more than", "is at most", "is less than")
MOST_OFFERED = 30


class Choice(QComboBox):
    """One of several values, each shown by its words."""

    def __init__(self, name: str, words: dict[object, str], value: object = None) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._values = list(words)
        self.addItems(list(words.values()))
        self.setCurrentIndex(self._values.index(value) if value in self._values else 0)

    @property
    def value(self) -> object:
        return self._values[self.currentIndex()]


class ColumnChoice(QComboBox):
    """A recipe's column that the table lacks is kept on offer, so that it is refused by name."""

    def __init__(self, name: str, header: Iterable[str], chosen: str | None, none: str = "") -> None:
        super().__init__(minimumContentsLength=12, maxVisibleItems=20)
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._names: list[str | None] = [*[None] * bool(none), *header]
        self.addItems([name or none for name in self._names])
        self.choose(chosen)

    def choose(self, name: str | None) -> None:
        keys = [key(each or "") for each in self._names] if name else []
        if name and key(name) not in keys:
            self._names.append(name)
            self.addItem(name)
            keys.append(key(name))
        self.setCurrentIndex(keys.index(key(name)) if name else 0)

    @property
    def name(self) -> str | None:
        return self._names[self.currentIndex()]


class NumberField(QLineEdit):
    """Empty stands for what its placeholder says. Unlike a spin box, it keeps every digit of a recipe."""

    def __init__(self, name: str, value: float | None = None, empty: str = "") -> None:
        super().__init__("" if value is None else f"{value:.15g}", placeholderText=empty)
        self.setAccessibleName(name)

    @property
    def number(self) -> float | None:
        text = self.text().strip().removesuffix("%").strip()
        number = numbers.typed(text) if text else None
        if text and number is None:
            raise InputError(self.accessibleName(), f"'{text}' cannot be read as one number.")
        return number


class RuleField(QWidget):
    changed = Signal()

    def __init__(self, name: str) -> None:
        super().__init__()
        self._name = name
        self.comparison = narrow_combo(f"{name}: comparison", "How the value is compared", WORDS, letters=11)
        self.value = narrow_combo(f"{name}: value", "Choose a value or type one. a | b means either.")
        self.value.setEditable(True)
        self.value.setCompleter(None)  # type: ignore[arg-type]
        self.comparison.activated.connect(self.changed)
        self.value.currentTextChanged.connect(self.changed)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.comparison)
        row.addWidget(self.value, 1)

    def offer(self, column: Column | None, rule: str | None = None) -> None:
        """List the column's values, and show the rule. The field does not report this as a change."""
        values = sorted(set(column.categories() if column else ()) - {""}, key=lambda text: (len(text), text))
        parsed = Rule.parse(rule) if rule else Rule("==", "")
        self.blockSignals(True)
        self.value.clear()
        self.value.addItems(values[:MOST_OFFERED])
        self.comparison.setCurrentIndex(list(COMPARISONS).index(parsed.comparison))
        self.value.setCurrentText(parsed.value)
        self.blockSignals(False)

    @property
    def rule(self) -> str | None:
        """None while it has no value."""
        if not (value := self.value.currentText().strip()):
            return None
        text = f"{list(COMPARISONS)[self.comparison.currentIndex()]} {value}"
        try:
            Rule.parse(text)
        except ValueError as problem:
            cause = (
                f"Only a number, or a date like 2010-01-31, can be more or less than another, not '{value}'."
            )
            raise InputError(self._name, cause) from problem
        return text


class Ticks(QListWidget):
    def __init__(self, name: str, names: Iterable[str] = (), ticked: Collection[str] = ()) -> None:
        super().__init__()
        self.setUniformItemSizes(True)
        self.setSpacing(2)
        self.setAccessibleName(name)
        self.offer(names, ticked)

    def offer(self, names: Iterable[str], ticked: Collection[str]) -> None:
        keys, names = set(map(key, ticked)), list(names)
        self.clear()
        self.addItems(names)
        for row, name in enumerate(names if keys else ()):
            if key(name) in keys:
                self.tick(row)
        if self.isVisible():
            self._draw_boxes()

    def showEvent(self, event: QShowEvent) -> None:
        self._draw_boxes()
        super().showEvent(event)

    def _draw_boxes(self) -> None:
        """An item has a box once its state is set. That is slow for a wide table, so it waits."""
        with QSignalBlocker(self):
            for item in map(self.item, range(self.count())):
                item.setCheckState(item.checkState())

    def tick(self, row: int) -> None:
        self.item(row).setCheckState(Qt.CheckState.Checked)

    @property
    def rows(self) -> list[int]:
        return [row for row in range(self.count()) if self.item(row).checkState() is Qt.CheckState.Checked]

    @property
    def ticked(self) -> list[str]:
        return [self.item(row).text() for row in self.rows]
