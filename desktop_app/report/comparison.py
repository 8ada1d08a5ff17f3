"""A comparison of plans in rows, documents and charts."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from desktop_app.engine.advice.change import Change
from desktop_app.engine.advice.published import PublishedModel
from desktop_app.engine.advice.shelf import Shelf
from desktop_app.engine.dosimetry.constraints import ConstraintSet
from desktop_app.engine.dosimetry.metrics import parse_metric
from desktop_app.engine.workflows.comparison import Compared, Comparison
from desktop_app.report import published, wording
from desktop_app.report.spreadsheet import Cell

Rows = list[Sequence[Cell]]
METRICS = ("Mean[Gy]", "D95%[Gy]", "D2%[Gy]")
ABOUT = (
    "Changes are from the first plan, in percentage points. For the set-up range, "
    "both doses are moved alike in "
    "six directions. A trained model also has a paired bootstrap interval."
)


def name_of(each: Compared, shelf: Shelf) -> str:
    model = each.model
    if isinstance(model, PublishedModel):
        return (
            f"{each.subject}: "
            f"{model.endpoint} ({model.name}{', not confirmed' * (not shelf.confirmed(model))})"
        )
    return f"{each.subject} (trained on {model.trained_on}{', synthetic' * model.synthetic})"


def _amount(each: Compared, value: float | None) -> str:
    if value is None:
        return "withheld"
    model = each.model
    return (
        published.amount(model, value) if isinstance(model, PublishedModel) else wording.amount(model, value)
    )


def _points(each: Compared, ends: Sequence[float] | None) -> str:
    plain = not isinstance(each.model, PublishedModel) and each.model.cohort.continuous
    return " to ".join(f"{end:+.3g}" if plain else f"{100 * end:+.1f}" for end in ends or ()) or "–"


def _verdict(change: Change) -> str:
    return f"{change.verdict.capitalize()}. {change.doubt}".strip()


def risk_rows(found: Comparison, shelf: Shelf, other: int) -> Rows:
    """The first plan against one other."""
    rows: Rows = [
        ("Model", found.names[0], found.names[other], "Change", "Set-up", "95% interval", "Verdict")
    ]
    for each in found.results:
        change, values = each.changes[other - 1], [_amount(each, each.values[at]) for at in (0, other)]
        spans = ([change.value], change.setup_range, change.interval) if change else (None,) * 3
        verdict = _verdict(change) if change else each.withheld[0] or each.withheld[other]
        rows.append((name_of(each, shelf), *values, *(_points(each, span) for span in spans), verdict))
    return rows


def metric_rows(found: Comparison) -> Rows:
    rows: Rows = [("Structure", "Metric", *found.names)]
    for structures in zip(*(plan.planned.structures for plan in found.plans), strict=True):
        for metric in METRICS if any(each.dvh for each in structures) else ():
            rows.append(
                (structures[0].name, metric, *(s.reading(parse_metric(metric)).value for s in structures))
            )
    return rows


def constraint_rows(found: Comparison, constraints: ConstraintSet) -> Rows:
    words = {True: "✔ Pass", False: "✖ Fail"}
    rows: Rows = [("Constraint", *found.names)]
    for checks in zip(*(plan.planned.check(constraints) for plan in found.plans), strict=True):
        rule = checks[0].constraint
        cells = [
            "No value" if c.passed is None else f"{words[c.passed]}: {c.reading.value:.2f}" for c in checks
        ]
        rows.append((f"{rule.structure} {rule.metric} {rule.relation} {rule.limit:g}", *cells))
    return rows


def comparison_document(found: Comparison, shelf: Shelf, constraints: ConstraintSet | None) -> dict[str, Any]:
    def result(each: Compared) -> dict[str, Any]:
        model = each.model
        if isinstance(model, PublishedModel):
            who = {**published.model_identity(model, shelf), "measure": published.measure(model).lower()}
        else:
            who = {"model": wording.title(model), "measure": wording.noun(model)}
        changes = [
            {**asdict(change), "verdict": change.verdict} if change else None for change in each.changes
        ]
        withheld = [why or None for why in each.withheld]
        return {
            **who,
            "subject": each.subject,
            "values": each.values,
            "changes": changes,
            "withheld": withheld,
        }

    checks = (
        zip(*(plan.planned.check(constraints) for plan in found.plans), strict=True) if constraints else ()
    )
    return {
        "patient": found.case.patient_id,
        "plans": found.names,
        "setup_mm": found.plans[0].setup_mm,
        "models": list(map(result, found.results)),
        "metrics": [
            {"structure": row[0], "metric": row[1], "values": row[2:]} for row in metric_rows(found)[1:]
        ],
        "constraints": [
            {
                **asdict(each[0].constraint),
                "values": [c.reading.value for c in each],
                "passed": [c.passed for c in each],
            }
            for each in checks
        ],
        "synthetic": found.synthetic,
        "findings": list(map(asdict, dict.fromkeys(found.findings))),
    }
