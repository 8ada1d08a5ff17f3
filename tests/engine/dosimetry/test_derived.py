import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from desktop_app.engine.dicom.choices import Choices, Derivation, Operation
from desktop_app.engine.dicom.structures import Structure
from desktop_app.engine.dicom.write import Roi
from desktop_app.engine.dosimetry.derived import derive
from desktop_app.engine.errors import InputError
from desktop_app.engine.workflows.dvh import case_dvhs
from tests.engine.dicom.phantoms import (
    LEVELS,
    box,
    circle,
    dvhs,
    only_case,
    said,
    solid_of,
    square,
    trio,
    turn,
    value,
)

BOX = box().contours_mm


def derived(operation, *shapes, mm=0.0):
    sources = [Structure(f"S{at}", (0, 0, 0), solid=solid_of(shape)) for at, shape in enumerate(shapes)]
    return derive(Derivation("New", Operation(operation), tuple(one.name for one in sources), mm), sources)


@pytest.mark.parametrize(
    ("operation", "expected"),
    [("union", [6, 50, 65, 80]), ("intersection", [2, 60, 65, 70]), ("difference", [2, 50, 55, 60])],
)
def test_two_boxes_from_files_to_dose(tmp_path, operation, expected):
    files = trio(box("A"), box("B", x=(10, 30)), field=lambda at: 50 + at[..., 0])
    choices = Choices(derived=(Derivation("New", Operation(operation), ("a", "B")),))
    result = case_dvhs(only_case(tmp_path, files), choices, ["new"])
    assert [one.name for one in result.structures] == ["New"]
    found = [value(result, metric, "New") for metric in ("Volume[cc]", "Min[Gy]", "Mean[Gy]", "Max[Gy]")]
    assert found == pytest.approx(expected, abs=1e-3)


@settings(max_examples=12)
@given(st.integers(0, 10_000), st.sampled_from([(0, 0, 0), (180, 0, 0), (90, 0, 0), (20, 10, 5)]))
def test_set_operations_agree_point_by_point(seed, degrees):
    random = np.random.default_rng(seed)
    first, second = (
        [np.column_stack([random.uniform(-15, 15, (6, 2)), np.full(6, z)]) for z in levels]
        for levels in (range(-6, 7, 3), np.arange(-4.5, 9, 2))
    )
    second = [one @ turn(*degrees).T for one in second]
    points = random.uniform(-15, 15, (40_000, 3))
    a, b = solid_of(first).contains(points), solid_of(second).contains(points)
    volumes_cc = {}
    for operation, expected in (("union", a | b), ("intersection", a & b), ("difference", a & ~b)):
        solid = derived(operation, first, second).solid
        volumes_cc[operation] = solid.volume_cc
        wrong = np.sum(solid.contains(points) != expected) / np.sum(a | b)
        assert wrong < (0.002 if degrees[0] % 180 == 0 else 0.1)
    whole_cc = volumes_cc["intersection"] + volumes_cc["difference"]
    assert whole_cc == pytest.approx(solid_of(first).volume_cc, rel=1e-3)


@pytest.mark.parametrize("mm", [0.5, 3, 10, 40])
def test_a_margin_follows_steiners_formula(mm):
    expected_mm3 = 4000 + 1600 * mm + np.pi * 50 * mm**2 + 4 / 3 * np.pi * mm**3
    assert derived("margin", BOX, mm=mm).volume_cc == pytest.approx(expected_mm3 / 1000, rel=0.003)


@pytest.mark.parametrize(
    ("operation", "mm", "mm3"),
    [
        ("margin", 0, 4000),
        ("margin", -2, 16 * 6 * 16),
        ("wall", 2, 4000 - 16 * 6 * 16),
        ("wall", 6, 4000),
        ("tube", 2, 4000 - 16 * 6 * 20),
    ],
)
def test_shrinking_and_walls(operation, mm, mm3):
    assert derived(operation, BOX, mm=mm).volume_cc == pytest.approx(mm3 / 1000, rel=0.002)


def test_a_margin_narrows_a_hole_and_keeps_a_wide_gap():
    ring = [circle(z, radius) for z in LEVELS for radius in (10, 20)]
    grown = derived("margin", ring, mm=4).solid
    points = [[5.8, 0, 5], [6.2, 0, 5], [0, 23.8, 5], [0, 24.2, 5], [15, 0, 18.8], [15, 0, 19.2]]
    assert grown.contains(points).tolist() == [False, True, True, False, True, False]


def test_pieces_are_shrunk_each_on_its_own(tmp_path):
    files = trio(box(levels=[0, 2, 4, 6, 20, 22, 24, 26]))
    result = dvhs(tmp_path, files, derived=(Derivation("Core", Operation.MARGIN, ("Box",), -1),))
    assert value(result, "Volume[cc]", "Core") == pytest.approx(2 * 18 * 8 * 6 / 1000, rel=0.002)


def test_cropping_to_a_length_around_the_target():
    cropped = derived("crop", BOX, [square(z, (50, 60)) for z in (3, 4)], mm=5).solid
    assert cropped.extent_mm((0, 0, 1)) == pytest.approx((-2.5, 9.5))
    assert cropped.volume_cc == pytest.approx(2.4)


@pytest.mark.parametrize(
    ("operation", "shapes", "mm"),
    [
        ("difference", [BOX, BOX], 0),
        ("intersection", [BOX, box(x=(20, 30)).contours_mm], 0),
        ("intersection", [BOX, box(levels=[40, 42]).contours_mm], 0),
        ("margin", [BOX], -5.5),
        ("margin", [BOX], -11),
        ("crop", [BOX, box(levels=[40, 42]).contours_mm], 5),
    ],
)
def test_nothing_left_is_said(operation, shapes, mm):
    structure = derived(operation, *shapes, mm=mm)
    assert structure.solid is None and "Nothing is left" in said(structure)


def test_a_source_that_is_absent_or_doubtful_is_reported(tmp_path):
    files = trio(box(), Roi("Empty", []), box("Slice", levels=[0]))
    sources = ("Bux", "Empty", "Slice")
    rules = tuple(Derivation(f"No {name}", Operation.DIFFERENCE, ("Box", name)) for name in sources)
    absent, empty, doubtful = dvhs(tmp_path, files, derived=rules).structures[3:]
    assert absent.dvh is None and "Did you mean 'Box'" in said(absent)
    assert empty.dvh is None and "Empty encloses nothing" in said(empty)
    assert doubtful.volume_cc == pytest.approx(3.6) and "stands alone" in said(doubtful)


@pytest.mark.parametrize(
    ("operation", "sources", "mm"),
    [("union", "A", 0), ("margin", "AB", 1), ("margin", "A", 201), ("margin", "A", np.nan), ("wall", "A", 0)],
)
def test_impossible_rules_are_refused(operation, sources, mm):
    with pytest.raises(InputError, match="New"):
        Derivation("New", Operation(operation), tuple(sources), mm)
