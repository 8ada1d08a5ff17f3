"""The table and the measured cases that a recipe names."""

from dataclasses import replace
from pathlib import Path

from desktop_app.engine.cohort.reading import Reading
from desktop_app.engine.cohort.table import Table
from desktop_app.engine.cohort.table_file import read_table
from desktop_app.engine.errors import InputError
from desktop_app.engine.findings import Finding
from desktop_app.engine.progress import SILENT, Progress
from desktop_app.engine.study.database import open_study
from desktop_app.engine.study.outcomes import fetch_table
from desktop_app.engine.study.recipe import Recipe
from desktop_app.engine.workflows.case_values import CaseSource, FiledCases, filed_cases
from desktop_app.engine.workflows.studies.review import review
from desktop_app.engine.workflows.studies.stored_cases import StudyCases


def open_inputs(
    recipe: Recipe, progress: Progress = SILENT
) -> tuple[Table, CaseSource | None, list[Finding]]:
    """There are no cases if the recipe names none."""
    if recipe.study:
        return _from_study(recipe, Path(recipe.study), progress)
    table = read_table(Path(recipe.table or ""), recipe.reading, progress.part(0, 0.2))
    if not recipe.dicom:
        return table, None, []
    folders = list(map(Path, recipe.dicom))
    filed, findings = filed_cases(folders, progress.part(0.2, 1))
    return table, FiledCases(filed, folders), findings


def _from_study(
    recipe: Recipe, path: Path, progress: Progress
) -> tuple[Table, CaseSource | None, list[Finding]]:
    """What the recipe says of reading the table comes before what the study says."""
    study = open_study(path)
    if recipe.table:
        table, findings = read_table(Path(recipe.table), recipe.reading, progress.part(0, 0.5)), []
    elif stored := fetch_table(study):
        own, given = (
            each.model_dump(exclude_defaults=True) for each in (stored.table.reading, recipe.reading)
        )
        both = {name: own.get(name, {}) | given.get(name, {}) for name in ("types", "values")}
        table = replace(stored.table, reading=Reading.model_validate(own | given | both))
        findings = stored.outdated()
    else:
        raise InputError(path.name, "The study has no table.", "Import one, or name a 'table' in the recipe.")
    found = review(study, table, progress.part(0.5, 1))
    return table, StudyCases(study) if found.patients else None, [*findings, *found.flags]
