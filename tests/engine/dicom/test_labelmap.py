import numpy as np
import pytest
import SimpleITK as sitk

from desktop_app.engine.dicom.choices import LabelMap
from desktop_app.engine.dicom.labelmap import load_label_map
from desktop_app.engine.errors import InputError
from tests.engine.dicom.phantoms import assert_box, dose_of, dvhs, said, value


def labels():
    """Label 1 fills the phantoms' box, and label 7 is one voxel."""
    values = np.zeros((14, 8, 30), np.uint8)
    values[2:12, 2:6, 5:25], values[0, 0, 0] = 1, 7
    image = sitk.GetImageFromArray(values)
    image.SetSpacing((1, 2.5, 2))
    image.SetOrigin((-4.5, -8.75, -8))
    return image


def written(path, image):
    sitk.WriteImage(image, str(path))
    return str(path)


@pytest.mark.parametrize("name", ["organs.nii", "organs.nii.gz", "organs.nrrd"])
@pytest.mark.parametrize("orientation", ["LPS", "RAS", "ASL", "IRP"])
def test_label_maps_are_structures(tmp_path, name, orientation):
    path = written(tmp_path / name, sitk.DICOMOrient(labels(), orientation))
    result = dvhs(tmp_path, [dose_of()], label_maps=(LabelMap(path, ((1, "Box"), (2, "Absent"))),))
    assert_box(result)
    assert [one.name for one in result.structures] == ["Box", "Absent", "organs 7"]
    assert (value(result, "Volume[cc]", "organs 7"), value(result, "Max[Gy]", "Absent")) == (
        pytest.approx(0.005),
        None,
    )
    assert result.findings == () and name in said(result.structures[0])


def test_any_mask_keeps_its_voxels_and_slicer_its_names(tmp_path):
    mask = np.random.default_rng(0).random((5, 20, 20)) < 0.5
    image = sitk.GetImageFromArray(mask.astype(np.uint8))
    image.SetMetaData("Segment0_Name", "Liver")
    image.SetMetaData("Segment0_LabelValue", "1")
    (structure,) = load_label_map(LabelMap(written(tmp_path / "a.seg.nrrd", image)))
    assert (structure.name, structure.volume_cc) == ("Liver", pytest.approx(mask.sum() / 1000))
    assert np.array_equal(structure.solid.contains(np.moveaxis(np.indices(mask.shape)[::-1], 0, -1)), mask)


@pytest.mark.parametrize("name", ["a.nii", "a.nii.gz", "a.nrrd"])
def test_a_file_cut_short_is_refused(tmp_path, name):
    path = written(tmp_path / name, labels())
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:-30])
    with pytest.raises(InputError, match=name):
        load_label_map(LabelMap(path))


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        (sitk.Cast(labels(), sitk.sitkFloat32) * 0.3, "whole numbers"),
        (labels()[:, :, 3], "three-dimensional"),
    ],
    ids=["probabilities", "flat"],
)
def test_what_is_no_label_map_is_refused(tmp_path, image, cause):
    with pytest.raises(InputError, match=cause):
        load_label_map(LabelMap(written(tmp_path / "a.nrrd", image)))
