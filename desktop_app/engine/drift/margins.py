"""The record worlds of a support vector machine whose kernel is positive semidefinite.

A world in which the observed solution is still optimal is screened out. The rest are solved from that
solution.
"""

from dataclasses import dataclass

import numpy as np

from desktop_app.engine.drift.active_set import Dual, State, optimise, solve_worlds
from desktop_app.engine.drift.refitting import Refitter
from desktop_app.engine.drift.worlds import Block, Places
from desktop_app.engine.learning.learners.svm import Svm
from desktop_app.engine.learning.scorers import Floats
from desktop_app.engine.progress import Progress

BUDGET = 3e10
"""Of worlds × rows × free rows, for one count."""
BLOCK_WORK = 3e7
ROUNDS_BETWEEN_CHECKS = 50


@dataclass(frozen=True, eq=False)
class Changes:
    """The worlds of a block, as changes to the observed solution."""

    machine: "MarginRefitter"
    size: int
    changed: Places
    """The worlds that were not screened out. The other arrays are of these."""
    rows: Places
    moved: Floats
    touched: Places
    """The rows whose multiplier changed in any of them."""
    changes: Floats
    """(touched, worlds)"""
    own: Floats
    """The moved row's multiplier."""
    intercepts: Floats

    def score(self, features: Floats) -> Floats:
        machine = self.machine
        near = machine.kernel.matrix(features, machine.examples.features)
        scores = np.repeat(machine.fit.scorer.score(features), self.size, axis=1)
        scores[:, self.changed] = (
            (near @ machine.observed.duals)[:, None]
            + near[:, self.touched] @ self.changes
            + (machine.kernel.matrix(features, self.moved) - near[:, self.rows]) * self.own
            + self.intercepts
        )
        return scores


def _blank(rows: int) -> State:
    return State(
        np.zeros(rows), np.zeros(rows), np.zeros(rows, np.intp), np.zeros(rows), np.empty((rows, rows))
    )


class MarginRefitter(Refitter):
    sample = 1024
    previews = (0, 1024)

    def prepare(self, progress: Progress) -> None:
        learner, examples = self.fit.learner, self.examples
        assert isinstance(learner, Svm) and learner.C
        self.kernel, limits = learner.kernel_function(), learner.C * examples.weights
        self._targets = targets = examples.outcomes if examples.continuous else 2.0 * examples.outcomes - 1
        matrix = self.kernel.matrix(examples.features, examples.features)
        self._dual = dual = Dual(
            matrix,
            -limits * (examples.continuous | (targets < 0)),
            limits * (examples.continuous | (targets > 0)),
            float(learner.epsilon or 0) * examples.continuous,
            float(matrix.diagonal().max()) or 1.0,
            1e-9 * examples.spread + 1e-14 * float(np.abs(targets).max()),
        )
        self.observed, self._free = _blank(len(targets)), 0
        for _ in range(10 * len(targets)):
            progress.check()
            self.observed.residuals[:] = targets - matrix @ self.observed.duals
            self._free, self._intercept = optimise(
                dual, self.observed, self._free, 0, matrix[0], ROUNDS_BETWEEN_CHECKS
            )
            if not np.isnan(self._intercept):
                break
        self._work = len(targets) * (self._free + 20)
        self.block = 2 ** int(np.clip(np.log2(BLOCK_WORK / self._work), 2, 10))

    def costs(self) -> Floats:
        return np.full(self.rows, self._work / BUDGET)

    def _diagonal(self, rows: Floats) -> Floats:
        pieces = np.array_split(rows, 1 + len(rows) // 64)
        return np.concatenate([self.kernel.matrix(piece, piece).diagonal() for piece in pieces])

    def solve(self, block: Block, progress: Progress) -> Changes:
        progress.check()
        features, duals, worlds = self.examples.features, self.observed.duals, np.arange(len(block))
        moved = features[block.rows] + block.corners @ self.steps
        columns = self.kernel.matrix(moved, features)
        columns[worlds, block.rows] = self._diagonal(moved)
        residuals, intercepts = self._targets[block.rows] - columns @ duals, np.empty(len(block))
        solve_worlds(
            self._dual,
            self.observed,
            self._free,
            _blank(len(duals)),
            block.rows,
            columns,
            residuals,
            intercepts,
        )
        if np.isnan(intercepts + self._intercept).any():
            raise ArithmeticError("the support vector machine did not converge")
        own = duals[block.rows] + columns[worlds, block.rows]
        stirred = columns.any(axis=1) | (np.abs(intercepts - self._intercept) > self._dual.tolerance)
        changed, touched = np.flatnonzero(stirred | (own != 0)), np.flatnonzero(columns.any(axis=0))
        return Changes(
            self,
            len(block),
            changed,
            block.rows[changed],
            moved[changed],
            touched,
            columns[np.ix_(changed, touched)].T,
            own[changed],
            intercepts[changed],
        )
