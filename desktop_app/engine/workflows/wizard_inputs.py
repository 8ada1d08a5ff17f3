"""Reading a draft recipe's predictors from the open table and cases."""

from dataclasses import dataclass

from desktop_app.engine.cohort.checks import check_cohort
from desktop_app.engine.cohort.measured import Measured
from desktop_app.engine.cohort.table import Table
from desktop_app.engine.findings import Finding
from desktop_app.engine.progress import Progress
from desktop_app.engine.spatial.names import split_computed
from desktop_app.engine.spelling import key
from desktop_app.engine.study.recipe import Recipe
from desktop_app.engine.workflows.case_values import CaseSource
from desktop_app.engine.workflows.train import check_recipe_fits, measure_cases
from desktop_app.engine.workflows.training_table import TrainingTable, training_table


@dataclass(frozen=True, eq=False)
class ReadPredictors:
    cases: dict[str, Measured] | None
    """None if every predictor comes from the table."""
    prepared: TrainingTable
    findings: list[Finding]


def read_predictors(
    recipe: Recipe, table: Table, source: CaseSource | None, progress: Progress
) -> ReadPredictors:
    """A metric that the table also holds comes from DICOM if most of its patients have an open case."""
    cases, findings = measure_cases(recipe, table, source, progress)
    tabled = all(
        recipe.columns.get(name, name) in table for name in recipe.predictors if split_computed(name)
    )
    patients = set(map(key, table.ids(table.id_column(recipe.id))))
    if cases is not None and tabled and 2 * len(cases) < len(patients):
        cases, findings = None, []
    prepared = training_table(recipe, table, cases)
    check_recipe_fits(recipe, prepared.cohort)
    check_cohort(prepared.cohort)
    return ReadPredictors(None if cases is None else dict(cases), prepared, findings)
