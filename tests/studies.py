"""Synthetic cohorts of boxes in a linear dose, whose metrics are known in closed form."""

from datetime import date

import numpy as np

from desktop_app.engine.dicom.write import SyntheticPatient, save
from desktop_app.engine.study.database import open_study
from desktop_app.engine.workflows.case_values import Wanted
from desktop_app.engine.workflows.studies.stored_cases import StudyCases
from tests.cohorts import write_table
from tests.engine.dicom.phantoms import box, centred_grid, dose_of, ramp

COARSE = centred_grid(spacing=(10, 10, 10), shape=(7, 7, 11))
LOCAL_NAMES = ("Lt Parotid", "PAROTID_L", "LeftParotid")


def mean_gy(number):
    return 43.5 + number % 20


def patient(number, day=1):
    return SyntheticPatient(f"study {number}", f"{number:04}", f"Synthetic^Box{number}", date(2020, 1, day))


def write_patient(folder, number, rois=None, raised_gy=0):
    who = patient(number)
    rois = rois or [box(LOCAL_NAMES[number % 3]), box("Box")]
    dose = dose_of(lambda points: ramp(points) + number % 20 + raised_gy, COARSE, who)
    save(folder / who.patient_id, [who.structure_set(rois), who.plan(20, 40), dose])


def write_boost(folder, number):
    """An even 10 Gy in 5 fractions, three weeks later."""
    who = patient(number, day=22)
    save(folder / who.patient_id / "boost", [who.plan(5, 10, "Boost"), dose_of(10, COARSE, who, "Boost")])


def write_cohort(folder, count, **more):
    """The DICOM folder and the table."""
    for number in range(count):
        write_patient(folder / "dicom", number)
    random, numbers = np.random.default_rng(0), np.arange(count)
    columns = {
        "patient": [f"{number:04}" for number in numbers],
        "age": random.integers(40, 80, count),
        "event": 1 * (numbers % 20 + random.normal(0, 3, count) > 10),
    }
    return folder / "dicom", write_table(folder / "table.csv", columns | more)


def measured(path, predictor="Box Mean[Gy]"):
    cases = StudyCases(open_study(path))
    found, _ = cases.measure(Wanted.among([predictor], {}), cases.patients())
    return {each.patient: each.readings[predictor].value for each in found.values()}


def expected(count):
    return {f"{number:04}": mean_gy(number) for number in range(count)}
