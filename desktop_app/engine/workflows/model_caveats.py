"""What a user must know about a model: from its validation, and from the monitor."""

from desktop_app.engine.cohort.measured import is_mixed
from desktop_app.engine.dosimetry.metrics import split_predictor
from desktop_app.engine.drift.monitor.flag import Flag
from desktop_app.engine.findings import Finding, info, warning
from desktop_app.engine.learning.held_out import Estimate
from desktop_app.engine.spatial.names import is_spatial
from desktop_app.engine.spelling import counted, listed
from desktop_app.engine.study.model import Model

WITHOUT_SPATIAL = "Without the spatial predictors"
RARE_EVENTS = 0.25


def chance_words(model: Model, label: int = 0) -> str:
    own = (
        model.validation.estimates if model.cohort.task == "multi-class" else model.validation.by_label[label]
    )
    title, estimate = ("AUC", own["auc"]) if "auc" in own else ("R²", own["r2"])
    whose = f" for {model.cohort.labels[label]}" * (model.cohort.task == "multi-label")
    return f"Its validated {title}{whose} is {estimate:.2f}, which is no better than chance."


def flag_finding(flag: Flag) -> Finding:
    causes = [f"The monitor flagged it on {flag.day}, from {counted(flag.patients, 'later patient')}."]
    if flag.performance:
        causes.append("It did worse for them than in its validation.")
    if flag.predictors:
        causes.append(f"They differ from its cohort in {listed(flag.predictors)}.")
    if flag.outgrown:
        causes.append(f"The drift test does not cover the shift in {listed(flag.outgrown)}.")
    remedy = "Retrain it on recent patients" if flag.predictors else "Recalibrate or retrain it"
    return warning("Model", " ".join(causes), f"{remedy}, and until then treat its results with care.")


def model_caveats(model: Model) -> list[Finding]:
    cohort, fractions_gy = model.cohort, model.fraction_range_gy
    findings = [flag_finding(model.flag)] if model.flag else []
    for label, (head, fit) in enumerate(zip(cohort.heads(), model.fits, strict=True)):
        if not model.validation.informative(label):
            rare = not head.continuous and min(head.event_rate, 1 - head.event_rate) < RARE_EVENTS
            swamped = rare and fit.learner.kind == "svm" and fit.imbalance == "threshold"
            remedy = "An SVM can ignore a rare class: try class weights, or logistic regression."
            cause = f"{chance_words(model, label)} Every call will be undecided."
            findings.append(
                warning("Model", cause, remedy if swamped else "Add patients or better predictors.")
            )
    doses = [
        each.name
        for each in cohort.predictors
        if (parts := split_predictor(each.name)) and not parts[1].basis
    ]
    if doses and fractions_gy and is_mixed(fractions_gy):
        cause = (
            "It is physical dose, "
            f"but the cohort had {fractions_gy[0]:.3g} to {fractions_gy[1]:.3g} Gy a fraction."
        )
        findings.append(warning(listed(doses), cause, "Add a basis such as EQD2(3) to the metric."))
    return list(dict.fromkeys([*findings, *_spatial_worth(model)]))


def _spatial_worth(model: Model) -> list[Finding]:
    rival = next((each for each in model.validation.predictor_sets if each.name == WITHOUT_SPATIAL), None)
    if rival is None:
        if any(is_spatial(each.name) for each in model.cohort.predictors) and not model.updates:
            remedy = "Add DVH metrics, and cross-validate, to compare on the same folds."
            return [
                info("Spatial predictors", "They were not compared with a model that lacks them.", remedy)
            ]
        return []
    measure, gap = "R²" if model.cohort.continuous else "AUC", rival.difference
    figures = (
        f"The {measure} is {model.validation.main.value:.3f} with them and {rival.estimate.value:.3f} without"
    )
    gain = f"a gain of {Estimate(-gap.value, -gap.high, -gap.low):+.3f}"
    if gap.high < 0:
        return [info("Spatial predictors", f"They help. {figures}, {gain}.")]
    return [
        warning(
            "Spatial predictors",
            f"They add nothing that validation can show. {figures}, {gain}.",
            "Prefer the simpler model.",
        )
    ]
