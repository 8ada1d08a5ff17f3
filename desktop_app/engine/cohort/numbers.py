"""Numbers as people write them: either decimal mark, and thousands in groups."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import Literal

Mark = Literal[".", ","]
MARKS: tuple[Mark, Mark] = (".", ",")


def _pattern(mark: str, group: str) -> re.Pattern[str]:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+)"
    return re.compile(rf"[+\-−]?(?:{whole}(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d{{1,3}})?", re.ASCII)


_NUMBER = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_PLAIN = {
    ".": str.maketrans("−", "-", ", '’"),
    ",": str.maketrans("−,", "-.", ". '’"),
}
_SIMPLE_LINES = {
    mark: re.compile(rf"(?:-?\d{{1,20}}+(?:[{mark}]\d++)?+(?:[eE](?:-\d\d?\d?|\+?0?\d))?+\n)*+", re.ASCII)
    for mark in MARKS
}
"""The forms that programs write. A whole column of them is checked at once."""
LARGEST = 1e100


def parse(text: str, mark: Mark) -> float | None:
    if not _NUMBER[mark].fullmatch(text):
        return None
    number = float(text.translate(_PLAIN[mark]))
    return number if abs(number) < LARGEST else None


def _all_simple(texts: Collection[str], mark: Mark) -> bool:
    lines = "\n".join([*texts, ""])
    return lines.count("\n") == len(texts) and bool(_SIMPLE_LINES[mark].fullmatch(lines))


def parse_all(texts: Collection[str], mark: Mark) -> dict[str, float]:
    """Those of the texts that are numbers."""
    if _all_simple(texts, mark):
        return dict(zip(texts, map(float, " ".join(texts).replace(",", ".").split()), strict=True))
    return {text: number for text in texts if (number := parse(text, mark)) is not None}


def words_among(texts: Collection[str]) -> list[str]:
    """Those that are numbers with neither decimal mark."""
    if any(_all_simple(texts, mark) for mark in MARKS):
        return []
    return [text for text in texts if not is_number(text)]


def is_number(text: str) -> bool:
    return parse(text, ".") is not None or parse(text, ",") is not None


@lru_cache(maxsize=2**17)
def reads_two_ways(text: str) -> bool:
    """True of `1,234` and `1.234`."""
    return len({parse(text, mark) for mark in MARKS} - {None}) == 2


def proven_marks(texts: Iterable[str]) -> set[Mark]:
    """The decimal marks that some text cannot be read without."""
    proven: set[Mark] = set()
    for text in texts:
        unsettled = ("," in text and "," not in proven) or ("." in text and "." not in proven)
        # A sign that comes twice groups thousands, which proves the other to be the mark.
        if (unsettled or text.count(",") > 1 or text.count(".") > 1) and not reads_two_ways(text):
            fitting = [mark for mark in MARKS if _NUMBER[mark].fullmatch(text)]
            if len(fitting) == 1:
                proven.update(fitting)
    return proven


def typed(text: str) -> float | None:
    """One value with no others to go by. `1,234` could be either of two numbers, so it is neither."""
    if "," in text and reads_two_ways(text):
        return None
    number = parse(text, ".")
    return parse(text, ",") if number is None else number


def natural(text: str) -> tuple[int, float, list[str]]:
    """A key that sorts numbers by value, and then words, with `P2` before `P10`."""
    if (number := typed(text)) is not None:
        return 0, number, []
    return 1, 0, [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", text.casefold())]


def spell(number: float) -> str:
    return f"{number + 0.0:.15g}"
