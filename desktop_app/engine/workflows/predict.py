"""Drift-tested predictions."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from threading import Lock

import numpy as np

from desktop_app.engine.drift.population import box_range, population_votes, swings
from desktop_app.engine.drift.question import Question
from desktop_app.engine.drift.records import RecordWorlds
from desktop_app.engine.drift.strategy import Call, Strategy
from desktop_app.engine.drift.verdict import Verdict
from desktop_app.engine.drift.votes import Votes
from desktop_app.engine.findings import Finding, Severity, info, warning
from desktop_app.engine.learning.scorers import Floats
from desktop_app.engine.progress import SILENT, Progress
from desktop_app.engine.spatial.names import groups_of
from desktop_app.engine.study.model import Model
from desktop_app.engine.workflows.model_caveats import chance_words, flag_finding
from desktop_app.engine.workflows.patients import Patient, code_patient

BATCH = 256


@dataclass(frozen=True, eq=False)
class Forecast:
    values: Floats
    """Coded."""
    question: Question
    risks: Floats
    """Of every label. For a continuous outcome, a risk here is its predicted value."""
    interval: tuple[float, float]
    risk_range: tuple[float, float]
    """Under drift of the whole population."""
    verdict: Verdict
    causes: tuple[str, ...]
    """The predictors whose drift splits the worlds, strongest first."""

    @property
    def label(self) -> int:
        """Which of the model's labels it is about. Among classes, the likeliest."""
        return self.question.label

    @property
    def risk(self) -> float:
        return float(self.risks[self.label])


@dataclass(frozen=True, eq=False)
class Prediction:
    """A multi-label model gives each patient one for every label."""

    patient: Patient
    label: int
    forecast: Forecast | None
    """None if the patient was refused."""
    findings: tuple[Finding, ...]

    def call(self, strategy: Strategy) -> Call:
        return self.forecast.verdict.call(strategy) if self.forecast else Call.REFUSED


