"""What the table leaves open, and the user's answers."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QToolButton, QVBoxLayout, QWidget

from desktop_app.engine.cohort import dates, numbers
from desktop_app.engine.cohort.reading import Reading
from desktop_app.engine.cohort.variables import Described, Question
from desktop_app.gui.state.jobs import JobRunner
from desktop_app.gui.widgets.forms import tool_button
from desktop_app.gui.widgets.table import Table
from desktop_app.gui.widgets.text import Hinted, Label
from desktop_app.plots.style import CAUTION, GOOD

Change = Callable[[Callable[[Reading], Reading]], object]
ASKED = {
    "number": "'{0.text}' is not a number. What does it mean?",
    "date": "'{0.text}' is not a date like the others. What does it mean?",
    "category": "Does '{0.text}' mean that the value is missing?",
    "decimal": "Which is the decimal mark in '{0.text}'?",
    "order": "Does '{0.text}' have the day or the month first?",
}
ANSWERED = "answered"


class Questions(Hinted):
    def __init__(self, jobs: JobRunner, change: Change) -> None:
        super().__init__(QWidget(), "✔ Every value can be read in only one way.")
        self._change = change
        self._asked: list[Question] = []
        self._answered: list[tuple[str, str, str]] = []
        self.table = Table(jobs, "Questions")
        self.table.selectionModel().selectionChanged.connect(self._offer)
        self.prompt = Label(role="strong")
        self.value = QLineEdit()
        self.value.setAccessibleName("Value to read instead")
        self.value.setFixedWidth(self.fontMetrics().horizontalAdvance("2024-01-31") + 16)
        self.value.textChanged.connect(self._offer)
        self.buttons: dict[str, QToolButton] = {}
        self._topics: dict[str, tuple[str, ...]] = {}
        bar, cells = QHBoxLayout(), ("number", "date")
        bar.addWidget(self.value)
        for name, topics, tip, act in (
            ("Read as this", cells, "Read it as the value typed here (Enter)", self._take_value),
            ("Missing", (*cells, "category"), "Read it as an empty cell", partial(self._mean, lambda _: "")),
            ("A category", ("category",), "Keep it as it is", partial(self._mean, lambda text: text)),
            ("The column is text", cells, "Read the whole column as categories", self._make_text),
            ("Point", ("decimal",), "1.234 is a little over 1", partial(self._set, decimal=".")),
            ("Comma", ("decimal",), "1,234 is a little over 1", partial(self._set, decimal=",")),
            ("Day first", ("order",), "01/02/2024 is 1 February", partial(self._set, dates="day-first")),
            ("Month first", ("order",), "01/02/2024 is 2 January", partial(self._set, dates="month-first")),
            ("Take back", (ANSWERED,), "Ask again", self._take_back),
        ):
            self.buttons[name], self._topics[name] = tool_button(name, tip, act), topics
            bar.addWidget(self.buttons[name])
        bar.addStretch(1)
        self.value.returnPressed.connect(self.buttons["Read as this"].click)
        column = QVBoxLayout(self.content)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.table, 1)
        column.addWidget(self.prompt)
        column.addLayout(bar)

    def show_for(self, described: Described) -> None:
        self._asked, values = described.questions, described.table.reading.values
        self._answered = [(column, *each) for column, meanings in values.items() for each in meanings.items()]
        rows = [(each.column, each.text, "? Not yet said", each.rows, each.line) for each in self._asked]
        done = [
            (column, text, f"✔ {meaning or 'Missing'}", None, None)
            for column, text, meaning in self._answered
        ]
        colours = {(row, 2): CAUTION if row < len(rows) else GOOD for row in range(len(rows) + len(done))}
        header = ("Column", "Value", "Read as", "Rows", "First line")
        self.table.fill(header, [*rows, *done], colours=colours, widest=150)
        self.setCurrentWidget(self.content if rows or done else self.hint)
        self.value.clear()
        if rows:
            self.table.selectRow(self.table.content.order.index(0))
        self._offer()

    def _selected(self) -> list[Question]:
        """Those that ask the same kind of thing as the first."""
        asked = [self._asked[row] for row in self.table.selected_rows() if row < len(self._asked)]
        return [each for each in asked if each.topic == asked[0].topic]

    def _typed(self) -> str | None:
        """The value in a form that reads one way only."""
        selected, text = self._selected(), self.value.text().strip()
        if selected and selected[0].topic == "date":
            first, second = (dates.parse(text, order) for order in dates.ORDERS)
            return first.isoformat() if first and first == second else None
        number = numbers.typed(text)
        return None if number is None else numbers.spell(number)

    def _offer(self) -> None:
        selected = self._selected()
        topic = selected[0].topic if selected else ANSWERED * bool(self.table.selected_rows())
        more = f" The answer goes for all {len(selected):,} selected." * (len(selected) > 1)
        idle = "Select one or more to answer them." if self._asked else "✔ Every question is answered."
        self.prompt.setText(ASKED[topic].format(selected[0]) + more if selected else idle)
        for name, button in self.buttons.items():
            button.setVisible(topic in self._topics[name])
        self.value.setVisible(topic in self._topics["Read as this"])
        self.value.setPlaceholderText("2024-01-31" if topic == "date" else "Number")
        self.buttons["Read as this"].setEnabled(self._typed() is not None)

    def _mean(self, meaning: Callable[[str], str | None]) -> None:
        answers = [(each.column, each.text, meaning(each.text)) for each in self._selected()]
        self._change(lambda reading: reading.with_values(answers))

    def _take_value(self) -> None:
        value = self._typed()
        self._mean(lambda _: value)

    def _make_text(self) -> None:
        columns = [each.column for each in self._selected()]
        self._change(lambda reading: reading.with_types(columns, "text"))

    def _set(self, **answer: str) -> None:
        self._change(lambda reading: reading.model_copy(update=answer))

    def _take_back(self) -> None:
        answers = [self._answered[row - len(self._asked)] for row in self.table.selected_rows()]
        self._change(lambda reading: reading.with_values((column, text, None) for column, text, _ in answers))
