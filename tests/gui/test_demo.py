"""The demo, and each kind of advice in it."""

import subprocess
from functools import cache

import numpy as np
import pytest
from PySide6.QtWidgets import QDialog, QMessageBox, QTabBar, QTableWidgetItem, QWizard

from desktop_app.engine.advice.pathway import read_pathway
from desktop_app.engine.study.model_file import load_model
from desktop_app.engine.workflows.demo.patients import true_risk
from desktop_app.engine.workflows.demo.study import prepare_demo
from tests.commands import printed, run
from tests.gui.cases import command, form, records
from tests.gui.wizard import Driver


@pytest.fixture
def demo(window, settle):
    command(window, "Open the synthetic demo")
    settle()
    yield window
    assert not window.findChildren(QMessageBox)


@pytest.fixture
def report(settle, choose, tmp_path):
    @cache
    def text_of(button):
        button.click()
        choose(tmp_path / "r.pdf")
        settle()
        return " ".join(subprocess.check_output(["pdftotext", tmp_path / "r.pdf", "-"], text=True).split())

    return text_of


def last_logged(window):
    return window.state.study.log.value[-1].summary


def test_it_opens_on_a_marked_prediction_near_the_known_truth(demo):
    assert demo.prediction.synthetic.isVisible() and demo.case_panels.banner.synthetic.isVisible()
    assert demo.prediction.answer.risk.text().endswith("%") and demo.state.patient.view.scene.value.image
    model = load_model(prepare_demo().model)
    truth = [true_risk(*row) for row in model.cohort.values]
    low, high = model.intervals(model.cohort.values)[:, 0].T
    assert np.corrcoef(model.risks(model.cohort.values).ravel(), truth)[0, 1] > 0.9
    assert np.mean((low < truth) & (truth < high)) > 0.5


def test_with_no_window_it_writes_reports(tmp_path):
    assert "Synthetic" in run("demo", "--out", tmp_path).stdout
    assert len((tmp_path / "synthetic_predictions.csv").read_text().splitlines()) == 204


def test_a_published_model_is_confirmed_on_record(demo, settle, qtbot, report):
    demo.docks.reveal("Published models")
    settle()
    panel = demo.advice.published
    assert panel.title.text() == "Rectum, Michalski 2010" and "Not yet confirmed" in panel.standing.text()
    panel.confirm.click()
    form(demo).checked.setChecked(True)
    form(demo).name.setText("<b>Physicist")
    form(demo).accept()
    settle()
    assert "by <b>Physicist" in panel.standing.text() and "by <b>Physicist" in last_logged(demo)
    assert all(words in report(panel.report) for words in ("SYNTHETIC", "by <b>Physicist"))


def test_a_users_model_is_added_in_a_form_and_validated(demo, settle):
    command(demo, "Library of published models…")
    settle()
    library = form(demo)
    library.add.click()
    (editor,) = [each for each in library.findChildren(QDialog) if each.isVisible()]
    for field in editor.texts.values():
        field.setText("Ours")
    editor.structures.setText("Rectum")
    for name, value in {"n": 0.1, "m": 0.15, "td50_gy": 75}.items():
        editor.numbers[name].setText(str(value))
    editor.accept()
    settle()
    library.table.selectRow(library.table.model().rowCount() - 1)
    library.validate.click()
    (wizard,) = library.findChildren(QWizard)
    for _ in range(3):
        settle()
        wizard.button(QWizard.WizardButton.NextButton).click()
    settle()
    assert "In 200 patients with 54 events" in wizard.results.summary.text(), (
        wizard.currentPage().problem.text()
    )
    assert last_logged(demo) == "Validated 'Ours' on the cohort"


def test_the_alternative_plan_lowers_the_risk(demo, settle, report):
    command(demo, "Compare plans…")
    settle()
    dialog = form(demo)
    own, michalski, *_ = records(dialog.risks)
    assert (
        own["IMRT"] == demo.prediction.answer.risk.text()
        and own["Verdict"] == michalski["Verdict"] == "Lower."
    )
    assert dialog.difference.image.image.min() < -5 and "Compared the plans" in last_logged(demo)
    assert all(words in report(dialog.report) for words in ("VMAT against IMRT", own["Change"], "SYNTHETIC"))


