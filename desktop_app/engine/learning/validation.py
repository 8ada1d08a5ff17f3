"""Testing a method on patients whom it has not seen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from desktop_app.engine.cohort.cohort import Cohort
from desktop_app.engine.cohort.labels import FEWEST_PER_CLASS
from desktop_app.engine.errors import InputError
from desktop_app.engine.findings import Finding, warning
from desktop_app.engine.learning import measures
from desktop_app.engine.learning.fitting import Fit, Method, fit_each, risks_of
from desktop_app.engine.learning.held_out import Estimate, HeldOut
from desktop_app.engine.learning.learners.base import Effort
from desktop_app.engine.learning.schemes import Design, Fold
from desktop_app.engine.learning.scorers import Floats
from desktop_app.engine.progress import SILENT, Progress
from desktop_app.engine.threads import map_threads

SHARED_TRAINING = 1.15
"""Folds share their training patients, which makes a cross-validated AUC vary more than a bootstrap of fixed
predictions shows. Its interval is widened by this, which in simulation covers 95% or a little more."""
OUT_OF_BAG_REPEATS = 3
MOST_OPTIMISM_LEFT = 0.05
SHARES = (
    "auc",
    "average_precision",
    "brier",
    "mean_risk",
    "observed_rate",
    "accuracy",
    "common_class_accuracy",
)


@dataclass(frozen=True)
class Subgroup:
    column: str
    level: str
    rows: int
    estimates: dict[str, Estimate]
    """Empty where there are too few patients."""


@dataclass(frozen=True)
class Rival:
    """Another learner, or a subset of the predictors, on the same folds."""

    name: str
    estimate: Estimate
    difference: Estimate
    """Its main measure less the model's, paired by patient."""


@dataclass(frozen=True, eq=False)
class Validation:
    method: str
    held_out: HeldOut
    estimates: dict[str, Estimate]
    """Averaged over the labels. The first is the main measure: `auc`, or `r2` for a continuous outcome."""
    by_label: tuple[dict[str, Estimate], ...]
    subgroups: tuple[Subgroup, ...] = ()
    learners: tuple[Rival, ...] = ()
    predictor_sets: tuple[Rival, ...] = ()

    @property
    def main(self) -> Estimate:
        return next(iter(self.estimates.values()))

    def informative(self, label: int = 0) -> bool:
        """Whether it did better than chance."""
        own = self.estimates if self.held_out.testing.task == "multi-class" else self.by_label[label]
        return own["auc"].low > 0.5 if "auc" in own else own["r2"].low > 0


@dataclass(frozen=True, eq=False)
class Trial:
    """One fold's model, with the patients on both sides of it."""

    training: Cohort
    unseen: Cohort
    fits: tuple[Fit, ...]


def validate(
    plan: Design,
    method: Method,
    final: Sequence[Fit],
    subgroups: Mapping[str, np.ndarray] | None = None,
    predictor_sets: Mapping[str, Sequence[int]] | None = None,
    progress: Progress = SILENT,
) -> tuple[Validation, list[Trial], list[Finding]]:
    """`subgroups` gives each tested row's level by column. `final` is the model that will be kept."""
    sets = predictor_sets or {}
    share = 1 / (1 + len(sets))
    trials, (predicted, *by_learner) = _run(plan, method, progress.part(0, share))
    held = _held_out(plan, predicted)
    widening = SHARED_TRAINING if len(plan.folds) > 1 else 1.0
    estimates, by_label = summarise(held, widening)
    words, findings = plan.words, []
    if plan.counts is not None:
        corrected = _correct_optimism(plan, final, predicted, by_label)
        main = next(iter(estimates))
        if np.mean([each[main].value for each in corrected]) - estimates[main].value > MOST_OPTIMISM_LEFT:
            words = "the patients left out of each bootstrap sample"
            cause = (
                "The model fits its own patients so closely that the optimism correction would flatter it."
            )
            findings.append(warning("Validation", cause, f"The figures are those of {words}."))
        else:
            by_label = corrected
            for name in by_label[0]:
                estimates[name] = estimates[name].moved_to(
                    np.mean([each[name].value for each in by_label]).item()
                )

    def rival(name: str, predictions: list[Floats]) -> Rival:
        own = _held_out(plan, predictions).discrimination()
        return Rival(name, Estimate.of(own, widening), Estimate.of(own - held.discrimination(), widening))

    names = [learner.describe(plan.testing.continuous) for learner in method.learners]
    # A test set is scored once, and by the chosen learner alone.
    compared = len(names) > 1 and not method.tunes_once
    validation = Validation(
        words,
        held,
        estimates,
        tuple(by_label),
        tuple(
            _subgroup(held, column, levels, level)
            for column, levels in (subgroups or {}).items()
            for level in np.unique(levels)
        ),
        tuple(map(rival, names, by_learner)) if compared else (),
        tuple(
            rival(
                name, _run(_narrowed(plan, places), method, progress.part(at * share, (at + 1) * share))[1][0]
            )
            for at, (name, places) in enumerate(sets.items(), 1)
        ),
    )
    return validation, trials, findings


def summarise(held: HeldOut, widening: float = 1.0) -> tuple[dict[str, Estimate], list[dict[str, Estimate]]]:
    """The measures averaged over the labels, and each label's own."""
    samples = [held.measured(label) for label in range(len(held.testing.labels))]
    averaged = {name: np.mean([each[name] for each in samples], axis=0) for name in samples[0]}
    return _estimates(averaged | _accuracies(held), widening), [
        _estimates(each, widening) for each in samples
    ]


