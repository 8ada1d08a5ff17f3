import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from desktop_app.engine.drift.population import population_votes
from desktop_app.engine.drift.question import Question
from desktop_app.engine.drift.records import RecordWorlds
from desktop_app.engine.drift.sigma import Box, Sigma, all_corners
from desktop_app.engine.drift.strategy import Strategy
from desktop_app.engine.drift.verdict import Verdict
from desktop_app.engine.drift.votes import Votes
from desktop_app.engine.learning.calibration import Calibration
from desktop_app.engine.learning.fitting import Fit
from desktop_app.engine.learning.learners.linear import Logistic
from desktop_app.engine.learning.learners.svm import Svm
from desktop_app.engine.learning.preparation import Preparation
from desktop_app.engine.learning.scorers import Kernel, KernelScorer, LinearScorer
from tests.cohorts import cohort_of, draw, every_world, fit_one


@pytest.mark.parametrize(
    "learner",
    [Logistic(C=1), Svm(kernel="linear", C=1), Svm(C=1, gamma=0.25)],
    ids=lambda learner: learner.name(),
)
def test_votes_equal_refitting_every_world(learner):
    values, outcomes, _ = draw(30, 3)
    sigmas, patients = [3.0, 0, 1.5], draw(60, 3, seed=5)[0]
    cohort = cohort_of(values, outcomes)
    fitted = fit_one(cohort, learner)
    box = Box.of([Sigma(sigma, "typed") for sigma in sigmas])
    cutoff = np.median(fitted.score(patients))
    expected = every_world(learner, values, outcomes, sigmas, patients)
    records = RecordWorlds(cohort, [fitted], box).votes(patients, [Question(0, cutoff)] * 60)
    population = [population_votes([fitted], box, row, Question(0, cutoff)) for row in patients]
    for votes, scores in zip((records, population), expected, strict=True):
        assert {(each.worlds, each.method) for each in votes} == {(scores.shape[1], "exact")}
        assert [each.positive for each in votes] == list((scores >= cutoff).sum(axis=1))
        assert any(0 < each.share < 1 for each in votes)


def as_fits(scorer, size):
    unchanged = Preparation(np.arange(size), np.full(size, -1), np.zeros(size), np.zeros(size), np.ones(size))
    return [Fit(unchanged, "threshold", Logistic(), scorer, Calibration())]


@given(st.integers(0, 1000), st.integers(13, 15))
def test_linear_corners_counted_by_halves_equal_the_list(seed, size):
    random = np.random.default_rng(seed)
    effects, cutoff = random.normal(size=size), random.normal() * 8
    scorer, box = LinearScorer(effects[:, None], np.zeros(1)), Box(np.eye(size))
    votes, scores = (
        population_votes(as_fits(scorer, size), box, np.zeros(size), Question(0, cutoff)),
        all_corners(size) @ effects,
    )
    assert (votes.method, votes.positive) == ("exact", (scores >= cutoff).sum())
    assert (votes.low, votes.high) == pytest.approx((scores.min(), scores.max()))


def test_a_peak_inside_the_box_widens_the_range_but_not_the_share():
    peak = KernelScorer(np.array([[0.4, -0.3]]), np.ones((1, 1)), np.zeros(1), Kernel("rbf", 10.0))
    votes = population_votes(as_fits(peak, 2), Box(np.eye(2)), np.zeros(2), Question(0, 0.9))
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
