from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from desktop_app.engine.dicom import common_grid
from desktop_app.engine.dicom.catalogue import scan
from desktop_app.engine.dicom.choices import Choices, Course, CoursePart
from desktop_app.engine.dicom.dose import Dose, add_doses
from desktop_app.engine.dicom.geometry import AXIAL, Grid
from desktop_app.engine.dicom.write import save
from desktop_app.engine.dosimetry.course import as_courses, offered_parts
from desktop_app.engine.workflows.dvh import case_dvhs
from tests.engine.dicom.phantoms import (
    GRID,
    PATIENT,
    assert_box,
    centred_grid,
    dose_of,
    ramp,
    registration,
    said,
    trio,
    turn,
    value,
)

RESCAN = replace(PATIENT, seed="second scan")
UNLIKE = centred_grid(AXIAL @ turn(0, 180, 0), (2.2, 3.1, 1.7), (25, 21, 41))


def boost(field, grid=GRID, patient=PATIENT, label="Boost"):
    """15 Gy in 5 fractions."""
    return [patient.plan(5, 15, label), dose_of(field, grid, patient, label)]


def summed(folder, datasets, alpha_beta_gy=None, delivered=None, **choices):
    save(folder, datasets)
    cases = {case.plan_label: case for case in scan([folder]).cases}
    course = Course((CoursePart(cases["Plan"]), CoursePart(cases["Boost"], delivered)), alpha_beta_gy)
    return case_dvhs(cases["Plan"], Choices(course=course, **choices), conformity=True)


@pytest.mark.parametrize("grid", [GRID, UNLIKE, centred_grid(AXIAL @ turn(10, 20, 30))])
def test_a_sum_across_grids(tmp_path, grid):
    assert_box(summed(tmp_path, trio() + boost(lambda at: ramp(at) / 2, grid)), 1.5)


def test_a_sum_too_large_to_be_exact_says_so(tmp_path, monkeypatch):
    files = trio() + boost(ramp, UNLIKE)
    assert "interpolated" not in said(summed(tmp_path, files))
    monkeypatch.setattr(common_grid, "FINE_VOXELS", 0)
    result = summed(tmp_path, files)
    assert_box(result, 2)
    assert "interpolated" in said(result)


@settings(max_examples=15)
@given(st.integers(0, 10_000))
def test_a_sum_of_parallel_grids_is_exact_at_every_point(seed):
    random = np.random.default_rng(seed)
    terms = []
    for _ in range(3):
        axes = AXIAL @ turn(*90 * random.integers(0, 4, 3))
        nodes = tuple(np.cumsum(random.uniform(1, 4, random.integers(2, 9))) for _ in range(3))
        grid = Grid(random.uniform(-3, 3, 3) - np.array([at.mean() for at in nodes]) @ axes, axes, nodes)
        terms.append(Dose(grid, random.uniform(0, 20, grid.shape).astype(np.float32)))
    points = random.uniform(-15, 15, (5000, 3))
    for grid in (term.grid for term in terms):
        points = points[np.abs(grid.along_axes(points)[..., None] - grid.rim_mm).min(axis=(1, 2)) > 0.03]
    expected = np.nansum([term.sample(points) for term in terms], axis=0)
    found = np.nan_to_num(add_doses("Sum", terms).sample(points))
    assert expected.any() and found == pytest.approx(expected, abs=0.02)


def test_doses_are_summed_by_voxel_and_not_by_curve(tmp_path):
    result = summed(tmp_path, trio() + boost(lambda at: 80 - ramp(at), UNLIKE))
    assert [value(result, "Min[Gy]"), value(result, "Max[Gy]")] == pytest.approx([80, 80], abs=1e-3)


