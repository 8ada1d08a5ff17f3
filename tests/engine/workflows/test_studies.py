import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import numpy as np
import pytest

from desktop_app.engine.cohort.structure_names import standard_name
from desktop_app.engine.cohort.table_file import read_table
from desktop_app.engine.dicom.catalogue import scan
from desktop_app.engine.dicom.choices import Choices, Course, CoursePart
from desktop_app.engine.dosimetry.metrics import parse_metric
from desktop_app.engine.errors import Cancelled, InputError
from desktop_app.engine.progress import Progress
from desktop_app.engine.study import library, log, name_map
from desktop_app.engine.study.course_rule import Plans, Rule
from desktop_app.engine.study.database import create_study, open_study
from desktop_app.engine.study.library_entry import entries
from desktop_app.engine.study.linked_files import relink
from desktop_app.engine.workflows.dvh import case_dvhs
from desktop_app.engine.workflows.studies import choosing
from desktop_app.engine.workflows.studies.importing import finish_pending, import_folders
from desktop_app.engine.workflows.studies.review import review
from tests.cohorts import write_table
from tests.commands import ISODRIFT
from tests.engine.dicom.phantoms import box
from tests.recipes import synthetic_columns, trained
from tests.studies import expected, measured, write_boost, write_cohort, write_patient


@pytest.fixture
def study(tmp_path):
    with create_study(tmp_path / "s.isostudy") as made:
        yield made


@pytest.fixture
def dicom(tmp_path, study):
    folder, _ = write_cohort(tmp_path, 12)
    import_folders(study, [folder])
    return folder


def statuses(study, table=None):
    return {one.stored.id: one.status for one in review(study, table).patients if one.status != "ready"}


def test_metrics_need_no_dicom_once_imported(study, dicom):
    shutil.rmtree(dicom)
    assert measured(study.path) == pytest.approx(expected(12), abs=1e-3)
    assert measured(study.path, "Box V45.5Gy[%]")["0000"] == pytest.approx(2500 / 144, abs=0.1)
    assert study.path.stat().st_mode & 0o077 == 0


def test_stored_curves_give_the_metrics_of_a_real_case(study, reference_data):
    folder = reference_data / "dicom" / "head_neck" / "pt_2"
    import_folders(study, [folder])
    dvhs = case_dvhs(scan([folder]).cases[0])
    for metric in ("D30%[Gy]", "Mean[Gy] EQD2(3)", "V50Gy[%]", "D0.03cc[Gy]", "Max[Gy]"):
        (found,) = measured(study.path, f"Mandible {metric}").values()
        assert found == pytest.approx(dvhs.reading("Mandible", parse_metric(metric)).value, abs=0.02)


def test_only_what_changed_is_read_again_and_a_change_is_never_used_unread(study, dicom):
    assert import_folders(study).read == 0
    write_patient(dicom, 3, raised_gy=5)
    assert statuses(study) == {"0003": "changed"} and "0003" not in measured(study.path)
    done = import_folders(study)
    assert (done.read, done.unchanged) == (1, 11)
    assert measured(study.path) == pytest.approx(expected(12) | {"0003": 51.5}, abs=1e-3)


def test_a_damaged_file_is_listed_and_the_rest_loads(study, tmp_path):
    folder, _ = write_cohort(tmp_path, 3)
    (dose,) = (folder / "0001").glob("RTDOSE*")
    dose.write_bytes(dose.read_bytes()[:-500])
    import_folders(study, [folder])
    assert set(measured(study.path)) == {"0000", "0002"} and list(statuses(study)) == ["0001"]
    assert any(dose.name in str(found) for found in review(study).findings())


def test_a_cancelled_import_resumes(study, tmp_path):
    folder, _ = write_cohort(tmp_path, 12)
    progress = Progress(lambda done, _: done > 0.6 and progress.cancelled.set())
    with pytest.raises(Cancelled):
        import_folders(study, [folder], progress)
    kept = len(measured(study.path))
    assert 0 < kept < 12 and import_folders(study).read == 12 - kept
    assert measured(study.path) == pytest.approx(expected(12), abs=1e-3)


def test_a_kill_at_any_moment_loses_nothing_that_was_saved(tmp_path):
    (folder, table), path, saved = write_cohort(tmp_path, 150), tmp_path / "k.isostudy", {}
    for delay in np.random.default_rng(0).uniform(0.3, 2.5, 5):
        with subprocess.Popen([*ISODRIFT, "import", path, folder, table], stdout=subprocess.DEVNULL) as child:
            time.sleep(delay)
            child.kill()
        now = measured(path) if path.exists() else {}
        assert saved.items() <= now.items()
        saved = now
    subprocess.run([*ISODRIFT, "import", path, folder, table], check=True, capture_output=True)
    assert measured(path) == pytest.approx(expected(150), abs=1e-3)
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


