import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from desktop_app.engine.cohort.cohort import Cohort
from desktop_app.engine.cohort.predictors import from_categories, from_numbers
from desktop_app.engine.learning.calibration import platt
from desktop_app.engine.learning.fitting import fit
from desktop_app.engine.learning.learners import Logistic, Svm
from desktop_app.engine.learning.preparation import Preparation
from desktop_app.engine.learning.resampling import bootstrap_counts, held_out
from desktop_app.engine.learning.scorers import join
from desktop_app.engine.learning.uncertainty import bootstrap
from tests.cohorts import cohort_of, draw, reference

LEARNERS = [Logistic(C=1), Logistic(C=1e4), Svm(kernel="linear", C=0.5), Svm(C=2, gamma=0.3)]


@pytest.mark.parametrize("learner", LEARNERS, ids=str)
@pytest.mark.parametrize(("rows", "columns"), [(80, 3), (30, 45)])
def test_scores_equal_scikit_learn(learner, rows, columns):
    values, outcomes, _ = draw(rows, columns)
    weights = np.random.default_rng(1).uniform(0.5, 2, rows)
    scaler, unseen = StandardScaler().fit(values), draw(20, columns, seed=9)[0]
    expected = reference(learner).fit(scaler.transform(values), outcomes, sample_weight=weights)
    scores = fit(cohort_of(values, outcomes, weights), learner).score(unseen)
    assert scores == pytest.approx(expected.decision_function(scaler.transform(unseen)), abs=1e-4)


@pytest.mark.parametrize("learner", LEARNERS, ids=str)
def test_joined_scorers_score_as_their_parts(learner):
    values, outcomes, _ = draw(40, 2)
    values[1] = values[0]
    parts = [fit(cohort_of(values[:rows], outcomes[:rows]), learner).scorer for rows in (40, 40, 30)]
    features = np.random.default_rng(0).normal(size=(7, 2))
    assert join(parts).score(features) == pytest.approx(np.hstack([part.score(features) for part in parts]))


def test_preparation_equals_imputer_encoder_and_scaler():
    numbers = np.array([1, 4, np.nan, 2, 9, 7, np.nan, 3.0])
    stages, sexes = list("abcabcaa"), list("fmmffmmm")
    coded = [from_numbers("n", numbers, False), from_categories("t", stages), from_categories("s", sexes)]
    predictors, columns = zip(*coded, strict=True)
    cohort = Cohort(predictors, np.column_stack(columns), np.zeros(8), np.ones(8), np.arange(8))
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
    noise, signal = (draw(200, 6, strength=strength)[:2] for strength in (0, 3))
    assert fit(cohort_of(*noise), Logistic()).learner.C < 0.1 < fit(cohort_of(*signal), Logistic()).learner.C


def test_bootstrap_interval_matches_the_wald_interval():
    values, outcomes, _ = draw(1000, 2)
    cohort = cohort_of(values, outcomes)
    fitted = fit(cohort, Logistic(C=1e6))
    features, risks = fitted.preparation.apply(values), fitted.risk(values)
    design = np.column_stack([features, np.ones(1000)])
    covariance = np.linalg.inv((design.T * risks * (1 - risks)) @ design)
    errors = np.sqrt(np.einsum("ij,jk,ik->i", design[:20], covariance, design[:20]))
    wald = 1 / (1 + np.exp(-fitted.score(values[:20])[:, None] - np.outer(errors, [-1.96, 1.96])))
    assert bootstrap(cohort, fitted).interval(features[:20]) == pytest.approx(wald, abs=0.02)
