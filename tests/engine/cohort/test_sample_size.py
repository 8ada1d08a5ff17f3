import math

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score

from desktop_app.engine.cohort import sample_size


def test_pac_bound_and_its_inverse():
    assert sample_size.pac_patients(math.log(150), 0.1, 0.2) == 366
    assert sample_size.pac_epsilon(math.log(150), 366, 0.2) == pytest.approx(0.1, abs=1e-4)


@pytest.mark.parametrize(
    ("given", "expected"), [((24, 0.174, 0.288), (623, 662, 221)), ((10, 0.137, 0.1), (850, 340, 182))]
)
def test_rileys_criteria_equal_pmsampsize(given, expected):
    assert sample_size.riley_patients(*given) == expected


def test_r_squared_from_an_auc_equals_a_simulation():
    random = np.random.default_rng(0)
    outcomes = random.random(200_000) < 0.2
    scores = (random.normal(size=200_000) + outcomes)[:, None]
    risks = LogisticRegression().fit(scores, outcomes).predict_proba(scores)
    gain = log_loss(outcomes, np.full(200_000, outcomes.mean())) - log_loss(outcomes, risks)
    found = sample_size.r_squared_from_auc(roc_auc_score(outcomes, scores), 0.2)
    assert found == pytest.approx(1 - math.exp(-2 * gain), abs=0.003)
