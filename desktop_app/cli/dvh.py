"""`isodrift dvh`: DVH metrics of every structure of every case."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from desktop_app.cli.dvh_options import looks_like_metric, parse_derivation, parse_label_map, with_delivered
from desktop_app.cli.output import Format, FormatOption, finish, print_results, terminal_progress
from desktop_app.engine.errors import InputError
from desktop_app.engine.findings import Finding, Severity, error, warning
from desktop_app.engine.spelling import key

if TYPE_CHECKING:
    from desktop_app.engine.dicom.case import Case
    from desktop_app.engine.dosimetry.constraints import ConstraintSet
    from desktop_app.engine.dosimetry.metrics import Metric
    from desktop_app.engine.workflows.dvh import CaseDvhs

Record = dict[str, Any]
_CHECK_COLUMNS = ("patient", "dose", "structure", "metric", "relation", "limit", "value", "margin", "result")


def _option(*names: str, text: str, metavar: str | None = None) -> Any:
    return typer.Option(*names, help=text, metavar=metavar, show_default=False)


def dvh(
    paths: Annotated[
        list[str], typer.Argument(metavar="PATH...", help="DICOM folders, files or zip archives.")
    ],
    metric: Annotated[
        list[str] | None,
        _option("-m", "--metric", metavar="METRIC...", text="Such as 'D95%[Gy]' or 'V65Gy[%] EQD2(3)'."),
    ] = None,
    structure: Annotated[
        list[str] | None,
        _option("-s", "--structure", metavar="NAME", text="Only this structure. Repeatable."),
    ] = None,
    structure_set: Annotated[
        str, _option(text="The label, file name or UID of the structure set to use.")
    ] = "",
    fractions: Annotated[int | None, _option(text="The fraction count, in place of the plan's.")] = None,
    prescription: Annotated[float | None, _option(metavar="GY", text="In place of the plan's.")] = None,
    same_frame: Annotated[
        bool, _option("--same-frame", text="Take differing frames of reference as one.")
    ] = False,
    outside_zero: Annotated[
        bool, _option("--outside-zero", text="Count outside the dose grid as 0 Gy.")
    ] = False,
    labels: Annotated[
        list[str] | None,
        _option(metavar="FILE[,VALUE=NAME...]", text="Add a NIfTI or NRRD label map. Repeatable."),
    ] = None,
    derive: Annotated[
        list[str] | None,
        _option(metavar="NAME=RULE", text="Such as 'Healthy=difference(Lungs, GTV)'. Repeatable."),
    ] = None,
    course: Annotated[bool, _option("--course", text="Sum each patient's treatment plans.")] = False,
    course_eqd2: Annotated[
        float | None, _option(metavar="GY", text="Sum them in EQD2 with this alpha/beta.")
    ] = None,
    delivered: Annotated[
        list[str] | None,
        _option(metavar="PLAN=N[/PLANNED]", text="The fractions given of a plan in the course. Repeatable."),
    ] = None,
    constraints: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="Check this constraint set instead.")
    ] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """DVH metrics of every structure of every case under the folders or files given."""
    from desktop_app.engine.dicom.choices import Choices
    from desktop_app.engine.dosimetry.constraints import read_constraints
    from desktop_app.engine.dosimetry.metrics import default_metrics, parse_metric

    # In `-m A B`, B arrives among the paths.
    trailing = [text for text in paths if metric and looks_like_metric(text)]
    paths = [text for text in paths if text not in trailing]
    try:
        if not any(Path(path).exists() for path in paths):
            raise InputError(", ".join(paths) or "PATH", "There is no such file or folder.")
        if delivered and not course and course_eqd2 is None:
            raise InputError("--delivered", "It needs --course or --course-eqd2.")
        if constraints and (metric or structure):
            raise InputError("--constraints", "A constraint set names its own metrics and structures.")
        basis = None if course_eqd2 is None else parse_metric(f"Mean[Gy] EQD2({course_eqd2:f})").basis
        metrics = {text.strip(): parse_metric(text) for text in [*(metric or ()), *trailing]}
        metrics = metrics or {str(one): one for one in default_metrics(basis)}
        checked = read_constraints(constraints) if constraints else None
        choices = Choices(
            structure_set,
            fractions,
            prescription,
            same_frame,
            outside_zero,
            tuple(map(parse_label_map, labels or ())),
            tuple(map(parse_derivation, derive or ())),
        )
    except InputError as problem:
        raise typer.BadParameter(str(problem)) from problem
    if checked:
        structure = [one.structure for one in checked.constraints]
        metrics = {one.metric: parse_metric(one.metric) for one in checked.constraints}

    from desktop_app.engine.dicom.catalogue import scan
    from desktop_app.engine.dosimetry.course import as_courses
    from desktop_app.engine.workflows.dvh import map_dvhs

    records: list[Record] = []
    with terminal_progress() as progress:
        catalogue = scan(paths, progress.part(0, 0.2))
        findings, cases = list(catalogue.findings), _reported(catalogue.cases, bool(structure_set))
        courses = as_courses(cases, course_eqd2) if course or basis else dict.fromkeys(cases)
        if labels and len({(case.patient_id, case.frame_uid) for case in courses}) > 1:
            raise typer.BadParameter(
                "A label map belongs to one patient in one frame of reference, and these paths hold several."
            )
        if delivered and len(courses) > 1:
            raise typer.BadParameter("--delivered is for one patient's course, and these paths hold more.")
        try:
            courses = {case: one and with_delivered(one, delivered or ()) for case, one in courses.items()}
        except InputError as problem:
            raise typer.BadParameter(str(problem)) from problem
        unread = any(finding.severity is Severity.ERROR for finding in findings)
        for result in map_dvhs(
            courses,
            lambda case: replace(choices, course=courses[case]),
            structure,
            any(one.is_conformity for one in metrics.values()),
            progress.part(0.2, 1),
        ):
            if unread and (course or basis):
                lacking = warning(result.case.title, "A file could not be read, so the sum may lack a plan.")
                result = replace(result, findings=(*result.findings, lacking))
            rows = list(_checks(result, checked) if checked else _metrics(result, metrics))
            records += rows
            findings += _to_print(result, rows, structure or [])
    if cases and not records:
        findings.append(error(", ".join(paths), "No structure was found there to report on."))
    keys = _CHECK_COLUMNS if checked else ("patient", "dose", "structure", "volume_cc")
    table = [[*(row[name] for name in keys), *row.get("metrics", {}).values()] for row in records]
    print_results(form, records, [[*keys, *(() if checked else metrics)], *table])
    finish(findings)


def _reported(cases: "tuple[Case, ...]", set_chosen: bool) -> "list[Case]":
    """Beside a patient's doses, images alone add nothing, nor do other structure sets once one is chosen."""
    dosed = {(case.patient_id, case.patient_name) for case in cases if case.doses}
    return [
        case
        for case in cases
        if case.doses
        or (case.structure_set and not set_chosen)
        or (case.patient_id, case.patient_name) not in dosed
    ]


