"""Published models' results in words, rows and documents."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from desktop_app.engine.advice.assessment import Assessment
from desktop_app.engine.advice.formulas import Rate
from desktop_app.engine.advice.published import PublishedModel
from desktop_app.engine.advice.shelf import Shelf
from desktop_app.engine.advice.updating import TITLES, UPDATES, Way
from desktop_app.engine.spelling import counted, percent
from desktop_app.engine.workflows.published import CaseRisks
from desktop_app.engine.workflows.published_trial import LocalTrial
from desktop_app.report.spreadsheet import Cell

Rows = list[Sequence[Cell]]


def measure(model: PublishedModel) -> str:
    return "Rise in rate" if model.is_rate else "Risk" if model.harmful else "Tumour control"


def amount(model: PublishedModel, value: float) -> str:
    return f"+{value:.0%} rate" if model.is_rate else percent(value) if value else "<0.1%"


def span_words(found: Assessment) -> str:
    if found.span is None:
        return "" if found.value is None else "not known"
    ends = dict.fromkeys(amount(found.model, end).removesuffix(" rate") for end in found.span)
    return " to ".join(ends)


def result_words(found: Assessment, setup_mm: float) -> str:
    model, formula = found.model, found.model.formula
    if found.withheld or found.value is None or found.inputs is None:
        return f"Withheld. {found.withheld.cause} {found.withheld.remedy}".strip() if found.withheld else ""
    doses = "; ".join(f"{name} is {value:.1f}" for name, value in found.doses().items())
    renamed = [
        f"'{dvh.structure}' is taken as {name}. "
        for name, dvh in found.inputs.dvhs.items()
        if dvh.structure != name
    ]
    moved = span_words(found) if found.span else "not known, since the structure then leaves the dose grid"
    interval = ""
    if isinstance(formula, Rate) and formula.interval:
        low, high = (found.value * end / formula.percent_per_gy for end in formula.interval)
        interval = f" (95% interval {low:+.0%} to {high:+.0%})"
    return (
        f"{measure(model)} {amount(model, found.value).removesuffix(' rate')}{interval}. "
        f"With a {setup_mm:g} mm set-up error: {moved}.\n{''.join(renamed)}{doses}."
    )


def model_identity(model: PublishedModel, shelf: Shelf) -> dict[str, Any]:
    return {
        "model": model.name,
        "endpoint": model.endpoint,
        "level": model.level,
        "confirmed": shelf.confirmed(model),
        "fingerprint": model.fingerprint,
    }


def risk_documents(risks: CaseRisks, listed: Sequence[Assessment], shelf: Shelf) -> list[dict[str, Any]]:
    """A rise in rate is never given under `risk`, and nor is tumour control."""
    documents = []
    for each in listed:
        model, inputs = each.model, each.inputs
        kind = "rate_rise" if model.is_rate else "risk" if model.harmful else "control"
        documents.append(
            {
                "patient": risks.case.patient_id,
                "dose": risks.case.dose_label,
                **model_identity(model, shelf),
                "structure": each.title,
                "contours": inputs and [dvh.structure for dvh in inputs.dvhs.values()],
                **({"risk": None, "rate_rise": None, "control": None} | {kind: each.value}),
                "setup_mm": risks.setup_mm,
                "setup_range": each.span,
                "doses": each.doses(),
                "answers": {name: inputs.text(name) for name in model.questions}
                if inputs and not each.withheld
                else {},
                "synthetic": risks.case.synthetic or model.synthetic,
                "findings": [asdict(found) for found in (each.withheld, *risks.findings) if found],
            }
        )
    return documents


def risk_rows(documents: Sequence[dict[str, Any]]) -> Rows:
    results = [name for name in ("rate_rise", "control") if any(each[name] is not None for each in documents)]
    keys = ("patient", "dose", "structure", "model", "risk", *results)
    return [
        (*keys, "setup_low", "setup_high", "confirmed", "withheld"),
        *(
            (
                *(each[name] for name in keys),
                *(each["setup_range"] or (None, None)),
                "yes" if each["confirmed"] else "no",
                "" if each["doses"] else each["findings"][0]["cause"],
            )
            for each in documents
        ),
    ]


def shelf_rows(shelf: Shelf) -> Rows:
    return [
        ("Model", "Endpoint", "Level", "Confirmed"),
        *(
            (
                each.name + " (historical)" * each.historical + " (synthetic)" * each.synthetic,
                each.endpoint,
                each.level,
                "yes" if shelf.confirmed(each) else "no",
            )
            for each in shelf.models
        ),
    ]


def trial_words(trial: LocalTrial) -> str:
    own, cohort = trial.trials[Way.PUBLISHED].estimates, trial.cohort
    offset = own["calibration_intercept"]
    level = "too low" if offset.low > 0 else "too high" if offset.high < 0 else "not clearly off"
    helped = [trial.trials[way] for way in UPDATES if trial.trials[way].verdict == "helped"]
    advice = "No update did clearly better in cross-validation."
    if helped:
        advice = f"The simplest update that helped in cross-validation: {TITLES[helped[0].way].lower()}."
    ranks = "" if own["auc"].low > 0.5 else ", which is not clearly better than chance"
    return (
        f"In {counted(cohort.patient_count, 'patient')} with {counted(cohort.events, 'event')}, "
        "the model as published "
        f"expects {percent(own['mean_risk'].value)} and {percent(own['observed_rate'].value)} was "
        "seen, so its "
        f"risks are {level} overall. Its AUC is {own['auc']:.2f}{ranks}. {advice}"
    )


def trial_rows(trial: LocalTrial) -> Rows:
    rows: Rows = [("Version", "Result", "Gain in Brier score", "AUC", "Calibration slope", "Mean risk")]
    for way, each in trial.trials.items():
        own = each.estimates
        gain = f"{each.gain:.3f}" if each.verdict else f"from {own['brier'].value:.3f}"
        slope, mean = f"{own['calibration_slope']:.2f}", percent(own["mean_risk"].value)
        rows.append((TITLES[way], each.verdict, gain, f"{own['auc']:.2f}", slope, mean))
    return rows


def trial_document(trial: LocalTrial) -> dict[str, Any]:
    return {
        "model": trial.model.name,
        "fingerprint": trial.model.fingerprint,
        "structure": trial.structure or None,
        "outcome": trial.outcome,
        "patients": trial.cohort.patient_count,
        "events": trial.cohort.events,
        "versions": {
            str(way): {
                **{name: asdict(estimate) for name, estimate in each.estimates.items()},
                "brier_gain": asdict(each.gain),
                "result": each.verdict or None,
            }
            for way, each in trial.trials.items()
        },
        "synthetic": trial.synthetic,
    }
