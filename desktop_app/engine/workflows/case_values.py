"""Dose predictors, computed from DICOM."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from desktop_app.engine.cohort.measured import (
    Measured,
    find_structure,
    is_mixed,
    planned_fraction_gy,
    spellings,
    with_reasons,
)
from desktop_app.engine.dicom.case import Case
from desktop_app.engine.dicom.choices import AS_FILED, Choices
from desktop_app.engine.dosimetry.dvh import Dvh
from desktop_app.engine.dosimetry.metrics import Metric, Reading
from desktop_app.engine.errors import InputError
from desktop_app.engine.findings import Finding, Severity, warning
from desktop_app.engine.progress import SILENT, Progress
from desktop_app.engine.spatial.names import Spatial, split_computed
from desktop_app.engine.spelling import key, listed
from desktop_app.engine.study.course_rule import candidates, treatment_plans

if TYPE_CHECKING:
    from desktop_app.engine.workflows.dvh import CaseDvhs, LoadedCase

Chosen = tuple[Case, Choices]
MANY_SPATIAL, MANY_TEXTURED = 100, 6
"""Fewer cases than these are done before worker processes would have started."""


@dataclass(frozen=True)
class Wanted:
    """The predictors that are named `<structure> <metric>`."""

    metrics: dict[str, tuple[str, Metric | Spatial]]
    aliases: Mapping[str, Iterable[str]]

    @classmethod
    def among(cls, predictors: Iterable[str], aliases: Mapping[str, Iterable[str]]) -> "Wanted":
        return cls({name: parts for name in predictors if (parts := split_computed(name))}, aliases)

    @property
    def names(self) -> set[str]:
        """Every name that a wanted structure may go by."""
        return {name for structure, _ in self.metrics.values() for name in spellings(structure, self.aliases)}

    @property
    def conformity(self) -> bool:
        return any(isinstance(metric, Metric) and metric.is_conformity for _, metric in self.metrics.values())

    @property
    def spatial(self) -> dict[str, tuple[str, Spatial]]:
        return {
            name: (each, metric)
            for name, (each, metric) in self.metrics.items()
            if isinstance(metric, Spatial)
        }

    def measure(self, cases: Sequence[Chosen], progress: Progress = SILENT) -> list[Measured]:
        if not self.metrics:
            return [Measured(case.patient_id, case.dose_label, {}, None, case.synthetic) for case, _ in cases]
        if not self.spatial:
            return [self.read(dvhs) for dvhs in _computed(cases, self.names, self.conformity, progress)]
        from desktop_app.engine.processes import Processes

        textured = any(metric.texture for _, metric in self.spatial.values())
        with Processes(len(cases) > (MANY_TEXTURED if textured else MANY_SPATIAL)) as workers:
            return list(
                workers.map(
                    self._measure_one, iter(cases), len(cases), progress, "computing spatial predictors"
                )
            )

    def _measure_one(self, chosen: Chosen) -> Measured:
        return self.read(next(_computed([chosen], self.names, self.conformity, SILENT)))

    def read(self, dvhs: "CaseDvhs") -> Measured:
        case = dvhs.case
        dvh = next((structure.dvh for structure in dvhs.structures if structure.dvh), None)
        asked = defaultdict(list)
        for structure, metric in self.metrics.values():
            asked[structure].append(metric)
        found = {structure: self._readings(dvhs, structure, metrics) for structure, metrics in asked.items()}
        return Measured(
            case.patient_id,
            case.dose_label,
            {name: found[structure][metric] for name, (structure, metric) in self.metrics.items()},
            planned_fraction_gy(dvh.prescription_gy, dvh.fractions, not dvh.basis) if dvh else None,
            case.synthetic,
            tuple(finding for finding in dvhs.findings if finding.severity is not Severity.ERROR),
        )

    def _readings(
        self, dvhs: "CaseDvhs", structure: str, metrics: list[Metric | Spatial]
    ) -> dict[Metric | Spatial, Reading]:
        computed = [each.name for each in dvhs.structures]
        filed = dvhs.case.structure_set.names if dvhs.case.structure_set else ()
        try:
            place = find_structure(
                structure, [*computed, *(n for n in filed if n not in computed)], self.aliases
            )
            one = dvhs.structures[place] if place < len(computed) else None
        except InputError as problem:
            if filed:
                return dict.fromkeys(metrics, Reading(None, (problem.finding,)))
            one = None
        readings = {
            each: one.reading(each) if one and isinstance(each, Metric) else Reading(None) for each in metrics
        }
        if one and dvhs.loaded and (spatial := [each for each in metrics if isinstance(each, Spatial)]):
            from desktop_app.engine.workflows.spatial import spatial_readings

            readings.update(spatial_readings(dvhs.loaded, place, one.dvh, spatial).items())
        own = one.findings if one else ()
        return {
            metric: with_reasons(structure, reading, own, dvhs.findings)
            for metric, reading in readings.items()
        }


def _computed(
    cases: Sequence[Chosen], names: set[str], conformity: bool, progress: Progress
) -> Iterator["CaseDvhs"]:
    from desktop_app.engine.workflows.dvh import map_dvhs

    choices = {id(case): chosen for case, chosen in cases}
    return map_dvhs([case for case, _ in cases], lambda case: choices[id(case)], names, conformity, progress)


def lacking(structure: str, patients: Sequence[str]) -> list[Finding]:
    return [warning(structure, f"There is no single DVH of it for {listed(patients)}.")] if patients else []


def caveats(measured: Iterable[Measured]) -> list[Finding]:
    return [found for each in measured for found in each.findings if found.severity is Severity.WARNING]


def undecided(patients: Sequence[str]) -> list[Finding]:
    cause = f"Several plans could be the course of {listed(patients)}, so none is used."
    return [warning("Cases", cause, "Say which plans make each course.")] if patients else []


def one_of_several(chosen: Chosen, plans: Sequence[Chosen]) -> list[Finding]:
    """`plans` are all of the patient's. A risk from one phase of a treatment is too low."""
    count = len(treatment_plans(case for case, _ in plans))
    if chosen[1].course or count < 2:
        return []
    cause = f"This is one of the patient's {count} plans, taken as the whole treatment."
    return [warning("Dose", cause, "If they are phases of one treatment, sum them as a course.")]


