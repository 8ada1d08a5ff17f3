from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from desktop_app.engine.drift import ridge
from desktop_app.engine.drift.margins import MarginRefitter
from desktop_app.engine.drift.question import Question
from desktop_app.engine.drift.records import RecordWorlds, refitter
from desktop_app.engine.drift.refitting import Refitter
from desktop_app.engine.drift.ridge import RidgeRefitter
from desktop_app.engine.drift.worlds import Block
from desktop_app.engine.errors import Cancelled
from desktop_app.engine.learning.calibration import Calibration
from desktop_app.engine.learning.learners.linear import Logistic
from desktop_app.engine.learning.learners.svm import Svm
from desktop_app.engine.learning.learners.trees import Tree
from desktop_app.engine.progress import SILENT, Progress
from tests.cohorts import fit_one
from tests.engine.drift.reference import KINDS, fit_plain, problem

LEARNERS = {
    "logistic": Logistic(C=1),
    "weak logistic": Logistic(C=1000),
    "linear": Svm(kernel="linear", C=1, epsilon=1),
    "rbf": Svm(C=3, gamma=0.25, epsilon=1),
    "poly": Svm(kernel="poly", C=0.3, gamma=0.3, degree=2, coef0=1, epsilon=1),
}
TIES = {"logistic": 1e-7, "svm": 1e-4}
"""How well scikit-learn itself knows a score. Its SVMs hold the kernel in single precision."""


@pytest.fixture(autouse=True)
def small_samples(monkeypatch):
    """So that small cohorts are bounded and counted in blocks, as large ones are."""
    monkeypatch.setattr(RidgeRefitter, "sample", 8)
    monkeypatch.setattr(RidgeRefitter, "block", 16)
    monkeypatch.setattr(MarginRefitter, "sample", 8)


def worlds_of(case, learner):
    fits = [fit_plain(head, learner) for head in case.cohort.heads()]
    return RecordWorlds(case.cohort, fits, case.box), fits


def cutoffs_among(scores, tie):
    """For each patient, the middle of a clear gap between worlds, at a random rank. Some have none."""
    ranked, random = np.sort(scores), np.random.default_rng(0)
    gaps = [random.choice(np.flatnonzero(np.diff(row) >= min(2 * tie, np.diff(row).max()))) for row in ranked]
    return np.array([row[gap : gap + 2].mean() for row, gap in zip(ranked, gaps, strict=True)])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", LEARNERS)
def test_votes_equal_refitting_every_world(name, kind):
    learner, case = LEARNERS[name], problem(kind, 24, 3, 2, 0.2, seed=len(name))
    (worlds, fits), expected, tie = worlds_of(case, learner), case.every_world(learner), TIES[learner.kind]
    own = fits[0].score(case.patients)
    for cutoffs in (cutoffs_among(expected, tie), own, own + 1):
        found = worlds.votes(case.patients, [Question(0, cutoff) for cutoff in cutoffs])
        assert {(votes.worlds, votes.checked, votes.method) for votes in found} == {(96, 96, "exact")}
        for votes, scores, cutoff in zip(found, expected, cutoffs, strict=True):
            assert (scores >= cutoff + tie).sum() <= votes.positive <= (scores >= cutoff - tie).sum()
            assert (votes.high >= cutoff, votes.low < cutoff) == (votes.positive > 0, votes.positive < 96)
            assert scores.min() - tie <= votes.low <= votes.high <= scores.max() + tie


