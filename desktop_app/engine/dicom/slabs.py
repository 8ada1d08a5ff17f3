"""How thick each contour plane is: planes that jitter, are unevenly spaced, have gaps or stand alone."""

from dataclasses import dataclass

import numpy as np

WIDER = 1.75
"""A step this many times its neighbours has room for a missing plane."""
WIDEST_MM = 10.0
"""Steps beyond this are only taken for spacing where nothing finer is known."""
ON_PLANE_MM = 0.3


def group_planes(levels_mm: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rising planes, and the plane of each level. Jitter must be well below the steps between planes."""
    order = np.argsort(levels_mm, kind="stable")
    rising = levels_mm[order]
    steps = np.diff(rising)
    for tolerance_mm in (ON_PLANE_MM, 0.1, 0.03, 0.01, 0.001):
        apart = steps > tolerance_mm
        spread = (rising[np.append(apart, True)] - rising[np.append(True, apart)]).max()
        if spread <= min(1.5 * tolerance_mm, steps[apart].min(initial=np.inf) / 2):
            break
    plane = np.empty(len(order), np.int64)
    plane[order] = np.append(0, np.cumsum(apart))
    return np.bincount(plane, levels_mm) / np.bincount(plane), plane


@dataclass(frozen=True, eq=False)
class Surroundings:
    """What else is known of the planes that are parallel to a structure's."""

    slices_mm: np.ndarray
    """The image's slices."""
    drawn_mm: np.ndarray
    """The planes of all the structures."""
    usual_mm: float | None
    """The median step of all the structures."""


def _stands_out(steps: np.ndarray) -> np.ndarray:
    if len(steps) < 2:
        return np.zeros(len(steps), bool)
    beside = np.maximum(np.append(0, steps[:-1]), np.append(steps[1:], 0))
    return (steps > WIDER * beside) | ((steps > WIDEST_MM + 0.01) & (steps > WIDER * steps.min()))


def _nearest(planes_mm: np.ndarray, known_mm: np.ndarray) -> np.ndarray:
    return np.searchsorted((known_mm[1:] + known_mm[:-1]) / 2, planes_mm)


def on_slices(planes_mm: np.ndarray, slices_mm: np.ndarray) -> bool:
    if len(slices_mm) < 2:
        return False
    nearest = _nearest(planes_mm, slices_mm)
    return bool(
        np.all(np.abs(slices_mm[nearest] - planes_mm) <= ON_PLANE_MM) and np.all(np.diff(nearest) > 0)
    )


def find_gaps(planes_mm: np.ndarray, around: Surroundings) -> tuple[np.ndarray, np.ndarray]:
    """For each step between planes: whether it is a gap, and whether it is bridged over an image slice."""
    steps = np.diff(planes_mm)
    if not len(steps):
        return np.zeros(0, bool), np.zeros(0, bool)
    imaged = on_slices(planes_mm, around.slices_mm)
    known = around.slices_mm if imaged else around.drawn_mm
    index = _nearest(planes_mm, known)
    skips = np.diff(index) > 1
    # With no plane between, the step is the scan's own spacing, unless it stands out there as well.
    odd = np.append(_stands_out(np.diff(known)), False)[index[:-1]]
    if imaged:
        odd &= steps > WIDEST_MM
    too_few = (len(steps) == 1) | (steps > WIDEST_MM + 0.01)
    wide = imaged or steps > WIDER * (around.usual_mm or np.inf)
    coarse = steps > WIDER * steps.min()
    # Without images a coarse end may be the scan's own, but hardly a coarse stretch between two fine ones.
    between = np.maximum.accumulate(~coarse) & np.maximum.accumulate(~coarse[::-1])[::-1]
    irregular = _stands_out(steps) | (too_few & wide) | (coarse & (imaged | (between & wide)))
    gaps = np.where(skips, irregular, odd)
    return gaps, skips & ~gaps & wide


def slab_bounds(planes_mm: np.ndarray, gaps: np.ndarray, lone_mm: np.ndarray) -> np.ndarray:
    """(planes, 2): halfway to each neighbour, as far on a side with none, or `lone_mm` with neither."""
    half = np.where(gaps, np.nan, np.diff(planes_mm) / 2)
    below, above = np.append(np.nan, half), np.append(half, np.nan)
    free = np.nan_to_num(np.fmax(below, above)) + np.isnan(below) * np.isnan(above) * lone_mm / 2
    middles = (planes_mm[1:] + planes_mm[:-1]) / 2
    bottom, top = planes_mm - free, planes_mm + free
    bottom[1:] = np.where(gaps, np.maximum(bottom[1:], middles), middles)
    top[:-1] = np.where(gaps, np.minimum(top[:-1], middles), middles)
    return np.column_stack([bottom, top])


def slice_spacing_mm(planes_mm: np.ndarray, slices_mm: np.ndarray) -> np.ndarray:
    """The image's spacing at each plane, from the nearer neighbour where the other lies beyond a gap."""
    steps = np.diff(slices_mm)
    before, after = np.append(steps[0], steps), np.append(steps, steps[-1])
    near = np.minimum(before, after)
    spacing = np.where(np.maximum(before, after) > max(WIDEST_MM, near.min()), near, (before + after) / 2)
    return spacing[_nearest(planes_mm, slices_mm)]
