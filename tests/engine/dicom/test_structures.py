import numpy as np
import pytest

from desktop_app.engine.dicom.geometry import Grid
from desktop_app.engine.dicom.structures import load_structures
from desktop_app.engine.dicom.write import Roi, save
from tests.engine.dicom.phantoms import (
    LEVELS,
    PATIENT,
    assert_box,
    box,
    circle,
    dvhs,
    only_case,
    ramp,
    said,
    square,
    trio,
    turn,
    value,
)


def ct_at(levels):
    grid = Grid.regular([-4, -4, 0], 1, (1, 8, 8))
    grid = Grid(grid.origin_mm, grid.axes, (np.array(levels, float), *grid.nodes_mm[1:]))
    return PATIENT.ct(grid, np.zeros(grid.shape))


def first(folder, *rois, more=()):
    return load_structures(only_case(folder, [PATIENT.structure_set(rois), *more]))[0]


def test_structures_are_joined_on_roi_number(tmp_path):
    small = Roi("Same", box(x=(0, 5)).contours_mm, (1, 2, 3), "")
    files = trio(small, Roi("Box", box().contours_mm, kind="PTV"), box("Same", x=(0, 10)))
    files[0].ROIContourSequence.reverse()
    files[0].RTROIObservationsSequence.append(files[0].RTROIObservationsSequence.pop(0))
    result = dvhs(tmp_path, files)
    assert_box(result)
    assert [(one.name, round(one.volume_cc, 6)) for one in result.structures] == [
        ("Same", 1),
        ("Box", 4),
        ("Same", 2),
    ]
    assert value(result, "Mean[Gy]", "Same") is None
    assert "2 structures have this name" in said(result.structures[0])
    structures = load_structures(result.case)
    assert [(one.kind, one.colour) for one in structures[:2]] == [("", (1, 2, 3)), ("PTV", (255, 0, 0))]
    assert structures[1].centre_mm == pytest.approx([10, 0, 5])


@pytest.mark.parametrize(
    "roi",
    [
        Roi("Nothing", []),
        Roi("Nothing", [np.array([[1.0, 2, 3]])], geometry="POINT"),
        Roi("Nothing", box().contours_mm, geometry="OPEN_PLANAR"),
        Roi("Nothing", box().contours_mm, geometry="OPEN_NONPLANAR"),
        Roi("Nothing", [square(0)[:2], square(2)[:2]]),
        Roi("Nothing", [np.array([[0.0, 0, z], [1, 1, z], [5, 5, z]]) for z in (0, 2)]),
        Roi("Nothing", [np.ones((4, 3))]),
        box("Nothing", x=(3, 3)),
    ],
)
def test_what_encloses_nothing_is_listed_without_metrics(tmp_path, roi):
    result = dvhs(tmp_path, trio(roi, box()))
    assert_box(result)
    assert (result.structures[0].volume_cc, value(result, "Max[Gy]", "Nothing")) == (None, None)
    assert "no metrics" in said(result.structures[0])


@pytest.mark.parametrize("damage", [b"20.0000\\-5.000x", b"20.0000 -5.0000", b"2e+0009\\-5.0000"])
def test_a_damaged_contour_costs_only_its_structure(tmp_path, damage):
    path = save(tmp_path, trio(box("Damaged"), box()))[0]
    path.write_bytes(path.read_bytes().replace(b"20.0000\\-5.0000", damage, 1))
    result = dvhs(tmp_path)
    assert_box(result)
    assert result.structures[0].dvh is None and f"error: Damaged in {path}" in said(result.structures[0])


def outer(z):
    return square(z, (-10, 10), (-10, 10))


def hole(z):
    return square(z, (-5, 5), (-5, 5))


def keyhole(z):
    return np.concatenate([outer(z), outer(z)[:1], hole(z)[:1], hole(z)[::-1]])


@pytest.mark.parametrize(
    ("plane", "area_mm2", "finding"),
    [
        (lambda z: [outer(z), hole(z)], 300, ""),
        (lambda z: [hole(z)[::-1], outer(z)], 300, ""),
        (lambda z: [keyhole(z)], 300, ""),
        (lambda z: [outer(z), hole(z), square(z, (-1, 1), (-1, 1))], 304, ""),
        (lambda z: [outer(z), hole(z + 0.04)], 300, ""),
        (lambda z: [outer(z), square(z, (10, 20), (-10, 10))], 600, ""),
        (lambda z: [outer(z), square(z, (0, 10), (-5, 5))], 300, ""),
        (lambda z: [outer(z)[[0, 2, 1, 3]]], 200, ""),
        (lambda z: [outer(z), outer(z)], 400, "twice"),
        (lambda z: [outer(z), hole(z), outer(z)[[2, 1, 0, 3, 2]], hole(z), hole(z)], 300, "twice"),
        (lambda z: [outer(z), square(z, (5, 15), (-5, 5))], 400, "overlap"),
        (lambda z: [outer(z), square(z, (0, 20), (-10, 10))], 400, "overlap"),
    ],
)
@pytest.mark.parametrize("geometry", ["CLOSED_PLANAR", "CLOSEDPLANAR_XOR"])
def test_even_odd_fill(tmp_path, plane, area_mm2, finding, geometry):
    structure = first(tmp_path, Roi("Ring", [one for z in LEVELS for one in plane(z)], geometry=geometry))
    assert structure.volume_cc == pytest.approx(area_mm2 * 20 / 1000, rel=1e-4)
    assert finding in said(structure) and bool(structure.findings) == bool(finding)


