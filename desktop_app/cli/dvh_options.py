"""The options of `isodrift dvh` that have a grammar of their own."""

import csv
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from desktop_app.engine.errors import InputError, nearest
from desktop_app.engine.spelling import key

if TYPE_CHECKING:
    from desktop_app.engine.dicom.choices import Course, Derivation, LabelMap


def looks_like_metric(text: str) -> bool:
    return (
        bool(re.search(r"\[[^/]*$|^\s*(hi|c[in]\s*[\d.][^/]*)\s*$", text, re.I)) and not Path(text).exists()
    )


def _fields(text: str) -> list[str]:
    """Separated by commas. Double quotes protect a name that holds one."""
    return [
        field.strip() for field in next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True), [])
    ]


def parse_label_map(text: str) -> "LabelMap":
    from desktop_app.engine.dicom.choices import LabelMap

    path, *pairs = [text] if Path(text).is_file() else _fields(text) or [""]
    names = [(value.strip(), name.strip()) for value, _, name in (pair.partition("=") for pair in pairs)]
    if not all(value.isdecimal() and name for value, name in names):
        raise InputError(text, "Write it like organs.nii.gz,1=Bladder,2=Rectum.")
    return LabelMap(path, tuple((int(value), name) for value, name in names))


def parse_derivation(text: str) -> "Derivation":
    from desktop_app.engine.dicom.choices import Derivation, Operation

    form = re.fullmatch(rf"(.+?)=\s*({'|'.join(Operation)})\s*\((.*)\)\s*", text, re.I)
    if not form:
        raise InputError(text, f"Write it like Ring=wall(Rectum, 3), with one of: {', '.join(Operation)}.")
    operation, sources = Operation(form[2].lower()), _fields(form[3])
    if operation in (Operation.UNION, Operation.INTERSECTION, Operation.DIFFERENCE):
        return Derivation(form[1].strip(), operation, tuple(sources))
    distance = re.fullmatch(r"([+-]?\d*\.?\d+)\s*(mm)?", sources[-1]) if sources else None
    if not distance:
        raise InputError(text, f"A {operation} ends with a distance in mm.")
    return Derivation(form[1].strip(), operation, tuple(sources[:-1]), float(distance[1]))


def with_delivered(course: "Course", texts: Sequence[str]) -> "Course":
    """Each text is like `Boost=3`, or `Boost=3/5` for 3 fractions of 5 planned."""
    parts = list(course.parts)
    labels = [part.case.plan_label or part.case.dose_label for part in parts]
    for text in texts:
        form = re.fullmatch(r"(.+)=\s*(\d{1,4})\s*(?:/\s*(\d{1,4})\s*)?", text)
        if not form:
            raise InputError(text, "Write it like Boost=3, or Boost=3/5 for 3 fractions of 5 planned.")
        found = [index for index, label in enumerate(labels) if key(label) == key(form[1])]
        if len(found) != 1:
            cause = f"{len(found) or 'None'} of the course's plans go by {form[1].strip()}."
            raise InputError(text, cause, nearest(form[1], labels))
        parts[found[0]] = replace(
            parts[found[0]],
            delivered_fractions=int(form[2]),
            planned_fractions=int(form[3]) if form[3] else None,
        )
    return replace(course, parts=tuple(parts))