@pytest.mark.skipif(sys.platform == "win32", reason="A limit on file size stands in for the full disk.")
def test_a_full_disk_loses_nothing_and_the_import_resumes(study, dicom):
    import resource

    for number in range(12, 40):
        write_patient(dicom, number)
    study.close()
    room = study.path.stat().st_size + 30_000
    stopped = subprocess.run(
        [*ISODRIFT, "import", study.path],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
        text=True,
    )
    assert stopped.returncode == 1 and "disk is full" in stopped.stderr and "Traceback" not in stopped.stderr
    assert expected(12).keys() <= measured(study.path).keys()
    with open_study(study.path, write=True) as again:
        import_folders(again)
    assert measured(study.path) == pytest.approx(expected(40), abs=1e-3)


def test_a_newer_study_is_refused_untouched_and_a_second_writer_is_told_who_holds_it(study):
    with pytest.raises(InputError, match="has had it open since"):
        open_study(study.path, write=True)
    study.close()
    with closing(sqlite3.connect(study.path)) as db:
        db.execute("PRAGMA user_version = 99")
    before = study.path.read_bytes()
    with pytest.raises(InputError, match="newer version"):
        open_study(study.path, write=True)
    assert study.path.read_bytes() == before


@pytest.mark.parametrize(("plans", "dose_gy"), [(Plans.SUM, 54.5), (Plans.FIRST, 44.5), (Plans.LATEST, 10)])
def test_several_plans_wait_for_a_rule(study, dicom, tmp_path, plans, dose_gy):
    write_boost(dicom, 1)
    import_folders(study)
    assert statuses(study) == {"0001": "choose plans"} and "0001" not in measured(study.path)
    choosing.set_rule(study, Rule(plans))
    finish_pending(study)
    assert measured(study.path)["0001"] == pytest.approx(dose_gy, abs=0.01)
    columns = {"patient": list(expected(12)), "Total dose (cGy)": [4000, 5000] + [4000] * 10}
    flags = review(study, read_table(write_table(tmp_path / "t.csv", columns))).flags
    assert any("gives 50 Gy" in found.cause for found in flags) == (plans is not Plans.SUM)


def test_a_course_by_hand_comes_before_the_rule_and_is_logged(study, dicom):
    write_boost(dicom, 1)
    import_folders(study)
    choosing.set_rule(study, Rule(Plans.LATEST))
    first, boost = sorted(scan([dicom / "0001"]).cases, key=lambda case: case.date)
    choosing.choose(study, first, Choices(course=Course((CoursePart(first), CoursePart(boost, 3)))))
    finish_pending(study)
    assert measured(study.path)["0001"] == pytest.approx(44.5 + 6, abs=0.01)
    assert log.read_log(study)[-1].kind == "override"
    with pytest.raises(sqlite3.IntegrityError, match="append-only"), study.writing() as db:
        db.execute("DELETE FROM log")


def test_a_moved_folder_is_relinked(study, dicom):
    moved = dicom.rename(dicom.with_name("moved"))
    assert review(study).lost_folders == [str(dicom)]
    assert relink(study, str(dicom), moved) == 36
    assert not review(study).lost_folders and import_folders(study).read == 0


def test_names_are_mapped_only_once_confirmed(study, dicom):
    assert sum(value is not None for value in measured(study.path, "Parotid_L Mean[Gy]").values()) == 4
    name_map.confirm(study, name_map.suggestions(review(study).names))
    assert measured(study.path, "Parotid_L Mean[Gy]") == pytest.approx(expected(12), abs=1e-3)


@pytest.mark.parametrize(
    ("local", "standard"),
    [
        *((name, "Parotid_L") for name in ("Lt Parotid", "PAROTID_L", "LeftParotid", "parotid (left)")),
        ("R_Parotid", "Parotid_R"),
        ("spinal cord", "SpinalCord"),
        *((name, None) for name in ("Parotid", "Parotid_L_PRV", "SpinalCord_05", "Rectum~", "Rectum-PTV")),
        *((name, None) for name in ("zParotid_L", "Parotid_L_opt", "Rectum wall", "Parotid_L_R", "Lung")),
    ],
)
def test_suggestions_never_cross_side_margin_or_part(local, standard):
    assert standard_name(local) == standard


def test_a_left_organ_on_the_right_and_a_far_volume_are_flagged(study, dicom):
    write_patient(dicom, 12, [box("Parotid_L", x=(-40, -20)), box("SpinalCord", x=(-5, 5))])
    write_patient(dicom, 13, [box("Box", y=(-25, 25))])
    import_folders(study)
    said = {found.subject: found.cause for found in review(study).flags}
    assert said.keys() == {"Patient 0012", "Patient 0013"}
    assert "30 mm right of the midline" in said["Patient 0012"] and "20.0 cc" in said["Patient 0013"]


def test_the_library_keeps_versions_and_one_approval(study, tmp_path):
    first, second = (trained(tmp_path, synthetic_columns(seed=seed)) for seed in (0, 1))
    entry = library.add(study, first)
    assert library.add(study, first) == entry
    with pytest.raises(InputError, match="without a threshold"):
        library.approve(study, entry, None, "Refer")
    library.approve(study, entry, 0.3, "Refer")
    latest = library.approve(study, library.add(study, second), 0.4, "Refer")
    assert [each.status for each in entries(study)] == ["draft", "retired", "draft", "approved"]
    loaded = library.load(study, latest)
    assert loaded.threshold() == 0.4
    assert np.array_equal(loaded.risks(first.cohort.values), second.risks(first.cohort.values))
