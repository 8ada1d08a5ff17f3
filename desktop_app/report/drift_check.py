"""The validation of the drift test in sentences and a table, for the window and the report alike."""

from collections.abc import Sequence

from desktop_app.engine.drift.check import DriftCheck, Level
from desktop_app.engine.drift.strategy import Strategy
from desktop_app.engine.learning.held_out import Estimate
from desktop_app.engine.spelling import counted, percent
from desktop_app.engine.study.model import Model
from desktop_app.report.model_tables import Rows
from desktop_app.report.wording import amount

NEAREST = "Nearest set aside"


def drift_check_of(model: Model, label: int = 0) -> DriftCheck | None:
    return model.drift_checks[label * (model.cohort.task == "multi-label")] if model.drift_checks else None


def share_words(share: Estimate | None) -> str:
    if share is None:
        return "–"
    return f"{percent(share.value, 0)} ({100 * share.low:.0f} to {100 * share.high:.0f})"


def _rival_words(level: Level, linear: bool) -> str:
    if not (level.excess and level.wrong_if_far and level.wrong_if_split):
        return ""
    rival = f"Setting aside as many nearest the threshold leaves {percent(level.wrong_if_far.value, 0)} wrong"
    if level.excess.high < 0:
        return f"{rival}, so the drift test does better."
    if level.excess.low > 0:
        return f"{rival}, which is better than the drift test."
    if linear and abs(level.excess.value) < 0.005:
        return f"{rival}: in a linear model they are the same patients, and σ says how near is too near."
    return f"{rival}, which is not clearly different."


def drift_check_words(model: Model, label: int = 0) -> str:
    """Empty if the drift test was not validated."""
    if not (check := drift_check_of(model, label)):
        return ""
    level = check.stated
    cautious = level.strategies[Strategy.CAUTIOUS]
    errors = [
        f"{percent(wrong.value, 0)} of the {name}"
        for name, wrong in (("unanimous", cautious.wrong), ("undecided", level.wrong_if_split))
        if wrong
    ]
    sentences = [
        f"At the stated σ, {percent(cautious.undecided.value, 0)} of "
        f"{counted(check.patients, 'held-out patient')} were undecided.",
        f"The model's call was wrong for {' and '.join(errors)}.",
        _rival_words(level, check.linear),
    ]
    if not (check.with_records and check.linear):
        worlds = "Both families of worlds were" if check.with_records else "Only the population worlds were"
        sentences.append(f"{worlds} searched, and briefly, so predictions may be undecided more often.")
    if check.threshold is not None and check.threshold != model.threshold(label):
        sentences.append(f"These figures are for an earlier threshold, {amount(model, check.threshold)}.")
    if any(sigma.trend for sigma in model.sigmas):
        sentences.append("σ grows with the model's age, and is here that of the day it was validated.")
    return " ".join(filter(None, sentences))


def drift_check_rows(check: DriftCheck, multiples: Sequence[float] = ()) -> Rows:
    """Header first. Shares have their 95% intervals."""
    rows: Rows = [("σ ×", "Strategy", "Undecided", "Wrong calls", "Harm missed")]
    for level in check.levels[1:]:
        if multiples and level.multiple not in multiples:
            continue
        multiple, aside = f"{level.multiple:g}", level.strategies[Strategy.CAUTIOUS].undecided
        rows += [
            (multiple, strategy.capitalize(), *map(share_words, (calls.undecided, calls.wrong, calls.missed)))
            for strategy, calls in level.strategies.items()
        ]
        rows.append((multiple, NEAREST, *map(share_words, (aside, level.wrong_if_far, None))))
    return rows
