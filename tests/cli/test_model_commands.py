import subprocess

import pytest

from tests.cohorts import write_table
from tests.commands import ISODRIFT, printed, run
from tests.recipes import synthetic_columns

HEADINGS = (
    "Participants",
    "Updating",
    "Discussion and open science",
    "Data and eligibility",
    "Outcome and predictors",
    "Sample size",
    "Missing data and analysis",
    "The drift test",
    "Learning curve",
)
RECIPE = "table = 'cohort.csv'\npredictors = ['x0', 'x1']\n[outcome]\ncolumn = 'event'\npositive = '== 1'\n"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    write_table(folder / "cohort.csv", synthetic_columns())
    (folder / "r.toml").write_text(RECIPE)
    found = printed("train", folder / "r.toml", "--out", folder / "m.isomodel")
    assert found["patients"] == 120 and found["validation"]["auc"].keys() == {"value", "low", "high"}
    return folder / "m.isomodel"


def test_a_case_scores_as_its_typed_value(reference_data, tmp_path):
    (tmp_path / "r.toml").write_text(
        f"table = '{reference_data / 'tables' / 'osteoradionecrosis.csv'}'\n"
        "predictors = ['Mandible D30%[Gy]', 'Dental_extraction']\n"
        "columns = {'Mandible D30%[Gy]' = 'D30'}\n[outcome]\ncolumn = 'ORN_binary'\npositive = '== 1'"
    )
    model, case = tmp_path / "m.isomodel", reference_data / "dicom" / "head_neck" / "pt_2"
    printed("train", tmp_path / "r.toml", "--out", model)
    (dose_gy,) = [
        row["metrics"]["D30%[Gy]"]
        for row in printed("dvh", case, "-m", "D30%[Gy]")
        if row["structure"] == "Mandible"
    ]
    table = write_table(tmp_path / "t.csv", {"ID": ["a"], "Mandible D30%[Gy]": [dose_gy]})
    filed, typed = (
        printed("predict", model, each, "--set", "Dental_extraction=1")[0] for each in (case, table)
    )
    assert filed["risk"] == pytest.approx(typed["risk"], abs=1e-12)
    assert (filed["records"]["worlds"], filed["records"]["method"]) == (2 * 1259, "exact")


def test_refused_rows_keep_their_place_and_the_rest_is_printed(model, tmp_path):
    x1 = synthetic_columns()["x1"].mean()
    table = write_table(
        tmp_path / "t.csv", {"id": ["007", "b", "c", "d"], "x0": [70, "", 7000, 30], "x1": [x1] * 4}
    )
    rows = printed("predict", model, table, status=1)
    assert [(row["patient"], row["call"]) for row in rows] == [
        ("007", "positive"), ("b", "refused"), ("c", "refused"), ("d", "negative"),
    ]  # fmt: skip
    assert rows[1]["risk"] is None and "3 SD" in rows[2]["findings"][0]["cause"]
    assert (rows[0]["population"]["share"], rows[3]["records"]["share"]) == (1, 0)


def test_strategies_differ_only_where_worlds_disagree(model):
    table = model.with_name("cohort.csv")
    cautious, asymmetric = (
        printed("predict", model, table, "--strategy", s) for s in ("cautious", "asymmetric")
    )
    assert 0 < sum(not row["unanimous"] for row in cautious) < 60
    for one, other in zip(cautious, asymmetric, strict=True):
        own = "positive" if one["score"] >= one["cutoff"] else "negative"
        assert (one["call"], other["call"]) == ((own, own) if one["unanimous"] else ("undecided", "positive"))


@pytest.mark.parametrize(
    "words", [["--set", "nothing=1"], ["--set", "x0"], ["--strategy", "bold"], ["--pdf", "m.isomodel"]]
)
def test_a_wrong_call_exits_with_2(model, words):
    assert run("predict", model, model.with_name("cohort.csv"), *words).exit_code == 2


def test_a_damaged_model_is_named_with_no_traceback(model, tmp_path):
    (tmp_path / "bad.isomodel").write_bytes(model.read_bytes()[:500])
    done = subprocess.run(
        [*ISODRIFT, "predict", tmp_path / "bad.isomodel", model.with_name("cohort.csv")],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1 and "bad.isomodel" in done.stderr and "Traceback" not in done.stderr


def test_the_report_keeps_every_heading(model, tmp_path):
    words = ["train", model.with_name("r.toml"), "--out", tmp_path / "m", "--report", tmp_path / "r.pdf"]
    subprocess.run([*ISODRIFT, *words], check=True, capture_output=True)
    text = subprocess.check_output(["pdftotext", tmp_path / "r.pdf", "-"], text=True)
    assert all(heading in text for heading in HEADINGS)


def test_sample_size():
    assert printed("sample-size", "--values", 150, "--epsilon", 0.1, "--delta", 0.2)["patients"] == 366
    assert run("sample-size", "--values", 150, "--epsilon", 2, "--delta", 0.2).exit_code == 2


def test_the_self_test_passes_and_writes_its_report(tmp_path):
    done = subprocess.run(
        [*ISODRIFT, "self-test", "--out", tmp_path / "r.txt"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout
    assert "35 of 35 checks passed" in (tmp_path / "r.txt").read_text()
