"""A dose-volume histogram: arrays and numbers that need no DICOM."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from desktop_app.engine.dosimetry.radiobiology import Basis, Scale
from desktop_app.engine.errors import InputError

SAME_DOSE = 1e-6
"""Doses this close, as a ratio, are equal: a file cannot hold 60 Gy exactly."""


@dataclass(frozen=True, eq=False)
class Curve:
    """The volume that receives at least each dose, linear between knots."""

    dose_gy: np.ndarray
    """Never falling, from the minimum to the maximum. A dose is repeated where the curve drops straight."""
    cumulative_cc: np.ndarray
    """Never rising, from the whole volume to 0."""
    mean_gy: float

    @property
    def volume_cc(self) -> float:
        return float(self.cumulative_cc[0])

    @property
    def min_gy(self) -> float:
        return float(self.dose_gy[0])

    @property
    def max_gy(self) -> float:
        return float(self.dose_gy[-1])

    def volume_at(self, dose_gy: Any) -> Any:
        """The cc that receive at least this dose, or each of an array of doses."""
        reached = np.multiply(dose_gy, 1 - SAME_DOSE) - 1e-12
        return np.interp(reached, self.dose_gy, self.cumulative_cc)

    def dose_at(self, volume_cc: float) -> float:
        """The lowest dose in the hottest `volume_cc`."""
        if volume_cc <= 0:
            return self.max_gy
        if volume_cc >= self.volume_cc:
            return self.min_gy
        after = len(self.dose_gy) - int(np.searchsorted(self.cumulative_cc[::-1], volume_cc))
        knots = [after, after - 1]
        return float(np.interp(volume_cc, self.cumulative_cc[knots], self.dose_gy[knots]))

    def bins(self) -> tuple[np.ndarray, np.ndarray]:
        """The dose in Gy and the volume in cc between each two knots, for sums over the structure."""
        return (self.dose_gy[1:] + self.dose_gy[:-1]) / 2, -np.diff(self.cumulative_cc)

    def differential(self, width_gy: float) -> tuple[np.ndarray, np.ndarray]:
        """The centres of even bins from 0 Gy, and the cc per Gy in each."""
        edges_gy = np.arange(int(self.max_gy * (1 + 2 * SAME_DOSE) / width_gy) + 2) * width_gy
        return edges_gy[:-1] + width_gy / 2, -np.diff(self.volume_at(edges_gy)) / width_gy

    def geud_gy(self, a: float) -> float:
        """(Σ v D^a)^(1/a), Niemierko's generalised equivalent uniform dose."""
        if a == 1:
            return self.mean_gy
        dose_gy, volume_cc = self.bins()
        dose_gy, volume_cc = dose_gy[volume_cc > 0], volume_cc[volume_cc > 0]
        scale_gy = dose_gy[-1] if a > 0 else dose_gy[0]
        if scale_gy == 0:
            return 0.0
        return float(scale_gy * np.average((dose_gy / scale_gy) ** a, weights=volume_cc) ** (1 / a))

    def mapped(self, convert: Callable[[Any], Any]) -> "Curve":
        """The curve after a rising function of dose."""
        dose_gy, volume_cc = self.bins()
        binning_gy = self.mean_gy - np.average(dose_gy, weights=volume_cc)
        mean_gy = float(np.average(convert(dose_gy + binning_gy), weights=volume_cc))
        return Curve(convert(self.dose_gy), self.cumulative_cc, mean_gy)


@dataclass(frozen=True, eq=False)
class Dvh:
    structure: str
    curve: Curve
    """With whatever lies outside the dose grid at 0 Gy."""
    peak_gy: float
    """The maximum of the whole dose grid."""
    fractions: int | None = None
    prescription_gy: float | None = None
    basis: Basis | None = None
    """What the doses are, if not physical."""
    upper: Curve | None = None
    """With the outside at the highest dose where the structure leaves the grid. None if all is known."""
    irradiated: Curve | None = None
    """The whole dose grid's curve, which conformity indices need."""
    border_gy: float = 0.0
    """`irradiated` is only complete above this dose."""

    def in_basis(self, basis: Basis | None) -> "Dvh":
        """Every dose converted, the prescription too. Raises `InputError` if that cannot be done."""
        if basis == self.basis:
            return self
        convert = self.conversion(basis)
        return replace(
            self,
            basis=basis,
            curve=self.curve.mapped(convert),
            upper=self.upper and self.upper.mapped(convert),
            irradiated=self.irradiated and self.irradiated.mapped(convert),
            peak_gy=convert(self.peak_gy),
            border_gy=convert(self.border_gy),
            prescription_gy=self.prescription_gy and convert(self.prescription_gy),
        )

    def conversion(self, basis: Basis | None) -> Callable[[Any], Any]:
        fractions = self.fractions
        if basis and self.basis == Basis(Scale.EQD2, basis.alpha_beta_gy):
            return basis.from_eqd2
        if self.basis or not basis:
            raise InputError(
                self.structure,
                f"The dose is {self.basis}, which does not give {basis or 'physical dose'}.",
                f"Add {self.basis} to the metric, or sum the course another way.",
            )
        if not fractions:
            raise InputError(
                self.structure,
                f"{basis} needs one fraction count for the whole dose, and none is known.",
                "Give the fraction count, or sum a course in EQD2.",
            )
        return lambda dose_gy: basis.convert(dose_gy, fractions)
