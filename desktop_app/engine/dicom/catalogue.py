"""Files to cases: grouped by patient, and linked by their references."""

from collections import Counter
from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from pathlib import Path, PurePath

from desktop_app.engine.dicom.case import (
    Case,
    Catalogue,
    DoseFile,
    ImageSeries,
    Plan,
    Source,
    StructureSetFile,
)
from desktop_app.engine.dicom.elements import Elements, read_header
from desktop_app.engine.dicom.headers import PatientFiles, modality_of
from desktop_app.engine.dicom.registration import routes
from desktop_app.engine.dicom.sources import find_sources, reading
from desktop_app.engine.dicom.summation import is_partial
from desktop_app.engine.errors import InputError
from desktop_app.engine.findings import Finding, error, warning
from desktop_app.engine.progress import SILENT, Progress


def scan(paths: Iterable[Path | str], progress: Progress = SILENT) -> Catalogue:
    """The cases in folders, files and zip archives, patient by patient in the order met. Reads no pixels."""
    given = [str(Path(path).absolute()) for path in paths]
    findings: list[Finding] = []
    sources = []
    for source in find_sources(given, findings):
        progress.check()
        sources.append(source)
    found = scan_sources(sources, progress, frozenset(given))
    findings += found.findings
    if not found.cases:
        findings.append(error(", ".join(given), "No DICOM images, structures or doses were found there."))
    return Catalogue(found.cases, tuple(findings))


def scan_sources(
    sources: Sequence[Source], progress: Progress = SILENT, named: Container[str] = ()
) -> Catalogue:
    """The cases in these files. One that is not DICOM is passed over, unless its path is `named`."""
    findings: list[Finding] = []
    patients: dict[tuple[str, str], PatientFiles] = {}
    for source in progress.over(sources, "Reading DICOM headers"):
        try:
            with reading(source):
                if header := _header(source, str(source) in named):
                    elements, patient_id, name, modality = header
                    whose = patient_id, "" if patient_id else name
                    patient = patients.setdefault(whose, PatientFiles(patient_id, name))
                    patient.add(source, elements, modality, findings)
        except InputError as problem:
            findings.append(problem.finding)
    return Catalogue(tuple(case for one in patients.values() for case in _cases(one)), tuple(findings))


def identify(source: Source) -> tuple[str, str, str] | None:
    """A file's Patient ID, patient name and modality. None for one that a scan passes over."""
    with reading(source):
        header = _header(source, named=False)
    return header[1:] if header else None


def _header(source: Source, named: bool) -> tuple[Elements, str, str, str] | None:
    elements = read_header(source)
    if elements is None:
        name = source.name.lower()
        if name.startswith("._"):
            return None
        if name.endswith(".zip"):
            raise InputError(str(source), "An archive inside an archive is not opened.", "Unpack it.")
        if named or name.endswith((".dcm", ".dicom", ".ima")):
            raise ValueError("it is not a DICOM file")
    elif modality := modality_of(elements):
        name = " ".join(elements.text("PatientName").split("=")[0].replace("^", " ").split())
        return elements, elements.text("PatientID"), name, modality
    return None


def _cases(patient: PatientFiles) -> list[Case]:
    sets, images = tuple(patient.structure_sets), patient.images()
    blank = Case(
        patient.patient_id,
        patient.name,
        synthetic=patient.synthetic,
        structure_sets=sets,
        registrations=tuple(patient.registrations),
    )
    groups = _dose_groups(patient.doses)
    cases, offered = [], set()
    for doses, label in zip(groups, _labels(groups), strict=True):
        case = replace(blank, doses=doses, dose_label=label)
        case, candidates = _linked(case, patient.plans)
        cases.append(case)
        offered.update(candidates)
    for unused in (one for one in sets if one not in offered):
        plans = [plan for plan in patient.plans if plan.structure_set_uid == unused.uid]
        cases.append(replace(blank, structure_set=unused, plan=plans[0] if len(plans) == 1 else None))
    cases = [replace(case, images=_images(case, images)) for case in cases]
    shown = {id(series) for case in cases for series in case.images}
    cases += [replace(blank, images=(series,)) for series in images if id(series) not in shown]
    dated = []
    for case in cases:
        parts = [case.plan, case.structure_set, *case.doses, *case.images]
        dates = (patient.dates.get(part.uid) for part in parts if part)
        dated.append(replace(case, date=next(filter(None, dates), None)))
    return dated


