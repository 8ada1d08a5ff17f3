import struct
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydicom import dcmread, dcmwrite, uid

from desktop_app.engine.dicom.case import Source
from desktop_app.engine.dicom.catalogue import scan
from desktop_app.engine.dicom.decimals import parse_decimals
from desktop_app.engine.dicom.elements import read_elements
from desktop_app.engine.dicom.write import Roi, item, save
from desktop_app.engine.workflows.dvh import case_dvhs
from tests.engine.dicom.phantoms import LEVELS, assert_box, box, circle, dvhs, said, trio, value


def rewrite(path, syntax, undefined=False, bare=False):
    dataset = dcmread(path)
    for element in dataset.iterall():
        if element.VR == "SQ" and undefined:
            element.is_undefined_length = True
            for one in element.value:
                one.is_undefined_length_sequence_item = True
    if "PixelData" in dataset and not syntax.is_little_endian:
        dataset.PixelData = dataset.pixel_array.astype(">u4").tobytes()
    dataset.file_meta.TransferSyntaxUID = syntax
    if bare:
        del dataset.file_meta
        dataset.preamble = None
    dcmwrite(
        path,
        dataset,
        implicit_vr=syntax.is_implicit_VR,
        little_endian=syntax.is_little_endian,
        force_encoding=not syntax.is_deflated,
    )


@pytest.mark.parametrize("undefined", [False, True])
@pytest.mark.parametrize(
    ("syntax", "bare"),
    [
        (uid.ImplicitVRLittleEndian, False),
        (uid.ImplicitVRLittleEndian, True),
        (uid.ExplicitVRLittleEndian, False),
        (uid.ExplicitVRLittleEndian, True),
        (uid.ExplicitVRBigEndian, False),
        (uid.DeflatedExplicitVRLittleEndian, False),
    ],
)
def test_encodings_with_or_without_a_preamble(tmp_path, syntax, bare, undefined):
    for path in save(tmp_path, trio()):
        rewrite(path, syntax, undefined, bare)
        assert (b"DICM" in path.read_bytes()[:132]) != bare
    result = dvhs(tmp_path)
    assert_box(result)
    assert value(result, "Max[%]") == pytest.approx(121.25)


def test_a_mislabelled_encoding(tmp_path):
    for path in save(tmp_path, trio()):
        rewrite(path, uid.ExplicitVRLittleEndian)
        path.write_bytes(path.read_bytes().replace(b"1.2.840.10008.1.2.1\0", b"1.2.840.10008.1.2\0\0\0"))
    assert_box(dvhs(tmp_path))


def test_contour_data_over_64_kb_stored_as_un(tmp_path):
    path = save(tmp_path, trio(Roi("Box", [circle(z, 10, points=4000) for z in (0, 2)])))[0]
    with warnings.catch_warnings(action="ignore"):
        rewrite(path, uid.ExplicitVRLittleEndian)
    assert b"\x06\x30\x50\x00UN" in path.read_bytes()
    assert value(dvhs(tmp_path), "Volume[cc]") == pytest.approx(np.pi * 0.4, rel=1e-4)


@pytest.mark.parametrize(
    ("character_set", "name"),
    [
        ("ISO_IR 100", "Rückenmark"),
        ("ISO_IR 192", "直腸 é"),
        ("ISO_IR 144", "Почка"),
        (["", "ISO 2022 IR 87"], "直腸"),
    ],
)
def test_names_in_other_character_sets(tmp_path, character_set, name):
    files = trio(box(name))
    files[0].SpecificCharacterSet = character_set
    assert dvhs(tmp_path, files).structures[0].name == name


def test_nesting_limit(tmp_path):
    path = save(tmp_path, trio())[1]
    opening = struct.pack("<HHIHHI", 0x300E, 0x0010, 0xFFFFFFFF, 0xFFFE, 0xE000, 0xFFFFFFFF)
    path.write_bytes(path.read_bytes() + opening * 5000)
    assert "nested more than 32 deep" in said(scan([tmp_path]))


def test_private_sequences_are_passed_over(tmp_path):
    files = trio()
    files[0].private_block(0x0009, "Vendor", create=True).add_new(1, "SQ", [item(ROIName="Decoy")])
    rewrite(save(tmp_path, files)[0], uid.ImplicitVRLittleEndian, undefined=True)
    assert_box(dvhs(tmp_path))


def test_damage_anywhere_ends_in_findings_or_finite_numbers(tmp_path):
    paths = save(tmp_path, trio(box(levels=LEVELS[:3])))
    random = np.random.default_rng(1)
    outcomes = set()
    for path in paths:
        whole = path.read_bytes()
        for at in random.integers(0, min(len(whole), 1700), 60):
            path.write_bytes(whole[:at] + random.bytes(3) + whole[at + 3 :])
            for case in scan([tmp_path]).cases:
                for one in case_dvhs(case).structures:
                    outcomes.add(one.dvh is None)
                    assert one.dvh is None or np.isfinite(one.dvh.curve.cumulative_cc).all()
        path.write_bytes(whole)
    assert outcomes == {True, False}


@pytest.mark.parametrize("folder", ["oncentra_beams", "raystation_proton", "varian_brachytherapy"])
def test_real_contours_read_as_pydicom_reads_them(reference_data, folder):
    path = reference_data / "dicom" / folder / "RS.dcm"
    theirs = [
        one.ContourData for roi in dcmread(path).ROIContourSequence for one in roi.get("ContourSequence", [])
    ]
    elements = read_elements(Source(str(path)))
    spans = [one.span("ContourData") for one in elements.under("ROIContourSequence", "ContourSequence")]
    values, counts = parse_decimals(elements.file.data, spans)
    assert counts.tolist() == list(map(len, theirs))
    assert values == pytest.approx(np.concatenate(theirs).astype(float), rel=1e-14)


@given(
    st.lists(
        st.tuples(st.floats(-1e5, 1e5), st.sampled_from(["{:.3f}", " {:+.9e} ", "{:.0f}.", "{:G}", "{!r}"])),
        min_size=1,
    )
)
def test_decimals_equal_float(numbers):
    texts = [form.format(number) for number, form in numbers]
    data = "\\".join(texts).encode()
    assert parse_decimals(data, [(0, len(data))])[0] == pytest.approx(
        list(map(float, texts)), rel=1e-14, abs=1e-300
    )


@pytest.mark.parametrize(
    "text", [b"1,5", b"nan", b"", b"-", b"1 2", b"1.2.3", b"1e", b"1e+", b"\0\0", b"1e999"]
)
def test_invalid_decimals_are_not_numbers(text):
    data = b"7\\" + text + b"\\8"
    values, _ = parse_decimals(data, [(0, len(data))])
    assert values == pytest.approx([7, np.nan, 8], nan_ok=True)
