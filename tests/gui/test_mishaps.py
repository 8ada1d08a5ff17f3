"""Faults, and closing at a bad moment."""

import time
from threading import Event

from PySide6.QtWidgets import QMessageBox

from desktop_app.engine.files import FOLDERS
from tests.studies import write_cohort


def test_a_fault_is_told_and_logged_without_the_patient(window, settle):
    window.state.jobs.submit("fault", "Working", lambda _: {}["SYNTH-4711"], lambda _: None)
    settle()
    (box,) = window.findChildren(QMessageBox)
    log = (FOLDERS.user_log_path / "faults.log").read_text()
    assert "faults.log" in box.text() and "KeyError" in log and "SYNTH-4711" not in log
    box.close()


def test_closing_stops_a_job_and_finishes_a_save(window, tmp_path):
    started, path = Event(), tmp_path / "saved.txt"

    def endless(progress):
        while True:
            started.set()
            progress.check()

    window.state.jobs.submit("endless", "Working", endless, lambda _: None)
    window.state.jobs.save(path, lambda: (time.sleep(0.2), path.write_text("whole")))
    assert started.wait(30)
    window.close()
    assert path.read_text() == "whole"


def test_an_unplugged_folder_shows_a_reason_and_not_the_last_patient(window, settle, tmp_path):
    dicom, _ = write_cohort(tmp_path, 2)
    window.open(dicom)
    settle()
    patient = window.state.patient
    assert patient.dvhs.value
    dicom.rename(tmp_path / "unplugged")
    patient.select_patient("0001")
    settle()
    said = " ".join(map(str, window.state.findings.all()))
    assert patient.dvhs.value.case.patient_id == "0001" and not patient.dvhs.value.structures
    assert "No such file" in said and "unexpected" not in said
