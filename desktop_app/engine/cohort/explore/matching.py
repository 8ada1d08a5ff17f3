"""Who is in the table and has no case, and who has a case and is not in the table."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from desktop_app.engine.spelling import key, listed


@dataclass(frozen=True)
class Unmatched:
    patient: str
    line: int | None
    """In the table. None for a patient who is only among the cases."""
    hint: str


@dataclass(frozen=True)
class Matching:
    matched: int
    table_only: Sequence[Unmatched]
    cases_only: Sequence[Unmatched]
    repeated: int
    """How many patients have more than one row."""


def _loose(id_: str) -> str:
    return re.sub(r"[\W_]", "", re.sub(r"(?<!\d)0+(?=\d)", "", key(id_)))


def _hints(ids: Sequence[str], others: Sequence[str], where: str) -> list[str]:
    alike = defaultdict(list)
    for other in filter(_loose, others):
        alike[_loose(other)].append(other)
    return [
        f"{listed(found, 2)} {where} differs only in zeros or punctuation."
        if (found := alike.get(_loose(id_)))
        else ""
        for id_ in ids
    ]


def match(ids: Sequence[str], lines: Sequence[int], patients: Sequence[str]) -> Matching:
    """Ids are the same if they differ only in letter case or spaces. Nothing looser is ever joined."""
    in_table, in_cases = Counter(map(key, filter(None, ids))), set(map(key, filter(None, patients)))
    first_lines: dict[object, tuple[str, int]] = {}
    for id_, line in zip(ids, lines, strict=True):
        if key(id_) not in in_cases:
            first_lines.setdefault(key(id_) or line, (id_, line))
    rows = [id_ for id_, _ in first_lines.values()]
    cases = list({key(id_): id_ for id_ in patients if key(id_) not in in_table}.values())
    return Matching(
        len(in_cases & in_table.keys()),
        [
            Unmatched(id_, line, hint if id_ else "The row has no id.")
            for (id_, line), hint in zip(first_lines.values(), _hints(rows, cases, "in DICOM"), strict=True)
        ],
        [
            Unmatched(id_, None, hint if id_ else "The files have no patient id.")
            for id_, hint in zip(cases, _hints(cases, rows, "in the table"), strict=True)
        ],
        sum(count > 1 for count in in_table.values()),
    )
