import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from desktop_app.engine.dicom.geometry import Grid, Volume
from tests.engine.dicom.phantoms import box, centred_grid, centres, circle, ramp, solid_of, square, turn

BOX = solid_of(box().contours_mm)


def length(segments):
    return np.linalg.norm(segments[:, 1] - segments[:, 0], axis=1).sum()


@pytest.mark.parametrize(
    ("normal", "position", "perimeter", "low", "high"),
    [
        ((0, 0, 1), 14.9, 60, (0, -5, 14.9), (20, 5, 14.9)),
        ((0, 0, 1), 1.0, 60, (0, -5, 1), (20, 5, 1)),
        ((0, 1, 0), 2.0, 80, (0, 2, -5), (20, 2, 15)),
        ((1, 0, 0), 7.0, 60, (7, -5, -5), (7, 5, 15)),
    ],
)
def test_outline_of_a_box(normal, position, perimeter, low, high):
    outline = BOX.outline(normal, position)
    assert length(outline) == pytest.approx(perimeter)
    assert outline.min(axis=(0, 1)) == pytest.approx(low) and outline.max(axis=(0, 1)) == pytest.approx(high)
    assert BOX.outline(normal, 20.1).shape == (0, 2, 3)


def test_outline_shows_steps_and_holes():
    solid = solid_of([square(0, (0, 20)), square(0, (8, 12), (-1, 1)), square(2, (5, 15))])
    assert length(solid.outline((0, 1, 0), 0)) == pytest.approx(2 * 20 + 2 * 4 + 4)


@given(st.tuples(*[st.floats(-80, 80)] * 3), st.integers(0, 2), st.floats(-3, 3))
def test_an_outline_parts_inside_from_outside(degrees, axis, position):
    rotation, normal = turn(*degrees), np.eye(3)[axis]
    solid = solid_of([circle(z, 12 - abs(z), points=9) @ rotation.T for z in range(-6, 8, 2)])
    outline = solid.outline(normal, position + 0.0123)
    outline = outline[np.linalg.norm(outline[:, 1] - outline[:, 0], axis=1) > 0.05]
    aside = np.cross(outline[:, 1] - outline[:, 0], normal)
    aside *= 1e-4 / np.linalg.norm(aside, axis=1, keepdims=True)
    middles = outline.mean(axis=1)
    assert len(outline) > 3 and np.all(solid.contains(middles + aside) != solid.contains(middles - aside))


@pytest.mark.parametrize("degrees", [(0, 0, 0), (20, 30, 40)])
def test_mask(degrees):
    grid = centred_grid(turn(*degrees), (1.1, 1.3, 0.7), (50, 40, 80))
    at = centres(grid)
    assert np.array_equal(BOX.mask(grid), np.all((at > [0, -5, -5]) & (at < [20, 5, 15]), axis=-1))


@given(st.tuples(*[st.floats(-180, 180)] * 3), st.tuples(*[st.floats(0, 1)] * 3))
def test_voxels_and_points(degrees, shares):
    nodes = np.array([0, 1, 4, 9.0]), np.array([0, 2.0]), np.array([-3, 0, 3.0])
    grid = Grid(np.array([5, -7, 11.0]), turn(*degrees), nodes)
    voxel = np.array(shares) * [3, 1, 2]
    point = grid.to_patient(voxel)
    assert grid.to_patient([2, 1, 0]) == pytest.approx(centres(grid)[2, 1, 0])
    assert Volume(grid, ramp(centres(grid)).astype(np.float32)).sample(point) == pytest.approx(ramp(point))
