import csv
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QImage

from desktop_app.engine.cohort.table_file import read_table
from desktop_app.engine.dicom.catalogue import scan
from desktop_app.engine.dicom.choices import Choices
from desktop_app.engine.dicom.write import SyntheticPatient, save
from desktop_app.plots.dvh_traces import Origin
from tests.engine.dicom.phantoms import PATIENT, box, dose_of, trio
from tests.gui.cases import command, form, records, show, two_boxes


@pytest.fixture
def panel(window):
    return window.case_panels.dvh


def along_x(mm):
    """30 to 50 Gy, evenly, over the box."""
    return np.maximum(30 + mm[..., 0], 0)


@pytest.fixture
def shown(window, settle, tmp_path):
    boost = [PATIENT.plan(2, 10, "Boost"), dose_of(10, plan="Boost")]
    show(window, settle, tmp_path / "case", [*two_boxes(field=along_x), *boost])
    state = window.state.patient
    state.select(next(case for case in state.catalogue.value.cases if case.plan_label == "Plan"))
    settle()


def means(panel, title="Mean[Gy]"):
    return [row[title] for row in records(panel.table)]


def hover(chart, x, y):
    chart.scene().sigMouseMoved.emit(chart.getViewBox().mapViewToScene(QPointF(x, y)))
    return chart.readout.toPlainText() if chart.readout.isVisible() else ""


def test_the_read_out_follows_absolute_and_relative_axes(shown, panel):
    assert hover(panel.chart, 35, 75) == "Box\n≥ 35.00 Gy (87.5%)\n75.0% (3.00 cc)"
    assert hover(panel.chart, 10, 20) == ""
    panel.controls.dose_unit.setCurrentText("% Rx")
    panel.controls.volume_unit.setCurrentText("cc")
    assert hover(panel.chart, 50, 2) == "Half\n≥ 20.00 Gy (50.0%)\n100.0% (2.00 cc)"
    assert panel.chart.getAxis("bottom").labelText == "Dose (% of prescription)"


def test_metrics_and_dose_basis(shown, window, panel):
    panel.controls.metrics.click()
    form(window).text.setPlainText("Mean[Gy]\nD95")
    form(window).accept()
    assert "D95" in form(window).problem.text()
    form(window).text.setPlainText("Mean[Gy]\nV45Gy[cc]")
    form(window).accept()
    assert means(panel) + means(panel, "V45Gy[cc]") == pytest.approx([40, 45, 1, 1], abs=0.01)
    panel.controls.scale.setCurrentText("EQD2")
    squares = 40**2 + 20**2 / 12
    assert means(panel, "Mean[Gy] EQD2(3)")[0] == pytest.approx((squares / 20 + 3 * 40) / 5, abs=0.01)


def test_a_second_plan_is_overlaid_until_the_case_changes(shown, window, settle, panel):
    panel.controls.other.activated.emit(1)
    settle()
    assert means(panel, "Dose") == ["Plan", "Boost", "Plan", "Boost"]
    assert means(panel) == pytest.approx([40, 10, 45, 10], abs=0.01)
    assert panel.note.text() == "Solid: Plan.  Dashed: Boost."
    assert not panel.controls.dose_unit.isEnabled()
    window.state.patient.select(
        next(c for c in window.case_panels.cases.model.cases if c.plan_label == "Boost")
    )
    settle()
    assert means(panel) == pytest.approx([10, 10], abs=0.01)


def test_the_planning_systems_dvh_is_overlaid(window, settle, panel, reference_data):
    window.open(reference_data / "dicom" / "varian_breast")
    settle()
    panel.controls.stored.click()
    with (reference_data / "dicom" / "planning_system_metrics.csv").open() as file:
        stated = next(row for row in csv.DictReader(file) if row["structure"] == "Breast")
    ours, theirs = (row for row in records(panel.table) if row["Structure"] == "Breast")
    assert (ours["Dose"], theirs["Dose"]) == ("B1", "Planning system")
    assert theirs["Mean[Gy]"] == pytest.approx(float(stated["Dmean"]), abs=0.01)
    assert Origin.STORED in {trace.origin for trace in panel.chart.visible()}


def test_curves_metrics_and_pictures_are_exported(window, settle, panel, choose, tmp_path):
    show(window, settle, tmp_path / "case", trio(box("=1+1"), box("<b>x"), field=along_x))
    for text, name in (
        ("Export curves…", "curves.csv"),
        ("Export metrics…", "metrics.xlsx"),
        ("Export picture…", "dvh.png"),
        ("Export picture…", "dvh.svg"),
    ):
        next(action for action in panel.controls.exports.actions() if action.text() == text).trigger()
        choose(tmp_path / name)
        settle()
    header, *rows = csv.reader((tmp_path / "curves.csv").read_text("utf-8-sig").splitlines())
    assert header == ["Dose (Gy), Synthetic", "'=1+1 (%)", "<b>x (%)"]
    dose_gy, volume, _ = np.array(rows, float).T
    assert volume == pytest.approx(np.clip(5 * (50 - dose_gy), 0, 100), abs=0.3)
    metrics = read_table(tmp_path / "metrics.xlsx")
    assert metrics.column("Structure").texts() == ["=1+1", "<b>x"]
    assert metrics.column("Mean[Gy]").numbers() == pytest.approx([40, 40], abs=0.01)
    assert QImage(str(tmp_path / "dvh.png")).width() > 1000
    assert {"=1+1", "<b>x", "Synthetic"} <= set(ElementTree.parse(tmp_path / "dvh.svg").getroot().itertext())


