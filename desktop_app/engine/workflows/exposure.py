"""From a loaded case to what published models need of it: their structures' DVHs, and the fractionation."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from desktop_app.engine.advice.assessment import PARTS, Exposure
from desktop_app.engine.advice.published import PublishedModel
from desktop_app.engine.cohort.measured import spellings
from desktop_app.engine.cohort.structure_names import standard_name
from desktop_app.engine.dicom.choices import CoursePart
from desktop_app.engine.findings import Finding, Severity, info, warning
from desktop_app.engine.spelling import key, listed
from desktop_app.engine.workflows.dvh import CaseDvhs, LoadedCase


@dataclass(frozen=True)
class Naming:
    """Which of a case's structures a model's name for one means."""

    aliases: Mapping[str, Iterable[str]] = field(default_factory=dict)
    picked: Mapping[str, str] = field(default_factory=dict)
    """The user's own answers for this case, which come first."""

    def places(self, structure: str, names: Sequence[str]) -> list[int]:
        """By the user's pick, or else by its own name, its aliases, and last its TG-263 name."""
        picked = [name for wanted, name in self.picked.items() if key(wanted) == key(structure)]
        for spelling in picked or spellings(structure, self.aliases):
            same = [at for at, name in enumerate(names) if name == spelling]
            if same := same or [at for at, name in enumerate(names) if key(name) == key(spelling)]:
                return same
        standard = None if picked else standard_name(structure)
        taken = {key(name) for local in self.aliases.values() for name in local}
        return [
            at
            for at, name in enumerate(names)
            if standard and standard_name(name) == standard and key(name) not in taken
        ]

    def among(self, structures: Iterable[str], names: Sequence[str]) -> list[str]:
        """The names that any of these structures may mean."""
        return [names[at] for structure in structures for at in self.places(structure, names)]


def needed_structures(models: Iterable[PublishedModel], further: Iterable[str] = ()) -> list[str]:
    wholes = [
        name for model in models for each in model.formula.structures for name in model.structures(each)
    ]
    return list(
        dict.fromkeys(name for whole in (*wholes, *further) for name in (whole, *PARTS.get(whole, ())))
    )


def exposure(loaded: LoadedCase, dvhs: CaseDvhs, structures: Iterable[str], naming: Naming) -> Exposure:
    found, lacking, names = {}, {}, [each.name for each in dvhs.structures]
    for structure in structures:
        matches = [dvhs.structures[place] for place in naming.places(structure, names)]
        if len(matches) > 1:
            cause = f"{listed(each.name for each in matches)} could each be '{structure}'."
            lacking[structure] = warning(structure, cause, "Say which structure it is.")
        elif matches and matches[0].dvh:
            found[structure] = matches[0].dvh
        elif matches:
            why = next((f" {each.cause}" for each in (*matches[0].findings, *_faults(loaded))), "")
            lacking[structure] = warning(structure, f"'{matches[0].name}' has no DVH.{why}")
    return Exposure(found, _fractions_gy(loaded), lacking)


def _faults(loaded: LoadedCase) -> list[Finding]:
    """The findings that say why there is no dose come first."""
    faults = [each for each in loaded.findings if each.severity is not Severity.INFO]
    return sorted(faults, key=lambda each: each.severity is not Severity.ERROR)


def no_dose(loaded: LoadedCase) -> Finding:
    return next(iter(_faults(loaded)), warning(loaded.case.title, "There is no dose."))


def _peak_stands_in(loaded: LoadedCase) -> bool:
    """Only a whole plan's peak is near its prescription."""
    whole = not loaded.choices.course and all(dose.summation == "PLAN" for dose in loaded.case.doses)
    return bool(whole and loaded.dose and loaded.dose.fractions and not loaded.dose.prescription_gy)


def _fractions_gy(loaded: LoadedCase) -> list[float] | Finding:
    dose, course, title = loaded.dose, loaded.choices.course, loaded.case.title
    if dose is None:
        return no_dose(loaded)
    if course and (dose.alpha_beta_gy or not dose.fractions):
        each = [_part_fraction_gy(part) for part in course.parts]
        if all(each):
            return each
        return warning(title, "The fraction count or the prescription of a plan in the course is not known.")
    if not dose.fractions:
        return warning(title, "The fraction count is not known.", "Give it with the prescription.")
    if not dose.prescription_gy and not _peak_stands_in(loaded):
        return warning(title, "The prescription is not known, nor then the dose per fraction.", "Give it.")
    return [(dose.prescription_gy or dose.peak_gy) / dose.fractions]


def _part_fraction_gy(part: CoursePart) -> float:
    """0 if it is not known."""
    plan = part.case.plan
    count = part.planned_fractions or (plan and len(plan.groups) == 1 and plan.groups[0].fractions)
    return max(plan.prescriptions_gy, default=0) / count if plan and count else 0.0


def dose_caveats(loaded: LoadedCase) -> list[Finding]:
    """What bears on every result from this dose."""
    found = _faults(loaded)
    if loaded.dose and loaded.dose.fractions and _peak_stands_in(loaded):
        each_gy = loaded.dose.peak_gy / loaded.dose.fractions
        cause = (
            f"The plan states no prescription, so its peak of {each_gy:.3g} Gy a fraction stands in for it."
        )
        found.append(info(loaded.case.title, cause))
    if loaded.case.plan and not loaded.case.plan.for_treatment:
        found.append(warning(loaded.case.title, "The plan is a verification plan, or was rejected."))
    return found
