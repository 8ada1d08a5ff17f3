import numpy as np
import pytest

from desktop_app.engine.drift.checking import check_drift_test
from desktop_app.engine.drift.sigma import Box, Sigma
from desktop_app.engine.drift.strategy import Strategy
from desktop_app.engine.learning.learners.linear import Logistic
from desktop_app.engine.learning.learners.svm import Svm
from desktop_app.engine.learning.validation import Trial
from desktop_app.report.drift_check import drift_check_of, drift_check_rows, drift_check_words
from tests.cohorts import cohort_of, draw, every_world, fit_one
from tests.monitoring import synthetic_table, trained_on


def checked(learner, sigmas, seed, harmful=True):
    """The check, with each held-out patient's weight, outcome, score and worlds by plain refitting."""
    values, outcomes, _ = draw(230, 2, seed)
    weights = np.append(np.ones(30), np.random.default_rng(seed).uniform(1, 3, 200))
    everyone = cohort_of(values, outcomes, weights)
    training, unseen = everyone.rows(np.arange(30)), everyone.rows(np.arange(30, 230))
    fit, box = fit_one(training, learner), Box.of([Sigma(sigma, "typed") for sigma in sigmas])
    check = check_drift_test([Trial(training, unseen, (fit,))], box, 0, 0.4, harmful)
    worlds = every_world(learner, training.values, training.outcomes, sigmas, unseen.values)
    cutoff = fit.calibration.cutoff(0.4)
    return (
        check,
        unseen.weights,
        unseen.outcomes == 1,
        fit.score(unseen.values) - cutoff,
        [w >= cutoff for w in worlds],
    )


@pytest.mark.parametrize(
    ("sigmas", "seed", "harmful"), [((1, 0.4), 0, True), ((3, 0), 1, False), ((0, 1.5), 4, True)]
)
def test_every_figure_equals_that_of_refitting_every_world(sigmas, seed, harmful):
    check, weights, truth, leads, (records, population) = checked(Logistic(C=1), sigmas, seed, harmful)
    own = leads >= 0
    split = (np.hstack([records, population]) != own[:, None]).any(axis=1)
    far = np.abs(leads).argsort().argsort() >= split.sum()
    level, calls = check.stated, check.stated.strategies

    def share(marked, among):
        return pytest.approx(np.average(marked[among], weights=weights[among]))

    assert 0 < split.sum() < 200
    assert calls[Strategy.CAUTIOUS].undecided.value == share(split, weights > 0)
    assert calls[Strategy.CAUTIOUS].wrong.value == share(own != truth, ~split)
    assert level.wrong_if_split.value == share(own != truth, split)
    assert level.wrong_if_far.value == share(own != truth, far)
    asymmetric = np.where(split, harmful, own)
    assert calls[Strategy.ASYMMETRIC].wrong.value == share(asymmetric != truth, weights > 0)
    assert calls[Strategy.ASYMMETRIC].missed.value == share(asymmetric != truth, truth == harmful)
    vote = np.average((records.mean(axis=1) > 0.5) != truth, weights=weights)
    assert calls[Strategy.VOTE].wrong.value == pytest.approx(vote, abs=0.01)
    assert check.levels[0].strategies[Strategy.CAUTIOUS].wrong.value == share(own != truth, weights > 0)


def test_a_curved_model_is_undecided_at_least_where_its_corners_disagree():
    check, weights, _, leads, (_, population) = checked(Svm(kernel="rbf", C=1, gamma=0.5), (1, 0.4), 0)
    corners = np.average((population != (leads >= 0)[:, None]).any(axis=1), weights=weights)
    assert corners - 1e-9 <= check.stated.strategies[Strategy.CAUTIOUS].undecided.value < corners + 0.03
    assert not check.linear


def test_training_tests_each_patient_once_and_says_what_it_found():
    model = trained_on(
        synthetic_table(150), validation={"repeats": 3}, selection={"kind": "filter", "keep": 2}
    )
    check = drift_check_of(model)
    undecided = [level.strategies[Strategy.CAUTIOUS].undecided.value for level in check.levels]
    assert check.patients == 150
    assert undecided == sorted(undecided) and undecided[0] == 0 < undecided[-1]
    assert np.allclose(np.multiply(undecided, 150), np.round(np.multiply(undecided, 150)))
    assert f"{undecided[2]:.0%} of 150 held-out patients were undecided" in drift_check_words(model)
    assert len(drift_check_rows(check)) == 1 + 4 * 4


@pytest.mark.parametrize(
    ("keys", "made"),
    [
        ({"outcome": {"column": "grade"}}, [True]),
        ({"outcome": {"columns": ["event", "other"]}}, [True, True]),
        ({"outcome": {"column": "score"}, "threshold": 50}, [True]),
        ({"outcome": {"column": "score"}}, [False]),
        ({"sigma": {"x0": 0, "x1": 0}}, [False]),
        ({"validation": {"kind": "bootstrap", "samples": 50}}, [True]),
    ],
)
def test_there_is_a_check_wherever_drift_can_change_a_call(keys, made):
    first = synthetic_table(120, 2).column("x0").numbers()
    noisy = first + np.random.default_rng(0).normal(0, 3, 120)
    table = synthetic_table(120, 2, score=noisy, grade=np.digitize(noisy, [45, 55]), other=1 * (noisy > 50))
    checks = trained_on(table, **keys).drift_checks
    assert [check is not None for check in checks] == made
    for check in filter(None, checks):
        assert check.stated.strategies[Strategy.CAUTIOUS].wrong.value < check.stated.wrong_if_split.value
