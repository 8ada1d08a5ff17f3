import csv
import json
from dataclasses import replace

import numpy as np
import pytest
import SimpleITK as sitk

from desktop_app.engine.dicom.write import Roi, save
from tests import commands
from tests.engine.dicom.phantoms import GRID, PATIENT, box, dose_of, trio

OTHER = replace(PATIENT, seed="other", patient_id="P2")


def run(*words):
    return commands.run("dvh", *words)


def records(*words, status=0):
    return commands.printed("dvh", *words, status=status)


def mean(*words, status=0):
    (record,) = records(*words, "-m", "Mean[Gy]", status=status)
    return record["metrics"]["Mean[Gy]"]


@pytest.fixture
def folder(tmp_path):
    save(tmp_path / "one", trio())
    return tmp_path / "one"


def test_json_has_the_documented_keys_and_the_files_own_names(tmp_path):
    save(tmp_path, trio(box("Œil  G"), Roi("Empty", [])))
    found, empty = records(tmp_path, "-m", "Mean[Gy]", "-m", "V95%[cc]")
    assert (found["patient"], found["structure"], found["findings"]) == ("P1", "Œil  G", [])
    assert found["dose"] == next(tmp_path.glob("RTDOSE*")).name and found["synthetic"]
    assert found["volume_cc"] == pytest.approx(4)
    assert found["metrics"] == pytest.approx({"Mean[Gy]": 43.5, "V95%[cc]": 4})
    assert empty["volume_cc"] is None and set(empty["metrics"].values()) == {None}
    assert "no contours" in empty["findings"][0]["cause"]


def test_several_metrics_follow_one_flag_wherever_the_path_is(folder):
    metrics = "Min[Gy]", "Max[Gy] EQD2(3)", "HI", "CI100%"
    for words in ([folder, "-m", *metrics], ["-m", *metrics, folder]):
        assert tuple(records(*words)[0]["metrics"]) == metrics


def test_csv_and_table_hold_results_alone_and_keep_names_inert(tmp_path):
    save(tmp_path, trio(box("=1+1"), Roi("Empty\x1b[2J", [])))
    result = run(tmp_path, "-m", "Mean[Gy]", "--format", "csv")
    found, empty = csv.DictReader(result.stdout.splitlines())
    assert (found["structure"], float(found["Mean[Gy]"])) == ("'=1+1", pytest.approx(43.5))
    assert empty["Mean[Gy]"] == "" and "no contours" in result.stderr
    table = run(tmp_path)
    assert "43.500" in table.stdout and "\x1b" not in table.output


def test_a_bad_file_or_path_costs_only_itself(tmp_path, folder):
    _, _, dose = save(tmp_path / "two", trio(patient=OTHER))
    dose.write_bytes(dose.read_bytes()[:5000])
    result = run(tmp_path / "two", folder, tmp_path / "absent", "-m", "Mean[Gy]", "--format", "json")
    found = [(one["patient"], one["metrics"]["Mean[Gy]"]) for one in json.loads(result.stdout)]
    assert found == [("P2", None), ("P1", pytest.approx(43.5))]
    assert result.exit_code == 1 and dose.name in result.stderr and "absent" in result.stderr


def test_many_patients_keep_their_order_and_their_own_numbers(tmp_path):
    for number in range(12):
        patient = replace(PATIENT, seed=str(number), patient_id=f"P{number}")
        save(tmp_path / f"{number:02}", trio(field=number + 1, patient=patient))
    found = [(one["patient"], one["metrics"]["Mean[Gy]"]) for one in records(tmp_path)]
    assert found == [(f"P{number}", pytest.approx(number + 1)) for number in range(12)]


@pytest.mark.parametrize(
    "words",
    [
        ["-m", "D95"],
        ["-m", "Mean[Gy]", "D95[Gy]"],
        ["--fractions", "0"],
        ["--prescription", "nan"],
        ["--course-eqd2", "-3"],
        ["--derive", "Ring=wall(Box)"],
        ["--labels", "organs.nii,x=Bladder"],
        ["--delivered", "Plan=3"],
        ["--course", "--delivered", "Plna=3"],
        ["--course", "--delivered", "Plan=0"],
        ["--format", "xml"],
    ],
)
def test_a_wrong_call(folder, words):
    result = run(folder, *words)
    assert (result.exit_code, result.stdout) == (2, "")


def test_nothing_to_report(tmp_path):
    assert run(tmp_path / "absent").exit_code == 2
    assert records(tmp_path, status=1) == []


def test_a_structure_set_is_chosen_and_other_images_stay_quiet(tmp_path):
    sets = PATIENT.structure_set([box()], "Old"), PATIENT.structure_set([box(x=(-20, 0))], "New")
    rescan = replace(PATIENT, seed="rescan")
    others = [
        rescan.structure_set([box()], "Later"),
        *replace(PATIENT, seed="mr").ct(GRID, np.zeros((2, 4, 4))),
    ]
    save(tmp_path, [*sets, dose_of(), *others])
    assert "Choose one" in run(tmp_path).stderr
    assert mean(tmp_path, "--structure-set", "New") == pytest.approx(37.5)
    assert "no dose" not in run(tmp_path, "--structure-set", "New").stderr


def test_derived_structures_and_label_maps(tmp_path, folder):
    image = sitk.GetImageFromArray(np.full((10, 10, 10), 3, np.uint8))
    image.SetOrigin((0.5, -4.5, 0.5))
    sitk.WriteImage(image, tmp_path / "organs.nii.gz")
    labels = "--labels", f"{tmp_path / 'organs.nii.gz'},3=GTV"
    rule = "--derive", "Healthy=difference(Box, GTV)"
    assert mean(folder, *labels, *rule, "-s", "healthy") == pytest.approx((4 * 43.5 - 42) / 3)
    save(folder, trio(patient=OTHER))
    assert run(folder, *labels).exit_code == 2


def test_a_course(tmp_path):
    *_, boost = save(tmp_path, [*trio(field=40), PATIENT.plan(5, 15, "Boost"), dose_of(15, plan="Boost")])
    assert len(records(tmp_path)) == 2
    assert mean(tmp_path, "--course") == pytest.approx(55)
    assert mean(tmp_path, "--course", "--delivered", "boost=2") == pytest.approx(46)
    assert mean(tmp_path, "--course", "--delivered", "Boost=2/3") == pytest.approx(50)
    assert records(tmp_path, "--course-eqd2", 3)[0]["metrics"]["Mean[Gy] EQD2(3)"] == pytest.approx(58)
    boost.write_bytes(boost.read_bytes()[:5000])
    assert "may lack a plan" in str(records(tmp_path, "--course", status=1)[0]["findings"])


def test_constraints(tmp_path, folder):
    rule = '[[constraints]]\nstructure = "{}"\nmetric = "Max[Gy]"\nrelation = "<"\nlimit = {}\n'
    path = tmp_path / "set.toml"
    path.write_text(rule.format("Box", 50) + rule.format("Box", 45) + rule.format("Heart", 45))
    found = records(folder, "--constraints", path)
    assert [one["result"] for one in found] == ["pass", "fail", "unknown"]
    assert [one["margin"] for one in found] == pytest.approx([1.5, -3.5, None])
