"""When two names are the same, and how names and numbers are quoted in a sentence."""

from collections.abc import Iterable
from functools import lru_cache
from unicodedata import normalize


@lru_cache(maxsize=65536)
def key(name: str) -> str:
    """Names that differ only in letter case or spaces have the same key."""
    return "".join(normalize("NFKC", name).casefold().split())


def listed(names: Iterable[object], most: int = 5) -> str:
    quoted = [f"'{name}'" for name in names]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(share: float, digits: int = 1) -> str:
    """A share that is not exactly 0 or 1 is never rounded to it."""
    least = 10.0**-digits
    if 0 < 100 * share < least:
        return f"<{least:.{digits}f}%"
    if 100 - least < 100 * share < 100:
        return f">{100 - least:.{digits}f}%"
    return f"{share:.{digits}%}"
