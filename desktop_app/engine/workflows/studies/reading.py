"""What a worker process does for an import. It reads DICOM, and never touches the study."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from desktop_app.engine.crash import explain
from desktop_app.engine.dicom.case import Case, Source
from desktop_app.engine.dicom.catalogue import identify, scan_sources
from desktop_app.engine.dicom.choices import AS_FILED, Choices
from desktop_app.engine.dicom.sources import read_bytes, reading
from desktop_app.engine.errors import InputError
from desktop_app.engine.findings import Finding, Severity, error, warning
from desktop_app.engine.spelling import counted
from desktop_app.engine.study.course_rule import Rule, candidates, choices_in_force, total_gy, treatment_plans
from desktop_app.engine.study.curves import Facts, NewStructure
from desktop_app.engine.study.encoding import decode_by_hand, encode_cases, encode_curve, encode_findings
from desktop_app.engine.study.linked_files import FileRow, Stamp, checksum_of
from desktop_app.engine.study.patients import StoredCourse, patient_key

IMAGES = ("CT", "MR", "PT")


def identify_files(files: Sequence[tuple[Source, Stamp]]) -> list[tuple[FileRow, str]]:
    """Each file's row, with its patient's id or else name."""
    rows = []
    for source, stamp in files:
        patient = checksum = problem = None
        shown = ""
        try:
            if found := identify(source):
                patient_id, name, modality = found
                checksum = None if modality in IMAGES else checksum_of(source)
                patient, shown = patient_key(patient_id, name), patient_id or name
        except InputError as fault:
            problem = encode_findings([fault.finding])
        rows.append((FileRow(source.path, source.member, *stamp, checksum, patient, problem), shown))
    return rows


@dataclass(frozen=True)
class Order:
    patient: str
    id: str
    revision: int
    sources: list[Source]
    by_hand: str | None
    rule: Rule


@dataclass
class Outcome:
    order: Order
    gone: list[Source] = field(default_factory=list)
    uids: set[str] = field(default_factory=set)
    cases: bytes | None = None
    plans: int = 0
    course: StoredCourse | None = None
    structures: list[NewStructure] = field(default_factory=list)
    irradiated: tuple[bytes, float] | None = None
    findings: list[Finding] = field(default_factory=list)


def _is_there(source: Source) -> bool:
    try:
        with reading(source):
            read_bytes(source, 0)
    except InputError:
        return False
    return True


def _uids(case: Case) -> list[str]:
    return [part.uid for part in (*case.doses, case.plan) if part]


def read_patient(order: Order) -> Outcome:
    outcome = Outcome(order, [source for source in order.sources if not _is_there(source)])
    try:
        _read(order, outcome)
    except Exception as problem:  # noqa: BLE001 - one patient never stops the rest
        fault = explain(problem)
        outcome.findings.append(error(f"Patient {order.id}", fault.cause, fault.remedy))
        outcome.course, outcome.structures, outcome.irradiated = None, [], None
    return outcome


def _read(order: Order, outcome: Outcome) -> None:
    subject, gone = f"Patient {order.id}", set(outcome.gone)
    catalogue = scan_sources([source for source in order.sources if source not in gone])
    cases, findings = catalogue.cases, outcome.findings
    findings += catalogue.findings
    if not cases:
        return
    outcome.cases = encode_cases(cases)
    outcome.uids = {uid for case in cases for uid in (*_uids(case), *(s.uid for s in case.structure_sets))}
    by_hand = decode_by_hand(order.by_hand, cases)
    choices = choices_in_force(cases, by_hand.choices, order.rule)
    possible = candidates([(case, choices.get(case.key, AS_FILED)) for case in cases])
    plans = treatment_plans(cases)
    outcome.plans, chosen = len(plans), any(each.course for each in by_hand.choices.values())
    if not cases[0].patient_id:
        findings.append(
            warning(subject, "The files have no Patient ID, so no row of a table can match them.")
        )
    if by_hand.lost:
        cause = "A plan of the course that was chosen is no longer among the files."
        findings.append(error(subject, cause, "Put it back, or choose the course again."))
    elif not possible:
        findings.append(warning(subject, "There is no dose of a treatment plan.", "Add the RT Dose file."))
    elif len(possible) == 1:
        if chosen and (later := [case for case in plans if case.key not in by_hand.plans]):
            cause = f"{counted(len(later), 'plan')} came after the course was chosen, and is not in it."
            findings.append(warning(subject, cause, "Choose the course again."))
        _compute(*possible[0], "by hand" if chosen else "by rule" if len(plans) > 1 else "", outcome)


def _compute(case: Case, choices: Choices, chosen: str, outcome: Outcome) -> None:
    from desktop_app.engine.study.thinning import thinned
    from desktop_app.engine.workflows.dvh import load_case, loaded_dvhs

    loaded = load_case(case, choices)
    dvhs = loaded_dvhs(loaded, conformity=True)
    outcome.findings += dvhs.findings
    any_dvh = next((one.dvh for one in dvhs.structures if one.dvh), None)
    if any_dvh is None or any_dvh.irradiated is None:
        if not any(finding.severity is Severity.ERROR for finding in dvhs.findings):
            outcome.findings.append(error(case.title, "None of its structures gives a DVH."))
        return
    for structure, one in zip(loaded.structures, dvhs.structures, strict=True):
        dvh, solid = one.dvh, structure.solid
        mean_gy = dvh.curve.mean_gy if dvh and dvh.upper is None else None
        facts = Facts(
            one.name, structure.kind, one.volume_cc, mean_gy, float(solid.centre_mm[0]) if solid else None
        )
        curve, upper = (
            encode_curve(thinned(each)) if each else None
            for each in ((dvh.curve, dvh.upper) if dvh else (None, None))
        )
        outcome.structures.append(NewStructure(facts, encode_findings(one.findings), curve, upper))
    outcome.irradiated = encode_curve(thinned(any_dvh.irradiated)), float(any_dvh.border_gy)
    parts = [part.case for part in choices.course.parts] if choices.course else [case]
    drawn = [loaded.case.structure_set.uid] if loaded.case.structure_set else []
    outcome.course = StoredCourse(
        dose=case.dose_label,
        plans=tuple(part.plan_label or part.dose_label for part in parts),
        chosen=chosen,
        uids=(*drawn, *(uid for part in parts for uid in _uids(part))),
        synthetic=case.synthetic,
        peak_gy=float(any_dvh.peak_gy),
        fractions=any_dvh.fractions,
        prescription_gy=any_dvh.prescription_gy,
        alpha_beta_gy=any_dvh.basis.alpha_beta_gy if any_dvh.basis else None,
        total_gy=total_gy(case, choices),
    )
