"""The demo's reports, for a machine with no display."""

from pathlib import Path

from desktop_app.engine.drift.strategy import Strategy
from desktop_app.engine.progress import Progress
from desktop_app.engine.spelling import percent
from desktop_app.engine.study.model_file import load_model, save_model
from desktop_app.engine.workflows.demo.study import prepare_demo
from desktop_app.engine.workflows.predict import Forecaster
from desktop_app.engine.workflows.predict_inputs import read_patients
from desktop_app.report import wording
from desktop_app.report.documents import training_rows
from desktop_app.report.predictions import prediction_document, prediction_rows
from desktop_app.report.spreadsheet import save_rows


def write_demo_reports(folder: Path, progress: Progress) -> str:
    """Predict for every synthetic patient, write the reports, and return their summary."""
    folder.mkdir(parents=True, exist_ok=True)
    demo = prepare_demo(progress.part(0, 0.7))
    model = load_model(demo.model)
    patients, _ = read_patients(model, demo.study, {}, progress=progress.part(0.7, 0.9))
    predictions = Forecaster(model).predict(patients, progress.part(0.9, 1))
    documents = [prediction_document(model, prediction, Strategy.CAUTIOUS) for prediction in predictions]
    save_rows(folder / "synthetic_predictions.csv", prediction_rows(documents))
    save_rows(folder / "synthetic_validation.csv", training_rows(model))
    save_model(model, folder / demo.model.name)
    first, forecast = predictions[0].patient, predictions[0].forecast
    assert forecast
    summary = (
        "Synthetic prostate study. No real patient is in it.\n"
        f"{wording.title(model)}. {wording.model_words(model)}\n"
        f"Patient {first.id}: {percent(forecast.risk)}, "
        f"95% interval {wording.span(model, forecast.interval)}, "
        f"under drift {wording.span(model, forecast.risk_range)}. {wording.verdict_words(model, forecast)}\n"
        f"The study, its DICOM files, table and recipe are in {demo.table.parent}.\n"
    )
    (folder / "synthetic_summary.txt").write_text(summary, encoding="utf-8")
    return f"{summary}The reports are in {folder}."
