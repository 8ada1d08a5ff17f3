"""From DICOM and a table to a prediction, through the widgets."""

import json
import subprocess
from threading import Event

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from desktop_app.cli.commissioning.phantom import DOSE, write_phantom
from desktop_app.engine.dicom.write import SyntheticPatient, save
from desktop_app.engine.drift.strategy import Strategy
from desktop_app.engine.study.model_file import load_model, save_model
from desktop_app.engine.study.recipe import make_recipe, read_recipe
from desktop_app.engine.workflows import predict_inputs
from desktop_app.engine.workflows.patients import Patient
from desktop_app.engine.workflows.predict import Forecaster
from desktop_app.engine.workflows.train import train_from_files
from tests.cohorts import write_table
from tests.engine.dicom.phantoms import box, trio
from tests.gui.cases import command, records
from tests.gui.wizard import Driver
from tests.recipes import QUICK, synthetic_columns, trained


@pytest.fixture
def phantom(tmp_path):
    return write_phantom(tmp_path)


def use(window, settle, folder, model):
    save_model(model, folder / "model.isomodel")
    window.open(folder / "model.isomodel")
    settle()
    return window.prediction


def type_in(qtbot, settle, panel, **values):
    for name, value in values.items():
        panel.values.fields[name].selectAll()
        qtbot.keyClicks(panel.values.fields[name], str(value))
        settle()


def phantom_model(phantom, **keys):
    given = {"table": str(phantom.table), "predictors": [DOSE, "age"], "outcome": {"column": "event"}}
    return train_from_files(make_recipe(given | {"validation": QUICK} | keys)).model


def test_from_dicom_and_a_table_to_a_prediction(window, settle, choose, qtbot, phantom, tmp_path):
    command(window, "Open DICOM…")
    choose(phantom.dicom)
    settle()
    means = [row["Mean[Gy]"] for row in records(window.case_panels.dvh.table)]
    assert means == pytest.approx([43.5, 43.2], abs=0.01)
    command(window, "Open table…")
    choose(phantom.table)
    settle()
    command(window, "Train model…")
    driver = Driver(qtbot, window)
    driver.add_columns(DOSE, "age")
    drift = driver.go_to(driver.wizard.drift)
    qtbot.keyClicks(drift.fields["age"], "2")
    model, results = driver.model(), driver.wizard.results
    assert model.sigmas[1].value == 2 and "AUC" in results.view.summary.text()
    for button, name in ((results.save, "m.isomodel"), (results.save_recipe, "r.toml")):
        driver.click(button)
        choose(tmp_path / name)
        settle()
    driver.finish()
    panel = window.prediction
    assert panel.status.text() == "Fill in 'age' to see the result."
    type_in(qtbot, settle, panel, age=63)

    for same in (
        load_model(tmp_path / "m.isomodel"),
        train_from_files(read_recipe(tmp_path / "r.toml")).model,
    ):
        forecast = Forecaster(same).predict([Patient("", {DOSE: 43.5, "age": 63})])[0].forecast
        assert panel.answer.risk.text() == f"{forecast.risk:.1%}"
        assert f"{forecast.interval[1]:.1%}" in panel.answer.interval.text()
        assert f"{forecast.risk_range[0]:.1%}" in panel.answer.drift.text()
        assert panel.answer.votes["Records"].text().startswith(f"{forecast.verdict.records.positive} of 160")
        assert same.validation.main == model.validation.main
    assert all(label.text()[0] in "▲▼◆" for label in panel.answer.calls.values())
    assert not window.state.modelling.unsaved

    panel.pdf.click()
    choose(tmp_path / "patient.pdf")
    settle()
    text = subprocess.check_output(["pdftotext", tmp_path / "patient.pdf", "-"], text=True)
    assert all(part in text for part in ("PHANTOM", panel.answer.risk.text(), "43.5 (DICOM)", "page 1 of 1"))


def test_a_late_result_never_shows_under_another_patient(
    window, settle, qtbot, phantom, tmp_path, monkeypatch
):
    for name, x in (("COLD", (-20, 0)), ("HOT", (10, 30))):
        save(tmp_path / "two" / name, trio(box(x=x), patient=SyntheticPatient(name, name)))
    panel = use(window, settle, tmp_path, phantom_model(phantom, predictors=[DOSE]))
    started, release, seen = Event(), Event(), []
    measure = predict_inputs.measure_plans

    def slow(model, cases, *rest):
        found = measure(model, cases, *rest)
        if cases and cases[0][0].patient_id == "COLD":
            started.set()
            release.wait(30)
        return found

    monkeypatch.setattr(predict_inputs, "measure_plans", slow)
    window.state.prediction.result.watch(
        lambda result: isinstance(result, str) or seen.append((panel.patient.text(), result.prediction))
    )
    window.open(tmp_path / "two")
    qtbot.waitUntil(started.is_set, timeout=60_000)
    window.state.patient.select_patient("HOT")
    assert not panel.answer.isVisible()
    settle()
    release.set()
    qtbot.wait(200)
    assert [(name, each.patient.id, round(each.forecast.values[0], 1)) for name, each in seen] == [
        ("Patient HOT", "HOT", 46.5)
    ]
    window.state.patient.select_patient("COLD")
    assert not panel.answer.isVisible() and not panel.values.fields[DOSE].text()


