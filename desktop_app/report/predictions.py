"""Predictions as the JSON documents and rows that the commands print."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

from desktop_app.engine.drift.strategy import Strategy
from desktop_app.engine.drift.votes import Votes
from desktop_app.engine.study import log
from desktop_app.engine.study.database import Study
from desktop_app.engine.study.library import model_digest
from desktop_app.engine.study.model import Model
from desktop_app.engine.workflows.predict import Prediction
from desktop_app.report import wording
from desktop_app.report.spreadsheet import Cell


def _family(votes: Votes | None) -> dict[str, Any]:
    fields = {name: getattr(votes, name, None) for name in ("worlds", "share", "method", "checked")}
    return {**fields, "share_interval": votes and votes.share_interval()}


def _subject(model: Model, prediction: Prediction) -> dict[str, Any]:
    """The risk or value, with what it is the risk of where the model has several labels."""
    forecast, labels = prediction.forecast, model.cohort.labels
    risk = forecast and forecast.risk
    if model.cohort.task == "multi-class":
        risks = forecast and dict(zip(labels, forecast.risks.tolist(), strict=True))
        return {"label": forecast and labels[forecast.label], "risk": risk, "risks": risks}
    if model.cohort.continuous:
        return {"risk": None, "value": risk}
    return {"label": labels[prediction.label], "risk": risk} if len(labels) > 1 else {"risk": risk}


def prediction_document(model: Model, prediction: Prediction, strategy: Strategy) -> dict[str, Any]:
    forecast, case = prediction.forecast, prediction.patient.case
    verdict = forecast.verdict if forecast else None
    return {
        "patient": prediction.patient.id,
        "dose": case and case.dose,
        **_subject(model, prediction),
        "interval": forecast and forecast.interval,
        "threshold": model.threshold(prediction.label),
        "score": verdict and verdict.score,
        "cutoff": verdict.cutoff if verdict else model.cutoff(prediction.label),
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
            | {name: each[name] for name in ("label", "value" if "value" in each else "risk") if name in each}
            | {"low": interval[0], "high": interval[1]}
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


def log_predictions(study: Study, model: Model, predictions: Iterable[Prediction]) -> None:
    """Each with its inputs and its model's digest. Refusals are not logged."""
    digest, predictors = model_digest(model), model.cohort.predictors
    with study.appending() as db:
        for each in predictions:
            if forecast := each.forecast:
                values = {
                    p.name: p.show(v) for p, v in zip(predictors, forecast.values.tolist(), strict=True)
                }
                said = f"{wording.headline(model, forecast)}, {each.call(Strategy.CAUTIOUS)}"
                summary = f"{each.patient.id or 'Typed values'}: {wording.title(model, each.label)}: {said}."
                document = prediction_document(model, each, Strategy.CAUTIOUS)
                log.append(db, "prediction", summary, {"digest": digest, "values": values, **document})
