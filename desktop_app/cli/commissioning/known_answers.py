"""The engine against closed forms and scikit-learn."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from desktop_app.cli.commissioning.phantom import AGE, CLOSED_FORMS, DOSE, PATIENT, ROWS, Phantom
from desktop_app.engine.cohort.sample_size import pac_patients
from desktop_app.engine.dicom.catalogue import scan
from desktop_app.engine.dosimetry.metrics import parse_metric
from desktop_app.engine.study.model_file import load_model, save_model
from desktop_app.engine.study.recipe import make_recipe
from desktop_app.engine.workflows.dvh import case_dvhs
from desktop_app.engine.workflows.patients import Patient
from desktop_app.engine.workflows.predict import Forecaster
from desktop_app.engine.workflows.train import train_from_files

SIGMAS = {DOSE: 1.5, "age": 2.0}
LEARNERS: dict[str, tuple[dict[str, Any], Any]] = {
    "Logistic": ({"C": 1}, LogisticRegression(solver="newton-cholesky", tol=1e-10)),
    "SVM": ({"kind": "svm", "C": 1, "gamma": 0.25}, SVC(gamma=0.25, tol=1e-8)),
}


@dataclass(frozen=True)
class Check:
    name: str
    expected: str
    found: str
    passed: bool

    @classmethod
    def near(cls, name: str, expected: float, found: float | None, tolerance: float = 0) -> "Check":
        within = found is not None and bool(abs(found - expected) <= tolerance)
        shown = "nothing" if found is None else f"{found:.6g}"
        return cls(name, f"{expected:.6g}" + f" ± {tolerance:g}" * bool(tolerance), shown, within)


def dosimetry(phantom: Phantom) -> Iterator[Check]:
    (case,) = scan([phantom.dicom]).cases
    dvhs = case_dvhs(case)
    for name, expected in CLOSED_FORMS.items():
        found = dvhs.reading("Box", parse_metric(name)).value
        yield Check.near(
            f"DVH of a box in a linear dose: {name}", expected, found, 0.1 if "%" in name else 0.01
        )


def sample_size(_: Phantom) -> Iterator[Check]:
    yield Check.near("PAC bound for V 150, ε 0.1, δ 0.2", 366, pac_patients(math.log(150), 0.1, 0.2))


def models(phantom: Phantom) -> Iterator[Check]:
    for name in LEARNERS:
        yield from _model(phantom, name)


def _model(phantom: Phantom, name: str) -> Iterator[Check]:
    """The patient is the one nearest the threshold, whose worlds are the most divided."""
    settings, reference = LEARNERS[name]
    recipe = {"table": str(phantom.table), "predictors": list(SIGMAS), "outcome": {"column": "event"}}
    trained = train_from_files(make_recipe(recipe | {"learner": settings, "sigma": SIGMAS})).model
    save_model(trained, path := phantom.table.with_name("synthetic.isomodel"))
    model = load_model(path)
    cutoff, rows = model.cutoff() or 0, np.column_stack([np.linspace(35, 50, 61), np.full(61, AGE)])
    row = rows[np.abs(model.fits[0].score(rows) - cutoff).argmin()]
    forecast = (
        Forecaster(model)
        .predict([Patient(PATIENT, dict(zip(SIGMAS, row.tolist(), strict=True)))])[0]
        .forecast
    )
    assert forecast
    observed, values = StandardScaler().fit(phantom.values), phantom.values

    def score(world: np.ndarray, scaler: StandardScaler) -> float:
        fitted = reference.fit(scaler.transform(world), phantom.outcomes)
        return float(fitted.decision_function(scaler.transform([row]))[0])

    corners = np.array(list(product(*[(-2 * sigma, 2 * sigma) for sigma in SIGMAS.values()])))
    records = [score(values + np.outer(one, corner), observed) for one in np.eye(ROWS) for corner in corners]
    population = [score(values + corner, StandardScaler().fit(values + corner)) for corner in corners]
    verdict = forecast.verdict
    yield Check.near(f"{name}: score against scikit-learn", score(values, observed), verdict.score, 1e-4)
    yield Check.near(
        f"{name}: risk from the saved model", trained.risks(row[None]).item(), forecast.risk, 1e-12
    )
    for family, scores, votes in (
        ("record", records, verdict.records),
        ("population", population, verdict.population),
    ):
        above = sum(each >= cutoff for each in scores)
        yield Check.near(
            f"{name}: positive {family} worlds of {len(scores)}, by refitting", above, votes.positive
        )
