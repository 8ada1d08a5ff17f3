"""The model report, in the order of TRIPOD+AI, with spaces for what only authors know."""

from collections.abc import Sequence

from desktop_app.engine.cohort.sample_size import EXPECTED_AUC, needs_of
from desktop_app.engine.findings import Severity
from desktop_app.engine.learning import curves
from desktop_app.engine.learning.resampling import FOLDS
from desktop_app.engine.spelling import counted, listed, percent
from desktop_app.engine.study.model import Model
from desktop_app.engine.workflows.explanation import coefficients
from desktop_app.engine.workflows.model_caveats import flag_finding
from desktop_app.engine.workflows.tree_outline import is_tree
from desktop_app.plots import explanation, validation
from desktop_app.plots.drift_check import UndecidedChart, WrongCallsChart
from desktop_app.plots.surface import WallChart
from desktop_app.report import model_tables as tables
from desktop_app.report import wording
from desktop_app.report.drift_check import drift_check_of, drift_check_rows, drift_check_words
from desktop_app.report.model_figures import RELIANCE, Figures, draw_reliance
from desktop_app.report.pdf import Pdf

MOST_PREDICTORS = 80
"""A wider model is listed in part. Its file holds all of it."""
IMBALANCE = {
    "threshold": "No class weights or resampling were used. Imbalance is met by the choice of threshold.",
    "weights": "The classes were weighted equally, and the risks recalibrated on held-out patients.",
    "smote": "The rarer class was oversampled by SMOTE, and the risks recalibrated on held-out patients.",
}
SELECTION = {
    "filter": "a filter that passes over redundant predictors",
    "wrapper": "recursive elimination around ridge regression",
    "embedded": "the lasso",
    "pca": "principal components",
}


def _for_authors(pdf: Pdf, what: str) -> None:
    pdf.paragraph(f"For the authors to complete: {what}\n", "caution")


def model_report(figures: Sequence[Figures]) -> Pdf:
    model = figures[0].model
    pdf = Pdf("Prediction model report", wording.title(model), model.synthetic)
    pdf.paragraph(f"{wording.model_words(model)} Method: {model.validation.method}.")
    pdf.paragraph("It follows TRIPOD+AI (BMJ 2024;385:e078378). Intervals and shaded bands are 95%.", "muted")
    for finding in (*([flag_finding(model.flag)] if model.flag else []), *model.findings):
        pdf.paragraph(str(finding), "" if finding.severity is Severity.INFO else "strong")
    _for_authors(
        pdf, "title, abstract, background, objectives, intended users, and known health inequalities."
    )
    _data(pdf, model)
    _methods(pdf, model)
    pdf.heading("Participants")
    pdf.table(tables.flow_rows(model.flow))
    pdf.paragraph("The patients whom the model was fitted to, as median (quartiles) or count (share):")
    pdf.table(tables.characteristic_rows(model, MOST_PREDICTORS))
    for each in figures:
        suffix = f": {model.cohort.labels[each.label]}" * (len(figures) > 1)
        pdf.heading(f"The model{suffix}")
        _specification(pdf, each)
        pdf.heading(f"Performance{suffix}")
        _performance(pdf, each)
    _robustness(pdf, model)
    for label in range(len(model.drift_checks)):
        _drift_test(pdf, model, label)
    pdf.heading("Updating")
    pdf.paragraph("\n".join(model.updates) or "The model has not been updated since it was trained.")
    pdf.heading("Discussion and open science")
    _for_authors(
        pdf,
        "interpretation, limitations, fairness and use in care; ethical approval, funding, conflicts of "
        "interest, protocol, registration, sharing of data and code, and patient and public involvement.",
    )
    return pdf


