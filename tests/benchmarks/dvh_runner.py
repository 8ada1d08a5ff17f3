"""One tool's way from files to all DVHs. dvh.py runs this file in each tool's own environment.

`TOOL warm FOLDER` prints the best wall and CPU seconds of several runs, after one that is not timed.
`TOOL batch FOLDER` does each patient under the folder once, on two processes.
"""

import sys
import time
from multiprocessing import Pool
from pathlib import Path


def with_isodrift(folder):
    from desktop_app.engine.dicom.catalogue import scan
    from desktop_app.engine.workflows.dvh import case_dvhs

    return sum(bool(one.dvh) for case in scan([folder]).cases for one in case_dvhs(case).structures)


def with_pydcm(folder):
    import pydcm

    rois = pydcm.dcmread(str(folder / "RS.dcm")).ROIContourSequence
    drawn = [int(roi.ReferencedROINumber) for roi in rois if getattr(roi, "ContourSequence", None)]
    return len([pydcm.dvhcalc(folder / "RS.dcm", folder / "RD.dcm", number) for number in drawn])


def with_dicompyler(folder):
    import pydicom
    from dicompylercore import dvhcalc

    structures, dose = (pydicom.dcmread(folder / name, force=True) for name in ("RS.dcm", "RD.dcm"))
    drawn = [roi.ReferencedROINumber for roi in structures.ROIContourSequence if roi.get("ContourSequence")]
    return len([dvhcalc.get_dvh(structures, dose, int(number)) for number in drawn])


def timed(work, folder):
    wall, cpu = time.perf_counter(), time.process_time()
    work(folder)
    return time.perf_counter() - wall, time.process_time() - cpu


if __name__ == "__main__":
    tool, mode, folder = sys.argv[1], sys.argv[2], Path(sys.argv[3])
    work = {"isodrift": with_isodrift, "pydcm": with_pydcm, "dicompyler": with_dicompyler}[tool]
    if mode == "warm":
        count = work(folder)
        print(count, *map(min, zip(*(timed(work, folder) for _ in range(3)), strict=True)))
    else:
        with Pool(2) as pool:
            print(sum(pool.map(work, sorted(folder.iterdir()), 1)))
