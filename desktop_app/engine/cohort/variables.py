"""Every column of a table as it is read, with what the user still has to say about it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from desktop_app.engine.cohort import numbers
from desktop_app.engine.cohort.column import Column, Topic, UnclearError
from desktop_app.engine.cohort.reading import Kind, Reading
from desktop_app.engine.cohort.table import Table, names_patients
from desktop_app.engine.errors import InputError, nearest
from desktop_app.engine.progress import SILENT, Progress
from desktop_app.engine.spelling import key

Floats = NDArray[np.float64]
Places = NDArray[np.intp]
MOST_LEVELS = 100


@dataclass(frozen=True)
class Question:
    column: str
    topic: Topic
    text: str
    """The cell's, or for a decimal mark or an order, an example."""
    rows: int
    line: int


@dataclass(frozen=True, eq=False)
class Variable:
    name: str
    kind: Kind
    values: Floats
    """Numbers, dates as years, or places among `levels`. NaN where missing, and throughout if not `read`."""
    missing: NDArray[np.bool_]
    levels: Sequence[str] = ()
    texts: Sequence[str] = ()
    """What to show, where that is not the number."""
    questions: Sequence[Question] = ()

    @classmethod
    def of_numbers(cls, name: str, values: Floats) -> "Variable":
        return cls(name, "number", values, np.isnan(values))

    @property
    def read(self) -> bool:
        """False while a question keeps it from being read as its kind."""
        return self.kind == "text" or not self.questions

    @cached_property
    def varies(self) -> bool:
        return bool(np.fmax.reduce(self.values) > np.fmin.reduce(self.values))

    @cached_property
    def identifies(self) -> bool:
        """True of ids, free text and the rows' own numbers."""
        if self.kind == "text":
            return names_patients(self.name) or len(self.levels) > min(
                MOST_LEVELS, max(len(self.values) / 2, 8)
            )
        return len(self.values) > 8 and self.values[0] in (0, 1) and bool((np.diff(self.values) == 1).all())

    def require_read(self) -> "Variable":
        if not self.read:
            cause = f"It is not clear how to read '{self.questions[0].text}'."
            raise InputError(self.name, cause, "Say so in the table preview.")
        return self

    def cell(self, row: int) -> str | float | None:
        if self.missing[row]:
            return None
        if self.texts:
            return self.texts[row]
        number = float(self.values[row])
        return int(number) if number.is_integer() and abs(number) < 1e15 else number

    def summary(self) -> str:
        """Its range or its categories."""
        if not self.read or self.missing.all():
            return "Empty" if self.read else "Needs an answer"
        if self.kind == "text":
            return (
                f"{len(self.levels):,} different: {', '.join(self.levels[:8])}{'…' * (len(self.levels) > 8)}"
            )
        ends = (self.cell(int(find(self.values))) for find in (np.nanargmin, np.nanargmax))
        return " to ".join(f"{end:.6g}" if isinstance(end, float) else str(end) for end in ends)


def find(variables: Sequence[Variable], name: str) -> Variable:
    same = [each for each in variables if key(each.name) == key(name)]
    if not same:
        raise InputError(name, "There is no such column.", nearest(name, [each.name for each in variables]))
    if not all(np.array_equal(each.values, same[0].values, equal_nan=True) for each in same):
        raise InputError(name, "Several columns have this name.", "Rename them in the file.")
    return same[0].require_read()


def _ask(column: Column, topic: Topic, about: Sequence[str]) -> tuple[Question, ...]:
    if not about:
        return ()
    texts = column.texts()
    counts, lines = Counter(texts), dict(zip(texts[::-1], column.lines[::-1], strict=True))
    if topic in ("decimal", "order"):
        return (Question(column.name, topic, about[0], sum(counts[text] for text in about), lines[about[0]]),)
    return tuple(Question(column.name, topic, text, counts[text], lines[text]) for text in about)


def _years(days: NDArray[Any]) -> Floats:
    """The whole part is the calendar year."""
    years = days.astype("datetime64[Y]")
    return (
        1970
        + (years - np.datetime64("1970")) / np.timedelta64(1, "Y")
        + (days - years) / np.timedelta64(366, "D")
    )


def _variable(column: Column) -> Variable:
    name, kind = column.name, column.kind
    try:
        if kind == "number":
            return Variable.of_numbers(name, column.numbers())
        if kind == "date":
            days = column.dates()
            return Variable(name, kind, _years(days), np.isnat(days), texts=tuple(days.astype(str).tolist()))
    except UnclearError as unclear:
        texts, questions = tuple(column.texts()), _ask(column, unclear.topic, unclear.texts)
        blank = np.array([not text for text in texts])
        return Variable(name, kind, np.full(len(texts), np.nan), blank, (), texts, questions)
    categories = column.categories()
    levels = tuple(sorted(set(categories) - {""}, key=numbers.natural))
    places = {"": np.nan} | {level: place for place, level in enumerate(levels)}
    values = np.array([places[category] for category in categories], float)
    questions = _ask(column, "category", column.doubtful())
    return Variable(name, kind, values, np.isnan(values), levels, tuple(column.texts()), questions)


@dataclass(frozen=True, eq=False)
class Described:
    table: Table
    variables: Sequence[Variable]

    @cached_property
    def questions(self) -> list[Question]:
        """Those that keep a column from being read come first."""
        asked = (question for variable in self.variables for question in variable.questions)
        return sorted(asked, key=lambda question: question.topic == "category")


def describe(table: Table, progress: Progress = SILENT) -> Described:
    columns = zip(progress.over(table.header, "reading columns"), table.columns(), strict=True)
    return Described(table, [_variable(column) for _, column in columns])


def reread(before: Described, reading: Reading, progress: Progress = SILENT) -> Described:
    """The same cells under other answers. Only the columns that the change bears on are read again."""
    old, table = before.table.reading, replace(before.table, reading=reading)
    if (old.decimal, old.dates) != (reading.decimal, reading.dates):
        return describe(table, progress)
    changed = {
        key(name)
        for name in (*old.types, *old.values, *reading.types, *reading.values)
        if (old.types.get(name), old.values.get(name)) != (reading.types.get(name), reading.values.get(name))
    }
    variables = [
        _variable(table.column_at(place)) if key(each.name) in changed else each
        for place, each in enumerate(progress.over(before.variables, "reading columns"))
    ]
    return Described(table, variables)


@dataclass(frozen=True)
class Record(Sequence[Any]):
    """One row's cells, fetched when they are asked for: a wide table has millions."""

    variables: Sequence[Variable]
    row: int

    def __len__(self) -> int:
        return len(self.variables)

    def __getitem__(self, place: Any) -> Any:
        return self.variables[place].cell(self.row)

    def __iter__(self) -> Iterator[Any]:
        return (variable.cell(self.row) for variable in self.variables)
