import csv
from datetime import date, timedelta

import pytest

from desktop_app.engine.cohort.table_file import read_table
from tests.commands import printed, run
from tests.engine.dicom.phantoms import box
from tests.studies import mean_gy, measured, write_cohort, write_patient

COUNT = 40
DAYS = [date(2020, 1, 1) + timedelta(7 * number) for number in range(COUNT)]


@pytest.fixture
def study(tmp_path):
    personal = {
        "Surname": [f"Box{number}" for number in range(COUNT)],
        "treated": list(map(str, DAYS)),
        "seen": [str(day + timedelta(90)) for day in DAYS],
    }
    rows = printed("import", tmp_path / "s.isostudy", *write_cohort(tmp_path, COUNT, **personal))
    assert [row["patient"] for row in rows] == [f"{number:04}" for number in range(COUNT)]
    return tmp_path / "s.isostudy"


def read(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


def test_a_recipe_names_a_study_whose_map_goes_with_the_model(study, tmp_path):
    printed("names", study, "--accept")
    recipe, model = tmp_path / "r.toml", tmp_path / "m.isomodel"
    recipe.write_text(
        "study = 's.isostudy'\npredictors = ['Parotid_L Mean[Gy]']\n[outcome]\ncolumn = 'event'"
    )
    assert printed("train", recipe, "--out", model)["patients"] == COUNT
    stored = printed("predict", model, study)
    (filed,) = printed("predict", model, tmp_path / "dicom" / "0002")
    assert filed["risk"] == pytest.approx(stored[2]["risk"], abs=1e-4)
    kinds = [entry["kind"] for entry in printed("log", study)]
    assert kinds.count("prediction") == COUNT and {"import", "override", "model"} <= set(kinds)


def test_an_export_is_pseudonymised_by_default_and_keeps_intervals(study, tmp_path):
    out, key = tmp_path / "out.csv", tmp_path / "key.csv"
    assert run("export", study, "-m", "Box Mean[Gy]", "--out", out, "--key", key).exit_code == 0
    who = {row["pseudonym"]: int(row["patient"]) for row in read(key)}
    assert "Surname" not in read(out)[0] and len(who) == COUNT
    for row in read(out):
        number, (treated, seen) = (
            who[row["patient"]],
            (date.fromisoformat(row[n]) for n in ("treated", "seen")),
        )
        assert float(row["Box Mean[Gy]"]) == pytest.approx(mean_gy(number), abs=1e-3)
        assert treated != DAYS[number] and (seen - treated).days == 90
    assert printed("export", study, "--identified")[0]["patient"] == "0000"
    assert run("export", study, "--out", study).exit_code == 2


def test_odd_names_stay_text(study, tmp_path):
    odd = ["=1+1", "<b>x", "'; DROP TABLE patients; --"]
    write_patient(tmp_path / "dicom", 0, [box(name) for name in odd])
    printed("import", study)
    assert set(odd) <= {row["name"] for row in printed("names", study)}
    with (tmp_path / "map.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("Local name", "Standard name"), *((name, f"{name}2") for name in odd)])
    printed("names", study, "--map", tmp_path / "map.csv", "--out", tmp_path / "saved.xlsx")
    assert set(read_table(tmp_path / "saved.xlsx").column("local name").texts()) == set(odd)
    for name in odd:
        assert measured(study, f"{name}2 Mean[Gy]")["0000"] == pytest.approx(43.5, abs=1e-3)
    assert "'=1+1" in run("names", study, "--format", "csv").stdout
