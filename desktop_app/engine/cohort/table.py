"""A table of patients, as read from a file."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar

from desktop_app.engine.cohort import numbers
from desktop_app.engine.cohort.column import MISSING, Cell, Column, text_of
from desktop_app.engine.cohort.reading import Reading
from desktop_app.engine.errors import InputError, nearest
from desktop_app.engine.findings import Finding
from desktop_app.engine.spelling import key

T = TypeVar("T")
_IDENTIFIER = re.compile(
    r"(patient|pat|pt|case|subject|study|record|anon|p)?[_.\-]?(id|mrn)|patient|subject"
    r"|(patient|case|subject|hospital)[_.\-]?(no\.?|nr|number|name)"
)
SYNTHETIC_COLUMN = "synthetic"


def names_patients(header: str) -> bool:
    return bool(_IDENTIFIER.fullmatch(key(header)))


def by_key(named: Mapping[str, T]) -> dict[str, T]:
    return {key(name): value for name, value in named.items()}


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
        return numbers.proven_marks({cell for row in self.rows for cell in row if isinstance(cell, str)})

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
            name = self.header[place]
            cells = [row[place] for row in self.rows]
            if meanings := by_key(by_key(self.reading.values).get(key(name), {})):
                cells = [meanings.get(key(text_of(cell)), cell) for cell in cells]
            self._columns[place] = Column(
                name,
                ["" if cell in MISSING else cell for cell in cells],
                self.lines,
                self.name,
                self.reading,
                lambda: self._marks,
                by_key(self.reading.types).get(key(name), "text" if names_patients(name) else None),
            )
        return self._columns[place]

    def only(self, rows: Sequence[int]) -> "Table":
        if list(rows) == list(range(len(self.rows))):
            return self
        kept, lines = [self.rows[row] for row in rows], [self.lines[row] for row in rows]
        return replace(self, rows=kept, lines=lines, whole=self.whole or self)

    def about(self, patient: str, id_column: str | None) -> "Table":
        ids = self.ids(self.id_column(id_column))
        return self.only([row for row, id_ in enumerate(ids) if key(id_) == key(patient)])

    def id_column(self, expected: str | None = None) -> str | None:
        """The expected column, or else the first whose name says that it identifies patients."""
        if expected and expected in self:
            return expected
        return next((name for name in self.header if names_patients(name)), None)

    def ids(self, column: str | None) -> list[str]:
        """Each row's patient id, leading zeros and all. A row with none is named after its line."""
        given = self.column(column).texts() if column else [""] * len(self.rows)
        return [text or f"line {line}" for text, line in zip(given, self.lines, strict=True)]

    @cached_property
    def synthetic(self) -> bool:
        marks = self.column(SYNTHETIC_COLUMN).texts() if SYNTHETIC_COLUMN in self else []
        return any(key(mark) in ("yes", "true", "1") for mark in marks)
