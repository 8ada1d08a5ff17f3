from statistics import NormalDist

import numpy as np
import pytest

from desktop_app.engine.dicom.write import save
from desktop_app.engine.errors import InputError
from desktop_app.engine.study.model_file import save_model
from tests.commands import printed, run
from tests.engine.dicom.phantoms import PATIENT, box, centred_grid, dose_of, ramp, trio
from tests.recipes import synthetic_columns, trained

DOSE = "Parotid_L Mean[Gy]"
ntcp = NormalDist(39.9, 0.4 * 39.9).cdf


def write_plans(folder, **fields):
    """The first is the ramp, whose mean in the box is 43.5 Gy."""
    files = trio(box("Lt Parotid"), box("Parotid_L"))
    for name, field in fields.items():
        files += [PATIENT.plan(20, 40, name), dose_of(field, centred_grid(spacing=(4, 4, 4)), plan=name)]
    save(folder, files)
    return folder


def compared(folder, *words):
    found = printed("compare", folder, "--plan", "Plan", *words)
    return found, next(each for each in found["models"] if "Dijkema" in each["model"])


def test_a_change_is_clear_only_if_no_set_up_error_reverses_it(tmp_path):
    """Steep is 0.5 Gy lower in the box, but 0.7 Gy/mm steeper, so 3 mm turns that into 1.6 Gy higher."""
    fields = {
        "Lower": lambda at: ramp(at) - 5,
        "Steep": lambda at: np.abs(ramp(at) - 0.5 + 0.7 * (at[..., 0] - 10)),
    }
    found, dijkema = compared(write_plans(tmp_path, **fields))
    changes = dict(zip(found["plans"][1:], dijkema["changes"], strict=True))
    assert changes["Lower"]["value"] == pytest.approx(ntcp(38.5) - ntcp(43.5), abs=1e-3)
    assert (changes["Lower"]["verdict"], changes["Steep"]["verdict"]) == ("lower", "no clear difference")
    expected = ntcp(43 - 3) - ntcp(43.5 - 0.9), ntcp(43 + 3) - ntcp(43.5 + 0.9)
    assert changes["Steep"]["setup_range"] == pytest.approx(expected, abs=1e-3)
    assert dict(zip(found["plans"], found["metrics"][0]["values"], strict=True)) == pytest.approx(
        {"Plan": 43.5, "Lower": 38.5, "Steep": 43}, abs=0.01
    )


@pytest.mark.parametrize(("strength", "verdict"), [(2, "lower"), (0, "no clear difference")])
def test_a_trained_model_has_a_paired_interval(tmp_path, strength, verdict):
    columns = synthetic_columns(200, 1, strength=strength)
    model = trained(tmp_path, columns | {DOSE: columns["x0"]}, predictors=[DOSE])
    save_model(model, tmp_path / "m.isomodel")
    found, _ = compared(
        write_plans(tmp_path / "d", Lower=lambda at: ramp(at) - 1), "--model", tmp_path / "m.isomodel"
    )
    own, values = found["models"][0], np.array([[43.5], [42.5]])
    assert own["values"] == pytest.approx(model.risks(values).ravel(), abs=1e-4)
    assert own["changes"][0]["verdict"] == verdict
    assert np.ptp(own["changes"][0]["interval"]) < np.ptp(model.intervals(values)[0]) / 3


def test_one_plan_alone_and_an_unknown_label_are_refused(tmp_path):
    assert run("compare", write_plans(tmp_path, Other=ramp), "--plan", "Nope").exit_code == 2
    with pytest.raises(InputError, match="Two plans"):
        run("compare", write_plans(tmp_path / "one"))


def test_published_risks_come_with_their_set_up_range(tmp_path):
    save(tmp_path, trio(box("Lt Parotid")))
    row = next(each for each in printed("published", "risks", tmp_path) if "Dijkema" in each["model"])
    assert [row["risk"], *row["setup_range"]] == pytest.approx([ntcp(43.5), ntcp(42.6), ntcp(44.4)], abs=1e-3)
