"""A published model applied to one patient's DVHs, or the reason why it is withheld."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from desktop_app.engine.advice.formulas import Inputs
from desktop_app.engine.advice.published import PublishedModel
from desktop_app.engine.cohort.column import Cell, text_of
from desktop_app.engine.cohort.table import by_key
from desktop_app.engine.dosimetry.dvh import Curve, Dvh
from desktop_app.engine.errors import InputError
from desktop_app.engine.findings import Finding, warning
from desktop_app.engine.spelling import key, listed

PARTS = {"Lungs": ("Lung_L", "Lung_R"), "Glnd_Submands": ("Glnd_Submand_L", "Glnd_Submand_R")}
"""A paired organ that was not contoured as one is its two sides together."""
AGREEMENT = 0.005
"""How far the result may depend on the part of a structure that lies outside the dose grid."""
SCALINGS = np.linspace(0.5, 1.5, 41)
ROUNDING = 1e-3


@dataclass(frozen=True, eq=False)
class Exposure:
    """What published models need to know of one plan."""

    dvhs: Mapping[str, Dvh]
    """By the models' names for the structures."""
    fractions_gy: Sequence[float] | Finding
    """The prescribed dose per fraction of each plan that is in the dose, or why that is not known."""
    lacking: Mapping[str, Finding] = field(default_factory=dict)
    """Why a structure that the case has gives no DVH."""

    def dvh(self, structure: str) -> Dvh:
        sides = PARTS.get(structure, ())
        if structure in self.dvhs:
            return self.dvhs[structure]
        if sides and all(side in self.dvhs for side in sides):
            return pooled([self.dvhs[side] for side in sides])
        if why := next((self.lacking[name] for name in (structure, *sides) if name in self.lacking), None):
            raise InputError(structure, why.cause, why.remedy)
        both = f", nor both of {listed(sides)}" * bool(sides)
        remedy = "Say which structure it is, or derive it."
        raise InputError(structure, f"The case has no structure '{structure}'{both}.", remedy)


def pooled(parts: Sequence[Dvh]) -> Dvh:
    """The DVH of structures that do not overlap, taken together."""

    def together(curves: Sequence[Curve]) -> Curve:
        dose_gy, volume_cc = (np.concatenate(each) for each in zip(*map(Curve.bins, curves), strict=True))
        order = np.argsort(dose_gy)
        above_cc = np.append(volume_cc[order][::-1].cumsum()[::-1], 0)
        mean_gy = np.average([each.mean_gy for each in curves], weights=[each.volume_cc for each in curves])
        return Curve(dose_gy[order].repeat(2), above_cc.repeat(2)[1:-1], float(mean_gy))

    return replace(
        parts[0],
        structure=" + ".join(part.structure for part in parts),
        curve=together([part.curve for part in parts]),
        upper=together([p.upper or p.curve for p in parts]) if any(p.upper for p in parts) else None,
    )


@dataclass(frozen=True, eq=False)
class Assessment:
    model: PublishedModel
    structure: str
    """Which of the formula's structures it is about. Empty for a formula that names its own."""
    value: float | None = None
    """A probability, or a rise in rate. None if the model is withheld."""
    withheld: Finding | None = None
    contoured: bool = True
    """Whether the case has any structure that the model needs."""
    inputs: Inputs | None = None
    """None unless the plan's structures and fractionation fit the model."""
    shifted: Mapping[str, float | None] = field(default_factory=dict)
    """The value under each set-up error. None where the structure then leaves the dose grid."""

    @property
    def title(self) -> str:
        return self.structure or self.model.organ

    @property
    def span(self) -> tuple[float, float] | None:
        """Over the plan as it is and every set-up error."""
        values = [value for value in (self.value, *self.shifted.values()) if value is not None]
        return (min(values), max(values)) if len(values) > max(len(self.shifted), 1) else None

    def doses(self) -> dict[str, float]:
        inputs, names = self.inputs, self.model.doses(self.structure)
        return {name: inputs.number(name) for name in names} if inputs and self.value is not None else {}

    def scaled(self) -> np.ndarray | None:
        """The value with every dose times each of `SCALINGS`, in as many fractions.

        None for a dose in EQD2.
        """
        inputs = self.inputs
        if inputs is None or self.value is None or any(dvh.basis for dvh in inputs.dvhs.values()):
            return None

        def at(scale: float) -> float:
            dvhs = {
                n: replace(d, curve=d.curve.mapped(lambda gy: scale * gy)) for n, d in inputs.dvhs.items()
            }
            try:
                return self.model.value(replace(inputs, dvhs=dvhs), self.structure)
            except InputError:
                return np.nan

        return np.array([at(scale) for scale in SCALINGS.tolist()])


def assess(
    model: PublishedModel, structure: str, exposure: Exposure, given: Mapping[str, Cell]
) -> Assessment:
    inputs = None
    try:
        dvhs = {name: exposure.dvh(name) for name in model.structures(structure)}
        _check_fractions(model, exposure.fractions_gy)
        inputs, upper = (
            Inputs(
                {n: replace(d, curve=side(d), upper=None, irradiated=None) for n, d in dvhs.items()}, given
            )
            for side in (lambda dvh: dvh.curve, lambda dvh: dvh.upper or dvh.curve)
        )
        answers = by_key(given)
        if blank := [name for name in model.questions if not text_of(answers.get(key(name), "")).strip()]:
            raise InputError(model.name, f"It needs {listed(blank, 8)}.")
        value = model.value(inputs, structure)
        outside = [dvh.structure for dvh in dvhs.values() if dvh.upper]
        if outside and abs(model.value(upper, structure) - value) > AGREEMENT:
            cause = f"Too much of {listed(outside)} lies outside the dose grid."
            raise InputError(
                structure, cause, "Export a larger grid, or choose to count the outside as 0 Gy."
            )
    except InputError as problem:
        why = warning(model.name, problem.finding.cause, problem.finding.remedy)
        names = {name for whole in model.structures(structure) for name in (whole, *PARTS.get(whole, ()))}
        contoured = not names.isdisjoint({*exposure.dvhs, *exposure.lacking})
        return Assessment(model, structure, None, why, contoured, inputs)
    return Assessment(model, structure, value, inputs=inputs)


def _check_fractions(model: PublishedModel, fractions_gy: Sequence[float] | Finding) -> None:
    if isinstance(fractions_gy, Finding):
        raise InputError(model.name, fractions_gy.cause, fractions_gy.remedy)
    low, high = model.fraction_gy
    for dose_gy in fractions_gy:
        if not low - ROUNDING <= dose_gy <= high + ROUNDING:
            whose = "its own" if model.level == "own" else "Isodrift's"
            cause = (
                f"The plan has {dose_gy:.3g} Gy a fraction, outside {whose} limit of {low:g} to {high:g} Gy."
            )
            raise InputError(model.name, cause)


def assess_all(
    models: Iterable[PublishedModel],
    exposure: Exposure,
    given: Mapping[str, Cell],
    shifted: Mapping[str, Exposure],
) -> list[Assessment]:
    """One for each structure of each model, in order. `shifted` is the plan under each set-up error."""
    found = []
    for model in models:
        for structure in model.formula.structures:
            own = assess(model, structure, exposure, given)
            if own.value is not None:
                moved = {way: assess(model, structure, each, given).value for way, each in shifted.items()}
                own = replace(own, shifted=moved)
            found.append(own)
    return found
