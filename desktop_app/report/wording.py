"""A prediction and its model in plain words."""

import math

from desktop_app.engine.drift.strategy import Call, Strategy
from desktop_app.engine.drift.votes import Votes
from desktop_app.engine.spelling import counted, percent
from desktop_app.engine.study.model import Model
from desktop_app.engine.workflows.predict import Forecast


def amount(model: Model, risk: float) -> str:
    return f"{risk:.4g}" if model.cohort.continuous else percent(risk)


def span(model: Model, ends: tuple[float, float]) -> str:
    return " to ".join(amount(model, end) for end in ends)


def noun(model: Model) -> str:
    return "value" if model.cohort.continuous else "risk"


def headline(model: Model, forecast: Forecast) -> str:
    name = f"{model.cohort.labels[forecast.label]}: " * (model.cohort.task == "multi-class")
    return name + amount(model, forecast.risk)


def classes_words(model: Model, forecast: Forecast) -> str:
    risks = zip(model.cohort.labels, forecast.risks.tolist(), strict=True)
    return "; ".join(f"{name}: {percent(risk)}" for name, risk in risks if model.cohort.task == "multi-class")


def title(model: Model, label: int | None = None) -> str:
    if label is not None and model.cohort.task == "multi-label":
        return f"Risk of {model.cohort.labels[label]}"
    lead = {"continuous": "Expected", "multi-class": "Likeliest class of"}.get(model.cohort.task, "Risk of")
    return f"{lead} {model.recipe.outcome}"


def reference(model: Model) -> str:
    """What a risk is held against. With no threshold of the user's, that is only the cohort's average."""
    return "cohort average" if model.recipe.threshold is None else "threshold"


def call_words(model: Model, forecast: Forecast, call: Call) -> str:
    if model.cohort.task == "multi-class" and call is Call.POSITIVE:
        return f"● {model.cohort.labels[forecast.label]}"
    side = {Call.POSITIVE: "▲ Above", Call.NEGATIVE: "▼ Below"}.get(call)
    return f"{side} {reference(model)}" if side else f"◆ {call.capitalize()}"


def strategy_words(model: Model, forecast: Forecast, strategy: Strategy) -> str:
    verdict = forecast.verdict
    text, support = call_words(model, forecast, verdict.call(strategy)), verdict.vote_confidence
    if strategy is Strategy.VOTE and support is not None and not verdict.unanimous:
        text += f", backed by {percent(support, 0)} of worlds"
    return text


def imagined_words(model: Model, forecast: Forecast) -> str:
    """Of a forecast that has no record worlds."""
    text = f"Would be {headline(model, forecast)}, under drift {span(model, forecast.risk_range)}."
    if not forecast.verdict.may_call:
        return text
    if not forecast.verdict.unanimous:
        return f"{text} The population worlds would disagree."
    call = forecast.verdict.call(Strategy.CAUTIOUS)
    return f"{text} {call_words(model, forecast, call)} in the population worlds."


def verdict_words(model: Model, forecast: Forecast, final: bool = True) -> str:
    """It is not `final` while record worlds are still being refitted."""
    verdict, threshold = forecast.verdict, model.threshold(forecast.label)
    if not model.validation.informative(forecast.label):
        return "The model validated no better than chance, so it makes no call."
    if model.cohort.task == "multi-class":
        name = model.cohort.labels[forecast.label]
        holds, breaks = (
            f"'{name}' stays the likeliest class",
            f"Drift could put another class ahead of '{name}'",
        )
    elif threshold is None:
        return "The model states no threshold, so it makes no call."
    else:
        line = f"the {reference(model)} of {amount(model, threshold)}"
        holds = f"The {noun(model)} stays {'above' if verdict.score >= verdict.cutoff else 'below'} {line}"
        breaks = f"Drift could carry this {noun(model)} across {line}"
    if not verdict.unanimous:
        text = f"{breaks}. Check again: {', '.join(forecast.causes)}."
    elif not final:
        text = f"{holds} in the worlds checked so far."
    elif sampled := [v.checked for v in (verdict.records, verdict.population) if v.method == "sampled"]:
        text = f"{holds} under drift, with no dissent in {sum(sampled):,} sampled worlds."
    else:
        text = f"{holds} in every drifted world."
    if threshold is not None and forecast.interval[0] < threshold <= forecast.interval[1]:
        text += f" Its 95% interval crosses the {reference(model)}."
    if final and model.recipe.action and verdict.call(Strategy.CAUTIOUS) is Call.POSITIVE:
        text += f" The model's action for this call: {model.recipe.action}"
    return text


def many(count: int) -> str:
    return f"{count:,}" if count < 10**9 else f"about 10^{round(math.log10(count))}"


def votes_words(model: Model, votes: Votes) -> str:
    side = "agree" if model.cohort.task == "multi-class" else "above"
    if not votes.checked:
        return f"{many(votes.worlds)}, being refitted…"
    if votes.method == "sampled":
        return f"{votes.positive:,} of {votes.checked:,} sampled {side} ({many(votes.worlds)} in all)"
    count = f"{votes.positive:,}" if votes.worlds < 10**9 else percent(votes.share)
    return f"{count} of {many(votes.worlds)} {side} (exact)"


def model_words(model: Model) -> str:
    cohort = model.cohort
    learners = [fit.learner for fit in model.fits]
    names = {each.describe(cohort.continuous) if len(learners) == 1 else each.name() for each in learners}
    events = f" with {counted(cohort.events, 'event')}" * (cohort.task == "binary")
    return (
        f"{'; '.join(sorted(names))}. Trained on {model.trained_on}, "
        f"from {counted(cohort.patient_count, 'patient')}"
        f"{events}. Validated {'R²' if cohort.continuous else 'AUC'} {model.validation.main:.2f}."
    )
