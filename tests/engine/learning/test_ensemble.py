from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from desktop_app.engine.learning.learners.base import Effort, Examples
from desktop_app.engine.learning.learners.ensemble import Ensemble
from desktop_app.engine.learning.network_kernels import gradient, log_odds
from desktop_app.engine.learning.wiring import wire
from desktop_app.engine.study.model_file import load_model, save_model
from desktop_app.engine.study.recipe import make_recipe, read_recipe, write_recipe
from desktop_app.engine.workflows.explanation import reliance
from desktop_app.engine.workflows.patients import table_patients
from desktop_app.engine.workflows.predict import Forecaster
from tests.maps import CELLS, HISTOGRAM, map_columns
from tests.monitoring import table_of, trained_on

WIRINGS = {"individual": ((*CELLS, "age"), False), "shared": (CELLS, True), "full": (HISTOGRAM, False)}


@pytest.mark.parametrize("kind", WIRINGS)
def test_gradients_match_finite_differences(kind):
    wiring, random = wire(*WIRINGS[kind]), np.random.default_rng(0)
    inputs, outcomes = random.normal(size=(12, wiring.features + 1)), 1.0 * (np.arange(12) % 2)
    weights, shares = random.normal(0, 0.4, (len(wiring.fan_ins()), 3)), random.random((12, 3))

    def losses(weights):
        scores = log_odds(inputs, *wiring.edges, weights)
        return (shares * (np.logaddexp(0, scores) - outcomes[:, None] * scores)).sum(axis=0)

    steps = 1e-7 * np.eye(len(weights))[:, :, None]
    expected = [(losses(weights + step) - losses(weights - step)) / 2e-7 for step in steps]
    assert gradient(inputs, *wiring.edges, weights, outcomes, shares) == pytest.approx(
        np.array(expected), abs=1e-6
    )


def test_shared_weights_are_a_convolution():
    wiring, random = wire(CELLS, True), np.random.default_rng(1)
    weights, layer = random.normal(size=40), random.normal(size=(21, 21))
    found = log_odds(np.append(layer, 1)[None], *wiring.edges, weights[:, None].copy()).item()
    for own, stride in ((weights[:10], 3), (weights[10:20], 2)):
        starts = range(0, len(layer) - 2, stride)
        sums = np.array(
            [[layer[y : y + 3, x : x + 3].ravel() @ own[:9] + own[9] for x in starts] for y in starts]
        )
        layer = sums / (1 + np.abs(sums))
    assert found == pytest.approx(np.append(layer, 1) @ (weights[30:] - weights[20:30]))


def test_an_edge_that_leads_out_of_the_arrays_is_refused():
    wiring = wire(HISTOGRAM, False)
    with pytest.raises(ValueError, match="later unit"):
        replace(wiring, sources=wiring.sources + 1000)


def held_out_auc(learner, names, shuffled=False):
    columns = map_columns(1330, shuffled=shuffled)
    features, outcomes = np.transpose([columns[name] for name in names]), columns["event"] * 1.0
    features = (features - features.mean(axis=0)) / (features.std(axis=0) + 1e-9)
    examples = Examples(
        features[:330], outcomes[:330], np.ones(330), origins=[(name, 0, 1) for name in names]
    )
    return roc_auc_score(
        outcomes[330:], expit(learner.fit(examples, effort=Effort.SCREENING).score(features[330:]))
    )


@pytest.mark.parametrize("combine", ["plain", "expert"])
@pytest.mark.parametrize("weights", ["individual", "shared"])
def test_it_finds_where_the_dose_lies_and_the_histogram_does_not(weights, combine):
    learner = Ensemble(weights=weights, combine=combine)
    assert held_out_auc(learner, CELLS) > 0.8
    for names, shuffled in ((HISTOGRAM, False), (CELLS, True), (HISTOGRAM, True)):
        assert held_out_auc(learner, names, shuffled) == pytest.approx(0.5, abs=0.07)


@pytest.mark.parametrize("shuffled", [False, True])
def test_validation_says_whether_the_map_adds_anything(tmp_path, shuffled):
    table = table_of(map_columns(150, shuffled=shuffled))
    keys = {"predictors": ["Rectum map", "Rectum surface histogram"], "validation": {}}
    model = trained_on(table, **keys, learner={"kind": "ensemble", "members": 8, "combine": "expert"})
    (said,) = [each.cause for each in model.findings if each.subject == "Spatial predictors"]
    assert ("add nothing" in said) == shuffled != model.validation.informative()
    assert model.recipe.validation.repeats == 1 and not model.validation.predictor_sets[0].estimate.low > 0.5
    save_model(model, tmp_path / "m")
    (found,) = Forecaster(load_model(tmp_path / "m")).predict(table_patients(model, table)[:1])
    assert found.forecast.risk == pytest.approx(model.risks(found.forecast.values[None]).item())
    assert (found.forecast.verdict.records.checked, model.box.moves.any(axis=0)[: len(CELLS)].all()) == (
        16,
        True,
    )
    assert model.box.size <= 1 + len(HISTOGRAM)
    if not shuffled:
        middle = reliance(model)["Rectum map"][:, 3]
        assert middle[1:3].sum() > 0 > middle[4:6].sum()


def test_a_recipe_keeps_repeats_that_were_asked_for(tmp_path):
    given = {
        "table": "t.csv",
        "predictors": ["A map"],
        "outcome": {"column": "e"},
        "learner": {"kind": "ensemble"},
    }
    write_recipe(make_recipe(given | {"validation": {"repeats": 5}}), tmp_path / "r.toml")
    assert read_recipe(tmp_path / "r.toml").validation.repeats == 5
