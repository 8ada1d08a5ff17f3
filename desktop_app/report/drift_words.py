"""How firmly a call stands, in plain words."""

import math

import numpy as np

from desktop_app.engine.study.model import Model
from desktop_app.engine.workflows.explanation import drivers
from desktop_app.engine.workflows.predict import Forecast
from desktop_app.engine.workflows.robustness import MOST_MULTIPLE, Breaking, dissent, risk_swings
from desktop_app.report.spreadsheet import Cell
from desktop_app.report.wording import amount, noun

NAMED_SHIFTS = 3
MOST_DRIVERS = 8


def _figure(value: float) -> str:
    return np.format_float_positional(value, 3, unique=False, fractional=False, trim="-")


def dissent_words(model: Model, forecast: Forecast) -> str:
    """Nothing for a call that is unanimous, or never made."""
    found = dissent(model, forecast) if forecast.verdict.may_call else None
    if found is None:
        return ""
    named = found.shifts[:NAMED_SHIFTS]
    changes = [f"{s.name} {_figure(abs(s.change))} {'higher' if s.change > 0 else 'lower'}" for s in named]
    rest = f", and {len(found.shifts) - len(named)} smaller shifts" * (len(found.shifts) > len(named))
    if forecast.question.among_classes:
        result = "another class would lead"
    else:
        risk = float(model.fits[forecast.label].calibration.risk(np.array(found.score)))
        result = f"the {noun(model)} would be {amount(model, risk)}"
    whose = "the whole cohort" if found.whole_cohort else "one patient of the cohort"
    return f"A world that dissents: had {whose} been recorded with {', '.join(changes)}{rest}, {result}."


def breaking_words(found: Breaking) -> str:
    who = "The call is unanimous" if found.with_records else "The population worlds agree"
    if found.multiple is None:
        return f"{who} even at {MOST_MULTIPLE:g} × σ."
    digits = 2 if found.multiple < 1 else 1
    rounded = math.floor(found.multiple * 10**digits) / 10**digits
    if not rounded:
        return "The least drift splits the worlds."
    return f"{who} {'only ' * (rounded < 1)}up to {rounded:g} × σ."


def driver_rows(model: Model, forecast: Forecast, most: int = MOST_DRIVERS) -> list[list[Cell]]:
    """The header first. Risks change by percentage points, and values in the outcome's unit."""
    scale = 1 if model.cohort.continuous else 100
    each_swing = scale * risk_swings(model, forecast)
    swings = {name: float(each_swing[places].max()) for name, places in model.groups.items()}
    shape = ".3g" if model.cohort.continuous else ".1f"
    rows: list[list[Cell]] = [["Driver", "Effect", "Drift", "Cohort"]]
    for each in drivers(model, forecast.values, forecast.label, most):
        swing = f"±{swings[each.name]:{shape}}" if swings[each.name] else None
        rows.append([each.name, f"{scale * each.risk_change:+{shape}}", swing, each.standing])
    return rows


def driver_note(model: Model) -> str:
    unit = "the outcome's unit" if model.cohort.continuous else "percentage points of risk"
    return (
        f"In {unit}. Effect: against the same patient with the cohort's average in this predictor. "
        "Drift: the most that ±2σ in this predictor alone changes. Cohort: where the patient lies in it."
    )
