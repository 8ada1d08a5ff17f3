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

Line = tuple[int, list[Cell]]


def read_table(path: Path, reading: Reading | None = None, progress: Progress = SILENT) -> Table:
    reading = reading or Reading()
    if not path.is_file():
        raise InputError(str(path), "There is no such file.")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(path.name, f"It is larger than the limit of {MAX_BYTES // 2**20} MB for a table.")
    findings: list[Finding] = []
    sheets: Sequence[str] = ()
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        sheets, raw = _workbook(path, reading.sheet)
        if len(sheets) > 1 and not reading.sheet:
            cause = f"The largest sheet, '{sheets[0]}', was read, and not {listed(sheets[1:])}."
            findings.append(info(path.name, cause, "Another can be chosen in the table preview."))
    else:
        raw = _delimited(path.name, decode(path, reading.encoding), progress)
    lines = [line for line in raw if any(cell != "" for cell in line[1])]
    if not lines:
        raise InputError(path.name, "The table is empty.")
    start = _header_place(lines)
    header = [text_of(cell) for cell in lines[start][1]]
    body = [line for line in lines[start + 1 :] if line[1] != lines[start][1]]
    while body and key(text_of(_filled(body[-1][1])[0])).rstrip(":") in SUMMARIES:
        findings.append(info(path.name, f"Line {body.pop()[0]} is a summary, and was left out."))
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
        row[len(header) :] = [""] * (len(header) - len(row))
    used = [at for at, name in enumerate(header) if name or any(row[at] != "" for _, row in body)]
    rows = [row if len(used) == len(header) else [row[at] for at in used] for _, row in body]
    names = [header[at] or f"column {at + 1}" for at in used]
    return Table(path.name, names, rows, [number for number, _ in body], reading, sheets, tuple(findings))


def decode(path: Path, encoding: str | None = None) -> str:
    from charset_normalizer import from_bytes

    tried = [encoding] if encoding else list(ENCODINGS)
    text = from_bytes(path.read_bytes(), cp_isolation=tried, threshold=1.0).best()
    if text is None or "\0" in str(text):
        raise InputError(
            path.name, f"It is not text in {listed(tried)}.", "Save it as UTF-8, or name its encoding."
        )
    return str(text)


def _check_size(name: str, cells: int) -> None:
    if cells > MAX_CELLS:
        raise InputError(name, f"It has more than the limit of {MAX_CELLS:,} cells.")


def _filled(row: Iterable[Cell]) -> list[Cell]:
    return [cell for cell in row if cell != ""]


def _tidy(text: str) -> str:
    return " ".join(text.split())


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


def _delimited(name: str, text: str, progress: Progress) -> Iterator[Line]:
    stated = re.match(r'"?sep=(.)"?[,;]*\r?\n', text)
    stream = StringIO(text, newline=None)
    head = list(islice((line for line in stream if line.strip()), HEAD_ROWS))

    def agreement(delimiter: str) -> int:
        """How many lines split into the commonest number of values, if that is more than one."""
        widths = Counter(map(len, csv.reader(head, delimiter=delimiter, skipinitialspace=True)))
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
                yield number + 1, [_tidy(cell) for cell in row]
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
    return names, ((at, [_cell(cell) for cell in row]) for at, row in enumerate(sheet.to_python(), first))


def _cell(value: object) -> Cell:
    if isinstance(value, date):
        return value.isoformat()[:10]
    if isinstance(value, int | float) and not isinstance(value, bool):
        return float(value)
    return _tidy(str(value))
