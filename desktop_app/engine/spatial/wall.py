"""A tubular organ's wall, unfolded.

Rows run from inferior to superior. Columns start at the posterior midline and pass the patient's right, the
anterior midline and the left, at equal angles about each section's centre.
"""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial import Polynomial

from desktop_app.engine.dicom.solid import Solid
from desktop_app.engine.errors import InputError
from desktop_app.engine.spatial.names import SIDE

FINE = 3 * SIDE
LEFT, SUPERIOR = np.array([1.0, 0, 0]), np.array([0, 0, 1.0])
SHARES = (np.arange(FINE) + 0.5) / FINE
DEGREE = 4
"""Of the polynomials in z that smooth the centreline."""
MOST_TRIMMED = 0.2
"""Of the centreline, at each end."""
MOST_MISSED = 0.03


@dataclass(frozen=True, eq=False)
class Wall:
    points_mm: np.ndarray
    """(FINE, FINE, 3)"""
    areas_mm2: np.ndarray
    size_mm: tuple[float, float]
    """Its length, and its mean circumference."""


def _centre(name: str, segments: np.ndarray) -> np.ndarray:
    """Of a section's outline."""
    lengths = np.linalg.norm(segments[:, 1] - segments[:, 0], axis=1)
    if not lengths.sum():
        raise InputError(name, "It has a gap, so its wall cannot be unfolded.", "Complete its contours.")
    return np.asarray(lengths @ segments.mean(axis=1) / lengths.sum())


def unfold(name: str, solid: Solid, centreline: bool) -> Wall:
    low, high = solid.extent_mm(SUPERIOR)
    # A hair above, so that no plane lies in the face between two slabs.
    levels = low + (high - low) * SHARES + 1e-6
    sections = [solid.outline(SUPERIOR, z) for z in levels]
    centres, normals = np.array([_centre(name, each) for each in sections]), np.tile(SUPERIOR, (FINE, 1))
    if centreline:
        radii = [np.linalg.norm(sections[at].mean(axis=1) - centres[at], axis=1).max() for at in (0, -1)]
        centres, normals = _centreline(centres, (low, high), radii)
        sections = [
            solid.outline(normal, normal @ centre) for normal, centre in zip(normals, centres, strict=True)
        ]
    points = np.array(list(map(_ring, sections, centres, normals)))
    missed = np.isnan(points[..., 0])
    if missed.mean() > MOST_MISSED or missed.all(axis=1).any():
        cause = "Its sections do not surround their centres, so it cannot be unfolded as one tube."
        raise InputError(name, cause, "Crop it, or use another organ.")
    for ring, gaps in zip(points, missed, strict=True):
        ring[gaps] = np.transpose(
            [np.interp(SHARES[gaps], SHARES[~gaps], axis, period=1) for axis in ring[~gaps].T]
        )
    around = np.linalg.norm(np.roll(points, -1, axis=1) - np.roll(points, 1, axis=1), axis=2) / 2
    along = np.abs(np.einsum("rcx,rx->rc", np.gradient(points, axis=0), normals))
    return Wall(points, around * along, (float(along.sum(axis=0).mean()), float(around.sum(axis=1).mean())))


def _centreline(
    centres: np.ndarray, span_mm: tuple[float, float], end_radii_mm: list[float]
) -> tuple[np.ndarray, np.ndarray]:
    """Evenly spaced points and their tangents. It stops where a plane would cut the organ's flat ends."""
    z = np.linspace(*span_mm, 400)
    curve = np.column_stack([*(Polynomial.fit(centres[:, 2], axis, DEGREE)(z) for axis in centres.T[:2]), z])
    steps = np.gradient(curve, axis=0, edge_order=2)
    tangents = steps / np.linalg.norm(steps, axis=1, keepdims=True)
    travelled = np.append(0, np.linalg.norm(np.diff(curve, axis=0), axis=1).cumsum())
    sines = np.linalg.norm(tangents[[0, -1], :2], axis=1)
    first, last = np.minimum(end_radii_mm * sines, MOST_TRIMMED * travelled[-1])
    wanted = first + (travelled[-1] - first - last) * SHARES
    points, normals = (
        np.transpose([np.interp(wanted, travelled, axis) for axis in each.T]) for each in (curve, tangents)
    )
    return points, normals / np.linalg.norm(normals, axis=1, keepdims=True)


def _ring(segments: np.ndarray, centre: np.ndarray, normal: np.ndarray) -> np.ndarray:
    """Where each ray first leaves the organ: for a hollow one, at its outer wall. NaN if it never does."""
    left = LEFT - (LEFT @ normal) * normal
    left /= np.linalg.norm(left)
    plane, angles = np.array([np.cross(normal, left), -left]), 2 * np.pi * SHARES
    rays = np.column_stack([np.cos(angles), np.sin(angles)])
    starts, ends = ((segments[:, end] - centre) @ plane.T for end in (0, 1))
    across = rays @ [[0, 1], [-1, 0]]
    before, after = across @ starts.T, across @ ends.T
    ray, edge = np.nonzero((before > 0) != (after > 0))
    share = (before[ray, edge] / (before[ray, edge] - after[ray, edge]))[:, None]
    reach = np.vecdot(starts[edge] + share * (ends[edge] - starts[edge]), rays[ray])
    ray, reach = ray[reach > 0], reach[reach > 0]
    counts = np.bincount(ray, minlength=FINE)
    ordered = np.append(reach[np.lexsort((reach, ray))], np.nan)
    exits = np.where(counts, counts.cumsum() - counts + (counts % 2 == 0), -1)
    return np.asarray(centre + ordered[exits, None] * (rays @ plane))
