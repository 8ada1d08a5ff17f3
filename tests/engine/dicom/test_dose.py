from dataclasses import replace

import numpy as np
import pytest
from pydicom import uid

from desktop_app.engine.dicom.catalogue import scan
from desktop_app.engine.dicom.dose import load_dose
from desktop_app.engine.dicom.geometry import AXIAL
from desktop_app.engine.dicom.write import item, save
from desktop_app.engine.workflows.dvh import case_dvhs
from tests.engine.dicom.phantoms import (
    GRID,
    PATIENT,
    assert_box,
    centred_grid,
    dose_of,
    dvhs,
    only_case,
    ramp,
    said,
    trio,
    turn,
    value,
)

ORIENTATIONS = {
    "supine": [1, 0, 0, 0, 1, 0],
    "prone": [-1, 0, 0, 0, -1, 0],
    "feet first": [-1, 0, 0, 0, 1, 0],
    "feet first prone": [1, 0, 0, 0, -1, 0],
    "decubitus": [0, -1, 0, 1, 0, 0],
    "feet first decubitus": [0, 1, 0, 1, 0, 0],
    "coronal": [1, 0, 0, 0, 0, -1],
    "sagittal": [0, 1, 0, 0, 0, -1],
    "turned": turn(0, 0, 30)[:2].ravel(),
    "tilted": turn(12, -7, 20)[:2].ravel(),
}


@pytest.mark.parametrize("orientation", ORIENTATIONS.values(), ids=ORIENTATIONS)
@pytest.mark.parametrize("direction", [1, -1], ids=["rising", "descending"])
def test_orientations(tmp_path, orientation, direction):
    row, column = np.reshape(orientation, (2, 3))
    grid = centred_grid(np.array([direction * np.cross(row, column), column, row]))
    files = trio(grid=grid)
    assert files[2].ImageOrientationPatient == pytest.approx(list(orientation), abs=1e-8)
    assert (files[2].PixelSpacing, files[2].GridFrameOffsetVector[1]) == ([2, 2.5], 3 * direction)
    assert_box(dvhs(tmp_path, files))


@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize("absolute", [False, True])
def test_uneven_frame_offsets(tmp_path, direction, absolute):
    offsets = np.array([0, 10, 12, 13, 19, 26, 28, 50.0])
    grid = replace(
        GRID,
        origin_mm=np.array([-45, -44, -20.0 * direction]),
        axes=AXIAL * [[direction], [1], [1]],
        nodes_mm=(offsets, *GRID.nodes_mm[1:]),
    )
    files = trio(grid=grid)
    if absolute:
        files[2].GridFrameOffsetVector = list((offsets - 20) * direction)
    assert_box(dvhs(tmp_path, files))


def test_compressed_dose(tmp_path):
    structures, plan, _ = trio()
    dose = PATIENT.dose(GRID, load_dose(only_case(tmp_path / "plain", trio())).values)
    dose.compress(uid.RLELossless)
    assert_box(dvhs(tmp_path / "rle", [structures, plan, dose]))


def test_sampling_and_the_hottest_point(tmp_path):
    dose = load_dose(only_case(tmp_path, trio(grid=centred_grid(AXIAL * [[-1], [1], [-1]]))))
    points = np.array([[1.3, -7.7, 9.1], [-45, 44, 0]])
    assert dose.sample(points) == pytest.approx(ramp(points))
    assert dose.shifted([3, 0, -2]).sample(points[0]) == pytest.approx(ramp(points[0] - [3, 0, -2]))
    assert dose.sample([[46.2, 0, 0], [46.3, 0, 0]]) == pytest.approx([53.5, np.nan], nan_ok=True)
    assert dose.hottest_mm == pytest.approx([45, 44, 45])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"DoseUnits": "RELATIVE"}, "RELATIVE"),
        ({"DoseUnits": ""}, "not stated"),
        ({"DoseType": "ERROR"}, "ERROR"),
        ({"PixelData": None}, "no pixel data"),
        ({"DoseSummationType": "CONTROL_POINT"}, "CONTROL_POINT"),
        ({"DoseGridScaling": None}, "Dose Grid Scaling"),
        ({"DoseGridScaling": 1e9}, "Dose Grid Scaling"),
        ({"PixelRepresentation": 1}, "negative"),
        ({"PixelSpacing": [0, 2]}, "Pixel Spacing"),
        ({"ImagePositionPatient": None}, "Image Position"),
        ({"ImageOrientationPatient": [1, 0, 0, 1, 0, 0]}, "Image Orientation"),
        ({"GridFrameOffsetVector": [0, 3]}, "Grid Frame Offset Vector"),
        ({"GridFrameOffsetVector": [0] * 31}, "same offset"),
        ({"GridFrameOffsetVector": list(range(7, 100, 3))}, "neither 0"),
    ],
)
def test_no_number_in_gy(tmp_path, change, cause):
    files = trio()
    files[2].update(change)
    result = dvhs(tmp_path, files)
    assert (value(result, "Mean[Gy]"), value(result, "Volume[cc]")) == (None, pytest.approx(4))
    assert [one.severity for one in result.findings] == ["error"]
    assert cause in said(result) and "RTDOSE" in said(result)


