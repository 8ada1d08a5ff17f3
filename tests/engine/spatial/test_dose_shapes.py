import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import permutation_test, ttest_ind

from desktop_app.engine.dicom.catalogue import scan
from desktop_app.engine.dicom.choices import AS_FILED
from desktop_app.engine.dicom.write import Roi, save
from desktop_app.engine.spatial.contrast import contrast
from desktop_app.engine.spatial.names import ORDERS, SIDE, expanded, split_spatial
from desktop_app.engine.workflows.case_values import Wanted
from tests.engine.dicom.phantoms import GRADIENT, GRID, box, centred_grid, circle, ramp, trio
from tests.gui.cases import scanner_grid

SHARES = (np.arange(SIDE) + 0.5) / SIDE
LEVELS = np.arange(-29.5, 30)
RADIUS = 10


def readings(folder, names, *rois, **dose):
    save(folder, trio(*rois, **dose))
    names = expanded(tuple(names))
    (found,) = Wanted.among(names, {}).measure([(scan([folder]).cases[0], AS_FILED)])
    return [found.readings[name] for name in names]


def values(*given, **dose):
    return np.array([each.value for each in readings(*given, **dose)], float)


def tube(y=lambda z: 0, stretch=lambda z: 1, levels=LEVELS):
    """Its axis is at y(z). Its axial sections are stretched along y."""
    return Roi("Tube", [circle(z, RADIUS) * (1, stretch(z), 1) + (0, y(z), 0) for z in levels])


def ring(centres, posterior=(0, 1, 0)):
    """Each row's points: from posterior, by the patient's right."""
    angles, posterior = 2 * np.pi * SHARES[:, None], np.broadcast_to(posterior, centres.shape)[:, None]
    return centres[:, None] + RADIUS * (np.cos(angles) * posterior - np.sin(angles) * (1, 0, 0))


def test_moments_of_a_box_in_a_linear_dose(tmp_path):
    """With half-widths h, the means of |x|^p, y^q and z^r are h^k / (k + 1) or 0, and the dose is linear."""

    def mean(half, power, absolute=False):
        return half**power / (power + 1) * (absolute or power % 2 == 0)

    def eta(p, q, r):
        plain, tilted = (
            mean(5, q) * mean(10, r),
            0.2 * mean(5, q + 1) * mean(10, r) + 0.1 * mean(5, q) * mean(10, r + 1),
        )
        return 4000 * mean(10, p, True) * (43.5 * plain + tilted) / (4000 * 43.5) ** ((p + q + r) / 3 + 1)

    expected = [eta(*map(int, order)) for order in ORDERS]
    assert values(tmp_path, ["Box moments"], box()) == pytest.approx(expected, rel=3e-3, abs=1e-9)


def test_moments_hardly_change_when_the_dose_grid_is_halved(tmp_path):
    def field(at):
        return 70 * np.exp(-((at - (4, -14, 16)) ** 2).sum(axis=-1) / 2000)

    grids = (
        centred_grid(spacing=(3, 3, 3), shape=(25, 25, 25)),
        centred_grid(spacing=(1.5,) * 3, shape=(49,) * 3),
    )
    coarse, fine = (
        values(tmp_path / str(at), ["Tube moments"], tube(), field=field, grid=g)
        for at, g in enumerate(grids)
    )
    assert coarse == pytest.approx(fine, rel=0.01)


@pytest.mark.parametrize("position", ["HFS", "FFS", "HFP"])
@pytest.mark.parametrize(
    "y", [lambda z: 0 * z, lambda z: 0.4 * z, lambda z: z**2 / 100], ids=["straight", "tilted", "bent"]
)
def test_axial_maps_in_a_linear_dose(tmp_path, position, y):
    z, levels = 60 * SHARES - 30, LEVELS[:: -1 if position == "FFS" else 1]
    found = values(tmp_path, ["Tube map"], tube(y, levels=levels), grid=scanner_grid(position))
    assert found == pytest.approx(ramp(ring(np.column_stack([0 * z, y(z), z]))).ravel(), abs=0.06)


@pytest.mark.parametrize("position", ["HFS", "FFS", "HFP"])
def test_a_tilted_cylinder_along_its_centreline(tmp_path, position):
    slope, cosine = 0.4, 1 / np.hypot(1, 0.4)
    axis, half = cosine * np.array([0, slope, 1]), 30 / cosine - RADIUS * slope
    found = values(
        tmp_path,
        ["Tube map centreline"],
        tube(lambda z: slope * z, lambda z: 1 / cosine),
        grid=scanner_grid(position),
    )
    expected = ramp(ring((2 * SHARES[:, None] - 1) * half * axis, cosine * np.array([0, 1, -slope])))
    assert found == pytest.approx(expected.ravel(), abs=0.08)


