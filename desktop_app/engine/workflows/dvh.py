"""From a case to its structures, dose and DVHs: for one case, or for many on all cores."""

from collections import deque
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import islice

from joblib import cpu_count

from desktop_app.engine.crash import explain
from desktop_app.engine.dicom.case import Case
from desktop_app.engine.dicom.choices import AS_FILED, Choices
from desktop_app.engine.dicom.dose import Dose, load_dose
from desktop_app.engine.dicom.structures import Colour, Structure, load_structures
from desktop_app.engine.dosimetry.constraints import Check, ConstraintSet
from desktop_app.engine.dosimetry.course import sum_course
from desktop_app.engine.dosimetry.derived import derive, named
from desktop_app.engine.dosimetry.dvh import Dvh
from desktop_app.engine.dosimetry.histogram import compute_dvh, irradiated
from desktop_app.engine.dosimetry.metrics import Kind, Metric, Reading, evaluate, parse_metric
from desktop_app.engine.errors import Cancelled, InputError
from desktop_app.engine.findings import Finding, error, info, warning
from desktop_app.engine.progress import SILENT, Progress
from desktop_app.engine.spelling import key

MOST_WORKERS = 8
"""Each holds a case in memory, and more would only wait for the GIL."""


@dataclass(frozen=True, eq=False)
class LoadedCase:
    case: Case
    """With the structure set that was chosen."""
    choices: Choices
    structures: tuple[Structure, ...]
    dose: Dose | None
    """None if there is none that may be used with the structures; a finding says why."""
    findings: tuple[Finding, ...]


@dataclass(frozen=True, eq=False)
class StructureDvh:
    name: str
    colour: Colour
    volume_cc: float | None
    dvh: Dvh | None
    findings: tuple[Finding, ...]
    """Without a DVH, these or the case's say why."""

    def reading(self, metric: Metric) -> Reading:
        if self.dvh:
            return evaluate(metric, self.dvh)
        return Reading(self.volume_cc if metric.kind == Kind.VOLUME else None)


@dataclass(frozen=True, eq=False)
class CaseDvhs:
    case: Case
    structures: tuple[StructureDvh, ...]
    findings: tuple[Finding, ...]
    dose_unit: str = "Gy"
    loaded: LoadedCase | None = None
    """What they are of. None if the case could not be read."""

    def reading(self, structure: str, metric: Metric) -> Reading:
        """A metric of the structure with this name, with every finding that bears on it."""
        try:
            one = self.structures[named(structure, [known.name for known in self.structures])]
        except InputError as problem:
            missing = warning(self.case.title, problem.finding.cause, problem.finding.remedy)
            return Reading(None, (*self.findings, missing))
        reading = one.reading(metric)
        return Reading(reading.value, (*self.findings, *one.findings, *reading.findings))

    def check(self, constraints: ConstraintSet) -> tuple[Check, ...]:
        return tuple(
            Check(one, self.reading(one.structure, parse_metric(one.metric)))
            for one in constraints.constraints
        )


def load_case(case: Case, choices: Choices = AS_FILED, names: Collection[str] | None = None) -> LoadedCase:
    """The structures, all or only those with these names, and the dose. What fails becomes a finding."""
    keys = {key(name) for name in names or ()}
    derived = [
        one for one in choices.derived if names is None or keys & {key(d.name) for d in choices.derived}
    ]
    needed = keys | {key(source) for one in derived for source in one.sources}
    findings: list[Finding] = []
    structures: list[Structure] = []
    dose = None
    try:
        case = _with_chosen_set(case, choices.structure_set)
        if case.structure_set or not choices.label_maps:
            findings += case.findings
        if case.structure_set:
            structures += load_structures(case, lambda name: names is None or key(name) in needed)
    except InputError as problem:
        findings.append(problem.finding)
    for label_map in choices.label_maps:
        from desktop_app.engine.dicom.labelmap import load_label_map

        try:
            structures += load_label_map(label_map)
        except InputError as problem:
            findings.append(problem.finding)
    for derivation in derived:
        structures.append(derive(derivation, structures))
    try:
        if case.doses or choices.course:
            dose = sum_course(case, choices.course, choices) if choices.course else load_dose(case, choices)
            findings += dose.findings + _frame_findings(case, dose, choices)
        else:
            findings.append(
                warning(case.title, "There is no dose, so there are no DVHs.", "Add the RT Dose file.")
            )
    except InputError as problem:
        dose = None
        findings.append(problem.finding)
    if choices.outside_zero:
        findings.append(info(case.title, "What lies outside the dose grid is counted as 0 Gy, by choice."))
    kept = tuple(one for one in structures if names is None or key(one.name) in keys)
    return LoadedCase(case, choices, kept, dose, tuple(findings))


