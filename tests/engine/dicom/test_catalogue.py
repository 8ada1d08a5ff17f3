import pickle
import shutil
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from pydicom import dcmread, uid

from desktop_app.engine.dicom import limits
from desktop_app.engine.dicom.catalogue import scan
from desktop_app.engine.dicom.write import save
from desktop_app.engine.errors import Cancelled
from desktop_app.engine.progress import Progress
from desktop_app.engine.workflows.dvh import case_dvhs
from tests.engine.dicom.phantoms import (
    GRID,
    PATIENT,
    assert_box,
    box,
    dose_of,
    dvhs,
    only_case,
    said,
    trio,
    value,
)

OTHER = replace(PATIENT, seed="other", patient_id="P2")


def test_any_layout_gives_each_patient_one_case(tmp_path):
    paths = save(tmp_path / "a" / "deep", trio()) + save(tmp_path / "b", trio(patient=OTHER))
    for number, path in enumerate(paths):
        shutil.copy(path, tmp_path / f"copy{number}")
    paths[0].rename(tmp_path / "b" / "no_suffix")
    (tmp_path / "notes.txt").write_text("Not DICOM")
    (tmp_path / "._RD.dcm").write_bytes(b"\0\5\x16\7")
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    catalogue = scan([tmp_path, tmp_path / "b"])
    assert [case.patient_id for case in catalogue.cases] == ["P1", "P2"]
    assert catalogue.findings == ()
    for case in catalogue.cases:
        assert_box(case_dvhs(case))


def test_a_case_is_a_light_value(tmp_path):
    case = only_case(tmp_path, trio() + PATIENT.ct(GRID, np.zeros(GRID.shape)))
    assert pickle.loads(pickle.dumps(case)) == case
    assert (case.patient_name, case.plan_label, case.date, case.synthetic) == (
        "Phantom One",
        "Plan",
        PATIENT.date,
        True,
    )
    assert (case.patient_position, len(case.images[0].sources)) == ("HFS", 31)


def test_a_copy_in_another_encoding_is_the_same_file(tmp_path):
    for path in save(tmp_path, trio()):
        copy = dcmread(path)
        copy.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
        copy.save_as(path.with_suffix(".copy"))
    assert_box(dvhs(tmp_path))


def test_two_doses_with_one_uid_are_both_kept(tmp_path):
    save(tmp_path / "old", trio())
    save(tmp_path / "new", [dose_of(7)])
    catalogue = scan([tmp_path])
    assert [value(case_dvhs(case), "Mean[Gy]") for case in catalogue.cases] == pytest.approx([7, 43.5])
    assert (
        len({case.key for case in catalogue.cases}) == len({case.dose_label for case in catalogue.cases}) == 2
    )
    assert "other content" in said(catalogue)


def test_zip_archive(tmp_path):
    with zipfile.ZipFile(tmp_path / "export.ZIP", "w", zipfile.ZIP_DEFLATED) as archive:
        for path in save(tmp_path / "loose", trio()):
            archive.write(path, f"inner/{path.name}")
        archive.writestr("more.zip", b"")
    (tmp_path / "broken.zip").write_bytes(b"PK")
    catalogue = scan([tmp_path / "broken.zip", tmp_path / "export.ZIP"])
    assert_box(case_dvhs(catalogue.cases[0]))
    assert [(one.severity, one.subject.rsplit("/")[-1]) for one in catalogue.findings] == [
        ("error", "broken.zip"),
        ("error", "more.zip"),
    ]


@pytest.mark.parametrize("references", ["none", "absent"])
def test_one_structure_set_and_one_dose_are_paired_with_a_finding(tmp_path, references):
    structures, _, dose = trio()
    if references == "none":
        del dose.ReferencedRTPlanSequence
    result = dvhs(tmp_path, [structures, dose])
    assert_box(result)
    assert "paired with" in said(result)


def test_the_user_chooses_between_structure_sets(tmp_path):
    sets = [PATIENT.structure_set([box()], "A"), PATIENT.structure_set([box(x=(0, 10))], "B")]
    unchosen = dvhs(tmp_path, [*sets, dose_of()])
    assert unchosen.structures == ()
    assert "error" in said(unchosen) and "which structure set" in said(unchosen)
    chosen = dvhs(tmp_path, structure_set="B")
    assert value(chosen, "Volume[cc]") == pytest.approx(2)
    assert "by choice" in said(chosen)
    assert dvhs(tmp_path, structure_set="C").structures == ()


def test_references_decide_between_structure_sets(tmp_path):
    save(tmp_path, [PATIENT.structure_set([box(x=(0, 10))], "Old"), *trio()])
    dosed, undosed = scan([tmp_path]).cases
    assert_box(case_dvhs(dosed))
    assert (undosed.structure_set.label, undosed.doses) == ("Old", ())


