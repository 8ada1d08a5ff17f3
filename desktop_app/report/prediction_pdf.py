"""One patient's prediction, on one page."""

from collections.abc import Sequence

from desktop_app.engine.drift.strategy import Strategy
from desktop_app.engine.findings import Finding, Severity
from desktop_app.engine.study.model import Model
from desktop_app.engine.workflows.predict import Prediction
from desktop_app.engine.workflows.robustness import Breaking
from desktop_app.plots.worlds import WorldsChart
from desktop_app.report import drift_words, wording
from desktop_app.report.notices import NOT_A_DEVICE
from desktop_app.report.pdf import Pdf
from desktop_app.report.spreadsheet import Cell

MOST_PREDICTORS = 14


def prediction_report(
    model: Model, prediction: Prediction, breaking: Breaking | None, about_model: Sequence[Finding] = ()
) -> Pdf:
    patient, forecast = prediction.patient, prediction.forecast
    who = f"Patient {patient.id}" if patient.id else "No patient: typed values only"
    subject = f"{who}, dose {patient.case.dose}" if patient.case and patient.case.dose else who
    synthetic = model.synthetic or bool(patient.case and patient.case.synthetic)
    pdf = Pdf(wording.title(model, prediction.label), subject, synthetic)
    for finding in dict.fromkeys((*about_model, *prediction.findings)):
        if finding.severity is not Severity.INFO:
            pdf.paragraph(str(finding), "caution")
    if forecast is None:
        pdf.paragraph("No prediction for this patient.", "strong")
        return pdf
    verdict = forecast.verdict
    pdf.paragraph(wording.headline(model, forecast), "figure")
    pdf.paragraph(
        f"95% interval {wording.span(model, forecast.interval)}. "
        f"Under drift {wording.span(model, forecast.risk_range)}. {wording.classes_words(model, forecast)}"
    )
    pdf.paragraph(wording.verdict_words(model, forecast), "strong")
    firmness = drift_words.breaking_words(breaking) if breaking else ""
    pdf.paragraph(f"{drift_words.dissent_words(model, forecast)} {firmness}".strip())
    calls = [wording.strategy_words(model, forecast, strategy) for strategy in Strategy]
    pdf.table([[strategy.capitalize() for strategy in Strategy], calls])
    chart = WorldsChart()
    chart.draw(model, forecast, wording.reference(model))
    pdf.charts(chart, height=140)
    pdf.paragraph(
        f"Record worlds: {wording.votes_words(model, verdict.records)}. "
        f"Population worlds: {wording.votes_words(model, verdict.population)}. "
        "A share of worlds is not a probability of the outcome.",
        "muted",
    )
    pdf.heading("What drives it")
    pdf.table(_predictor_rows(model, prediction))
    left_out = max(len(model.groups) - MOST_PREDICTORS, 0)
    more = f" {left_out:,} predictors with less effect are not listed." * bool(left_out)
    pdf.paragraph(drift_words.driver_note(model) + more, "muted")
    pdf.heading("The model")
    meant = f" Meant for patients with {'; '.join(map(str, model.criteria))}." * bool(model.criteria)
    pdf.paragraph(wording.model_words(model) + meant)
    pdf.paragraph(NOT_A_DEVICE, "muted")
    return pdf


def _predictor_rows(model: Model, prediction: Prediction) -> list[list[Cell]]:
    forecast, case = prediction.forecast, prediction.patient.case
    assert forecast
    measured = {name for name, each in case.readings.items() if each.value is not None} if case else set()
    shown = {
        predictor.name: predictor.show(value) + " (DICOM)" * (predictor.name in measured)
        for predictor, value in zip(model.cohort.predictors, forecast.values.tolist(), strict=True)
    }
    header, *rows = drift_words.driver_rows(model, forecast, MOST_PREDICTORS)
    return [
        ["Predictor", "Value", *header[1:]],
        *([row[0], shown.get(str(row[0]), "(DICOM)"), *row[1:]] for row in rows),
    ]
