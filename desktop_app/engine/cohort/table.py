"""A table of patients, as read from a file."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar

from desktop_app.engine.cohort import numbers
from desktop_app.engine.cohort.column import MISSING, Cell, Column, text_of
from desktop_app.engine.cohort.reading import Reading, Type
from desktop_app.engine.errors import InputError, nearest
from desktop_app.engine.findings import Finding
from desktop_app.engine.spelling import key

T = TypeVar("T")
_IDENTIFIER = re.compile(
    r"(patient|pat|pt|case|subject|study|record|anon|p)?[_.\-]?(id|mrn)|patient|subject"
    r"|(patient|case|subject|hospital)[_.\-]?(no\.?|nr|number|name)"
)
SYNTHETIC_COLUMN = "synthetic"
COLUMNS_AT_ONCE = 64


def names_patients(header: str) -> bool:
    return bool(_IDENTIFIER.fullmatch(key(header)))


def by_key(named: Mapping[str, T]) -> dict[str, T]:
    return {key(name): value for name, value in named.items()}


def _answer(text: str) -> Cell:
    """A plain number is that number, whichever decimal mark the file has."""
    number = numbers.parse(text, ".")
    return number if number is not None and numbers.spell(number) == text else text


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    lines: Sequence[int]
    """Where each row is in the file, from 1."""
    reading: Reading = field(default_factory=Reading)
    sheets: Sequence[str] = ()
    findings: tuple[Finding, ...] = ()
    whole: "Table | None" = None
    """The table that these rows were taken from. It may show how the numbers are written."""
    encoding: str = ""
    """That in which a text file was read."""

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places = defaultdict(list)
        for place, name in enumerate(self.header):
            places[key(name)].append(place)
        return dict(places)

    @cached_property
    def _columns(self) -> dict[int, Column]:
        return {}

    @cached_property
    def _marks(self) -> set[numbers.Mark]:
        if self.whole:
            return self.whole._marks
        return numbers.proven_marks(cell for row in self.rows for cell in row if isinstance(cell, str))

    @cached_property
    def _meanings(self) -> dict[str, dict[str, Cell]]:
        return {
            key(name): {key(text): _answer(meaning) for text, meaning in meanings.items()}
            for name, meanings in self.reading.values.items()
        }

    @cached_property
    def _types(self) -> dict[str, Type]:
        return by_key(self.reading.types)

    def __contains__(self, name: str) -> bool:
        return key(name) in self._places

    def column(self, name: str) -> Column:
        places = self._places.get(key(name))
        if not places:
            raise InputError(self.name, f"There is no column '{name}'.", nearest(name, self.header))
        first, *others = (self.column_at(place) for place in places)
        if any(other.cells != first.cells for other in others):
            where = " and ".join(str(place + 1) for place in places)
            raise InputError(self.name, f"Columns {where} are both named '{name}'.", "Rename one of them.")
        return first

    def column_at(self, place: int) -> Column:
        if place not in self._columns:
            self._columns[place] = self._column(place, [row[place] for row in self.rows])
        return self._columns[place]

    def columns(self) -> Iterator[Column]:
        """Every column in turn. None is kept, so a wide table takes no more memory for it."""
        for start in range(0, len(self.header), COLUMNS_AT_ONCE):
            block = zip(*(row[start : start + COLUMNS_AT_ONCE] for row in self.rows), strict=True)
            yield from (self._column(place, cells) for place, cells in enumerate(block, start))

    def _column(self, place: int, cells: Sequence[Cell]) -> Column:
        name = self.header[place]
        if meanings := self._meanings.get(key(name), {}):
            cells = [meanings.get(key(text_of(cell)), cell) for cell in cells]
        kind = self._types.get(key(name), "id" if names_patients(name) else None)
        return Column(
            name,
            ["" if cell in MISSING else cell for cell in cells],
            self.lines,
            self.name,
            self.reading,
            lambda: self._marks,
            "text" if kind == "id" else kind,
            meanings,
        )

    def only(self, rows: Sequence[int]) -> "Table":
        if list(rows) == list(range(len(self.rows))):
            return self
        kept, lines = [self.rows[row] for row in rows], [self.lines[row] for row in rows]
        return replace(self, rows=kept, lines=lines, whole=self.whole or self)

    def about(self, patient: str, id_column: str | None) -> "Table":
        ids = self.ids(self.id_column(id_column))
        return self.only([row for row, id_ in enumerate(ids) if key(id_) == key(patient)])

    def id_column(self, expected: str | None = None) -> str | None:
        """The expected column, the one marked as the id, or the first whose name says that it is one."""
        if expected and expected in self:
            return expected
        return self._id_column

    @cached_property
    def _id_column(self) -> str | None:
        marked = [name for name in self.header if self._types.get(key(name)) == "id"]
        return next(iter(marked or filter(names_patients, self.header)), None)

    def ids(self, column: str | None) -> list[str]:
        """Each row's patient id, leading zeros and all. A row with none is named after its line."""
        given = self.column(column).texts() if column else [""] * len(self.rows)
        return [text or f"line {line}" for text, line in zip(given, self.lines, strict=True)]

    @cached_property
    def synthetic(self) -> bool:
        marks = self.column(SYNTHETIC_COLUMN).texts() if SYNTHETIC_COLUMN in self else []
        return any(key(mark) in ("yes", "true", "1") for mark in marks)
