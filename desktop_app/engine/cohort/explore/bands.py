"""One structure's DVHs over a cohort: for each outcome, the median volume at each dose and its quartiles."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from desktop_app.engine.cohort.explore.groups import Groups
from desktop_app.engine.cohort.explore.selection import Cells
from desktop_app.engine.cohort.variables import Floats
from desktop_app.engine.dosimetry.dvh import Curve, Dvh
from desktop_app.engine.dosimetry.radiobiology import Basis
from desktop_app.engine.errors import InputError
from desktop_app.engine.progress import SILENT, Progress
from desktop_app.engine.spelling import counted, key

QUARTILES = {"lower quartile": 0.25, "median": 0.5, "upper quartile": 0.75}
STEPS_GY = (0.02, 0.1, 0.25, 0.5, 1.0, 5.0, 25.0)
MOST_STEPS = 400
KNOWN_WITHIN_PERCENT = 0.5


@dataclass(frozen=True, eq=False)
class Bands:
    structure: str
    basis: Basis | None
    dose_gy: Floats
    groups: Groups
    """Of the patients who are drawn."""
    volumes_percent: Mapping[int, Floats]
    """By group, (3 quartiles, doses). NaN where it depends on the dose outside a grid."""
    note: str

    @property
    def dose_label(self) -> str:
        return f"{self.basis or 'Dose'} (Gy)"

    def rows(self) -> Cells:
        names = (self.groups.names[place] for place in self.volumes_percent)
        header = [
            self.dose_label,
            *(f"{part.capitalize()} (%): {name}" for name in names for part in QUARTILES),
        ]
        values = np.vstack([self.dose_gy, *self.volumes_percent.values()]).T.tolist()
        return [[*header], *([None if np.isnan(value) else value for value in row] for row in values)]


def _quartiles(curves: Sequence[Curve], dose_gy: Floats) -> Floats:
    percents = [100 * curve.volume_at(dose_gy) / curve.volume_cc for curve in curves]
    return np.quantile(percents, list(QUARTILES.values()), axis=0)


def bands(
    structure: str,
    dvhs: Mapping[str, Dvh],
    ids: Sequence[str],
    groups: Groups,
    basis: Basis | None = None,
    progress: Progress = SILENT,
) -> Bands:
    """`dvhs` are by the key of the id. A patient counts once, however many rows they have."""
    outcomes = defaultdict(set)
    for id_, place in zip(ids, groups.places.tolist(), strict=True):
        outcomes[key(id_)].add(place)
    drawn, places, left_out = [], [], defaultdict[str, int](int)
    for patient, own in progress.over(outcomes.items(), "summarising DVHs"):
        own = own - {groups.unknown} or own
        if patient not in dvhs:
            left_out[f"with no DVH of {structure} in one course"] += 1
        elif len(own) > 1:
            left_out["whose rows differ in outcome"] += 1
        else:
            try:
                drawn.append(dvhs[patient].in_basis(basis))
                places.append(min(own))
            except InputError:
                left_out[f"whose dose cannot be given as {basis or 'physical dose'}"] += 1
    notes = [f"Left out: {counted(count, 'patient')} {why}." for why, count in left_out.items()]
    if not drawn:
        raise InputError(
            structure, f"There is no DVH to draw. {' '.join(notes)}", "See the Matching tab and Findings."
        )
    top_gy = max((dvh.upper or dvh.curve).max_gy for dvh in drawn)
    step_gy = next((step for step in STEPS_GY if top_gy <= MOST_STEPS * step), top_gy / MOST_STEPS)
    dose_gy = (np.arange(int(top_gy / step_gy) + 2, dtype=np.float64) * step_gy).round(6)
    among, volumes = Groups(groups.names, np.array(places), groups.unknown), {}
    for place, members in among.members():
        theirs = [dvh for dvh, member in zip(drawn, members, strict=True) if member]
        low = high = _quartiles([dvh.curve for dvh in theirs], dose_gy)
        if any(dvh.upper for dvh in theirs):
            high = _quartiles([dvh.upper or dvh.curve for dvh in theirs], dose_gy)
        volumes[place] = np.where(high - low <= KNOWN_WITHIN_PERCENT, low, np.nan)
    if any(np.isnan(each).any() for each in volumes.values()):
        notes.append("Gaps depend on the unknown dose outside some dose grids.")
    return Bands(structure, basis, dose_gy, among, volumes, " ".join(notes))
