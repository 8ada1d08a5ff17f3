"""How many patients a model needs: the PAC bound, and Riley's criteria (doi 10.1002/sim.7992)."""

import math
from statistics import NormalDist

BINS = 5
"""The number of values that a continuous predictor counts as in the PAC bound."""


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
