"""What follows from monitoring: a flag in the model's file, or a new version of the model."""

import os
from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np

from desktop_app.engine.cohort.cohort import Cohort
from desktop_app.engine.cohort.table import Table
from desktop_app.engine.drift import evidence
from desktop_app.engine.drift.monitor.performance import rarer_side
from desktop_app.engine.drift.monitor.recalibration import recalibrated_line
from desktop_app.engine.errors import InputError
from desktop_app.engine.findings import info
from desktop_app.engine.learning.calibration import Calibration
from desktop_app.engine.learning.fitting import Fit, risks_of
from desktop_app.engine.learning.held_out import HeldOut
from desktop_app.engine.learning.resampling import FOLDS, bootstrap_counts, held_out
from desktop_app.engine.learning.schemes import Scheme
from desktop_app.engine.learning.uncertainty import Refits
from desktop_app.engine.learning.validation import SHARED_TRAINING, Trial, Validation, summarise
from desktop_app.engine.progress import SILENT, Progress
from desktop_app.engine.spelling import counted, key, listed
from desktop_app.engine.study.library import model_digest
from desktop_app.engine.study.model import Model
from desktop_app.engine.study.model_file import load_model, save_model
from desktop_app.engine.study.recipe import Recipe, make_recipe
from desktop_app.engine.workflows.case_values import CaseSource
from desktop_app.engine.workflows.drift_training import drift_checks
from desktop_app.engine.workflows.later_patients import with_known_values
from desktop_app.engine.workflows.model_caveats import model_caveats
from desktop_app.engine.workflows.monitor import Monitoring
from desktop_app.engine.workflows.train import Training, measure_cases, train

FEWEST_FOR_LEVEL = 20
FEWEST_FOR_SLOPE = 100
"""Patients with the outcome, and as many without."""


def store_flag(model: Model, path: Path) -> None:
    """Put the model's flag, or its lack of one, in the file that holds it.

    Whoever could read that still can.
    """
    path = path.resolve()
    if not os.access(path, os.W_OK):
        raise InputError(path.name, "It is read-only, so the monitor's flag is not stored in it.")
    if model_digest(load_model(path)) != model_digest(model):
        raise InputError(path.name, "It now holds another model, so the monitor's flag is not stored in it.")
    mode = path.stat().st_mode
    save_model(model, path)
    path.chmod(mode)


def recalibration_obstacle(found: Monitoring) -> str:
    """Why these patients cannot recalibrate the model, if they cannot."""
    if found.own_cohort:
        return "These are the patients whom the model learned from."
    if recoded := [each.predictor.name for each in found.predictors if each.shift and each.shift.recoding]:
        return f"The coding of {listed(recoded)} seems to have changed, which recalibration cannot mend."
    if found.labelled is None:
        return "It needs the outcomes of the later patients."
    if min(map(rarer_side, found.labelled.heads())) < FEWEST_FOR_LEVEL:
        if found.labelled.continuous:
            return f"It needs the outcomes of {2 * FEWEST_FOR_LEVEL} later patients."
        return f"It needs {FEWEST_FOR_LEVEL} later patients with the outcome, and as many without."
    return ""


