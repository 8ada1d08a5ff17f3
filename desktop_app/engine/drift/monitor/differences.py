"""Tests of whether two weighted samples differ. Each gives a p-value."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import stats

from desktop_app.engine.drift.sample import Sample
from desktop_app.engine.learning.scorers import Floats


def more_often(earlier: Sample, later: Sample) -> float:
    """Fisher's exact test, one-sided, of whether 1 is commoner later."""
    if not (len(earlier) and len(later)):
        return 1.0
    before, after = round(earlier.size), round(later.size)
    marked, seen = round(earlier.mean * before), round(later.mean * after)
    return float(stats.hypergeom.sf(seen - 1, before + after, marked + seen, after))


def shares_differ(earlier: Sample, later: Sample) -> float:
    return min(1.0, 2 * more_often(earlier, later), 2 * more_often(later, earlier))


def _pooled(earlier: Sample, later: Sample) -> tuple[Floats, Floats]:
    """The values of both, and weights by which each sample counts as its effective size."""
    weights = [each.weights * each.size / each.weights.sum() for each in (earlier, later)]
    return np.concatenate([earlier.values, later.values]), np.concatenate(weights)


def ranked(earlier: Sample, later: Sample) -> tuple[Sample, Sample]:
    """Each value as the share of both samples that lies below it, with ties counting half."""
    values, weights = _pooled(earlier, later)
    _, places = np.unique(values, return_inverse=True)
    shares = np.bincount(places, weights) / weights.sum()
    ranks = (shares.cumsum() - shares / 2)[places]
    return earlier.of(ranks[: len(earlier)]), later.of(ranks[len(earlier) :])


def means_differ(earlier: Sample, later: Sample) -> float:
    """The permutation test of two means, from the first three moments of its distribution.

    On ranks it is Wilcoxon's test. The third moment matters where most patients share one value.
    """
    values, weights = _pooled(earlier, later)
    total, size = earlier.size + later.size, later.size
    centred = values - np.average(values, weights=weights)
    if np.ptp(values) < 1e-12 or total <= 2:
        return 1.0
    variance, third = (np.average(centred**power, weights=weights) for power in (2, 3))
    scale = math.sqrt((total - 1) / (size * earlier.size))
    z = (later.mean - earlier.mean) * size * earlier.size / total * scale / math.sqrt(variance)
    skew = third / variance**1.5 * scale * (total - 2 * size) / (total - 2)
    # The curve's short tail ends abruptly, so neither tail is taken to be thinner than the normal's.
    tail = max(stats.pearson3.sf(abs(z), skew * np.sign(z)), stats.norm.sf(abs(z)))
    return min(1.0, 2 * float(tail))


def shapes_differ(earlier: Sample, later: Sample) -> float:
    """Kolmogorov and Smirnov's test."""
    signed = np.concatenate([earlier.weights / earlier.weights.sum(), -later.weights / later.weights.sum()])
    _, places = np.unique(np.concatenate([earlier.values, later.values]), return_inverse=True)
    gap = np.abs(np.bincount(places, signed).cumsum()).max()
    return float(stats.kstwobign.sf(gap / math.sqrt(1 / earlier.size + 1 / later.size)))


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's adjustment: the chance of any false alarm stays within the level, however the tests depend."""
    order = np.argsort(p_values)
    adjusted = np.maximum.accumulate(np.array(p_values)[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)[order.argsort()].tolist()
