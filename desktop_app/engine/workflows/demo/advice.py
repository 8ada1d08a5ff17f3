"""The demo's diagnosis pathway and choice of therapy. Every relation in them is made up."""

import csv
from pathlib import Path

import numpy as np

from desktop_app.engine.advice.pathway import Hypothesis, Pathway, write_pathway
from desktop_app.engine.cohort.table_file import read_table
from desktop_app.engine.progress import Progress
from desktop_app.engine.study import documents
from desktop_app.engine.study.database import Study
from desktop_app.engine.study.model_file import save_model
from desktop_app.engine.study.recipe import make_recipe
from desktop_app.engine.workflows.train import train

PATIENTS = 240
# Each hypothesis has its severity, the predictors that screen for it, and those that test it.
HYPOTHESES = {
    "Radiation proctitis": (
        4,
        ["urgency_score", "anticoagulants"],
        ["telangiectasia_score", "urgency_score"],
    ),
    "Colorectal cancer": (10, ["age", "weight_loss_kg"], ["faecal_hb_ug_per_g", "weight_loss_kg"]),
    "Haemorrhoids": (1, ["straining_days_a_week"], ["anoscopy_score", "straining_days_a_week"]),
}
QUICK = {"folds": 3, "repeats": 1}


def _write_clinic(path: Path) -> None:
    random = np.random.default_rng(3)
    cause = random.choice(3, PATIENTS, p=(0.5, 0.15, 0.35))
    proctitis, cancer, piles = cause == np.arange(3)[:, None]

    def scored(mean: np.ndarray, sd: float, most: float) -> np.ndarray:
        return random.normal(mean, sd).clip(0, most).round()

    columns = {
        "patient": [f"SYNTH-CLINIC-{number:03}" for number in range(PATIENTS)],
        "synthetic": ["yes"] * PATIENTS,
        "diagnosis": np.array(list(HYPOTHESES))[cause],
        "age": scored(70 + 4 * cancer, 6, 95),
        "anticoagulants": np.where(random.random(PATIENTS) < 0.15 + 0.25 * proctitis, "yes", "no"),
        "urgency_score": scored(3 + 3 * proctitis, 2, 10),
        "weight_loss_kg": scored(1 + 3 * cancer, 2, 20),
        "straining_days_a_week": scored(1.5 + 2.5 * piles, 1.5, 7),
        "telangiectasia_score": scored(2 + 4 * proctitis, 1.6, 10),
        "faecal_hb_ug_per_g": scored(60 + 110 * cancer, 45, 400),
        "anoscopy_score": scored(2 + 4 * piles, 1.6, 10),
    }
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([list(columns), *zip(*columns.values(), strict=True)])


def add_advice(study: Study, progress: Progress) -> None:
    folder = study.path.parent
    _write_clinic(clinic := folder / "synthetic_bleeding_clinic.csv")
    table, hypotheses = read_table(clinic), []
    for name, (severity, *stages) in progress.over(HYPOTHESES.items(), "training the pathway's models"):
        files = [folder / f"synthetic_{name.split()[-1].lower()}_{stage}.isomodel" for stage in (1, 2)]
        for path, predictors, threshold in zip(files, stages, (0.05, 0.15), strict=True):
            outcome = {"column": "diagnosis", "positive": f"== {name}"}
            given = {
                "table": str(clinic),
                "predictors": predictors,
                "outcome": outcome,
                "threshold": threshold,
            }
            save_model(
                train(make_recipe(given | {"validation": QUICK, "learner": {"C": 1}}), table).model, path
            )
        hypotheses.append(
            Hypothesis(name=name, severity=severity, screen=str(files[0]), confirm=str(files[1]))
        )
    pathway = Pathway(name="Rectal bleeding after radiotherapy (synthetic)", hypothesis=tuple(hypotheses))
    write_pathway(pathway, path := folder / "synthetic_pathway.toml")
    documents.store(study, documents.PATHWAY, str(path))
    recipe = {
        "study": str(study.path),
        "id": "patient",
        "predictors": ["age", "diabetes", "bowel_score_before"],
        "outcome": {"column": "bowel_score_follow_up", "kind": "continuous", "harmful": False},
    }
    documents.store(study, documents.THERAPY, {"column": "bowel_programme", "recipe": recipe})
