"""From a table to each patient's outcome."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from desktop_app.engine.cohort.censoring import Floats, FollowUp
from desktop_app.engine.cohort.cohort import Cohort
from desktop_app.engine.cohort.column import Column, category_key
from desktop_app.engine.cohort.flow import Flow
from desktop_app.engine.cohort.outcome import Outcome, Task
from desktop_app.engine.cohort.predictors import Coded
from desktop_app.engine.cohort.rules import Rule, require_answers
from desktop_app.engine.cohort.timing import event_follow_up, peak_follow_up, years_of
from desktop_app.engine.errors import InputError
from desktop_app.engine.spelling import listed

FEWEST_PER_CLASS = 5
MOST_CLASSES = 10
NO_OUTCOME = "No outcome recorded"
CENSORED = "Censored before the horizon, and stood in for by weights"
YES_AND_NO = {("0", "1"), ("no", "yes"), ("false", "true"), ("n", "y")}


@dataclass(frozen=True, eq=False)
class Labels:
    task: Task
    names: tuple[str, ...]
    targets: Floats
    """(rows, names): 1 or 0, or the value of a continuous outcome."""
    weights: Floats

    def cohort(self, coded: Sequence[Coded] = (), patients: NDArray[np.intp] | None = None) -> Cohort:
        """By default each row is a patient of their own."""
        rows = len(self.targets)
        values = np.column_stack([np.empty((rows, 0)), *(column for _, column in coded)])
        patients = np.arange(rows) if patients is None else patients
        predictors = tuple(predictor for predictor, _ in coded)
        return Cohort(predictors, values, self.targets, self.weights, patients, self.task, self.names)


def task_of(outcome: Outcome, column: Column) -> Task:
    if outcome.kind or outcome.positive:
        return outcome.kind or "binary"
    keys = sorted({category_key(text) for text in column.texts() if text})
    if tuple(keys) in YES_AND_NO:
        return "binary"
    return "continuous" if column.kind == "number" and len(keys) > MOST_CLASSES else "multi-class"


def read_labels(outcome: Outcome, flow: Flow, date_column: str | None = None) -> Labels:
    """The outcomes of the rows that stay in `flow`."""
    if outcome.peak or outcome.horizon:
        follow_up = (peak_follow_up if outcome.peak else event_follow_up)(outcome, flow)
        return _weighted(outcome, follow_up, flow, date_column or outcome.start)
    columns = [flow.table.column(name) for name in outcome.columns or [outcome.column or ""]]
    task = "multi-label" if outcome.columns else task_of(outcome, columns[0])
    if task == "multi-class":
        return _classes(columns[0], flow)
    read = Column.numbers if task == "continuous" else lambda column: _events(outcome, column)
    targets = np.column_stack([read(column) for column in columns])
    targets = targets[flow.leave_out(np.isnan(targets).any(axis=1), NO_OUTCOME)]
    return Labels(task, outcome.columns or (str(outcome),), targets, np.ones(len(targets)))


def _events(outcome: Outcome, column: Column) -> Floats:
    if outcome.positive:
        return Rule.parse(outcome.positive).apply(column)
    keys = tuple(sorted({category_key(text) for text in column.texts() if text}))
    if keys not in YES_AND_NO:
        raise InputError(column.subject, f"Its values are {listed(keys)}.", "Say which are 'positive'.")
    return Rule("==", keys[1]).apply(column)


def _classes(column: Column, flow: Flow) -> Labels:
    if column.kind == "number":
        column.numbers()
    require_answers(column)
    classes = np.array(column.categories())
    classes = classes[flow.leave_out(classes == "", NO_OUTCOME)]
    counts = Counter(classes.tolist())
    names = sorted((name for name, count in counts.items() if count >= FEWEST_PER_CLASS), key=category_key)
    if not 2 <= len(names) <= MOST_CLASSES:
        raise InputError(
            column.subject,
            f"It has {len(names)} classes with at least {FEWEST_PER_CLASS} patients, and from 2 to "
            f"{MOST_CLASSES} are needed.",
            "Say which values are 'positive', or group them.",
        )
    rare = sorted(set(counts) - set(names))
    reason = (
        f"In a class of under {FEWEST_PER_CLASS} patients, which the model will never name: {listed(rare)}"
    )
    classes = classes[flow.leave_out(np.isin(classes, rare), reason)]
    return Labels("multi-class", tuple(names), (classes[:, None] == names) * 1.0, np.ones(len(classes)))


def _weighted(outcome: Outcome, follow_up: FollowUp, flow: Flow, date_column: str | None) -> Labels:
    treated = years_of(flow.table.column(date_column)) if date_column else None
    weights, positive = follow_up.weights(str(outcome), treated), follow_up.positive
    staying = flow.leave_out(np.isnan(weights), "Treated too recently to be followed to the horizon")
    weights, positive = weights[staying], positive[staying]
    staying = flow.leave_out(weights == 0, CENSORED)
    return Labels("binary", (str(outcome),), positive[staying, None].astype(float), weights[staying])