def test_without_a_plan_eqd2_waits_for_the_fraction_count(tmp_path):
    structures, _, dose = trio(field=60)
    assert value(dvhs(tmp_path, [structures, dose]), "Mean[Gy] EQD2(3)") is None
    given = dvhs(tmp_path, fractions=20, prescription_gy=50)
    assert [value(given, "Mean[Gy] EQD2(3)"), value(given, "Mean[%]")] == pytest.approx([72, 120])
    assert "set to 20" in said(given) and "set to 50" in said(given)


def test_images_structures_or_dose_alone_are_listed(tmp_path):
    third = replace(PATIENT, seed="third", patient_id="P3")
    save(
        tmp_path,
        [*PATIENT.ct(GRID, np.zeros(GRID.shape)), OTHER.structure_set([box()]), dose_of(patient=third)],
    )
    held = {
        case.patient_id: (len(case.images), bool(case.structure_set), len(case.doses))
        for case in scan([tmp_path]).cases
    }
    assert held == {"P1": (1, False, 0), "P2": (0, True, 0), "P3": (0, False, 1)}


def test_several_plans_are_never_summed_unasked(tmp_path):
    save(tmp_path, [*trio(field=40), PATIENT.plan(5, 10, "Boost"), dose_of(10, plan="Boost")])
    means = {case.plan_label: value(case_dvhs(case), "Mean[Gy]") for case in scan([tmp_path]).cases}
    assert means == pytest.approx({"Plan": 40, "Boost": 10})


def test_differing_frames_of_reference_need_an_override(tmp_path):
    files = trio()
    files[2].FrameOfReferenceUID = "1.2.3"
    refused = dvhs(tmp_path, files)
    assert (value(refused, "Mean[Gy]"), value(refused, "Volume[cc]")) == (None, pytest.approx(4))
    assert "different frames of reference" in said(refused)
    overridden = dvhs(tmp_path, same_frame=True)
    assert_box(overridden)
    assert "by choice" in said(overridden)


def test_one_structure_in_another_frame_gets_no_number(tmp_path):
    files = trio(box("Elsewhere"), box())
    files[0].StructureSetROISequence[0].ReferencedFrameOfReferenceUID = "1.2.3"
    result = dvhs(tmp_path, files)
    assert_box(result)
    assert value(result, "Mean[Gy]", "Elsewhere") is None


def test_invalid_values_that_are_not_needed_are_ignored(tmp_path):
    for path in save(tmp_path, trio()):
        data = path.read_bytes().replace(b"20200101", b"99.13.xx").replace(b"255\\0\\0", b"red\\ \\?")
        path.write_bytes(data.replace(b"\x20\x00\x11\x00\x02\0\0\x001 ", b"\x20\x00\x11\x00\x02\0\0\0no"))
    result = dvhs(tmp_path)
    assert_box(result)
    assert (result.case.date, result.findings) == (None, ())


@pytest.mark.parametrize("which", range(3))
@pytest.mark.parametrize("share", [0, 0.02, 0.5, 0.999])
def test_a_file_cut_short_is_named_and_the_rest_loads(tmp_path, which, share):
    broken = save(tmp_path / "a", trio())[which]
    save(tmp_path / "b", trio(patient=OTHER))
    broken.write_bytes(broken.read_bytes()[: int(broken.stat().st_size * share)])
    catalogue = scan([tmp_path])
    assert [(one.severity, one.subject) for one in catalogue.findings] == [("error", str(broken))]
    assert_box(case_dvhs(catalogue.cases[-1]))


@pytest.mark.parametrize(
    "claim",
    [{"Rows": 65535, "Columns": 65535}, {"NumberOfFrames": 2**31 - 1}, {"NumberOfFrames": 30}, {"Rows": 0}],
)
def test_impossible_sizes_are_refused(tmp_path, claim):
    files = trio()
    files[2].update(claim)
    path = save(tmp_path, files)[2]
    (finding,) = scan([tmp_path]).findings
    assert finding.subject == str(path) and "claims" in finding.cause


@pytest.mark.parametrize("limit", ["FILE_BYTES", "STRUCTURES", "CONTOUR_POINTS", "CROSSINGS", "DOSE_VOXELS"])
def test_limits(tmp_path, monkeypatch, limit):
    save(tmp_path, trio(box(), box("Second")))
    monkeypatch.setattr(limits, limit, 1)
    catalogue = scan([tmp_path])
    results = [case_dvhs(case) for case in catalogue.cases]
    structures = [one for result in results for one in result.structures]
    assert not any(one.dvh for one in structures)
    assert " 1" in said(catalogue, *results, *structures) and "error" in said(
        catalogue, *results, *structures
    )


def test_a_file_replaced_after_the_scan_is_noticed(tmp_path):
    path = save(tmp_path, trio())[2]
    case = only_case(tmp_path)
    dose_of(patient=OTHER).save_as(path, enforce_file_format=True)
    assert "replaced" in said(case_dvhs(case))


def test_nothing_there(tmp_path):
    assert [one.severity for one in scan([tmp_path, tmp_path / "absent"]).findings] == ["error", "error"]


def test_cancel(tmp_path):
    save(tmp_path, trio())
    progress = Progress()
    progress.cancelled.set()
    with pytest.raises(Cancelled):
        scan([tmp_path], progress)
