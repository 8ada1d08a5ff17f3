"""Dose predictors, computed from DICOM."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from desktop_app.engine.cohort.measured import Measured, find_structure, is_mixed, spellings
from desktop_app.engine.dicom.case import Case
from desktop_app.engine.dicom.choices import AS_FILED, Choices
from desktop_app.engine.dosimetry.metrics import Metric, Reading, split_predictor
from desktop_app.engine.errors import InputError
from desktop_app.engine.findings import Finding, Severity, warning
from desktop_app.engine.progress import SILENT, Progress
from desktop_app.engine.spelling import key, listed

if TYPE_CHECKING:
    from desktop_app.engine.workflows.dvh import CaseDvhs

Chosen = tuple[Case, Choices]


@dataclass(frozen=True)
class Wanted:
    """The predictors that are named `<structure> <metric>`."""

    metrics: dict[str, tuple[str, Metric]]
    aliases: Mapping[str, Iterable[str]]

    @classmethod
    def among(cls, predictors: Iterable[str], aliases: Mapping[str, Iterable[str]]) -> "Wanted":
        return cls({name: parts for name in predictors if (parts := split_predictor(name))}, aliases)

    def measure(self, cases: Sequence[Chosen], progress: Progress = SILENT) -> list[Measured]:
        if not self.metrics:
            return [Measured(case.patient_id, case.dose_label, {}, None, case.synthetic) for case, _ in cases]
        from desktop_app.engine.workflows.dvh import map_dvhs

        names = {
            name for structure, _ in self.metrics.values() for name in spellings(structure, self.aliases)
        }
        conformity = any(metric.is_conformity for _, metric in self.metrics.values())
        choices = {id(case): chosen for case, chosen in cases}
        results = map_dvhs(
            [case for case, _ in cases], lambda case: choices[id(case)], names, conformity, progress
        )
        return [self.read(dvhs) for dvhs in results]

    def read(self, dvhs: "CaseDvhs") -> Measured:
        case = dvhs.case
        dvh = next((structure.dvh for structure in dvhs.structures if structure.dvh), None)
        planned = dvh and dvh.prescription_gy and dvh.fractions and not dvh.basis
        return Measured(
            case.patient_id,
            case.dose_label,
            {name: self._reading(dvhs, *parts) for name, parts in self.metrics.items()},
            dvh.prescription_gy / dvh.fractions if planned else None,  # type: ignore[operator, union-attr]
            case.synthetic,
            tuple(finding for finding in dvhs.findings if finding.severity is not Severity.ERROR),
        )

    def _reading(self, dvhs: "CaseDvhs", structure: str, metric: Metric) -> Reading:
        about_case = sorted(dvhs.findings, key=lambda finding: finding.severity is not Severity.ERROR)
        computed = [each.name for each in dvhs.structures]
        filed = dvhs.case.structure_set.names if dvhs.case.structure_set else ()
        try:
            place = find_structure(
                structure, [*computed, *(n for n in filed if n not in computed)], self.aliases
            )
            one = dvhs.structures[place] if place < len(computed) else None
        except InputError as problem:
            return Reading(None, (problem.finding,) if filed else (*about_case, problem.finding))
        reading = one.reading(metric) if one else Reading(None)
        own = (*reading.findings, *(one.findings if one else ()))
        if reading.value is not None:
            return Reading(reading.value, own)
        return Reading(None, (*own, *about_case, warning(structure, "It has no DVH.")))


def treated_cases(cases: Iterable[Chosen]) -> tuple[dict[str, Chosen], list[Finding]]:
    """Each patient's one course, by the key of the id. Several plans are never summed or chosen among unasked."""
    own = defaultdict(list)
    for case, choices in cases:
        if choices.course or (case.doses and (case.plan is None or case.plan.for_treatment)):
            own[key(case.patient_id)].append((case, choices))
    courses = {patient: [each for each in plans if each[1].course] or plans for patient, plans in own.items()}
    findings = []
    if several := [plans[0][0].patient_id for plans in courses.values() if len(plans) > 1]:
        cause = f"Several plans could be the course of {listed(several)}, so none is used."
        findings.append(warning("Cases", cause, "Say which plans make each course."))
    return {patient: plans[0] for patient, plans in courses.items() if len(plans) == 1}, findings


class CaseSource(Protocol):
    """The cases of a cohort."""

    def structures(self) -> list[str]:
        """Their structures' names, the commonest first."""

    def mixed_fractionation(self) -> bool: ...

    def recipe_keys(self) -> dict[str, object]:
        """How a recipe refers to these cases."""

    def measure(
        self, wanted: Wanted, ids: Iterable[str], progress: Progress = SILENT
    ) -> tuple[dict[str, Measured], list[Finding]]:
        """The course of each of these patients who has one, by the key of the id."""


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

    def mixed_fractionation(self) -> bool:
        plans = [case.plan for case, _ in self.cases if case.plan and case.plan.prescriptions_gy]
        counts = [sum(group.fractions or 0 for group in plan.groups) for plan in plans]
        return is_mixed([plan.prescriptions_gy[-1] / n for plan, n in zip(plans, counts, strict=True) if n])

    def recipe_keys(self) -> dict[str, object]:
        return {"dicom": list(map(str, self.folders))}

    def measure(
        self, wanted: Wanted, ids: Iterable[str], progress: Progress = SILENT
    ) -> tuple[dict[str, Measured], list[Finding]]:
        keys = set(map(key, ids))
        treated, findings = treated_cases(each for each in self.cases if key(each[0].patient_id) in keys)
        measured = wanted.measure(list(treated.values()), progress)
        caveats = (
            found for each in measured for found in each.findings if found.severity is Severity.WARNING
        )
        return dict(zip(treated, measured, strict=True)), [*findings, *caveats]


def filed_cases(paths: Iterable[Path], progress: Progress = SILENT) -> tuple[list[Chosen], list[Finding]]:
    from desktop_app.engine.dicom.catalogue import scan

    catalogue = scan(list(paths), progress)
    return [(case, AS_FILED) for case in catalogue.cases], list(catalogue.findings)
