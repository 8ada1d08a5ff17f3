"""Which of a patient's plans make the course."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from enum import StrEnum

from desktop_app.engine.dicom.case import Case
from desktop_app.engine.dicom.choices import AS_FILED, Choices, Course, CoursePart

RULE_DOCUMENT = "course rule"


class Plans(StrEnum):
    ASK = "ask"
    SUM = "sum"
    APPROVED = "approved"
    LATEST = "latest"
    FIRST = "first"


WORDS = {
    Plans.ASK: "Use none until I choose",
    Plans.SUM: "Sum all of them (phases and boosts)",
    Plans.APPROVED: "Sum the approved ones",
    Plans.LATEST: "Use the latest (revisions)",
    Plans.FIRST: "Use the first",
}


@dataclass(frozen=True)
class Rule:
    """What the study does for a patient unless the user has chosen for that patient."""

    plans: Plans = Plans.ASK
    alpha_beta_gy: float | None = None
    """Sum in EQD2 with this α/β."""
    outside_zero: bool = False

    @classmethod
    def of(cls, document: Mapping[str, object] | None) -> "Rule":
        rule = cls(**document or {})  # type: ignore[arg-type]
        return replace(rule, plans=Plans(rule.plans))

    def __str__(self) -> str:
        scale = f", in EQD2({self.alpha_beta_gy:g})" if self.alpha_beta_gy else ""
        outside = " Dose outside the grid counts as 0 Gy." * self.outside_zero
        return f"With several plans: {WORDS[self.plans].lower().replace(' i ', ' I ')}{scale}.{outside}"


def treatment_plans(cases: Iterable[Case]) -> list[Case]:
    return [case for case in cases if case.doses and (case.plan is None or case.plan.for_treatment)]


def candidates(own: Sequence[tuple[Case, Choices]]) -> list[tuple[Case, Choices]]:
    """Those of one patient's cases that could be the course."""
    summed = [(case, choices) for case, choices in own if choices.course]
    return summed or [(case, choices) for case, choices in own if treatment_plans([case])]


def _picked(plans: list[Case], rule: Plans) -> list[Case]:
    """Nothing where the rule cannot tell: for missing or equal dates, or ids that are not quite alike."""
    if rule is Plans.ASK or len({case.patient_id for case in plans}) > 1:
        return []
    plans = [case for case in plans if case.doses[0].summation != "MULTI_PLAN"]
    if rule is Plans.APPROVED:
        plans = [case for case in plans if case.plan and case.plan.approval == "APPROVED"]
    elif rule is not Plans.SUM:
        dates = [case.date for case in plans if case.date]
        if not dates or len(dates) < len(plans):
            return []
        plans = [case for case in plans if case.date == (max if rule is Plans.LATEST else min)(dates)]
        return plans if len(plans) == 1 else []
    # A dose that names no plan may be a copy of another, or their sum.
    uids = [uid for case in plans for uid in case.doses[0].plan_uids]
    return plans if len(set(uids)) == len(uids) == len(plans) else []


def host_of(plans: Iterable[Case]) -> Case:
    """The case on whose structures a course is read: the earliest that has any."""
    return min(plans, key=lambda case: (not case.structure_set, case.date or date.max))


def choices_in_force(cases: Sequence[Case], by_hand: Mapping[str, Choices], rule: Rule) -> dict[str, Choices]:
    """For one patient, by case key. A course that was chosen by hand comes before the rule."""
    choices = dict(by_hand)
    plans = treatment_plans(cases)
    chosen = any(each.course for each in by_hand.values())
    if len(plans) > 1 and not chosen and (picked := _picked(plans, rule.plans)):
        host = host_of(picked)
        parts = tuple(CoursePart(case, None, by_hand.get(case.key, AS_FILED).fractions) for case in picked)
        own = by_hand.get(host.key, AS_FILED)
        if len(parts) > 1:  # These were given for one plan, and not for the sum.
            own = replace(own, fractions=None, prescription_gy=None)
        choices[host.key] = replace(own, course=Course(parts, rule.alpha_beta_gy if len(parts) > 1 else None))
    if rule.outside_zero:
        choices = {case.key: replace(choices.get(case.key, AS_FILED), outside_zero=True) for case in cases}
    return choices


def total_gy(case: Case, choices: Choices) -> float | None:
    """The physical dose that the course prescribes, as far as it was delivered.

    None if a plan states none.
    """
    course = choices.course or Course((CoursePart(case),))
    if choices.prescription_gy and not course.alpha_beta_gy:
        return choices.prescription_gy
    total = 0.0
    for part in course.parts:
        plan = part.case.plan
        if not plan or not plan.prescriptions_gy:
            return None
        planned = part.planned_fractions or sum(group.fractions or 0 for group in plan.groups)
        if part.delivered_fractions and not planned:
            return None
        total += plan.prescriptions_gy[-1] * (
            part.delivered_fractions / planned if part.delivered_fractions else 1
        )
    return total