def test_a_channel_between_islands_is_not_part_of_the_solid(tmp_path):
    def dumbbell(z):
        left, right = square(z, (-20, -10))[[1, 2, 3, 0, 1]], square(z, (10, 20))[[0, 1, 2, 3, 0]]
        return np.concatenate([left, right])

    files = trio(Roi("Box", [dumbbell(z) for z in LEVELS]), field=lambda at: 50 - np.abs(at[..., 0]))
    assert value(dvhs(tmp_path, files), "Max[Gy]") == pytest.approx(40)


@pytest.mark.parametrize(
    ("levels", "others", "slices", "length_mm"),
    [
        ([0, 2.02, 3.97, 6.01, 8], [], [], 10),
        ([0, 1, 2, 3, 6, 9, 12], [], [], 14),
        ([0, 1, 2, 3, 6, 9, 12], range(15), [], 14),
        ([0, 2, 5, 7, 10, 12], [], [], 14),
        ([0, 2, 4, 20, 22, 24], [], [], 12),
        ([0, 2, 4, 8, 10], [], [], 10),
        ([0, 2, 4, 8, 10], range(0, 12, 2), [], 10),
        ([0, 2, 4, 8, 10], [], [0, 2, 4, 8, 10], 12),
        ([0, 2, 4, 30, 56, 58], [], [], 12),
        ([0, 2, 30], [], [], 6),
        ([0, 2, 4, 10, 16, 18, 20], range(0, 22, 2), [], 14),
        ([0, 2, 4, 8, 12, 14], range(0, 22, 2), [], 12),
        ([0, 30], range(0, 40, 3), [], 6),
        ([0, 6], [], range(0, 40, 3), 6),
        ([0, 30, 60], range(0, 70, 3), [], 9),
        ([0, 3, 9, 15, 18], [], range(0, 40, 3), 15),
        ([0, 2, 4, 9], [0, 2, 4, 9, 14, 19], [], 12.5),
        ([0, 5, 10], range(12), [], 15),
        ([0, 75, 150], [], [], 225),
        (np.arange(20) * 0.2, [], [], 4),
        ([6], range(0, 40, 3), [], 3),
        ([6], range(0, 40, 3), range(0, 40, 2), 2),
        ([4], [], [0, 2, 4, 8, 12], 3),
    ],
)
def test_slabs(tmp_path, levels, others, slices, length_mm):
    rois = box(levels=levels), box("Other", levels=others)
    structure = first(tmp_path, *rois, more=ct_at(slices) if len(slices) else ())
    assert structure.volume_cc == pytest.approx(0.2 * length_mm, rel=0.003)


def test_gaps_and_skipped_slices_are_reported(tmp_path):
    assert "1 gap(s)" in said(first(tmp_path / "gap", box(levels=[0, 2, 20, 22])))
    skipping = first(tmp_path / "skip", box(levels=[0, 4, 8]), more=ct_at(range(0, 12, 2)))
    assert skipping.volume_cc == pytest.approx(2.4) and "warning" in said(skipping)


def test_a_single_plane_is_never_empty(tmp_path):
    files = trio(box(levels=[0]))
    by_dose = dvhs(tmp_path / "dose", files).structures[0]
    assert by_dose.volume_cc == pytest.approx(0.6) and "frame spacing" in said(by_dose)
    assert "assumption" in said(first(tmp_path / "alone", box(levels=[0])))
    files[0].ROIContourSequence[0].ContourSequence[0].ContourSlabThickness = 5
    assert value(dvhs(tmp_path / "stated", files), "Volume[cc]") == pytest.approx(1)


def test_a_structure_smaller_than_a_voxel(tmp_path):
    result = dvhs(tmp_path, trio(box(levels=[0.2, 0.6], x=(0.3, 0.7), y=(0.4, 0.9))))
    expected = [0.4 * 0.5 * 0.8e-3, *ramp(np.array([[0.3, 0.4, 0], [0.5, 0.65, 0.4], [0.7, 0.9, 0.8]]))]
    assert [value(result, m) for m in ("Volume[cc]", "Min[Gy]", "Mean[Gy]", "Max[Gy]")] == pytest.approx(
        expected
    )


@pytest.mark.parametrize(
    "degrees", [(15, 0, 0), (10, 25, 40), (90, 0, 0), (0, 90, 0), (0.5, 0, 0), (180, 0, 0)]
)
def test_tilted_planes(tmp_path, degrees):
    rotation = turn(*degrees)
    result = dvhs(tmp_path, trio(Roi("Box", [one @ rotation.T for one in box().contours_mm])))
    corners = ramp(np.concatenate([square(-5), square(15)]) @ rotation.T)
    found = [value(result, metric) for metric in ("Volume[cc]", "Min[Gy]", "Mean[Gy]", "Max[Gy]")]
    assert found == pytest.approx([4, corners.min(), corners.mean(), corners.max()], abs=0.003)


def test_points_that_jitter_off_their_plane(tmp_path):
    random = np.random.default_rng(0)
    contours = [circle(z, 10) + [0, 0, 1] * random.uniform(-0.1, 0.1, (180, 1)) for z in LEVELS]
    assert first(tmp_path, Roi("Rod", contours)).volume_cc == pytest.approx(2 * np.pi, rel=0.002)


def test_contours_in_crossing_planes_are_refused(tmp_path):
    structure = first(tmp_path, Roi("Crossed", [circle(0, 10), circle(0, 10) @ turn(60, 0, 0)]))
    assert structure.solid is None and "parallel planes" in said(structure)