def test_effective_dose_is_labelled(tmp_path):
    files = trio()
    files[2].DoseType = "EFFECTIVE"
    result = dvhs(tmp_path, files)
    assert_box(result)
    assert result.dose_unit == "Gy effective" and "EFFECTIVE" in said(result)


def part(kind, gy, beams=(), group=1, grid=GRID):
    dose = dose_of(gy, grid)
    dose.SOPInstanceUID, dose.DoseSummationType = PATIENT.uid(f"{kind} {gy} {beams} {group}"), kind
    named = [item(ReferencedBeamNumber=beam) for beam in beams]
    dose.ReferencedRTPlanSequence[0].ReferencedFractionGroupSequence = [
        item(ReferencedFractionGroupNumber=group, ReferencedBeamSequence=named)
    ]
    return dose


def beamed(groups=1):
    """Beams 1 and 2 treat. Beam 3 is for set-up, and beam 4 has no meterset."""
    structures, plan, _ = trio()
    kinds = {1: "TREATMENT", 2: "TREATMENT", 3: "SETUP", 4: "TREATMENT"}
    plan.BeamSequence = [
        item(BeamNumber=number, TreatmentDeliveryType=kind) for number, kind in kinds.items()
    ]
    beams = [item(ReferencedBeamNumber=number, BeamMeterset=100 if number < 4 else None) for number in kinds]
    plan.FractionGroupSequence = [
        item(FractionGroupNumber=number + 1, NumberOfFractionsPlanned=20, ReferencedBeamSequence=beams)
        for number in range(groups)
    ]
    return [structures, plan]


@pytest.mark.parametrize(
    ("parts", "mean_gy"),
    [
        ([("BEAM", 10, [1]), ("BEAM", 20, [2])], 30),
        ([("BEAM", 30, [1, 2])], 30),
        ([("BEAM", 10, [1]), ("BEAM", 20, [2]), ("PLAN", 31)], 31),
        ([("BEAM", 10, [1]), ("PLAN", 31)], 31),
        ([("BEAM", 10, [1]), ("BEAM", 20, [2]), ("BEAM", 0, [1, 2])], 30),
        ([("BEAM", 10, [1]), ("BEAM", 20, [2], 1, centred_grid(spacing=(5, 4, 3), shape=(12, 13, 20)))], 30),
        ([("BEAM", 10, [1])], None),
        ([("BEAM", 10, [1]), ("BEAM", 0, [2])], None),
        ([("BEAM", 10, [1]), ("BEAM", 11, [1]), ("BEAM", 20, [2])], None),
        ([("BEAM", 10), ("BEAM", 20)], None),
        ([("FRACTION", 30)], 30),
        ([("FRACTION", 30), ("BEAM", 10, [1])], 30),
        ([("FRACTION_SESSION", 1.5)], 30),
        ([("BEAM_SESSION", 0.5, [1]), ("BEAM_SESSION", 1, [2])], 30),
        ([("PLAN", 0)], None),
    ],
)
def test_summation(tmp_path, parts, mean_gy):
    result = dvhs(tmp_path, beamed() + [part(*one) for one in parts])
    assert value(result, "Mean[Gy]") == pytest.approx(mean_gy)
    assert ("error" in said(result)) == (mean_gy is None)
    if mean_gy:
        assert value(result, "Mean[Gy] PerFraction") == pytest.approx(mean_gy / 20)


def test_beams_and_sessions_without_their_plan(tmp_path):
    structures = beamed()[:1]
    assert value(dvhs(tmp_path / "beams", [*structures, part("BEAM", 10, [1])]), "Mean[Gy]") is None
    assert value(dvhs(tmp_path / "one", [*structures, part("FRACTION_SESSION", 2)]), "Mean[Gy]") is None
    assert value(dvhs(tmp_path / "one", fractions=5), "Mean[Gy]") == pytest.approx(10)


def test_fraction_groups(tmp_path):
    half = dvhs(tmp_path, [*beamed(2), part("FRACTION", 30)])
    assert (value(half, "Mean[Gy]"), value(half, "Mean[%]")) == (pytest.approx(30), None)
    assert "only part of the plan" in said(half)
    both = dvhs(tmp_path, [part("FRACTION", 10, group=2)])
    assert (value(both, "Mean[%]"), value(both, "Mean[Gy] EQD2(3)")) == (pytest.approx(100), None)


def test_two_doses_of_one_fraction_group_are_two_cases(tmp_path):
    save(tmp_path, [*beamed(), part("FRACTION", 30), part("FRACTION", 31)])
    assert sorted(value(case_dvhs(case), "Mean[Gy]") for case in scan([tmp_path]).cases) == pytest.approx(
        [30, 31]
    )


def test_the_prescription_is_the_highest_to_a_target_volume(tmp_path):
    files = trio(field=30)
    files[1].DoseReferenceSequence += [
        item(DoseReferenceStructureType=where, DoseReferenceType=kind, TargetPrescriptionDose=gy)
        for where, kind, gy in [
            ("VOLUME", "TARGET", 60),
            ("COORDINATES", "TARGET", 63),
            ("SITE", "ORGAN_AT_RISK", 70),
        ]
    ]
    result = dvhs(tmp_path, files)
    assert value(result, "Mean[%]") == pytest.approx(50)
    assert "40 Gy, 60 Gy" in said(result)
