"""What the monitor found, in sentences, tables and JSON."""

from collections.abc import Sequence
from dataclasses import asdict

from desktop_app.engine.cohort.predictors import Predictor
from desktop_app.engine.drift.monitor.performance import Score
from desktop_app.engine.drift.monitor.shift import MEAN, MISSING, NEW, Check
from desktop_app.engine.drift.sigma import REACH
from desktop_app.engine.learning.held_out import Estimate
from desktop_app.engine.spelling import counted, listed, percent
from desktop_app.engine.study.model import Model
from desktop_app.engine.workflows.monitor import LabelResult, Monitoring, PredictorResult
from desktop_app.report.model_tables import Rows, main_measure
from desktop_app.report.wording import amount

HEADER = ("Checked", "Result", "Cohort", "Later", "Change", "p, adjusted")
DRIFTED = "▲ Drifted"
CHANGES = {
    Check.SPREAD: "Its spread changed",
    Check.SHAPE: "Its distribution changed",
    Check.RANGE: "Values beyond the cohort's range",
    Check.YES_NO: "Only 0 or 1",
    Check.SHARES: "Its categories' shares changed",
    Check.NEW: "Values that the cohort never had",
    Check.MISSING: "The share that is missing changed",
}


def headline(found: Monitoring) -> str:
    patients = counted(found.patients, "later patient")
    if found.own_cohort:
        return "These are the model's own patients"
    if found.drifted is None:
        return f"No verdict on {patients}"
    return f"Drift found in {patients}" if found.drifted else f"No drift found in {patients}"


def verdict_words(found: Monitoring) -> str:
    def named(chosen: list[PredictorResult]) -> str:
        return listed((each.predictor.name for each in chosen), 4)

    sentences = []
    ranked = sorted(found.predictors, key=lambda each: each.p_value or 0)
    if drifted := [each for each in ranked if each.drifted]:
        sentences.append(f"They differ from the cohort in {named(drifted)}.")
        if outgrown := [each for each in drifted if each.outgrown]:
            sentences.append(f"The shift in {named(outgrown)} has outgrown ±2σ.")
        elif any(each.outgrown is False for each in drifted):
            sentences.append("No such number's mean has moved beyond ±2σ.")
    if recoded := [each for each in ranked if each.shift and each.shift.recoding]:
        sentences.append(f"The coding of {named(recoded)} seems to have changed.")
    if lacking := [each for each in ranked if each.drifted is None]:
        sentences.append(f"It could not compare {named(lacking)}.")
    for name, each in zip(found.model.cohort.labels, found.labels, strict=False):
        whose = f" for {name}" * (len(found.labels) > 1)
        if each.miscalibrated:
            predicted, observed = (
                amount(found.model, v) for v in (each.after.predicted, each.after.observed.value)
            )
            sentences.append(f"The model predicts {predicted}{whose}, but {observed} was observed.")
        if each.weakened:
            fall = " to ".join(_main(score) for score in (each.before, each.after))
            sentences.append(f"Its {main_measure(found.model)}{whose} fell from {fall}.")
    if not found.labels:
        sentences.append("Outcomes were not compared.")
    elif not found.slipped:
        sentences.append("No clear loss of calibration or discrimination was found.")
    return " ".join(sentences)


def _main(score: Score) -> str:
    return f"{score.discrimination.value:.2f}" if score.discrimination else "–"


def _p_words(p_value: float | None) -> str:
    return "–" if p_value is None else "<0.001" if p_value < 0.001 else f"{p_value:.3f}"


def _before_and_after(result: PredictorResult) -> list[str]:
    """The mean, or else the share that moved most."""
    predictor, shift = result.predictor, result.shift
    if not shift:
        return ["–", "–"]
    if MEAN in shift.after and MEAN in shift.before and not (result.drifted and shift.check is Check.MISSING):
        return [f"mean {predictor.show(each[MEAN].value)}" for each in (shift.before, shift.after)]
    name = max(
        (name for name in shift.after if name != MEAN),
        key=lambda name: round(abs(shift.after[name].value - shift.before[name].value), 9),
    )
    what = name.strip("()") if name in (NEW, MISSING) else f"'{name}'"
    return [f"{percent(each[name].value, 0)} {what}" for each in (shift.before, shift.after)]


def _change(result: PredictorResult) -> str:
    shift = result.shift
    if shift and shift.recoding:
        return "Its coding seems to have changed"
    if not (shift and result.drifted):
        return ""
    if not shift.move or not (result.outgrown or shift.check is Check.LEVEL):
        return CHANGES[shift.check]
    way = "Higher" if shift.move.value > 0 else "Lower"
    if not result.sigma:
        return f"{way}, and it has no σ"
    side = "beyond" if result.outgrown else "within"
    return f"{way} by {abs(shift.move.value) / result.sigma:.1f}σ: {side} ±{REACH:g}σ"


