"""The table and the measured cases that a recipe names."""

from pathlib import Path

from desktop_app.engine.cohort.table import Table
from desktop_app.engine.cohort.table_file import read_table
from desktop_app.engine.findings import Finding
from desktop_app.engine.progress import SILENT, Progress
from desktop_app.engine.study.recipe import Recipe
from desktop_app.engine.workflows.case_values import CaseSource, FiledCases, filed_cases


def open_inputs(
    recipe: Recipe, progress: Progress = SILENT
) -> tuple[Table, CaseSource | None, list[Finding]]:
    """There are no cases if the recipe names none."""
    table = read_table(Path(recipe.table or ""), recipe.reading, progress.part(0, 0.2))
    if not recipe.dicom:
        return table, None, []
    folders = list(map(Path, recipe.dicom))
    filed, findings = filed_cases(folders, progress.part(0.2, 1))
    return table, FiledCases(filed, folders), findings
