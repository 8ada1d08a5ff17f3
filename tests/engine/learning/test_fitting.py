import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from desktop_app.engine.cohort.cohort import Cohort
from desktop_app.engine.cohort.predictors import from_categories, from_numbers
from desktop_app.engine.learning.calibration import platt
from desktop_app.engine.learning.imbalance import rebalanced
from desktop_app.engine.learning.learners.base import Examples
from desktop_app.engine.learning.learners.linear import Logistic
from desktop_app.engine.learning.preparation import Preparation
from desktop_app.engine.learning.resampling import bootstrap_counts, held_out
from desktop_app.engine.learning.selection import Selection
from desktop_app.engine.learning.uncertainty import bootstrap
from tests.cohorts import cohort_of, draw, fit_one, reference

SELECTIONS = [
    Selection(kind="filter", keep=2),
    Selection(kind="filter", keep=2, score="chi-square"),
    Selection(kind="wrapper", keep=2),
    Selection(kind="embedded", keep=2),
]


def test_more_predictors_than_patients_still_equals_scikit_learn():
    values, outcomes, _ = draw(30, 45)
    scaler, unseen, learner = StandardScaler().fit(values), draw(20, 45, seed=9)[0], Logistic(C=2)
    expected = reference(learner).fit(scaler.transform(values), outcomes)
    scores = fit_one(cohort_of(values, outcomes), learner).score(unseen)
    assert scores == pytest.approx(expected.decision_function(scaler.transform(unseen)), abs=1e-6)


def test_preparation_equals_imputer_encoder_and_scaler():
    numbers = np.array([1, 4, np.nan, 2, 9, 7, np.nan, 3.0])
    stages, sexes = list("abcabcaa"), list("fmmffmmm")
    coded = [from_numbers("n", numbers, False), from_categories("t", stages), from_categories("s", sexes)]
    predictors, columns = zip(*coded, strict=True)
    cohort = Cohort(predictors, np.column_stack(columns), np.zeros((8, 1)), np.ones(8), np.arange(8))
    filled = SimpleImputer(strategy="median").fit_transform(numbers[:, None])
    marks = OneHotEncoder(drop="if_binary", sparse_output=False).fit_transform(np.array([stages, sexes]).T)
    expected = StandardScaler().fit_transform(np.hstack([filled, marks]))
    assert Preparation.fit(cohort).apply(cohort.values) == pytest.approx(expected)


@given(st.integers(0, 1000), st.integers(20, 80))
def test_folds_hold_each_patient_out_once_and_whole(seed, rows):
    random = np.random.default_rng(seed)
    patients = random.integers(rows // 2, size=rows)
    cohort = cohort_of(random.normal(size=(rows, 1)), (patients % 2).astype(float), patients=patients)
    folds = held_out(cohort, seed)
    assert (np.sum(folds, axis=0) == 1).all()
    assert not any(set(patients[held]) & set(patients[~held]) for held in folds)
    assert np.ptp([len(set(patients[held & (patients % 2 == 1)])) for held in folds]) <= 1
    counts = bootstrap_counts(cohort, 3, seed)
    assert all(np.ptp(counts[:, patients == patient], axis=1).max() == 0 for patient in patients)


def test_platt_scaling_recovers_a_known_line_and_never_falls():
    random = np.random.default_rng(0)
    scores = random.normal(size=20_000)
    outcomes = (random.random(20_000) < 1 / (1 + np.exp(1 - 2 * scores))).astype(float)
    line = platt(scores, outcomes, np.ones(20_000))
    assert (line.slope, line.intercept) == pytest.approx((2, -1), abs=0.08)
    assert line.risk(np.array(line.cutoff(0.3))) == pytest.approx(0.3)
    backwards = platt(-scores, outcomes, np.ones(20_000))
    assert backwards.slope > 0
    assert backwards.risk(np.array([-3.0, 3.0])) == pytest.approx(outcomes.mean(), abs=1e-3)


def test_tuning_shrinks_noise_more_than_signal():
    noise, signal = (fit_one(cohort_of(*draw(200, 6, strength=each)[:2]), Logistic()) for each in (0, 3))
    assert noise.learner.C < 0.1 < signal.learner.C


def test_bootstrap_interval_matches_the_wald_interval():
    values, outcomes, _ = draw(1000, 2)
    cohort = cohort_of(values, outcomes)
    fitted = fit_one(cohort, Logistic(C=1e6))
    design, risks = np.column_stack([fitted.preparation.apply(values), np.ones(1000)]), fitted.risk(values)
    covariance = np.linalg.inv((design.T * risks * (1 - risks)) @ design)
    errors = np.sqrt(np.einsum("ij,jk,ik->i", design[:20], covariance, design[:20]))
    wald = 1 / (1 + np.exp(-fitted.score(values[:20])[:, None] - np.outer(errors, [-1.96, 1.96])))
    refits = bootstrap(cohort, fitted, bootstrap_counts(cohort, 400, 0)).risks(fitted, values[:20])
    assert pytest.approx(wald, abs=0.02) == np.percentile(refits, [2.5, 97.5], axis=1).T


@pytest.mark.parametrize("selection", SELECTIONS, ids=str)
def test_selection_finds_the_predictors_that_matter(selection):
    random = np.random.default_rng(0)
    values = random.normal(size=(400, 40))
    outcomes = (values[:, 7] - values[:, 23] + random.logistic(size=400) > 0) * 1.0
    fitted = fit_one(cohort_of(values, outcomes), Logistic(C=1), selection=selection)
    assert fitted.preparation.owners.tolist() == [7, 23]


def test_a_filter_passes_over_a_near_copy():
    values, outcomes, _ = draw(400, 3)
    values[:, 2] = values[:, 0] + np.random.default_rng(1).normal(size=400)
    kept = fit_one(cohort_of(values, outcomes), Logistic(C=1), selection=SELECTIONS[0]).preparation.owners
    assert 1 in kept


def test_principal_components_equal_scikit_learn():
    values, outcomes, _ = draw(50, 5)
    fitted = fit_one(cohort_of(values, outcomes), Logistic(C=1), selection=Selection(kind="pca", keep=2))
    expected = PCA(2).fit_transform(StandardScaler().fit_transform(values))
    assert np.abs(fitted.preparation.apply(values)) == pytest.approx(np.abs(expected))


@pytest.mark.parametrize("imbalance", ["weights", "smote"])
def test_evened_classes_are_recalibrated_to_the_true_risk(imbalance):
    random = np.random.default_rng(0)
    values = random.normal(size=(1500, 2))
    risks = 1 / (1 + np.exp(2.3 - values[:, 0]))
    outcomes = (random.random(1500) < risks) * 1.0
    evened = rebalanced(Examples(values, outcomes, np.ones(1500)), imbalance)
    assert np.average(evened.outcomes, weights=evened.weights) == pytest.approx(0.5, abs=1e-3)
    fitted = fit_one(cohort_of(values, outcomes), Logistic(C=1), imbalance=imbalance)
    assert np.abs(fitted.risk(values) - risks).mean() < 0.02
