from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from desktop_app.engine.dicom.write import save
from desktop_app.engine.drift.evidence import fit_trend, repeatability
from desktop_app.engine.drift.sigma import year_of
from desktop_app.engine.errors import InputError
from desktop_app.engine.study.model_file import load_model, save_model
from tests.cohorts import write_table
from tests.engine.dicom.phantoms import GRADIENT, PATIENT, centred_grid, ramp, trio
from tests.monitoring import synthetic_table, trained_on
from tests.recipes import synthetic_columns, trained

YEARS = 2010 + np.arange(120) % 10


def said(model):
    return " ".join(map(str, model.findings))


def repeats_file(folder, **columns):
    return str(write_table(folder / "repeats.csv", {"id": np.repeat(np.arange(12), 2), **columns}))


@given(st.integers(0, 10**6))
def test_repeatability_is_the_residual_of_an_analysis_of_variance(seed):
    random = np.random.default_rng(seed)
    patients, values = random.integers(8, size=30), random.normal(size=30)
    design = np.eye(8)[patients]
    residuals = values - design @ np.linalg.lstsq(design, values)[0]
    freedom = 30 - len(set(patients))
    found = repeatability(np.append(values, np.nan), np.append(patients, 0))
    assert found == pytest.approx((np.sqrt(residuals @ residuals / freedom), freedom))


def test_a_trend_is_the_least_squares_line():
    random = np.random.default_rng(0)
    years = random.uniform(2000, 2010, 4000)
    values = 0.5 * years + random.normal(size=4000)
    line, trend = stats.linregress(years, values), fit_trend(values, years, np.arange(4000))
    assert trend.slope == pytest.approx(line.slope)
    assert trend.error == pytest.approx(line.stderr, rel=0.05)
    twice = fit_trend(np.tile(values, 2), np.tile(years, 2), np.tile(np.arange(4000), 2))
    assert twice.error == pytest.approx(trend.error)


def test_each_sigma_has_its_source(tmp_path):
    pairs = np.tile([49.0, 51.0], 12)
    repeats = repeats_file(tmp_path, x0=pairs, X1=pairs, x2=np.repeat(np.arange(12) + 45.1, 2), x3=pairs)
    table = synthetic_table(120, 4, x4=np.arange(120) % 2)
    model = trained_on(table, sigma={"x0": 0.5}, log=["x3"], drift={"repeats": repeats})
    assert [sigma.source for sigma in model.sigmas] == [
        "typed", "repeat measurements", "assumed", "repeat measurements", "does not drift",
    ]  # fmt: skip
    expected = [0.5, 2**0.5, 0.1 * table.column("x2").numbers().std(), np.log(52 / 50) / 2**0.5, 0]
    assert [sigma.value for sigma in model.sigmas] == pytest.approx(expected)
    assert "x0: Its typed σ is used, and not the 1.41" in said(model)


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"other": np.arange(24)}, "no column for a predictor that drifts"),
        ({"x0": np.arange(24) + 5000}, "Give it in the cohort's unit"),
        ({"x0": np.arange(24) + 40, "id": np.arange(24)}, "No patient has two different values"),
        ({"x0": [*range(40, 63), "n.d."]}, "'n.d.' .* cannot be read as a number"),
    ],
)
def test_unusable_repeats_are_refused(tmp_path, columns, cause):
    with pytest.raises(InputError, match=cause):
        trained_on(synthetic_table(120), drift={"repeats": repeats_file(tmp_path, **columns)})


def test_a_confirmed_trend_grows_with_age_and_adds_in_quadrature(tmp_path):
    table = synthetic_table(120, year=YEARS, x1=lambda x: x / 100 + 0.5 * (YEARS - 2010))
    assert trained_on(table, date="year").sigmas[1].source == "assumed"
    save_model(trained_on(table, date="year", sigma={"x1": 3}, drift={"trends": "X1"}), tmp_path / "model")
    model = load_model(tmp_path / "model")
    sigma = model.sigmas[1]
    assert sigma.source == "typed + trend"
    assert [sigma.on(date(year, 1, 1)) for year in (2012, 2023, 2031)] == pytest.approx(
        [3, 5, np.hypot(3, 8)], rel=0.01
    )
    assert model.box.moves[1, 1] == pytest.approx(
        2 * np.hypot(3, 0.5 * (year_of(date.today()) - 2015)), rel=0.01
    )


def test_dates_and_years_give_the_same_trend():
    def trend(when):
        table = synthetic_table(120, when=when, x1=lambda x: x + YEARS)
        return trained_on(table, date="when", drift={"trends": "x1"}).sigmas[1].value

    days = [str(date(year, 1, 1) + timedelta(182)) for year in YEARS]
    assert trend(days) == pytest.approx(trend(YEARS), rel=1e-3)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"drift": {"trends": "x1"}}, "needs 'date'"),
        ({"date": "year", "drift": {"trends": "x11"}}, "Did you mean 'x1'"),
        ({"date": "day", "drift": {"trends": "x1"}}, "neither a date nor a calendar year"),
        ({"date": "once", "drift": {"trends": "x1"}}, "more than one date"),
        ({"drift": {"setup_mm": 300}}, "setup_mm"),
    ],
)
def test_unusable_evidence_is_refused(keys, cause):
    with pytest.raises(InputError, match=cause):
        trained_on(synthetic_table(120, year=YEARS, day=YEARS + 41000, once=0 * YEARS + 2020), **keys)


def test_set_up_error_in_an_even_gradient(tmp_path):
    """A shift of d in a random direction changes the mean dose by |gradient| d / √3 (root mean square)."""
    columns, grid = synthetic_columns(32), centred_grid(spacing=(10, 10, 10), shape=(7, 7, 9))
    for patient, offset_gy in zip(columns["id"], columns["x0"], strict=True):
        own = replace(PATIENT, seed=patient, patient_id=patient)
        save(tmp_path / patient, trio(field=lambda at, gy=offset_gy: ramp(at) + gy, grid=grid, patient=own))
    keys = {"dicom": str(tmp_path), "predictors": ["Box Mean[Gy]", "x1"], "learner": {"C": 1}}
    for drift, size_mm in (({}, 3), ({"setup_mm": 5}, 5)):
        dose, other = trained(tmp_path, columns, drift=drift, **keys).sigmas
        assert (dose.source, other.source) == ("set-up error", "assumed")
        assert dose.value == pytest.approx(np.linalg.norm(GRADIENT) * size_mm / 3**0.5, rel=1e-3)
    assert trained(tmp_path, columns, drift={"setup_mm": 0}, **keys).sigmas[0].source == "assumed"