@pytest.mark.parametrize("position", ["HFS", "FFS", "HFP"])
def test_a_part_of_a_torus_along_its_centreline(tmp_path, position):
    """About the x axis at y = 80, with a radius of 80 mm. A row's place on it is read from its mean dose."""
    x, toward = circle(0, RADIUS)[:, :2].T
    rois = [np.column_stack([x, 80 - np.sqrt((80 - toward) ** 2 - z**2), z + 0 * x]) for z in LEVELS]
    found = values(tmp_path, ["Tube map centreline"], Roi("Tube", rois), grid=scanner_grid(position)).reshape(
        SIDE, SIDE
    )
    turn = (2 * SHARES - 1) * (np.arcsin(30 / 80) - RADIUS * np.tan(np.arcsin(30 / 80)) / 80)
    centres = 80 * np.column_stack([0 * turn, 1 - np.cos(turn), np.sin(turn)])
    assert found == pytest.approx(
        ramp(ring(centres, np.column_stack([0 * turn, np.cos(turn), -np.sin(turn)]))), abs=0.12
    )


def test_a_hollow_wall_is_unfolded_at_its_outside_and_eqd2_converts_each_point(tmp_path):
    wall = Roi("Tube", [*tube().contours_mm, *(circle(z, 7) for z in LEVELS)])
    dose_gy = ramp(ring(np.outer(60 * SHARES - 30, (0, 0, 1)))).ravel()
    assert values(tmp_path, ["Tube map EQD2(3)"], wall) == pytest.approx(
        dose_gy * (dose_gy / 20 + 3) / 5, abs=0.05
    )


@pytest.mark.parametrize("side", [-1, 1], ids=["anterior", "posterior, across the cut"])
def test_the_histogram_and_the_extents_of_a_patch(tmp_path, side):
    """45 Gy is reached on a third of the way round, over the whole length."""
    names = [f"Tube {measure}(45Gy)" for measure in ("surface", "lateral", "longitudinal", "eccentricity")]
    found = values(
        tmp_path, [*names, "Tube lateral(60Gy)"], tube(), field=lambda at: np.abs(40 + side * at[..., 1])
    )
    eccentricity = np.sqrt(1 - (2 * np.pi * RADIUS / 3 / 60) ** 2)
    assert found == pytest.approx([100 / 3, 400 / 3 / 12**0.5, 100, eccentricity, 0], rel=0.05)


def test_the_histogram_weights_by_area(tmp_path):
    steps = Roi("Tube", [circle(z, 15 if z > 0 else 5) for z in LEVELS])
    assert values(
        tmp_path, ["Tube surface(40Gy)"], steps, field=lambda at: np.abs(40 + at[..., 2] * 0.5)
    ) == pytest.approx(75, abs=2)


def test_what_is_outside_the_grid_or_no_tube_is_missing_with_the_reason(tmp_path):
    long, gapped = (
        tube(levels=np.arange(-30, 120)),
        Roi("Gapped", tube(levels=[*range(-20, -10), *range(10, 20)]).contours_mm),
    )
    assert GRID.rim_mm[0, 1] < 100
    names = ["Tube map(1,1)", "Tube map(21,1)", "Tube surface(40Gy)", "Tube moment(001)", "Gapped map(1,1)"]
    inside, *missing = readings(tmp_path, names, long, gapped)
    assert inside.value and [each.value for each in missing] == [None] * 4
    assert ["outside the dose grid" in each.findings[0].cause for each in missing] == [
        True,
        True,
        True,
        False,
    ]


@given(
    st.sampled_from(
        expanded(("A b map centreline BED(10)", "C moments", "D radiomics bin(2.5)", "E dosiomics"))
    )
)
def test_a_name_reads_back_in_any_case(name):
    structure, metric = split_spatial(name)
    assert f"{structure} {metric}" == name and split_spatial(name.upper())[1] == metric


@pytest.mark.parametrize(
    "name",
    [
        "A map(0,1)",
        "A moment(000)",
        "A moment(100) centreline",
        "A radiomic(x)",
        "A radiomic(stat_mean) bin(0)",
    ],
)
def test_other_names_are_not_spatial(name):
    assert split_spatial(name) is None


def test_max_t_follows_scipys_permutations():
    random, second = np.random.default_rng(0), np.arange(40) < 15
    maps = random.normal(size=(40, 12)) + np.outer(second, np.linspace(0, 1.6, 12)) + GRADIENT[0]

    def largest(first, other):
        return np.abs(ttest_ind(maps[first], maps[other]).statistic).max()

    null = permutation_test(
        (np.arange(15), np.arange(15, 40)), largest, n_resamples=1500, rng=1
    ).null_distribution
    expected = (null[:, None] >= np.abs(ttest_ind(maps[second], maps[~second]).statistic)).mean(axis=0)
    assert contrast(maps, second).p_values == pytest.approx(expected, abs=0.05)
    alarms = [contrast(random.normal(size=(40, 50)), second).significant.any() for _ in range(100)]
    assert np.mean(alarms) < 0.1
