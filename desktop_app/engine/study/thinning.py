"""A DVH curve with only the knots that it needs."""

import numpy as np

from desktop_app.engine.dicom.jit import kernel
from desktop_app.engine.dosimetry.dvh import Curve

OF_WHOLE = 1e-4
"""The thinned curve is within this share of the maximum dose, and also of the volume, of the true one."""
OF_VALUE = 1e-3
"""In the tails it is closer: within this share of the dose there, and of the volume there."""
WIDEST_OF_WHOLE, WIDEST_OF_VALUE = 0.005, 0.03
"""Knots stay this close in dose, since gEUD and EQD2 are sums over the steps between them."""


@kernel
def _needed(dose: np.ndarray, volume: np.ndarray, kept: np.ndarray) -> None:
    """From each kept knot, go on while some straight line passes near enough to every knot on the way."""
    start, last = 0, len(dose) - 1
    while start < last:
        kept[start] = True
        widest = min(WIDEST_OF_WHOLE * dose[last], WIDEST_OF_VALUE * dose[start])
        least, most, end = 0.0, np.inf, start + 1
        for at in range(start + 1, last + 1):
            run, fall = dose[at] - dose[start], volume[start] - volume[at]
            if run <= 0 or run > widest or not least <= fall / run <= most:
                break
            end = at
            across = min(OF_WHOLE * dose[last], OF_VALUE * dose[at])
            down = min(OF_WHOLE * volume[0], OF_VALUE * volume[at])
            least = max(least, (fall - down) / run, fall / (run + across))
            most = min(most, (fall + down) / run, fall / (run - across) if run > across else np.inf)
        start = end
    kept[last] = True


def thinned(curve: Curve) -> Curve:
    """The volume, mean, minimum and maximum stay as they are."""
    dose_gy, volume_cc = (np.array(part, float) for part in (curve.dose_gy, curve.cumulative_cc))
    kept = np.zeros(len(dose_gy), bool)
    _needed(dose_gy, volume_cc, kept)
    return Curve(dose_gy[kept], volume_cc[kept], curve.mean_gy)
