import json
from dataclasses import asdict

import numpy as np
import pytest
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

from desktop_app.engine.errors import InputError
from desktop_app.engine.study.model_file import load_model, save_model
from desktop_app.engine.workflows.monitor import monitor
from desktop_app.engine.workflows.updating import recalibrate, retrain, store_flag
from desktop_app.report.monitoring import monitoring_document, monitoring_rows
from tests.cohorts import write_table
from tests.monitoring import synthetic_table, trained_on


@pytest.fixture(scope="module")
def model():
    return trained_on(synthetic_table())


def rarer(rows, seed=1, **changes):
    return synthetic_table(rows, seed=seed, event=lambda y: y * (np.arange(rows) % 2), **changes)


def test_many_patients_set_the_level_and_the_slope(model):
    found = monitor(model, rarer(900))
    new, later = recalibrate(found), found.labelled
    odds = logit(model.risks(later.values))
    line = LogisticRegression(C=1e12, tol=1e-10).fit(odds, later.outcomes)
    assert new.risks(later.values)[:, 0] == pytest.approx(line.predict_proba(odds)[:, 1], abs=1e-4)
    assert found.flagged().flag and new.flag is None
    assert "level and slope" in new.updates[0] and "recalibration" in new.validation.method
    assert new.validation.estimates["observed_rate"].value == pytest.approx(later.event_rate)
    assert monitor(new, rarer(900, seed=2)).drifted is False


def test_few_patients_set_the_level_alone_and_widen_the_intervals(model):
    found = monitor(model, rarer(130))
    new, values = recalibrate(found), found.labelled.values
    assert new.risks(values).mean() == pytest.approx(found.labelled.event_rate, abs=1e-5)
    assert np.ptp(logit(new.risks(values)) - logit(model.risks(values))) < 1e-9
    widths = [np.diff(logit(each.intervals(values))).mean() for each in (model, new)]
    assert widths[1] > 1.1 * widths[0]


def test_recalibration_leaves_the_flag_on_predictors(model):
    flag = recalibrate(monitor(model, rarer(400, x1=lambda x: x + 1))).flag
    assert (flag.predictors, flag.performance) == (("x1",), False)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (rarer(40), "20 later patients with the outcome"),
        (synthetic_table(seed=1, event=None), "needs the outcomes"),
        (synthetic_table(), "learned from"),
        (rarer(300, x2=lambda x: x / 10), "coding of 'x2'"),
    ],
)
def test_recalibration_is_refused_where_it_would_mislead(model, table, cause):
    with pytest.raises(InputError, match=cause):
        recalibrate(monitor(model, table))


@pytest.mark.parametrize(
    "outcome", [{"column": "score"}, {"column": "grade"}, {"columns": ["event", "high"]}]
)
def test_every_kind_of_outcome_is_monitored_and_recalibrated(outcome, tmp_path):
    def table(seed, offset=0):
        score = synthetic_table(seed=seed).column("x0").numbers() + np.random.default_rng(9 + seed).normal(
            offset, 6, 300
        )
        return synthetic_table(
            seed=seed, score=score, grade=np.digitize(score, [46, 56]), high=1 * (score > 52)
        )

    model = trained_on(table(0), outcome=outcome)
    assert monitor(model, table(1)).drifted is False
    found = monitor(model, table(3, 5))
    assert found.slipped and len(monitoring_rows(found)) == 4 + 2 * len(model.fits)
    assert json.loads(json.dumps(monitoring_document(found), default=asdict, allow_nan=False))["performance"][
        "drifted"
    ]
    save_model(recalibrate(found), tmp_path / "new")
    assert monitor(load_model(tmp_path / "new"), table(2, 5)).drifted is False


def test_retraining_is_the_recipe_on_the_new_rows_and_keeps_measured_sigmas(tmp_path):
    repeats = write_table(tmp_path / "r.csv", {"id": np.repeat(np.arange(12), 2), "x1": [49, 51] * 12})
    save_model(
        trained_on(synthetic_table(), include="x0 > 30", drift={"repeats": str(repeats)}), tmp_path / "old"
    )
    table = rarer(400, year=2020 + np.arange(400) // 200)
    new = retrain(load_model(tmp_path / "old"), table, ("year > 2020",)).model
    direct = trained_on(table, include="year > 2020")
    assert new.risks(direct.cohort.values) == pytest.approx(direct.risks(direct.cohort.values))
    assert (len(new.updates), new.sigmas[1].value) == (1, pytest.approx(2**0.5))


def test_a_flag_is_stored_only_with_its_own_model(model, tmp_path):
    path, flagged = tmp_path / "model", monitor(model, rarer(900)).flagged()
    save_model(model, path)
    path.chmod(0o664)
    store_flag(flagged, path)
    assert (load_model(path).flag, path.stat().st_mode & 0o777) == (flagged.flag, 0o664)
    save_model(trained_on(synthetic_table(seed=5)), path)
    before = path.read_bytes()
    with pytest.raises(InputError, match="another model"):
        store_flag(flagged, path)
    assert path.read_bytes() == before
