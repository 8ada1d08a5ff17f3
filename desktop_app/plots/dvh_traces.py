"""DVH curves in the units that the user chose, ready to draw or to tabulate."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from desktop_app.engine.dosimetry.dvh import Curve
from desktop_app.engine.dosimetry.radiobiology import Basis, Scale

POINTS = 200
"""For each cumulative curve; also about the number of bins in a differential one."""


class Origin(Enum):
    SHOWN = auto()
    COMPARED = auto()
    STORED = auto()
    """The planning system's own DVH."""


@dataclass(frozen=True)
class Axes:
    differential: bool = False
    basis: Basis | None = None
    dose_in_percent: bool = False
    volume_in_percent: bool = True

    @property
    def dose_unit(self) -> str:
        return "%" if self.dose_in_percent else "Gy"

    @property
    def volume_unit(self) -> str:
        return ("%" if self.volume_in_percent else "cc") + " per Gy" * self.differential

    @property
    def dose_label(self) -> str:
        name = "Dose"
        if self.basis and self.basis.scale == Scale.PER_FRACTION:
            name = "Dose per fraction"
        elif self.basis:
            name = f"{self.basis.scale}, α/β {self.basis.alpha_beta_gy:g} Gy"
        return f"{name} ({'% of prescription' if self.dose_in_percent else 'Gy'})"

    @property
    def volume_label(self) -> str:
        return f"Volume ({self.volume_unit})"


@dataclass(frozen=True, eq=False)
class Trace:
    place: int
    """The structure's, in the case's list."""
    label: str
    colour: str
    origin: Origin
    curve: Curve
    upper: Curve | None = None
    """For a structure that leaves the dose grid: the truth lies between `curve` and this."""


def round_step(span: float, count: int) -> float:
    """The 1, 2 or 5 times a power of ten that cuts `span` into at most `count` parts."""
    least = (span or 1.0) / count
    power = 10 ** np.floor(np.log10(least))
    return float(next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least))


@dataclass(frozen=True)
class Plot:
    traces: Sequence[Trace]
    axes: Axes
    prescription_gy: float | None
    """In the axes' basis. Every trace is relative to this one, so that two plans share an axis."""
    caption: str = ""

    @property
    def max_gy(self) -> float:
        return max(((trace.upper or trace.curve).max_gy for trace in self.traces), default=1.0)

    @property
    def per_gy(self) -> float:
        """Units of the dose axis in one Gy."""
        return 100 / self.prescription_gy if self.axes.dose_in_percent and self.prescription_gy else 1.0

    def _volumes(self, curve: Curve, volume_cc: np.ndarray) -> np.ndarray:
        return volume_cc * (100 / curve.volume_cc if self.axes.volume_in_percent else 1)

    def points(self, curve: Curve, width_gy: float) -> tuple[np.ndarray, np.ndarray]:
        """Doses and volumes in the axes' units. A differential curve has bins of this width."""
        if self.axes.differential:
            dose_gy, volume_cc = curve.differential(width_gy)
        else:
            # Even in dose and even in volume, so that a steep fall is as smooth as a long tail.
            levels_cc = np.linspace(0, curve.volume_cc, POINTS // 4)
            falls_gy = np.interp(levels_cc, curve.cumulative_cc[::-1], curve.dose_gy[::-1])
            inner_gy = np.union1d(np.linspace(curve.min_gy, curve.max_gy, POINTS), falls_gy)
            dose_gy = np.concatenate([[0], inner_gy, [curve.max_gy]])
            volume_cc = np.append(curve.volume_at(dose_gy[:-1]), 0)
        return dose_gy * self.per_gy, self._volumes(curve, volume_cc)

    def rows(self) -> list[list[str | float]]:
        """A header, then one row for each dose, with a column for each curve."""
        step_gy = round_step(self.max_gy, POINTS if self.axes.differential else 1000)
        edges_gy = np.arange(int(self.max_gy / step_gy) + 3) * step_gy
        doses_gy = edges_gy[:-1] + step_gy / 2 * self.axes.differential
        columns = [(", ".join(filter(None, [self.axes.dose_label, self.caption])), doses_gy * self.per_gy)]
        for trace in self.traces:
            readings = {"": trace.curve}
            if trace.upper:
                readings = {
                    ", outside the grid at 0 Gy": trace.curve,
                    ", outside at its highest": trace.upper,
                }
            for note, curve in readings.items():
                volume_cc = curve.volume_at(edges_gy)
                volume_cc = -np.diff(volume_cc) / step_gy if self.axes.differential else volume_cc[:-1]
                columns.append(
                    (f"{trace.label}{note} ({self.axes.volume_unit})", self._volumes(curve, volume_cc))
                )
        names, values = zip(*columns, strict=True)
        return [list(names), *(np.column_stack(values).round(6) + 0.0).tolist()]
