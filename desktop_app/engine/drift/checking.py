"""Putting the drift test itself to the test, on each fold's held-out patients."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from desktop_app.engine.drift.check import Calls, DriftCheck, Level
from desktop_app.engine.drift.question import Question
from desktop_app.engine.drift.records import RecordWorlds
from desktop_app.engine.drift.sample import Mask, Sample
from desktop_app.engine.drift.sigma import Box, random_corners
from desktop_app.engine.drift.strategy import Call, Strategy
from desktop_app.engine.drift.verdict import Verdict
from desktop_app.engine.drift.votes import Votes
from desktop_app.engine.learning.fitting import Fit, risks_of
from desktop_app.engine.learning.held_out import Estimate
from desktop_app.engine.learning.learners.linear import Logistic
from desktop_app.engine.learning.scorers import Floats, LinearScorer
from desktop_app.engine.learning.validation import Trial
from desktop_app.engine.progress import SILENT, Progress

MULTIPLES = (0.0, 0.5, 1.0, 2.0, 4.0)
MOST_ROWS = 2000
CORNERS = 16
RECORD_WORLDS = 127
"""Besides those that pull hardest on each patient. An odd number, so that the vote has no tie."""
NEAREST = 3
SIGNS = {Call.POSITIVE: 1, Call.NEGATIVE: -1, Call.UNDECIDED: 0}


@dataclass(frozen=True, eq=False)
class _Asked:
    """One fold's held-out patients. A call or a truth is 1 for positive and -1 for negative."""

    trial: Trial
    questions: list[Question]
    truths: Floats
    box: Box

    def leads(self, values: Floats) -> Floats:
        """How far above the cutoff (rows, points, predictors) score, as (rows, points)."""
        leads = np.empty(values.shape[:2])
        for question in set(self.questions):
            rows = np.array([each == question for each in self.questions])
            for point in range(values.shape[1]):
                leads[rows, point] = question.ask(self.trial.fits, values[rows, point]) - question.cutoff
        return leads


