"""Importing synthetic patients into a study, opening it, and reading a new metric from its curves.

Run `python -m tests.benchmarks.study` on Linux. Each patient has seven structures, a plan and a dose.
"""

import sys
from multiprocessing import Pool
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np

from desktop_app.engine.dicom.write import SyntheticPatient, save
from desktop_app.engine.study.database import open_study
from desktop_app.engine.workflows.demo.patients import rois_of
from desktop_app.engine.workflows.demo.pelvis import Pelvis
from desktop_app.engine.workflows.demo.plans import MODULATED
from desktop_app.gui.state.study_cases import list_cases
from tests.benchmarks.dvh import COMMAND, measured
from tests.studies import measured as stored_metric


def write(folder, number):
    pelvis, who = Pelvis.draw(np.random.default_rng(number)), SyntheticPatient(f"{number}", f"{number:05}")
    grid = pelvis.grid(4.5, 6.0)
    files = [who.structure_set(rois_of(pelvis, MODULATED)), who.plan(39, 78)]
    save(folder / who.patient_id, [*files, who.dose(grid, MODULATED.dose_gy(pelvis, grid))])


def timed(work):
    start = perf_counter()
    return work(), perf_counter() - start


def main(counts):
    with TemporaryDirectory() as name:
        folder = Path(name)
        for done, count in zip((0, *counts), counts, strict=False):
            with Pool() as pool:
                pool.starmap(write, [(folder / "dicom", number) for number in range(done, count)])
            study = folder / f"{count}.isostudy"
            _, seconds, _, megabytes = measured(COMMAND, "import", study, folder / "dicom")
            again = measured(COMMAND, "import", study)[1]
            listed, opening = timed(lambda study=study: list_cases(open_study(study)))
            values, reading = timed(lambda study=study: stored_metric(study, "Rectum V60Gy[%] EQD2(3)"))
            assert len(listed.cases) == sum(value is not None for value in values.values()) == count
            print(
                f"{count:,} patients: import {seconds:.1f} s ({1000 * seconds / count:.0f} ms each), largest "
                f"process {megabytes:.0f} MB, file {study.stat().st_size / 1e6:.0f} MB; again {again:.1f} s; "
                f"open {opening:.2f} s; a new metric {reading:.2f} s"
            )


if __name__ == "__main__":
    main([int(count) for count in sys.argv[1:]] or [200, 2000])
