"""A prediction and its model in plain words."""

from desktop_app.engine.drift.strategy import Call
from desktop_app.engine.drift.votes import Votes
from desktop_app.engine.spelling import counted, percent
from desktop_app.engine.study.model import Model
from desktop_app.engine.workflows.predict import Forecast


def span(ends: tuple[float, float]) -> str:
    return f"{percent(ends[0])} to {percent(ends[1])}"


def reference(model: Model) -> str:
    """What a risk is held against. With no threshold of the user's, that is only the cohort's average."""
    return "threshold" if model.recipe.threshold else "cohort average"


def call_words(model: Model, call: Call) -> str:
    side = {Call.POSITIVE: "▲ Above", Call.NEGATIVE: "▼ Below"}.get(call)
    return f"{side} {reference(model)}" if side else f"◆ {call.capitalize()}"


def verdict_words(model: Model, forecast: Forecast) -> str:
    verdict = forecast.verdict
    line = f"the {reference(model)} of {percent(model.threshold)}"
    side = "above" if verdict.score >= verdict.cutoff else "below"
    if not verdict.informative:
        text = f"The model validated no better than chance, so it cannot place a risk against {line}."
    elif not verdict.unanimous:
        text = f"Drift could carry this risk across {line}. Check again: {', '.join(forecast.causes)}."
    elif sampled := [v.checked for v in (verdict.records, verdict.population) if v.method == "sampled"]:
        text = (
            f"The risk stays {side} {line} under drift, with no dissent in {sum(sampled):,} sampled worlds."
        )
    else:
        text = f"The risk stays {side} {line} in every drifted world."
    if forecast.interval[0] < model.threshold <= forecast.interval[1]:
        text += f" Its 95% interval crosses the {reference(model)}."
    return text


def many(count: int) -> str:
    return f"{count:,}" if count < 10**9 else f"about 10^{len(str(count)) - 1}"


def votes_words(votes: Votes) -> str:
    if votes.method == "sampled":
        return f"{votes.positive:,} of {votes.checked:,} sampled above ({many(votes.worlds)} in all)"
    above = f"{votes.positive:,}" if votes.worlds < 10**9 else percent(votes.share)
    return f"{above} of {many(votes.worlds)} above (exact)"


def model_words(model: Model) -> str:
    cohort = model.cohort
    return (
        f"{model.fit.learner}. Trained on {model.trained_on}, from {counted(cohort.patient_count, 'patient')} "
        f"with {counted(cohort.events, 'event')}. Validated AUC {model.validation.auc:.2f}."
    )