def treated_cases(cases: Iterable[Chosen]) -> tuple[dict[str, Chosen], list[Finding]]:
    """Each patient's one course, by the key of the id. Plans are never summed or chosen among unasked."""
    own = defaultdict(list)
    for chosen in cases:
        own[key(chosen[0].patient_id)].append(chosen)
    courses = {patient: candidates(each) for patient, each in own.items()}
    several = [plans[0][0].patient_id for plans in courses.values() if len(plans) > 1]
    return {patient: plans[0] for patient, plans in courses.items() if len(plans) == 1}, undecided(several)


class CaseSource(Protocol):
    """The cases of a cohort."""

    def structures(self) -> list[str]:
        """Their structures' names, the commonest first."""

    def patients(self) -> list[str]:
        """The id, as filed, of every patient with any case."""

    def aliases(self) -> dict[str, tuple[str, ...]]:
        """The local names that are mapped to each standard name."""

    def mixed_fractionation(self) -> bool: ...

    def recipe_keys(self) -> dict[str, object]:
        """How a recipe refers to these cases."""

    def measure(
        self, wanted: Wanted, ids: Iterable[str], progress: Progress = SILENT
    ) -> tuple[dict[str, Measured], list[Finding]]:
        """The course of each of these patients who has one, by the key of the id."""

    def courses(self, ids: Iterable[str]) -> tuple[dict[str, Chosen], list[Finding]]:
        """The same courses, to load from their files."""

    def dvhs(
        self, structure: str, ids: Iterable[str], progress: Progress = SILENT
    ) -> tuple[dict[str, Dvh], list[Finding]]:
        """The structure's DVH in each course that has one, by the key of the id."""

    def loaded(self, wanted: Wanted, patient: str) -> "LoadedCase | None":
        """The patient's course with the wanted structures, under names by which `wanted` finds them."""


@dataclass(frozen=True)
class FiledCases:
    cases: Sequence[Chosen]
    folders: Sequence[Path]

    def structures(self) -> list[str]:
        counts = Counter(
            name for case, _ in self.cases if case.structure_set for name in case.structure_set.names
        )
        counts.update(derived.name for _, choices in self.cases for derived in choices.derived)
        return [name for name, _ in counts.most_common()]

    def patients(self) -> list[str]:
        return list(dict.fromkeys(case.patient_id for case, _ in self.cases if case.patient_id))

    def aliases(self) -> dict[str, tuple[str, ...]]:
        return {}

    def mixed_fractionation(self) -> bool:
        plans = [case.plan for case, _ in self.cases if case.plan and case.plan.prescriptions_gy]
        counts = [sum(group.fractions or 0 for group in plan.groups) for plan in plans]
        return is_mixed([plan.prescriptions_gy[-1] / n for plan, n in zip(plans, counts, strict=True) if n])

    def recipe_keys(self) -> dict[str, object]:
        return {"dicom": list(map(str, self.folders))}

    def measure(
        self, wanted: Wanted, ids: Iterable[str], progress: Progress = SILENT
    ) -> tuple[dict[str, Measured], list[Finding]]:
        treated, findings = self.courses(ids)
        measured = wanted.measure(list(treated.values()), progress)
        return dict(zip(treated, measured, strict=True)), [*findings, *caveats(measured)]

    def courses(self, ids: Iterable[str]) -> tuple[dict[str, Chosen], list[Finding]]:
        keys = set(map(key, ids))
        return treated_cases(each for each in self.cases if key(each[0].patient_id) in keys)

    def dvhs(
        self, structure: str, ids: Iterable[str], progress: Progress = SILENT
    ) -> tuple[dict[str, Dvh], list[Finding]]:
        treated, findings = self.courses(ids)
        found = {}
        results = _computed(list(treated.values()), {structure}, False, progress)
        for patient, dvhs in zip(treated, results, strict=True):
            with suppress(InputError):
                place = find_structure(structure, [each.name for each in dvhs.structures], {})
                if dvh := dvhs.structures[place].dvh:
                    found[patient] = dvh
        without = [case.patient_id for patient, (case, _) in treated.items() if patient not in found]
        return found, [*findings, *lacking(structure, without)]

    def loaded(self, wanted: Wanted, patient: str) -> "LoadedCase | None":
        from desktop_app.engine.workflows.dvh import load_case

        course = self.courses([patient])[0].get(key(patient))
        return load_case(*course, wanted.names) if course else None


def filed_cases(paths: Iterable[Path], progress: Progress = SILENT) -> tuple[list[Chosen], list[Finding]]:
    from desktop_app.engine.dicom.catalogue import scan

    catalogue = scan(list(paths), progress)
    return [(case, AS_FILED) for case in catalogue.cases], list(catalogue.findings)
