"""The slow part of showing a model: what its charts draw. It is worked out in a job."""

from dataclasses import dataclass

from desktop_app.engine.learning import curves
from desktop_app.engine.learning.scorers import Floats
from desktop_app.engine.progress import SILENT, Progress
from desktop_app.engine.study.model import Model
from desktop_app.engine.workflows.explanation import partial_dependence

MOST_DEPENDENCES = 12


@dataclass(frozen=True, eq=False)
class Figures:
    model: Model
    label: int
    curves: dict[str, Floats]
    """Empty for a continuous outcome."""
    dependence: dict[int, tuple[Floats, Floats]]
    """By the predictor's place, the most important first."""


def model_figures(model: Model, label: int = 0, progress: Progress = SILENT) -> Figures:
    drawn = {
        "roc": curves.roc_curve,
        "precision": curves.precision_recall_curve,
        "calibration": curves.calibration_groups,
        "decision": curves.decision_curve,
    }
    wanted = [] if model.cohort.continuous else list(drawn)
    places = {predictor.name: place for place, predictor in enumerate(model.cohort.predictors)}
    leading = [places[name] for name in model.insight.importance if name in places][:MOST_DEPENDENCES]
    return Figures(
        model,
        label,
        {
            name: drawn[name](model.validation.held_out, label)
            for name in progress.part(0, 0.5).over(wanted, "")
        },
        {place: partial_dependence(model, place, label) for place in progress.part(0.5, 1).over(leading, "")},
    )


def every_labels_figures(model: Model, progress: Progress = SILENT) -> list[Figures]:
    return [
        model_figures(model, label) for label in progress.over(range(len(model.cohort.labels)), "drawing")
    ]
