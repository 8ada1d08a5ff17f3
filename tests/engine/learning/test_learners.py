"""One suite for every learner."""

from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest
from scipy.stats import norm
from sklearn import ensemble, linear_model, neural_network, svm, tree

from desktop_app.engine.errors import InputError
from desktop_app.engine.learning.learners.base import Examples
from desktop_app.engine.learning.learners.linear import Logistic
from desktop_app.engine.learning.learners.lkb import Lkb
from desktop_app.engine.learning.learners.network import Network
from desktop_app.engine.learning.learners.svm import Svm
from desktop_app.engine.learning.learners.trees import Boosting, Forest, Stump, Tree
from desktop_app.engine.learning.scorers import join
from desktop_app.engine.spatial.names import DVH_LEVELS
from desktop_app.engine.study.model_file import read_model, write_model
from desktop_app.engine.workflows.explanation import lkb_parameters
from tests.recipes import synthetic_columns, trained

ROWS = 90
SAGA = {"solver": "saga", "tol": 1e-10, "max_iter": 100_000, "C": 0.3}
FOREST = {"n_estimators": 8, "min_samples_leaf": 4, "max_features": "sqrt", "random_state": 0}
BOOST = {"n_estimators": 8, "learning_rate": 0.3, "max_depth": 2, "random_state": 0}
NET = {"hidden_layer_sizes": (3,), "activation": "tanh", "solver": "lbfgs", "max_iter": 100, "alpha": 2.0}


def _svm(**settings):
    return (
        Svm(C=0.7, epsilon=0.1, **settings),
        svm.SVC(C=0.7, tol=1e-8, **settings),
        svm.SVR(C=0.7, tol=1e-8, **settings),
    )


def _tree(learner):
    settings = {"max_depth": learner.depth, "min_samples_leaf": 5, "random_state": 0}
    return learner, tree.DecisionTreeClassifier(**settings), tree.DecisionTreeRegressor(**settings)


def _net(ratio):
    return linear_model.ElasticNet(alpha=1 / (0.3 * ROWS), l1_ratio=ratio, tol=1e-12, max_iter=100_000)


# Ours, and scikit-learn's classifier and regressor.
LEARNERS = {
    "ridge": (Logistic(C=0.3), linear_model.LogisticRegression(**SAGA), linear_model.Ridge(1 / 0.3)),
    "lasso": (Logistic(penalty="lasso", C=0.3), linear_model.LogisticRegression(l1_ratio=1, **SAGA), _net(1)),
    "elastic": (
        Logistic(penalty="elastic-net", C=0.3, l1_ratio=0.4),
        linear_model.LogisticRegression(l1_ratio=0.4, **SAGA),
        _net(0.4),
    ),
    "linear": _svm(kernel="linear"),
    "poly": _svm(kernel="poly", gamma=0.3, degree=2, coef0=1.0),
    "rbf": _svm(kernel="rbf", gamma=0.3),
    "sigmoid": _svm(kernel="sigmoid", gamma=0.05, coef0=0.0),
    "stump": _tree(Stump(leaf=5)),
    "tree": _tree(Tree(depth=3, leaf=5)),
    "forest": (
        Forest(trees=8, leaf=4),
        ensemble.RandomForestClassifier(**FOREST),
        ensemble.RandomForestRegressor(**FOREST),
    ),
    "boosting": (
        Boosting(trees=8, rate=0.3, depth=2),
        ensemble.GradientBoostingClassifier(**BOOST),
        ensemble.GradientBoostingRegressor(**BOOST),
    ),
    "network": (
        Network(hidden=3, alpha=2),
        neural_network.MLPClassifier(random_state=0, **NET),
        neural_network.MLPRegressor(random_state=0, **NET),
    ),
}
every_learner = pytest.mark.parametrize("name", LEARNERS)
both_tasks = pytest.mark.parametrize("continuous", [False, True], ids=["classes", "values"])


def examples_of(continuous, seed=0):
    random = np.random.default_rng(seed)
    features, weights = random.normal(size=(ROWS, 4)), random.uniform(0.5, 2, ROWS)
    values = features @ [1.5, -1, 0.5, 0] + random.normal(size=ROWS)
    outcomes = (values - values.mean()) / values.std() if continuous else (values > 0.5) * 1.0
    return Examples(features, outcomes, weights / weights.mean(), continuous)


def decision_values(estimator, features):
    if hasattr(estimator, "decision_function"):
        return estimator.decision_function(features)
    if not hasattr(estimator, "predict_proba"):
        return estimator.predict(features)
    risks = estimator.predict_proba(features)[:, 1]
    return np.log(risks / (1 - risks)) if isinstance(estimator, neural_network.MLPClassifier) else risks