def test_what_if_is_answered_apart_from_the_patients_own(window, settle, qtbot, phantom, tmp_path):
    model = phantom_model(phantom)
    window.open(phantom.dicom)
    panel = use(window, settle, tmp_path, model)
    type_in(qtbot, settle, panel, age=63)
    own = panel.answer.risk.text()
    panel.what_if.wanted.click()
    qtbot.keyClick(panel.what_if.sliders[DOSE], Qt.Key.Key_End)
    settle()
    expected = model.risks(np.array([[phantom.values[:, 0].max(), 63]])).item()
    assert panel.what_if.answer.text().startswith(f"Would be {expected:.1%}")
    assert panel.answer.risk.text() == own
    type_in(qtbot, settle, panel, age=50)
    assert panel.what_if.answer.text() == "Move a slider."


def test_a_slow_learner_shows_its_population_verdict_first(window, settle, qtbot, tmp_path):
    model = trained(tmp_path, synthetic_columns(), learner={"kind": "tree", "depth": 2, "leaf": 10})
    panel, seen = use(window, settle, tmp_path, model), []
    type_in(qtbot, settle, panel, x0=70, x1=50)
    window.state.prediction.result.watch(
        lambda result: (
            isinstance(result, str)
            or seen.append(
                (
                    result.prediction.forecast.verdict.records.checked,
                    panel.answer.calls[Strategy.VOTE].text(),
                    panel.pdf.isEnabled(),
                )
            )
        )
    )
    window.state.prediction.type("x2", f"{model.cohort.values[:, 2].mean()}")
    settle()
    assert [checked for checked, *_ in seen] == [0, 16, 64, 300]
    assert [("Waiting" in call, printable) for _, call, printable in seen] == [(True, False)] * 3 + [
        (False, True)
    ]
    assert "sampled" in panel.answer.votes["Records"].text()


@pytest.mark.parametrize(
    ("outcome", "title"),
    [
        ({"column": "score"}, "Expected score"),
        ({"column": "grade"}, "Likeliest class of grade"),
        ({"columns": ["event", "high"]}, "Risk of event"),
    ],
)
def test_every_kind_of_outcome_is_reopened_shown_and_predicted(
    window, settle, qtbot, choose, tmp_path, outcome, title
):
    columns = synthetic_columns(columns=1)
    score = columns["x0"] + np.random.default_rng(5).normal(0, 4, 120)
    columns |= {
        "score": score,
        "grade": np.array(list("abc"))[np.digitize(score, [46, 54])],
        "high": 1 * (score > 52),
        "site": ["oral"] * 120,
    }
    model = trained(tmp_path, columns, outcome=outcome, eligibility=["site == oral"])
    panel = use(window, settle, tmp_path, model)
    window.open(tmp_path / "synthetic.csv")
    settle()
    command(window, "Train again from its recipe…")
    driver = Driver(qtbot, window)
    again = driver.model()
    assert (again.cohort.labels, again.validation.main) == (model.cohort.labels, model.validation.main)
    driver.finish()
    type_in(qtbot, settle, panel, x0=60)
    assert panel.status.text() == "Fill in 'site' to see the result."
    type_in(qtbot, settle, panel, site="skin")
    assert "meant for patients with site" in panel.status.text()
    type_in(qtbot, settle, panel, site="Oral")
    risks = model.risks(np.array([[60.0]]))[0]
    assert panel.title.text().startswith(title)
    if "columns" in outcome:
        panel.label.activated.emit(1)
        settle()
    shown = float(panel.answer.risk.text().rstrip("%")) / (1 if model.cohort.continuous else 100)
    assert shown == pytest.approx(risks[-1], rel=2e-3)
    for text, name in (("Save this prediction…", "a.pdf"), ("Save report…", "b.pdf")):
        command(window, text)
        choose(tmp_path / name)
        settle()
        assert panel.title.text().split()[-1] in subprocess.check_output(
            ["pdftotext", tmp_path / name, "-"], text=True
        )
    assert not window.findChildren(QMessageBox)


@pytest.mark.parametrize(
    ("changes", "words"),
    [({"event": [0] * 120}, "event"), ({"event": [1] * 3 + [0] * 117}, "3"), ({"x0": [5] * 120}, "x0")],
)
def test_the_wizard_says_why_a_cohort_cannot_be_trained(window, settle, qtbot, tmp_path, changes, words):
    write_table(tmp_path / "t.csv", synthetic_columns(columns=1) | changes)
    recipe = {"table": "t.csv", "predictors": ["x0"]}
    lines = [f"{name} = {json.dumps(value)}" for name, value in recipe.items()]
    (tmp_path / "r.toml").write_text(
        "\n".join([*lines, "[outcome]", "column = 'event'", "positive = '== 1'"])
    )
    window.open(tmp_path / "r.toml")
    driver = Driver(qtbot, window)
    refusal = next(filter(None, (driver.next() for _ in range(7))))
    assert words in refusal and "Traceback" not in refusal


def test_each_layout_shows_its_own_docks(window):
    def shown():
        return {name for name, dock in window.docks.named.items() if not dock.visibleRegion().isEmpty()}

    assert {"Cases", "Structures", "Prediction", "DVH"} == shown()
    window.commands["Cohort"].trigger()
    assert {"Model", "Findings"} == shown()
    window.docks.reveal("Constraints")
    assert "Constraints" in shown() and window.commands["Patient"].isChecked()
