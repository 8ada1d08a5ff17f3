"""The draft that the training wizard starts from. It is made in a job."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from desktop_app.engine.cohort.reading import Reading
from desktop_app.engine.cohort.table import Table
from desktop_app.engine.progress import Progress
from desktop_app.engine.study.recipe import Recipe, read_recipe
from desktop_app.engine.workflows.case_values import CaseSource
from desktop_app.engine.workflows.training_inputs import open_inputs
from desktop_app.gui.wizards.draft import Draft


def open_draft(table: Table, place: Mapping[str, object], source: CaseSource, recipe: Recipe | None) -> Draft:
    """A model's recipe is applied to the open table. Answers from the table's preview win over its own."""
    given = recipe.model_dump() if recipe else {}
    if recipe:
        answers = recipe.reading.model_dump(exclude={"encoding", "sheet"})
        table = replace(table, reading=Reading(**answers | table.reading.model_dump(exclude_defaults=True)))
    given |= {"table": None, "study": None, "dicom": (), **place, "reading": table.reading}
    return Draft(table, given, source)


def filed_draft(path: Path, progress: Progress) -> Draft:
    recipe = read_recipe(path)
    table, source, _ = open_inputs(recipe, progress)
    return Draft(table, recipe.model_dump(), source)
