"""The synthetic patients: who they are, how they were treated, and what became of them."""

import math
from dataclasses import dataclass, replace
from datetime import date, timedelta
from pathlib import Path

import numpy as np

from desktop_app.engine.dicom.geometry import Grid, Volume
from desktop_app.engine.dicom.write import Roi, SyntheticPatient, save
from desktop_app.engine.workflows.demo.pelvis import Organ, Pelvis
from desktop_app.engine.workflows.demo.plans import CONFORMAL, MODULATED, Technique

NEW_PATIENTS = 3
"""The first few have a CT and an alternative plan, and no outcome yet."""
PATIENTS = 200 + NEW_PATIENTS
FIRST_DAY, YEARS = date(2011, 1, 10), 12
COLOURS = {
    "Body": (120, 190, 120),
    "Prostate": (255, 150, 200),
    "PTV": (255, 70, 70),
    "Rectum": (215, 140, 60),
    "Bladder": (250, 230, 70),
    "Femur_Head_L": (90, 200, 255),
    "Femur_Head_R": (150, 150, 255),
}
PROGRAMMES = ("Diet advice", "Fibre supplement", "Pelvic floor training")
ARC = tuple(range(10, 360, 30))
KINDS = {"Body": "EXTERNAL", "PTV": "PTV", "Prostate": "CTV"}


def true_risk(v65_percent: float, age: float, anticoagulants: bool) -> float:
    """The made-up dose-response for rectal bleeding of grade 2 or more."""
    return 1 / (1 + math.exp(1.8 - 0.13 * (v65_percent - 15) - 0.05 * (age - 70) - 1.0 * anticoagulants))


@dataclass(frozen=True)
class Record:
    """A row of the outcomes table."""

    patient: str
    synthetic: str
    treated: str
    technique: str
    prescription_gy: float
    age: int
    anticoagulants: str
    diabetes: str
    bowel_score_before: int
    bowel_programme: str | None
    bowel_score_follow_up: int | None
    rectal_bleeding_grade: int | None


def rois_of(pelvis: Pelvis, technique: Technique) -> list[Roi]:
    organs = {**pelvis.organs, "PTV": technique.target(pelvis)}
    return [Roi(roi, organs[roi].contours_mm(), rgb, KINDS.get(roi, "ORGAN")) for roi, rgb in COLOURS.items()]


def write_patient(number: int, folder: Path) -> Record:
    """Write one patient's DICOM files. Practice moves from 3D-CRT to IMRT around 2016."""
    random = np.random.default_rng([7, number])
    new = number <= NEW_PATIENTS
    years = YEARS + 2 + number / 20 if new else YEARS * (number - NEW_PATIENTS - random.random()) / PATIENTS
    usual = MODULATED if years > random.normal(5.5, 0.8) else CONFORMAL
    technique = replace(usual, margin_mm=usual.margin_mm + random.uniform(-1, 2))
    pelvis = Pelvis.draw(random)
    grid = pelvis.grid(2.5, 3.0) if new else pelvis.grid(4.5, 6.0)
    dose = Volume(grid, technique.dose_gy(pelvis, grid))

    name, day = f"SYNTH-{number:03}", FIRST_DAY + timedelta(days=round(365.25 * years))
    files = SyntheticPatient(f"demo {number}", name, f"Synthetic^Prostate {number:03}", day)
    datasets = [
        files.structure_set(rois_of(pelvis, technique)),
        files.plan(technique.fractions, technique.prescription_gy, technique.name),
        files.dose(grid, dose.values, technique.name),
    ]
    age, (anticoagulants, diabetes) = round(random.normal(70, 6)), random.random(2) < (0.25, 0.18)
    bleeds = random.random() < true_risk(_v65_percent(pelvis.organs["Rectum"], dose), age, anticoagulants)
    grade = 2 * int(bleeds) + int(random.random() < 0.25)
    before, programme, after = _bowel_function(np.random.default_rng([8, number]), bool(diabetes))
    if new:
        alternative, later = (
            replace(technique, name="VMAT", gantry_degrees=ARC, sparing=0.45),
            replace(files, date=day + timedelta(2)),
        )
        datasets.append(later.plan(alternative.fractions, alternative.prescription_gy, alternative.name))
        datasets.append(later.dose(grid, alternative.dose_gy(pelvis, grid), alternative.name))
        scan = pelvis.grid(1.25, 3.0)
        datasets += files.ct(scan, pelvis.ct_hu(scan, random))
    save(folder / name, datasets)
    answers = ("yes" if answer else "no" for answer in (anticoagulants, diabetes))
    treatment = (day.isoformat(), technique.name, technique.prescription_gy)
    known = (None, None, None) if new else (programme, after, grade)
    return Record(name, "yes", *treatment, age, next(answers), next(answers), before, *known)


def _bowel_function(random: np.random.Generator, diabetes: bool) -> tuple[int, str, int]:
    """Training helps most, but goes more often to those who start worst, so that it looks no better."""
    before = round(np.clip(random.normal(70, 10), 40, 98))
    odds = np.exp(np.array([0, -0.03, -0.085]) * (before - 70))
    given = random.choice(len(PROGRAMMES), p=odds / odds.sum())
    after = 0.9 * before - 3 * diabetes + (0, 1.5, 6)[given] + random.normal(0, 4)
    return before, PROGRAMMES[given], round(min(after, 100))


def _v65_percent(rectum: Organ, dose: Volume) -> float:
    """By counting points, so that the outcomes owe nothing to the DVHs that are later read from the files."""
    points = Grid.regular([-36, 10, -69], (3.0, 1.5, 1.5), (51, 60, 49))
    inside = points.to_patient(np.argwhere(rectum.reach(points) <= 1))
    return 100 * float(np.mean(dose.sample(inside) >= 65))
