import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from desktop_app.engine.errors import InputError
from desktop_app.engine.learning import curves, measures
from tests.cohorts import draw, write_table
from tests.recipes import QUICK, synthetic_columns, trained

FIXED = {"C": 1.0}


@given(st.integers(0, 1000))
def test_measures_equal_scikit_learn_with_ties_and_weights(seed):
    random = np.random.default_rng(seed)
    risks, outcomes, weights = (
        random.integers(8, size=30) / 8,
        (np.arange(30) % 3 == 0) * 1.0,
        random.random(30),
    )
    expected = metrics.roc_auc_score(outcomes, risks, sample_weight=weights)
    assert measures.auc(risks, outcomes, weights) == pytest.approx(expected)
    assert np.trapezoid(*measures.roc(risks, outcomes, weights)[::-1]) == pytest.approx(expected)
    precision = metrics.average_precision_score(outcomes, risks, sample_weight=weights)
    assert measures.average_precision(risks, outcomes, weights) == pytest.approx(precision)
    fit = metrics.r2_score(outcomes, risks, sample_weight=weights)
    assert measures.r_squared(risks, outcomes, weights) == pytest.approx(fit)


def test_calibration_slope_equals_an_unpenalised_refit():
    _, outcomes, risks = draw(300, 2)
    log_odds = 2 * np.log(risks / (1 - risks)) + 1
    expected = LogisticRegression(C=1e12, tol=1e-10).fit(log_odds[:, None], outcomes)
    slope, shift = measures.calibration_line(1 / (1 + np.exp(-log_odds)), outcomes, np.ones((1, 300)))
    assert slope == pytest.approx(expected.coef_[0], abs=1e-3)
    assert np.mean(1 / (1 + np.exp(-log_odds - shift))) == pytest.approx(outcomes.mean(), abs=1e-4)


def test_wilson_interval_matches_newcombes_example():
    assert measures.wilson(81 / 263, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)


@pytest.mark.parametrize("scheme", [{}, {"kind": "bootstrap", "samples": 50}], ids=str)
def test_validation_finds_the_true_models_figures(tmp_path, scheme):
    _, outcomes, risks = draw(500, 2)
    found = trained(
        tmp_path, synthetic_columns(500, 2), validation=scheme, learner=FIXED
    ).validation.estimates
    assert found["auc"].value == pytest.approx(metrics.roc_auc_score(outcomes, risks), abs=0.015)
    assert 0.05 < found["auc"].high - found["auc"].low < 0.11
    assert found["mean_risk"].value == pytest.approx(outcomes.mean(), abs=0.01)
    assert found["brier"].value == pytest.approx(np.mean((risks - outcomes) ** 2), abs=0.01)
    assert found["calibration_slope"].low < 1 < found["calibration_slope"].high


def test_threshold_measures_and_curves_equal_scikit_learn(tmp_path):
    held = trained(tmp_path, synthetic_columns(200), learner=FIXED).validation.held_out
    risks, outcomes = held.predicted[0, :, 0], held.testing.outcomes
    counts, found = curves.at_threshold(held, 0, 0.3)
    assert counts == pytest.approx(metrics.confusion_matrix(outcomes, risks >= 0.3))
    for name, score in {
        "accuracy": metrics.accuracy_score,
        "precision": metrics.precision_score,
        "recall": metrics.recall_score,
        "f1": metrics.f1_score,
    }.items():
        assert found[name].low < found[name].value == pytest.approx(score(outcomes, risks >= 0.3))
    assert found["specificity"].value == pytest.approx(
        metrics.recall_score(outcomes, risks >= 0.3, pos_label=0)
    )
    thresholds, benefit, _, _, treating_all = curves.decision_curve(held)
    odds, called = thresholds / (1 - thresholds), risks >= thresholds[:, None]
    assert benefit == pytest.approx((called @ outcomes - odds * (called @ (1 - outcomes))) / 200)
    assert treating_all == pytest.approx(outcomes.mean() - odds * (1 - outcomes.mean()))
    false_rates, true_rates, _, _ = curves.roc_curve(held)
    assert np.trapezoid(true_rates, false_rates) == pytest.approx(
        metrics.roc_auc_score(outcomes, risks), abs=0.005
    )
    recalls, precisions, _, _ = curves.precision_recall_curve(held)
    expected = metrics.average_precision_score(outcomes, risks)
    assert np.trapezoid(precisions, recalls) == pytest.approx(expected, abs=0.02)


