"""A compiled active-set solver for the dual of a support vector machine, made for warm starts.

It minimises a'Ka / 2 − targets·a + epsilon Σ|a|, with Σa = 0 and each a within its limits. The multipliers
that are free of their limits have a Cholesky factor, which is updated as they come and go. docs/drift-
bounds.md has more.
"""

from typing import NamedTuple

import numpy as np

from desktop_app.engine.dicom.jit import kernel

DAMPING = 1e-11
"""Added to the factor's diagonal. It shapes the steps, so that equal rows do no harm, and not the optimum."""
DUST = 1e-13
"""A multiplier this near a limit, as a share of the sum of them all, is at it."""


class Dual(NamedTuple):
    matrix: np.ndarray
    lows: np.ndarray
    highs: np.ndarray
    epsilon: float
    scale: float
    """The largest entry of the matrix."""
    tolerance: float


class State(NamedTuple):
    duals: np.ndarray
    residuals: np.ndarray
    """targets − K duals"""
    free: np.ndarray
    sides: np.ndarray
    """For each row that is free, the sign that its multiplier keeps."""
    factor: np.ndarray
    """Upper triangular, of the free rows' matrix plus a constant."""


@kernel
def _forward(factor: np.ndarray, count: int, vector: np.ndarray) -> None:
    for at in range(count):
        vector[at] = value = vector[at] / factor[at, at]
        row, rest = factor[at, at + 1 : count], vector[at + 1 : count]
        for place in range(len(rest)):
            rest[place] -= value * row[place]


@kernel
def _enter(dual: Dual, state: State, count: int, row: int, moved: int, column: np.ndarray) -> None:
    entries, own = np.empty(count), column if row == moved else dual.matrix[row]
    for at in range(count):
        entries[at] = dual.scale + (column[row] if state.free[at] == moved else own[state.free[at]])
    _forward(state.factor, count, entries)
    rest = own[row] + dual.scale
    for at in range(count):
        state.factor[at, count] = entries[at]
        rest -= entries[at] ** 2
    state.factor[count, count] = np.sqrt(max(rest, 0.0) + DAMPING * dual.scale)
    state.free[count] = row


@kernel
def _leave(state: State, count: int, place: int) -> None:
    factor = state.factor
    for at in range(count):
        row = factor[at, max(place, at - 1) : count]
        for column in range(len(row) - 1):
            row[column] = row[column + 1]
    for at in range(place, count - 1):
        state.free[at] = state.free[at + 1]
        upper, lower = factor[at, at : count - 1], factor[at + 1, at : count - 1]
        length = np.sqrt(upper[0] ** 2 + lower[0] ** 2)
        cosine, sine = upper[0] / length, lower[0] / length
        for column in range(len(upper)):
            first, second = upper[column], lower[column]
            upper[column], lower[column] = cosine * first + sine * second, cosine * second - sine * first


@kernel
def _direction(dual: Dual, state: State, count: int) -> np.ndarray:
    """The change, summing to 0, that gives every free row the same residual."""
    step, ones, first = np.empty(count), np.ones(count), state.free[0]
    level = state.residuals[first] - dual.epsilon * state.sides[first]
    for at in range(count):
        step[at] = state.residuals[state.free[at]] - dual.epsilon * state.sides[state.free[at]] - level
    _forward(state.factor, count, step)
    _forward(state.factor, count, ones)
    level, total = np.dot(step, ones) / np.dot(ones, ones), 0.0
    for at in range(count - 1, -1, -1):
        known = np.dot(state.factor[at, at + 1 : count], step[at + 1 : count]) if at + 1 < count else 0.0
        step[at] = (step[at] - level * ones[at] - known) / state.factor[at, at]
        total += step[at]
    for at in range(count):
        step[at] -= total / count
    return step


