"""Reading a table from delimited text or a workbook."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from io import StringIO
from itertools import islice, pairwise
from pathlib import Path

from desktop_app.engine.cohort import numbers
from desktop_app.engine.cohort.column import Cell, text_of
from desktop_app.engine.cohort.reading import Reading
from desktop_app.engine.cohort.table import Table
from desktop_app.engine.errors import InputError, nearest
from desktop_app.engine.files import WORKBOOK_SUFFIXES
from desktop_app.engine.findings import Finding, info
from desktop_app.engine.progress import SILENT, Progress
from desktop_app.engine.spelling import key, listed

ENCODINGS = ("utf_8", "utf_16", "cp1252")
"""Those that Excel writes. Others can be named in the reading."""
DELIMITERS = "\t;,|"
MAX_BYTES = 500 * 2**20
MAX_CELLS = 50_000_000
HEAD_ROWS = 50
SUMMARIES = frozenset(("total", "totals", "grandtotal", "sum", "mean", "average", "median"))
FURTHER_SUMMARIES = frozenset(("sd", "std", "stdev", "min", "minimum", "max", "maximum", "n", "count", "iqr"))
"""These could be a patient's value, so they only count below one of the others."""
_NOTE = re.compile(r"[*#†`].*|\W+|.+: .+|\S+ \S+ \S+.*")

Line = tuple[int, tuple[Cell, ...]]
"""Tuples, which the garbage collector soon stops visiting."""


def read_table(path: Path, reading: Reading | None = None, progress: Progress = SILENT) -> Table:
    reading = reading or Reading()
    if not path.is_file():
        raise InputError(str(path), "There is no such file.")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(path.name, f"It is larger than the limit of {MAX_BYTES // 2**20} MB for a table.")
    findings: list[Finding] = []
    sheets: Sequence[str] = ()
    encoding = ""
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        sheets, raw = _workbook(path, reading.sheet)
        if len(sheets) > 1 and not reading.sheet:
            cause = f"The largest sheet, '{sheets[0]}', was read, and not {listed(sheets[1:])}."
            findings.append(info(path.name, cause, "Another can be chosen in the table preview."))
    else:
        text, encoding = _decode(path, reading.encoding)
        raw = _delimited(path.name, text, progress)
    lines = [line for line in raw if any(cell != "" for cell in line[1])]
    if not lines:
        raise InputError(path.name, "The table is empty.")
    start = _header_place(lines)
    header = [text_of(cell) for cell in lines[start][1]]
    body = [line for line in lines[start + 1 :] if line[1] != lines[start][1]]
    end = _footer_place(body, len(_filled(header)))
    for number, row in body[end:]:
        cause = f"Line {number} ({listed(_filled(row)[:1])}) is a summary or a note, and was left out."
        findings.append(info(path.name, cause))
    body = body[:end]
    if not body:
        raise InputError(path.name, "The table has a header and no rows.")
    _check_size(path.name, len(body) * len(header))
    for number, row in body:
        if _filled(row[len(header) :]):
            raise InputError(
                path.name,
                f"Line {number} has {len(row)} values, but the header on line {lines[start][0]} "
                f"has {len(header)}.",
                "Put quotes around any value that holds the separator.",
            )
    rows = [row[: len(header)] + ("",) * (len(header) - len(row)) for _, row in body]
    used = [at for at, name in enumerate(header) if name or any(row[at] != "" for row in rows)]
    if len(used) < len(header):
        rows = [tuple([row[at] for at in used]) for row in rows]
    names, places = [header[at] or f"column {at + 1}" for at in used], [number for number, _ in body]
    return Table(path.name, names, rows, places, reading, sheets, tuple(findings), encoding=encoding)


def sheet_names(path: Path) -> list[str]:
    """Those of a workbook, largest first. A text file has none."""
    return _workbook(path, None)[0] if path.suffix.lower() in WORKBOOK_SUFFIXES else []


def decode(path: Path) -> str:
    return _decode(path, None)[0]


def _decode(path: Path, encoding: str | None) -> tuple[str, str]:
    """The text, and the encoding that it was in."""
    from charset_normalizer import from_bytes

    tried = [encoding] if encoding else list(ENCODINGS)
    text = from_bytes(path.read_bytes(), cp_isolation=tried, threshold=1.0).best()
    if text is None or "\0" in str(text):
        raise InputError(
            path.name, f"It is not text in {listed(tried)}.", "Save it as UTF-8, or name its encoding."
        )
    return str(text), text.encoding


def _check_size(name: str, cells: int) -> None:
    if cells > MAX_CELLS:
        raise InputError(name, f"It has more than the limit of {MAX_CELLS:,} cells.")


