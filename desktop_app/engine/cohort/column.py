"""One column of a table, read as numbers, categories or dates. What could be read two ways is refused."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from desktop_app.engine.cohort import dates, numbers
from desktop_app.engine.cohort.dates import Order
from desktop_app.engine.cohort.numbers import Mark
from desktop_app.engine.cohort.reading import Kind, Reading
from desktop_app.engine.errors import InputError
from desktop_app.engine.spelling import key, listed

Cell = str | float
"""Text as it was typed, with its spaces tidied, or a spreadsheet's own number."""
Topic = Literal["number", "date", "category", "decimal", "order"]
"""What is unclear: a text in a column of that kind, the decimal mark, or the order of day and month."""
MISSING = frozenset(("", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NAN", "NULL", "null"))
"""What programs write for a missing value. People's own marks, such as `na` or `?`, are put to the user."""
DOUBTFUL = frozenset(
    (
        "na",
        "n/a",
        "n.a.",
        "n.a",
        "nd",
        "n.d.",
        "nk",
        "?",
        "??",
        "-",
        "--",
        "–",
        "—",
        ".",
        "missing",
        "unknown",
    )
)
"""The keys of what, among categories, may be a category or may mean that nothing is known."""


def text_of(cell: Cell) -> str:
    return cell if isinstance(cell, str) else numbers.spell(cell)


def category_key(text: str) -> str:
    """`1`, `1.0` and `1,0` are one category, and so are `Tx`, `TX` and `Tx.`."""
    number = numbers.typed(text)
    return (key(text).removesuffix(".") or key(text)) if number is None else numbers.spell(number)


class UnclearError(InputError):
    """Cells that only the user can say how to read."""

    topic: Topic
    texts: Sequence[str]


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
    answered: Collection[str] = ()
    """The keys of the texts whose meaning the user has given."""

    @property
    def subject(self) -> str:
        return f"{self.source}, column '{self.name}'"

    @cached_property
    def _texts(self) -> Counter[str]:
        return Counter([cell for cell in self.cells if isinstance(cell, str) and cell])

    @cached_property
    def missing(self) -> int:
        return self.cells.count("")

    @cached_property
    def _words(self) -> list[str]:
        return numbers.words_among(self._texts)

    @cached_property
    def kind(self) -> Kind:
        """What most of the cells are. A few kinds of word do not make text of many numbers or dates."""
        if self.given_kind:
            return self.given_kind
        filled = len(self.cells) - self.missing
        wordy = sum(self._texts[word] for word in self._words)
        if 2 * wordy <= filled:
            return "number"
        distinct = len(set(self.cells) - {""})

        def prevails(count: int) -> bool:
            return count > 3 * (distinct - count) + 5

        if prevails(distinct - len(self._words)):
            return "number"
        days = [word for word in self._words if any(dates.parse(word, order) for order in dates.ORDERS)]
        return "date" if 2 * sum(self._texts[day] for day in days) > filled or prevails(len(days)) else "text"

    def doubtful(self) -> list[str]:
        """The categories, such as `na` or `?`, of which the user has not said whether they mean missing."""
        found = (text for text in self._words if key(text) in DOUBTFUL and key(text) not in self.answered)
        return list(found) if self.kind == "text" else []

    def _refuse(self, topic: Topic, texts: Sequence[str], cause: str, remedy: str) -> UnclearError:
        line = self.lines[self.texts().index(texts[0])]
        problem = UnclearError(self.subject, f"{listed(texts)} (first on line {line}) {cause}", remedy)
        problem.topic, problem.texts = topic, texts
        return problem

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
            "decimal",
            open_,
            "could hold a decimal mark or a thousands separator.",
            'Choose the decimal mark in the table preview, or set decimal = "." or "," under [reading].',
        )

    def values(self) -> list[Cell]:
        """Each cell as a number where it is one, and otherwise as its text."""
        read: dict[Any, Cell] = dict(numbers.parse_all(self._texts, self._mark))
        if len(read) < len(self._texts) and not self.reading.decimal:
            others = (text for text in self._texts if text not in read)
            read |= {text: number for text in others if (number := numbers.typed(text)) is not None}
        return list(map(read.get, self.cells, self.cells))

    def numbers(self) -> NDArray[np.float64]:
        """NaN where missing."""
        values = self.values()
        if words := list(dict.fromkeys(value for value in values if isinstance(value, str) and value)):
            raise self._refuse(
                "number",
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

    def _date(self, text: str, order: Order) -> date | None:
        return dates.parse(text, order) or (dates.from_serial(text) if self.given_kind == "date" else None)

    def dates(self) -> NDArray[Any]:
        """Days as datetime64, NaT where missing."""
        texts = self.texts()
        distinct = [text for text in dict.fromkeys(texts) if text]
        orders = [self.reading.dates] if self.reading.dates else dates.ORDERS
        readings = [{text: self._date(text, order) for text in distinct} for order in orders]
        whole = [reading for reading in readings if all(reading.values())]
        if not whole:
            unread = min(([text for text in distinct if not read[text]] for read in readings), key=len)
            raise self._refuse(
                "date",
                unread,
                "cannot be read as a date in the way that the others are.",
                "Correct it, or say what it means in the table preview or under [reading.values].",
            )
        if differing := [text for text in distinct if whole[0][text] != whole[-1][text]]:
            raise self._refuse(
                "order",
                differing,
                "could have the day or the month first.",
                'Choose in the table preview, or set dates = "day-first" or "month-first" under [reading].',
            )
        return np.array([whole[0].get(text) for text in texts], dtype="datetime64[D]")
