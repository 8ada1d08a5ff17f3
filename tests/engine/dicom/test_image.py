from dataclasses import replace

import numpy as np
import pytest
from pydicom import dcmread, uid

from desktop_app.cli.commissioning.components import compress
from desktop_app.engine.dicom.geometry import AXIAL, Grid
from desktop_app.engine.dicom.image import load_image
from desktop_app.engine.dicom.write import item, save
from tests.engine.dicom.phantoms import PATIENT, centres, only_case, registration, said, trio, turn

GRID = Grid(
    np.array([-20, -30, 5.0]), AXIAL, (np.array([0, 2, 4, 9, 14.0]), np.arange(32) * 2.0, np.arange(40.0))
)
HU = np.random.default_rng(0).integers(-1000, 2000, GRID.shape)


def assert_placed(image, grid=GRID, values=HU):
    assert image.sample(centres(grid)) == pytest.approx(values, abs=0.05)


@pytest.mark.parametrize(
    "axes",
    [AXIAL, AXIAL * [[1], [1], [-1]], turn(10, 20, 30), np.array([[0, 0, 1], [0, 0.96, 0.28], [1, 0, 0]])],
    ids=["supine", "feet first", "oblique", "tilted gantry"],
)
def test_each_slice_keeps_its_own_position(tmp_path, axes):
    grid = replace(GRID, axes=axes)
    image = load_image(only_case(tmp_path, PATIENT.ct(grid, HU)))
    assert_placed(image, grid)
    assert (image.unit, image.values.dtype, image.findings) == ("HU", np.int16, ())


def test_a_slice_that_is_shifted_in_its_plane(tmp_path):
    slices = PATIENT.ct(GRID, HU)
    slices[2].ImagePositionPatient[0] += 3
    assert np.array_equal(load_image(only_case(tmp_path, slices)).values[2, :, 3:], HU[2, :, :-3])


@pytest.mark.parametrize(
    "syntax", ["JPEGLosslessProcess14_1", "JPEGLSLossless", "JPEG2000Lossless", "RLELossless"]
)
def test_compressed_pixels(tmp_path, syntax):
    smooth = np.sort(HU.ravel()).reshape(HU.shape) + 1000
    for path in save(tmp_path, PATIENT.ct(GRID, smooth)):
        compress(path, syntax)
        assert dcmread(path).file_meta.TransferSyntaxUID.is_compressed
    assert_placed(load_image(only_case(tmp_path)), values=smooth)


def test_twelve_signed_bits_and_an_intercept(tmp_path):
    slices = PATIENT.ct(GRID, HU & 0xFFF)
    for one in slices:
        one.update({"BitsStored": 12, "HighBit": 11, "RescaleIntercept": -24})
    assert_placed(load_image(only_case(tmp_path, slices)), values=HU - 24)


def test_pet_with_a_slope_for_each_slice(tmp_path):
    slices = PATIENT.ct(GRID, HU)
    for number, one in enumerate(slices, 1):
        one.update(
            {
                "SOPClassUID": uid.PositronEmissionTomographyImageStorage,
                "Units": "BQML",
                "RescaleSlope": number / 2,
            }
        )
    image = load_image(only_case(tmp_path, slices))
    assert_placed(image, values=HU * np.arange(1, 6)[:, None, None] / 2)
    assert (image.modality, image.unit) == ("PT", "BQML")


def test_enhanced_mr_in_another_frame_is_placed_by_its_registration(tmp_path):
    slices = PATIENT.ct(GRID, HU)
    mr = slices[0]
    mr.PerFrameFunctionalGroupsSequence = [
        item(PlanePositionSequence=[item(ImagePositionPatient=one.ImagePositionPatient)]) for one in slices
    ]
    mr.SharedFunctionalGroupsSequence = [item(PixelMeasuresSequence=[item(PixelSpacing=mr.PixelSpacing)])]
    mr.update(
        {"SOPClassUID": uid.EnhancedMRImageStorage, "NumberOfFrames": 5, "FrameOfReferenceUID": "1.2.3"}
    )
    mr.PixelData = HU.astype("<i2").tobytes()
    del mr.ImagePositionPatient, mr.PixelSpacing
    matrix = np.eye(4)
    matrix[:3] = np.column_stack([turn(0, 0, 90), [1, 2, 3]])
    image = load_image(
        only_case(tmp_path, [*trio(), mr, registration(matrix, "1.2.3", PATIENT.uid("frame"))])
    )
    assert image.sample(centres(GRID) @ matrix[:3, :3].T + [1, 2, 3]) == pytest.approx(HU, abs=0.05)
    assert image.modality == "MR" and "registration" in said(image)


def test_a_slice_lost_after_the_scan_is_named(tmp_path):
    paths = save(tmp_path, PATIENT.ct(GRID, HU))
    case = only_case(tmp_path)
    paths[1].unlink()
    image = load_image(case)
    assert len(image.values) == 4 and paths[1].name in said(image)
