"""The public benchmarks of the DVH, for tests and for tests/benchmarks/dvh.py."""

import csv
from functools import cache

from desktop_app.engine.dicom.catalogue import scan
from desktop_app.engine.dosimetry.metrics import parse_metric
from desktop_app.engine.workflows.dvh import case_dvhs

_NAMES = {"Volume": "Volume[cc]", "Dmin": "Min[Gy]", "Dmax": "Max[Gy]", "Dmean": "Mean[Gy]"}


def rows(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


def metric(name):
    return parse_metric(_NAMES.get(name) or f"{name}{'' if name.endswith('cc') else '%'}[Gy]")


@cache
def dvhs_in(*paths):
    (case,) = scan(paths).cases
    return case_dvhs(case)


def nelms_shape(folder, row):
    result = dvhs_in(folder / row["structure_file"], folder / row["dose_file"])
    (shape,) = (one for one in result.structures if one.volume_cc)
    return shape


def nelms_errors(dicom, test):
    """The relative error of each value. As in the paper, a volume counts once for each structure and grid."""
    folder, errors = dicom / "nelms2015", {}
    for row in rows(folder / "expected.csv"):
        if row["test"] == test:
            gradient = "" if row["metric"] == "Volume" else row["gradient"]
            found = nelms_shape(folder, row).reading(metric(row["metric"])).value
            key = row["structure_file"], row["dose_grid_mm"], gradient, row["metric"]
            errors[key] = abs(found / float(row["expected"]) - 1)
    return list(errors.values())


def planning_system_errors(dicom):
    """For each structure over 10 cc but the body: the relative error of its volume, and its worst in Gy."""
    errors = []
    for row in rows(dicom / "planning_system_metrics.csv"):
        result, name = dvhs_in(dicom / row.pop("case")), row.pop("structure")
        if name != "BODY" and (volume_cc := float(row.pop("Volume"))) > 10:
            doses_gy = [result.reading(name, metric(one)).value - float(gy) for one, gy in row.items()]
            found_cc = result.reading(name, metric("Volume")).value
            errors.append((abs(found_cc / volume_cc - 1), max(map(abs, doses_gy))))
    return errors
