import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from desktop_app.engine.drift.population import population_votes
from desktop_app.engine.drift.records import refit_records
from desktop_app.engine.drift.sigma import Box, Sigma, all_corners
from desktop_app.engine.drift.strategy import Strategy
from desktop_app.engine.drift.verdict import Verdict
from desktop_app.engine.drift.votes import Votes
from desktop_app.engine.learning.fitting import fit
from desktop_app.engine.learning.learners import Logistic, Svm
from desktop_app.engine.learning.scorers import KernelScorer, LinearScorer
from tests.cohorts import cohort_of, draw, every_world


@pytest.mark.parametrize("learner", [Logistic(C=1), Svm(kernel="linear", C=1), Svm(C=1, gamma=0.25)], ids=str)
def test_votes_equal_refitting_every_world(learner):
    values, outcomes, _ = draw(30, 3)
    sigmas, patients = [3.0, 0, 1.5], draw(60, 3, seed=5)[0]
    cohort = cohort_of(values, outcomes)
    fitted = fit(cohort, learner)
    box = Box.of([Sigma(sigma, "typed") for sigma in sigmas], fitted.preparation)
    cutoff, features = np.median(fitted.score(patients)), fitted.preparation.apply(patients)
    expected = every_world(learner, values, outcomes, sigmas, patients)
    records = refit_records(cohort, fitted, box).votes(features, cutoff)
    population = [population_votes(fitted.scorer, box, row, cutoff) for row in features]
    for votes, scores in zip((records, population), expected, strict=True):
        assert {(each.worlds, each.method) for each in votes} == {(scores.shape[1], "exact")}
        assert [each.positive for each in votes] == list((scores >= cutoff).sum(axis=1))
        assert any(0 < each.share < 1 for each in votes)


@given(st.integers(0, 1000), st.integers(13, 15))
def test_linear_corners_counted_by_halves_equal_the_list(seed, size):
    random = np.random.default_rng(seed)
    effects, cutoff = random.normal(size=size), random.normal() * 8
    scorer, box = LinearScorer(effects[:, None], np.zeros(1)), Box(tuple(range(size)), np.eye(size))
    votes, scores = population_votes(scorer, box, np.zeros(size), cutoff), all_corners(size) @ effects
    assert (votes.method, votes.positive) == ("exact", (scores >= cutoff).sum())
    assert (votes.low, votes.high) == pytest.approx((scores.min(), scores.max()))


def test_a_peak_inside_the_box_widens_the_range_but_not_the_share():
    peak = KernelScorer(np.array([[0.4, -0.3]]), np.ones((1, 1)), np.zeros(1), gamma=10.0)
    votes = population_votes(peak, Box((0, 1), np.eye(2)), np.zeros(2), cutoff=0.9)
    assert (votes.worlds, votes.share) == (4, 0)
    assert votes.high == pytest.approx(1, abs=0.005)


def test_clopper_pearson_interval_for_no_dissent():
    votes = Votes.count(np.zeros(300), 1.0, worlds=10**6, exact=False)
    assert votes.share_interval() == pytest.approx((0, 1 - 0.025 ** (1 / 300)))


@pytest.mark.parametrize(
    ("records", "population", "harmful", "informative", "calls", "confidence"),
    [
        ([1, 1, 1, 1], [1, 2], True, True, "positive positive positive", 1),
        ([-1, -1, -1, -1], [-1, -2], True, True, "negative negative negative", 1),
        ([-1, -1, -1, 1], [-1, -2], True, True, "undecided positive negative", 0.75),
        ([1, 1, 1, 1], [1, -1], True, True, "undecided positive positive", 0.5),
        ([1, 1, 1, 1], [1, -1], False, True, "undecided negative positive", 0.5),
        ([1, 1, -1, -1], [1, -1], True, True, "undecided positive undecided", None),
        ([1, 1, 1, 1], [1, 2], True, False, "undecided undecided undecided", None),
    ],
)
def test_strategies(records, population, harmful, informative, calls, confidence):
    families = [Votes.count(np.array(scores), 0, len(scores), True) for scores in (records, population)]
    verdict = Verdict(records[0], 0, *families, harmful, informative)
    assert [verdict.call(strategy) for strategy in Strategy] == calls.split()
    assert verdict.vote_confidence == confidence
