"""One column of a table, read as numbers, categories or dates. What could be read two ways is refused."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from desktop_app.engine.cohort import dates, numbers
from desktop_app.engine.cohort.numbers import Mark
from desktop_app.engine.cohort.reading import Kind, Reading
from desktop_app.engine.errors import InputError
from desktop_app.engine.spelling import key, listed

Cell = str | float
"""Text as it was typed, with its spaces tidied, or a spreadsheet's own number."""
MISSING = frozenset(("", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NAN", "NULL", "null"))
"""What programs write for a missing value. People's own marks, such as `na` or `?`, are put to the user."""


def text_of(cell: Cell) -> str:
    return cell if isinstance(cell, str) else numbers.spell(cell)


def category_key(text: str) -> str:
    """`1`, `1.0` and `1,0` are one category, and so are `Tx` and `TX`."""
    number = numbers.typed(text)
    return key(text) if number is None else numbers.spell(number)


@dataclass(frozen=True)
class Column:
    name: str
    cells: Sequence[Cell]
    """Missing values are empty text."""
    lines: Sequence[int]
    source: str
    reading: Reading
    table_marks: Callable[[], set[Mark]]
    given_kind: Kind | None = None

    @property
    def subject(self) -> str:
        return f"{self.source}, column '{self.name}'"

    @cached_property
    def _texts(self) -> Counter[str]:
        return Counter(cell for cell in self.cells if isinstance(cell, str) and cell)

    @cached_property
    def missing(self) -> int:
        return self.cells.count("")

    @cached_property
    def _words(self) -> list[str]:
        return [text for text in self._texts if not numbers.is_number(text)]

    @cached_property
    def kind(self) -> Kind:
        """What most of the cells are. A few kinds of word among many numbers still make numbers."""
        if self.given_kind:
            return self.given_kind
        filled = len(self.cells) - self.missing
        wordy = sum(self._texts[word] for word in self._words)
        distinct = len(set(self.cells) - {""}) - len(self._words)
        if 2 * wordy <= filled or distinct > 3 * len(self._words) + 5:
            return "number"
        dated = sum(self._texts[word] for word in self._words if self._is_date(word))
        return "date" if 2 * dated > filled else "text"

    @staticmethod
    def _is_date(text: str) -> bool:
        return any(dates.parse(text, order) for order in dates.ORDERS)

    def strays(self) -> list[str]:
        """The texts that do not fit the column's kind."""
        if self.kind == "date":
            return [text for text in self._texts if not self._is_date(text)]
        return self._words if self.kind == "number" else []

    def _refuse(self, texts: Sequence[str], cause: str, remedy: str) -> InputError:
        line = self.lines[self.cells.index(texts[0])]
        return InputError(self.subject, f"{listed(texts)} (first on line {line}) {cause}", remedy)

    @cached_property
    def _mark(self) -> Mark:
        if self.reading.decimal:
            return self.reading.decimal
        proven = numbers.proven_marks(self._texts)
        if len(proven) == 1:
            return proven.pop()
        open_ = [
            text for text in self._texts if text[-4:-3] in numbers.MARKS and numbers.reads_two_ways(text)
        ]
        if not open_:
            return "."
        written, elsewhere = {text[-4] for text in open_}, proven or self.table_marks()
        if written == {"."} and "," not in elsewhere:
            return "."
        if written == {","} == elsewhere:
            return ","
        if len(written) == len(elsewhere) == 1 and any(text.isdigit() for text in self._texts):
            return next(iter(elsewhere))
        raise self._refuse(
            open_,
            "could hold a decimal mark or a thousands separator.",
            'Choose the decimal mark in the table preview, or set decimal = "." or "," under [reading].',
        )

    def _number(self, text: str) -> float | None:
        number = numbers.parse(text, self._mark)
        return numbers.typed(text) if number is None and not self.reading.decimal else number

    def values(self) -> list[Cell]:
        """Each cell as a number where it is one, and otherwise as its text."""
        read = {text: number for text in self._texts if (number := self._number(text)) is not None}
        return [read.get(cell, cell) if isinstance(cell, str) else cell for cell in self.cells]

    def numbers(self) -> NDArray[np.float64]:
        """NaN where missing."""
        values = self.values()
        if words := list(dict.fromkeys(value for value in values if isinstance(value, str) and value)):
            raise self._refuse(
                words,
                "cannot be read as a number.",
                "Say what it means in the table preview or under [reading.values], or, if the column "
                "holds categories, mark it as categorical.",
            )
        return np.array([np.nan if value == "" else value for value in values], dtype=float)

    def texts(self) -> list[str]:
        return [text_of(cell) for cell in self.cells]

    def categories(self) -> list[str]:
        """Each cell in the commonest spelling of its category."""
        texts = self.texts()
        counts = Counter(texts)
        spellings: dict[str, str] = {}
        for text in sorted(counts, key=lambda text: (-counts[text], text)):
            spellings.setdefault(category_key(text), text)
        common = {text: spellings[category_key(text)] for text in counts}
        return [common[text] for text in texts]

    def dates(self) -> NDArray[Any]:
        """Days as datetime64, NaT where missing."""
        texts = self.texts()
        distinct = [text for text in dict.fromkeys(texts) if text]
        orders = [self.reading.dates] if self.reading.dates else dates.ORDERS
        readings = [{text: dates.parse(text, order) for text in distinct} for order in orders]
        whole = [reading for reading in readings if all(reading.values())]
        if not whole:
            unread = min(([text for text in distinct if not read[text]] for read in readings), key=len)
            raise self._refuse(
                unread,
                "cannot be read as a date in the way that the others are.",
                "Correct it, or say what it means in the table preview or under [reading.values].",
            )
        if differing := [text for text in distinct if whole[0][text] != whole[-1][text]]:
            raise self._refuse(
                differing,
                "could have the day or the month first.",
                'Choose in the table preview, or set dates = "day-first" or "month-first" under [reading].',
            )
        return np.array([whole[0].get(text) for text in texts], dtype="datetime64[D]")
