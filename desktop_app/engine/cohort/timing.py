"""How long each patient was followed, and to what end: from times, dates or a series of visits."""

from collections import defaultdict

import numpy as np

from desktop_app.engine.cohort.censoring import Floats, FollowUp
from desktop_app.engine.cohort.column import Column
from desktop_app.engine.cohort.flow import Flow
from desktop_app.engine.cohort.outcome import Outcome
from desktop_app.engine.cohort.rules import Rule
from desktop_app.engine.cohort.table import Table
from desktop_app.engine.errors import InputError
from desktop_app.engine.spelling import key

DAYS_A_YEAR = 365.25


def _holds_dates(column: Column) -> bool:
    """Dates written as 20240131 look like numbers."""
    return column.kind != "number" or bool(np.nanmax(column.numbers(), initial=0) > 19000000)


def years_of(column: Column) -> Floats:
    """A column of dates or of calendar years, as years. NaN where missing."""
    if not _holds_dates(column):
        return column.numbers()
    days = column.dates()
    years = days.astype("datetime64[Y]")
    since = (days - years) / np.timedelta64(1, "D")
    return 1970 + years.astype(float) + since / DAYS_A_YEAR


def _times(outcome: Outcome, table: Table, name: str) -> Floats:
    column = table.column(name)
    if outcome.start:
        return (column.dates() - table.column(outcome.start).dates()) / np.timedelta64(1, "D") / DAYS_A_YEAR
    if _holds_dates(column) and column.kind != "text":
        raise InputError(column.subject, "It holds dates, and not times.", "Name the 'start' date as well.")
    return column.numbers()


def event_follow_up(outcome: Outcome, flow: Flow) -> FollowUp:
    assert outcome.column and outcome.positive and outcome.time and outcome.horizon
    table = flow.table
    events, times = (
        Rule.parse(outcome.positive).apply(table.column(outcome.column)),
        _times(outcome, table, outcome.time),
    )
    if outcome.event_time:
        times = np.where(events == 1, _times(outcome, table, outcome.event_time), times)
    competing = np.zeros(len(times), bool)
    if outcome.competing:
        competing = (
            Rule.parse(outcome.competing).apply(table.column(outcome.competing_column or outcome.column)) == 1
        )
    rows = np.flatnonzero(
        flow.leave_out(np.isnan(events) | np.isnan(times), "No outcome or no time recorded")
    )
    rows = rows[flow.leave_out(times[rows] < 0, "Follow-up ends before it starts")]
    return FollowUp(times[rows], events[rows] == 1, competing[rows] & (events[rows] == 0), outcome.horizon)


def peak_follow_up(outcome: Outcome, flow: Flow) -> FollowUp:
    """The event is the first positive visit in the window. Without one, follow-up ends at the last visit."""
    assert outcome.peak and outcome.positive
    peak, (opens, closes) = outcome.peak, outcome.peak.window
    rules = Rule.parse(outcome.positive), Rule.parse(peak.baseline or outcome.positive)
    if peak.visits:
        grades = [flow.table.column(name) for name in peak.visits]
        positive, toxic = (np.column_stack([rule.apply(column) for column in grades]) for rule in rules)
        times = np.broadcast_to(list(peak.visits.values()), positive.shape)
    else:
        times, positive, toxic = _long_visits(outcome, flow, rules)
    seen = ~np.isnan(positive) & ~np.isnan(times)
    within = seen & (times > 0) & (times >= opens) & (times <= closes)
    first = np.where(within & (positive == 1), times, np.inf).min(axis=1)
    last = np.where(seen, times, 0).max(axis=1, initial=0)
    rows = np.flatnonzero(
        flow.leave_out((seen & (times <= 0) & (toxic == 1)).any(axis=1), "Toxicity at baseline")
    )
    # Few visits in an unfinished window are a matter of censoring.
    sparse = (within.sum(axis=1) < peak.fewest_visits) & (last >= closes)
    rows = rows[flow.leave_out(sparse[rows], f"Fewer visits in the window than {peak.fewest_visits}")]
    events = np.isfinite(first[rows])
    return FollowUp(np.where(events, first[rows], last[rows]), events, np.zeros(len(rows), bool), closes)


def _long_visits(outcome: Outcome, flow: Flow, rules: tuple[Rule, Rule]) -> list[Floats]:
    """Times and each rule's result as (patients, visits). A patient's earliest row gives the predictors."""
    assert outcome.column and outcome.time
    if not flow.id_column:
        raise InputError(
            flow.table.name, "A table of visits needs a column of patient ids.", "Name it as 'id'."
        )
    times = _times(outcome, flow.table, outcome.time)
    columns = [times, *(rule.apply(flow.table.column(outcome.column)) for rule in rules)]
    visits, ids = defaultdict(list), flow.ids
    for row in np.argsort(times, kind="stable").tolist():
        visits[key(ids[row])].append(row)
    patients = sorted(visits.values())
    longest = max(map(len, patients))
    places = np.array([rows + [-1] * (longest - len(rows)) for rows in patients])
    flow.leave_out(
        ~np.isin(np.arange(len(ids)), places[:, 0]), "A later visit, counted with the patient's first"
    )
    return [np.append(column, np.nan)[places] for column in columns]