class Forecaster:
    """A model, and the record worlds that its patients have needed so far. Any thread may use it."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._lock = Lock()

    @cached_property
    def _worlds(self) -> RecordWorlds:
        return RecordWorlds(self.model.cohort, self.model.fits, self.model.box)

    @property
    def previews(self) -> tuple[int, ...]:
        """Samples of record worlds that are worth showing while the full answer is worked out."""
        return self._worlds.previews

    def predict(
        self,
        patients: Sequence[Patient],
        progress: Progress = SILENT,
        sample: int | None = None,
        labels: Sequence[int] | None = None,
    ) -> list[Prediction]:
        """With a `sample`, only so many record worlds are refitted. By default, all labels are predicted."""
        model = self.model
        coded = [code_patient(model, patient) for patient in patients]
        labels = labels or range(len(model.fits) if model.cohort.task == "multi-label" else 1)
        accepted = [
            (row, label)
            for row, (_, found) in enumerate(coded)
            for label in labels
            if all(each.severity is not Severity.ERROR for each in found)
        ]
        forecasts: dict[tuple[int, int], Forecast] = {}
        for start in range(0, len(accepted), BATCH):
            batch = accepted[start : start + BATCH]
            part = progress.part(start / len(accepted), (start + len(batch)) / len(accepted))
            values, asked = np.array([coded[row][0] for row, _ in batch]), [label for _, label in batch]
            forecasts.update(zip(batch, self._forecasts(values, asked, sample, part), strict=True))
        return [
            Prediction(
                patient, label, found := forecasts.get((row, label)), (*coded[row][1], *self._caveats(found))
            )
            for row, patient in enumerate(patients)
            for label in labels
        ]

    def imagine(self, values: Floats, label: int, progress: Progress = SILENT) -> Forecast:
        """For coded values, at once: no record world is refitted."""
        return self._forecasts(values[None], [label], 0, progress)[0]

    def _forecasts(
        self, values: Floats, labels: Sequence[int], sample: int | None, progress: Progress
    ) -> list[Forecast]:
        risks, intervals = self.model.risks(values), self.model.intervals(values)
        questions = list(map(self._question, labels, risks))
        with self._turn(progress) if sample != 0 else nullcontext():
            records = self._worlds.votes(values, questions, progress.part(0, 0.8), sample is None, sample)
        return [
            self._forecast(values[at], questions[at], risks[at], intervals[at], records[at])
            for at in progress.part(0.8, 1).over(range(len(values)), "shifting the population")
        ]

    @contextmanager
    def _turn(self, progress: Progress) -> Iterator[None]:
        while not self._lock.acquire(timeout=0.1):
            progress.check()
        try:
            yield
        finally:
            self._lock.release()

    def _question(self, label: int, risks: Floats) -> Question:
        """With no threshold, a continuous outcome is held against the cohort's mean, and gets no call."""
        model = self.model
        if model.cohort.task == "multi-class":
            return Question(int(risks.argmax()), among_classes=True)
        cutoff = model.cutoff(label)
        return Question(label, model.cohort.event_rate if cutoff is None else cutoff)

    def _forecast(
        self, values: Floats, question: Question, risks: Floats, intervals: Floats, records: Votes
    ) -> Forecast:
        model, label = self.model, question.label
        population = population_votes(model.fits, model.box, values, question)
        may_call = model.validation.informative(label) and (
            question.among_classes or model.threshold(label) is not None
        )
        score = float(question.ask(model.fits, values[None])[0])
        verdict = Verdict(
            score,
            question.cutoff,
            records,
            population,
            model.recipe.outcome.harmful,
            may_call,
            question.among_classes,
        )
        if question.among_classes:
            low, high = class_risk_range(model, values, label)
        else:
            low, high = (
                model.fits[label].calibration.risk(np.array([population.low, population.high])).tolist()
            )
        interval = (float(intervals[label, 0]), float(intervals[label, 1]))
        causes = () if verdict.unanimous else self._causes(values, question, abs(score - question.cutoff))
        return Forecast(values, question, risks, interval, (low, high), verdict, causes)

    def _causes(self, values: Floats, question: Question, gap: float) -> tuple[str, ...]:
        """The fewest predictors without whose drift the others could not reach the cutoff."""
        model = self.model
        swing = swings(model.fits, model.box, values, question)
        order = np.argsort(-swing)
        needed = 1 + int((swing.sum() - swing[order].cumsum() >= gap).sum())
        moved = [np.flatnonzero(model.box.moves[axis]) for axis in order[:needed]]
        return tuple(groups_of([model.cohort.predictors[place].name for places in moved for place in places]))

    def _caveats(self, forecast: Forecast | None) -> list[Finding]:
        model = self.model
        found = [flag_finding(model.flag)] if model.flag else []
        if model.synthetic:
            found.append(
                warning("Model", "It was trained on synthetic data, and says nothing of real patients.")
            )
        if forecast is None:
            return found
        if not model.validation.informative(forecast.label):
            found.append(warning("Model", f"{chance_words(model, forecast.label)} It makes no call."))
        if not model.box.size:
            found.append(info("Model", "None of its predictors drifts, so every world is the observed one."))
        threshold = model.threshold(forecast.label)
        if threshold is not None and forecast.interval[0] < threshold <= forecast.interval[1]:
            found.append(info("Risk", "Its 95% interval crosses the threshold."))
        return found


def class_risk_range(model: Model, values: Floats, label: int) -> tuple[float, float]:
    return box_range(lambda points: model.risks(values - points @ model.box.moves)[:, label], model.box.size)


def named_findings(prediction: Prediction) -> list[Finding]:
    """The findings with the patient in their subject, for a list that covers many patients."""
    return [
        found
        if found.subject == "Model"
        else replace(found, subject=f"{prediction.patient.id}, {found.subject}")
        for found in prediction.findings
    ]
