from statistics import NormalDist

import numpy as np
import pytest

from desktop_app.engine.advice.assessment import Exposure, assess
from desktop_app.engine.advice.formulas import Inputs, Poisson, Seriality
from desktop_app.engine.advice.shelf import open_shelf
from desktop_app.engine.advice.updating import Way
from desktop_app.engine.dosimetry.dvh import Curve, Dvh
from desktop_app.engine.findings import warning
from desktop_app.engine.study.recipe import make_recipe
from desktop_app.engine.workflows.published_trial import try_locally
from tests.monitoring import table_of

SHELF = open_shelf()
RECTUM, PAROTID = SHELF.named("Rectum, Michalski 2010"), SHELF.named("Parotid, Dijkema 2010")
HEALTHY = dict.fromkeys(
    ("lung comorbidity", "mid or lower tumour", "age over 63", "sequential chemotherapy"), "no"
) | {"smoker": "never"}


def spread(name, low_gy, high_gy=None):
    """Evenly over this range, in 35 fractions."""
    dose_gy = np.linspace(low_gy, high_gy or low_gy, 2001)
    return Dvh(name, Curve(dose_gy, np.linspace(10, 0, 2001), dose_gy.mean()), dose_gy[-1], 35, 70)


def result(model, doses, given=None, fractions_gy=(2,)):
    dvhs = {name: spread(name, *np.atleast_1d(dose)) for name, dose in doses.items()}
    return assess(model, model.formula.structures[0], Exposure(dvhs, fractions_gy), given or {})


@pytest.mark.parametrize(
    ("name", "doses", "given", "expected"),
    [
        (RECTUM.name, {"Rectum": 70}, {}, 0.2450),
        (PAROTID.name, {"Parotid_L": (10, 40)}, {}, 0.1753),
        ("Lungs, Appelt 2014", {"Lungs-GTV": 20}, HEALTHY, 0.1200),
        (
            "Lungs, Appelt 2014",
            {"Lungs-GTV": 20},
            HEALTHY | {"lung comorbidity": "Yes", "age over 63": "yes"},
            0.3394,
        ),
        (
            "Xerostomia, Dutch protocol 2.2",
            {"Parotid_L": 25, "Parotid_R": 25, "Glnd_Submand_L": 40, "Glnd_Submand_R": 60},
            {"baseline xerostomia": "no"},
            0.4039,
        ),
        ("Heart, Darby 2013", {"Heart": 5}, {}, 0.37),
    ],
)
def test_check_values(name, doses, given, expected):
    assert result(SHELF.named(name), doses, given).value == pytest.approx(expected, abs=6e-5)


def test_the_forms_for_a_users_own_parameters():
    inputs = Inputs({"A": spread("A", 40)}, {})
    assert Seriality(structures="A", d50_gy=52.3, gamma=1.28, s=1).value(inputs, "A") == pytest.approx(
        0.2078, abs=6e-5
    )
    assert Poisson(structures="A", tcd50_gy=40, gamma50=2).value(inputs, "A") == pytest.approx(0.5)


def test_a_linear_dvh_gives_its_closed_forms():
    """For an even spread from 0 to M, gEUD = M (a + 1)^(-1/a), and EQD2 follows from M/2 and M²/3."""
    cord = SHELF.named("Spinal cord, Burman 1991")
    geud_gy = 70 * 21 ** (-1 / 20)
    assert result(cord, {"SpinalCord": (0, 70)}).value == pytest.approx(
        NormalDist(66.5, 0.175 * 66.5).cdf(geud_gy), abs=1e-4
    )
    eqd2_gy = (70**2 / 3 / 35 + 3 * 35) / 5
    found = result(SHELF.named("Parotid, Semenenko 2008"), {"Parotid_L": (0, 70)})
    assert list(found.doses().values()) == pytest.approx([eqd2_gy], abs=1e-3)
    assert found.value == pytest.approx(NormalDist(31.4, 0.53 * 31.4).cdf(eqd2_gy), abs=1e-4)


@pytest.mark.parametrize(
    ("doses", "fractions_gy", "words"),
    [
        ({"Bladder": 50}, (2,), "no structure 'Rectum'"),
        ({"Rectum": 50}, warning("Plan", "The fraction count is not known."), "not known"),
        ({"Rectum": 50}, (2, 7.25), "7.25 Gy a fraction"),
    ],
)
def test_a_model_is_withheld_with_the_reason(doses, fractions_gy, words):
    found = result(RECTUM, doses, fractions_gy=fractions_gy)
    assert found.value is None and words in found.withheld.cause


@pytest.mark.parametrize("offset", [0, 1.2])
def test_an_update_helps_only_where_the_local_risk_differs(offset):
    random = np.random.default_rng(1)
    dose_gy = random.uniform(10, 60, 600)
    published = np.array([NormalDist(39.9, 0.4 * 39.9).cdf(each) for each in dose_gy])
    events = 1 * (random.logistic(size=600) < np.log(published / (1 - published)) + offset)
    table = table_of({"Parotid_L Mean[Gy]": dose_gy, "event": events})
    recipe = make_recipe(
        {"table": "t.csv", "predictors": ["Parotid_L Mean[Gy]"], "outcome": {"column": "event"}}
    )
    trial = try_locally(PAROTID, "Parotid_L", recipe, table, None)
    assert (trial.trials[Way.INTERCEPT].verdict == "helped") == bool(offset)
    updated = trial.updated(Way.INTERCEPT, "Local")
    assert updated.update.intercept == pytest.approx(offset, abs=0.25) and not SHELF.confirmed(updated)
    risks = [
        updated.value(Inputs({}, {"Parotid_L Mean[Gy]": each}), "Parotid_L") for each in dose_gy.tolist()
    ]
    assert np.mean(risks) == pytest.approx(events.mean(), abs=1e-3)
