"""Public cohorts, against scikit-learn's ridge logistic regression (C 1) in 5 × 5 cross-validation."""

import csv

import numpy as np
import pytest

from desktop_app.engine.cohort.table_file import read_table
from desktop_app.engine.errors import InputError
from desktop_app.engine.study.recipe import make_recipe
from desktop_app.engine.workflows.train import train_from_files
from desktop_app.engine.workflows.training_table import training_table
from tests.recipes import ORN, QUICK

THYROID = {
    "predictors": ["Age", "Sex", "cTn", "cNn", "Sella_mean"]
    + [f"Thyroid_{name}" for name in ("volume", "mean", "min", "V40", "VS45")],
    "outcome": {"column": "g1_event", "positive": "== 1", "time": "g1_time", "horizon": 3},
}
LUNG_CATEGORIES = ["gender", "who3g", "tstage", "nstage", "timing"]
LUNG = {
    "predictors": ["age", "gtv1", "eqd2", "ott", "fev1pc_t0", "countpet_all6g", *LUNG_CATEGORIES],
    "categorical": LUNG_CATEGORIES,
    "log": ["gtv1"],
    "outcome": {"column": "deadstat", "positive": "== 1", "time": "survyear", "horizon": 2},
}
RADCURE = {
    "predictors": [
        "Age", "Smoking PY", "Dose", "Sex", "ECOG PS", "Smoking Status", "Ds Site", "T", "N", "HPV", "Chemo",
    ],
    "outcome": {"column": "Status", "positive": "Dead", "start": "RT Start", "time": "Last FU", "horizon": 2},
    "reading": {"values": {("Smoking "
    "PY"): dict.fromkeys([">50", "na", ">20", "<20", ">25", "<10", "<5", "<1"], "")}},
}  # fmt: skip


@pytest.fixture
def tables(reference_data):
    return reference_data / "tables"


def model_of(path, **keys):
    return train_from_files(make_recipe({"table": str(path), **keys})).model


def test_osteoradionecrosis_with_the_defaults(tables):
    model = model_of(tables / "osteoradionecrosis.csv", predictors=["D30", "Dental_extraction"], **ORN)
    found = model.validation.estimates
    assert (model.cohort.patient_count, model.cohort.events) == (1259, 173)
    assert found["auc"].value == pytest.approx(0.767, abs=0.02)
    assert found["mean_risk"].value == pytest.approx(173 / 1259, abs=0.01)


@pytest.mark.parametrize(
    ("name", "keys", "expected"),
    [
        ("hypothyroidism_development.csv", THYROID, 0.732),
        ("lung_stage3.csv", LUNG, 0.666),
        (
            "lung_stage3.csv",
            LUNG | {"date": "yearrt", "validation": {"kind": "temporal", "until": 2006}},
            0.569,
        ),
        ("radcure.xlsx", RADCURE | {"include": "RT Start < 2010-01-01", "validation": {"repeats": 1}}, 0.818),
        (
            "wisconsin.csv",
            {
                "predictors": [f"V{at}" for at in range(1, 10)],
                "outcome": {"column": "class", "positive": "malignant"},
            },
            0.994,
        ),
    ],
    ids=["hypothyroidism", "lung", "lung later", "radcure", "wisconsin"],
)
def test_reference_auc(tables, name, keys, expected):
    model = model_of(tables / name, learner={"C": 1}, **keys)
    assert model.validation.main.value == pytest.approx(expected, abs=0.02)


def test_hypothyroidism_does_not_carry_over_to_the_other_hospital(tables):
    scheme = {"kind": "external", "table": str(tables / "hypothyroidism_external.csv")}
    model = model_of(
        tables / "hypothyroidism_development.csv", learner={"C": 1}, validation=scheme, **THYROID
    )
    assert model.validation.main.value == pytest.approx(0.54, abs=0.02)
    assert not model.validation.informative()


@pytest.mark.parametrize(("name", "cause"), [("ORN Grade", "gives the outcome away"), ("ID", "patient id")])
def test_a_predictor_that_cheats_is_refused(tables, name, cause):
    with pytest.raises(InputError, match=cause):
        model_of(tables / "osteoradionecrosis.csv", predictors=["D30", name], **ORN)


def test_tiny_classes_are_left_out_and_counted(tables):
    path, outcome = tables / "lymphography.csv", {"column": "class"}
    model = model_of(path, predictors=["block_of_affere", "no_does"], outcome=outcome, validation=QUICK)
    assert (model.cohort.labels, model.flow[-1].left_out) == (("2", "3"), 6)


def test_recent_patients_are_not_read_as_deaths(tables):
    recipe = make_recipe(
        {"table": "radcure", **RADCURE, "include": ["RT Start >= 2010-01-01", "RT Start < 2011-01-01"]}
    )
    table = read_table(tables / "radcure.xlsx", recipe.reading)
    assert training_table(recipe, table).cohort.event_rate == pytest.approx(0.11, abs=0.02)


def test_a_table_saved_another_way_trains_the_same_model(tables, tmp_path):
    with (tables / "osteoradionecrosis.csv").open(encoding="utf-8-sig") as file:
        header, *rows = csv.reader(file)
    lines = [";".join(cell.replace(".", ",") for cell in row) for row in reversed(rows)]
    other = tmp_path / "export.txt"
    other.write_text("\r\n".join(["Mandible cohort", "", ";".join(header).upper(), *lines, ";;"]), "utf-16")
    keys = ORN | {"predictors": ["D30", "T_stage"], "validation": QUICK}
    first, second = (model_of(path, **keys) for path in (tables / "osteoradionecrosis.csv", other))
    assert first.validation.estimates == second.validation.estimates
    assert np.array_equal(first.fits[0].scorer.coefficients, second.fits[0].scorer.coefficients)
