"""The figures of docs/advice.md.

python -m tests.benchmarks.advice DATA
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np

from desktop_app.engine.advice.pathway import Hypothesis, Pathway
from desktop_app.engine.advice.shelf import open_shelf
from desktop_app.engine.cohort.table_file import read_table
from desktop_app.engine.dicom.catalogue import scan
from desktop_app.engine.study.model_file import save_model
from desktop_app.engine.study.recipe import make_recipe
from desktop_app.engine.workflows.diagnosis import Tag, open_pathway, walk
from desktop_app.engine.workflows.dvh import load_case, loaded_dvhs
from desktop_app.engine.workflows.exposure import Naming
from desktop_app.engine.workflows.patients import table_patients
from desktop_app.engine.workflows.published import case_risks
from desktop_app.engine.workflows.therapy import learn_therapies, rank
from desktop_app.engine.workflows.train import train
from desktop_app.report import therapy
from tests.recipes import COLON, ROTTERDAM


def wisconsin_pathway(path, folder, seed):
    """Three predictors screen at 5%, and the other six test at 30%. Shares are of the patients left over."""
    table = read_table(path)
    order = np.random.default_rng(seed).permutation(len(table.rows)).tolist()
    learned, tested = table.only(sorted(order[:90])), table.only(sorted(order[90:]))
    for name, numbers, threshold in (("screen", range(1, 4), 0.05), ("confirm", range(4, 10), 0.3)):
        given = {
            "table": path.name,
            "predictors": [f"V{number}" for number in numbers],
            "threshold": threshold,
        }
        recipe = make_recipe(given | {"outcome": {"column": "class", "positive": "== malignant"}})
        save_model(train(recipe, learned).model, folder / name)
    own = Hypothesis(
        name="Malignant", severity=10, screen=str(folder / "screen"), confirm=str(folder / "confirm")
    )
    opened = open_pathway(Pathway(name="Wisconsin", hypothesis=[own]))
    stages = list(opened.forecasters.values())
    rows = zip(*(stage.predict(table_patients(stage.model, tested)) for stage in stages), strict=True)
    lines = [
        walk(opened, dict(zip(stages, row, strict=True)).get, opened.pathway.strategy).lines[0]
        for row in rows
    ]
    tags, malignant = (
        np.array([line.tag for line in lines]),
        np.array(tested.column("class").texts()) == "malignant",
    )
    decided = np.isin(tags, [Tag.POSSIBLE, Tag.DISCARDED])
    return {
        "patients": len(lines),
        "open": np.mean(~decided),
        "undecided": np.mean(tags == Tag.UNDECIDED),
        "wrong": np.mean(((tags == Tag.POSSIBLE) != malignant)[decided]),
        "malignant discarded": np.mean(tags[malignant] == Tag.DISCARDED),
        "no second stage": np.mean([line.tested is None for line in lines]),
    }


def therapies_of(path, keys, column):
    therapies = learn_therapies(make_recipe({"table": path.name, **keys}), column, read_table(path), None)
    ranking = rank(therapies, therapies.typical())
    rows = *therapy.effect_rows(therapies), *therapy.ranking_rows(therapies, ranking)
    print(
        path.name,
        *rows,
        therapy.effects_words(therapies),
        therapy.advice_words(ranking),
        *therapies.findings[-1:],
        sep="\n",
    )


def published(folder):
    loaded = load_case(scan([folder]).cases[0])
    dvhs, start = loaded_dvhs(loaded), perf_counter()
    found = case_risks(open_shelf().offered(historical=True), loaded, dvhs, Naming(), {}, 3)
    print(
        f"{folder.name}: {sum(each.value is not None for each in found.assessments)} results, "
        f"{perf_counter() - start:.2f} s"
    )


if __name__ == "__main__":
    data = Path(sys.argv[1])
    for case in ("head_neck/pt_1", "head_neck/pt_2", "varian_breast", "eclipse_prostate"):
        published(data / "dicom" / case)
    therapies_of(data / "tables" / "colon.csv", COLON, "rx")
    therapies_of(data / "tables" / "rotterdam.csv", ROTTERDAM, "hormon")
    with TemporaryDirectory() as name:
        draws = [wisconsin_pathway(data / "tables" / "wisconsin.csv", Path(name), seed) for seed in range(10)]
    for measure in draws[0]:
        values = [each[measure] for each in draws]
        print(f"Wisconsin, {measure}: {np.mean(values):.3f} ({min(values):.3f} to {max(values):.3f})")
