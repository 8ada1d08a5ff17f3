import json

import pytest
from typer.testing import CliRunner

from desktop_app.cli.main import app
from desktop_app.engine.study.model_file import load_model, save_model
from tests.cohorts import write_table
from tests.monitoring import synthetic_table, trained_on
from tests.recipes import synthetic_columns


@pytest.fixture(scope="module")
def model():
    return trained_on(synthetic_table())


@pytest.fixture
def files(model, tmp_path):
    save_model(model, tmp_path / "model.isomodel")
    columns = synthetic_columns(300, seed=1)
    same = write_table(tmp_path / "same.csv", columns)
    return (
        tmp_path / "model.isomodel",
        same,
        write_table(tmp_path / "moved.csv", columns | {"x1": columns["x1"] + 1}),
    )


def run(*words, status=0):
    result = CliRunner().invoke(app, [*map(str, words), "--format", "json"], catch_exceptions=False)
    assert result.exit_code == status, result.stderr
    return json.loads(result.stdout) if result.stdout else result.stderr


def test_a_quiet_result_leaves_the_file_alone(files):
    model, same, moved = files
    before = model.read_bytes()
    found = run("monitor", model, same)
    assert found["drifted"] is False and found["findings"] == []
    assert [(each["name"], each["drifted"]) for each in found["predictors"]] == [
        (f"x{at}", False) for at in range(3)
    ]
    assert found["performance"]["auc"]["low"] < found["performance"]["auc"]["value"]
    assert run("monitor", model, moved, "--no-flag")["drifted"] is True
    assert model.read_bytes() == before


def test_a_flag_reaches_every_prediction_until_it_is_lifted(files, tmp_path):
    model, same, moved = files
    few = write_table(tmp_path / "few.csv", synthetic_columns(3, seed=2))

    def warned():
        return ["monitor flagged it" in json.dumps(each["findings"]) for each in run("predict", model, few)]

    run("monitor", model, moved, "--lift-flag")
    run("monitor", model, same)
    assert warned() == [True] * 3
    run("monitor", model, same, "--lift-flag")
    assert warned() == [False] * 3


def test_new_versions_go_to_files_of_their_own(files, tmp_path):
    model, _, moved = files
    run("monitor", model, moved, "--recalibrate", tmp_path / "a", "--retrain", tmp_path / "b")
    assert [load_model(tmp_path / name).updates[0].split()[0] for name in "ab"] == ["Recalibrated", "Trained"]
    assert load_model(tmp_path / "b").flag is None and load_model(model).updates == ()
    assert "is taken" in run("monitor", model, moved, "--retrain", model, status=2)


def test_what_fails_still_leaves_the_rest_printed(files, tmp_path):
    columns = synthetic_columns(300, seed=1)
    del columns["x2"]
    found = run(
        "monitor",
        files[0],
        write_table(tmp_path / "t.csv", columns),
        "--recalibrate",
        tmp_path / "a",
        status=1,
    )
    assert [found["drifted"], *(each["drifted"] for each in found["predictors"])] == [
        None,
        False,
        False,
        None,
    ]
    assert found["performance"] is None and not (tmp_path / "a").exists()
