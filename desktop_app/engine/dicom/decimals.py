"""Decimal strings (PS3.5 6.2) to numbers, straight from a file's bytes."""

import numpy as np

from desktop_app.engine.dicom import limits
from desktop_app.engine.dicom.jit import kernel

_TENS = 10.0 ** np.arange(309)


def parse_decimals(data: bytes, spans: list[tuple[int, int]]) -> tuple[np.ndarray, np.ndarray]:
    """All the values in the byte ranges, with NaN for an invalid one, and how many each range holds."""
    bounds = np.array(spans, np.int64).reshape(-1, 2)
    room = min(int((np.diff(bounds) + 1).sum()), 3 * limits.CONTOUR_POINTS + 1)
    values, counts = np.empty(room), np.zeros(len(bounds), np.int64)
    total = _parse(np.frombuffer(data, np.uint8), bounds, _TENS, values, counts)
    if total > 3 * limits.CONTOUR_POINTS:
        raise ValueError(f"it has more than the limit of {limits.CONTOUR_POINTS:,} contour points")
    return values[:total], counts


@kernel
def _parse(
    text: np.ndarray, spans: np.ndarray, tens: np.ndarray, values: np.ndarray, counts: np.ndarray
) -> int:
    total = 0
    for span in range(len(spans)):
        at, end = spans[span, 0], spans[span, 1]
        while end > at and (text[end - 1] == 32 or text[end - 1] == 0):
            end -= 1
        while at < end and total < len(values):
            while at < end and text[at] == 32:
                at += 1
            sign, whole, digits, point = 1.0, 0.0, 0, -1
            if at < end and (text[at] == 45 or text[at] == 43):  # - +
                sign = 44.0 - text[at]
                at += 1
            while at < end:
                if 48 <= text[at] <= 57:
                    whole = whole * 10 + (text[at] - 48.0)
                    digits += 1
                elif text[at] == 46 and point < 0:  # .
                    point = digits
                else:
                    break
                at += 1
            power = point - digits if point >= 0 else 0
            if at + 1 < end and (text[at] == 69 or text[at] == 101):  # E e
                at += 1
                direction, exponent = -1 if text[at] == 45 else 1, 0
                at += text[at] == 45 or text[at] == 43
                first = at
                while at < end and 48 <= text[at] <= 57 and exponent < 1000:
                    exponent = exponent * 10 + int(text[at] - 48.0)
                    at += 1
                power += direction * exponent
                digits *= at > first
            while at < end and text[at] != 92:  # backslash
                digits *= text[at] == 32
                at += 1
            at += 1
            if digits == 0 or power > 308:
                values[total] = np.nan
            elif power < 0:
                values[total] = sign * whole / tens[min(-power, 308)] / tens[min(max(-power - 308, 0), 308)]
            else:
                values[total] = sign * whole * tens[power]
            total += 1
            counts[span] += 1
    return total