def _with_chosen_set(case: Case, chosen: str) -> Case:
    if not chosen:
        return case
    found = [
        one for one in case.structure_sets if chosen in (one.uid, one.label, one.source.name, str(one.source))
    ]
    if len(found) != 1:
        cause = f"{len(found) or 'None'} of the patient's structure sets go by {chosen}."
        raise InputError(case.title, cause, "Give the UID or the path of one.")
    finding = info(case.title, f"The structure set {found[0].source.name} is used by choice.")
    return replace(case, structure_set=found[0], findings=(finding,))


def _frame_findings(case: Case, dose: Dose, choices: Choices) -> tuple[Finding, ...]:
    if case.structure_set is None or case.structure_set.frame_uids == (dose.frame_uid,):
        return ()
    frames = case.structure_set.frame_uids
    if not frames or not dose.frame_uid:
        return (warning(case.title, "A frame of reference is not stated, so it is taken to be the same."),)
    cause = f"The dose and {case.structure_set.source.name} are in different frames of reference"
    if choices.same_frame:
        return (warning(case.title, f"{cause}, which are taken as the same by choice."),)
    if dose.frame_uid in frames:
        return ()
    raise InputError(
        case.title, f"{cause}.", "If their coordinates do agree, choose to take them as the same."
    )


def loaded_dvhs(loaded: LoadedCase, conformity: bool = False, progress: Progress = SILENT) -> CaseDvhs:
    """The DVH of each structure, in order. `conformity` adds what the CI and CN metrics need."""
    dose, choices = loaded.dose, loaded.choices
    whole, border_gy = irradiated(dose) if dose and conformity else (None, 0.0)
    results = []
    for one in progress.over(loaded.structures, "Computing DVHs"):
        dvh, findings = None, []
        if dose and one.solid:
            if len({one.frame_uid, dose.frame_uid} - {""}) > 1 and not choices.same_frame:
                findings = [error(one.name, "It is in another frame of reference than the dose.")]
            else:
                dvh, findings = compute_dvh(one.name, one.solid, dose, choices.outside_zero)
                dvh = replace(dvh, irradiated=whole, border_gy=0.0 if choices.outside_zero else border_gy)
        results.append(StructureDvh(one.name, one.colour, one.volume_cc, dvh, (*one.findings, *findings)))
    return CaseDvhs(loaded.case, tuple(results), loaded.findings, dose.unit if dose else "Gy", loaded)


def case_dvhs(
    case: Case,
    choices: Choices = AS_FILED,
    names: Collection[str] | None = None,
    conformity: bool = False,
    progress: Progress = SILENT,
) -> CaseDvhs:
    """All DVHs of a case, or those of the structures with these names, in which case and spaces are free."""
    return loaded_dvhs(load_case(case, choices, names), conformity, progress)


def map_dvhs(
    cases: Collection[Case],
    choices: Choices | Callable[[Case], Choices] = AS_FILED,
    names: Collection[str] | None = None,
    conformity: bool = False,
    progress: Progress = SILENT,
) -> Iterator[CaseDvhs]:
    """`case_dvhs` of each case in order, on all cores. Few are held at a time, and none stops the rest."""
    quiet = Progress(cancelled=progress.cancelled)

    def work(case: Case) -> CaseDvhs:
        return case_dvhs(case, choices(case) if callable(choices) else choices, names, conformity, quiet)

    workers, waiting = min(cpu_count(), MOST_WORKERS), iter(cases)
    running: deque[Future[CaseDvhs]] = deque()
    pool = ThreadPoolExecutor(workers)
    try:
        for case in progress.over(cases, "Computing DVHs"):
            running.extend(pool.submit(work, one) for one in islice(waiting, 2 * workers - len(running)))
            job = running.popleft()
            problem = job.exception()
            if isinstance(problem, Cancelled):
                raise problem
            if problem is None:
                yield job.result()
            else:
                fault = explain(problem)
                yield CaseDvhs(case, (), (error(case.title, fault.cause, fault.remedy),))
    finally:
        pool.shutdown(cancel_futures=True)
