"""The compiled walk from the roots of trees to their leaves."""

import numpy as np

from desktop_app.engine.dicom.jit import kernel


@kernel
def add_leaves(
    rows: np.ndarray,
    features: np.ndarray,
    thresholds: np.ndarray,
    children: np.ndarray,
    values: np.ndarray,
    roots: np.ndarray,
    owners: np.ndarray,
    scores: np.ndarray,
) -> None:
    for tree in range(len(roots)):
        root = roots[tree]
        for row in range(len(rows)):
            node = root
            while features[node] >= 0:
                node = root + children[node, int(rows[row, features[node]] > thresholds[node])]
            scores[row, owners[tree]] += values[node]
