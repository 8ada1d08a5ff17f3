"""A patient's way through a pathway, in rows and documents."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from desktop_app.engine.spelling import listed, percent
from desktop_app.engine.study.library import model_digest
from desktop_app.engine.workflows.diagnosis import Line, Opened, Tag, Walk
from desktop_app.engine.workflows.predict import Prediction
from desktop_app.report.predictions import prediction_document
from desktop_app.report.spreadsheet import Cell

MARKS = {Tag.POSSIBLE: "▲", Tag.UNDECIDED: "◆", Tag.DISCARDED: "▼"}
ABOUT = (
    "Priority is the screening probability times the severity. "
    "A hypothesis is discarded only when a model calls "
    "it negative under the strategy. One that is undecided, not tested or without a model is not ruled out."
)


def _probability(prediction: Prediction | None) -> str | None:
    if not (prediction and (found := prediction.forecast)):
        return None
    return f"{percent(found.risk, 0)} ({' to '.join(percent(end, 0) for end in found.interval)})"


def remark(line: Line) -> str:
    if line.tag is Tag.DISCARDED and not line.tested:
        return "At screening"
    if line.tag is Tag.UNTESTED and line.needs:
        return f"Needs {listed(line.needs, 3)}"
    last = line.tested or line.screened
    if line.tag is Tag.UNDECIDED and last and last.forecast:
        causes = last.forecast.causes
        return f"Drift could change it. Check {listed(causes, 3)}" if causes else "The model makes no call"
    return line.findings[-1].cause if last and not last.forecast else ""


def walk_rows(found: Walk) -> list[Sequence[Cell]]:
    rows: list[Sequence[Cell]] = [
        ("Hypothesis", "Severity", "Screening", "Priority", "Second stage", "Tag", "Note")
    ]
    for line in found.lines:
        own, tag = line.hypothesis, f"{MARKS.get(line.tag, '')} {line.tag.capitalize()}".strip()
        stages = _probability(line.screened), line.priority, _probability(line.tested)
        rows.append((own.name, f"{own.severity:g}", *stages, tag, remark(line)))
    return rows


def walk_document(opened: Opened, patient: str, found: Walk) -> dict[str, Any]:
    def stage(name: str, prediction: Prediction | None) -> dict[str, Any] | None:
        if prediction is None:
            return None
        model = opened.forecasters[name].model
        return {
            **prediction_document(model, prediction, found.strategy),
            "values": dict(prediction.patient.values),
        }

    lines = [
        {
            "name": line.hypothesis.name,
            "severity": line.hypothesis.severity,
            "priority": line.priority,
            "tag": line.tag,
            "needs": line.needs,
            "screen": stage(line.hypothesis.screen, line.screened),
            "confirm": stage(line.hypothesis.confirm, line.tested),
            "findings": list(map(asdict, line.findings)),
        }
        for line in found.lines
    ]
    synthetic = any(model.synthetic for model in opened.models)
    return {
        "patient": patient,
        "pathway": opened.pathway.name,
        "strategy": found.strategy,
        "hypotheses": lines,
        "next": found.needs,
        "synthetic": synthetic,
    }


def decision_entry(
    opened: Opened, patient: str, found: Walk, decision: str
) -> tuple[str, str, dict[str, object]]:
    """For the study's log."""
    digests = {name: model_digest(each.model) for name, each in opened.forecasters.items()}
    summary = (
        f"{patient or 'Typed values'}: pathway '{opened.pathway.name}'. Decision: "
        f"{decision or 'none recorded'}"
    )
    return (
        "advice",
        summary,
        {**walk_document(opened, patient, found), "decision": decision, "models": digests},
    )
