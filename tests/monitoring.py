"""Tables in memory, and recipes for the public tables that hold real drift."""

from desktop_app.engine.cohort.table import Table
from desktop_app.engine.study.recipe import make_recipe
from desktop_app.engine.workflows.train import train
from tests.recipes import synthetic_columns

LUNG = {
    "id": "study_id",
    "date": "yearrt",
    "predictors": [
        "age", "gtv1", "eqd2", "ott", "fev1pc_t0", "countpet_all6g", "gender", "who3g", "tstage", "nstage",
        "timing",
    ],
    "log": ["gtv1"],
    "categorical": ["gender", "who3g", "tstage", "nstage", "timing"],
    "outcome": {"column": "deadstat", "positive": "== 1", "time": "survyear", "horizon": 2},
}  # fmt: skip
THYROID = {
    "predictors": ["Age", "Sex", "Thyroid_volume", "Thyroid_mean", "Induction", "Concurrent", "Adjuvant"],
    "outcome": {"column": "g1_event", "positive": "== 1", "time": "g1_time", "horizon": 3},
}


def table_of(columns, name="synthetic.csv"):
    def cell(value):
        return str(value) if isinstance(value, str) else "" if value != value else float(value)

    rows = [list(map(cell, row)) for row in zip(*columns.values(), strict=True)]
    return Table(name, list(columns), rows, range(2, len(rows) + 2))


def synthetic_table(rows=300, columns=3, seed=0, **changes):
    """A change is a column's new values, a function of its old ones, or None to leave it out."""
    given = synthetic_columns(rows, columns, seed)
    for name, change in changes.items():
        given[name] = change(given[name]) if callable(change) else change
    return table_of({name: values for name, values in given.items() if values is not None})


def trained_on(table, **keys):
    given = {
        "table": table.name,
        "predictors": [name for name in table.header if name.startswith("x")],
        "outcome": {"column": "event", "positive": "== 1"},
        "learner": {"C": 1.0},
        "validation": {"repeats": 1},
    }
    return train(make_recipe(given | keys), table).model
