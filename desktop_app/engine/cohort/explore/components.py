"""Principal components of standardised columns, and k-means clusters among them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from desktop_app.engine.cohort.variables import Floats, Places
from desktop_app.engine.errors import InputError
from desktop_app.engine.spelling import counted, listed

MOST_MISSING = 0.5
MOST_COMPONENTS = 3000
"""Rows or columns, whichever are fewer. The time grows with the cube of this."""
STARTS, SILHOUETTE_ROWS = 10, 2000


@dataclass(frozen=True, eq=False)
class Components:
    names: Sequence[str]
    values: Floats
    """(rows, columns) as given, NaN where missing."""
    scores: Floats
    """(rows, components). All are kept, so distances are those between the standardised rows."""
    shares: Floats
    """Of the variance."""
    loadings: Floats
    """(columns, leading components): the correlation of each column with each. The largest is positive."""
    note: str


def components(names: Sequence[str], values: Floats, leading: int = 5) -> Components:
    """A missing value is taken as its column's median."""
    missing = np.isnan(values)
    usable = missing.mean(axis=0) <= MOST_MISSING
    usable[usable] = np.nanmax(values[:, usable], axis=0) > np.nanmin(values[:, usable], axis=0)
    if usable.sum() < 2 or len(values) < 3:
        raise InputError(
            "Columns", "At least three rows and two columns that vary are needed.", "Choose more."
        )
    if min(len(values), usable.sum()) > MOST_COMPONENTS:
        cause = f"There are more than {MOST_COMPONENTS:,} of both rows and columns."
        raise InputError("Columns", cause, "Choose fewer columns, or filter the rows.")
    values, missing = values[:, usable], missing[:, usable]
    scaled, gappy = values.copy(), missing.any(axis=0)
    if gappy.any():
        scaled[:, gappy] = np.where(
            missing[:, gappy], np.nanmedian(values[:, gappy], axis=0), values[:, gappy]
        )
    scaled -= scaled.mean(axis=0)
    scaled /= scaled.std(axis=0)
    tall = len(scaled) >= scaled.shape[1]
    squares, vectors = np.linalg.eigh(scaled.T @ scaled if tall else scaled @ scaled.T)
    real = np.flatnonzero(squares > 1e-10 * squares[-1])[::-1]
    if len(real) < 2:
        raise InputError("Columns", "They all say the same thing.", "Choose more.")
    squares, vectors = squares[real], vectors[:, real]
    scores = scaled @ vectors if tall else vectors * np.sqrt(squares)
    loadings = scaled.T @ scores[:, :leading] / np.sqrt(len(scaled) * squares[:leading])
    signs = np.sign(np.take_along_axis(loadings, np.abs(loadings).argmax(axis=0)[None], axis=0))
    scores[:, :leading] *= signs
    note = f"{counted(int(usable.sum()), 'column')}, standardised."
    if missing.any():
        note += f" The median stands in for {counted(int(missing.sum()), 'missing value')}."
    if left_out := [name for name, kept in zip(names, usable, strict=True) if not kept]:
        note += f" Left out as constant or mostly missing: {listed(left_out, 3)}."
    kept = [name for name, used in zip(names, usable, strict=True) if used]
    return Components(kept, values, scores, squares / squares.sum(), loadings * signs, note)


def k_means(points: Floats, count: int) -> tuple[Places, float]:
    """Each row's cluster, the largest first, and the mean silhouette. The best of several seeded starts."""
    from sklearn.cluster import KMeans
    from sklearn.metrics import silhouette_score

    if len(np.unique(points[:, :10].round(9) + 0.0, axis=0)) <= count:
        raise InputError("Clusters", f"There are too few different rows for {count}.", "Ask for fewer.")
    found = KMeans(count, n_init=STARTS, random_state=0).fit_predict(points)
    places = np.argsort(np.argsort(-np.bincount(found), kind="stable"))[found]
    # A sample, with one row of each cluster so that none is absent.
    drawn = np.random.default_rng(0).permutation(len(points))[:SILHOUETTE_ROWS]
    sample = np.union1d(drawn, np.unique(places, return_index=True)[1])
    return places, float(silhouette_score(points[sample], places[sample]))
