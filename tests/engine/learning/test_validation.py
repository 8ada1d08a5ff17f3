import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from desktop_app.engine.learning import measures
from desktop_app.engine.learning.learners import Logistic, Svm
from desktop_app.engine.learning.validation import validate
from tests.cohorts import cohort_of, draw


@given(st.integers(0, 1000))
def test_auc_and_roc_equal_scikit_learn_with_ties_and_weights(seed):
    random = np.random.default_rng(seed)
    risks, outcomes, weights = random.integers(8, size=30) / 8, np.arange(30) % 3 == 0, random.random(30)
    expected = roc_auc_score(outcomes, risks, sample_weight=weights)
    assert measures.auc(risks, outcomes * 1.0, weights) == pytest.approx(expected)
    false_rates, true_rates = measures.roc(risks, outcomes * 1.0, weights)
    assert np.trapezoid(true_rates, false_rates) == pytest.approx(expected)


def test_wilson_interval_matches_newcombes_example():
    assert measures.wilson(81 / 263, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)


@pytest.mark.parametrize("learner", [Logistic(), Svm(kernel="linear", C=0.1)], ids=str)
def test_validation_finds_the_true_models_figures(learner):
    values, outcomes, risks = draw(500, 2)
    found = validate(cohort_of(values, outcomes), learner)
    assert found.auc.value == pytest.approx(roc_auc_score(outcomes, risks), abs=0.015)
    assert 0.05 < found.auc.high - found.auc.low < 0.11
    assert found.mean_risk.value == pytest.approx(outcomes.mean(), abs=0.01)
    assert found.brier.value == pytest.approx(np.mean((risks - outcomes) ** 2), abs=0.01)
    assert found.calibration_slope.low < 1 < found.calibration_slope.high
    assert np.trapezoid(found.roc[1], found.roc[0]) == pytest.approx(found.auc.value, abs=0.005)
    assert found.calibration[0] == pytest.approx(found.calibration[1], abs=0.15)


def test_repeated_rows_of_a_patient_do_not_leak():
    values, outcomes, _ = draw(60, 4, strength=0)
    patients = np.tile(np.arange(60), 3)
    cohort = cohort_of(values[patients], outcomes[patients], patients=patients)
    assert not validate(cohort, Svm(C=10, gamma=2)).informative
