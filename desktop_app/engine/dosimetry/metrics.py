"""DVH metrics in the form of AAPM TG-263, such as `D95%[Gy]` and `V65Gy[%] EQD2(3)`."""

import re
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from desktop_app.engine.dosimetry.dvh import SAME_DOSE, Curve, Dvh
from desktop_app.engine.dosimetry.radiobiology import Basis, Scale
from desktop_app.engine.errors import InputError
from desktop_app.engine.findings import Finding, info, warning

AGREEMENT = 0.01
"""How near the two readings of a structure that leaves the grid must be, of the peak dose or the volume."""
MAX_LETTERS = 80


class Kind(StrEnum):
    MEAN = "Mean"
    MIN = "Min"
    MAX = "Max"
    D = "D"
    DC = "DC"
    V = "V"
    CV = "CV"
    GEUD = "gEUD"
    VOLUME = "Volume"
    HI = "HI"
    CI = "CI"
    CN = "CN"


_DOSE, _VOLUME, _NONE = ("Gy", "cGy", "%"), ("%", "cc"), ("",)
_UNITS = {
    Kind.MEAN: (_NONE, _DOSE),
    Kind.MIN: (_NONE, _DOSE),
    Kind.MAX: (_NONE, _DOSE),
    Kind.D: (_VOLUME, _DOSE),
    Kind.DC: (_VOLUME, _DOSE),
    Kind.V: (_DOSE, _VOLUME),
    Kind.CV: (_DOSE, _VOLUME),
    Kind.GEUD: (_NONE, _DOSE),
    Kind.VOLUME: (_NONE, ("cc",)),
    Kind.HI: (_NONE, _NONE),
    Kind.CI: (_DOSE, _NONE),
    Kind.CN: (_DOSE, _NONE),
}
"""The units that each kind takes for its level, and for its result."""
_SPELLING = {str(word).lower(): word for word in (*Kind, *Scale, *_DOSE, *_VOLUME, "")}
_NUMBER = r"(?:\d+(?:\.\d*)?|\.\d+)"
_FORM = re.compile(
    rf"(?P<kind>{'|'.join(Kind)}) ?"
    rf"(?:(?P<level>{_NUMBER}) ?(?P<level_unit>c?gy|cc|%)|\( ?(?:a ?= ?)?(?P<a>-?{_NUMBER}) ?\))? ?"
    r"(?:\[ ?(?P<unit>c?gy|cc|%) ?\])? ?"
    rf"(?:(?P<scale>eqd2|bed) ?\( ?(?P<alpha_beta>{_NUMBER}) ?(?:gy ?)?\)|(?P<per_fraction>per ?fraction))?",
    re.IGNORECASE | re.ASCII,
)
_EXAMPLES = "Write it like Mean[Gy], D95%[Gy], D0.03cc[Gy], V20Gy[%], gEUD(8)[Gy] or V65Gy[%] EQD2(3)."


@dataclass(frozen=True)
class Metric:
    kind: Kind
    unit: str
    """Of the result: Gy, cGy, cc, % or, for an index, nothing."""
    level: float = 0.0
    """The x of Dx or Vx, or the a of gEUD."""
    level_unit: str = ""
    basis: Basis | None = None

    def __str__(self) -> str:
        number = np.format_float_positional(self.level, trim="-")
        level = (
            f"({number})" if self.kind == Kind.GEUD else f"{number}{self.level_unit}" * bool(self.level_unit)
        )
        return (
            f"{self.kind}{level}" + f"[{self.unit}]" * bool(self.unit) + f" {self.basis}" * bool(self.basis)
        )

    @property
    def is_conformity(self) -> bool:
        return self.kind in (Kind.CI, Kind.CN)


@dataclass(frozen=True)
class Reading:
    value: float | None
    findings: tuple[Finding, ...] = ()


def parse_metric(text: str) -> Metric:
    """Case and spaces are free. Raises `InputError` if it is no metric."""
    tidy = " ".join(text.split())
    form = _FORM.fullmatch(tidy) if len(tidy) <= MAX_LETTERS else None
    if not form:
        raise InputError(text, "This is not a DVH metric.", _EXAMPLES)
    kind = Kind(_SPELLING[form["kind"].lower()])
    level_unit, unit = (_SPELLING[(form[part] or "").lower()] for part in ("level_unit", "unit"))
    if (
        level_unit not in _UNITS[kind][0]
        or unit not in _UNITS[kind][1]
        or bool(form["a"]) != (kind == Kind.GEUD)
    ):
        raise InputError(text, f"The level or the unit does not fit a {kind} metric.", _EXAMPLES)
    level = float(form["level"] or form["a"] or 0)
    if kind in (Kind.D, Kind.DC) and level_unit == "%" and level > 100:
        raise InputError(text, f"A share of the volume is at most 100%, not {level:g}%.")
    if kind == Kind.GEUD and level == 0:
        raise InputError(text, "The a of a gEUD cannot be 0.")
    basis = Basis(Scale.PER_FRACTION) if form["per_fraction"] else None
    if form["scale"]:
        basis = Basis(Scale(form["scale"].upper()), float(form["alpha_beta"]))
        if basis.alpha_beta_gy == 0:
            raise InputError(text, "α/β must be above 0 Gy.")
    return Metric(kind, unit, level, level_unit, basis)


