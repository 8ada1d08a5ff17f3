"""First answers to the training wizard's questions, from a table's headers and values."""

import re
from collections import Counter
from collections.abc import Collection
from difflib import SequenceMatcher

from desktop_app.engine.cohort.checks import check_cohort
from desktop_app.engine.cohort.column import Column, category_key
from desktop_app.engine.cohort.labels import Labels
from desktop_app.engine.cohort.predictors import from_categories, from_numbers
from desktop_app.engine.cohort.table import SYNTHETIC_COLUMN, Table, names_patients
from desktop_app.engine.errors import InputError
from desktop_app.engine.progress import SILENT, Progress
from desktop_app.engine.spelling import key

_OUTCOME = re.compile(r"outcome|event|toxic|binary|bleed|class|dea[dt]|recur|^status$|grade", re.IGNORECASE)
_FOLLOW_UP = re.compile(r"time|surv|follow|(?<![a-z])fu(?![a-z])|months|days|^years", re.IGNORECASE)
_AFTERWARDS = re.compile(r"cause|relapse|progress|response|censor|date|^year|^rownames$|visit", re.IGNORECASE)
_EVENT_WORDS = ("yes", "true", "y", "dead", "died", "malignant", "positive", "event")
MOST_MISSING = 0.3


def likely_outcome(table: Table) -> str:
    """Words that name an outcome more surely come first."""
    for word in _OUTCOME.pattern.split("|"):
        for name in table.header:
            if re.search(word, name, re.IGNORECASE) and not _FOLLOW_UP.search(name):
                return name
    return table.header[-1]


def likely_time(table: Table, outcome: str) -> str | None:
    """The column of follow-up times whose name is most like the outcome's."""
    names = [name for name in table.header if _FOLLOW_UP.search(name) and name != outcome]
    return max(names, key=lambda name: SequenceMatcher(None, name, outcome).ratio(), default=None)


def likely_event(column: Column) -> str | None:
    """Grade 2 or more, the higher of two codes, a word such as `yes`, or else the rarest word."""
    counts = Counter(text for text in column.categories() if text)
    values = sorted({value for value in column.values() if isinstance(value, float)})
    if column.kind == "number" and len(values) > 2:
        return f">= {2 if 2 in values[1:] else values[len(values) // 2]:.15g}"
    if column.kind == "number" and values:
        return f"== {values[-1]:.15g}"
    word = min(counts, key=lambda text: (category_key(text) not in _EVENT_WORDS, counts[text]), default="")
    return f"== {word}" if word else None


def usable_columns(
    table: Table, labels: Labels, reserved: Collection[str], progress: Progress = SILENT
) -> list[str]:
    """Columns that pass every check on a predictor, and whose names do not speak of follow-up."""
    taken, usable = {*map(key, reserved), SYNTHETIC_COLUMN}, []
    for name in progress.over(table.header, "looking at each column"):
        later = any(words.search(name) for words in (_OUTCOME, _FOLLOW_UP, _AFTERWARDS))
        if key(name) in taken or later or names_patients(name):
            continue
        try:
            column = table.column(name)
            if column.kind == "date" or column.missing > MOST_MISSING * len(column.cells):
                continue
            number = column.kind == "number"
            coded = (
                from_numbers(name, column.numbers(), False)
                if number
                else from_categories(name, column.categories())
            )
            check_cohort(labels.cohort([coded]))
        except InputError:
            continue
        usable.append(name)
    return usable
