"""The planning system's own DVHs, from the RT DVH module (PS3.3 C.8.8.4). They are for comparison only."""

from collections.abc import Sequence

import numpy as np

from desktop_app.engine.dicom.case import Case
from desktop_app.engine.dicom.elements import Elements, read_header
from desktop_app.engine.dicom.sources import reading
from desktop_app.engine.dicom.structures import Structure
from desktop_app.engine.dosimetry.dvh import Curve


def stored_curves(case: Case, structures: Sequence[Structure]) -> dict[int, Curve]:
    """By ROI Number, the stored curves that are in Gy and belong to one of these structures alone."""
    if len(case.doses) != 1 or case.structure_set is None or case.doses[0].summation.endswith("_SESSION"):
        return {}
    file = case.doses[0]
    if file.structure_set_uid not in ("", case.structure_set.uid):
        return {}
    volumes_cc = {structure.number: structure.volume_cc for structure in structures}
    curves = {}
    with reading(file.source):
        header = read_header(file.source)
        for item in header.items("DVHSequence") if header else []:
            rois = item.items("DVHReferencedROISequence")
            if len(rois) == 1 and rois[0].code("DVHROIContributionType") != "EXCLUDED":
                number = rois[0].integer("ReferencedROINumber")
                if (
                    number is not None
                    and number in volumes_cc
                    and (curve := _curve(item, volumes_cc[number]))
                ):
                    curves[number] = curve
    return curves


def _curve(item: Elements, volume_cc: float | None) -> Curve | None:
    data, kind, units = np.array(item.numbers("DVHData")), item.code("DVHType"), item.code("DVHVolumeUnits")
    cc = {"CM3": 1.0, "PERCENT": (volume_cc or 0) / 100}.get(units)
    if (
        item.code("DoseUnits") != "GY"
        or kind not in ("CUMULATIVE", "DIFFERENTIAL")
        or not cc
        or len(data) % 2
    ):
        return None
    widths_gy, volumes = data[::2] * (item.positive("DVHDoseScaling") or 1), data[1::2].clip(0) * cc
    if not volumes.any() or widths_gy.min() < 0:
        return None
    above = np.minimum.accumulate(volumes) if kind == "CUMULATIVE" else np.cumsum(volumes[::-1])[::-1]
    dose_gy, above = np.append(0, np.cumsum(widths_gy)), np.append(above, 0)
    if not above[0]:
        return None
    held = slice(int(np.sum(above >= above[0])) - 1, int(np.sum(above > 0)) + 1)
    return Curve(dose_gy[held], above[held], float(np.trapezoid(above, dose_gy) / above[0]))
