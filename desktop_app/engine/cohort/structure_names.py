"""The TG-263 name that a local structure name suggests.

The whole name must be a listed organ, with its side if it has one. So a PRV, or a partial, cropped, numbered
or optimisation structure, suggests nothing.
"""

import re
import tomllib
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from itertools import permutations
from unicodedata import combining, normalize

SIDES = {
    **dict.fromkeys(("l", "lt", "lft", "left", "links", "gauche"), "_L"),
    **dict.fromkeys(("r", "rt", "rgt", "right", "rechts", "droit", "droite"), "_R"),
}
_SEPARATOR = re.compile(r"[\s_.,()\-]+")
_WITHOUT_GTV = re.compile(r"(-|minus|sub|excl)[\s_]*gtv$")


@dataclass(frozen=True)
class _Organs:
    paired: dict[str, str]
    single: dict[str, str]
    """By every spelling, with no separators."""
    midline: tuple[str, ...]


def _words(name: str) -> list[str]:
    plain = "".join(letter for letter in normalize("NFKD", name) if not combining(letter)).casefold()
    return [word for word in _SEPARATOR.split(_WITHOUT_GTV.sub(" minusgtv", plain.strip())) if word]


@cache
def _organs() -> _Organs:
    listed = tomllib.loads((files("resources") / "structure_names.toml").read_text(encoding="utf-8"))
    paired, single = (
        {
            "".join(order): organ
            for organ, others in listed[group].items()
            for name in (organ, *others)
            for order in permutations(_words(name))
        }
        for group in ("paired", "single")
    )
    return _Organs(paired, single, tuple(listed["midline"]))


def standard_names() -> list[str]:
    sided = {organ + side for organ in _organs().paired.values() for side in ("_L", "_R")}
    return sorted(sided | set(_organs().single.values()))


def midline_organs() -> tuple[str, ...]:
    """The most dependable first."""
    return _organs().midline


def paired_side(standard: str) -> tuple[str, str] | None:
    """The organ and its `_L` or `_R`, if it is one of a listed pair."""
    organ, side = standard[:-2], standard[-2:]
    return (organ, side) if side in ("_L", "_R") and organ in _organs().paired.values() else None


@lru_cache(maxsize=65536)
def standard_name(name: str) -> str | None:
    if name.lstrip().startswith("_") or name.rstrip().endswith("-"):  # Marks of a working structure.
        return None
    organs, words = _organs(), _words(name)
    whole = "".join(words)
    if whole in organs.single:
        return organs.single[whole]
    splits = [(word, "".join(words[:at] + words[at + 1 :])) for at, word in enumerate(words) if word in SIDES]
    splits += [
        (side, rest) for side in SIDES for rest in (whole.removeprefix(side), whole.removesuffix(side))
    ]
    found = {
        organs.paired[rest] + SIDES[side] for side, rest in splits if rest in organs.paired and rest != whole
    }
    return found.pop() if len(found) == 1 else None