def test_the_pathway_asks_step_by_step_and_records_the_decision(demo, settle, qtbot, report):
    command(demo, "Follow the pathway…")
    settle()
    dialog = form(demo)
    steps = [
        {"urgency_score": 7, "weight_loss_kg": 4, "straining_days_a_week": 3},
        {"faecal_hb_ug_per_g": 20},
        {"telangiectasia_score": 7},
    ]
    for answers in steps:
        assert dialog.questions.fields.keys() == answers.keys()
        for name, value in answers.items():
            qtbot.keyClicks(dialog.questions.fields[name], str(value))
        dialog.go_on.click()
        settle()
    dialog.skip.click()
    settle()
    assert [row["Tag"] for row in records(dialog.table)] == ["▼ Discarded", "▲ Possible", "Not tested"]
    dialog.decision.setText("Treat as proctitis")
    dialog.record.click()
    settle()
    assert last_logged(demo).endswith("Decision: Treat as proctitis") and "Treat as proctitis" in report(
        dialog.report
    )


def test_an_edited_pathway_is_saved_and_followed(demo, settle, choose, tmp_path):
    command(demo, "Edit the pathway…")
    settle()
    editor, before = form(demo), demo.state.study.documents.value["pathway"]
    for severity in ("high", "7"):
        editor.grid.setItem(0, 1, QTableWidgetItem(severity))
        editor.accept()
        assert bool(editor.problem.text()) == (severity == "high")
    choose(tmp_path / "p.toml")
    settle()
    assert read_pathway(tmp_path / "p.toml").hypothesis[0].severity == 7
    assert "7" in [row["Severity"] for row in records(form(demo).table)]
    demo.state.study.store("pathway", before)


def test_the_therapy_that_helps_most_is_advised(demo, settle, report, tmp_path):
    command(demo, "Set up the therapies…")
    wizard = form(demo)
    for name in ("NextButton", "NextButton", "FinishButton"):
        settle()
        wizard.button(getattr(QWizard.WizardButton, name)).click()
    settle()
    dialog = form(demo)
    dialog.typical.setChecked(True)
    settle()
    assert dialog.advice.text().startswith("'Pelvic floor training' is advised")
    assert "is advised" in report(dialog.report) and "ranked bowel_programme" in last_logged(demo)
    recipe = f"study = '{prepare_demo().study}'\npredictors = ['age', 'diabetes', 'bowel_score_before']\n"
    (tmp_path / "r.toml").write_text(recipe + "[outcome]\ncolumn = 'bowel_score_follow_up'\nharmful = false")
    (typical,) = printed("therapy", tmp_path / "r.toml", "--therapy", "bowel_programme")["patients"]
    assert [each["expected"]["value"] for each in typical["ranking"]] == [
        o.expected.value for o in dialog.ranking.options
    ]


def test_every_layout_fits_a_small_screen(demo, settle, qtbot):
    for layout in ("Cohort", "Patient"):
        demo.commands[layout].trigger()
        for _ in ("as first shown", "after a reset"):
            settle()
            qtbot.wait(300)
            space = demo.docks.currentWidget()
            bars = [bar for bar in space.findChildren(QTabBar) if bar.parent() is space]
            assert sum(bar.isVisible() and bar.geometry().intersects(space.rect()) for bar in bars) == 2
            assert demo.width() <= 1366 and demo.height() <= 730
            assert space.docks["Prediction" if layout == "Patient" else "Model"].width() > 340
            command(demo, "Reset layout")


def test_a_model_with_other_predictors_replaces_the_librarys_on_show(demo, settle, qtbot):
    demo.docks.reveal("Published models")
    command(demo, "Train again from its recipe…")
    driver = Driver(qtbot, demo)
    driver.add_columns("diabetes")
    model = driver.model()
    driver.finish()
    assert demo.state.prediction.result.value.model is model and len(model.inputs) == 4
    assert demo.prediction.answer.risk.text().endswith("%") and not demo.prediction.visibleRegion().isEmpty()
    assert {row["Driver"] for row in records(demo.prediction.answer.drivers)} == set(model.inputs)
