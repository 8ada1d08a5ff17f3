"""The compiled loops of the DVH.

`dose` is a block of a grid with nodes at `w`, `v` and `u` along the solid's axes. It surrounds the solid,
and is NaN where the dose is unknown. Unsigned indices spare the check for a negative one.
"""

import math

import numpy as np

from desktop_app.engine.dicom.geometry import FIRST_CELL, locate
from desktop_app.engine.dicom.jit import kernel


@kernel
def deposit(
    dose: np.ndarray,
    w: np.ndarray,
    v: np.ndarray,
    u: np.ndarray,
    layers: np.ndarray,
    layer_starts: np.ndarray,
    runs: np.ndarray,
    run_starts: np.ndarray,
    per_gy: float,
    bins: np.ndarray,
    scratch: np.ndarray,
) -> tuple[float, float]:
    """Add the solid's mm³ to a histogram. Returns the mm³ of unknown dose, and the Gy·mm³ of the rest.

    Each slab has `layers` (middle w, thickness) and `runs` (middle v, width, first u, last u), none of
    which crosses a node along w or v. A run is split at the nodes along u, into boxes within one cell. A
    box's volume is spread evenly over a range of dose with the box's own mean and variance, which is exact
    for a gradient along an axis. Column 0 of `bins` takes the parts of bins, and column 1 the steps in the
    density. `scratch` is (5, nodes along u).
    """
    unknown = integral = 0.0
    k = j = first = last = FIRST_CELL
    top = len(bins) - 1.0
    middles, shares, lengths, means, halves = scratch[0], scratch[1], scratch[2], scratch[3], scratch[4]
    for slab in range(len(layer_starts) - 1):
        for run in range(run_starts[slab], run_starts[slab + 1]):
            j, b = locate(v, runs[run, 0], j)
            first, entry = locate(u, runs[run, 2], first)
            last, leaving = locate(u, runs[run, 3], last)
            for cell in range(first, last + 1):
                a0, a1 = entry if cell == first else 0.0, leaving if cell == last else 1.0
                middles[cell], shares[cell] = (a0 + a1) / 2, a1 - a0
                lengths[cell] = (a1 - a0) * (u[cell + 1] - u[cell])
            across_v = runs[run, 1] / (v[j + 1] - v[j])
            for layer in range(layer_starts[slab], layer_starts[slab + 1]):
                k, c = locate(w, layers[layer, 0], k)
                across_w = layers[layer, 1] / (w[k + 1] - w[k])
                r00, r01, r10, r11 = dose[k, j], dose[k, j + 1], dose[k + 1, j], dose[k + 1, j + 1]
                # This loop has no branch and no scattered write, so that it is vectorised.
                for i in range(np.uint64(first), np.uint64(last + 1)):
                    a, after = middles[i], i + np.uint64(1)
                    u00, u01 = np.float64(r00[after]) - r00[i], np.float64(r01[after]) - r01[i]
                    u10, u11 = np.float64(r10[after]) - r10[i], np.float64(r11[after]) - r11[i]
                    d00, d01, d10, d11 = (
                        r00[i] + u00 * a,
                        r01[i] + u01 * a,
                        r10[i] + u10 * a,
                        r11[i] + u11 * a,
                    )
                    near, far = d00 + (d01 - d00) * b, d10 + (d11 - d10) * b
                    du = ((u00 + (u01 - u00) * b) * (1 - c) + (u10 + (u11 - u10) * b) * c) * shares[i]
                    dv = ((d01 - d00) * (1 - c) + (d11 - d10) * c) * across_v
                    dw = (far - near) * across_w
                    means[i], halves[i] = near + (far - near) * c, math.sqrt(du * du + dv * dv + dw * dw) / 2
                section = runs[run, 1] * layers[layer, 1]
                for i in range(np.uint64(first), np.uint64(last + 1)):
                    mean, mm3 = means[i], lengths[i] * section
                    if mean != mean:
                        unknown += mm3
                        continue
                    integral += mean * mm3
                    low, high = (mean - halves[i]) * per_gy, (mean + halves[i]) * per_gy
                    low, high = low if low > 0 else 0.0, high if high < top else top
                    lowest, highest = np.int64(low), np.int64(high)
                    if lowest >= highest:
                        bins[np.uint64(highest), 0] += mm3
                    else:
                        density = mm3 / (high - low)
                        bins[np.uint64(lowest), 0] -= density * (low - lowest)
                        bins[np.uint64(lowest), 1] += density
                        bins[np.uint64(highest), 0] += density * (high - highest)
                        bins[np.uint64(highest), 1] -= density
    return unknown, integral


