"""How many patients a model needs: the PAC bound, and Riley's criteria (doi 10.1002/sim.7992)."""

import math
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from desktop_app.engine.cohort.cohort import Cohort

EXPECTED_AUC = 0.75


def pac_patients(log_values: float, epsilon: float, delta: float) -> int:
    """For an error within ε with probability 1 − δ. `log_values` is ln V, for V combinations of values."""
    return math.ceil((log_values + math.log(2 / delta)) / (2 * epsilon**2))


def pac_epsilon(log_values: float, patients: int, delta: float) -> float:
    return math.sqrt((log_values + math.log(2 / delta)) / (2 * patients))


def riley_patients(parameters: int, prevalence: float, r_squared: float) -> tuple[int, int, int]:
    """For shrinkage of 0.9, optimism in Nagelkerke's R² of 0.05, and the overall risk within 0.05."""
    rare, common = prevalence, 1 - prevalence

    def for_shrinkage(shrinkage: float) -> int:
        return math.ceil(parameters / ((shrinkage - 1) * math.log(1 - r_squared / shrinkage)))

    return (
        for_shrinkage(0.9),
        for_shrinkage(r_squared / (r_squared + 0.05 * largest_r_squared(prevalence))),
        math.ceil((1.96 / 0.05) ** 2 * rare * common),
    )


def largest_r_squared(prevalence: float) -> float:
    return 1 - math.exp(2 * sum(share * math.log(share) for share in (prevalence, 1 - prevalence)))


def r_squared_from_auc(auc: float, prevalence: float) -> float:
    """Cox and Snell's R² when the score is normal, with one variance, in both classes."""
    normal, points = NormalDist(), 2000
    gap, odds = math.sqrt(2) * normal.inv_cdf(auc), math.log(prevalence / (1 - prevalence))
    scores = [normal.inv_cdf((at + 0.5) / points) for at in range(points)]
    loss = sum(
        prevalence * math.log1p(math.exp(-odds - gap * (score + gap / 2)))
        + (1 - prevalence) * math.log1p(math.exp(odds + gap * (score - gap / 2)))
        for score in scores
    )
    return 1 - (1 - largest_r_squared(prevalence)) * math.exp(2 * loss / points)


@dataclass(frozen=True)
class Need:
    source: Literal["Riley", "PAC"]
    aim: str
    patients: int


@dataclass(frozen=True)
class Aims:
    auc: float = EXPECTED_AUC
    epsilon: float = 0.1
    delta: float = 0.05
    bins: int = 5
    """The number of values that a continuous predictor counts as in the PAC bound."""


def needs_of(cohort: "Cohort", parameters: int | None = None, aims: Aims | None = None) -> list[Need]:
    """With several classes or labels, the rarest decides.

    Riley's criterion for a continuous outcome is in doi 10.1002/sim.7993.
    """
    aims, parameters = aims or Aims(), parameters or cohort.parameters
    riley = {"The residual SD within 10%": 234 + parameters}
    if not cohort.continuous:
        rate = max((head.event_rate for head in cohort.heads()), key=lambda rate: abs(rate - 0.5))
        counts = riley_patients(parameters, rate, r_squared_from_auc(aims.auc, rate))
        names = (
            "Overfitting of at most 10%",
            "Optimism in R² of at most 0.05",
            "The overall risk within 5 points",
        )
        riley = dict(zip(names, counts, strict=True))
    pac = f"The error rate within {aims.epsilon:g}, with probability {1 - aims.delta:g}"
    return [
        *(Need("Riley", *each) for each in riley.items()),
        Need("PAC", pac, pac_patients(_log_values(cohort, aims), aims.epsilon, aims.delta)),
    ]


def _log_values(cohort: "Cohort", aims: Aims) -> float:
    return sum(math.log(len(predictor.choices()) or aims.bins) for predictor in cohort.predictors)


def pac_reached(cohort: "Cohort", aims: Aims) -> float:
    return pac_epsilon(_log_values(cohort, aims), cohort.patient_count, aims.delta)


def most_parameters(cohort: "Cohort", aims: Aims) -> int:
    """How many of the cohort's parameters its patients could carry, by Riley's criteria."""
    return bisect(
        range(1, cohort.parameters + 1),
        cohort.patient_count,
        key=lambda count: most_needed(needs_of(cohort, count, aims), "Riley"),
    )


def most_needed(found: Sequence[Need], source: str) -> int:
    return max(need.patients for need in found if need.source == source)
