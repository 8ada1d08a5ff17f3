"""Taking one patient through a diagnosis pathway."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

from desktop_app.engine.advice.pathway import Hypothesis, Pathway
from desktop_app.engine.drift.strategy import Call, Strategy
from desktop_app.engine.errors import InputError
from desktop_app.engine.findings import Finding, Severity
from desktop_app.engine.spelling import key
from desktop_app.engine.study.model import Model
from desktop_app.engine.study.model_file import load_model
from desktop_app.engine.workflows.patients import eligibility, unanswered
from desktop_app.engine.workflows.predict import Forecaster, Prediction

Predict = Callable[[Forecaster], Prediction]


class Tag(StrEnum):
    POSSIBLE = "possible"
    UNDECIDED = "undecided"
    UNTESTED = "not tested"
    DISCARDED = "discarded"
    INELIGIBLE = "no model for this patient"


@dataclass(frozen=True, eq=False)
class Opened:
    pathway: Pathway
    forecasters: Mapping[str, Forecaster]
    """By file."""

    @property
    def models(self) -> list[Model]:
        return [each.model for each in self.forecasters.values()]


def open_pathway(pathway: Pathway) -> Opened:
    forecasters = {}
    for name in dict.fromkeys(name for each in pathway.hypothesis for name in (each.screen, each.confirm)):
        path = Path(name)
        if not path.is_file():
            raise InputError(name, "There is no such model file.", "Edit the pathway.")
        model = load_model(path)
        if model.cohort.task != "binary" or not model.recipe.outcome.harmful:
            raise InputError(
                path.name, "A pathway needs a yes-or-no model whose event is that the diagnosis holds."
            )
        if model.recipe.threshold is None:
            cause = "It states no threshold, and a risk below the cohort's average rules nothing out."
            raise InputError(path.name, cause, "Train or approve it with a threshold.")
        forecasters[name] = Forecaster(model)
    return Opened(pathway, forecasters)


@dataclass(frozen=True, eq=False)
class Line:
    hypothesis: Hypothesis
    tag: Tag
    screened: Prediction | None = None
    tested: Prediction | None = None
    """By the second model. None if it was not reached."""
    needs: tuple[str, ...] = ()
    """The values that would take it further."""

    @property
    def priority(self) -> float | None:
        """The strength of evidence, which is the screening probability, times the severity."""
        forecast = self.screened.forecast if self.screened else None
        return forecast.risk * self.hypothesis.severity if forecast else None

    @property
    def findings(self) -> list[Finding]:
        found = [each for one in (self.screened, self.tested) if one for each in one.findings]
        return [each for each in found if each.severity is not Severity.INFO]


@dataclass(frozen=True, eq=False)
class Walk:
    strategy: Strategy
    lines: Sequence[Line]
    """In the order in which they are tested."""
    step: str
    needs: tuple[str, ...]
    """What the next step is, and what it asks for. Both are empty at the end."""


def walk(opened: Opened, predict: Predict, strategy: Strategy, unavailable: Collection[str] = ()) -> Walk:
    """As far as the patient's values allow. Values that are `unavailable` are not asked for again."""

    def asked(names: Sequence[str]) -> tuple[str, ...]:
        return () if set(names) & set(unavailable) else tuple(names)

    entries: dict[str, list[Hypothesis]] = {}
    for each in opened.pathway.hypothesis:
        entries.setdefault(key(each.name), []).append(each)
    lines = [_screen(opened, alternatives, predict, strategy) for alternatives in entries.values()]
    lines.sort(
        key=lambda line: (line.tag is Tag.INELIGIBLE, line.priority is not None, -(line.priority or 0))
    )
    # Eligibility is asked first, since it decides which models there are.
    for step, reached in (("Eligibility", False), ("Screening", True)):
        names = [name for line in lines if bool(line.screened) == reached for name in asked(line.needs)]
        if names:
            return Walk(strategy, lines, step, tuple(dict.fromkeys(names)))
    lines = [_test(opened, line, predict, strategy) for line in lines]
    waiting = next((line for line in lines if asked(line.needs)), None)
    return Walk(
        strategy,
        lines,
        f"Testing {waiting.hypothesis.name}" if waiting else "",
        waiting.needs if waiting else (),
    )


def _screen(opened: Opened, alternatives: Sequence[Hypothesis], predict: Predict, strategy: Strategy) -> Line:
    for each in alternatives:
        stages = [opened.forecasters[name] for name in (each.screen, each.confirm)]
        known = [pair for stage in stages for pair in eligibility(stage.model, predict(stage).patient)]
        if any(holds is False for _, holds in known):
            continue
        if unknown := [name for name, holds in known if holds is None]:
            return Line(each, Tag.UNTESTED, needs=tuple(dict.fromkeys(unknown)))
        found = predict(stages[0])
        tag = Tag.DISCARDED if found.call(strategy) is Call.NEGATIVE else Tag.UNTESTED
        return Line(each, tag, found, needs=unanswered(stages[0].model, found.patient, found.findings))
    return Line(alternatives[0], Tag.INELIGIBLE)


def _test(opened: Opened, line: Line, predict: Predict, strategy: Strategy) -> Line:
    if line.tag is not Tag.UNTESTED or line.priority is None:
        return line
    stage = opened.forecasters[line.hypothesis.confirm]
    found = predict(stage)
    tags = {Call.POSITIVE: Tag.POSSIBLE, Call.NEGATIVE: Tag.DISCARDED, Call.UNDECIDED: Tag.UNDECIDED}
    needs = unanswered(stage.model, found.patient, found.findings)
    return replace(line, tag=tags.get(found.call(strategy), Tag.UNTESTED), tested=found, needs=needs)
