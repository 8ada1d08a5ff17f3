"""How one predictor differs between the cohort and later patients.

Values are coded. NaN is missing, and infinity is a category or text that the cohort never had.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from desktop_app.engine.cohort.predictors import Predictor
from desktop_app.engine.drift.monitor import differences
from desktop_app.engine.drift.sample import Sample
from desktop_app.engine.learning.held_out import Estimate
from desktop_app.engine.spelling import listed

MEAN, NEW, MISSING = "mean", "(new)", "(missing)"
SUSPICIOUS = 0.01
UNIT_TOLERANCE = 0.15
"""In powers of ten."""


class Check(StrEnum):
    LEVEL = "level"
    SPREAD = "spread"
    SHAPE = "shape"
    RANGE = "range"
    YES_NO = "yes or no"
    SHARES = "shares"
    NEW = "new values"
    MISSING = "missing"


@dataclass(frozen=True)
class Shift:
    p_value: float
    """Over all of the predictor's checks."""
    check: Check
    """The one that shows the change most clearly."""
    before: dict[str, Estimate]
    after: dict[str, Estimate]
    """As `summary` gives them."""
    move: Estimate | None
    """Of a number's mean."""
    unseen: Mapping[str, int]
    recoding: str
    """Why it seems to be recorded in another way, if it does."""


def _codes(predictor: Predictor) -> dict[str, float]:
    codes = range(len(predictor.levels)) if predictor.levels else (predictor.low, predictor.high)
    return dict(zip(predictor.choices(), codes, strict=False))


def _marks(predictor: Predictor, sample: Sample) -> dict[str, Sample]:
    values = sample.values
    marks = {name: values == code for name, code in _codes(predictor).items()}
    return {
        name: sample.of(mark)
        for name, mark in (marks | {NEW: np.isinf(values), MISSING: np.isnan(values)}).items()
    }


def summary(predictor: Predictor, sample: Sample) -> dict[str, Estimate]:
    """The share of each category, of new and of missing values; and a number's mean, if two have it."""
    found = {name: mark.share_estimate() for name, mark in _marks(predictor, sample).items()}
    known = sample.where(np.isfinite(sample.values))
    return found | ({MEAN: known.mean_estimate()} if known.size > 1 and not predictor.choices() else {})


def compare(predictor: Predictor, earlier: Sample, later: Sample, unseen: Mapping[str, int]) -> Shift:
    """Half of the false alarms go to the main check, of the level or the shares, and half to the rest."""
    marks = _marks(predictor, earlier), _marks(predictor, later)
    known = [each.where(np.isfinite(each.values)) for each in (earlier, later)]
    checks, move = dict[Check, float](), None
    if choices := predictor.choices():
        each = [differences.shares_differ(marks[0][name], marks[1][name]) for name in choices]
        checks[Check.SHARES] = min(each) * (len(each) if len(each) > 2 else 1)
    elif known[1].size > 1:
        checks = _number_checks(predictor, *known)
        step, half = known[1].mean - known[0].mean, 1.96 * math.hypot(known[0].error, known[1].error)
        move = Estimate(step, step - half, step + half)
    if unseen:
        checks[Check.NEW] = differences.more_often(marks[0][NEW], marks[1][NEW])
    if marks[0][MISSING].mean or marks[1][MISSING].mean:
        checks[Check.MISSING] = differences.shares_differ(marks[0][MISSING], marks[1][MISSING])
    main = (Check.LEVEL, Check.SHARES)
    others = sum(check not in main for check in checks)
    weighed = {check: p * (1 + bool(others) if check in main else 2 * others) for check, p in checks.items()}
    clearest = min(weighed, key=weighed.__getitem__, default=Check.LEVEL)
    return Shift(
        min(weighed.get(clearest, 1.0), 1.0),
        clearest,
        summary(predictor, earlier),
        summary(predictor, later),
        move,
        unseen,
        _recoding(predictor, known, checks, unseen),
    )


def _number_checks(predictor: Predictor, earlier: Sample, later: Sample) -> dict[Check, float]:
    ranks = differences.ranked(earlier, later)
    beyond = [
        differences.more_often(*(each.of(side * each.values > end) for each in (earlier, later)))
        for side, end in ((side, (side * earlier.values).max()) for side in (1, -1))
    ]
    checks = {
        Check.LEVEL: differences.means_differ(*ranks),
        Check.SPREAD: differences.means_differ(*(each.of((each.values - 0.5) ** 2) for each in ranks)),
        Check.SHAPE: differences.shapes_differ(earlier, later),
        Check.RANGE: 2 * min(beyond),
    }
    one = math.log(2) if predictor.log else 1.0
    given = [each.where(each.values != 0) for each in (earlier, later)]
    if len(given[1]) and np.allclose(given[1].values, one):
        checks[Check.YES_NO] = differences.more_often(
            *(each.of(np.isclose(each.values, one)) for each in given)
        )
    return checks


def _recoding(
    predictor: Predictor, known: list[Sample], checks: Mapping[Check, float], unseen: Mapping[str, int]
) -> str:
    span = f"{predictor.show(predictor.low)} to {predictor.show(predictor.high)}"
    if checks.get(Check.YES_NO, 1) < SUSPICIOUS:
        return f"It was an amount in the cohort, from {span}, but here it is never other than 0 or 1."
    if sum(unseen.values()) > len(known[1]) / (3 if predictor.two_valued else 1):
        was = listed(predictor.choices()) or f"numbers from {span}"
        return f"The cohort had {was}, but here it holds {listed(unseen, 3)}."
    if checks.get(Check.LEVEL, 1) < SUSPICIOUS:
        before, after = (predictor.uncoded(float(np.median(each.values))) for each in known)
        power = math.log10(after / before) if before * after > 0 else 0
        if round(power) and abs(power - round(power)) < UNIT_TOLERANCE:
            size = f"{10 ** abs(round(power)):,} times {'larger' if power > 0 else 'smaller'}"
            return f"Its values are about {size} than the cohort's, as if in another unit."
    return ""