def _filled(row: Iterable[Cell]) -> list[Cell]:
    return [cell for cell in row if cell != ""]


def _tidy(text: str) -> str:
    return " ".join(text.split())


def _has_spaces(text: str) -> bool:
    return " " in text or not text.isprintable()


def _header_place(lines: Sequence[Line]) -> int:
    """The first row that spans the table. Titles, and headings over groups of columns, span less of it."""
    head = [_filled(row) for _, row in lines[:HEAD_ROWS]]
    widest = max(map(len, head))
    wide = [place for place, row in enumerate(head) if 2 * len(row) > widest]
    for place, after in pairwise(wide):
        all_words = all(isinstance(cell, str) and not numbers.is_number(cell) for cell in head[after])
        unnamed_first = lines[place][1][0] == ""
        if not (all_words and len(set(head[after])) > len(head[place]) + unnamed_first):
            return place
    return wide[-1]


def _footer_place(body: Sequence[Line], columns: int) -> int:
    """Where the summaries and notes under the table start.

    A label that the rows above use too, such as `Total` among kinds of surgery, is a patient's value.
    """

    def label(row: Sequence[Cell]) -> str:
        return key(text_of(_filled(row)[0])).rstrip(":")

    def is_note(row: Sequence[Cell]) -> bool:
        return columns > 2 and len(_filled(row)) == 1 and bool(_NOTE.fullmatch(text_of(row[0])))

    start = len(body)
    while start and (is_note(row := body[start - 1][1]) or label(row) in SUMMARIES | FURTHER_SUMMARIES):
        start -= 1
    above = {label(row) for _, row in body[:start]} if start < len(body) else set()
    footer = (
        place
        for place, (_, row) in enumerate(body[start:], start)
        if (is_note(row) or label(row) in SUMMARIES) and label(row) not in above
        if sum(label(other) == label(row) for _, other in body[start : start + HEAD_ROWS]) <= 1
    )
    return next(footer, len(body))


def _delimited(name: str, text: str, progress: Progress) -> Iterator[Line]:
    stated = re.match(r'"?sep=(.)"?[,;]*\r?\n', text)
    stream = StringIO(text, newline=None)
    head = list(islice((line for line in stream if line.strip()), HEAD_ROWS))

    def agreement(delimiter: str) -> int:
        """How many lines split into the commonest number of values, if that is more than one."""
        try:
            widths = Counter(map(len, csv.reader(head, delimiter=delimiter, skipinitialspace=True)))
        except csv.Error:
            # With the wrong delimiter, a wide table's line is one value that is too long.
            return 0
        width, count = max(widths.items(), key=lambda item: item[::-1], default=(0, 0))
        return count if width > 1 else 0

    number = cells = 0
    try:
        delimiter = stated[1] if stated else max(DELIMITERS, key=agreement)
        if not agreement(delimiter) and name.lower().endswith(".txt") and agreement(" ") == len(head):
            delimiter = " "
        stream.seek(0)
        rows = csv.reader(stream, delimiter=delimiter, skipinitialspace=True, strict=True)
        for row in rows:
            cells += len(row)
            _check_size(name, cells)
            progress.update(stream.tell() / len(text), "reading rows")
            if number or not stated:
                yield number + 1, tuple(map(_tidy, row) if _has_spaces("".join(row)) else row)
            number = rows.line_num
    except csv.Error as problem:
        cause = f"Line {number + 1} cannot be read: {problem}."
        raise InputError(name, cause, "Look there for a quotation mark that is not closed.") from problem


def _workbook(path: Path, wanted: str | None) -> tuple[list[str], Iterator[Line]]:
    """The names of the sheets, largest first, and the lines of the wanted or else the largest one."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names]
    except CalamineError as problem:
        raise InputError(
            path.name, f"It cannot be read as a workbook ({problem}).", "Save it again, with no password."
        ) from problem
    sheets.sort(key=lambda sheet: -sheet.height * sheet.width)
    names = [sheet.name for sheet in sheets]
    sheet = next((sheet for sheet in sheets if not wanted or key(sheet.name) == key(wanted)), None)
    if sheet is None:
        raise InputError(path.name, f"There is no sheet '{wanted}'.", nearest(wanted or "", names))
    _check_size(path.name, sheet.height * sheet.width)
    first = (sheet.start or (0, 0))[0] + 1
    return names, ((at, tuple(map(_cell, row))) for at, row in enumerate(sheet.to_python(), first))


def _cell(value: object) -> Cell:
    if isinstance(value, date):
        return value.isoformat()[:10]
    if isinstance(value, int | float) and not isinstance(value, bool):
        return float(value)
    return _tidy(str(value))
