"""Dates as people write them."""

import re
from datetime import date, timedelta
from typing import Literal

Order = Literal["day-first", "month-first"]
ORDERS: tuple[Order, Order] = ("day-first", "month-first")
MONTHS = (
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
)  # fmt: skip
_DATE = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"(\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?[-/. ]+(\d{1,2}|[a-z]{3,9})(?:st|nd|rd|th)?[-/., ]+(\d{1,4})"
    r"(?:[t, ]+\d{1,2}:\d\d[\d:.]* ?(?:[ap]m|z|utc|[+-][\d:]+)?)?",
    re.ASCII,
)
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)", re.ASCII)


def from_serial(text: str) -> date | None:
    """A spreadsheet's count of days, such as 43538 for 14 March 2019."""
    days = re.fullmatch(r"([1-6][0-9]{4})(?:[.,][0-9]+)?", text)
    return date(1899, 12, 30) + timedelta(int(days[1])) if days else None


def _month(token: str) -> int:
    if token.isdigit():
        return int(token)
    return next((number for number, name in enumerate(MONTHS, 1) if name.startswith(token)), 0)


def parse(text: str, order: Order) -> date | None:
    """`order` matters only for forms like 01/02/2024. A two-digit year is the latest that is not ahead."""
    match = _DATE.fullmatch(text.lower()) or _COMPACT.fullmatch(text)
    if not match:
        return None
    first, second, third = match.groups()
    if first.isdigit() and len(first) == 4:
        year, month, day = first, second, third
    elif first.isalpha() or (order == "month-first" and second.isdigit()):
        month, day, year = first, second, third
    else:
        day, month, year = first, second, third
    if len(year) not in (2, 4):
        return None
    now = date.today().year
    try:
        return date(int(year) if len(year) == 4 else now - (now - int(year)) % 100, _month(month), int(day))
    except ValueError:
        return None
