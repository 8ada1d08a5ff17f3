from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from desktop_app.engine.cohort.predictors import from_numbers
from desktop_app.engine.drift.monitor import differences
from desktop_app.engine.drift.monitor.periods import split_by_date
from desktop_app.engine.drift.monitor.shift import Check, compare
from desktop_app.engine.drift.sample import Sample
from desktop_app.engine.drift.sigma import year_of

SEEDS = st.integers(0, 10**6)


def plain(values):
    return Sample(np.asarray(values, float), np.ones(len(values)), np.arange(len(values)))


def shift_of(earlier, later):
    return compare(from_numbers("x", earlier, False)[0], plain(earlier), plain(later), {})


@given(st.integers(0, 20), st.integers(1, 30), st.integers(0, 20), st.integers(1, 30))
def test_shares_follow_fishers_exact_test(a, b, c, d):
    expected = stats.fisher_exact([[c, d], [a, b]], alternative="greater").pvalue
    assert differences.more_often(plain([1] * a + [0] * b), plain([1] * c + [0] * d)) == pytest.approx(
        expected
    )


@given(SEEDS)
def test_ranks_and_shapes_follow_scipy(seed):
    random = np.random.default_rng(seed)
    earlier, later = random.normal(size=80), random.normal(0.3, size=50)
    wilcoxon = stats.mannwhitneyu(earlier, later, use_continuity=False, method="asymptotic").pvalue
    assert differences.means_differ(*differences.ranked(plain(earlier), plain(later))) == pytest.approx(
        wilcoxon
    )
    gap = stats.ks_2samp(earlier, later).statistic
    expected = stats.kstwobign.sf(gap * np.sqrt(80 * 50 / 130))
    assert differences.shapes_differ(plain(earlier), plain(later)) == pytest.approx(expected)


@pytest.mark.parametrize("factor", [2, 3, 4])
def test_a_skewed_mean_is_near_the_permutation_test(factor):
    random = np.random.default_rng(0)
    values = random.exponential(size=200)
    values[:20] *= factor / 2
    sums = random.permuted(np.tile(values, (40_000, 1)), axis=1)[:, :20].sum(axis=1)
    expected = 2 * min((sums >= values[:20].sum()).mean(), (sums <= values[:20].sum()).mean())
    found = differences.means_differ(plain(values[20:]), plain(values[:20]))
    assert found == pytest.approx(expected, rel=0.3, abs=3e-4)


@given(SEEDS)
def test_repeating_a_patients_row_adds_no_evidence(seed):
    random = np.random.default_rng(seed)
    earlier, later = random.normal(size=40), random.normal(0.5, size=20)
    predictor, thrice = from_numbers("x", earlier, False)[0], np.repeat(np.arange(20), 3)
    repeated = compare(predictor, plain(earlier), Sample(later[thrice], np.ones(60), thrice), {})
    assert repeated.p_value == pytest.approx(shift_of(earlier, later).p_value)
    assert repeated.move.high == pytest.approx(shift_of(earlier, later).move.high)


def test_the_mean_has_students_interval():
    values = np.random.default_rng(0).normal(size=12)
    found = plain(values).mean_estimate()
    assert (found.low, found.high) == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())


def test_holm():
    assert differences.holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])


@pytest.mark.parametrize(
    "draw",
    [lambda r, n: r.normal(size=n), lambda r, n: r.exponential(size=n) * (r.random(n) < 0.06)],
    ids=["normal", "mostly zero"],
)
def test_p_values_are_not_too_small_without_a_change(draw):
    random = np.random.default_rng(0)
    p_values = np.array([shift_of(draw(random, 200), draw(random, 25)).p_value for _ in range(300)])
    assert (p_values <= 0.05).mean() <= 0.05


@pytest.mark.parametrize(
    ("change", "check"),
    [
        (lambda x: x + 0.5, Check.LEVEL),
        (lambda x: x / 2, Check.SPREAD),
        (lambda x: np.where(np.arange(300) < 20, 50, x), Check.RANGE),
        (lambda x: np.where(np.arange(300) < 40, np.nan, x), Check.MISSING),
        (lambda x: x * np.nan, Check.MISSING),
    ],
)
def test_each_kind_of_change_is_named(change, check):
    earlier, later = np.random.default_rng(1).normal(size=(2, 300))
    found = shift_of(earlier, change(later))
    assert (found.check, found.p_value < 1e-4) == (check, True)


@given(st.lists(st.dates(date(1990, 1, 1), date(2030, 12, 31)), min_size=1, max_size=30), st.integers(1, 20))
def test_each_date_is_in_the_one_period_that_names_it(days, copies):
    periods = split_by_date(np.array([*map(year_of, days * copies), np.nan]))
    assert np.sum(list(periods.values()), axis=0).tolist() == [1] * len(days) * copies + [0]
    for name, rows in periods.items():
        for day in {days[row % len(days)] for row in np.flatnonzero(rows)}:
            short = (
                f"{day.year} Q{(day.month + 2) // 3}",
                f"{day.year} H{(day.month + 5) // 6}",
                str(day.year),
            )
            assert name in short or 0 <= day.year - int(name[:4]) <= (int(name[5:]) - int(name[:4])) % 100
