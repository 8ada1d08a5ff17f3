"""Drift-tested predictions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from threading import Lock

import numpy as np

from desktop_app.engine.drift.population import population_votes, swings
from desktop_app.engine.drift.records import RecordWorlds, refit_records
from desktop_app.engine.drift.strategy import Call, Strategy
from desktop_app.engine.drift.verdict import Verdict
from desktop_app.engine.drift.votes import Votes
from desktop_app.engine.findings import Finding, Severity, info, warning
from desktop_app.engine.learning.scorers import Floats
from desktop_app.engine.progress import SILENT, Progress
from desktop_app.engine.study.model import Model
from desktop_app.engine.workflows.patients import Patient, code_patient

BATCH = 256


@dataclass(frozen=True, eq=False)
class Forecast:
    values: Floats
    """Coded."""
    risk: float
    interval: tuple[float, float]
    risk_range: tuple[float, float]
    """Under drift of the whole population."""
    verdict: Verdict
    causes: tuple[str, ...]
    """The predictors whose drift splits the worlds, strongest first."""


@dataclass(frozen=True, eq=False)
class Prediction:
    patient: Patient
    forecast: Forecast | None
    """None if the patient was refused."""
    findings: tuple[Finding, ...]

    def call(self, strategy: Strategy) -> Call:
        return self.forecast.verdict.call(strategy) if self.forecast else Call.REFUSED


class Forecaster:
    """A model, and its record worlds once a patient has needed them."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._worlds: RecordWorlds | None = None
        self._lock = Lock()

    def worlds(self, progress: Progress = SILENT) -> RecordWorlds:
        while not self._lock.acquire(timeout=0.1):
            progress.check()
        try:
            model = self.model
            self._worlds = self._worlds or refit_records(model.cohort, model.fit, model.box, progress)
            return self._worlds
        finally:
            self._lock.release()

    def predict(self, patients: Sequence[Patient], progress: Progress = SILENT) -> list[Prediction]:
        model = self.model
        coded = [code_patient(model, patient) for patient in patients]
        accepted = [
            row
            for row, (_, found) in enumerate(coded)
            if all(f.severity is not Severity.ERROR for f in found)
        ]
        forecasts: dict[int, Forecast] = {}
        for start in range(0, len(accepted), BATCH):
            rows, worlds = accepted[start : start + BATCH], self.worlds(progress.part(0, 0.7))
            values = np.array([coded[row][0] for row in rows])
            features = model.fit.preparation.apply(values)
            parts = values, features, model.refits.interval(features), worlds.votes(features, model.cutoff)
            for row, *own in zip(rows, *parts, strict=True):
                progress.update(0.7 + 0.3 * row / len(patients), "testing against drift")
                forecasts[row] = self._forecast(*own)
        return [
            Prediction(patient, forecasts.get(row), (*coded[row][1], *self._caveats(forecasts.get(row))))
            for row, patient in enumerate(patients)
        ]

    def _forecast(self, values: Floats, features: Floats, interval: Floats, records: Votes) -> Forecast:
        model = self.model
        score = model.fit.scorer.score(features[None])[0, 0]
        population = population_votes(model.fit.scorer, model.box, features, model.cutoff)
        harmful, informative = model.recipe.outcome.harmful, model.validation.informative
        verdict = Verdict(float(score), model.cutoff, records, population, harmful, informative)
        risk, low, high = model.fit.calibration.risk(
            np.array([score, population.low, population.high])
        ).tolist()
        ends = (min(float(interval[0]), risk), max(float(interval[1]), risk))
        return Forecast(values, risk, ends, (low, high), verdict, self._causes(features, verdict))

    def _causes(self, features: Floats, verdict: Verdict) -> tuple[str, ...]:
        """The fewest predictors without whose drift the others could not reach the cutoff."""
        if verdict.unanimous:
            return ()
        model, gap = self.model, verdict.cutoff - verdict.score
        swing = swings(model.fit.scorer, model.box, features, 1 if gap > 0 else -1)
        order = np.argsort(-swing)
        needed = 1 + int((swing.sum() - swing[order].cumsum() >= abs(gap)).sum())
        return tuple(model.cohort.predictors[model.box.predictors[place]].name for place in order[:needed])

    def _caveats(self, forecast: Forecast | None) -> list[Finding]:
        model, found = self.model, []
        if model.synthetic:
            found.append(
                warning("Model", "It was trained on synthetic data, and says nothing of real patients.")
            )
        if forecast is None:
            return found
        if not model.validation.informative:
            cause = f"Its validated AUC of {model.validation.auc:.2f} is no better than chance, so it makes no call."
            found.append(warning("Model", cause))
        if not model.box.size:
            found.append(info("Model", "None of its predictors drifts, so every world is the observed one."))
        if forecast.interval[0] < model.threshold <= forecast.interval[1]:
            found.append(info("Risk", "Its 95% interval crosses the threshold."))
        return found


def named_findings(prediction: Prediction) -> list[Finding]:
    """The findings with the patient in their subject, for a list that covers many patients."""
    return [
        found
        if found.subject == "Model"
        else replace(found, subject=f"{prediction.patient.id}, {found.subject}")
        for found in prediction.findings
    ]