def _data(pdf: Pdf, model: Model) -> None:
    recipe, cohort = model.recipe, model.cohort
    pdf.heading("Data and eligibility")
    pdf.paragraph(f"Eligible: {'; '.join(map(str, model.criteria)) or 'every patient of the table'}.")
    if recipe.include:
        pdf.paragraph(f"Rows used: {'; '.join(recipe.include)}.")
    if model.fraction_range_gy:
        pdf.paragraph("Dose per fraction: {:.3g} to {:.3g} Gy.".format(*model.fraction_range_gy))
    for column, meanings in recipe.reading.values.items():
        read = "; ".join(f"'{text}' as {meaning or 'missing'}" for text, meaning in meanings.items())
        pdf.paragraph(f"In {column}, these were read as follows: {read}.")
    _for_authors(
        pdf, "the source of the data, setting, centres, dates of accrual and follow-up, and treatments."
    )
    pdf.heading("Outcome and predictors")
    pdf.paragraph(f"The outcome is {cohort.task}: {recipe.outcome}.")
    if recipe.outcome.horizon or recipe.outcome.peak:
        competing = f" Competing events ({recipe.outcome.competing}) count as no event." * bool(
            recipe.outcome.competing
        )
        pdf.paragraph(
            f"Censored patients are stood in for by inverse-probability-of-censoring weights.{competing}"
        )
    for name, note in recipe.notes.items():
        pdf.paragraph(f"{name.capitalize()}: {note}")
    rows: tables.Rows = [("Predictor", "From", "Used as", "σ for drift", "Source of σ")]
    for predictor, sigma in list(zip(cohort.predictors, model.sigmas, strict=True))[:MOST_PREDICTORS]:
        use = "Category" if predictor.levels else "ln(1 + x)" if predictor.log else "Number"
        source = "DICOM" if predictor.source == "dicom" else "Table"
        rows.append(
            (predictor.name, source, use, sigma.value if predictor.continuous else None, str(sigma.source))
        )
    pdf.table(rows)
    if len(cohort.predictors) > MOST_PREDICTORS:
        pdf.paragraph(
            f"Tables list the first {MOST_PREDICTORS} of {len(cohort.predictors):,} predictors.", "muted"
        )
    _for_authors(pdf, "how, when and by whom the outcome and predictors were assessed, and any blinding.")


def _methods(pdf: Pdf, model: Model) -> None:
    recipe, cohort = model.recipe, model.cohort
    pdf.heading("Sample size")
    assumed = f", and an expected AUC of {EXPECTED_AUC:g}" * (not cohort.continuous)
    pdf.paragraph(
        f"For {counted(model.candidate_parameters, 'candidate parameter')} before any selection{assumed}."
    )
    pdf.table(tables.need_rows(needs_of(cohort, model.candidate_parameters), cohort.patient_count))
    pdf.heading("Missing data and analysis")
    selection = f" Predictors were reduced by {SELECTION[recipe.selection.kind]}." if recipe.selection else ""
    tuning = "a validation set" if recipe.method().tunes_once else f"{FOLDS} inner folds"
    learners = listed((learner.describe(cohort.continuous) for learner in recipe.learner), 20)
    pdf.paragraph(
        "A missing number takes the median, and a missing category is a category of its own. Categories are "
        f"one-hot encoded, and every feature is standardised.{selection} Learners: {learners}. Settings that "
        f"were not given were tuned on {tuning}. "
        f"All of these steps were repeated within the validation, which was by {model.validation.method}, "
        f"with seed {recipe.seed}. A patient's rows stayed together. Intervals come from resampling patients."
    )
    if not cohort.continuous:
        pdf.paragraph(IMBALANCE[recipe.imbalance])
    if recipe.threshold is not None:
        action = f" Above it: {recipe.action}" if recipe.action else ""
        pdf.paragraph(f"The threshold is {wording.amount(model, recipe.threshold)}.{action}")
    elif model.threshold() is not None:
        pdf.paragraph("No threshold was stated, so calls are made against the cohort's average risk.")


