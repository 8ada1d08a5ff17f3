import numpy as np
import pytest

from desktop_app.engine.drift.sigma import Box, Sigma
from desktop_app.engine.workflows.patients import Patient
from desktop_app.engine.workflows.predict import Forecaster
from desktop_app.engine.workflows.robustness import breaking_point, dissent, risk_swings
from desktop_app.report.drift_words import dissent_words
from tests.cohorts import every_world
from tests.recipes import synthetic_columns, trained

SIGMAS = {"x0": 2.0, "x1": 0.3}


@pytest.fixture(params=[{"C": 1}, {"kind": "svm", "C": 1, "gamma": 0.1}], ids=["logistic", "svm"])
def model(request, tmp_path):
    return trained(tmp_path, synthetic_columns(40, 2, strength=3), sigma=SIGMAS, learner=request.param)


def forecasts(model, count):
    rows = model.cohort.values[np.argsort(np.abs(model.fits[0].score(model.cohort.values) - model.cutoff()))]
    patients = [Patient("", dict(zip(SIGMAS, row, strict=True))) for row in rows[:count].tolist()]
    return [each.forecast for each in Forecaster(model).predict(patients)]


def test_refitted_worlds_agree_below_the_breaking_multiple_and_not_above(model):
    cohort, learner = model.cohort, model.fits[0].learner
    for forecast in forecasts(model, 16)[3::4]:
        multiple = breaking_point(model, forecast).multiple
        assert (multiple >= 1) == forecast.verdict.unanimous
        for scale, agree in ((0.97, True), (1.05, False)):
            sigmas = [scale * multiple * sigma for sigma in SIGMAS.values()]
            scores = np.hstack(
                every_world(learner, cohort.values, cohort.outcomes, sigmas, forecast.values[None])
            )
            assert (len(set((scores >= model.cutoff()).ravel())) == 1) == agree


def test_a_dissenting_world_is_one_in_clinical_units(model):
    nearest, *_, furthest = forecasts(model, 40)
    assert dissent(model, furthest) is None and dissent_words(model, furthest) == ""
    found = dissent(model, nearest)
    assert found.whole_cohort and (found.score >= model.cutoff()) != (nearest.verdict.score >= model.cutoff())
    changes = {shift.name: shift.change for shift in found.shifts}
    assert {name: abs(change) for name, change in changes.items()} == pytest.approx({"x0": 4, "x1": 0.6})
    moved = nearest.values - [changes[name] for name in SIGMAS]
    assert model.fits[0].score(moved[None]).item() == pytest.approx(found.score)
    assert f"x0 4 {'higher' if changes['x0'] > 0 else 'lower'}" in dissent_words(model, nearest)


def test_each_predictors_swing_is_its_own_drift_alone(model):
    (forecast,) = forecasts(model, 1)
    moves = Box.of([Sigma(sigma, "") for sigma in SIGMAS.values()]).moves
    expected = [
        np.abs(model.risks(forecast.values + np.array([move, -move])) - forecast.risk).max() for move in moves
    ]
    assert risk_swings(model, forecast) == pytest.approx(expected)
