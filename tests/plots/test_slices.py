"""The geometry of the views, against solids and doses with closed forms."""

import numpy as np
import pytest

from desktop_app.engine.dicom.dose import Dose
from desktop_app.engine.dicom.geometry import Grid, Volume
from desktop_app.engine.dicom.solid import Solid
from desktop_app.plots.slices.layers import DoseLayer, ImageLayer
from desktop_app.plots.slices.look import Look, Window
from desktop_app.plots.slices.planes import AXIAL, CORONAL, PLANES, SAGITTAL
from desktop_app.plots.slices.scene import Outline, Scene


def circle(radius_mm, z_mm, x_mm=0.0):
    angles = np.linspace(0, 2 * np.pi, 720, endpoint=False) + 0.001
    return np.column_stack([x_mm + radius_mm * np.cos(angles), radius_mm * np.sin(angles), 0 * angles + z_mm])


def outline(rings, turn=None):
    """Slabs 2 mm thick."""
    turn = np.eye(3) if turn is None else turn
    levels_mm, slabs = np.unique([ring[0, 2] for ring in rings], return_inverse=True)
    edges_mm = np.concatenate([np.hstack([ring[:, :2], np.roll(ring[:, :2], -1, axis=0)]) for ring in rings])
    solid = Solid.of(turn.T[::-1], levels_mm[:, None] + (-1, 1), edges_mm, slabs.repeat(len(rings[0])))
    return Outline("red", solid, solid.centre_mm)


def length_mm(segments):
    return np.linalg.norm(segments[:, 1] - segments[:, 0], axis=1).sum()


def tilt(degrees):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.array([[1, 0, 0], [0, cos, -sin], [0, sin, cos]])


CYLINDER = [circle(10, z) for z in range(1, 40, 2)]


@pytest.mark.parametrize(
    ("rings", "plane", "depth_mm", "expected_mm"),
    [
        (CYLINDER, AXIAL, 7.3, 20 * np.pi),
        (CYLINDER, AXIAL, 8.0, 20 * np.pi),
        (CYLINDER, AXIAL, 40.1, 0),
        (CYLINDER, CORONAL, 6, 2 * (16 + 40)),
        (CYLINDER, SAGITTAL, 0, 2 * (20 + 40)),
        ([*CYLINDER, *(circle(4, z) for z in range(1, 40, 2))], CORONAL, 0, 4 * (6 + 40)),
        ([circle(10, 1), circle(10, 9)], CORONAL, 0, 4 * (20 + 2)),
        ([circle(10, 1), circle(10, 9)], AXIAL, 5, 0),
        ([circle(10, 1), circle(5, 3)], CORONAL, 0, 2 * (20 + 4)),
    ],
)
def test_outline_length(rings, plane, depth_mm, expected_mm):
    assert length_mm(outline(rings).cut(plane, depth_mm)) == pytest.approx(expected_mm, abs=0.01)


def test_a_tilted_cylinder_is_cut_in_an_ellipse():
    turn = tilt(20)
    _, y_mm, z_mm = turn @ (0, 0, 20)
    u_mm, v_mm = outline(CYLINDER, turn).cut(AXIAL, z_mm).reshape(-1, 2).T
    # Where two slabs meet, their faces cancel and leave segments of no length on the ellipse itself.
    assert np.hypot(u_mm, (v_mm - y_mm) * np.cos(np.radians(20))) == pytest.approx(10, abs=0.01)
    assert np.ptp(v_mm) == pytest.approx(20 / np.cos(np.radians(20)), abs=0.01)


def test_the_middle_of_a_paired_organ_lies_on_one_of_the_pair():
    pair = outline([circle(5, z, x) for z in (1, 3, 5) for x in (-30, 30)])
    assert abs(abs(pair.middle_mm()[0]) - 30) <= 5


def test_the_letters_name_the_way_that_each_view_runs():
    assert [plane.letters for plane in PLANES] == ["RLAP", "RLSI", "APSI"]
    left_back_head = (1, 2, 3)
    assert [plane.project(left_back_head).tolist() for plane in PLANES] == [[1, 2], [1, -3], [2, -3]]


@pytest.mark.parametrize(
    "turn", [np.eye(3), np.diag([-1.0, -1, 1]), np.diag([-1.0, 1, -1]), tilt(90), tilt(25)]
)
@pytest.mark.parametrize("plane", PLANES)
def test_isodose_lines_of_a_cone_are_circles(turn, plane):
    axes = np.eye(3)[::-1] @ turn.T
    centre_mm = np.array([5.0, -7, 11])
    grid = Grid.regular(centre_mm - (40, 30, 45) @ axes, (2, 1, 1.5), (41, 61, 61), axes)
    points_mm = np.stack([grid.frame_centres_mm(frame) for frame in range(41)])
    cone = (60 - np.linalg.norm(points_mm - centre_mm, axis=-1)).astype(np.float32)
    dose = DoseLayer(Dose(grid, cone, prescription_gy=50.0), centre_mm, centre_mm, 60.0)
    assert dose.levels(Look(isodose_levels=(80, 130))) == [40]
    (line,) = dose.isodose_lines(plane, centre_mm[plane.normal] + 12, [40.0]).values()
    assert np.linalg.norm(line - plane.project(centre_mm), axis=1) == pytest.approx(16, abs=0.1)


def test_nothing_is_invented_between_distant_slices():
    grid = Grid(np.zeros(3), np.eye(3)[::-1], (np.array([0.0, 2, 77]), np.arange(4.0), np.arange(4.0)))
    values = np.array([0, 100, 500], np.float32)[:, None, None] * np.ones((4, 4), np.float32)
    image = ImageLayer(Volume(grid, values), 2.0, Window(0, 1))
    found = image.at(np.array([(1, 1, z) for z in (-1.5, 1, 2.9, 3.1, 40, 76.1)]))
    assert found == pytest.approx([np.nan, 50, 100, np.nan, np.nan, 500], nan_ok=True)


def test_slices_follow_the_image_and_carry_on_where_only_dose_is():
    ones = np.ones((30, 4, 4), np.float32)
    image = ImageLayer(Volume(Grid.regular((0, 0, 10), (2.5, 1, 1), (3, 4, 4)), ones[:3]), 2.5, Window(0, 1))
    dose = DoseLayer(
        Dose(Grid.regular((0, 0, 0), (3, 1, 1), ones.shape), ones), np.zeros(3), np.zeros(3), 1.0
    )
    scene = Scene(dose.bounds_mm, image, dose)
    assert scene.stops_mm[2][:9] == pytest.approx([0, 3, 6, 10, 12.5, 15, 18, 21, 24])
    assert [scene.stepped(np.array([0, 0, 11.0]), 2, steps)[2] for steps in (-99, -1, 1, 2)] == [
        0,
        10,
        12.5,
        15,
    ]
