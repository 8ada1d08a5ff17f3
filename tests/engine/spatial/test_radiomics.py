import csv
import sys

import numpy as np
import pytest
import SimpleITK

from desktop_app.engine.dicom.catalogue import scan
from desktop_app.engine.dicom.choices import AS_FILED
from desktop_app.engine.spatial.names import Texture, expanded, feature_names
from desktop_app.engine.spatial.radiomics import extract
from desktop_app.engine.workflows.case_values import Wanted
from tests.engine.dicom.phantoms import box
from tests.engine.spatial.test_dose_shapes import readings, values


def beyond_tolerance(reference_data, dataset, found):
    """With no tolerance, IBSI's values are compared at three significant digits."""
    with (reference_data / "ibsi" / "ibsi1_reference_values.csv").open(encoding="utf-8") as file:
        rows = {row["tag"]: row for row in csv.DictReader(file) if row["dataset"] == dataset and row["value"]}
    assert len(found.keys() & rows.keys()) == 169
    return {
        tag: (value, rows[tag]["value"])
        for tag, value in found.items()
        if abs(value - float(rows[tag]["value"])) > float(rows[tag]["tolerance"])
        and float(f"{value:.3g}") != float(rows[tag]["value"])
    }


def test_ibsi_configuration_c_from_dicom(reference_data):
    (case,) = scan([reference_data / "ibsi" / "ibsi_1_ct_radiomics_phantom" / "dicom"]).cases
    names = expanded(("GTV-1 radiomics voxel(2) bin(25) range(-1000,400)",))
    (measured,) = Wanted.among(names, {}).measure([(case, AS_FILED)])
    found = {tag: measured.readings[name].value for tag, name in zip(feature_names(), names, strict=True)}
    assert beyond_tolerance(reference_data, "config_C", found) == {}


def test_ibsi_digital_phantom_from_nifti(reference_data):
    folder = reference_data / "ibsi" / "ibsi_1_digital_phantom" / "nifti"
    image, mask = (
        SimpleITK.GetArrayFromImage(SimpleITK.ReadImage(folder / name))
        for name in ("image/phantom.nii.gz", "mask/mask.nii.gz")
    )
    found = extract("Phantom", image.astype(float), mask > 0, Texture(2, 1, (1, 6)), feature_names())
    # IBSI steps this phantom's intensity-volume histogram by whole grey levels, and Isodrift by tenths.
    stepped = beyond_tolerance(reference_data, "digital_phantom", found)
    assert stepped.keys() == {"ivh_i10", "ivh_i90", "ivh_diff_i10_i90"}
    assert all(np.ceil(value) == float(published) for value, published in stepped.values())


def test_dosiomics_of_a_box_in_a_linear_dose(tmp_path):
    """Its 20 × 10 × 20 voxels have the variance of a uniform spread along each axis."""
    variance = sum(slope**2 * (count**2 - 1) / 12 for slope, count in ((0.3, 20), (0.2, 10), (0.1, 20)))
    found = values(tmp_path, [f"Box dosiomic({tag}) voxel(1)" for tag in ("stat_mean", "stat_var")], box())
    assert found == pytest.approx([43.5, variance], rel=1e-3)
    assert np.isfinite(values(tmp_path, ["Box dosiomics"], box())).all()


@pytest.mark.parametrize(
    ("name", "levels", "field", "words"),
    [
        ("dosiomic", range(-4, 16, 2), 0, "within one bin"),
        ("dosiomic", (0, 2), None, "too small"),
        ("radiomic", range(-4, 16, 2), None, "no CT"),
    ],
)
def test_what_has_no_features_is_missing_with_the_reason(tmp_path, name, levels, field, words):
    dose = {} if field is None else {"field": lambda at: 1.0 * (at[..., 0] < -30)}
    (found,) = readings(tmp_path, [f"Box {name}(cm_contrast_3D_avg)"], box(levels=levels), **dose)
    assert found.value is None and words in found.findings[0].cause


def test_without_z_rad_the_finding_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "zrad", None)
    (found,) = readings(tmp_path, ["Box dosiomic(stat_mean)"], box())
    assert "isodrift[radiomics]" in found.findings[0].remedy
