"""Results as the JSON documents and rows that the commands print."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from desktop_app.engine.learning.held_out import Estimate
from desktop_app.engine.study.model import Model
from desktop_app.engine.workflows.explanation import coefficients, lkb_parameters
from desktop_app.engine.workflows.train import Training
from desktop_app.report.model_tables import estimate_rows
from desktop_app.report.spreadsheet import Cell


def _plain(estimates: Mapping[str, Estimate]) -> dict[str, dict[str, float]]:
    return {name: asdict(estimate) for name, estimate in estimates.items()}


def _counts(model: Model) -> dict[str, int | None]:
    """Of everyone who was trained on, or in a split tested on."""
    cohorts = [model.cohort, *[model.validation.held_out.testing] * (model.recipe.validation.kind == "split")]
    return {
        "patients": sum(cohort.patient_count for cohort in cohorts),
        "rows": sum(map(len, cohorts)),
        "events": sum(cohort.events for cohort in cohorts) if model.cohort.task == "binary" else None,
    }


def training_document(training: Training) -> dict[str, Any]:
    model = training.model
    validation, sigmas = model.validation, zip(model.cohort.predictors, model.sigmas, strict=True)
    labels = [
        {
            "label": name,
            "events": None if head.continuous else head.events,
            "threshold": model.threshold(label),
            "learner": model.fits[label].learner.model_dump(exclude_none=True),
            "validation": _plain(validation.by_label[label]),
            "coefficients": _plain(coefficients(model, label) or lkb_parameters(model, label)),
        }
        for label, (name, head) in enumerate(zip(model.cohort.labels, model.cohort.heads(), strict=True))
    ]
    return {
        **_counts(model),
        "outcome": model.cohort.task,
        "predictors": [predictor.name for predictor in model.cohort.predictors],
        "validation": {
            "method": validation.method,
            **_plain(validation.estimates),
            "subgroups": validation.subgroups,
            "learners": validation.learners,
            "predictor_sets": validation.predictor_sets,
        },
        "labels": labels,
        "chosen": model.insight.chosen,
        "importance": model.insight.importance,
        "sigma": {predictor.name: sigma for predictor, sigma in sigmas},
        "drift_test": model.drift_checks,
        "flow": model.flow,
        "synthetic": model.synthetic,
        "findings": training.findings,
    }


def training_rows(model: Model) -> list[Sequence[Cell]]:
    counts = [(name.capitalize(), count, None, None) for name, count in _counts(model).items() if count]
    return [*estimate_rows(model.validation.estimates), *counts]
