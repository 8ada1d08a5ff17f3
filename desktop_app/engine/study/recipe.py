"""Everything needed to train a model again, and its TOML file."""

import os
import tomllib
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import tomli_w
from pydantic import BeforeValidator, Field, ValidationError, model_validator

from desktop_app.engine.cohort.outcome import Outcome
from desktop_app.engine.cohort.reading import Reading
from desktop_app.engine.cohort.table_file import decode
from desktop_app.engine.errors import InputError, nearest
from desktop_app.engine.files import atomic
from desktop_app.engine.learning.learners import Learner, Logistic
from desktop_app.engine.spelling import key, listed
from desktop_app.engine.stored import Settings

MAX_BYTES = 4 * 2**20
Names = Annotated[
    tuple[str, ...], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
]


class Recipe(Settings):
    table: str
    dicom: Names = ()
    """Folders of the cases that `<structure> <metric>` predictors are computed from."""
    id: str | None = None
    predictors: Annotated[Names, Field(min_length=1)]
    threshold: Annotated[float, Field(gt=0, lt=1)] | None = None
    categorical: Names = ()
    log: Names = ()
    outcome: Outcome
    learner: Learner = Logistic()
    sigma: dict[str, Annotated[float, Field(ge=0)]] = Field(default_factory=dict)
    columns: dict[str, str] = Field(default_factory=dict)
    """The column that holds a predictor, where its header is not the predictor's name."""
    aliases: dict[str, Names] = Field(default_factory=dict)
    """Other names that a structure goes by."""
    reading: Reading = Reading()

    @model_validator(mode="after")
    def _names_agree(self) -> "Recipe":
        counts = Counter(map(key, self.predictors))
        if repeated := [name for name in self.predictors if counts[key(name)] > 1]:
            raise ValueError(f"the predictor '{repeated[0]}' is listed twice.")
        for section in ("categorical", "log", "sigma", "columns"):
            for name in getattr(self, section):
                if key(name) not in counts:
                    hint = nearest(name, self.predictors)
                    raise ValueError(f"'{name}' under '{section}' is not one of the predictors. {hint}")
        if both := set(map(key, self.categorical)) & set(map(key, self.log)):
            raise ValueError(f"{listed(both)} cannot be both categorical and log.")
        return self


def make_recipe(given: dict[str, Any], subject: str = "Recipe") -> Recipe:
    try:
        return Recipe.model_validate(given)
    except ValidationError as problem:
        raise InputError(subject, " ".join(map(_sentence, problem.errors()[:4]))) from problem


def _sentence(fault: Any) -> str:
    where = ".".join(map(str, fault["loc"]))
    if fault["type"] == "missing":
        return f"'{where}' is missing."
    if fault["type"] == "value_error":
        reason = str(fault["ctx"]["error"]).strip()
        return f"In '{where}', {reason}" if where else reason[0].upper() + reason[1:]
    if fault["type"] == "union_tag_invalid":
        return f"'{where}.kind' must be one of {fault['ctx']['expected_tags']}, not '{fault['ctx']['tag']}'."
    return f"'{where}': {fault['msg']}, not {fault['input']!r:.60}."


def _with_paths(recipe: Recipe, move: Callable[[str], str]) -> Recipe:
    return recipe.model_copy(update={"table": move(recipe.table), "dicom": tuple(map(move, recipe.dicom))})


def read_recipe(path: Path) -> Recipe:
    """Its paths, which are relative to the file, come back absolute."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError(path.name, f"It is larger than the limit of {MAX_BYTES // 2**20} MB for a recipe.")
    try:
        given = tomllib.loads("\n".join(decode(path).splitlines()))
    except (tomllib.TOMLDecodeError, RecursionError) as problem:
        remedy = 'Put text in straight quotes, write decimals with a point, and write paths with "/".'
        raise InputError(path.name, f"It is not valid TOML: {problem}.", remedy) from problem
    folder = path.absolute().parent
    return _with_paths(
        make_recipe(given, path.name), lambda name: str(folder / Path(name.replace("\\", "/")).expanduser())
    )


def write_recipe(recipe: Recipe, path: Path) -> None:
    """Paths within the file's folder are written relative to it, so that the two can move together."""
    folder = path.absolute().parent
    moved = _with_paths(
        recipe,
        lambda name: Path(
            os.path.relpath(name, folder) if Path(name).is_relative_to(folder) else name
        ).as_posix(),
    )
    document = moved.model_dump(mode="json", exclude_defaults=True)
    document["learner"] = moved.learner.model_dump(mode="json", exclude_none=True)
    with atomic(path) as draft:
        draft.write_text(tomli_w.dumps(document), encoding="utf-8")
