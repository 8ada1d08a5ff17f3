"""Structures made from others. The results are solids like any other."""

from collections.abc import Callable, Sequence

import numpy as np

from desktop_app.engine.dicom.choices import Derivation, Operation
from desktop_app.engine.dicom.geometry import AXIAL
from desktop_app.engine.dicom.scanlines import ranges, subdivided
from desktop_app.engine.dicom.solid import Solid
from desktop_app.engine.dicom.structures import Structure, spare_colour
from desktop_app.engine.dosimetry.margin import with_margin
from desktop_app.engine.errors import InputError, nearest
from desktop_app.engine.findings import Severity, info, warning
from desktop_app.engine.spelling import key

Rule = Callable[[np.ndarray, np.ndarray], np.ndarray]
RESLICE_MM = 0.5


def named(name: str, names: Sequence[str]) -> int:
    """The index of the one structure with this name or else its key. `InputError` if none, or several."""
    found = [index for index, known in enumerate(names) if known == name]
    found = found or [index for index, known in enumerate(names) if key(known) == key(name)]
    if not found:
        raise InputError(name, f"The case has no structure named {name}.", nearest(name, names))
    if len(found) > 1:
        raise InputError(name, f"{len(found)} structures are named {name}.", "Rename one of them.")
    return found[0]


def derive(derivation: Derivation, structures: Sequence[Structure]) -> Structure:
    """The derived structure. If it cannot be made it has no solid, and a finding says why."""
    name, colour = derivation.name, spare_colour(len(structures))
    try:
        sources = [structures[named(one, [known.name for known in structures])] for one in derivation.sources]
        frames = {source.frame_uid for source in sources} - {""}
        if len(frames) > 1:
            raise InputError(name, "Its structures are in different frames of reference.")
        for source in sources:
            if source.solid is None:
                raise InputError(name, f"{source.name} encloses nothing.")
        solid = _apply(derivation, [source.solid for source in sources if source.solid])
    except InputError as problem:
        finding = warning(name, f"It cannot be derived. {problem.finding.cause}", problem.finding.remedy)
        return Structure(name, colour, findings=(finding,))
    made = (
        f"the {derivation.operation} of {', '.join(derivation.sources)}"
        + f" by {derivation.mm:g} mm" * bool(derivation.mm)
    )
    finding = info(name, f"It is {made}.") if solid else warning(name, f"Nothing is left of {made}.")
    inherited = (one for source in sources for one in source.findings if one.severity != Severity.INFO)
    return Structure(
        name, colour, solid=solid, frame_uid=next(iter(frames), ""), findings=(finding, *inherited)
    )


def _without(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return first & ~second


def _apply(derivation: Derivation, solids: list[Solid]) -> Solid | None:
    first, mm = solids[0], derivation.mm
    match derivation.operation:
        case Operation.MARGIN:
            return with_margin(first, mm) if mm else first
        case Operation.WALL | Operation.TUBE:
            core = with_margin(first, -mm, in_plane=derivation.operation == Operation.TUBE)
            return combine(first, core, _without) if core else first
        case Operation.CROP:
            low, high = solids[1].extent_mm(AXIAL[0])
            if high - low + 2 * mm <= 0:
                return None
            (x0, y0, _), (x1, y1, _) = first.corners_mm.min(axis=0) - 1, first.corners_mm.max(axis=0) + 1
            sides = np.array([[x0, y0, x0, y1], [x1, y0, x1, y1]])
            layer = Solid.of_sides(AXIAL, np.array([[low - mm, high + mm]]), sides, np.zeros(2, np.int64))
            return layer and combine(first, layer, np.logical_and)
    rules: dict[Operation, Rule] = {
        Operation.UNION: np.logical_or,
        Operation.INTERSECTION: np.logical_and,
        Operation.DIFFERENCE: _without,
    }
    result: Solid | None = first
    for other in solids[1:]:
        result = result and combine(result, other, rules[derivation.operation])
    return result


def _on_axes(solid: Solid, axes: np.ndarray) -> Solid | None:
    """The solid in slabs along another normal, cut anew if that is not parallel to its own."""
    if np.abs(axes[1:] @ solid.axes[0]).max() < 2e-5:
        return solid.turned(axes)
    levels = subdivided(np.array(solid.extent_mm(axes[0])), RESLICE_MM)
    cuts = [solid.outline(axes[0], level) @ axes[:0:-1].T for level in (levels[1:] + levels[:-1]) / 2]
    slab = np.repeat(np.arange(len(cuts)), [len(cut) for cut in cuts])
    # Rounding makes the two ends that meet at a corner equal again, so that every loop is closed.
    edges = np.concatenate(cuts).reshape(-1, 4).round(5)
    return Solid.of(axes, np.column_stack([levels[:-1], levels[1:]]), edges, slab)


def combine(first: Solid, other: Solid, rule: Rule) -> Solid | None:
    """The points for which the rule holds of being in the first and being in the other."""
    second = _on_axes(other, first.axes)
    if second is None:
        return first if rule(np.array(True), np.array(False)) else None
    levels = np.unique(np.concatenate([first.slabs_mm, second.slabs_mm]))
    levels = levels[np.diff(levels, prepend=-np.inf) > 1e-3]
    slabs = np.column_stack([levels[:-1], levels[1:]])
    edges, layers = [], []
    for solid in (first, second):
        own = solid.slab_at(slabs.mean(axis=1))
        layer, index = ranges(solid.starts[own], np.where(own < 0, 0, np.diff(solid.starts)[own]))
        edges.append(solid.edges_mm[index])
        layers.append(layer)
    layer = np.concatenate(layers)
    order = np.argsort(layer, kind="stable")
    used, counts = np.unique(layer, return_counts=True)
    both = Solid(first.axes, slabs[used], np.concatenate(edges)[order], np.append(0, np.cumsum(counts)))
    bands = both.bands(max(np.ptp(both.box_mm[1]) / 500, 0.1), both.box_mm[1], 0)
    crossings = both.cross(bands.slab, bands.middle_mm)
    # Walk along each line, and keep the edges at which the rule changes. Edges that coincide act as one.
    of_second = order[crossings.edge] >= len(layers[0])
    inside = rule(np.cumsum(~of_second) % 2 == 1, np.cumsum(of_second) % 2 == 1)
    last = np.flatnonzero(np.append((np.diff(crossings.line) != 0) | (np.diff(crossings.u_mm) > 1e-6), True))
    kept = last[np.diff(inside[last], prepend=False)]
    line, (u0, v0, u1, v1) = crossings.line[kept], both.edges_mm[crossings.edge[kept]].T
    low, high = bands.low_mm[line], bands.high_mm[line]
    ends = [u0 + (u1 - u0) * ((v - v0) / (v1 - v0)).clip(0, 1) for v in (low, high)]
    sides = np.column_stack([ends[0], low, ends[1], high])
    return Solid.of_sides(first.axes, both.slabs_mm, sides, bands.slab[line])
