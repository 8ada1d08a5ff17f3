import numpy as np
import pydicom
import pytest

from desktop_app.engine.dicom.catalogue import scan
from desktop_app.engine.dicom.dose import load_dose
from desktop_app.engine.dicom.image import load_image
from desktop_app.engine.dosimetry.stored import stored_curves
from desktop_app.engine.workflows.dvh import load_case
from tests.engine.dicom.phantoms import said, value
from tests.reference_cases import dvhs_in, nelms_errors, nelms_shape, planning_system_errors, rows


@pytest.fixture
def dicom(reference_data):
    return reference_data / "dicom"


def stored_gy(path):
    dataset = pydicom.dcmread(path, force=True)
    return dataset.pixel_array * float(dataset.DoseGridScaling)


@pytest.mark.parametrize(("test", "values", "allowed"), [("1", 255, 0), ("2", 255, 10), ("2s", 270, 10)])
def test_nelms(dicom, test, values, allowed):
    errors = np.array(nelms_errors(dicom, test))
    assert len(errors) == values and np.sum(errors > 0.03) <= allowed


def test_nelms_whole_curves(dicom):
    folder, curves = dicom / "nelms2015", {}
    for row in rows(folder / "expected_curves.csv"):
        if row["contour_spacing_mm"] == "0.2" and row["volume_cc"]:
            point = float(row["dose_gy"]), float(row["volume_cc"])
            curves.setdefault((row["shape"], row["gradient"]), []).append(point)
    pairs = [row for row in rows(folder / "expected.csv") if (row["test"], row["metric"]) == ("1", "Volume")]
    assert len(pairs) == 30
    for row in pairs:
        shape = row["structure_file"].split("/")[1].split("_")[0]
        dose_gy, volume_cc = np.transpose(curves[shape, row["gradient"]])
        found_cc = nelms_shape(folder, row).dvh.curve.volume_at(dose_gy)
        assert found_cc == pytest.approx(volume_cc, abs=0.01 * volume_cc[0])


def test_planning_systems(dicom):
    shares, doses_gy = np.transpose(planning_system_errors(dicom))
    assert len(shares) == 10 and shares.max() <= 0.035 and doses_gy.max() <= 0.25


def test_the_stored_dvh_is_the_planning_systems(dicom):
    (case,) = scan([dicom / "varian_breast"]).cases
    structures = load_case(case).structures
    curves = stored_curves(case, structures)
    by_name = {one.name: curves[one.number] for one in structures if one.number in curves}
    listed = [row for row in rows(dicom / "planning_system_metrics.csv") if row["case"] == "varian_breast"]
    assert len(by_name) == len(listed) == 9
    for row in listed:
        curve = by_name[row["structure"]]
        found = [curve.volume_cc, curve.mean_gy, curve.dose_at(curve.volume_cc / 2)]
        assert found == pytest.approx([float(row[one]) for one in ("Volume", "Dmean", "D50")], abs=0.011)


def test_head_and_neck_patients_agree_with_their_masks(dicom):
    catalogue = scan([dicom / "head_neck"])
    assert not catalogue.findings and all(load_image(case).values.any() for case in catalogue.cases)
    for row in rows(dicom / "head_neck" / "mask_metrics.csv"):
        result = dvhs_in(dicom / "head_neck" / f"pt_{row['patient'][-1]}")
        assert value(result, "Volume[cc]", row["structure"]) < float(row["mask_volume_cc"])
        assert value(result, "Mean[Gy]", row["structure"]) == pytest.approx(
            float(row["mask_mean_gy"]), abs=0.7
        )


def test_real_volumes_equal_the_shoelace_formula(dicom):
    folder, checked = dicom / "head_neck" / "pt_3", 0
    dataset = pydicom.dcmread(folder / "RS.dcm")
    names = {roi.ROINumber: roi.ROIName for roi in dataset.StructureSetROISequence}
    for roi in dataset.ROIContourSequence:
        contours = [np.array(one.ContourData, float).reshape(-1, 3) for one in roi.ContourSequence]
        if len({one[0, 2] for one in contours}) == len(contours):
            area_mm2 = sum(abs(np.cross(one, np.roll(one, 1, axis=0))[:, 2].sum()) / 2 for one in contours)
            found_cc = value(dvhs_in(folder), "Volume[cc]", names[roi.ReferencedROINumber])
            assert found_cc == pytest.approx(area_mm2 * 2.5 / 1000)
            checked += 1
    assert checked == 5


def test_a_proton_plan(dicom):
    result = dvhs_in(dicom / "raystation_proton")
    assert value(result, "Volume[cc]", "Cube101010") == pytest.approx(1050)
    assert value(result, "Max[Gy]", "External") == pytest.approx(
        stored_gy(dicom / "raystation_proton" / "RD.dcm").max()
    )
    plan = pydicom.dcmread(dicom / "raystation_proton" / "RP.dcm")
    assert result.structures[0].dvh.fractions == plan.FractionGroupSequence[0].NumberOfFractionsPlanned


def test_oncentras_beams_are_summed_only_if_all_are_there(dicom):
    folder = dicom / "oncentra_beams"
    beams = {path: stored_gy(path) for path in folder.glob("RD*")}
    (case,) = scan([folder]).cases
    assert np.sort(load_dose(case).values, None) == pytest.approx(
        np.sort(sum(beams.values()), None), rel=1e-5
    )
    assert load_image(case).grid.spacing_mm[0] == pytest.approx(75)
    for absent, dose_gy in beams.items():
        result = dvhs_in(*(path for path in sorted(folder.glob("R*")) if path != absent))
        assert (value(result, "Mean[Gy]", "Star") is None) == dose_gy.any()


def test_a_feet_first_dose_lies_where_its_header_says(dicom):
    path = dicom / "eclipse_feet_first" / "RD.dcm"
    header, expected_gy = pydicom.dcmread(path, force=True), stored_gy(path)
    voxels = np.random.default_rng(0).integers(0, expected_gy.shape, (500, 3))
    across, down = np.reshape(header.ImageOrientationPatient, (2, 3)).astype(float)
    points_mm = (
        np.array(header.ImagePositionPatient, float)
        + np.outer(np.array(header.GridFrameOffsetVector, float)[voxels[:, 0]], np.cross(across, down))
        + np.outer(voxels[:, 1] * float(header.PixelSpacing[0]), down)
        + np.outer(voxels[:, 2] * float(header.PixelSpacing[1]), across)
    )
    (case,) = scan([path]).cases
    assert load_dose(case).sample(points_mm) == pytest.approx(expected_gy[*voxels.T], rel=1e-5, abs=1e-6)


def test_brachytherapy_without_a_dose_gives_volumes_alone(dicom):
    result = dvhs_in(dicom / "varian_brachytherapy")
    assert len(result.structures) == 17 and "There is no dose" in said(result)
    assert [one.name for one in result.structures if one.volume_cc] == ["Water", "HRCTV"]
    assert not any(one.dvh for one in result.structures)