def _specification(pdf: Pdf, figures: Figures) -> None:
    model, label = figures.model, figures.label
    pdf.paragraph(f"{model.fits[label].learner.describe(model.cohort.continuous)}.")
    if terms := coefficients(model, label):
        total = "The predicted value" if model.cohort.continuous else "The log odds"
        scaled = " The classes' risks are then scaled to sum to 1." * (model.cohort.task == "multi-class")
        pdf.paragraph(f"{total} is the intercept plus each coefficient times its predictor.{scaled}")
        pdf.table(tables.estimate_rows(terms, "Term", "Coefficient")[: MOST_PREDICTORS + 2], ".5g")
    else:
        pdf.paragraph("The model file holds it in full, as plain arrays.")
    if len(effects := tables.effect_rows(model, label)) > 1 and not model.cohort.continuous:
        pdf.table(effects[: MOST_PREDICTORS + 1])
    if is_tree(model, label):
        tree = explanation.TreeChart().draw(model, label)
        pdf.charts(tree, height=max(140, 48 * tree.leaves))
    for name in figures.reliance:
        pdf.paragraph(RELIANCE)
        pdf.charts(draw_reliance(WallChart(), figures, name))
    if figures.dependence:
        place, drawn = next(iter(figures.dependence.items()))
        importance = explanation.ImportanceChart().draw(model.insight.importance, tables.main_measure(model))
        pdf.charts(importance, explanation.DependenceChart().draw(model, place, *drawn))


def _performance(pdf: Pdf, figures: Figures) -> None:
    model, label, held = figures.model, figures.label, figures.model.validation.held_out
    own, threshold = model.validation.by_label[label], model.threshold(label)
    pdf.paragraph(f"On {counted(held.testing.patient_count, 'patient')}, by {model.validation.method}.")
    pdf.table(tables.validation_rows(model, label), ".3f")
    if model.cohort.continuous:
        pdf.charts(validation.AgreementChart().draw(held.predicted[0, :, 0], held.testing.outcomes))
        return
    pdf.charts(
        validation.RocChart().draw(figures.curves["roc"], own["auc"].value),
        validation.CalibrationChart().draw(figures.curves["calibration"]),
    )
    if threshold is not None:
        pdf.charts(
            validation.PrecisionChart().draw(figures.curves["precision"], own["observed_rate"].value),
            validation.DecisionChart().draw(figures.curves["decision"], threshold),
        )
        counts, found = curves.at_threshold(held, label, threshold)
        pdf.heading(f"At the {wording.reference(model)} of {percent(threshold)}")
        pdf.table(tables.confusion_rows(counts))
        pdf.table(tables.estimate_rows(found), ".3f")


def _drift_test(pdf: Pdf, model: Model, label: int) -> None:
    if check := drift_check_of(model, label):
        pdf.heading("The drift test" + f": {model.cohort.labels[label]}" * (len(model.drift_checks) > 1))
        pdf.paragraph(drift_check_words(model, label))
        pdf.charts(UndecidedChart().draw(check), WrongCallsChart().draw(check))
        pdf.table(drift_check_rows(check, [0.5, 1, 2]))


def _robustness(pdf: Pdf, model: Model) -> None:
    sections = {
        "Confusion among the classes": tables.class_rows(model) if model.cohort.task == "multi-class" else [],
        "Subgroups": tables.subgroup_rows(model),
        "Learners, on the same folds": tables.rival_rows(model, model.validation.learners, "Learner"),
        "Sets of predictors, on the same folds": tables.rival_rows(
            model, model.validation.predictor_sets, "Set"
        ),
        "Stability of the selection": tables.chosen_rows(model),
    }
    for heading, rows in sections.items():
        if len(rows) > 1:
            pdf.heading(heading)
            pdf.table(rows)
    pdf.heading("Learning curve")
    if model.insight.learning_curve:
        chart = validation.LearningChart().draw(model.insight.learning_curve, tables.main_measure(model))
        pdf.charts(chart, height=210)
    pdf.paragraph(tables.LEARNING_CURVE[model.insight.reading])
