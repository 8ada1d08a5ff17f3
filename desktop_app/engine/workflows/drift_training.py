"""The parts of training that concern drift."""

from collections.abc import Sequence
from dataclasses import replace

from desktop_app.engine.drift.sigma import choose_sigmas
from desktop_app.engine.findings import Finding
from desktop_app.engine.learning.validation import Trial
from desktop_app.engine.progress import Progress
from desktop_app.engine.study.model import Model
from desktop_app.engine.workflows.case_values import CaseSource
from desktop_app.engine.workflows.training_table import TrainingTable


def with_drift(
    model: Model,
    prepared: TrainingTable,
    source: CaseSource | None,
    trials: Sequence[Trial],
    progress: Progress,
) -> tuple[Model, list[Finding]]:
    """The model with each predictor's σ. The findings name no patient."""
    sigmas, findings = choose_sigmas(model.cohort.predictors, model.recipe.sigma)
    return replace(model, sigmas=sigmas), findings
