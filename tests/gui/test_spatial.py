"""Spatial predictors in the window, and in a study."""

import numpy as np
import pytest
from PySide6.QtWidgets import QMessageBox

from desktop_app.engine.dicom.write import Roi
from desktop_app.gui.wizards.spatial_form import SpatialForm
from tests.commands import run
from tests.engine.dicom.phantoms import circle, trio
from tests.gui.cases import command, records, show
from tests.gui.wizard import Driver
from tests.studies import mean_gy, measured, write_cohort, write_patient

COUNT, MOMENT = 40, "Box moment(020)"


def moment(mean):
    return 25 / 3 / (4000 * mean) ** (2 / 3)


@pytest.fixture
def study(tmp_path):
    assert run("import", tmp_path / "s.isostudy", *write_cohort(tmp_path, COUNT)).exit_code == 0
    return tmp_path / "s.isostudy"


def test_a_click_on_the_map_moves_the_crosshair_to_that_part_of_the_wall(window, settle, tmp_path):
    show(window, settle, tmp_path, trio(Roi("Rectum", [circle(z, 10) for z in np.arange(-29.5, 30)])))
    window.docks.reveal("Surface map")
    settle()
    panel = window.case_panels.docks["Surface map"]
    panel.chart.picked.emit(0.5, 0.5)
    assert window.state.patient.view.cursor_mm.value == pytest.approx([0, -10, 0], abs=0.6)
    assert {row["Measure"]: row["Value"] for row in records(panel.table)}["surface(40Gy)"] == pytest.approx(
        50, abs=2
    )


def test_moments_are_chosen_compared_and_computed_for_the_patient_on_show(window, settle, qtbot, study):
    window.open(study)
    settle()
    command(window, "Train model…")
    driver = Driver(qtbot, window)
    page = driver.go_to(driver.wizard.predictors)
    page.structure.setCurrentText("Box")
    driver.click(page.add_metric)
    driver.click(page.add_spatial)
    page.findChild(SpatialForm).accept()
    settle()
    assert len(page.chosen.rows) == 1 + 13
    page.chosen.replace(row for row in page.chosen.rows if row.name in ("Box Mean[Gy]", MOMENT))
    model = driver.model()
    place = [each.name for each in model.cohort.predictors].index(MOMENT)
    expected = sorted(moment(mean_gy(number)) for number in range(COUNT))
    assert sorted(model.cohort.values[:, place]) == pytest.approx(expected, rel=2e-3)
    assert [each.name for each in model.validation.predictor_sets] == ["Without the spatial predictors"]
    driver.finish()
    window.state.patient.select_patient("0003")
    settle()
    assert window.prediction.answer.risk.text().endswith("%") and not window.findChildren(QMessageBox)


def test_the_mean_maps_of_two_outcomes_differ_as_their_doses_do(window, settle, study):
    window.open(study)
    settle()
    window.cohort.state.ask(column="event")
    window.cohort.centre.tabs.setCurrentWidget(page := window.cohort.centre.pages["Maps"])
    settle()
    raised, events = (
        np.arange(COUNT) % 20,
        np.loadtxt(study.with_name("table.csv"), delimiter=",", skiprows=1)[:, 2],
    )
    expected = raised[events == 1].mean() - raised[events == 0].mean()
    rows = records(page.table)
    assert [row["Difference (Gy)"] for row in rows] == pytest.approx([expected] * 21**2, abs=0.01)
    assert max(row["p"] for row in rows) < 0.01


def test_a_study_keeps_them_until_the_patient_changes(study, tmp_path):
    first = measured(study, MOMENT)
    (tmp_path / "dicom").rename(tmp_path / "unplugged")
    assert measured(study, MOMENT) == first
    (tmp_path / "unplugged").rename(tmp_path / "dicom")
    write_patient(tmp_path / "dicom", 3, raised_gy=10)
    run("import", study, tmp_path / "dicom")
    assert measured(study, MOMENT)["0003"] == pytest.approx(moment(mean_gy(3) + 10), rel=2e-3)