@every_learner
@both_tasks
def test_plain_arrays_score_as_scikit_learn_does(name, continuous):
    learner, *references = LEARNERS[name]
    examples, unseen = examples_of(continuous), examples_of(continuous, seed=1).features
    expected = references[continuous].fit(
        examples.features, examples.outcomes, sample_weight=examples.weights
    )
    scores = learner.fit(examples).score(unseen)[:, 0]
    assert scores == pytest.approx(decision_values(expected, unseen), abs=1e-4)


@every_learner
@both_tasks
def test_joined_scorers_score_as_their_parts(name, continuous):
    parts = [LEARNERS[name][0].fit(examples_of(continuous, seed)) for seed in (0, 0, 1)]
    features = examples_of(continuous, 2).features
    assert join(parts).score(features) == pytest.approx(np.hstack([part.score(features) for part in parts]))


@every_learner
def test_rows_with_no_weight_have_no_say(name):
    examples = examples_of(False)
    examples.weights[:20] = 0
    flipped = replace(examples, outcomes=np.append(1 - examples.outcomes[:20], examples.outcomes[20:]))
    first, second = (LEARNERS[name][0].fit(each).score(examples.features) for each in (examples, flipped))
    assert first == pytest.approx(second, abs=1e-6)


def outcome_of(task, columns):
    """Each outcome follows x0."""
    noisy = (columns["x0"] - 50) / 10 + np.random.default_rng(5).normal(0, 0.4, len(columns["x0"]))
    columns |= {"value": noisy, "class": np.array(["a", "b", "c"])[np.digitize(noisy, [-0.4, 0.4])]}
    columns |= {"event": (noisy > 0.3) * 1, "other": (noisy < -0.5) * 1}
    return {
        "binary": {"column": "event"},
        "continuous": {"column": "value"},
        "multi-class": {"column": "class"},
        "multi-label": {"columns": ["event", "other"]},
    }[task]


@pytest.mark.parametrize(
    ("name", "task"),
    [(name, task) for name in LEARNERS for task in ("binary", "continuous")]
    + [(name, task) for name in ("ridge", "rbf", "tree") for task in ("multi-class", "multi-label")],
)
def test_a_model_learns_the_signal_and_survives_its_file(tmp_path, name, task):
    columns = synthetic_columns(80, 2)
    outcome = outcome_of(task, columns)
    model = trained(tmp_path, columns, outcome=outcome, learner=LEARNERS[name][0].model_dump())
    assert model.cohort.task == task
    assert model.validation.main.value > (0.25 if task == "continuous" else 0.72)
    write_model(model, file := BytesIO())
    opened, values = read_model(file, "model"), model.cohort.values[:9]
    assert (opened.risks(values) == model.risks(values)).all()
    assert (opened.intervals(values) == model.intervals(values)).all()
    assert opened.validation.estimates == model.validation.estimates
    if task == "multi-class":
        assert model.risks(values).sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("learner", [{"kind": kind} for kind in ("svm", "tree", "network")], ids=str)
def test_settings_left_out_are_tuned_and_given_ones_are_kept(tmp_path, learner):
    fixed = {"svm": {"C": 0.123}, "tree": {"leaf": 7}, "network": {"hidden": 2}}[learner["kind"]]
    settings = trained(tmp_path, synthetic_columns(60, 2), learner=learner | fixed).fits[0].learner
    assert settings.model_dump().items() >= fixed.items()
    assert None not in [getattr(settings, name) for name in settings.grid(examples_of(False))]


def test_lkb_recovers_its_parameters(tmp_path):
    random, rows, shares = np.random.default_rng(3), 1500, (np.arange(2000) + 0.5) / 2000
    peaks, falls = random.uniform(40, 90, (rows, 1)), random.uniform(0.3, 4, (rows, 1))

    def dose_gy(volume):
        return peaks * np.exp(-falls * volume)

    geud_gy = (dose_gy(shares) ** (1 / 0.3)).mean(axis=1) ** 0.3
    columns = {f"Rectum D{level}%[Gy]": dose_gy(level / 100)[:, 0] for level in DVH_LEVELS}
    columns["event"] = (random.random(rows) < norm.cdf((geud_gy - 45) / (0.15 * 45))) * 1
    found = lkb_parameters(trained(tmp_path, columns, predictors=["Rectum DVH"], learner={"kind": "lkb"}))
    for name, truth in {"TD50 (Gy)": 45, "m": 0.15, "n": 0.3}.items():
        assert found[name].low < truth < found[name].high < 1.5 * truth


def test_lkb_refuses_what_is_not_a_dvh():
    examples = replace(examples_of(False), origins=(("age", 0, 1),) * 4)
    with pytest.raises(InputError, match="whole DVH of one structure"):
        Lkb().fit(examples)