def refitted_auc(columns, training, testing):
    values, outcomes = np.column_stack([columns[f"x{at}"] for at in range(3)]), columns["event"]
    fitted = make_pipeline(StandardScaler(), LogisticRegression(tol=1e-10)).fit(
        values[training], outcomes[training]
    )
    return metrics.roc_auc_score(outcomes[testing], fitted.decision_function(values[testing]))


def test_earlier_years_are_tested_on_later_ones(tmp_path):
    columns = synthetic_columns(200) | {"year": np.arange(200) % 8 + 2010}
    scheme = {"kind": "temporal", "until": 2014}
    model = trained(tmp_path, columns, learner=FIXED, date="year", validation=scheme)
    expected = refitted_auc(columns, columns["year"] <= 2014, columns["year"] > 2014)
    assert model.validation.main.value == pytest.approx(expected)


def test_each_centre_is_left_out_in_turn(tmp_path):
    columns = synthetic_columns(200) | {"centre": np.resize(["north", "south"], 200)}
    model = trained(tmp_path, columns, learner=FIXED, validation={"kind": "centre", "column": "centre"})
    south = columns["centre"] == "south"
    found = [group.estimates["auc"].value for group in model.validation.subgroups]
    assert found == pytest.approx(
        [refitted_auc(columns, south, ~south), refitted_auc(columns, ~south, south)]
    )


def test_an_external_table_is_only_tested_on(tmp_path):
    columns, own = synthetic_columns(200), np.arange(200) < 120
    first, second = ({name: np.array(cells)[rows] for name, cells in columns.items()} for rows in (own, ~own))
    scheme = {"kind": "external", "table": str(write_table(tmp_path / "external.csv", second))}
    model = trained(tmp_path, first, learner=FIXED, validation=scheme)
    assert (len(model.cohort), model.validation.main.value) == (
        120,
        pytest.approx(refitted_auc(columns, own, ~own)),
    )


def test_a_split_keeps_the_model_that_was_tested(tmp_path):
    model = trained(tmp_path, synthetic_columns(200), validation={"kind": "split"})
    assert (len(model.cohort), len(model.validation.held_out.testing)) == (160, 40)


@pytest.mark.parametrize("scheme", [QUICK, {"kind": "bootstrap", "samples": 50}], ids=str)
def test_repeated_rows_of_a_patient_do_not_leak(tmp_path, scheme):
    columns = {name: np.tile(cells, 3) for name, cells in synthetic_columns(60, 4, strength=0).items()}
    model = trained(tmp_path, columns, learner={"kind": "svm", "C": 10, "gamma": 2}, validation=scheme)
    assert not model.validation.informative()


@pytest.mark.parametrize("kind", ["filter", "wrapper", "embedded", "pca"])
def test_selecting_among_noise_does_not_look_like_skill(tmp_path, kind):
    settings = {"selection": {"kind": kind, "keep": 8}, "learner": FIXED}
    models = [trained(tmp_path, synthetic_columns(120, 400, seed, 0), **settings) for seed in range(3)]
    assert np.mean([model.validation.main.value for model in models]) < 0.6


def test_rivals_are_paired_on_the_same_folds(tmp_path):
    columns = synthetic_columns(200, strength=2.5)
    learners, sets = [FIXED, {"kind": "stump"}], {"Without x0": ["x1", "x2"], "Same": ["x0", "x1", "x2"]}
    validation = trained(tmp_path, columns, learner=learners, compare=sets).validation
    assert validation.learners[0].estimate.value > validation.learners[1].estimate.value
    without, same = validation.predictor_sets
    assert without.difference.high < 0
    assert (same.difference.low, same.difference.high) == (0, 0)


def test_insight_ranks_the_strong_predictor_first_and_sees_overfitting(tmp_path):
    selection, deep = {"kind": "filter", "keep": 3}, {"kind": "tree", "depth": 12, "leaf": 1}
    insight = trained(
        tmp_path, synthetic_columns(200, 8, strength=3), selection=selection, learner=deep
    ).insight
    assert (next(iter(insight.importance)), insight.chosen["x0"]) == ("x0", 1)
    assert insight.reading == "overfitting"
    assert trained(tmp_path, synthetic_columns(400, 2), learner=FIXED).insight.reading == "settled"


def test_a_temporal_validation_needs_two_years(tmp_path):
    with pytest.raises(InputError, match="two calendar years"):
        trained(
            tmp_path,
            synthetic_columns() | {"year": [2020] * 120},
            date="year",
            validation={"kind": "temporal"},
        )
