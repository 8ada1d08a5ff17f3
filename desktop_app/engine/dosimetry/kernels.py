"""The compiled loops of the DVH.

`dose` is a block of a grid with nodes at `w`, `v` and `u` along the solid's axes. It surrounds the solid, and is
NaN where the dose is unknown.
"""

import math

import numpy as np

from desktop_app.engine.dicom.geometry import locate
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
) -> tuple[float, float]:
    """Add the solid's mm³ to a histogram. Returns the mm³ of unknown dose, and the Gy·mm³ of the rest.

    Each slab has `layers` (middle w, thickness) and `runs` (middle v, width, first u, last u), none of which
    crosses a node along w or v. A run is split at the nodes along u, into boxes within one cell. A box's volume
    is spread evenly over a range of dose with the box's own mean and variance, which is exact for a gradient
    along an axis. Column 0 of `bins` takes the partly covered bins; column 1 the steps in the density between.
    """
    unknown = integral = 0.0
    k = j = first = np.int64(0)
    top = len(bins) - 1.0
    for slab in range(len(layer_starts) - 1):
        for run in range(run_starts[slab], run_starts[slab + 1]):
            width, left, right = runs[run, 1], runs[run, 2], runs[run, 3]
            j, b = locate(v, runs[run, 0], j)
            first, entry = locate(u, left, first)
            across_v = width / (v[j + 1] - v[j])
            for layer in range(layer_starts[slab], layer_starts[slab + 1]):
                k, c = locate(w, layers[layer, 0], k)
                across_w = layers[layer, 1] / (w[k + 1] - w[k])
                section = width * layers[layer, 1]
                value = rise_v = rise_w = 0.0
                start, a0 = left, entry
                for i in range(first, len(u)):
                    node = np.uint64(i)
                    d00, d01 = np.float64(dose[k, j, node]), np.float64(dose[k, j + 1, node])
                    d10, d11 = np.float64(dose[k + 1, j, node]), np.float64(dose[k + 1, j + 1, node])
                    near, far = d00 + (d01 - d00) * b, d10 + (d11 - d10) * b
                    before, before_v, before_w = value, rise_v, rise_w
                    value = near + (far - near) * c
                    rise_v = ((d01 - d00) * (1 - c) + (d11 - d10) * c) * across_v
                    rise_w = (far - near) * across_w
                    if i == first:
                        continue
                    stop, a1 = u[node], 1.0
                    if right < stop:
                        stop, a1 = right, (right - u[i - 1]) / (stop - u[i - 1])
                    a = (a0 + a1) / 2
                    mean = before + (value - before) * a
                    mm3 = (stop - start) * section
                    if mean == mean:
                        integral += mean * mm3
                        du = (value - before) * (a1 - a0)
                        dv, dw = before_v + (rise_v - before_v) * a, before_w + (rise_w - before_w) * a
                        half = math.sqrt(du * du + dv * dv + dw * dw) / 2
                        low, high = (mean - half) * per_gy, (mean + half) * per_gy
                        low, high = low if low > 0 else 0.0, high if high < top else top
                        bottom_bin, top_bin = np.int64(low), np.int64(high)
                        if bottom_bin >= top_bin:
                            bins[np.uint64(top_bin), 0] += mm3
                        else:
                            density = mm3 / (high - low)
                            bins[np.uint64(bottom_bin), 0] -= density * (low - bottom_bin)
                            bins[np.uint64(bottom_bin), 1] += density
                            bins[np.uint64(top_bin), 0] += density * (high - top_bin)
                            bins[np.uint64(top_bin), 1] -= density
                    else:
                        unknown += mm3
                    if stop >= right:
                        break
                    start, a0 = stop, 0.0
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

    Dose is linear along w between nodes, so they lie on a slab's face or on a plane of nodes. There it is bilinear,
    so they lie at a node inside, given in `nodes` as runs (row, first column, end), or on an edge, along which it
    is a parabola in each cell.
    """
    low, high = np.inf, -np.inf
    k = j = i = np.int64(0)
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
                        i = j = np.int64(0)
                        break
                    t = end
            if level >= slabs[slab, 1]:
                break
            level = w[k + 1] if level < w[k + 1] < slabs[slab, 1] else slabs[slab, 1]
    return low, high
