"""What looks wrong in a cohort: an organ on the wrong side, an outlier, a total that is not the table's."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from desktop_app.engine.cohort.structure_names import midline_organs, paired_side, standard_name
from desktop_app.engine.cohort.table import Table
from desktop_app.engine.findings import Finding, warning
from desktop_app.engine.spelling import key
from desktop_app.engine.study.curves import Facts
from desktop_app.engine.study.patients import StoredCourse, StoredPatient

Flag = tuple[str, Finding]
"""With the key of its patient."""
Named = Mapping[str, Sequence[tuple[str, Facts]]]
"""By patient, each structure with the name that it has across the cohort."""
PRESCRIPTION_DOCUMENT = "prescription column"
OFF_MIDLINE_MM = 10.0
FEWEST_FOR_OUTLIERS = 10
OUTLIER_DEVIATIONS = 5.0
"""Robust standard deviations from the median. A flag also needs a difference that matters:"""
OUTLIER_VOLUME_RATIO, OUTLIER_DOSE_SHARE = 2.0, 0.15
TOTAL_TOLERANCE = 0.01
PEAK_RANGE = 0.95, 1.35
"""Of the prescription, for a plan that states none."""
_PRESCRIPTION = re.compile(
    r"(total)?(prescription|prescribed(total)?dose|prescriptiondose|rx(dose)?)(c?gy)?|total(rt)?dose(c?gy)?"
)
_SIDE = {"_L": "left", "_R": "right"}


def cohort_names(facts: Mapping[str, Sequence[Facts]], mapping: Mapping[str, str]) -> Named:
    """A name that is not mapped yet goes by its suggestion here: a flag changes no number."""
    mapped = {key(local): standard for local, standard in mapping.items()}
    return {
        patient: [(mapped.get(key(one.name)) or standard_name(one.name) or key(one.name), one) for one in own]
        for patient, own in facts.items()
    }


def side_flags(named: Named, ids: Mapping[str, str]) -> Iterator[Flag]:
    """Against a midline organ or the body, or else against the other one of the pair."""
    for patient, own in named.items():
        across = {name: one.centre_x_mm for name, one in own if one.centre_x_mm is not None}
        body = [name for name, one in own if one.kind == "EXTERNAL"]
        middle = next((across[name] for name in (*midline_organs(), *body, "Body") if name in across), None)
        for name, one in own:
            if one.centre_x_mm is None or not (pair := paired_side(name)):
                continue
            organ, side = pair
            other, sign = ("_R", 1) if side == "_L" else ("_L", -1)
            partner, cause = across.get(organ + other), ""
            if middle is not None and (wrong_mm := sign * (middle - one.centre_x_mm)) > OFF_MIDLINE_MM:
                cause = f"lies {wrong_mm:.0f} mm {_SIDE[other]} of the midline"
            elif partner is not None and sign * (partner - one.centre_x_mm) > 0:
                cause = f"lies to the {_SIDE[other]} of {organ}{other}"
            if cause:
                said = f"'{one.name}' is taken as a {_SIDE[side]} organ, but {cause}."
                yield patient, warning(f"Patient {ids[patient]}", said, "Check its name and its contours.")


def _far(values: np.ndarray, least: float) -> tuple[np.ndarray, float]:
    """The places of the outliers, and the median."""
    if len(values) < FEWEST_FOR_OUTLIERS:
        return np.empty(0, int), 0.0
    median = float(np.median(values))
    distances = np.abs(values - median)
    return np.flatnonzero(distances > max(OUTLIER_DEVIATIONS * 1.4826 * np.median(distances), least)), median


def outlier_flags(named: Named, ids: Mapping[str, str], usual_peak_gy: float) -> Iterator[Flag]:
    organs = defaultdict(list)
    for patient, own in named.items():
        for name, one in own:
            organs[name].append((patient, one))
    for all_of_them in organs.values():
        if len(all_of_them) < FEWEST_FOR_OUTLIERS:
            continue
        sized = [(patient, one) for patient, one in all_of_them if one.volume_cc]
        places, median = _far(np.log([one.volume_cc or 0 for _, one in sized]), np.log(OUTLIER_VOLUME_RATIO))
        for patient, one in (sized[place] for place in places):
            cause = (
                f"'{one.name}' holds {one.volume_cc:,.1f} cc; "
                f"the cohort's median is {np.exp(median):,.1f} cc."
            )
            yield patient, warning(f"Patient {ids[patient]}", cause, "Check its contours.")
        dosed = [(patient, one) for patient, one in all_of_them if one.mean_gy is not None]
        places, median = _far(np.array([one.mean_gy for _, one in dosed]), OUTLIER_DOSE_SHARE * usual_peak_gy)
        for patient, one in (dosed[place] for place in places):
            cause = (
                f"'{one.name}' has a mean of {one.mean_gy:.1f} Gy; the cohort's median is {median:.1f} Gy."
            )
            yield patient, warning(f"Patient {ids[patient]}", cause, "Check its contours and the course.")


def prescription_column(table: Table, chosen: str | None) -> str:
    """The one that the user chose, which may be none, or else the first whose name says so."""
    if chosen is not None:
        return chosen if chosen in table else ""
    return next(
        (name for name in table.header if _PRESCRIPTION.fullmatch(re.sub(r"[\W_]", "", key(name)))), ""
    )


def _disagreement(course: StoredCourse, stated_gy: float) -> str:
    if course.total_gy is not None:
        differs = abs(course.total_gy - stated_gy) > TOTAL_TOLERANCE * stated_gy
        return f"The course totals {course.total_gy:.4g} Gy" * differs
    low, high = PEAK_RANGE
    differs = not course.alpha_beta_gy and not low * stated_gy <= course.peak_gy <= high * stated_gy
    return f"The plan states no total, and its highest dose is {course.peak_gy:.4g} Gy" * differs


def prescription_flags(patients: Sequence[StoredPatient], table: Table, column: str) -> Iterator[Flag]:
    """The column is in cGy if its name says so, or if its values are too high to be in Gy."""
    values = table.column(column).values()
    stated = [
        (key(id_), value)
        for id_, value in zip(table.ids(table.id_column()), values, strict=True)
        if not isinstance(value, str) and value > 0
    ]
    in_cgy = "cgy" in key(column) or (stated and np.median([value for _, value in stated]) > 300)
    by_key = {one.key: one for one in patients}
    for patient, value in dict.fromkeys(stated):
        one, stated_gy = by_key.get(patient), value / 100 if in_cgy else value
        if one and one.course and (found := _disagreement(one.course, stated_gy)):
            cause = f"{found}, but the table's '{column}' gives {stated_gy:.4g} Gy."
            yield patient, warning(f"Patient {one.id}", cause, "Check which plans make the course.")
