from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from desktop_app.engine.cohort.table_file import read_table
from desktop_app.engine.errors import InputError
from desktop_app.engine.findings import Severity
from desktop_app.engine.workflows.monitor import monitor
from desktop_app.report.monitoring import monitoring_document, monitoring_rows, verdict_words
from tests.monitoring import LUNG, THYROID, synthetic_table, table_of, trained_on
from tests.recipes import synthetic_columns

STAGES = {"x3": ["I", "II", "III"] * 100, "x4": [1, 2] * 150}
TIMED = {"column": "event", "positive": "== 1", "time": "years", "horizon": 2}


@pytest.fixture(scope="module")
def model():
    return trained_on(synthetic_table(**STAGES))


def later(**changes):
    return synthetic_table(seed=1, **STAGES | changes)


def drifted(found):
    return [each.predictor.name for each in found.predictors if each.drifted]


def said(found):
    return " ".join(map(str, found.findings))


def followed(rows, seed, hazard=0.15, **more):
    """Risk rises with x0. Follow-up ends at random within three years."""
    columns, random = synthetic_columns(rows, 2, seed), np.random.default_rng(seed + 50)
    times = random.exponential(np.exp((50 - columns["x0"]) / 10) / hazard)
    ends = random.uniform(0, 3, rows)
    return table_of(columns | {"event": 1 * (times < ends), "years": np.minimum(times, ends)} | more)


def test_like_patients_raise_no_alarm(model):
    table = later()
    found = monitor(model, table)
    assert found.drifted is False and found.flagged() is model
    risks, outcomes = model.risks(found.labelled.values)[:, 0], table.column("event").numbers()
    after = found.labels[0].after
    assert (after.predicted, after.observed.value) == pytest.approx((risks.mean(), outcomes.mean()))
    assert after.discrimination.value == pytest.approx(roc_auc_score(outcomes, risks))


def test_a_shift_is_named_and_held_against_two_sigma(model):
    table = later(x1=lambda x: x + 1, event=None)
    found = monitor(model, table)
    assert drifted(found) == ["x1"] and found.labels == ()
    moved = table.column("x1").numbers().mean() - model.cohort.values[:, 1].mean()
    assert found.predictors[1].shift.move.value == pytest.approx(moved)
    assert (found.flagged().flag.predictors, found.flagged().flag.outgrown) == (("x1",), ("x1",))
    roomy = monitor(trained_on(synthetic_table(**STAGES), sigma={"x1": 1}), table)
    assert (roomy.predictors[1].drifted, roomy.predictors[1].outgrown) == (True, False)


@pytest.mark.parametrize(
    ("name", "change", "words"),
    [
        ("x0", lambda x: 100 * x, "about 100 times larger"),
        ("x0", lambda x: 1 * (x > 50), "never other than 0 or 1"),
        ("x0", lambda x: np.where(x > 50, "high", "low"), "but here it holds"),
        ("x3", [1, 2, 3] * 100, "but here it holds '1', '2', '3'"),
        (
            "x3",
            ["I", "ii", "III", "I", "II", "III", "I", "II", "III", "IV"] * 30,
            "never had 'IV', found in 30 rows",
        ),
        ("x4", [0, 1] * 150, "The cohort had '1', '2', but here it holds '0'"),
        ("x4", ["M", "F"] * 150, "but here it holds 'M', 'F'"),
    ],
)
def test_changes_of_coding_are_put_in_words(model, name, change, words):
    found = monitor(model, later(**{name: change}))
    assert drifted(found) == [name]
    assert words in said(found)
    assert f"'{name}'" in verdict_words(found) and len(monitoring_rows(found)) > 5


def test_one_patient_with_a_new_category_is_reported_without_alarm(model):
    found = monitor(model, later(x3=["IV", *STAGES["x3"][1:]]))
    assert found.drifted is False and found.labels[0].after.patients == 299
    assert monitoring_document(found)["predictors"][3]["new_categories"] == {"IV": 1}


@pytest.mark.parametrize("name", ["x1", "x3", "x4"])
def test_values_that_go_missing_are_drift(model, name):
    blank = "" if name == "x3" else np.nan
    assert drifted(monitor(model, later(**{name: None} | {name: [blank] * 300}))) == [name]


@pytest.mark.parametrize("change", [None, lambda x: [">50", *x[1:]]])
def test_a_predictor_that_cannot_be_read_withholds_the_all_clear(model, change):
    found = monitor(model, later(x1=change))
    assert (found.drifted, found.predictors[1].drifted, found.labels) == (None, None, ())
    assert [each.severity for each in found.findings].count(Severity.ERROR) == 1
    assert monitor(model, later(x1=change, x0=lambda x: x + 9)).drifted