def _result(drifted: bool | None) -> str:
    return {True: DRIFTED, False: "No drift found", None: "Not compared"}[drifted]


def _label_rows(found: Monitoring, name: str, result: LabelResult) -> Rows:
    whose, model, after = f", {name}" * (len(found.labels) > 1), found.model, result.after
    before, now = (
        f"{amount(model, each.observed.value)} seen, {amount(model, each.predicted)} predicted"
        for each in (result.before, after)
    )
    way = "high" if after.predicted > after.observed.value else "low"
    return [
        (
            f"Calibration{whose}",
            _result(result.miscalibrated),
            before,
            now,
            f"Predictions are too {way}" * result.miscalibrated,
            _p_words(result.calibration_p),
        ),
        (
            f"Discrimination{whose}",
            _result(result.weakened if after.discrimination else None),
            *(f"{main_measure(found.model)} {_main(each)}" for each in (result.before, after)),
            "Tells patients apart less well" * result.weakened,
            _p_words(result.discrimination_p if after.discrimination else None),
        ),
    ]


def monitoring_rows(found: Monitoring) -> Rows:
    """The header, two rows for each label, and then a row for each predictor."""
    rows: Rows = [HEADER]
    for name, result in zip(found.model.cohort.labels, found.labels, strict=False):
        rows += _label_rows(found, name, result)
    return rows + [
        (
            each.predictor.name,
            _result(each.drifted),
            *_before_and_after(each),
            _change(each),
            _p_words(each.p_value),
        )
        for each in found.predictors
    ]


def _summary_document(predictor: Predictor, summary: dict[str, Estimate]) -> dict[str, object]:
    own: dict[str, object] = {"missing": summary[MISSING].value, "new": summary[NEW].value}
    if predictor.choices():
        return {"shares": {name: summary[name].value for name in predictor.choices()}} | own
    return {"mean": predictor.uncoded(summary[MEAN].value) if MEAN in summary else None} | own


def _predictor_document(result: PredictorResult) -> dict[str, object]:
    predictor, shift = result.predictor, result.shift
    return {
        "name": predictor.name,
        "drifted": result.drifted,
        "p_value": result.p_value,
        "change": _change(result) or None,
        "shift": shift and shift.move,
        "sigma": result.sigma,
        "outgrown": result.outgrown,
        "recoded": shift and bool(shift.recoding),
        "new_categories": shift and dict(shift.unseen),
        "cohort": shift and _summary_document(predictor, shift.before),
        "later": shift and _summary_document(predictor, shift.after),
    }


def _label_document(found: Monitoring, name: str, result: LabelResult) -> dict[str, object]:
    main = "r2" if found.model.cohort.continuous else "auc"
    return {
        "label": name,
        "drifted": result.miscalibrated or result.weakened,
        **{part: getattr(result.after, part) for part in ("patients", "events", "predicted", "observed")},
        main: None,
        **result.measures,
        "validated": result.before.discrimination,
        "calibration": {"drifted": result.miscalibrated, "p_value": result.calibration_p},
        "discrimination": {"drifted": result.weakened, "p_value": result.discrimination_p},
    }


def monitoring_document(found: Monitoring) -> dict[str, object]:
    cohort = found.model.cohort
    labels = [_label_document(found, *pair) for pair in zip(cohort.labels, found.labels, strict=False)]
    several = {"drifted": found.slipped, "labels": labels} if labels else None
    return {
        "drifted": found.drifted,
        "patients": found.patients,
        "synthetic": found.synthetic,
        "outgrown": any(each.outgrown for each in found.predictors),
        "predictors": list(map(_predictor_document, found.predictors)),
        "performance": labels[0] if len(labels) == 1 else several,
        "periods": [
            {
                "name": period.name,
                "patients": period.patients,
                "predictors": {
                    predictor.name: _summary_document(predictor, summary) if result.shift else None
                    for predictor, summary, result in zip(
                        cohort.predictors, period.summaries, found.predictors, strict=True
                    )
                },
                "performance": list(map(asdict, period.scores)),
            }
            for period in found.periods[1:]
        ],
        "findings": found.findings,
    }


def log_entry(found: Monitoring, table: str, include: Sequence[str]) -> tuple[str, str, dict[str, object]]:
    """The kind, summary and inputs for a study's log."""
    inputs = {"model": str(found.model.recipe.outcome), "table": table, "include": list(include)}
    return "monitor", f"{headline(found)}. {verdict_words(found)}", {**inputs, "drifted": found.drifted}


def update_words(model: Model) -> str:
    """About a version that has just been made."""
    return f"{model.updates[-1]} Its validated {main_measure(model)} is {model.validation.main:.2f}."
