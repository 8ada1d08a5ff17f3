import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.interpolate import RegularGridInterpolator

from desktop_app.engine.dicom.dose import Dose
from desktop_app.engine.dicom.geometry import AXIAL, Grid
from desktop_app.engine.dosimetry.histogram import compute_dvh
from tests.engine.dicom.phantoms import (
    GRID,
    box,
    centred_grid,
    centres,
    circle,
    dvhs,
    said,
    solid_of,
    square,
    trio,
    turn,
    value,
)


def curve_of(solid, field, grid=GRID):
    return compute_dvh("Solid", solid, Dose(grid, field(centres(grid)).astype(np.float32)))[0].curve


@pytest.mark.parametrize("direction", [(1, 0, 0), (0, 1, 0), (0, 0, 1), (0.6, 0.48, 0.64)])
def test_a_ball_in_a_gradient_follows_the_volume_of_a_cap(direction):
    ball = solid_of([circle(z, np.sqrt(144 - z * z)) for z in np.arange(-11.9, 12, 0.2)])
    curve = curve_of(ball, lambda at: 80 + at @ direction)
    height = np.linspace(0, 24, 49)
    assert curve.volume_at(92 - height) == pytest.approx(np.pi * height**2 * (36 - height) / 3000, abs=0.005)
    assert curve.mean_gy == pytest.approx(80, abs=1e-3)
    assert [curve.min_gy, curve.max_gy] == pytest.approx([68, 92], abs=0.08)


@pytest.mark.parametrize(("planes", "radius", "points"), [(200, 130, 1000), (60, 50, 1000), (3, 1, 5)])
def test_the_volume_does_not_depend_on_the_number_of_points(planes, radius, points):
    rod = solid_of([circle(2 * z, radius, points=points) for z in range(planes)])
    area_mm2 = points / 2 * radius**2 * np.sin(2 * np.pi / points)
    assert rod.volume_cc == pytest.approx(area_mm2 * 2 * planes / 1000, rel=1e-4)


def within(polygon, points):
    """The even-odd rule, edge by edge."""
    inside = np.zeros(len(points), bool)
    for (x0, y0), (x1, y1) in zip(polygon, np.roll(polygon, 1, axis=0), strict=True):
        spanned = (y0 > points[:, 1]) != (y1 > points[:, 1])
        inside ^= spanned & (points[:, 0] < x0 + (points[:, 1] - y0) * (x1 - x0) / (y1 - y0))
    return inside


@settings(max_examples=16)
@given(
    st.integers(0, 10_000), st.sampled_from([(0, 0, 0), (0, 180, 0), (0, 0, 30), (90, 0, 0), (20, 30, 40)])
)
def test_random_shapes_in_a_rough_dose_agree_with_random_points(seed, degrees):
    random = np.random.default_rng(seed)
    size = random.uniform(2, 14)
    polygons = random.uniform(-size, size, (4, 7, 2))
    solid = solid_of([np.column_stack([one, np.full(7, 3 * at - 4.3)]) for at, one in enumerate(polygons)])
    nodes = tuple(np.cumsum(random.uniform(2, 4, 26)) for _ in range(3))
    axes = AXIAL @ turn(*degrees)
    grid = Grid(-np.array([at.mean() for at in nodes]) @ axes, axes, nodes)
    values = random.uniform(0, 60, grid.shape).astype(np.float32)
    curve = compute_dvh("Solid", solid, Dose(grid, values))[0].curve

    points = random.uniform([-size, -size, -5.8], [size, size, 6.2], (200_000, 3))
    slab = (points[:, 2] + 5.8) // 3
    inside = np.concatenate([points[slab == at][within(polygons[at], points[slab == at])] for at in range(4)])
    doses = RegularGridInterpolator(nodes, values)((inside - grid.origin_mm) @ axes.T)
    levels = np.arange(0, 60, 2.0)
    assert curve.volume_cc == pytest.approx(len(inside) / len(points) * 48 * size**2 / 1000, rel=0.02)
    assert curve.volume_at(levels) / curve.volume_cc == pytest.approx(
        (doses[:, None] >= levels).mean(axis=0), abs=0.012
    )
    assert curve.mean_gy == pytest.approx(doses.mean(), abs=0.25)
    slack_gy = 0.5 if degrees == (20, 30, 40) else 1e-3
    assert curve.min_gy <= doses.min() + slack_gy and curve.max_gy >= doses.max() - slack_gy
    at_shares = [curve.dose_at(share * curve.volume_cc) for share in np.linspace(0, 1, 101)]
    assert np.all(np.diff(at_shares) <= 0) and (at_shares[0], at_shares[-1]) == (curve.max_gy, curve.min_gy)


def test_extremes_lie_at_a_node_inside_or_between_corners_on_the_surface():
    def spike(at):
        return 10.0 + 50 * np.all(at == [5, 2, 3], axis=-1)

    assert curve_of(solid_of(box().contours_mm), spike).max_gy == 60
    # On the edge x + y = 2, the product x y is greatest halfway along.
    wedge = solid_of([np.array([[0, 0, z], [2, 0, z], [0, 2, z]], float) for z in (0, 1)])
    assert curve_of(wedge, lambda at: 4000 + at[..., 0] * at[..., 1]).max_gy == pytest.approx(4001)