def _identity(result: "CaseDvhs") -> Record:
    case = result.case
    return {
        "patient": case.patient_id,
        "plan": case.plan_label or None,
        "dose": case.dose_label + f" ({result.dose_unit})" * (result.dose_unit != "Gy") or None,
        "synthetic": case.synthetic,
    }


def _metrics(result: "CaseDvhs", metrics: "dict[str, Metric]") -> Iterator[Record]:
    for one in result.structures:
        readings = {text: one.reading(metric) for text, metric in metrics.items()}
        of_metrics = [finding for reading in readings.values() for finding in reading.findings]
        yield _identity(result) | {
            "structure": one.name,
            "volume_cc": one.volume_cc,
            "metrics": {text: reading.value for text, reading in readings.items()},
            "findings": [*result.findings, *one.findings, *of_metrics],
        }


def _checks(result: "CaseDvhs", constraints: "ConstraintSet") -> Iterator[Record]:
    for check in result.check(constraints):
        yield (
            _identity(result)
            | vars(check.constraint)
            | {
                "value": check.reading.value,
                "margin": check.margin,
                "result": {True: "pass", False: "fail", None: "unknown"}[check.passed],
                "findings": check.reading.findings,
            }
        )


def _to_print(result: "CaseDvhs", rows: list[Record], asked: list[str]) -> Iterator[Finding]:
    """The findings of a case and of its rows, each saying which patient it is about."""
    title = result.case.title
    yield from result.findings
    for finding in (finding for row in rows for finding in row["findings"] if finding not in result.findings):
        yield finding if finding.subject == title else replace(finding, subject=f"{title}, {finding.subject}")
    present = {key(row["structure"]) for row in rows}
    yield from (
        warning(title, f"No structure is named {name}.") for name in asked if key(name) not in present
    )