@settings(max_examples=30)
@given(
    st.sampled_from(KINDS),
    st.sampled_from([12, 40, 300]),
    st.sampled_from([0.01, 1, 1e4]),
    st.sampled_from([0.01, 0.1, 0.3, 1]),
    st.integers(0, 10**6),
)
def test_no_bound_excludes_a_true_refit(kind, rows, cost, sigma_sds, seed):
    learner, case = Logistic(C=cost), problem(kind, rows, 4, 3, sigma_sds, seed)
    fit = fit_plain(case.cohort, learner)
    head, features = refitter(case.cohort, fit, case.box), fit.preparation.apply(case.patients)
    head.prepare(SILENT)
    pulling = np.argsort(-np.abs(head.slopes(features[0])).sum(axis=1))[:2]
    block = Block.numbered((8 * np.array([*pulling, 3, 7])[:, None] + np.arange(8)).ravel(), 3)
    true = case.refit(learner, block.rows, block.corners)
    bounds = [[end[:, block.rows] for end in head.bounds(features)]]
    bounds += [head.enclose(block, np.arange(32), features, passes, SILENT) for passes in (0, 1, 4, None)]
    tie = 1e-7 * (1 + np.abs(true))
    assert all(((low <= true + tie) & (true - tie <= high)).all() for low, high in bounds)


@settings(max_examples=30)
@given(
    st.sampled_from(KINDS),
    st.sampled_from(["linear", "rbf", "poly"]),
    st.sampled_from([0.01, 1, 10]),
    st.integers(0, 10**6),
)
def test_warm_solves_equal_cold_ones(kind, name, cost, seed):
    learner, case = LEARNERS[name].model_copy(update={"C": cost}), problem(kind, 40, 4, 3, 0.2, seed)
    fit, block = fit_plain(case.cohort, learner), Block.sample(40, 3, 24)
    head = refitter(case.cohort, fit, case.box)
    head.prepare(SILENT)
    found = head.solve(block, SILENT).score(fit.preparation.apply(case.patients))
    assert found == pytest.approx(case.refit(learner, block.rows, block.corners), abs=1e-3, rel=1e-3)


def with_classes(case, task):
    classes = np.argsort(np.argsort(case.cohort.values @ [1, 5, 0] + 20 * case.cohort.outcomes)) % 24 // 8
    targets = (classes[:, None] == np.arange(3)) * 1.0
    return replace(case, cohort=replace(case.cohort, targets=targets, task=task, labels=("a", "b", "c")))


@pytest.mark.parametrize("names", [["logistic"] * 3, ["rbf", "logistic", "linear"]])
def test_classes_compete_in_every_world(names):
    case, slopes = with_classes(problem("plain", 24, 3, 2, 0.4, 1, patients=60), "multi-class"), (1, 2, 0.7)
    fits = [
        replace(fit_plain(head, LEARNERS[name]), calibration=Calibration(slope, 0.2))
        for head, name, slope in zip(case.cohort.heads(), names, slopes, strict=True)
    ]
    odds = [slopes[at] * case.every_world(LEARNERS[name], at) for at, name in enumerate(names)]
    leaders = np.argmax([fit.risk(case.patients) for fit in fits], axis=0)
    questions = [Question(int(leader), among_classes=True) for leader in leaders]
    found = RecordWorlds(case.cohort, fits, case.box).votes(case.patients, questions)
    assert [votes.positive for votes in found] == list(
        (np.argmax(odds, axis=0) == leaders[:, None]).sum(axis=1)
    )
    assert {votes.method for votes in found} == {"exact"}
    assert sum(0 < votes.share < 1 for votes in found) > 3


def test_each_label_is_counted_on_its_own():
    case, learner = with_classes(problem("plain", 24, 3, 2, 0.2, 2), "multi-label"), LEARNERS["logistic"]
    labels = np.arange(12) % 3
    expected = np.array([case.every_world(learner, label) for label in range(3)])[labels, np.arange(12)]
    cutoffs = cutoffs_among(expected, 1e-7)
    found = worlds_of(case, learner)[0].votes(case.patients, list(map(Question, labels, cutoffs)))
    assert [votes.positive for votes in found] == list((expected >= cutoffs[:, None]).sum(axis=1))


