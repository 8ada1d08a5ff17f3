"""The prediction for the patient on show. It is cleared the moment that anything it rests on changes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from desktop_app.engine.findings import Finding, Severity
from desktop_app.engine.progress import Progress
from desktop_app.engine.spelling import key, listed
from desktop_app.gui.state.jobs import JobRunner
from desktop_app.gui.state.modelling import ModellingState
from desktop_app.gui.state.patient import PatientState
from desktop_app.gui.state.study import StudyState
from desktop_app.gui.state.value import Value

if TYPE_CHECKING:
    from desktop_app.engine.cohort.column import Cell
    from desktop_app.engine.learning.scorers import Floats
    from desktop_app.engine.study.model import Model
    from desktop_app.engine.workflows.patients import Patient
    from desktop_app.engine.workflows.predict import Forecast, Forecaster, Prediction
    from desktop_app.engine.workflows.robustness import Breaking

VALUES, PREDICTION, BREAKING, WHAT_IF = "patient values", "prediction", "breaking point", "what if"


@dataclass(frozen=True, eq=False)
class Result:
    model: "Model"
    prediction: "Prediction"
    final: bool
    """False while more record worlds are being refitted."""


class PredictionState:
    def __init__(
        self, jobs: JobRunner, patient: PatientState, modelling: ModellingState, study: StudyState
    ) -> None:
        self._jobs, self._patient, self._modelling, self._study = jobs, patient, modelling, study
        self.known: Value[Patient | None] = Value(None)
        """What the table and the case say of the patient."""
        self.result: Value[Result | str] = Value("")
        """The prediction, or why there is none yet."""
        self.breaking: Value[Breaking | None] = Value(None)
        self.imagined: Value[Forecast | None] = Value(None)
        """For values that are not the patient's. It has no record worlds."""
        self._label = 0
        self._forecaster: Forecaster | None = None
        self._typed: dict[object, dict[str, str]] = {}
        self._inputs: object = None
        self._logged: object = None
        modelling.model.watch(self._use)
        patient.catalogue.watch(lambda _: self._typed.clear())
        for value in (modelling.table, patient.patient_id, patient.selected, patient.choices, study.aliases):
            value.watch(lambda _: self._gather())

    @property
    def typed(self) -> dict[str, str]:
        """Cases with no id are told apart by their own keys."""
        case = self._patient.selected.value
        return self._typed.setdefault(self._patient.patient_id.value or (case and case.key), {})

    def type(self, name: str, text: str) -> None:
        self.typed[name] = text
        self._again()

    def show_label(self, label: int) -> None:
        self._label = label
        self._again()

    def _again(self) -> None:
        if self.known.value:
            self._predict()
        elif VALUES not in self._jobs.running:
            self._inputs = None
            self._gather()

    def value_of(self, name: str) -> tuple["Cell", str]:
        """A predictor's value for the patient on show, and where it comes from."""
        known = self.known.value
        reading = known.case.readings.get(name) if known and known.case else None
        if reading and reading.value is not None:
            return reading.value, "DICOM"
        if name in self.typed:
            return self.typed[name], "typed"
        value = known.values.get(name, "") if known else ""
        return value, "table" * (value != "")

    def _use(self, model: "Model | None") -> None:
        self._label, self._forecaster = 0, None
        if model:
            from desktop_app.engine.workflows.predict import Forecaster

            self._forecaster = Forecaster(model)
        self._gather()

    def _clear(self, why: str) -> None:
        self._jobs.drop(PREDICTION, BREAKING, WHAT_IF)
        self.breaking.set(None)
        self.imagined.set(None)
        self.result.set(why)

    def _gather(self) -> None:
        model, opened = self._modelling.model.value, self._modelling.table.value
        patient_id, case = self._patient.patient_id.value, self._patient.selected.value
        choices, mapped = self._patient.choices_for(case) if case else None, self._study.aliases.value
        inputs = (model, opened, patient_id, case, choices, mapped)
        if inputs == self._inputs:
            return
        self._inputs = inputs
        self._jobs.drop(VALUES)
        self._clear("Reading the patient's values…")
        self.known.set(None)
        if model is None:
            return
        read = partial(self.reader(), model)
        self._jobs.submit(VALUES, "Reading the patient's values", read, self._gathered, self._failed)

    def reader(self) -> Callable[["Model", Progress], "Patient"]:
        """For a job: what the table and the case say of the patient now on show, as any model needs it."""
        patient, opened, mapped = self._patient, self._modelling.table.value, self._study.aliases.value
        patient_id, case = patient.patient_id.value or "", patient.selected.value
        chosen = [(case, patient.choices_for(case))] if case else []
        plans = [(plan, patient.choices_for(plan)) for plan in patient.plans_of(case)] if case else []

        def read(model: "Model", progress: Progress) -> "Patient":
            from desktop_app.engine.workflows.patients import Patient, table_patients, values_by_patient
            from desktop_app.engine.workflows.predict_inputs import measure_plans

            own = opened.table.about(patient_id, model.recipe.id) if opened and patient_id else None
            values = values_by_patient(table_patients(model, own) if own else []).get(key(patient_id), {})
            return Patient(patient_id, values, *measure_plans(model, chosen, plans, mapped, progress))

        return read

    def _gathered(self, patient: "Patient") -> None:
        self.known.set(patient)
        self._predict()

    def _predict(self) -> None:
        forecaster, known = self._forecaster, self.known.value
        assert forecaster and known
        self._clear("Testing against drift…")
        self._refine(forecaster, known.given(self.typed, forecaster.model), forecaster.previews)

    def _refine(self, forecaster: "Forecaster", patient: "Patient", previews: Sequence[int]) -> None:
        """Show each preview's sample of record worlds in turn, and then the full answer."""
        label, sample = self._label, previews[0] if previews else None

        def done(prediction: "Prediction") -> None:
            if blank := self._unanswered(forecaster.model, prediction):
                self.result.set(f"Fill in {listed(blank)} to see the result.")
                return
            self.result.set(Result(forecaster.model, prediction, not (previews and prediction.forecast)))
            if prediction.forecast and previews:
                self._refine(forecaster, patient, previews[1:])
            elif prediction.forecast:
                self._conclude(forecaster.model, prediction, prediction.forecast)

        def work(progress: Progress) -> "Prediction":
            return forecaster.predict([patient], progress, sample, [label])[0]

        self._jobs.submit(PREDICTION, "Testing against drift", work, done, self._failed)

    def _unanswered(self, model: "Model", prediction: "Prediction") -> list[str]:
        """The blank values, if they are all that stands in the way."""
        refused = {key(found.subject) for found in prediction.findings if found.severity is Severity.ERROR}
        measured = prediction.patient.case.readings if prediction.patient.case else {}
        blank = [
            n for n in model.inputs if key(n) in refused and self.value_of(n)[0] == "" and n not in measured
        ]
        return blank if len(blank) == len(refused) else []

    def _conclude(self, model: "Model", prediction: "Prediction", forecast: "Forecast") -> None:
        def work(progress: Progress) -> "Breaking":
            from desktop_app.engine.workflows.robustness import breaking_point

            return breaking_point(model, forecast, progress)

        if forecast.verdict.may_call and model.box.size:
            self._jobs.submit(BREAKING, "Finding how much drift the call takes", work, self.breaking.set)
        study = self._study.current.value
        asked = (
            study,
            model.fits,
            model.recipe,
            prediction.patient.id,
            prediction.label,
            forecast.values.tobytes(),
        )
        if study and asked != self._logged:
            from desktop_app.report.predictions import log_predictions

            self._logged = asked
            self._study.queue("Writing the log", lambda study: log_predictions(study, model, [prediction]))

    def imagine(self, values: "Floats | None") -> None:
        """Answer for these coded values, or with None forget them."""
        forecaster, label = self._forecaster, self._label
        self._jobs.drop(WHAT_IF)
        if values is None or forecaster is None:
            self.imagined.set(None)
            return
        self._jobs.submit(
            WHAT_IF,
            "What if",
            lambda progress: forecaster.imagine(values, label, progress),
            self.imagined.set,
        )

    def _failed(self, finding: Finding) -> None:
        self.result.set(f"{finding} Change a value or the patient to try again.")
