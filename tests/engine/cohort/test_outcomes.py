import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from desktop_app.engine.cohort.censoring import FollowUp
from desktop_app.engine.cohort.flow import Flow
from desktop_app.engine.cohort.labels import read_labels
from desktop_app.engine.cohort.outcome import Outcome
from desktop_app.engine.cohort.rules import Criterion, Rule
from desktop_app.engine.cohort.table_file import read_table
from desktop_app.engine.errors import InputError
from tests.cohorts import write_table
from tests.recipes import trained


def aalen_johansen(times, kinds, horizon):
    """Kind 1 is the event, 2 competes with it, and 0 is censored."""
    surviving, incidence = 1.0, 0.0
    for time in np.unique(times[times <= horizon]):
        at_risk, now = (times >= time).sum(), kinds[times == time]
        incidence += surviving * (now == 1).sum() / at_risk
        surviving *= 1 - (now > 0).sum() / at_risk
    return incidence


@given(st.integers(0, 1000), st.sampled_from([2, 3]))
def test_weighted_rate_equals_kaplan_meier_and_aalen_johansen(seed, kinds):
    random = np.random.default_rng(seed)
    times, ends = random.integers(1, 12, 150) * 1.0, random.integers(kinds, size=150)
    follow_up = FollowUp(times, ends == 1, ends == 2, 6)
    rate = np.average(follow_up.positive, weights=follow_up.weights("event"))
    assert rate == pytest.approx(aalen_johansen(times, ends, 6))


def test_mean_risk_survives_heavy_censoring(tmp_path):
    random = np.random.default_rng(0)
    dose = random.normal(size=3000)
    risks = 1 / (1 + np.exp(0.925 - 0.75 * dose))
    onset, leaving = random.exponential(-2 / np.log1p(-risks)), random.exponential(2, 3000)
    columns = {"x": dose, "years": np.minimum(onset, leaving), "event": (onset < leaving) * 1}
    model = trained(
        tmp_path, columns, outcome={"column": "event", "positive": "1", "time": "years", "horizon": 2}
    )
    assert risks.mean() == pytest.approx(0.3, abs=0.005)
    assert model.cohort.outcomes.mean() > 0.4
    assert model.risks(dose[:, None]).mean() == pytest.approx(0.3, abs=0.03)


def test_a_horizon_that_too_few_reach_is_refused():
    follow_up = FollowUp(np.arange(1.0, 101), np.arange(100) % 4 == 0, np.zeros(100, bool), 98)
    with pytest.raises(InputError, match="Only 3 of 100"):
        follow_up.weights("event")


def labelled(tmp_path, columns, **outcome):
    flow = Flow(read_table(write_table(tmp_path / "synthetic.csv", columns)), "id")
    labels = read_labels(Outcome(**outcome), flow)
    return dict(zip(flow.ids, labels.targets[:, 0].tolist(), strict=True)), flow


def test_an_event_by_a_horizon_from_two_dates(tmp_path):
    columns = {
        "id": ["early", "late", "well", "backwards"],
        "start": ["2020-01-15"] * 4,
        "end": ["2021-12-01", "2022-03-01", "2023-01-01", "2019-01-01"],
        "status": ["dead", "Dead", "alive", "dead"],
    }
    found, flow = labelled(
        tmp_path, columns, column="status", positive="dead", start="start", time="end", horizon=2
    )
    assert found == {"early": 1, "late": 0, "well": 0}
    assert list(flow.left_out.values()) == [["backwards"]]


# Grades at 0, 3, 6, 12 and 24 months.
VISITS = {
    "peaks": [0, 0, 1, 3, 0],
    "acute only": [0, 3, 1, 1, 1],
    "at baseline": [2, 2, 2, 2, 2],
    "one visit": [0, 0, "", "", 0],
    "unfinished": [0, 0, 0, 0, ""],
    "unfinished with event": [0, 0, 2, "", ""],
} | {f"well {at}": [0] * 5 for at in range(12)}
MONTHS = [0, 3, 6, 12, 24]


@pytest.mark.parametrize("layout", ["wide", "long"])
def test_peak_grade_over_a_window(tmp_path, layout):
    peak, keys = {"window": [6, 24], "fewest_visits": 2}, {}
    if layout == "wide":
        columns = {"id": VISITS, **{f"m{m}": row for m, *row in zip(MONTHS, *VISITS.values(), strict=True)}}
        peak["visits"] = {f"m{month}": month for month in MONTHS}
    else:
        rows = [(id_, *visit) for id_, own in VISITS.items() for visit in zip(MONTHS, own, strict=True)]
        columns = dict(zip(["id", "month", "grade"], zip(*rows[::-1], strict=True), strict=True))
        keys = {"column": "grade", "time": "month"}
    found, flow = labelled(tmp_path, columns, positive=">= 2", peak=peak, **keys)
    assert {id_ for id_, event in found.items() if event} == {"peaks", "unfinished with event"}
    assert set(VISITS) - set(found) == {"at baseline", "one visit", "unfinished"}
    assert next(ids for reason, ids in flow.left_out.items() if "Censored" in reason) == ["unfinished"]


@pytest.mark.parametrize(
    ("text", "value", "holds"),
    [
        ("age ≥ 18", 18.0, True),
        ("age=>18.5", "18", False),
        ("site = Oral | larynx", " LARYNX", True),
        ("site <> oral", "oral", False),
        ("size == <=20", "<=20", True),
        ("'a>b' < 2", "", None),
        ("start < 2010-01-01", "2009-12-31", True),
        ("start >= 2010-01-01", "31/12/2009", False),
        ("start >= 2010-01-01", "01/02/2010", None),
        ("x == __import__('os')", "1", False),
    ],
)
def test_rules(text, value, holds):
    assert Criterion.parse(text).rule.holds(value) is holds


def test_only_numbers_and_dates_are_ordered():
    with pytest.raises(ValueError, match="not a rule"):
        Rule.parse("> T2")
