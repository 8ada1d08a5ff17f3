"""How firmly one call stands: the world that comes nearest to breaking it, and how much drift would."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from desktop_app.engine.drift.population import box_range, swings
from desktop_app.engine.drift.records import RecordWorlds
from desktop_app.engine.drift.sigma import Box
from desktop_app.engine.drift.worlds import World
from desktop_app.engine.learning.scorers import Floats
from desktop_app.engine.progress import SILENT, Progress
from desktop_app.engine.spatial.names import map_of
from desktop_app.engine.study.model import Model
from desktop_app.engine.workflows.predict import Forecast

MOST_MULTIPLE = 32.0
PRECISION = 0.01
"""Of the multiple, as a share of it."""


@dataclass(frozen=True)
class Shift:
    """What a world does to one predictor, in its own unit."""

    name: str
    change: float
    """To the cohort's recorded values. For a log predictor, at this patient's level; for a map, the mean."""


@dataclass(frozen=True)
class Dissent:
    whole_cohort: bool
    """Otherwise one record moved."""
    shifts: tuple[Shift, ...]
    """The most telling first."""
    score: float


@dataclass(frozen=True)
class Breaking:
    multiple: float | None
    """Of σ, past which the call is not unanimous. None if it still is at `MOST_MULTIPLE`."""
    with_records: bool
    """False where record worlds are too slow to refit at other multiples."""


def risk_swings(model: Model, forecast: Forecast) -> Floats:
    """For each predictor, how far its drift alone can move the risk either way."""
    moves, size = model.box.moves, model.box.size
    if not size:
        return np.zeros(len(forecast.values))
    risks = model.risks(forecast.values + np.vstack([moves, -moves]))[:, forecast.label]
    return np.abs(risks - forecast.risk).reshape(2, size).max(axis=0) @ (moves != 0)


def dissent(model: Model, forecast: Forecast) -> Dissent | None:
    """The world that disagrees most.

    A shift of the whole cohort comes first, as it is the easier to picture.
    """
    verdict = forecast.verdict
    positive = verdict.score >= verdict.cutoff
    for votes in (verdict.population, verdict.records):
        score = votes.low if positive else votes.high
        if votes.extremes and (score >= verdict.cutoff) != positive:
            world = votes.extremes[not positive]
            return Dissent(world.row is None, _shifts(model, forecast, world), score)
    return None


def _shifts(model: Model, forecast: Forecast, world: World) -> tuple[Shift, ...]:
    box, values = model.box, forecast.values
    move, weights = world.corner @ box.moves, swings(model.fits, box, values, forecast.question)
    order = np.argsort(-weights @ (box.moves != 0), kind="stable")
    changes = defaultdict(list)
    for place in order[move[order] != 0].tolist():
        predictor, value = model.cohort.predictors[place], float(values[place])
        change = predictor.uncoded(value + move[place]) - predictor.uncoded(value)
        changes[map_of(predictor.name) or predictor.name].append(change)
    return tuple(Shift(name, float(np.mean(each))) for name, each in changes.items())


def breaking_point(model: Model, forecast: Forecast, progress: Progress = SILENT) -> Breaking:
    """Found by bisection. Population worlds nearly always break first, so record worlds are asked last."""
    question, values, verdict = forecast.question, forecast.values, forecast.verdict

    def agree(low: float, high: float) -> bool:
        return (low >= question.cutoff) == (high >= question.cutoff) == (verdict.score >= question.cutoff)

    def population_holds(multiple: float) -> bool:
        progress.check()
        moves = multiple * model.box.moves
        return agree(*box_range(lambda at: question.ask(model.fits, values - at @ moves), len(moves)))

    def records_hold(multiple: float) -> bool:
        worlds = RecordWorlds(model.cohort, model.fits, Box(multiple * model.box.moves))
        (votes,) = worlds.votes(values[None], [question], progress, count=False)
        return agree(votes.low, votes.high)

    quick = RecordWorlds(model.cohort, model.fits, model.box).convex
    multiple = _last_that_holds(population_holds, MOST_MULTIPLE if verdict.unanimous else 1)
    if quick:
        multiple = _last_that_holds(records_hold, multiple)
    return Breaking(None if multiple == MOST_MULTIPLE else multiple, quick)


def _last_that_holds(holds: Callable[[float], bool], most: float) -> float:
    if not most or holds(most):
        return most
    low, high = 0.0, most
    while high - low > PRECISION * max(high, 0.1):
        middle = (low + high) / 2
        low, high = (middle, high) if holds(middle) else (low, middle)
    return low