def test_a_contour_along_one_line_holds_no_extreme():
    line = np.array([[30, 30, 0], [31, 32, 0], [33, 36, 0]], float)
    curve = curve_of(solid_of([*box().contours_mm, line]), lambda at: 50 + at[..., 0])
    assert (curve.volume_cc, curve.max_gy) == pytest.approx((4, 70))


def test_small_pieces_far_apart():
    pieces = [square(z, (0, 1), y) for z in (0, 1) for y in ((-40, -39.7), (39.1, 40))]
    curve = curve_of(solid_of(pieces), lambda at: 50 + at[..., 1])
    assert curve.volume_at(50) / curve.volume_cc == pytest.approx(0.75)
    assert curve.mean_gy == pytest.approx(0.25 * 10.15 + 0.75 * 89.55)


@pytest.mark.parametrize("dose_gy", [0.002, 1.8, 50.4, 200 / 3, 900])
def test_an_even_dose_covers_all_at_its_own_level(dose_gy):
    curve = curve_of(solid_of(box().contours_mm), lambda at: np.full(at.shape[:-1], dose_gy))
    assert curve.volume_at(dose_gy * np.array([1, 1.0001])) == pytest.approx([4, 0])
    assert [curve.dose_at(0.1), curve.dose_at(3.9), curve.geud_gy(-10)] == pytest.approx([dose_gy] * 3)


def test_low_doses_keep_their_detail_beside_a_source():
    def field(at):
        return np.where(at[..., 0] < 19, 1 + at[..., 0].clip(0) / 10, 50_000)

    curve = curve_of(solid_of(box().contours_mm), field)
    assert [curve.dose_at(2), curve.dose_at(3), curve.max_gy] == pytest.approx([2, 1.5, 50_000], abs=0.005)
    assert len(curve.dose_gy) < 20_000


def test_the_differential_curve_is_the_density():
    curve = curve_of(solid_of(box().contours_mm), lambda at: 50 + at[..., 0])
    dose_gy, cc_per_gy = curve.differential(0.5)
    assert cc_per_gy == pytest.approx(np.where((dose_gy > 50) & (dose_gy < 70), 0.2, 0), abs=1e-4)


SHORT = centred_grid(spacing=(2, 2, 2), shape=(21, 21, 10))
"""Its rim is at x = 10, halfway through the box."""


def test_what_depends_on_the_unknown_outside_is_missing(tmp_path):
    result = dvhs(tmp_path, trio(field=lambda at: 30 - at[..., 0], grid=SHORT))
    assert value(result, "Volume[cc]") == pytest.approx(4)
    assert "50% of it" in said(result.structures[0]).replace("49.9%", "50%")
    assert [value(result, one) for one in ("Mean[Gy]", "Min[Gy]", "D95%[Gy]", "V10Gy[%]")] == [None] * 4
    known = [value(result, one) for one in ("Max[Gy]", "D25%[Gy]", "V25Gy[cc]")]
    assert known == pytest.approx([30, 25, 1], abs=0.01)


def test_the_outside_counts_as_zero_by_choice(tmp_path):
    result = dvhs(tmp_path, trio(field=30, grid=SHORT), outside_zero=True)
    found = [value(result, one) for one in ("Mean[Gy]", "Min[Gy]", "V10Gy[%]", "D60%[Gy]")]
    assert found == pytest.approx([15, 0, 50, 0], rel=0.003)
    assert "by choice" in said(result.structures[0])


@pytest.mark.parametrize(("border_gy", "given"), [(1.1, True), (1.3, False)])
def test_the_two_readings_must_agree_within_a_hundredth_of_the_peak(tmp_path, border_gy, given):
    result = dvhs(tmp_path, trio(field=lambda at: np.where(at[..., 0] < -4, 60, border_gy), grid=SHORT))
    assert value(result, "Mean[Gy]") == (pytest.approx(border_gy / 2, rel=0.003) if given else None)


def test_only_the_border_where_the_structure_leaves_counts(tmp_path):
    result = dvhs(tmp_path, trio(field=lambda at: np.where(at[..., 1] > 9, 60, 0.1), grid=SHORT))
    assert value(result, "Max[Gy]") == pytest.approx(0.1)


@pytest.mark.parametrize("degrees", [(0, 0, 0), (0, 180, 0), (10, 20, 30)])
@pytest.mark.parametrize("far", [{"x": (200, 220)}, {"y": (-90, -80)}, {"levels": range(100, 120, 2)}])
def test_a_structure_wholly_outside_has_a_volume_and_no_dose(tmp_path, far, degrees):
    result = dvhs(tmp_path, trio(box(**far), grid=centred_grid(AXIAL @ turn(*degrees))))
    found = [value(result, one) for one in ("Volume[cc]", "Mean[Gy]", "Max[Gy]", "V20Gy[%]")]
    assert found == [pytest.approx(4), None, None, None]


def test_a_separate_piece_outside_is_not_taken_for_cold(tmp_path):
    result = dvhs(tmp_path, trio(box(levels=[0, 2, 100, 102]), field=30))
    assert (value(result, "Mean[Gy]"), value(result, "Max[Gy]")) == (None, pytest.approx(30))
