"""Results as the JSON documents and rows that the commands print."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from desktop_app.engine.drift.strategy import Strategy
from desktop_app.engine.drift.votes import Votes
from desktop_app.engine.study.model import Model
from desktop_app.engine.workflows.predict import Prediction
from desktop_app.engine.workflows.train import Training
from desktop_app.report.spreadsheet import Cell

MEASURES = {
    "auc": "AUC",
    "brier": "Brier score",
    "calibration_slope": "Calibration slope",
    "mean_risk": "Mean risk",
    "observed_rate": "Observed rate",
}


def training_document(training: Training) -> dict[str, Any]:
    model = training.model
    estimates = {name: asdict(value) for name, value in model.validation.estimates().items()}
    sigmas = zip(model.cohort.predictors, model.sigmas, strict=True)
    return {
        "patients": model.cohort.patient_count,
        "rows": len(model.cohort),
        "events": model.cohort.events,
        "threshold": model.threshold,
        "learner": model.fit.learner.model_dump(exclude_none=True),
        "sigma": {predictor.name: asdict(sigma) for predictor, sigma in sigmas},
        "synthetic": model.synthetic,
        "validation": {"method": model.validation.method, **estimates},
        "findings": [asdict(finding) for finding in training.findings],
    }


def validation_rows(model: Model) -> list[Sequence[Cell]]:
    estimates = model.validation.estimates()
    measured = [(title, *asdict(estimates[name]).values()) for name, title in MEASURES.items()]
    return [("Measure", "Value", "95% low", "95% high"), *measured]


def training_rows(model: Model) -> list[Sequence[Cell]]:
    counts = {"Patients": model.cohort.patient_count, "Events": model.cohort.events}
    return [*validation_rows(model), *((name, count, None, None) for name, count in counts.items())]


def _family(votes: Votes | None) -> dict[str, Any]:
    fields = {name: getattr(votes, name, None) for name in ("worlds", "share", "method", "checked")}
    return {**fields, "share_interval": votes and votes.share_interval()}


def prediction_document(model: Model, prediction: Prediction, strategy: Strategy) -> dict[str, Any]:
    forecast, case = prediction.forecast, prediction.patient.case
    verdict = forecast.verdict if forecast else None
    return {
        "patient": prediction.patient.id,
        "dose": case and case.dose,
        "risk": forecast and forecast.risk,
        "interval": forecast and forecast.interval,
        "threshold": model.threshold,
        "score": verdict and verdict.score,
        "cutoff": model.cutoff,
        "call": prediction.call(strategy),
        "calls": {each: prediction.call(each) for each in Strategy},
        "vote_confidence": verdict and verdict.vote_confidence,
        "unanimous": verdict and verdict.unanimous,
        "causes": forecast and forecast.causes,
        "records": _family(verdict.records if verdict else None),
        "population": {
            **_family(verdict.population if verdict else None),
            "risk_range": forecast and forecast.risk_range,
        },
        "synthetic": model.synthetic or bool(case and case.synthetic),
        "findings": [asdict(finding) for finding in prediction.findings],
    }


def prediction_rows(documents: Sequence[dict[str, Any]]) -> list[Sequence[Cell]]:
    rows = []
    for each in documents:
        interval, span = each["interval"] or (None, None), each["population"]["risk_range"] or (None, None)
        rows.append(
            {"patient": each["patient"]}
            | ({"dose": each["dose"]} if each["dose"] is not None else {})
            | {"risk": each["risk"], "low": interval[0], "high": interval[1]}
            | {
                "drift_low": span[0],
                "drift_high": span[1],
                "call": each["call"],
                "unanimous": each["unanimous"],
            }
            | {
                f"{name}_{part}": each[name][part]
                for name in ("records", "population")
                for part in ("share", "method")
            }
        )
    return [list(rows[0]), *(list(row.values()) for row in rows)] if rows else [["patient"]]