def check_drift_test(
    trials: Sequence[Trial],
    box: Box,
    label: int,
    threshold: float | None,
    harmful: bool,
    progress: Progress = SILENT,
) -> DriftCheck | None:
    """`threshold` is None among classes.

    Patients whom a prediction would refuse for a missing value are left out.
    """
    folds = [_ask(trial, box, label, threshold, MOST_ROWS // len(trials)) for trial in trials]
    folds = [fold for fold in folds if fold.questions]
    if not any(fold.box.size for fold in folds):
        return None
    fits = [fit for fold in folds for fit in fold.trial.fits]
    linear = threshold is not None and all(isinstance(fit.scorer, LinearScorer) for fit in fits)
    with_records = all(map(_refits_quickly, fits))
    everyone = Sample(
        np.concatenate([fold.truths for fold in folds]),
        np.concatenate([fold.trial.unseen.weights for fold in folds]),
        np.concatenate([fold.trial.unseen.patients for fold in folds]),
    )
    harm = None if threshold is None else 1 if harmful else -1
    levels = []
    for multiple in progress.over(MULTIPLES, "testing the drift test"):
        calls = [_calls(fold, multiple, harmful, linear, with_records, progress) for fold in folds]
        levels.append(_level(multiple, everyone, np.hstack(calls), harm))
    return DriftCheck(len(np.unique(everyone.patients)), threshold, with_records, linear, tuple(levels))


def _refits_quickly(fit: Fit) -> bool:
    return isinstance(fit.learner, Logistic) and fit.learner.penalty == "ridge"


def _ask(trial: Trial, box: Box, label: int, threshold: float | None, most: int) -> _Asked:
    used = np.unique(np.concatenate([fit.preparation.owners for fit in trial.fits]))
    whole = np.flatnonzero(~np.isnan(trial.unseen.values[:, used]).any(axis=1))
    unseen = trial.unseen.rows(np.random.default_rng(0).permutation(whole)[:most])
    if threshold is None:
        likeliest = risks_of(trial.fits, unseen, unseen.values).argmax(axis=1) if len(unseen) else whole
        questions = [Question(each, among_classes=True) for each in likeliest.tolist()]
        positive = unseen.targets.argmax(axis=1) == likeliest
    else:
        questions = [Question(label, trial.fits[label].calibration.cutoff(threshold))] * len(unseen)
        positive = unseen.targets[:, label] >= (threshold if unseen.continuous else 1)
    own = Box(box.moves[box.moves[:, used].any(axis=1)])
    return _Asked(replace(trial, unseen=unseen), questions, 2.0 * positive - 1, own)


def _population_splits(fold: _Asked, box: Box, linear: bool, positive: Mask) -> Mask:
    """Whether the other call is made at the two corners along the slope, which bound a linear model.

    Other models are also tried along each axis, and at some corners and points inside.
    """
    values = fold.trial.unseen.values[:, None]
    along = fold.leads(values + np.vstack([box.moves, -box.moves]))
    steepest = (np.where(along[:, : box.size] < along[:, box.size :], -1, 1) @ box.moves)[:, None]
    tried = [along, fold.leads(values + steepest * np.array([[1], [-1]]))]
    if not linear:
        random = np.random.default_rng(0)
        points = np.vstack([random_corners(box.size, CORNERS, random), random.uniform(-1, 1, (8, box.size))])
        tried.append(fold.leads(values + points @ box.moves))
    return ((np.hstack(tried) >= 0) != positive[:, None]).any(axis=1)


def _record_votes(
    fold: _Asked, box: Box, leads: Floats, splits: Mask, progress: Progress
) -> dict[int, Votes]:
    """For the patients whose call they may change: outwards from the threshold, until a batch has none.

    Where the population worlds split it is their majority that matters, and elsewhere any dissent.
    """
    trial, found = fold.trial, dict[int, Votes]()
    worlds, quiet = RecordWorlds(trial.training, trial.fits, box), Progress(cancelled=progress.cancelled)
    nearest = np.argsort(np.abs(leads), kind="stable")
    queues, size = [nearest[splits[nearest]].tolist(), nearest[~splits[nearest]].tolist()], NEAREST

    def changes(row: int) -> bool:
        votes = found[row]
        if splits[row]:
            return bool((votes.share > 0.5) != (leads[row] >= 0))
        return votes.low < fold.questions[row].cutoff <= votes.high

    while batch := [row for queue in queues for row in queue[:size]]:
        asked = [fold.questions[row] for row in batch]
        votes = worlds.votes(trial.unseen.values[batch], asked, quiet, count=False, sample=RECORD_WORLDS)
        found.update(zip(batch, votes, strict=True))
        queues, size = [queue[size:] for queue in queues if any(map(changes, queue[:size]))], 2 * size
    return found


def _calls(
    fold: _Asked, multiple: float, harmful: bool, linear: bool, with_records: bool, progress: Progress
) -> Floats:
    """Rows of calls: the model's own, its own away from the threshold, and then each strategy's."""
    leads = fold.leads(fold.trial.unseen.values[:, None])[:, 0]
    calls = np.tile(np.where(leads >= 0, 1.0, -1.0), (2 + len(Strategy), 1))
    if not (multiple and fold.box.size):
        return calls
    box, nearest = Box(multiple * fold.box.moves), np.argsort(np.abs(leads), kind="stable")
    splits = _population_splits(fold, box, linear, leads >= 0)
    records = _record_votes(fold, box, leads, splits, progress) if with_records else {}
    for row in {*np.flatnonzero(splits).tolist(), *records}:
        question = fold.questions[row]
        score = float(leads[row]) + question.cutoff
        alone = Votes(1, 1, int(leads[row] >= 0), "sampled", score, score, leads[:0])
        population = replace(alone, low=-np.inf, high=np.inf) if splits[row] else alone
        verdict = Verdict(
            score, question.cutoff, records.get(row, alone), population, harmful, True, question.among_classes
        )
        calls[2:, row] = [SIGNS[verdict.call(strategy)] for strategy in Strategy]
    calls[1, nearest[: (calls[2 + list(Strategy).index(Strategy.CAUTIOUS)] == 0).sum()]] = 0
    return calls


def _level(multiple: float, truths: Sample, calls: Floats, harm: int | None) -> Level:
    own, far, *others = calls
    made = dict(zip(Strategy, others, strict=True))

    def share(marked: Mask, among: Mask) -> Estimate | None:
        return truths.of(marked).where(among).share_estimate() if among.any() else None

    strategies = {
        strategy: Calls(
            truths.of(each == 0).share_estimate(),
            share(each != truths.values, each != 0),
            share(each == -harm, truths.values == harm) if harm else None,
        )
        for strategy, each in made.items()
    }
    wrong, unanimous, excess = own != truths.values, made[Strategy.CAUTIOUS] != 0, None
    if unanimous.any():
        errors = [truths.of(wrong).where(kept).mean for kept in (unanimous, far != 0)]
        pulls = [
            kept * (wrong - error) / truths.of(kept).mean
            for kept, error in zip((unanimous, far != 0), errors, strict=True)
        ]
        gap, half = errors[0] - errors[1], 1.96 * truths.of(pulls[0] - pulls[1]).error
        excess = Estimate(gap, gap - half, gap + half)
    return Level(multiple, strategies, share(wrong, ~unanimous), share(wrong, far != 0), excess)
