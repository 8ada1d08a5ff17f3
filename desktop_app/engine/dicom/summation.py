"""Which files add up to a plan's dose, by their Dose Summation Type (PS3.3 C.8.8.3)."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from desktop_app.engine.dicom.case import Case, DoseFile, FractionGroup, Plan
from desktop_app.engine.errors import InputError
from desktop_app.engine.findings import Finding, info, warning

_EXPORT = "Export the dose of the whole plan."


def is_partial(dose: DoseFile) -> bool:
    return dose.summation.removesuffix("_SESSION") in ("FRACTION", "BEAM", "BRACHY", "CONTROL_POINT")


@dataclass(frozen=True)
class Summation:
    weights: tuple[float, ...]
    """For each file."""
    fractions: int | None
    """The plan's count, if one count holds for the whole dose."""
    whole_plan: bool
    findings: tuple[Finding, ...]


def summation(case: Case, doses: Sequence[DoseFile], fractions: int | None) -> Summation:
    """How `doses` make the case's dose, given the user's fraction count. `InputError` if they do not."""
    kind, plan = doses[0].summation, case.plan
    groups = plan.groups if plan and kind != "RECORD" else ()
    findings = []
    if kind.startswith(("BEAM", "BRACHY")):
        _require_each_beam(case, doses)
        findings.append(info(case.title, f"The dose is the sum of {len(doses)} {kind} dose(s)."))
    elif is_partial(doses[0]):
        covered = [_group(plan, number) for dose in doses for number, _ in dose.covers or ((0, ()),)]
        if len(doses) > 1 and (None in covered or len(set(covered)) < len(covered)):
            raise InputError(
                case.title, "Its doses cannot be matched to the plan's fraction groups.", _EXPORT
            )
        groups = tuple(filter(None, covered))
        if plan and len(groups) < len(plan.groups):
            cause = f"The dose holds only part of the plan, which has {len(plan.groups)} fraction groups."
            findings.append(warning(case.title, cause, _EXPORT))
    elif kind != "PLAN":
        cause = (
            f"Its Dose Summation Type is {kind or 'not stated'}, so it may not be the dose of one whole plan."
        )
        findings.append(warning(case.title, cause))
    weights = [1.0] * len(doses)
    if kind.endswith("_SESSION"):
        counts = [_sessions(case, dose, fractions) for dose in doses]
        weights = [float(count) for count in counts]
        times = " and ".join(map(str, dict.fromkeys(counts)))
        findings.append(
            warning(case.title, f"A {kind} dose is one fraction, so it is multiplied by {times}.")
        )
    whole = plan is not None and len(groups) == len(plan.groups)
    return Summation(
        tuple(weights), groups[0].fractions if len(groups) == 1 else None, whole, tuple(findings)
    )


def _group(plan: Plan | None, number: int) -> FractionGroup | None:
    groups = plan.groups if plan else ()
    return groups[0] if len(groups) == 1 else next((one for one in groups if one.number == number), None)


def _sessions(case: Case, dose: DoseFile, fractions: int | None) -> int:
    group = _group(case.plan, dose.covers[0][0] if dose.covers else 0)
    count = fractions or (group.fractions if group else None)
    if not count:
        cause = f"A {dose.summation} dose is one fraction, and the number of fractions is not known."
        raise InputError(case.title, cause, "Add the plan, or give the fraction count.")
    return count


def _require_each_beam(case: Case, doses: Sequence[DoseFile]) -> None:
    kind = doses[0].summation
    if case.plan is None or not case.plan.groups:
        cause = f"There are only {kind} doses, and without the plan's beams nothing shows that all are there."
        raise InputError(case.title, cause, "Add the plan, or export the dose of the whole plan.")
    present: Counter[tuple[int, int]] = Counter()
    for dose in doses:
        named = [(_group(case.plan, number), beam) for number, beams in dose.covers for beam in beams]
        if not named or not all(group for group, _ in named):
            raise InputError(str(dose.source), f"This {kind} dose does not name a beam of its plan.", _EXPORT)
        present.update((group.number, beam) for group, beam in named if group)
    planned = [(group.number, beam) for group in case.plan.groups for beam in group.beams]
    faults = {
        "has no dose": [beam for group, beam in planned if not present[group, beam]],
        "has more than one dose": [beam for (_, beam), count in present.items() if count > 1],
        "has a dose but does not treat in the plan": [key[1] for key in present if key not in planned],
    }
    causes = [f"beam {', '.join(map(str, beams))} {fault}" for fault, beams in faults.items() if beams]
    if causes:
        raise InputError(case.title, f"The {kind} doses are not summed: {'; '.join(causes)}.", _EXPORT)
