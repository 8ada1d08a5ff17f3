"""Studies and the Cohort layout."""

import csv

import numpy as np
import pytest
from PySide6.QtWidgets import QMessageBox

from desktop_app.engine.study.database import open_study
from desktop_app.engine.study.log import read_log
from desktop_app.engine.study.model_file import load_model, save_model
from tests.cohorts import write_table
from tests.gui.cases import command, form, records
from tests.gui.wizard import Driver
from tests.recipes import synthetic_columns, trained
from tests.studies import mean_gy, write_boost, write_cohort

COUNT = 40


@pytest.fixture
def study(window, settle, choose, tmp_path):
    dicom, table = write_cohort(tmp_path, COUNT)
    write_boost(dicom, 1)
    window.open(table)
    settle()
    command(window, "New study…")
    choose(tmp_path / "s.isostudy")
    settle()
    command(window, "Import a DICOM folder…")
    choose(dicom)
    settle()
    yield tmp_path / "s.isostudy"
    assert not window.findChildren(QMessageBox)


def test_from_a_folder_and_a_table_to_an_approved_model_that_reopens(window, settle, qtbot, study):
    imports = window.study.imports
    assert imports.summary.text() == "40 patients: 39 ready. 1 with plans to choose."
    command(window, "Course rule…")
    form(window).plans.setCurrentIndex(1)
    form(window).accept()
    settle()
    assert {row["Patient"]: row["Total (Gy)"] for row in records(imports.table)}["0001"] == 50
    command(window, "Structure names…")
    form(window).all.click()
    form(window).accept()
    settle()

    command(window, "Train model…")
    driver = Driver(qtbot, window)
    page = driver.go_to(driver.wizard.predictors)
    page.structure.setCurrentText("Parotid_L")
    driver.click(page.add_metric)
    model = driver.model()
    assert sorted(model.cohort.values[:, 0].round(1)) == sorted(
        mean_gy(n) + 10 * (n == 1) for n in range(COUNT)
    )
    driver.finish()
    assert "draft" in window.prediction.caveats.text()
    library = window.study.library
    library.approve.click()
    form(window).accept()
    assert "without a threshold" in form(window).problem.text()
    form(window).threshold.setText("30 %")
    form(window).action.setText("Replan")
    form(window).accept()
    settle()
    assert [row["Status"] for row in records(library.table)] == ["approved", "draft"]
    window.state.patient.select_patient("0018")
    settle()
    risk = window.prediction.answer.risk.text()
    assert (
        "30.0%" in window.prediction.answer.verdict.text()
        and "Replan" in window.prediction.answer.verdict.text()
    )
    assert f"0018: Risk of event = 1: {risk}" in records(window.study.log.table)[0]["What"]

    command(window, "Close study")
    settle()
    assert window.state.modelling.model.value is None and window.state.patient.catalogue.value is None
    window.open(study)
    settle()
    window.state.patient.select_patient("0018")
    settle()
    assert window.prediction.answer.risk.text() == risk and not window.prediction.caveats.text()


def test_the_cohort_tabs_follow_the_filter_and_a_double_click_opens_the_patient(window, settle, qtbot, study):
    centre = window.cohort.centre
    command(window, "Dose metrics as columns…")
    form(window).text.setPlainText("Box Mean[Gy]")
    form(window).accept()
    window.cohort.state.ask(filter="Box Mean[Gy] > 53", column="event")
    settle()
    rows = records(centre.rows.table)
    assert [row["Box Mean[Gy]"] for row in rows] == pytest.approx(
        [mean_gy(n) for n in range(10, 20)] * 2, abs=1e-3
    )
    for name, page in centre.pages.items():
        centre.tabs.setCurrentWidget(page)
        settle()
        if name == "Maps":
            assert "the maps of 5 patients" in page.frame.hint.text()
            continue
        assert name in ("Table", "Matching", "Missing") or page.frame.currentWidget() is page.frame.content, (
            name
        )
    window.cohort.state.ask(column="")
    centre.tabs.setCurrentWidget(centre.pages["DVHs"])
    settle()
    dose_gy, _, median, _ = np.array(centre.pages["DVHs"].table.content.rows, float).T
    assert np.interp(58, dose_gy, median) == pytest.approx(50, abs=0.5)
    centre.rows.table.activated.emit(centre.rows.table.model().index(2, 0))
    assert window.state.patient.patient_id.value == "0012" and window.commands["Patient"].isChecked()


def test_the_export_is_pseudonymised_and_logged(window, settle, choose, study, tmp_path):
    command(window, "Export the training table…")
    form(window).accept()
    choose(tmp_path / "out.csv")
    settle()
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert (
        len(rows) == COUNT
        and all(row["patient"].startswith("P") for row in rows)
        and "Box Mean[Gy]" in rows[0]
    )
    assert read_log(open_study(study))[-1].summary == "Exported 40 rows under pseudonyms."


def test_the_preview_puts_unclear_cells_to_the_user(window, settle, qtbot, tmp_path):
    days = ["01/02/2020", "03/04/2020"] * 6
    window.open(
        write_table(tmp_path / "t.csv", {"id": range(12), "age": [">50", *range(41, 52)], "seen": days})
    )
    settle()
    centre = window.cohort.centre
    assert "2 questions" in centre.notice.text()
    centre.preview.click()
    settle()
    questions = form(window).questions
    qtbot.keyClicks(questions.value, "55")
    for answer in ("Read as this", "Day first"):
        questions.buttons[answer].click()
        settle()
    form(window).accept()
    settle()
    first = records(centre.rows.table)[0]
    assert (first["age"], first["seen"], centre.notice.text()) == (55, "2020-02-01", "")


def test_the_monitor_flags_the_model_on_each_prediction_and_retrains_it(window, settle, choose, tmp_path):
    save_model(trained(tmp_path, synthetic_columns(200, 1)), tmp_path / "m.isomodel")
    later = synthetic_columns(200, 1, seed=3)
    later |= {"id": [f"L{row}" for row in range(200)], "x0": later["x0"] + 8}
    window.open(tmp_path / "m.isomodel", write_table(tmp_path / "later.csv", later))
    settle()
    command(window, "Monitor for drift")
    panel = window.monitor.panel
    panel.compare.click()
    settle()
    assert "x0" in panel.results.words.text() and load_model(tmp_path / "m.isomodel").flag.predictors == (
        "x0",
    )
    window.state.patient.select_patient("L0")
    settle()
    assert "The monitor flagged it" in window.prediction.caveats.text()
    panel.retrain.click()
    settle()
    form(window).accept()
    choose(tmp_path / "new.isomodel")
    settle()
    assert load_model(tmp_path / "new.isomodel").cohort.values.mean() == pytest.approx(later["x0"].mean())
    assert "flagged" not in window.prediction.caveats.text()
