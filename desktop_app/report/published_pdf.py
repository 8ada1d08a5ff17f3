"""The reports of published models: for one case, and for a local validation."""

from collections.abc import Iterable

from desktop_app.engine.advice.assessment import SCALINGS
from desktop_app.engine.advice.shelf import Shelf
from desktop_app.engine.advice.updating import TITLES, Way
from desktop_app.engine.dicom.case import Case
from desktop_app.engine.findings import Finding, Severity
from desktop_app.engine.learning.curves import calibration_groups
from desktop_app.engine.workflows.published import CaseRisks
from desktop_app.engine.workflows.published_trial import LocalTrial
from desktop_app.plots.advice import ScalingChart
from desktop_app.plots.validation import CalibrationChart
from desktop_app.report.model_tables import flow_rows
from desktop_app.report.notices import NOT_A_DEVICE
from desktop_app.report.pdf import Pdf
from desktop_app.report.published import amount, measure, result_words, span_words, trial_rows, trial_words

SETUP = (
    "The set-up range is over the plan as it is and the dose moved in each of six directions, in every "
    "fraction. It does not include the uncertainty of a model's parameters."
)
GAIN = (
    "A lower Brier score is better. Each update is fitted without the patients that it is tested on, in four "
    "repeats of five folds. Brackets hold 95% intervals, "
    "and an update helped only if that of its gain is above 0."
)


def patient_line(case: Case) -> str:
    return " · ".join(dict.fromkeys(filter(None, [f"Patient {case.patient_id}", case.patient_name])))


def close_with(pdf: Pdf, findings: Iterable[Finding]) -> Pdf:
    if distinct := dict.fromkeys(findings):
        pdf.heading("Findings")
    for finding in distinct:
        pdf.paragraph(str(finding), "muted" if finding.severity is Severity.INFO else "caution")
    pdf.paragraph(NOT_A_DEVICE, "muted")
    return pdf


def risks_pdf(risks: CaseRisks, shelf: Shelf) -> Pdf:
    case, listed = risks.case, risks.listed()
    synthetic = case.synthetic or any(each.model.synthetic for each in listed if each.value is not None)
    pdf = Pdf("Published models", f"{patient_line(case)} · {case.plan_label or case.dose_label}", synthetic)
    rows = [
        (
            each.title,
            each.model.endpoint,
            each.model.name,
            "withheld" if each.value is None else amount(each.model, each.value),
            span_words(each),
            "yes" if shelf.confirmed(each.model) else "NO",
        )
        for each in listed
    ]
    pdf.table(
        [("Structure", "Endpoint", "Model", "Result", f"{risks.setup_mm:g} mm set-up", "Confirmed"), *rows]
    )
    pdf.paragraph(SETUP, "muted")
    for each in listed:
        if each.withheld:
            pdf.paragraph(f"{each.model.name}, {each.title}: {result_words(each, risks.setup_mm)}")
    close_with(pdf, risks.findings)
    for model in {each.model.name: each.model for each in listed if each.value is not None}.values():
        own = [each for each in listed if each.model is model and each.value is not None]
        pdf.heading(model.name)
        pdf.paragraph(shelf.standing(model), "muted" if shelf.confirmed(model) else "caution")
        charts = []
        for each in own:
            pdf.paragraph(f"{each.title}: {result_words(each, risks.setup_mm)}")
            if each.inputs and model.questions:
                pdf.paragraph(
                    "; ".join(f"{name}: {each.inputs.text(name)}" for name in model.questions) + "."
                )
            if (values := each.scaled()) is not None:
                charts.append(ScalingChart().draw(SCALINGS, values, each.span, measure(model)))
                charts[-1].label_axes(f"{each.title} dose (% of plan)", f"{measure(model)} (%)")
        for start in range(0, len(charts), 3):
            pdf.charts(*charts[start : start + 3], height=170)
        pdf.paragraph("\n".join(f"{name}: {fact}" for name, fact in model.facts().items()), "muted")
    return pdf


def calibration_chart(trial: LocalTrial, way: Way, chart: CalibrationChart | None = None) -> CalibrationChart:
    chart = (chart or CalibrationChart()).draw(calibration_groups(trial.trials[way].held))
    chart.setTitle(TITLES[way])
    return chart


def trial_pdf(trial: LocalTrial) -> Pdf:
    subject = " · ".join(filter(None, [trial.model.name, trial.structure, f"against {trial.outcome}"]))
    pdf = Pdf("Local validation of a published model", subject, trial.synthetic)
    pdf.paragraph(trial_words(trial))
    pdf.table(trial_rows(trial))
    pdf.paragraph(GAIN, "muted")
    for ways in ((Way.PUBLISHED, Way.INTERCEPT), (Way.SLOPE, Way.SHRUNK)):
        pdf.charts(*(calibration_chart(trial, way) for way in ways), height=220)
    pdf.paragraph(
        "The local models also use: "
        + (", ".join(p.name for p in trial.cohort.predictors[1:]) or "nothing")
        + "."
    )
    pdf.heading("The model")
    pdf.paragraph("\n".join(f"{name}: {fact}" for name, fact in trial.model.facts().items()))
    pdf.heading("The cohort")
    pdf.table(flow_rows(trial.flow))
    return close_with(pdf, trial.findings)
