"""Dose bases of the linear-quadratic model, for a total dose D given in N equal fractions."""

from dataclasses import dataclass
from enum import StrEnum
from typing import TypeVar

import numpy as np

Gray = TypeVar("Gray", float, np.ndarray)


class Scale(StrEnum):
    EQD2 = "EQD2"
    """D (D/N + α/β) / (2 + α/β)"""
    BED = "BED"
    """D (1 + D / (N α/β))"""
    PER_FRACTION = "PerFraction"
    """D / N"""


@dataclass(frozen=True)
class Basis:
    scale: Scale
    alpha_beta_gy: float = 0.0

    def __str__(self) -> str:
        return (
            str(self.scale) if self.scale == Scale.PER_FRACTION else f"{self.scale}({self.alpha_beta_gy:g})"
        )

    def convert(self, dose_gy: Gray, fractions: int) -> Gray:
        if self.scale == Scale.PER_FRACTION:
            return dose_gy / fractions
        return self.from_eqd2(dose_gy * (dose_gy / fractions + self.alpha_beta_gy) / (2 + self.alpha_beta_gy))

    def from_eqd2(self, eqd2_gy: Gray) -> Gray:
        """From EQD2 of the same α/β."""
        return eqd2_gy * (1 + 2 / self.alpha_beta_gy) if self.scale == Scale.BED else eqd2_gy
