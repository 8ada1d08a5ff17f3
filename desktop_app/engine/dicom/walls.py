"""Where a plane cuts the walls of a solid. Compiled, since a viewer asks for them at every slice."""

import numpy as np

from desktop_app.engine.dicom.jit import kernel


@kernel
def cut_walls(
    edges: np.ndarray, starts: np.ndarray, slabs: np.ndarray, normal: np.ndarray, at: float, found: np.ndarray
) -> int:
    """Each edge is a wall. Going round its corners, the plane enters it on one side and leaves on another.

    Returns the number of such crossings. As many as fit are written to `found`, as w, v, u, and 1 if the
    side lies in a face of the slab. `normal` is in (w, v, u) too.
    """
    count = 0
    for slab in range(len(slabs)):
        bottom, top = slabs[slab, 0], slabs[slab, 1]
        below, over = bottom * normal[0] - at, top * normal[0] - at
        if normal[1] == 0 and normal[2] == 0 and (below > 0) == (over > 0):
            continue
        low, high = min(below, over), max(below, over)
        for edge in range(starts[slab], starts[slab + 1]):
            u0, v0, u1, v1 = edges[edge, 0], edges[edge, 1], edges[edge, 2], edges[edge, 3]
            g0, g1 = u0 * normal[2] + v0 * normal[1], u1 * normal[2] + v1 * normal[1]
            if min(g0, g1) + low > 0 or max(g0, g1) + high <= 0:
                continue
            above = (g0 + below, g1 + below, g1 + over, g0 + over)
            corners = ((bottom, v0, u0), (bottom, v1, u1), (top, v1, u1), (top, v0, u0))
            for here in range(4):
                there = (here + 1) % 4
                if (above[here] > 0) != (above[there] > 0):
                    if count < len(found):
                        share = above[here] / (above[here] - above[there])
                        for axis in range(3):
                            start = corners[here][axis]
                            found[count, axis] = start + share * (corners[there][axis] - start)
                        found[count, 3] = here % 2 == 0
                    count += 1
    return count
