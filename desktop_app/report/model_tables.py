"""A model in tables and sentences, for the window and the report alike. A table's first row is its header."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple

import numpy as np

from desktop_app.engine.cohort.flow import Step
from desktop_app.engine.cohort.sample_size import Need, most_needed
from desktop_app.engine.learning import curves
from desktop_app.engine.learning.held_out import Estimate
from desktop_app.engine.learning.validation import Rival
from desktop_app.engine.spelling import counted, percent
from desktop_app.engine.study.model import Model
from desktop_app.engine.workflows.explanation import coefficients, lkb_parameters, odds_ratios
from desktop_app.report.spreadsheet import Cell

Rows = list[Sequence[Cell]]
MEASURES = {
    "auc": "AUC",
    "average_precision": "Average precision",
    "brier": "Brier score",
    "calibration_slope": "Calibration slope",
    "calibration_intercept": "Calibration intercept",
    "mean_risk": "Mean risk",
    "observed_rate": "Observed rate",
    "accuracy": "Accuracy",
    "common_class_accuracy": "Accuracy of always the common class",
    "precision": "Precision (PPV)",
    "recall": "Recall (sensitivity)",
    "specificity": "Specificity",
    "f1": "F1",
    "r2": "R²",
    "rmse": "Root mean squared error",
    "mae": "Mean absolute error",
    "bias": "Mean error",
}
LEARNING_CURVE = {
    "unknown": "There are too few patients for a learning curve.",
    "overfitting": "Overfitting: the model does clearly better on its own patients than on others. "
    "More patients, fewer predictors or a simpler learner would help.",
    "rising": "Still rising: more patients would probably improve the model.",
    "underfitting": "Underfitting: the model does poorly even on its own patients. "
    "More patients will not help much. Better predictors or a more flexible learner might.",
    "settled": "Settled: there is little overfitting, and more patients of this kind would add little.",
}


def main_measure(model: Model) -> str:
    return MEASURES[next(iter(model.validation.estimates))]


def estimate_rows(estimates: Mapping[str, Estimate], named: str = "Measure", value: str = "Value") -> Rows:
    rows = [
        (MEASURES[name] if named == "Measure" else name, *astuple(each)) for name, each in estimates.items()
    ]
    return [(named, value, "95% low", "95% high"), *rows]


def validation_rows(model: Model, label: int) -> Rows:
    """This label's measures, and those that only the classes together have."""
    own = model.validation.by_label[label]
    return estimate_rows(
        own | {name: each for name, each in model.validation.estimates.items() if name not in own}
    )


def flow_rows(steps: Sequence[Step]) -> Rows:
    return [("Step", "Left out", "Remaining"), *((s.reason, s.left_out or None, s.remaining) for s in steps)]


def flow_words(steps: Sequence[Step]) -> str:
    left_out = "".join(f"\n{step.reason}: {step.left_out:,} left out." for step in steps[1:])
    return f"{steps[-1].remaining:,} of the table's {counted(steps[0].remaining, 'row')} are used.{left_out}"


def confusion_rows(counts: np.ndarray) -> Rows:
    """Counts are means over the repeats, and carry any censoring weights."""
    (cleared, alarms), (missed, caught) = counts.round().astype(int).tolist()
    return [
        ("Patients", "At or above", "Below"),
        ("With the event", caught, missed),
        ("Without it", alarms, cleared),
    ]


def class_rows(model: Model) -> Rows:
    labels, counts = (
        model.cohort.labels,
        curves.class_confusion(model.validation.held_out).round().astype(int),
    )
    rows = [(name, *row) for name, row in zip(labels, counts.tolist(), strict=True)]
    return [("True class", *(f"Called {name}" for name in labels)), *rows]


def subgroup_rows(model: Model) -> Rows:
    form, main = ".3g" if model.cohort.continuous else ".1%", next(iter(model.validation.estimates))
    rows: Rows = [
        ("Subgroup", "Rows", f"{main_measure(model)} (95% interval)", "Predicted", "Observed (95% interval)")
    ]
    for group in model.validation.subgroups:
        found, name = group.estimates, f"{group.column}: {group.level}"
        means = (
            (f"{found['predicted'].value:{form}}", f"{found['observed']:{form}}")
            if len(found) > 1
            else ("", "")
        )
        rows.append((name, group.rows, f"{found[main]:.2f}" if found else "Too few to tell", *means))
    return rows


def rival_rows(model: Model, rivals: Sequence[Rival], named: str) -> Rows:
    rows: Rows = [(named, f"{main_measure(model)} (95% interval)", "Against this model", "Reading")]
    for rival in rivals:
        gap = rival.difference
        reading = "Better" if gap.low > 0 else "Worse" if gap.high < 0 else "No clear difference"
        rows.append((rival.name, f"{rival.estimate:.3f}", f"{gap:+.3f}", reading))
    return rows


def effect_rows(model: Model, label: int) -> Rows:
    """Odds ratios, slopes or LKB parameters. There is only a header for other learners."""
    if parameters := lkb_parameters(model, label):
        return estimate_rows(parameters, "Parameter")
    if model.cohort.continuous:
        return estimate_rows(coefficients(model, label), "Term, per unit", "Effect")
    return estimate_rows(odds_ratios(model, label), "Term, per unit", "Odds ratio")


def chosen_rows(model: Model) -> Rows:
    shares = [(name, percent(share, 0)) for name, share in model.insight.chosen.items()]
    return [("Predictor", "Folds that kept it"), *shares]


def characteristic_rows(model: Model, most: int) -> Rows:
    """Medians with quartiles, and counts: overall, and for a binary outcome by outcome."""
    cohort, groups = model.cohort, {"All": np.ones(len(model.cohort), bool)}
    if cohort.task == "binary":
        groups |= {"With the event": cohort.outcomes == 1, "Without it": cohort.outcomes == 0}
    rows: Rows = [
        ("Predictor", *(f"{name} ({members.sum():,})" for name, members in groups.items()), "Missing")
    ]
    for predictor, values in zip(cohort.predictors[:most], cohort.values.T, strict=False):
        known = [values[members & ~np.isnan(values)] for members in groups.values()]
        missing = int(np.isnan(values).sum())
        if not predictor.choices():
            middles = [np.percentile(own, [50, 25, 75]) if len(own) else () for own in known]
            texts = ["{} ({} to {})".format(*map(predictor.show, own)) if len(own) else "" for own in middles]
            rows.append((predictor.name, *texts, missing))
            continue
        for level in np.unique(known[0]).tolist():
            texts = [
                f"{(own == level).sum():,} ({(own == level).sum() / max(len(own), 1):.0%})" for own in known
            ]
            rows.append((f"{predictor.name}: {predictor.show(level)}", *texts, missing))
    return rows


def need_rows(found: Sequence[Need], patients: int) -> Rows:
    rows = [(n.source, n.aim, n.patients, "✔ Met" if patients >= n.patients else "▲ Not met") for n in found]
    return [("Guide", "Aim", "Patients needed", "This cohort"), *rows]


def need_words(found: Sequence[Need], patients: int) -> str:
    return (
        f"Riley's criteria ask for {counted(most_needed(found, 'Riley'), 'patient')}, and the PAC bound for "
        f"{most_needed(found, 'PAC'):,}. The cohort has {patients:,}."
    )
