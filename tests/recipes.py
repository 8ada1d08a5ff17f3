"""Recipes for synthetic tables and for the public ones."""

from desktop_app.engine.study.recipe import make_recipe
from desktop_app.engine.workflows.train import train_from_files
from tests.cohorts import draw, write_table

QUICK = {"folds": 3, "repeats": 1}
ORN = {"id": "ID", "outcome": {"column": "ORN_binary", "positive": "== 1"}}
ORN_14 = [
    "D2", "D30", "D50", "D95", "mean", "V35", "V60", "Volume", "Age", "pack_years", "Dental_extraction",
    "Gender", "Smoking_status", "postop_RT",
]  # fmt: skip
COLON = {
    "id": "id",
    "include": "etype == 2",
    "predictors": ["age", "sex", "obstruct", "perfor", "adhere", "nodes", "differ", "extent", "surg"],
    "outcome": {"column": "status", "positive": "== 1", "time": "time", "horizon": 1826},
}
ROTTERDAM = {
    "id": "pid",
    "predictors": ["year", "age", "meno", "size", "grade", "nodes", "pgr", "er", "chemo"],
    "log": ["nodes", "pgr", "er"],
    "outcome": {"column": "death", "positive": "== 1", "time": "dtime", "horizon": 1826},
}


def synthetic_columns(rows=120, columns=3, seed=0, strength=1.5):
    values, outcomes, _ = draw(rows, columns, seed, strength)
    named = {f"x{at}": column for at, column in enumerate(values.T)}
    return {"id": [f"S{row:04}" for row in range(rows)], **named, "event": outcomes.astype(int)}


def recipe_for(path, columns, **keys):
    given = {
        "table": str(write_table(path / "synthetic.csv", columns)),
        "predictors": [name for name in columns if name.startswith("x")],
        "outcome": {"column": "event", "positive": "== 1"},
        "validation": QUICK,
    }
    return make_recipe(given | keys)


def trained(path, columns, **keys):
    return train_from_files(recipe_for(path, columns, **keys)).model
