"""The demo's files. They are made on first use, through the same path as a user's own."""

import csv
import shutil
from dataclasses import astuple, dataclass, fields
from functools import partial
from pathlib import Path

from desktop_app import product_version
from desktop_app.engine.files import FOLDERS
from desktop_app.engine.progress import SILENT, Progress

RECIPE = """\
# Synthetic: no real patient is in this study.
study = "synthetic_prostate.isostudy"
id = "patient"
date = "treated"
predictors = ["Rectum V65Gy[%]", "age", "anticoagulants"]
threshold = 0.2
action = "Review the plan for rectal sparing."

[outcome]
column = "rectal_bleeding_grade"
positive = ">= 2"

[sigma]
"Rectum V65Gy[%]" = 1.0
age = 1.0
"""


@dataclass(frozen=True)
class DemoFiles:
    dicom: Path
    table: Path
    study: Path
    recipe: Path
    model: Path
    """It is written last."""

    @classmethod
    def within(cls, folder: Path) -> "DemoFiles":
        names = ("outcomes.csv", "prostate.isostudy", "recipe.toml", "model.isomodel")
        return cls(folder / "dicom", *(folder / f"synthetic_{name}" for name in names))


def prepare_demo(progress: Progress = SILENT) -> DemoFiles:
    """One that was left half made is made again."""
    folder = FOLDERS.user_cache_path / f"synthetic-demo-{product_version()}"
    demo = DemoFiles.within(folder)
    if not all(path.exists() for path in astuple(demo)):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True, exist_ok=True)
        _write_patients(demo, progress.part(0, 0.4))
        _make_study(demo, progress.part(0.4, 1))
    return demo


def _write_patients(demo: DemoFiles, progress: Progress) -> None:
    from desktop_app.engine.threads import map_threads
    from desktop_app.engine.workflows.demo.patients import PATIENTS, Record, write_patient

    write = partial(write_patient, folder=demo.dicom)
    records = map_threads(write, range(1, PATIENTS + 1), progress, "writing synthetic patients")
    with demo.table.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([[field.name for field in fields(Record)], *map(astuple, records)])


def _make_study(demo: DemoFiles, progress: Progress) -> None:
    from desktop_app.engine.cohort.table_file import read_table
    from desktop_app.engine.study import documents, library
    from desktop_app.engine.study.course_rule import Plans, Rule
    from desktop_app.engine.study.database import create_study
    from desktop_app.engine.study.library_entry import IN_USE
    from desktop_app.engine.study.model_file import save_model
    from desktop_app.engine.study.outcomes import store_table
    from desktop_app.engine.study.recipe import read_recipe
    from desktop_app.engine.workflows.demo.advice import add_advice
    from desktop_app.engine.workflows.studies.choosing import set_rule
    from desktop_app.engine.workflows.studies.importing import import_folders
    from desktop_app.engine.workflows.train import train_from_files

    demo.recipe.write_text(RECIPE, encoding="utf-8")
    with create_study(demo.study) as study:
        store_table(study, demo.table, read_table(demo.table))
        set_rule(study, Rule(Plans.FIRST))
        import_folders(study, [demo.dicom], progress.part(0, 0.7))
        add_advice(study, progress.part(0.7, 0.8))
        model = train_from_files(read_recipe(demo.recipe), progress.part(0.8, 1)).model
        entry = library.add(study, model, "Rectal bleeding", "Synthetic.")
        documents.store(study, IN_USE, library.approve(study, entry, entry.threshold, entry.action or "").id)
    save_model(model, demo.model)
