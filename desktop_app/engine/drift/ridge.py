"""The record worlds of ridge regression: bounded by record, then by world, then solved."""

from functools import cached_property

import numpy as np

from desktop_app.engine.drift.refitting import Refitter
from desktop_app.engine.drift.ridge_bounds import Loss, Whitened, certify
from desktop_app.engine.drift.worlds import Block, Places
from desktop_app.engine.learning.learners.linear import Logistic
from desktop_app.engine.learning.scorers import Floats, LinearScorer
from desktop_app.engine.progress import SILENT, Progress

BUDGET = 5e9
"""Of worlds × rows, for one patient's count."""
MOST_PASSES = 80
"""The weakest contraction has then gained twelve digits."""
REFIT_EFFORT = 150
"""Of refitting a world, against bounding one."""
SOLVED = 1e-12
"""A gradient this short is at the optimum."""
ROUNDING = 1e-10
CACHED_NUMBERS = 2**15


class RidgeRefitter(Refitter):
    sample = 1024
    block = 4096
    previews = (1024,)

    def prepare(self, progress: Progress) -> None:
        learner, scorer, examples = self.fit.learner, self.fit.scorer, self.examples
        assert isinstance(learner, Logistic) and isinstance(scorer, LinearScorer) and learner.C
        loss, weights = Loss(examples.continuous), examples.weights
        self._observed = np.append(scorer.coefficients, scorer.intercepts)
        design = np.column_stack([examples.features, np.ones(len(weights))])
        penalties = np.append(np.full(design.shape[1] - 1, 1 / learner.C), 0)
        scores = design @ self._observed
        residuals = loss.mean(scores) - examples.outcomes
        hessian = (design.T * (weights * loss.curvature(scores))) @ design + np.diag(penalties)
        spectrum, axes = np.linalg.eigh(hessian)
        # A Hessian that is singular to the arithmetic proves nothing, and every world is then refitted.
        sound = spectrum[0] > 1e-9 * spectrum[-1]
        self._sound = sound
        self._basis = basis = axes / np.sqrt(spectrum) if sound else axes
        self._problem = Whitened(
            loss,
            design @ basis,
            weights,
            scores,
            residuals,
            (basis.T * penalties) @ basis,
            ((weights * residuals) @ design + penalties * self._observed) @ basis,
            self.steps @ basis[:-1],
            self.steps @ self._observed[:-1],
        )
        proved = certify(self._problem, progress)
        self._gradients = proved.gradients[: self.rows]
        self._contracts = sound & ~np.isnan(proved.contractions[: self.rows])
        with np.errstate(divide="ignore"):
            tight, loose = proved.contractions / (1 - proved.contractions), 1 / (sound * proved.convexities)
        self._errors = np.where(self._contracts, tight[: self.rows], loose[: self.rows])
        """Per unit of gradient: the optimum's distance from the step down it, or else from the fit."""

    def _patients(self, features: Floats) -> tuple[Floats, Floats]:
        """Their observed scores as a column, and their whitened rows."""
        return self.fit.scorer.score(features), features @ self._basis[:-1] + self._basis[-1]

    def bounds(self, features: Floats) -> tuple[Floats, Floats]:
        problem, rows = self._problem, slice(self.rows)
        observed, patients = self._patients(features)
        along, reach = patients @ problem.design[rows].T, np.abs(patients @ problem.steps.T).sum(axis=1)
        ends = [
            problem.weights[rows]
            * (side * np.outer(reach, problem.residuals[rows] + change) - change * along)
            for change in problem.residual_changes()[:, rows]
            for side in (-1, 1)
        ]
        left = (patients @ problem.gradient)[:, None]
        margins = self._margins(observed, patients, self._errors * (self._gradients + 1e-300))
        return (
            observed + self._contracts * (np.minimum.reduce(ends) - left) - margins,
            observed + self._contracts * (np.maximum.reduce(ends) - left) + margins,
        )

    def _margins(self, observed: Floats, patients: Floats, distances: Floats) -> Floats:
        return np.outer(np.linalg.norm(patients, axis=1), distances) + ROUNDING * (1 + np.abs(observed))

    def costs(self) -> Floats:
        return self._efforts * (len(self.examples.weights) + 100) / BUDGET

    @cached_property
    def _efforts(self) -> Floats:
        """Where no contraction is proved, the record's two worst corners show whether the steps converge."""
        efforts, loose = np.ones(self.rows), np.flatnonzero(~self._contracts)
        corner = np.where(self._problem.score_steps < 0, -1.0, 1.0)
        block = Block(loose.repeat(2), np.tile([corner, -corner], (len(loose), 1)))
        stubborn = ~self._descend(block, MOST_PASSES, SILENT)[2].reshape(-1, 2).all(axis=1)
        efforts[loose] = np.where(stubborn, REFIT_EFFORT, np.where(np.isinf(self._errors[loose]), 20, 4))
        return efforts

    def slopes(self, features: Floats) -> Floats:
        problem, patient = self._problem, self._patients(features[None])[1][0]
        bends = problem.loss.curvature(problem.scores) * (problem.design @ patient)
        pulls = np.outer(bends, problem.score_steps) + np.outer(problem.residuals, problem.steps @ patient)
        return -(problem.weights[:, None] * pulls)[: self.rows]

    def enclose(
        self, block: Block, chosen: Places, features: Floats, passes: int | None, progress: Progress
    ) -> tuple[Floats, Floats]:
        block = block.only(chosen)
        if passes is None:
            scores = self.solve(block, progress).score(features)
            return scores, scores
        observed, patients = self._patients(features)
        changes, distances, _ = self._descend(block, passes, progress)
        scores, margins = observed + patients @ changes.T, self._margins(observed, patients, distances)
        return scores - margins, scores + margins

    def solve(self, block: Block, progress: Progress) -> LinearScorer:
        changes, _, converged = self._descend(block, MOST_PASSES, progress)
        solved = self._observed + changes @ self._basis.T
        if (loose := ~(converged | self._contracts[block.rows])).any():
            refitted = self.refit(block.only(loose), progress)
            assert isinstance(refitted, LinearScorer)
            solved[loose] = np.vstack([refitted.coefficients, refitted.intercepts]).T
        return LinearScorer(solved[:, :-1].T, solved[:, -1])

    def _descend(self, block: Block, passes: int, progress: Progress) -> tuple[Floats, Floats, np.ndarray]:
        """Each world's change of fit, a bound on its distance from the optimum, and whether it is there.

        The first step needs no pass, since only the moved record's term of the gradient has changed.
        """
        problem, rows = self._problem, block.rows
        own, moves, weights = problem.design[rows], block.corners @ problem.steps, problem.weights[rows]
        scores, shifts = problem.scores[rows], block.corners @ problem.score_steps
        outcomes, moved = self.examples.outcomes[rows], own + moves

        def moved_term(at: Places | slice, changes: Floats | None) -> Floats:
            before, after = scores[at], scores[at] + shifts[at]
            if changes is not None:
                before, after = before + np.vecdot(own[at], changes), after + np.vecdot(moved[at], changes)
            old, new = (weights[at] * (problem.loss.mean(each) - outcomes[at]) for each in (before, after))
            return new[:, None] * moved[at] - old[:, None] * own[at]

        gradients = problem.gradient + moved_term(slice(None), None)
        changes = -gradients * self._contracts[rows, None]
        distances = self._errors[rows] * (np.sqrt(np.vecdot(gradients, gradients)) + 1e-300)
        going, converged = np.arange(len(rows) * self._sound), np.zeros(len(rows), bool)
        for _ in range(passes):
            progress.check()
            gradients = self._cohort_gradients(changes[going]) + moved_term(going, changes[going])
            lengths, records = np.sqrt(np.vecdot(gradients, gradients)) + 1e-300, rows[going]
            errors = self._errors[records]
            # Without a contraction, the convexity is known only as far out as the optimum can lie.
            near = np.linalg.norm(changes[going], axis=1) <= errors * self._gradients[records]
            distances[going] = lengths * np.where(
                self._contracts[records], errors, np.where(near, errors + 1, np.inf)
            )
            changes[going] -= gradients
            converged[going] = np.minimum(distances[going], lengths) <= SOLVED
            if not len(going := going[~converged[going]]):
                break
        return changes, distances, converged

    def _cohort_gradients(self, changes: Floats) -> Floats:
        """The observed cohort's gradient after each change of fit, in pieces that fit the cache."""
        problem = self._problem
        gradients, means = problem.gradient + changes @ problem.penalty, problem.loss.mean(problem.scores)
        weighted, piece = problem.design * problem.weights[:, None], max(CACHED_NUMBERS // len(means), 16)
        for start in range(0, len(changes), piece):
            scores = changes[start : start + piece] @ problem.design.T + problem.scores
            gradients[start : start + piece] += (problem.loss.mean(scores) - means) @ weighted
        return gradients