def split_predictor(name: str) -> tuple[str, Metric] | None:
    """The structure and metric of a name like `Rectum V65Gy[%] EQD2(3)`. None for any other name."""
    name = name.strip()
    for space in reversed(list(re.finditer(r"\s+", name))[-MAX_LETTERS:]):
        try:
            return name[: space.start()], parse_metric(name[space.end() :])
        except InputError:
            continue
    return None


def default_metrics(basis: Basis | None = None) -> tuple[Metric, ...]:
    texts = "Mean[Gy]", "Min[Gy]", "Max[Gy]", "D98%[Gy]", "D95%[Gy]", "D50%[Gy]", "D2%[Gy]"
    return tuple(replace(parse_metric(text), basis=basis) for text in texts)


def evaluate(metric: Metric, dvh: Dvh) -> Reading:
    """The metric's value, or None with a finding that says why."""
    if metric.kind == Kind.VOLUME:
        return Reading(dvh.curve.volume_cc)
    try:
        dvh = dvh.in_basis(metric.basis)
        value = _value(metric, dvh, dvh.curve)
        if dvh.upper is None:
            return Reading(value)
        other = _value(metric, dvh, dvh.upper)
    except InputError as problem:
        found = problem.finding
        return Reading(None, (warning(f"{dvh.structure} {metric}", found.cause, found.remedy),))
    subject = f"{dvh.structure} {metric}"
    span = f"{min(value, other):.4g} to {max(value, other):.4g} {metric.unit}".rstrip()
    cause = f"The structure leaves the dose grid, so the value could be from {span}."
    if abs(value - other) <= AGREEMENT * _full_scale(metric, dvh):
        return Reading(value, (info(subject, f"{cause} It is given with the outside at 0 Gy."),))
    remedy = "Export the dose on a larger grid, or choose to count the outside as 0 Gy."
    return Reading(None, (warning(subject, cause, remedy),))


def _unit_gy(unit: str, dvh: Dvh) -> float:
    if unit != "%":
        return 1.0 if unit == "Gy" else 0.01
    if not dvh.prescription_gy:
        raise InputError(dvh.structure, "The prescription is not known.", "Give it, or use Gy.")
    return dvh.prescription_gy / 100


def _unit_cc(unit: str, dvh: Dvh) -> float:
    return dvh.curve.volume_cc / 100 if unit == "%" else 1.0


def _full_scale(metric: Metric, dvh: Dvh) -> float:
    if not metric.unit:
        return 1.0
    if metric.kind in (Kind.V, Kind.CV):
        return dvh.curve.volume_cc / _unit_cc(metric.unit, dvh)
    return dvh.peak_gy / _unit_gy(metric.unit, dvh)


def _value(metric: Metric, dvh: Dvh, curve: Curve) -> float:
    if metric.kind == Kind.HI:
        near_max, median, near_min = (curve.dose_at(share * curve.volume_cc) for share in (0.02, 0.5, 0.98))
        if median == 0:
            raise InputError(dvh.structure, "The median dose is 0 Gy, so there is no homogeneity index.")
        return (near_max - near_min) / median
    if _UNITS[metric.kind][0] is not _DOSE:
        return _dose_gy(metric, dvh, curve) / _unit_gy(metric.unit, dvh)
    level_gy = metric.level * _unit_gy(metric.level_unit, dvh)
    covered_cc = float(curve.volume_at(level_gy))
    if not metric.is_conformity:
        volume_cc = covered_cc if metric.kind == Kind.V else curve.volume_cc - covered_cc
        return volume_cc / curve.volume_cc * 100 if metric.unit == "%" else volume_cc
    if dvh.irradiated is None:
        raise InputError(dvh.structure, "This DVH was made without the whole dose grid's curve.")
    if level_gy * (1 - SAME_DOSE) <= dvh.border_gy:
        raise InputError(dvh.structure, f"The {level_gy:.4g} Gy isodose leaves the dose grid.")
    isodose_cc = max(float(dvh.irradiated.volume_at(level_gy)), covered_cc)
    if metric.kind == Kind.CI:
        return isodose_cc / curve.volume_cc
    return covered_cc**2 / (curve.volume_cc * isodose_cc) if covered_cc else 0.0


def _dose_gy(metric: Metric, dvh: Dvh, curve: Curve) -> float:
    match metric.kind:
        case Kind.MEAN:
            return curve.mean_gy
        case Kind.MIN:
            return curve.min_gy
        case Kind.MAX:
            return curve.max_gy
        case Kind.GEUD:
            return curve.geud_gy(metric.level)
    share = metric.level / (100 if metric.level_unit == "%" else curve.volume_cc)
    if share > 1 + 1e-9:
        raise InputError(
            dvh.structure,
            f"The structure holds {curve.volume_cc:.4g} cc, which is less than {metric.level:g} cc.",
        )
    return curve.dose_at((share if metric.kind == Kind.D else 1 - share) * curve.volume_cc)