def test_a_peak_on_the_coarser_grid_is_kept(tmp_path):
    def peaked(at):
        return 15.0 * (np.linalg.norm(at - [9.9, 0, 3.3], axis=-1) < 0.1)

    coarse = centred_grid(spacing=(3.3, 3.3, 3.3), shape=(21, 21, 21))
    result = summed(tmp_path, trio(field=40) + boost(peaked, coarse))
    assert value(result, "Max[Gy]") == pytest.approx(55, abs=0.01)
    assert value(result, "Mean[Gy]") == pytest.approx(40 + 15 * 3.3**3 / 4000, abs=1e-3)


def test_plans_are_weighted_by_their_delivered_fractions(tmp_path):
    result = summed(tmp_path, trio(field=40) + boost(15), delivered=3)
    assert [value(result, "Mean[Gy]"), value(result, "Mean[%]")] == pytest.approx([49, 100])
    assert value(result, "Mean[Gy] EQD2(3)") is None


@pytest.mark.parametrize(("delivered", "boost_gy"), [(None, 18), (2, 7.2)])
def test_each_plan_is_converted_at_its_own_dose_per_fraction(tmp_path, delivered, boost_gy):
    result = summed(tmp_path, trio(field=40) + boost(15, UNLIKE), 3, delivered)
    assert value(result, "Mean[Gy] EQD2(3)") == pytest.approx(40 + boost_gy)
    assert value(result, "Mean[Gy] BED(3)") == pytest.approx((40 + boost_gy) * 5 / 3)
    assert [value(result, "Mean[Gy]"), value(result, "Mean[Gy] EQD2(10)")] == [None, None]


def test_what_lies_outside_one_plans_grid_is_unknown(tmp_path):
    short = centred_grid(spacing=(2, 2, 2), shape=(21, 21, 10))
    files = trio(field=40) + boost(15, short)
    result = summed(tmp_path, files)
    assert [value(result, "Mean[Gy]"), value(result, "V50Gy[%]")] == [None, None]
    assert [value(result, "Max[Gy]"), value(result, "V30Gy[%]")] == pytest.approx([55, 100])
    assert value(summed(tmp_path, files, outside_zero=True), "Mean[Gy]") == pytest.approx(47.5, abs=0.05)


def test_a_plan_on_another_scan_needs_its_registration(tmp_path):
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = turn(3, -5, 20), (4, -6, 2)
    files = trio() + boost(lambda at: ramp(at @ matrix[:3, :3].T + matrix[:3, 3]), patient=RESCAN)
    unlinked = summed(tmp_path, files)
    assert value(unlinked, "Mean[Gy]") is None and "no rigid registration" in said(unlinked)
    frames = RESCAN.uid("frame"), PATIENT.uid("frame")
    assert_box(summed(tmp_path / "forward", [*files, registration(matrix, *frames)]), 2)
    assert_box(summed(tmp_path / "back", [*files, registration(np.linalg.inv(matrix), *frames[::-1])]), 2)
    scaled = summed(tmp_path / "scaled", [*files, registration(np.diag([1.1, 1, 1, 1]), *frames)])
    assert value(scaled, "Mean[Gy]") is None


def test_verification_and_rejected_plans_are_left_out(tmp_path):
    check, rejected = boost(9, label="Check"), boost(9, label="Rejected")
    check[0].PlanIntent, rejected[0].ApprovalStatus = "VERIFICATION", "REJECTED"
    save(tmp_path, trio(field=40) + boost(15) + check + rejected)
    cases = scan([tmp_path]).cases
    assert {part.case.plan_label for part in offered_parts(cases, cases[0])} == {"Plan", "Boost"}
    ((case, course),) = as_courses(cases, None).items()
    assert value(case_dvhs(case, Choices(course=course)), "Mean[Gy]") == pytest.approx(55)


def test_a_plan_is_never_counted_twice_nor_another_patients_once(tmp_path):
    save(tmp_path, trio() + trio(patient=replace(RESCAN, patient_id="P2")))
    mine, theirs = scan([tmp_path]).cases
    for other, cause in ((mine, "more than once"), (theirs, "another patient")):
        result = case_dvhs(mine, Choices(course=Course((CoursePart(mine), CoursePart(other)))))
        assert value(result, "Mean[Gy]") is None and cause in said(result)
