import os
from threading import Event

import numpy as np
import pytest

from desktop_app.engine.errors import Cancelled, InputError
from desktop_app.engine.progress import Progress
from desktop_app.engine.workflows.explanation import odds_ratios
from desktop_app.engine.workflows.train import train_from_files
from tests.recipes import recipe_for, synthetic_columns, trained


@pytest.mark.parametrize("learner", [{}, {"kind": "forest", "trees": 5}], ids=str)
def test_a_recipe_and_seed_give_one_model_on_any_number_of_cores(tmp_path, monkeypatch, learner):
    def figures(cores, seed):
        monkeypatch.setattr(os, "cpu_count", lambda: cores)
        model = trained(tmp_path, synthetic_columns(60), learner=learner, seed=seed)
        return model.validation.estimates, model.intervals(np.full((1, 3), 50.0)).tolist()

    assert figures(1, 7) == figures(5, 7) != figures(5, 8)


@pytest.mark.parametrize(
    ("changed", "cause"),
    [
        ({"event": [0] * 120}, "one class only"),
        ({"event": [1] * 3 + [0] * 117}, "at least 5 of each"),
        ({"x0": [7] * 120, "x1": [7] * 120, "x2": ["a"] * 120}, "same value"),
        ({"x0": range(120)}, "identifies patients"),
        ({"x0": [f"note {row}" for row in range(120)]}, "free text"),
        ({"x0": [""] * 120}, "No patient of the cohort has a value"),
    ],
)
def test_a_cohort_that_cannot_be_learned_from_is_refused_with_the_cause(tmp_path, changed, cause):
    with pytest.raises(InputError, match=cause):
        trained(tmp_path, synthetic_columns() | changed)


def test_one_constant_predictor_is_named_and_adds_nothing(tmp_path):
    model = trained(tmp_path, synthetic_columns() | {"x1": [7] * 120})
    assert any("x1" in found.subject and "same value" in found.cause for found in model.findings)
    assert model.fits[0].scorer.coefficients[1] == 0


def test_cancel_stops_training_at_its_next_step(tmp_path):
    cancelled, reports = Event(), []

    def report(fraction, message):
        reports.append(message)
        if message == "validating":
            cancelled.set()

    with pytest.raises(Cancelled):
        train_from_files(recipe_for(tmp_path, synthetic_columns()), Progress(report, cancelled))
    assert reports.count("validating") == 1


def test_odds_ratios_are_per_unit_and_against_the_first_category(tmp_path):
    random = np.random.default_rng(0)
    dose, stage = random.normal(60, 8, 4000), random.choice(["I", "II", "III"], 4000)
    log_odds = 0.1 * (dose - 65) + 0.7 * (stage == "III")
    columns = {"x dose": dose, "x stage": stage, "event": (log_odds > random.logistic(size=4000)) * 1}
    found = list(odds_ratios(trained(tmp_path, columns, learner={"C": 100})).values())
    assert all(each.low < truth < each.high for each, truth in zip(found, np.exp([0.1, 0, 0.7]), strict=True))


def test_eligibility_narrows_the_cohort_and_the_flow_counts_it(tmp_path):
    columns = synthetic_columns() | {"site": ["oral", "larynx", "skin"] * 40, "age": [17] * 6 + [60] * 114}
    flow = trained(tmp_path, columns, eligibility=["site == Oral | larynx", "age >= 18"]).flow
    assert [(step.left_out, step.remaining) for step in flow] == [(0, 120), (40, 80), (4, 76)]