@pytest.mark.parametrize("imbalance", ["weights", "smote"])
@pytest.mark.parametrize("name", ["logistic", "rbf"])
def test_only_real_records_move_in_a_rebalanced_cohort(name, imbalance):
    case = problem("rare", 30, 3, 2, 0.2, 4)
    case.cohort.targets[:8] = 1
    fit = fit_one(case.cohort, LEARNERS[name], imbalance=imbalance)
    plain = Refitter(case.cohort, fit, case.box, 0).solve(Block.numbered(np.arange(120), 2), SILENT)
    expected = plain.score(fit.preparation.apply(case.patients))
    cutoffs = cutoffs_among(expected, 1e-4)
    found = RecordWorlds(case.cohort, [fit], case.box).votes(case.patients, [Question(0, c) for c in cutoffs])
    assert [(votes.worlds, votes.positive) for votes in found] == [
        (120, count) for count in (expected >= cutoffs[:, None]).sum(axis=1)
    ]


def test_among_too_many_worlds_unanimity_is_proved_and_dissent_is_a_true_refit():
    case, learner = problem("plain", 1000, 30, 30, 0.1, 0, patients=1), LEARNERS["logistic"]
    worlds, (fit,) = worlds_of(case, learner)
    own = fit.score(case.patients)[0]
    (far,) = worlds.votes(case.patients, [Question(0, own - 1)])
    assert (far.method, far.worlds, far.positive) == ("exact", 1000 * 2**30, 1000 * 2**30)
    cutoff = own + 0.9 * (far.high - own)
    (near,) = worlds.votes(case.patients, [Question(0, cutoff)])
    assert (near.method, near.checked, near.positive) == ("sampled", 8, 0)
    world = near.extremes[1]
    assert cutoff < near.high == pytest.approx(case.refit(learner, [world.row], [world.corner])[0, 0])


def test_what_is_not_counted_is_not_called_exact(monkeypatch):
    case = problem("plain", 60, 3, 3, 0.1, 0, patients=1)
    worlds, (fit,) = worlds_of(case, LEARNERS["logistic"])
    at_threshold = [Question(0, fit.score(case.patients)[0])]
    assert worlds.votes(case.patients, at_threshold)[0].method == "exact"
    assert worlds.votes(case.patients, at_threshold, count=False)[0].method == "sampled"
    monkeypatch.setattr(ridge, "BUDGET", 100)
    assert worlds.votes(case.patients, at_threshold)[0].method == "sampled"


@pytest.mark.parametrize(
    "learner",
    [
        Logistic(penalty="lasso", C=1),
        Svm(kernel="sigmoid", C=1, gamma=0.1, coef0=0),
        Svm(kernel="poly", C=1, gamma=0.1, degree=2, coef0=-1),
        Tree(depth=2, leaf=3),
    ],
    ids=lambda learner: learner.name(),
)
def test_other_learners_are_sampled_and_refined(learner, monkeypatch):
    monkeypatch.setattr(Refitter, "sample", 24)
    case = problem("plain", 40, 3, 3, 0.1, 0, patients=1)
    worlds, _ = worlds_of(case, learner)
    found = [worlds.votes(case.patients, [Question(0, 99)], sample=most)[0] for most in (0, 16, None)]
    assert [(votes.method, votes.checked, votes.worlds) for votes in found] == [
        ("sampled", checked, 320) for checked in (0, 16, 24)
    ]
    assert set(found[1].drawn) <= set(found[2].drawn)


@pytest.mark.parametrize("name", ["logistic", "rbf"])
def test_a_cancelled_count_leaves_the_next_one_right(name):
    case = problem("plain", 60, 3, 3, 0.1, 0, patients=1)
    worlds, (fit,) = worlds_of(case, LEARNERS[name])
    asked = [Question(0, fit.score(case.patients)[0] + 1e-3)]
    progress = Progress(lambda _, message: message.startswith("counting") and progress.cancelled.set())
    with pytest.raises(Cancelled):
        for _ in range(2):
            worlds.votes(case.patients, asked, progress)
    fresh = worlds_of(case, LEARNERS[name])[0].votes(case.patients, asked)[0]
    assert worlds.votes(case.patients, asked)[0].positive == fresh.positive
