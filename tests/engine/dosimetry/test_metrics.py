import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from desktop_app.engine.dicom.choices import Choices
from desktop_app.engine.dosimetry.metrics import parse_metric, split_predictor
from desktop_app.engine.errors import InputError
from desktop_app.engine.workflows.dvh import case_dvhs
from tests.engine.dicom.phantoms import box, centred_grid, dvhs, only_case, said, trio, value


@pytest.fixture(scope="module")
def even(tmp_path_factory):
    """4 cc spread evenly from 30 to 50 Gy, with 40 Gy prescribed in 20 fractions."""
    return dvhs(tmp_path_factory.mktemp("even"), trio(field=lambda at: 30 + at[..., 0].clip(-30)))


def eqd2(dose_gy, alpha_beta=3):
    return dose_gy * (dose_gy / 20 + alpha_beta) / (2 + alpha_beta)


def power_mean(a):
    return ((50.0 ** (a + 1) - 30.0 ** (a + 1)) / (20 * (a + 1))) ** (1 / a)


EXPECTED = {
    "Volume[cc]": 4,
    "Mean[Gy]": 40,
    "Mean[cGy]": 4000,
    "Min[Gy]": 30,
    "Max[%]": 125,
    "D95%[Gy]": 31,
    "D0%[Gy]": 50,
    "D100%[Gy]": 30,
    "D0.03cc[Gy]": 49.85,
    "D4cc[cGy]": 3000,
    "D2%[%]": 124,
    "DC1cc[Gy]": 35,
    "DC10%[Gy]": 32,
    "V35Gy[%]": 75,
    "V3512.5cGy[cc]": 2.975,
    "V95%[cc]": 2.4,
    "V0Gy[%]": 100,
    "V60Gy[%]": 0,
    "CV35Gy[cc]": 1,
    "CV110%[%]": 70,
    "HI": (49.6 - 30.4) / 40,
    "gEUD(1)[Gy]": 40,
    "gEUD(8)[Gy]": power_mean(8),
    "gEUD(a=-10)[Gy]": power_mean(-10),
    "gEUD(0.5)[Gy]": power_mean(0.5),
    "gEUD(150)[Gy]": power_mean(150),
    "Max[Gy] EQD2(3)": eqd2(50),
    "D95%[Gy] EQD2(10)": eqd2(31, 10),
    "V48Gy[%] EQD2(3)": (50 - (-30 + np.sqrt(900 + 4800))) * 5,
    "Mean[Gy] EQD2(3)": ((40**2 + 400 / 12) / 20 + 120) / 5,
    "gEUD(4)[Gy] EQD2(3)": np.mean(eqd2(np.arange(30.0005, 50, 0.001)) ** 4) ** 0.25,
    "Min[Gy] BED(10)": 30 * 1.15,
    "Max[Gy] PerFraction": 2.5,
    "V2Gy[%] per fraction": 50,
    " d 95 % [ gy ]  eqd2 (3 Gy)": eqd2(31),
}


@pytest.mark.parametrize(("metric", "expected"), EXPECTED.items())
def test_each_form(even, metric, expected):
    assert value(even, metric) == pytest.approx(expected, rel=2e-5, abs=1e-6)
    assert parse_metric(str(parse_metric(metric))) == parse_metric(metric)


@pytest.mark.parametrize("metric", ["D4.1cc[Gy]", "DC700cc[Gy]"])
def test_more_than_the_volume_is_missing(even, metric):
    reading = even.reading("Box", parse_metric(metric))
    assert reading.value is None and "holds 4 cc" in said(reading)


def test_percent_of_prescription_needs_one(tmp_path):
    structures, _, dose = trio(field=30)
    reading = dvhs(tmp_path, [structures, dose]).reading("Box", parse_metric("V95%[%]"))
    assert reading.value is None and "prescription is not known" in said(reading)
    assert value(dvhs(tmp_path, prescription_gy=60), "Mean[%]") == pytest.approx(50)


@pytest.mark.parametrize(
    "text",
    [
        "D95",
        "D95[Gy]",
        "D95%[cc]",
        "D101%[Gy]",
        "V20Gy[Gy]",
        "V-1Gy[%]",
        "V20cc[%]",
        "Mean",
        "Mean5%[Gy]",
        "gEUD[Gy]",
        "gEUD(0)[Gy]",
        "HI[Gy]",
        "Mean[Gy]EQD2",
        "Mean[Gy]EQD2(0)",
        "D0,03cc[Gy]",
        "Dnan%[Gy]",
    ],
)
def test_what_is_no_metric_is_refused(text):
    with pytest.raises(InputError) as refusal:
        parse_metric(text)
    assert refusal.value.finding.subject == text


@given(st.text("Lung_R 2-[]()%Dé", min_size=1).map(str.strip).filter(bool), st.sampled_from(list(EXPECTED)))
def test_a_predictor_splits_into_its_structure_and_metric(structure, metric):
    assert split_predictor(f"{structure} {metric}") == (structure, parse_metric(metric))


def test_other_names_are_no_dvh_predictors():
    assert [split_predictor(name) for name in ("age", "Mean[Gy]", "tumour volume", "")] == [None] * 4


def test_a_structure_is_found_by_its_own_spelling_first(tmp_path):
    result = dvhs(tmp_path, trio(box("Lung L"), box("lungl", x=(0, 10)), box("P\u00a0TV", x=(0, 5))))
    found = [value(result, "Volume[cc]", name) for name in ("Lung L", "lungl", "ptv", "LUNG L", "Heart")]
    assert found == [pytest.approx(4), pytest.approx(2), pytest.approx(1), None, None]


def test_conformity(tmp_path):
    """The 40 Gy isodose is a ball of radius 10 mm, and the box holds the half with x above 0."""
    files = trio(
        box(levels=range(-11, 12, 2), x=(0, 12), y=(-12, 12)),
        field=lambda at: (60 - 2 * np.linalg.norm(at, axis=-1)).clip(1),
        grid=centred_grid(spacing=(0.5, 0.5, 0.5), shape=(81, 81, 81)),
    )
    result = case_dvhs(only_case(tmp_path, files), Choices(), conformity=True)
    ball, target = 4000 / 3 * np.pi, 12 * 24 * 24
    assert value(result, "CI100%") == pytest.approx(ball / target, rel=0.005)
    assert value(result, "CN40Gy") == pytest.approx((ball / 2) ** 2 / (ball * target), rel=0.005)
    leaving = result.reading("Box", parse_metric("CI15Gy"))
    assert leaving.value is None and "leaves the dose grid" in said(leaving)
