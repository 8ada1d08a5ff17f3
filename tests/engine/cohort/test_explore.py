import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

from desktop_app.engine.cohort.explore.components import components, k_means
from desktop_app.engine.cohort.explore.matching import match
from desktop_app.engine.cohort.explore.selection import Query, select
from desktop_app.engine.cohort.explore.som import self_organise
from desktop_app.engine.cohort.explore.spearman import spearman
from desktop_app.engine.cohort.outcome import Outcome
from desktop_app.engine.cohort.variables import describe
from tests.monitoring import table_of

SEEDS = st.integers(0, 10**6)


@given(SEEDS)
def test_spearman_follows_scipy_with_ties_and_gaps(seed):
    random = np.random.default_rng(seed)
    values = random.integers(6, size=(40, 4)).astype(float)
    values[random.random(values.shape) < 0.15] = np.nan
    expected = [[spearmanr(a, b, nan_policy="omit").statistic for a in values.T] for b in values.T]
    assert spearman("abcd", values).rho == pytest.approx(np.array(expected))


@given(SEEDS, st.sampled_from([(50, 6), (8, 30)]))
def test_components_follow_scikit_learn(seed, shape):
    values = np.random.default_rng(seed).normal(size=shape) * np.arange(1, shape[1] + 1)
    found, reference = components(list(map(str, range(shape[1]))), values), PCA(3).fit(scale(values))
    assert found.shares[:3] == pytest.approx(reference.explained_variance_ratio_)
    assert np.abs(found.scores[:, :3]) == pytest.approx(np.abs(reference.transform(scale(values))), abs=1e-6)


def test_clusters_and_the_map_keep_three_clouds_apart():
    cloud = np.repeat([0, 1, 2], [60, 40, 20])
    values = 12 * np.eye(3)[cloud] + np.random.default_rng(0).normal(size=(120, 3))
    scores = components("abc", values).scores
    places, silhouette = k_means(scores, 3)
    assert list(places) == list(cloud) and silhouette > 0.7
    cells = list(map(tuple, self_organise(scores, 7).cells))
    assert len(set(zip(cells, cloud, strict=True))) == len(set(cells)) > 10


def test_ids_match_by_case_and_spaces_and_never_by_dropping_zeros():
    found = match(["007", "ab 1", "8"], [2, 3, 4], ["007", "AB1", "008"])
    assert found.matched == 2
    assert [each.patient for each in (*found.table_only, *found.cases_only)] == ["8", "008"]
    assert "zeros" in found.table_only[0].hint


def test_a_filter_and_a_timed_outcome_group_the_rows():
    columns = {"site": ["Oral", "oral ", "skin", "oral"], "age": [70, 65, 80, 50], "dead": [1, 0, 1, 0]}
    table = table_of(columns | {"years": [1, 1, 1, 3]})
    variables = describe(table).variables
    assert list(select(table, None, variables, Query("oral; age >= 60")).rows) == [0, 1]
    assert select(table, None, variables, Query("agee > 1")).problems
    timed = Outcome(column="dead", positive="== 1", time="years", horizon=2)
    assert list(select(table, None, variables, Query(timed=timed)).groups.places) == [1, 2, 1, 0]
