"""Cases, choices, findings and curves, as a study stores them."""

import json
import struct
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass, field, replace
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from desktop_app.engine.dicom.case import Case, ImageSeries, Source
from desktop_app.engine.dicom.choices import Choices, Course, CoursePart
from desktop_app.engine.dosimetry.dvh import Curve
from desktop_app.engine.findings import Finding, Severity

_CASE, _SERIES, _CHOICES = TypeAdapter(Case), TypeAdapter(ImageSeries), TypeAdapter(Choices)
_CURVE_HEAD = struct.Struct("<3d")


def packed(document: object) -> bytes:
    return zlib.compress(json.dumps(document, separators=(",", ":")).encode(), 1)


def unpacked(content: bytes) -> Any:
    return json.loads(zlib.decompress(content))


def encode_findings(findings: Iterable[Finding]) -> str:
    return json.dumps([astuple(finding) for finding in dict.fromkeys(findings)])


def decode_findings(text: str) -> tuple[Finding, ...]:
    return tuple(Finding(Severity(severity), *words) for severity, *words in json.loads(text))


def encode_cases(cases: Sequence[Case]) -> bytes:
    """One patient's. A series is kept once, however many cases show it, and its many files as plain lists."""
    series = list(dict.fromkeys(one for case in cases for one in case.images))
    images = [
        {
            "series": _SERIES.dump_python(replace(one, sources=()), mode="json"),
            "paths": [source.path for source in one.sources],
            "members": [source.member for source in one.sources],
        }
        for one in series
    ]
    bare = [_CASE.dump_python(replace(case, images=()), mode="json") for case in cases]
    shown = [[series.index(one) for one in case.images] for case in cases]
    return packed({"images": images, "cases": bare, "shown": shown})


def decode_cases(content: bytes) -> list[Case]:
    document = unpacked(content)
    series = [
        replace(
            _SERIES.validate_python(one["series"]), sources=tuple(map(Source, one["paths"], one["members"]))
        )
        for one in document["images"]
    ]
    return [
        _CASE.validate_python({**case, "images": [series[place] for place in shown]})
        for case, shown in zip(document["cases"], document["shown"], strict=True)
    ]


def with_paths(document: Any, move: Callable[[str], str]) -> Any:
    """A stored document with every file's path moved."""
    if isinstance(document, list):
        nested = document and isinstance(document[0], dict | list)
        return [with_paths(part, move) for part in document] if nested else document
    if not isinstance(document, dict):
        return document
    moves: dict[str, Callable[[Any], Any]] = {"path": move, "paths": lambda paths: list(map(move, paths))}
    return {
        name: moves[name](part) if name in moves else with_paths(part, move)
        for name, part in document.items()
    }


@dataclass(frozen=True)
class ByHand:
    """What the user has chosen for one patient."""

    choices: Mapping[str, Choices] = field(default_factory=dict)
    """By case key."""
    plans: tuple[str, ...] = ()
    """The keys of the plans that there were to choose from."""
    lost: bool = False
    """A course was chosen, but one of its plans is no longer among the cases."""


def choices_document(choices: Choices) -> dict[str, Any]:
    """A course refers to its cases by their keys."""
    document = _CHOICES.dump_python(replace(choices, course=None), mode="json", exclude_defaults=True)
    if course := choices.course:
        parts = [[part.case.key, part.delivered_fractions, part.planned_fractions] for part in course.parts]
        document["course"] = {"parts": parts, "alpha_beta_gy": course.alpha_beta_gy}
    return document


def encode_by_hand(by_hand: ByHand) -> str:
    choices = {case: choices_document(each) for case, each in by_hand.choices.items()}
    return json.dumps({"choices": choices, "plans": by_hand.plans})


def decode_by_hand(text: str | None, cases: Sequence[Case]) -> ByHand:
    if text is None:
        return ByHand()
    stored, by_key = json.loads(text), {case.key: case for case in cases}
    choices, lost = {}, False
    for case, document in stored["choices"].items():
        course = document.pop("course", None)
        if course and not {case, *(part[0] for part in course["parts"])} <= by_key.keys():
            course, lost = None, True
        if course:
            parts = tuple(CoursePart(by_key[plan], *fractions) for plan, *fractions in course["parts"])
            course = Course(parts, course["alpha_beta_gy"])
        if case in by_key:
            choices[case] = replace(_CHOICES.validate_python(document), course=course)
    return ByHand(choices, tuple(stored["plans"]), lost)


def encode_curve(curve: Curve) -> bytes:
    """The mean, the maximum and the volume as doubles, then the knots as single-precision shares of those."""
    shares = np.array([curve.dose_gy / (curve.max_gy or 1), curve.cumulative_cc / curve.volume_cc], "<f4")
    return _CURVE_HEAD.pack(curve.mean_gy, curve.max_gy, curve.volume_cc) + shares.tobytes()


def decode_curve(content: bytes) -> Curve:
    mean_gy, max_gy, volume_cc = _CURVE_HEAD.unpack_from(content)
    dose, volume = np.frombuffer(content, "<f4", offset=_CURVE_HEAD.size).astype(float).reshape(2, -1)
    return Curve(dose * max_gy, volume * volume_cc, mean_gy)