@kernel
def _advance(dual: Dual, state: State, count: int, moved: int, column: np.ndarray) -> int:
    """Step as far as the limits allow. Returns the place of the free row that stopped the step, or -1."""
    step, ends = _direction(dual, state, count), np.empty(count)
    share, stopper = 1.0, -1
    for at in range(count):
        row = state.free[at]
        outward = step[at] * state.sides[row] > 0
        ends[at] = (dual.highs[row] if step[at] > 0 else dual.lows[row]) if outward else 0.0
        if abs(ends[at] - state.duals[row]) < share * abs(step[at]):
            share, stopper = abs((ends[at] - state.duals[row]) / step[at]), at
    residuals = state.residuals
    for at in range(count):
        row, old = state.free[at], state.duals[state.free[at]]
        new = ends[at] if at == stopper else old + share * step[at]
        state.duals[row], change, kept = new, new - old, residuals[moved]
        own = column if row == moved else dual.matrix[row]
        for other in range(len(residuals)):
            residuals[other] -= change * own[other]
        residuals[moved] = kept - change * column[row]
    return stopper


@kernel
def _extremes(dual: Dual, state: State) -> tuple[int, float, int, float, bool]:
    """The row that gains most by rising and its pull, the same for falling, and whether the two agree."""
    riser, floor, faller, ceiling, total = -1, -np.inf, -1, np.inf, 0.0
    for value in state.duals:
        total += abs(value)
    dust = DUST * total
    for row in range(len(state.duals)):
        value, residual = state.duals[row], state.residuals[row]
        rising = residual - (dual.epsilon if value >= -dust else -dual.epsilon)
        falling = residual - (dual.epsilon if value > dust else -dual.epsilon)
        if rising > floor and value < dual.highs[row] - dust:
            riser, floor = row, rising
        if falling < ceiling and value > dual.lows[row] + dust:
            faller, ceiling = row, falling
    return riser, floor, faller, ceiling, floor - ceiling <= dual.tolerance + 1e-15 * total * dual.scale


@kernel
def optimise(
    dual: Dual, state: State, count: int, moved: int, column: np.ndarray, most_rounds: int
) -> tuple[int, float]:
    """Returns the number of free rows and the intercept, which is NaN until the optimum is reached.

    `column` takes the place of the matrix's row and column `moved`.
    """
    for _ in range(most_rounds):
        while count > 0:
            stopper = _advance(dual, state, count, moved, column)
            if stopper < 0:
                break
            _leave(state, count, stopper)
            count -= 1
        riser, floor, faller, ceiling, optimal = _extremes(dual, state)
        if optimal:
            return count, (floor + ceiling) / 2
        first = state.free[0]
        level = state.residuals[first] - dual.epsilon * state.sides[first] if count else ceiling
        rises = floor - level >= level - ceiling
        row = riser if rises else faller
        state.sides[row] = 1.0 if state.duals[row] > 0 or (rises and state.duals[row] == 0) else -1.0
        if _place(state, count, row) < 0:
            _enter(dual, state, count, row, moved, column)
            count += 1
    return count, np.nan


@kernel
def _place(state: State, count: int, row: int) -> int:
    for at in range(count):
        if state.free[at] == row:
            return at
    return -1


@kernel
def solve_worlds(
    dual: Dual,
    observed: State,
    count: int,
    state: State,
    rows: np.ndarray,
    columns: np.ndarray,
    residuals: np.ndarray,
    intercepts: np.ndarray,
) -> None:
    """Each world moves one row, giving it a column and a residual.

    The column is overwritten by the change of duals.
    """
    for world in range(len(rows)):
        moved, column = rows[world], columns[world]
        for row in range(len(column)):
            change = observed.duals[moved] * (column[row] - dual.matrix[moved, row])
            state.duals[row], state.residuals[row] = observed.duals[row], observed.residuals[row] - change
        state.residuals[moved] = residuals[world]
        _, floor, _, ceiling, optimal = _extremes(dual, state)
        intercepts[world] = (floor + ceiling) / 2
        if not optimal:
            for at in range(count):
                row = state.free[at] = observed.free[at]
                state.sides[row] = observed.sides[row]
                source, target = observed.factor[at, at:count], state.factor[at, at:count]
                for place in range(len(source)):
                    target[place] = source[place]
            place = _place(state, count, moved)
            if place >= 0:
                _leave(state, count, place)
                _enter(dual, state, count - 1, moved, moved, column)
            intercepts[world] = optimise(dual, state, count, moved, column, 100 * len(column))[1]
        for row in range(len(column)):
            column[row] = state.duals[row] - observed.duals[row]
