"""The parts of training that concern drift."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from desktop_app.engine.drift.check import DriftCheck
from desktop_app.engine.drift.checking import check_drift_test
from desktop_app.engine.drift.sigma import Box
from desktop_app.engine.findings import Finding
from desktop_app.engine.learning.validation import Trial
from desktop_app.engine.progress import Progress
from desktop_app.engine.study.model import Model
from desktop_app.engine.workflows.case_values import CaseSource
from desktop_app.engine.workflows.sigma_sources import choose_sigmas
from desktop_app.engine.workflows.training_table import TrainingTable


def with_drift(
    model: Model,
    prepared: TrainingTable,
    source: CaseSource | None,
    trials: Sequence[Trial],
    progress: Progress,
) -> tuple[Model, list[Finding]]:
    """The model with each predictor's σ, and with its drift test validated. The findings name no patient."""
    kept = model.cohort.predictors
    sigmas, findings = choose_sigmas(model.recipe, kept, prepared, source, progress.part(0, 0.5))
    # A fold may select predictors that the model did not.
    box = model.box_of(list(sigmas), list(sigmas.values()))
    tested = np.cumsum([len(trial.unseen) for trial in trials])
    once = trials[: int(np.searchsorted(tested, len(model.validation.held_out.testing))) + 1]
    checks = drift_checks(model, once, box, progress.part(0.5, 1))
    return replace(model, sigmas=tuple(sigmas[each.name] for each in kept), drift_checks=checks), findings


def drift_checks(
    model: Model, trials: Sequence[Trial], box: Box, progress: Progress
) -> tuple[DriftCheck | None, ...]:
    if model.cohort.continuous and model.threshold() is None:
        return (None,)
    labels = len(model.fits) if model.cohort.task == "multi-label" else 1
    harmful = model.recipe.outcome.harmful
    return tuple(
        check_drift_test(
            trials, box, at, model.threshold(at), harmful, progress.part(at / labels, (at + 1) / labels)
        )
        for at in range(labels)
    )
