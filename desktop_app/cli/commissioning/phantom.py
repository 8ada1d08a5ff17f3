"""The synthetic case and cohort that the self-test works on."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from desktop_app.engine.dicom.geometry import AXIAL, Grid
from desktop_app.engine.dicom.write import Roi, SyntheticPatient, save
from desktop_app.report.spreadsheet import save_rows

PATIENT, DOSE, ROWS, AGE = "PHANTOM", "Box Mean[Gy]", 40, 63.0
# A box of 20 × 10 × 20 mm in a dose of 40 + 0.3 x + 0.2 y + 0.1 z.
CLOSED_FORMS = {
    "Volume[cc]": 4.0,
    "Min[Gy]": 38.5,
    "Mean[Gy]": 43.5,
    "Max[Gy]": 48.5,
    "V45.5Gy[%]": 2500 / 144,
}


@dataclass(frozen=True, eq=False)
class Phantom:
    dicom: Path
    table: Path
    values: np.ndarray
    """Each row's dose and age."""
    outcomes: np.ndarray


def write_phantom(folder: Path) -> Phantom:
    patient, shape = SyntheticPatient("self-test", PATIENT), (25, 33, 33)
    grid = Grid.regular(np.array([-40.0, -40, -30]), (2.5, 2.5, 2.5), shape, AXIAL)
    z, y, x = np.indices(shape) * 2.5 - np.array([30, 40, 40])[:, None, None, None]
    outlines = [
        np.array([[0, -5, at], [20, -5, at], [20, 5, at], [0, 5, at]], float) for at in range(-4, 16, 2)
    ]
    files = [patient.structure_set([Roi("Box", outlines), Roi("Brick", outlines[:7])]), patient.plan(20, 40)]
    files += [patient.dose(grid, 40 + 0.3 * x + 0.2 * y + 0.1 * z, bits=32)]
    # The CT's voxels fill the box exactly.
    files += patient.ct(Grid.regular(np.array([-38.75, -38.75, -28.75]), (2.5,) * 3, shape), 2 * (x + 1.25))
    save(folder / "dicom", files)
    random = np.random.default_rng(0)
    values = random.normal([43, 60], [6, 8], (ROWS, 2)).round(2)
    outcomes = (values[:, 0] + random.normal(0, 4, ROWS) > 43).astype(int)
    rows = [(f"S{row}", *values[row].tolist(), int(outcomes[row]), "yes") for row in range(ROWS)]
    save_rows(folder / "synthetic.csv", [("patient", DOSE, "age", "event", "synthetic"), *rows])
    return Phantom(folder / "dicom", folder / "synthetic.csv", values, outcomes)
