"""The demo's files. They are made on first use, through the same path as a user's own."""

import csv
import shutil
from dataclasses import astuple, dataclass, fields
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from desktop_app import product_version
from desktop_app.engine.files import FOLDERS
from desktop_app.engine.progress import SILENT, Progress

RECIPE = """\
# Synthetic: no real patient is in this study.
table = "synthetic_outcomes.csv"
dicom = "dicom"
id = "patient"
predictors = ["Rectum V65Gy[%]", "age", "anticoagulants"]
threshold = 0.2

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
    recipe: Path
    model: Path

    @classmethod
    def within(cls, folder: Path) -> "DemoFiles":
        names = ("dicom", "synthetic_outcomes.csv", "synthetic_recipe.toml", "synthetic_model.isomodel")
        return cls(*(folder / name for name in names))


def prepare_demo(progress: Progress = SILENT) -> DemoFiles:
    folder = FOLDERS.user_cache_path / f"synthetic-demo-{product_version()}"
    demo = DemoFiles.within(folder)
    if not all(path.exists() for path in astuple(demo)):
        folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder.parent) as scratch:
            draft = Path(scratch, "demo")
            _make(DemoFiles.within(draft), progress)
            shutil.rmtree(folder, ignore_errors=True)
            draft.rename(folder)
    return demo


def _make(demo: DemoFiles, progress: Progress) -> None:
    from desktop_app.engine.study.model_file import save_model
    from desktop_app.engine.study.recipe import read_recipe
    from desktop_app.engine.threads import map_threads
    from desktop_app.engine.workflows.demo.patients import PATIENTS, Record, write_patient
    from desktop_app.engine.workflows.train import train_from_files

    write = partial(write_patient, folder=demo.dicom)
    records = map_threads(write, range(1, PATIENTS + 1), progress.part(0, 0.45), "writing synthetic patients")
    with demo.table.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([[field.name for field in fields(Record)], *map(astuple, records)])
    demo.recipe.write_text(RECIPE, encoding="utf-8")
    save_model(train_from_files(read_recipe(demo.recipe), progress.part(0.45, 1)).model, demo.model)