def _run(plan: Design, method: Method, progress: Progress) -> tuple[list[Trial], list[list[Floats]]]:
    """Each fold's trial, and the folds' predictions: by the chosen learner, and then by each."""

    def run(at: int) -> tuple[Trial, list[Floats]]:
        fold = plan.folds[at]
        choices = list(
            zip(
                *(fit_each(head, method, progress, Effort.USUAL) for head in fold.training.heads()),
                strict=True,
            )
        )
        values = plan.testing.values[fold.tested]
        unseen = fold.tested if plan.counts is None else plan.counts[at] == 0
        trial = Trial(fold.training, plan.testing.rows(unseen), choices[0])
        return trial, [
            risks_of(fits, plan.testing, values) for fits in choices[: None if len(choices) > 2 else 1]
        ]

    trials, predictions = zip(*map_threads(run, range(len(plan.folds)), progress, "validating"), strict=True)
    return list(trials), [list(each) for each in zip(*predictions, strict=True)]


def _narrowed(plan: Design, places: Sequence[int]) -> Design:
    folds = [Fold(fold.repeat, fold.training.columns(places), fold.tested) for fold in plan.folds]
    return replace(plan, folds=folds, testing=plan.testing.columns(places))


def _held_out(plan: Design, predictions: list[Floats]) -> HeldOut:
    testing = plan.testing.columns([])
    predicted = np.empty((plan.folds[-1].repeat + 1, *testing.targets.shape))
    folds = np.empty(predicted.shape[:2], int)
    for at, (fold, own) in enumerate(zip(plan.folds, predictions, strict=True)):
        predicted[fold.repeat, fold.tested], folds[fold.repeat, fold.tested] = own, at
    if plan.counts is not None:
        # Each row's predictions by the first few samples that left it out.
        samples = np.argsort(plan.counts > 0, axis=0, kind="stable")[:OUT_OF_BAG_REPEATS]
        return HeldOut(np.take_along_axis(predicted, samples[:, :, None], axis=0), 0 * samples, testing)
    held = HeldOut(predicted, folds, testing)
    if np.isnan(held.discrimination()[:, 0]).any():
        raise InputError("Validation", "No fold or centre holds patients both with and without the outcome.")
    return held


def _estimates(samples: Mapping[str, Floats], widening: float) -> dict[str, Estimate]:
    found = {
        name: Estimate.of(values, widening if name in ("auc", "r2") else 1)
        for name, values in samples.items()
    }
    return {name: each.within(0, 1) if name in SHARES else each for name, each in found.items()}


def _accuracies(held: HeldOut) -> dict[str, Floats]:
    if held.testing.task != "multi-class":
        return {}
    classes = held.testing.targets.argmax(axis=1)
    common = classes == np.bincount(classes).argmax()
    return {
        "accuracy": np.array(
            held.each_repeat(
                lambda risks, weights, _: measures.mean(risks.argmax(axis=1) == classes, weights)
            )
        ),
        "common_class_accuracy": np.array(
            held.each_repeat(lambda _, weights, __: measures.mean(common, weights))
        ),
    }


def _correct_optimism(
    plan: Design, final: Sequence[Fit], predictions: list[Floats], by_label: list[dict[str, Estimate]]
) -> list[dict[str, Estimate]]:
    """Harrell's: the apparent figure, less how much better each model did on its sample than on all."""
    assert plan.counts is not None
    cohort, corrected = plan.testing, []
    apparent = risks_of(final, cohort, cohort.values)
    for label, estimates in enumerate(by_label):

        def measure(predicted: Floats, *counts: Floats | float, label: int = label) -> Floats:
            weights = np.array([cohort.weights * each for each in counts])
            found = measures.all_measures(
                predicted[:, label], cohort.targets[:, label], weights, cohort.continuous
            )
            return np.array(list(found.values()))

        both = np.mean(
            [measure(own, row, 1) for own, row in zip(predictions, plan.counts, strict=True)], axis=0
        )
        values = measure(apparent, 1)[:, 0] - (both[:, 0] - both[:, 1])
        moved = {
            name: each.moved_to(value)
            for (name, each), value in zip(estimates.items(), values.tolist(), strict=True)
        }
        corrected.append(
            {name: each.within(0, 1) if name in SHARES else each for name, each in moved.items()}
            | {name: each for name, each in estimates.items() if name == "observed_rate"}
        )
    return corrected


def _subgroup(held: HeldOut, column: str, levels: np.ndarray, level: str) -> Subgroup:
    own = held.among(levels == level)
    targets = own.testing.targets
    fewest = (
        len(targets) / 2
        if own.testing.continuous
        else min(targets.sum(axis=0).min(), (1 - targets).sum(axis=0).min())
    )
    estimates = {}
    if fewest >= FEWEST_PER_CLASS:
        samples = {"r2" if own.testing.continuous else "auc": own.discrimination()}
        if targets.shape[1] == 1:
            samples["predicted"] = np.array(
                own.each_repeat(lambda risks, weights, _: measures.mean(risks[:, 0], weights))
            )
            samples["observed"] = np.array(
                own.each_repeat(lambda _, weights, __: measures.mean(targets[:, 0], weights))
            )
        estimates = _estimates(samples, 1)
    return Subgroup(column, str(level), len(targets), estimates)
