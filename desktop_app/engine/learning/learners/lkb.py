"""The Lyman-Kutcher-Burman dose-response, fitted by maximum likelihood.

NTCP = Φ((gEUD − TD50) / (m TD50)), where gEUD = (Σ v D^(1/n))^n over one structure's `Dx%[Gy]` predictors.
"""

from dataclasses import replace
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from desktop_app.engine.dosimetry.metrics import Kind, split_predictor
from desktop_app.engine.errors import InputError
from desktop_app.engine.learning.learners.base import BaseLearner, Effort, Examples
from desktop_app.engine.learning.scorers import Floats, LkbScorer, Scorer
from desktop_app.engine.spelling import key

VOLUME_EFFECTS = (0.02, 2.0)
FLATTEST_PER_GY = 1e-6


def volume_shares(names: list[str]) -> Floats:
    """The share of the structure that each dose stands for: halfway to the neighbouring levels."""
    parts = [part for name in names if (part := split_predictor(name))]
    metrics = [metric for _, metric in parts]
    alike = len(parts) == len(names) and len({(key(name), m.unit == "Gy", m.basis) for name, m in parts}) == 1
    if alike and metrics[0].unit == "Gy":
        if len(metrics) == 1 and metrics[0].kind in (Kind.MEAN, Kind.GEUD, Kind.D, Kind.MAX):
            return np.ones(1)
        if all((metric.kind, metric.level_unit) == (Kind.D, "%") for metric in metrics):
            levels = np.array([metric.level for metric in metrics]) / 100
            ranked = np.sort(levels)
            return np.diff([0, *(ranked[1:] + ranked[:-1]) / 2, 1])[levels.argsort().argsort()]
    raise InputError(
        "LKB",
        "Its predictors must be the whole DVH of one structure, as Dx%[Gy] metrics, or one dose in Gy.",
        "Add the whole DVH, as in 'Rectum DVH', and leave out the other predictors.",
    )


class Lkb(BaseLearner):
    kind: Literal["lkb"] = "lkb"
    n: Annotated[float, Field(ge=0.01, le=10)] | None = None
    """The volume effect. It is fitted with the rest if it is left out."""
    title: ClassVar[str] = "LKB dose-response"
    gives_log_odds: ClassVar[bool] = True

    def grid(self, examples: Examples) -> dict[str, list[Any]]:
        return {}

    def fit(
        self, examples: Examples, start: Scorer | None = None, effort: Effort = Effort.PRECISE
    ) -> LkbScorer:
        from scipy.optimize import minimize_scalar

        names, means, scales = zip(*examples.origins, strict=True)
        shape = LkbScorer(volume_shares(list(names)), np.array(means), np.array(scales), *np.ones((3, 1)))

        def fitted(log_n: float) -> tuple[float, LkbScorer]:
            scorer = replace(shape, n=np.exp([log_n]))
            loss, slope, intercept = _probit(scorer.geud_gy(examples.features)[:, 0], examples)
            return loss, replace(scorer, slopes=np.array([slope]), intercepts=np.array([intercept]))

        if self.n or len(names) == 1:
            return fitted(np.log(self.n or 1))[1]
        best = minimize_scalar(
            lambda at: fitted(at)[0], bounds=np.log(VOLUME_EFFECTS), options={"xatol": 1e-3}
        )
        return fitted(best.x)[1]


def _probit(dose_gy: Floats, examples: Examples) -> tuple[float, float, float]:
    """The loss, slope and intercept of a probit line that does not fall with dose, by Newton's method."""
    from scipy.special import log_ndtr, ndtri

    signs, weights, centre = 2 * examples.outcomes - 1, examples.weights, dose_gy.mean()
    design = np.column_stack([dose_gy - centre, np.ones(len(signs))]) * signs[:, None]
    flat = np.array([FLATTEST_PER_GY, ndtri(np.average(examples.outcomes, weights=weights))])
    beta, ridge = (
        flat,
        np.diag([1.0, 1e-9]),
    )  # The ridge keeps a cohort that one dose parts from a vertical line.
    for _ in range(50):
        margins = design @ beta
        hazards = np.exp(-(margins**2) / 2 - log_ndtr(margins)) / np.sqrt(2 * np.pi)
        hessian = (design.T * (weights * hazards * (hazards + margins))) @ design + ridge
        step = np.linalg.solve(hessian, design.T @ (weights * hazards) - ridge @ beta)
        beta = beta + step
        if np.abs(step).max() < 1e-8:
            break
    beta = beta if beta[0] > FLATTEST_PER_GY else flat
    return float(-weights @ log_ndtr(design @ beta)), float(beta[0]), float(beta[1] - beta[0] * centre)