def _dose_groups(doses: list[DoseFile]) -> list[tuple[DoseFile, ...]]:
    """A whole dose stands alone. The parts of a plan's dose go together, unless the whole is there too."""
    whole = {(dose.plan_uids, dose.dose_type) for dose in doses if not dose.refusal and not is_partial(dose)}
    groups: dict[object, list[DoseFile]] = {}
    for dose in doses:
        unplanned_group = dose.summation.startswith("FRACTION") and not dose.plan_uids
        if not is_partial(dose) or unplanned_group:
            groups[dose] = [dose]
        elif (dose.plan_uids, dose.dose_type) not in whole:
            key = dose.plan_uids, dose.dose_type, dose.summation, dose.frame_uid
            groups.setdefault(key, []).append(dose)
    summed = {key[:2] for key in groups if isinstance(key, tuple) and key[2] == "FRACTION"}
    kept: list[tuple[DoseFile, ...]] = []
    for first, *others in groups.values():
        if (
            is_partial(first)
            and first.summation != "FRACTION"
            and (first.plan_uids, first.dose_type) in summed
        ):
            continue
        rivals = len({dose.covers for dose in (first, *others)}) == 1 and first.summation.startswith(
            "FRACTION"
        )
        kept += [(dose,) for dose in (first, *others)] if rivals else [(first, *others)]
    return kept


def _labels(groups: list[tuple[DoseFile, ...]]) -> list[str]:
    """File names, with as much of the path as tells them apart."""
    paths = [PurePath(str(doses[0].source)).parts for doses in groups]
    for depth in range(1, max(map(len, paths), default=1) + 1):
        names = ["/".join(parts[-depth:]) for parts in paths]
        if max(Counter(names).values(), default=1) == 1:
            break
    return [
        name if len(doses) == 1 else f"{name} and {len(doses) - 1} more"
        for name, doses in zip(names, groups, strict=True)
    ]


def _linked(case: Case, plans: list[Plan]) -> tuple[Case, list[StructureSetFile]]:
    """The case with its plan and structure set, and the structure sets that could be its own."""
    dose, findings = case.doses[0], []
    planned = [plan for plan in plans if plan.uid in dose.plan_uids]
    versions = {replace(plan, source=dose.source, approval="") for plan in planned}
    plan = planned[0] if len(versions) == 1 and len(dose.plan_uids) == 1 else None
    for wanted in ({dose.structure_set_uid}, {one.structure_set_uid for one in planned}):
        if candidates := [one for one in case.structure_sets if one.uid in wanted]:
            break
    else:
        candidates = [one for one in case.structure_sets if dose.frame_uid in one.frame_uids]
        if not candidates and len(case.structure_sets) == 1:
            candidates = list(case.structure_sets)
        elif len(candidates) == 1:
            cause = (
                f"No reference leads to a structure set that is present, so the dose is paired with "
                f"{candidates[0].source.name}, the only one in its frame of reference."
            )
            findings.append(warning(case.title, cause, "Check that they belong together."))
        if len(candidates) == 1 and not findings and not (dose.frame_uid and candidates[0].frame_uids):
            return replace(case, plan=plan, findings=(_unchosen(case, candidates),)), candidates
    if len(candidates) != 1:
        return replace(case, plan=plan, findings=(_unchosen(case, candidates),)), candidates
    return replace(case, plan=plan, structure_set=candidates[0], findings=tuple(findings)), candidates


def _unchosen(case: Case, candidates: list[StructureSetFile]) -> Finding:
    if not candidates:
        return error(
            case.title,
            "No structure set of this patient is referenced by the dose or shares its frame of reference.",
            "Add the structure set, or choose one.",
        )
    names = ", ".join(one.source.name for one in candidates[:5]) + ", ..." * (len(candidates) > 5)
    return error(case.title, f"Nothing says which structure set goes with this dose: {names}.", "Choose one.")


def _images(case: Case, images: list[ImageSeries]) -> tuple[ImageSeries, ...]:
    frame = case.frame_uid
    drawn_on = case.structure_set.series_uids if case.structure_set else ()
    usable = [
        one for one in images if one.frame_uid == frame or routes(case.registrations, one.frame_uid, frame)
    ]
    return tuple(
        sorted(
            usable,
            key=lambda one: (
                one.frame_uid != frame,
                one.uid not in drawn_on,
                one.modality,
                -len(one.levels_mm),
            ),
        )
    )