def recalibrate(found: Monitoring, progress: Progress = SILENT) -> Model:
    """The same scores, with risks that fit the later patients. It is validated anew, on them."""
    if obstacle := recalibration_obstacle(found):
        raise InputError("Recalibration", obstacle)
    model, later = found.flagged(), found.labelled
    assert later is not None
    sloped = min(map(rarer_side, later.heads())) >= FEWEST_FOR_SLOPE

    def fits_to(cohort: Cohort) -> tuple[Fit, ...]:
        return tuple(
            replace(
                fit,
                calibration=recalibrated_line(
                    fit.calibration, fit.score(head.values), head, head.weights, sloped
                ),
            )
            for fit, head in zip(model.fits, cohort.heads(), strict=True)
        )

    trials, predicted, folds = [], np.empty(later.targets.shape), np.zeros(len(later), int)
    for at, held in enumerate(progress.part(0, 0.2).over(held_out(later, seed=0), "recalibrating")):
        trials.append(Trial(model.cohort, later.rows(held), fits_to(later.rows(~held))))
        predicted[held], folds[held] = risks_of(trials[-1].fits, later, later.values[held]), at
    # A model stores its rows in an order that says nothing of the table's.
    shuffled, order = later.shuffled()
    tested = HeldOut(predicted[None, order], folds[None, order], shuffled.columns([]))
    patients = counted(later.patient_count, "later patient")
    words = f"{FOLDS}-fold cross-validation of its recalibration to {patients}"
    estimates, by_label = summarise(tested, SHARED_TRAINING)
    pairs = zip(model.fits, model.refits, later.heads(), strict=True)
    changed = "level and slope" if sloped else "level"
    flag = replace(model.flag, performance=False) if model.flag and model.flag.predictors else None
    new = replace(
        model,
        fits=fits_to(later),
        refits=tuple(_recalibrated_refits(*each, later, sloped, progress.part(0.2, 0.7)) for each in pairs),
        validation=Validation(words, tested, estimates, tuple(by_label)),
        synthetic=found.synthetic,
        flag=flag,
        updates=(*model.updates, f"Recalibrated in {changed} on {date.today()}, to {patients}."),
    )
    stale = model_caveats(model)
    findings = [
        *model_caveats(replace(new, flag=None)),
        *(each for each in model.findings if each not in stale),
    ]
    checks = drift_checks(new, trials, new.box, progress.part(0.7, 1))
    return replace(new, findings=tuple(findings), drift_checks=checks)


def _recalibrated_refits(
    fit: Fit, refits: Refits, head: Cohort, later: Cohort, sloped: bool, progress: Progress
) -> Refits:
    """Each refit gets its own resample of the later patients, so that intervals span both uncertainties."""
    scores = refits.scorer.score(fit.preparation.apply(head.values)).T
    weights = bootstrap_counts(later, len(scores), seed=2) * head.weights
    lines = [
        recalibrated_line(
            Calibration(refits.slopes[at], refits.intercepts[at], head.continuous),
            scores[at],
            head,
            weights[at],
            sloped,
        )
        for at in progress.over(range(len(scores)), "recalibrating")
    ]
    return Refits(refits.scorer, *np.array([(line.slope, line.intercept) for line in lines]).T)


def retrain(
    model: Model,
    table: Table,
    include: tuple[str, ...] = (),
    source: CaseSource | None = None,
    progress: Progress = SILENT,
) -> Training:
    """The model's recipe, on the rows of this table that meet `include`."""
    kept = {
        predictor.name: sigma.steady
        for predictor, sigma in zip(model.cohort.predictors, model.sigmas, strict=True)
        if evidence.REPEATS in sigma.source
    }
    table = with_known_values(model, table)
    recipe = _recipe_for(model.recipe, table, include, kept)
    dicom = any(each.source == "dicom" for each in model.cohort.predictors)
    cases, findings = measure_cases(recipe, table, source if dicom else None, progress.part(0, 0.3))
    training = train(recipe, table, cases or None, source, progress.part(0.3, 1))
    new = training.model
    update = f"Trained again on {date.today()}, on {counted(new.cohort.patient_count, 'patient')}."
    carried = [
        info("σ", f"That of {listed(kept)} is carried over from the earlier repeat measurements.")
    ] * bool(kept)
    new = replace(new, updates=(*model.updates, update), findings=(*new.findings, *carried))
    return Training(new, (*findings, *training.findings, *carried))


def _recipe_for(old: Recipe, table: Table, include: tuple[str, ...], sigmas: dict[str, float]) -> Recipe:
    """What belonged to the old table is dropped: its files, its choice of rows, and its test set."""
    resampled = old.validation.kind in ("cross-validation", "bootstrap")
    subgroups = tuple(name for name in old.validation.subgroups if name in table)
    given = dict(old) | {
        "table": table.name,
        "study": None,
        "dicom": (),
        "reading": table.reading,
        "id": table.id_column(old.id),
        "date": old.date if old.date and old.date in table else None,
        "include": include,
        "columns": {name: column for name, column in old.columns.items() if column in table},
        "validation": (old.validation if resampled else Scheme()).model_copy(update={"subgroups": subgroups}),
        "sigma": {name: value for name, value in old.sigma.items() if key(name) not in map(key, sigmas)}
        | sigmas,
        "drift": old.drift.model_copy(update={"repeats": None, "reading": None}),
    }
    return make_recipe(given)
