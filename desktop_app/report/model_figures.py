"""The slow part of showing a model: what its charts draw. It is worked out in a job."""

from dataclasses import dataclass

from desktop_app.engine.learning import curves
from desktop_app.engine.learning.scorers import Floats
from desktop_app.engine.progress import SILENT, Progress
from desktop_app.engine.study.model import Model
from desktop_app.engine.workflows.explanation import partial_dependence, reliance
from desktop_app.plots.surface import WallChart

MOST_DEPENDENCES = 12


@dataclass(frozen=True, eq=False)
class Figures:
    model: Model
    label: int
    curves: dict[str, Floats]
    """Empty for a continuous outcome."""
    dependence: dict[int, tuple[Floats, Floats]]
    """By the predictor's place, the most important first."""
    reliance: dict[str, Floats]
    """By the name of each map."""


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
        reliance(model, label),
    )


def every_labels_figures(model: Model, progress: Progress = SILENT) -> list[Figures]:
    return [
        model_figures(model, label) for label in progress.over(range(len(model.cohort.labels)), "drawing")
    ]


RELIANCE = (
    "Which part of the wall the model relies on: "
    "the mean change in its result when one patch has one SD more dose."
)


def draw_reliance(chart: WallChart, figures: Figures, name: str) -> WallChart:
    points = not figures.model.cohort.continuous
    unit = "Points of risk" if points else "Change"
    return chart.draw(figures.reliance[name] * (100 if points else 1), unit, signed=True, title=name)