def add_constraint(window, structure, metric, sign, limit):
    window.case_panels.constraints.buttons["Add…"].click()
    entry = form(window)
    entry.structure.setEditText(structure)
    entry.measure.setEditText(metric)
    entry.relation.setCurrentText(sign)
    entry.limit.setValue(limit)
    entry.accept()


def test_constraints_are_edited_checked_saved_and_opened(shown, window, settle, choose, tmp_path):
    panel = window.case_panels.constraints
    add_constraint(window, "box", "Mean[Gy]", "≤", 42)
    add_constraint(window, "Half", "D50%[Gy]", "≥", 48)
    add_constraint(window, "Absent", "Max[Gy]", "<", 1)
    expected = [("✔ Pass", 2), ("✖ Fail", -3), ("? No value", None)]

    def results():
        return [(row["Result"], row["Margin"] and round(row["Margin"], 2)) for row in records(panel.table)]

    assert results() == expected
    panel.buttons["Save…"].click()
    choose(tmp_path / "pelvis.toml")
    settle()
    panel.table.selectRow(0)
    panel.buttons["Remove"].click()
    assert (results(), panel.summary.text().endswith("pelvis (not saved)")) == (expected[1:], True)
    panel.buttons["Open…"].click()
    form(window).accept()
    choose(tmp_path / "pelvis.toml")
    settle()
    assert results() == expected
    window.state.patient.select_patient("someone else")
    assert results() == [("", None)] * 3


def test_a_value_just_past_its_limit_does_not_read_as_on_it(window, settle, tmp_path):
    show(window, settle, tmp_path, trio(field=20.003))
    add_constraint(window, "Box", "Mean[Gy]", "≤", 20)
    content = window.case_panels.constraints.table.content
    assert [content.index(0, column).data() for column in (0, 3, 4)] == ["✖ Fail", "20.003", "-0.003"]


@pytest.mark.parametrize(
    ("kind", "title", "expected_gy"),
    [("Physical dose", "Max[Gy]", 50 + 5), ("EQD2", "Max[Gy] EQD2(3)", 50 * 5.5 / 5 + 5 * 8 / 5)],
)
def test_a_course_sums_the_delivered_fractions(shown, window, settle, panel, kind, title, expected_gy):
    command(window, "Sum a course of plans…")
    for case, tick, _, delivered in form(window).rows:
        tick.setChecked(True)
        delivered.setValue(case.plan_label == "Boost")
    form(window).kind.setCurrentText(kind)
    form(window).accept()
    settle()
    assert means(panel, title)[0] == pytest.approx(expected_gy, abs=0.05)
    assert window.case_panels.banner.details.text().startswith("Course of 2 plans")
    command(window, "Show this plan alone")
    settle()
    assert means(panel) == pytest.approx([40, 45], abs=0.01)


def test_a_derived_structure_is_listed_drawn_and_measured(shown, window, settle, panel):
    command(window, "Derive a structure…")
    form(window).others.item(1).setCheckState(Qt.CheckState.Checked)
    form(window).accept()
    settle()
    row = window.case_panels.structures.tree.topLevelItem(2)
    assert (row.text(0), float(row.text(1))) == ("Box-Half", pytest.approx(2, abs=0.02))
    assert means(panel)[2] == pytest.approx(35, abs=0.05)
    assert 2 in window.state.patient.view.scene.value.outlines
    command(window, "Box-Half")
    settle()
    assert means(panel, "Structure") == ["Box", "Half"]


def test_an_open_form_cannot_change_the_next_patient(window, settle, panel, tmp_path):
    save(tmp_path, trio(patient=SyntheticPatient("other", "P2")))
    show(window, settle, tmp_path, trio())
    command(window, "Fractions and prescription…")
    window.state.patient.select_patient("P2")
    form(window).prescription.setValue(60)
    form(window).accept()
    for patient, text in (("P2", "Rx 40 Gy  "), ("P1", "Rx 60 Gy (set by you)")):
        window.state.patient.select_patient(patient)
        settle()
        assert text in window.case_panels.banner.details.text()


def test_adopted_cases_reload_the_one_on_show_only_if_it_changed(shown, window, settle, panel, tmp_path):
    state = window.state.patient
    case, before = state.selected.value, state.dvhs.value
    state.adopt(scan([tmp_path]), {})
    assert state.dvhs.value is before
    state.adopt(scan([tmp_path]), {case.key: Choices(prescription_gy=50)})
    assert means(panel) == []
    settle()
    assert (state.selected.value, panel.chart.content.prescription_gy) == (case, 50)
    state.adopt(None, {})
    assert (state.selected.value, means(panel)) == (None, [])