@kernel
def extremes(
    dose: np.ndarray,
    w: np.ndarray,
    v: np.ndarray,
    u: np.ndarray,
    slabs: np.ndarray,
    edges: np.ndarray,
    edge_starts: np.ndarray,
    nodes: np.ndarray,
    node_starts: np.ndarray,
) -> tuple[float, float]:
    """The lowest and highest known dose in the solid, or (inf, -inf).

    Dose is linear along w between nodes, so they lie on a slab's face or on a plane of nodes. There it is
    bilinear, so they lie at a node inside, given in `nodes` as runs (row, first column, end), or on an
    edge, along which it is a parabola in each cell.
    """
    low, high = np.inf, -np.inf
    k = j = i = FIRST_CELL
    for slab in range(len(slabs)):
        level = slabs[slab, 0]
        while True:
            k, c = locate(w, level, k)
            k1 = k + (c > 0)
            for run in range(node_starts[slab], node_starts[slab + 1]):
                row = nodes[run, 0]
                for column in range(nodes[run, 1], nodes[run, 2]):
                    near = dose[k, row, np.uint64(column)]
                    value = near + (dose[k1, row, np.uint64(column)] - near) * c
                    low, high = value if value < low else low, value if value > high else high
            for edge in range(edge_starts[slab], edge_starts[slab + 1]):
                u0, v0 = edges[edge, 0], edges[edge, 1]
                du, dv = edges[edge, 2] - u0, edges[edge, 3] - v0
                i, a = locate(u, u0, i)
                j, b = locate(v, v0, j)
                t = 0.0
                while True:
                    out_u = (u[i + (du > 0)] - u0) / du if du != 0 else 2.0
                    out_v = (v[j + (dv > 0)] - v0) / dv if dv != 0 else 2.0
                    end = out_u if out_u < out_v else out_v
                    end = end if end < 1 else 1.0
                    d00 = dose[k, j, i] + (dose[k1, j, i] - dose[k, j, i]) * c
                    d01 = dose[k, j, i + 1] + (dose[k1, j, i + 1] - dose[k, j, i + 1]) * c
                    d10 = dose[k, j + 1, i] + (dose[k1, j + 1, i] - dose[k, j + 1, i]) * c
                    d11 = dose[k, j + 1, i + 1] + (dose[k1, j + 1, i + 1] - dose[k, j + 1, i + 1]) * c
                    if min(d00, d01, d10, d11) < low or max(d00, d01, d10, d11) > high:
                        per_u, per_v = 1 / (u[i + 1] - u[i]), 1 / (v[j + 1] - v[j])
                        a, b = (u0 + du * t - u[i]) * per_u, (v0 + dv * t - v[j]) * per_v
                        da, db = du * (end - t) * per_u, dv * (end - t) * per_v
                        twist = d11 - d10 - d01 + d00
                        first = d00 + (d01 - d00) * a + (d10 - d00) * b + twist * a * b
                        slope = (d01 - d00 + twist * b) * da + (d10 - d00 + twist * a) * db
                        bend = twist * da * db
                        turn = first - slope * slope / (4 * bend) if slope * (slope + 2 * bend) < 0 else first
                        for value in (first, turn, first + slope + bend):
                            low, high = value if value < low else low, value if value > high else high
                    if end >= 1:
                        break
                    if out_u < out_v:
                        i += 1 if du > 0 else -1
                    else:
                        j += 1 if dv > 0 else -1
                    if not (0 <= i < len(u) - 1 and 0 <= j < len(v) - 1):
                        i = j = FIRST_CELL
                        break
                    t = end
            if level >= slabs[slab, 1]:
                break
            level = w[k + 1] if level < w[k + 1] < slabs[slab, 1] else slabs[slab, 1]
    return low, high
