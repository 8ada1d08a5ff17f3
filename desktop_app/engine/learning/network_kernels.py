"""The compiled passes of an ensemble of networks. The members lie along the last axis, and run side by side.

Nodes are the features, a constant 1, and then the units, of which the last two are the outputs. A unit's
edges run from `starts[unit]` to `starts[unit + 1]`; each has a source node, and a row of the weights, which
edges may share. Hidden units are softsign, z / (1 + |z|).
"""

import numpy as np

from desktop_app.engine.dicom.jit import kernel


@kernel
def _forward(
    x: np.ndarray,
    starts: np.ndarray,
    sources: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    units: np.ndarray,
) -> None:
    one, members = np.float32(1), weights.shape[1]
    for unit in range(len(units)):
        total = units[unit]
        total[:] = 0
        for edge in range(starts[unit], starts[unit + 1]):
            source, weight = sources[edge], weights[rows[edge]]
            if source < len(x):
                value = x[source]
                for member in range(members):
                    total[member] += weight[member] * value
            else:
                earlier = units[source - len(x)]
                for member in range(members):
                    total[member] += weight[member] * earlier[member]
        if unit < len(units) - 2:
            for member in range(members):
                total[member] /= one + abs(total[member])


@kernel
def log_odds(
    inputs: np.ndarray, starts: np.ndarray, sources: np.ndarray, rows: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """(patients, members): the second output less the first."""
    units = np.empty((len(starts) - 1, weights.shape[1]), weights.dtype)
    found = np.empty((len(inputs), weights.shape[1]), weights.dtype)
    for patient in range(len(inputs)):
        _forward(inputs[patient], starts, sources, rows, weights, units)
        for member in range(weights.shape[1]):
            found[patient, member] = units[-1, member] - units[-2, member]
    return found


@kernel
def gradient(
    inputs: np.ndarray,
    starts: np.ndarray,
    sources: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    outcomes: np.ndarray,
    shares: np.ndarray,
) -> np.ndarray:
    """Of each member's log loss, in which each patient has a share, (patients, members)."""
    one, members = np.float32(1), weights.shape[1]
    units = np.empty((len(starts) - 1, members), weights.dtype)
    found, pulls = np.zeros_like(weights), np.empty_like(units)
    for patient in range(len(inputs)):
        x = inputs[patient]
        _forward(x, starts, sources, rows, weights, units)
        pulls[:] = 0
        for member in range(members):
            risk = one / (one + np.exp(units[-2, member] - units[-1, member]))
            pulls[-1, member] = shares[patient, member] * (risk - outcomes[patient])
            pulls[-2, member] = -pulls[-1, member]
        for unit in range(len(units) - 1, -1, -1):
            pull, own = pulls[unit], units[unit]
            if unit < len(units) - 2:
                for member in range(members):
                    slope = one - abs(own[member])
                    pull[member] *= slope * slope
            for edge in range(starts[unit], starts[unit + 1]):
                source, total = sources[edge], found[rows[edge]]
                if source < len(x):
                    value = x[source]
                    for member in range(members):
                        total[member] += pull[member] * value
                else:
                    earlier, back, weight = (
                        units[source - len(x)],
                        pulls[source - len(x)],
                        weights[rows[edge]],
                    )
                    for member in range(members):
                        total[member] += pull[member] * earlier[member]
                    for member in range(members):
                        back[member] += pull[member] * weight[member]
    return found
