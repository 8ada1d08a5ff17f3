from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.preprocessing import StandardScaler

from desktop_app.engine.advice.effects import average_effects
from desktop_app.engine.cohort.table_file import read_table
from desktop_app.engine.errors import InputError
from desktop_app.engine.learning.fitting import Method
from desktop_app.engine.learning.learners.linear import Logistic
from desktop_app.engine.study.recipe import make_recipe
from desktop_app.engine.workflows.patients import Patient
from desktop_app.engine.workflows.therapy import learn_therapies, rank
from tests.cohorts import cohort_of
from tests.monitoring import table_of
from tests.recipes import COLON, QUICK, ROTTERDAM


def confounded(seed, rows=600):
    """B adds 2 to the score, but goes to the frail, who score less."""
    random = np.random.default_rng(seed)
    frailty = random.normal(size=rows)
    treated = random.logistic(size=rows) < 1.2 * frailty
    return frailty, treated, 50 - 5 * frailty + 2 * treated + random.normal(0, 3, rows)


def learned(columns, **keys):
    given = {"table": "t.csv", "predictors": ["x"], "outcome": {"column": "score", "harmful": False}}
    return learn_therapies(make_recipe(given | {"validation": QUICK} | keys), "rx", table_of(columns), None)


def test_the_crude_ranking_is_wrong_and_the_adjusted_one_right():
    frailty, treated, score = confounded(0)
    therapies = learned({"x": frailty, "rx": np.where(treated, "B", "A"), "score": score})
    crude, adjusted = (
        dict(zip(therapies.names, (e.mean.value for e in each), strict=True))
        for each in (therapies.effects.crude, therapies.effects.adjusted)
    )
    assert crude["A"] > crude["B"] and adjusted["B"] - adjusted["A"] == pytest.approx(2, abs=0.6)
    (balance,) = therapies.effects.balance
    assert balance.crude > 0.7 and balance.weighted < 0.1
    assert rank(therapies, therapies.typical()).advised == "B"
    assert "Too few patients like this one had 'A'" in rank(therapies, Patient("", {"x": 2.9})).declined
    assert rank(therapies, Patient("", {})).options[0].expected is None


@pytest.mark.parametrize("binary", [False, True])
def test_the_adjusted_interval_covers_the_true_effect(binary):
    covered = []
    for seed in range(60):
        frailty, treated, score = confounded(seed, 400)
        cohort = cohort_of(frailty[:, None], 1.0 * (score > 50))
        if binary:  # A risk that is linear in frailty, which the logistic outcome model gets wrong.
            risk = 0.4 + 0.1 * np.clip(frailty, -3, 3) - 0.1 * treated
            cohort = cohort_of(frailty[:, None], 1.0 * (np.random.default_rng(seed + 99).random(400) < risk))
        else:
            cohort = replace(cohort, targets=score[:, None], task="continuous")
        found = average_effects(cohort, 1 * treated, Method((Logistic(C=1),))).adjusted[1].difference
        covered.append(found.low <= (-0.1 if binary else 2) <= found.high)
    assert np.mean(covered) >= 0.9


def test_nothing_is_advised_where_a_refitted_world_disagrees():
    random = np.random.default_rng(0)
    x, first = random.uniform(-3, 3, 60), np.arange(60) % 2 == 0
    score = np.where(first, x, -x) + random.normal(0, 0.1, 60)
    therapies = learned(
        {"x": x, "rx": np.where(first, "A", "B"), "score": score}, sigma={"x": 0.3}, learner={"C": 10}
    )

    def expected(arm, moves, patient):
        scaler = StandardScaler().fit((x + moves * (np.ptp(moves) == 0))[arm, None])
        line = Ridge(alpha=0.1).fit(scaler.transform((x + moves)[arm, None]), score[arm])
        return line.predict(scaler.transform([[patient]]))[0]

    worlds = [side * each for side in (-0.6, 0.6) for each in (np.ones(60), *np.eye(60))]
    for patient in (-1.5, -0.7, -0.4, 0.1, 0.5, 0.75):
        winners = {"A" if expected(first, w, patient) > expected(~first, w, patient) else "B" for w in worlds}
        assert rank(therapies, Patient("", {"x": patient})).advised == (
            winners.pop() if len(winners) == 1 else None
        )


def test_arms_without_overlap_give_no_effect_and_no_advice():
    x = np.linspace(-2, 2, 200)
    therapies = learned({"x": x + np.sign(x), "rx": np.where(x > 0, "B", "A"), "score": x + np.sin(50 * x)})
    assert not therapies.effects.adjusted and rank(therapies, Patient("", {"x": 1.2})).advised is None
    with pytest.raises(InputError, match="It is the therapy"):
        learned({"x": x, "rx": x > 0, "score": x}, predictors=["x", "rx"])


def public(reference_data, name, keys, column):
    recipe = make_recipe({"table": name, "validation": QUICK, **keys})
    return learn_therapies(recipe, column, read_table(reference_data / "tables" / name), None)


def test_colon_ranks_levamisole_with_fluorouracil_first(reference_data):
    therapies = public(reference_data, "colon.csv", COLON, "rx")
    assert rank(therapies, therapies.typical()).options[0].name == "Lev+5FU"
    assert therapies.effects.adjusted[therapies.names.index("Lev+5FU")].difference.high < 0


def test_rotterdams_crude_harm_of_hormones_goes_with_adjustment(reference_data):
    effects = public(reference_data, "rotterdam.csv", ROTTERDAM, "hormon").effects
    assert effects.crude[1].difference.low > 0 > effects.adjusted[1].difference.value
