"""The study's map from local structure names to standard ones.

Nothing enters it unless the user confirms it.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from desktop_app.engine.cohort.structure_names import paired_side, standard_name
from desktop_app.engine.errors import InputError
from desktop_app.engine.findings import Finding, warning
from desktop_app.engine.spelling import counted, key
from desktop_app.engine.study import log
from desktop_app.engine.study.database import Database, Study

MAP_HEADER = ("local name", "standard name")
Aliases = dict[str, tuple[str, ...]]


@dataclass(frozen=True)
class LocalName:
    name: str
    """The commonest of its spellings that differ only in case and spaces."""
    patients: int
    mapped: str
    suggested: str


def read_map(db: Database) -> dict[str, str]:
    return dict(db.execute("SELECT local, standard FROM names ORDER BY standard, local"))


def aliases_of(mapping: Mapping[str, str]) -> Aliases:
    found: Aliases = defaultdict(tuple)
    for local, standard in mapping.items():
        found[standard] += (local,)
    return dict(found)


def local_names(db: Database) -> list[LocalName]:
    """The commonest first. Those in the map that no patient has come last."""
    mapping = read_map(db)
    mapped = {key(local): standard for local, standard in mapping.items()}
    spelled: dict[str, Counter[str]] = defaultdict(Counter)
    for name, count in db.execute("SELECT name, count(DISTINCT patient) FROM structures GROUP BY name"):
        spelled[key(name)][name] = count
    for local in mapping:
        spelled[key(local)][local] += 0
    names = [(counts.most_common(1)[0][0], counts.total()) for counts in spelled.values()]
    return [
        LocalName(name, count, mapped.get(key(name), ""), standard_name(name) or "")
        for name, count in sorted(names, key=lambda each: (-each[1], each[0]))
    ]


def suggestions(names: list[LocalName]) -> dict[str, str]:
    """Those that are still open."""
    return {
        one.name: one.suggested for one in names if one.suggested not in ("", one.name) and not one.mapped
    }


def doubts(mapping: Mapping[str, str]) -> list[Finding]:
    """A user may map across sides, but is told."""
    found = []
    for local, standard in mapping.items():
        own, given = (paired_side(standard_name(name) or "") for name in (local, standard))
        if own and given and own[1] != given[1]:
            found.append(warning(local, f"It is mapped to {standard}, which is on the other side."))
    return found


def confirm(study: Study, changes: Mapping[str, str]) -> int:
    """Map each local name. An empty standard name takes it out of the map. Returns how many changed."""
    with study.writing() as db:
        before = read_map(db)
        current = {key(local): standard for local, standard in before.items()}
        spellings = {key(standard): standard for standard in before.values()}
        changed = {}
        for local, typed in changes.items():
            standard = spellings.setdefault(key(typed), " ".join(typed.split()))
            if standard != current.get(key(local), ""):
                changed[local] = standard
                db.execute("DELETE FROM names WHERE local_key = ?", (key(local),))
                if standard:
                    db.execute("INSERT INTO names VALUES (?, ?, ?)", (key(local), local, standard))
        if changed:
            log.append(
                db, "override", f"Changed the map of {counted(len(changed), 'structure name')}.", changed
            )
    return len(changed)


def read_map_file(path: Path) -> dict[str, str]:
    """A table of the two columns in `MAP_HEADER`. A row with no standard name maps nothing."""
    from desktop_app.engine.cohort.table_file import read_table

    table = read_table(path)
    if not all(name in table for name in MAP_HEADER):
        raise InputError(path.name, f"A name map needs the columns '{MAP_HEADER[0]}' and '{MAP_HEADER[1]}'.")
    mapping: dict[str, tuple[str, str]] = {}
    # A spreadsheet is kept from running a name like =x by an apostrophe before it.
    columns = (
        [text.removeprefix("'") if text[1:2] in "=+-@" else text for text in table.column(name).texts()]
        for name in MAP_HEADER
    )
    for line, local, standard in zip(table.lines, *columns, strict=True):
        if local and standard:
            earlier = mapping.setdefault(key(local), (local, standard))[1]
            if key(earlier) != key(standard):
                cause = (
                    f"Line {line} maps '{local}' to '{standard}', but an earlier line maps it to '{earlier}'."
                )
                raise InputError(path.name, cause, "Keep one of them.")
    return dict(mapping.values())