@pytest.mark.parametrize(
    ("change", "miscalibrated", "weakened"),
    [
        (lambda y: y * (np.arange(300) % 2), True, False),
        (lambda y: y[::-1], False, True),
        (lambda y: 0 * y, True, False),
    ],
)
def test_outcomes_that_change_alone_are_drift(model, change, miscalibrated, weakened):
    found = monitor(model, later(event=change))
    assert (found.labels[0].miscalibrated, found.labels[0].weakened) == (miscalibrated, weakened)
    assert found.drifted and not drifted(found) and found.flagged().flag.performance


def test_censoring_is_weighted_as_kaplan_meier_would():
    model = trained_on(followed(1500, 0), outcome=TIMED)
    table = followed(1500, 1, year=2020 + np.arange(1500) % 2)
    found = monitor(model, table)
    times, events = (table.column(name).numbers() for name in ("years", "event"))

    def kaplan_meier(rows):
        return stats.ecdf(stats.CensoredData.right_censored(times[rows], events[rows] == 0)).cdf.evaluate(2)

    assert found.labels[0].after.observed.value == pytest.approx(kaplan_meier(slice(None)))
    assert found.labelled.outcomes.mean() > kaplan_meier(slice(None)) + 0.1
    assert found.drifted is False
    _, first, second = monitor(model, table, date_column="year").periods
    assert (first.name, second.name, second.patients) == ("2020", "2021", 750)
    assert second.scores[0].observed.value == pytest.approx(kaplan_meier(slice(1, None, 2)))
    assert monitor(model, followed(1500, 1, hazard=0.3)).labels[0].miscalibrated


def test_too_short_a_follow_up_withholds_performance_alone():
    found = monitor(trained_on(followed(400, 0), outcome=TIMED), followed(200, 1, years=np.full(200, 0.5)))
    assert found.labels == () and found.drifted is False
    assert "followed to the horizon" in said(found)


def test_the_cohorts_own_patients_do_not_dilute_later_ones(model):
    own, new = synthetic_table(**STAGES), later(x1=lambda x: x + 1, id=np.arange(300))
    both = replace(own, rows=[*own.rows, *new.rows[:100]], lines=range(400))
    found = monitor(model, both)
    apart = monitor(model, replace(new, rows=new.rows[:100], lines=range(100)))
    assert found.patients == 100 and "x1" in drifted(found)
    assert [each.p_value for each in found.predictors] == [each.p_value for each in apart.predictors]
    alone = monitor(model, own)
    assert alone.own_cohort and alone.drifted is False and "flatter" in said(alone)


def test_only_eligible_and_included_patients_count():
    model = trained_on(
        synthetic_table(site=["oral", "larynx", "skin"] * 100), eligibility="site == oral | larynx"
    )
    table = synthetic_table(seed=1, site=["oral", "skin"] * 150, year=np.arange(300) // 100 + 2020)
    assert monitor(model, table, ("year > 2020",)).patients == 100
    assert "does not say who they are" in said(monitor(model, synthetic_table(seed=1)))
    for rules, cause in (
        (("year",), "not a rule"),
        (("yaer > 2",), "Did you mean 'year'"),
        (("id == S0000",), "needs 10"),
    ):
        with pytest.raises(InputError, match=cause):
            monitor(model, table, rules)


def test_synthetic_patients_never_flag_a_real_model(model):
    found = monitor(model, later(x1=lambda x: x + 5, synthetic=["yes"] * 300))
    assert found.drifted and found.synthetic and found.flagged() is model


def test_lung_drifts_after_2006(reference_data):
    table = read_table(reference_data / "tables" / "lung_stage3.csv")
    found = monitor(trained_on(table, **LUNG, include="yearrt <= 2006"), table, ("yearrt > 2006",))
    assert found.drifted and "timing" in drifted(found) and "age" not in drifted(found)
    assert [period.name for period in found.periods] == ["Cohort", "2007", "2008", "2009", "2010", "2011"]


def test_the_other_hospital_codes_chemotherapy_differently(reference_data):
    own, other = (
        read_table(reference_data / "tables" / f"hypothyroidism_{name}.csv")
        for name in ("development", "external")
    )
    found = monitor(trained_on(own, **THYROID), other)
    assert "Concurrent" in drifted(found)
    assert [each.predictor.name for each in found.predictors if each.shift.recoding] == [
        "Induction",
        "Concurrent",
    ]
