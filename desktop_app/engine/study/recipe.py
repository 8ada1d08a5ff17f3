"""Everything needed to train a model again, and its TOML file."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import tomli_w
from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from desktop_app.engine.cohort.outcome import Outcome
from desktop_app.engine.cohort.reading import Reading
from desktop_app.engine.cohort.rules import Criterion
from desktop_app.engine.cohort.toml_file import beside, checked, read_toml, relative_to
from desktop_app.engine.drift.evidence import Evidence
from desktop_app.engine.errors import nearest
from desktop_app.engine.files import atomic
from desktop_app.engine.learning.fitting import Method
from desktop_app.engine.learning.imbalance import Imbalance
from desktop_app.engine.learning.learners.choice import Learner
from desktop_app.engine.learning.learners.linear import Logistic
from desktop_app.engine.learning.schemes import Scheme
from desktop_app.engine.learning.selection import Selection
from desktop_app.engine.spatial.names import expanded
from desktop_app.engine.spelling import key, listed
from desktop_app.engine.stored import Names, Settings


def _criteria(texts: tuple[str, ...]) -> tuple[str, ...]:
    for text in texts:
        Criterion.parse(text)
    return texts


Predictors = Annotated[Names, Field(min_length=1), AfterValidator(expanded)]
Criteria = Annotated[Names, AfterValidator(_criteria)]
Learners = Annotated[
    tuple[Learner, ...],
    Field(min_length=1),
    BeforeValidator(lambda given: given if isinstance(given, list | tuple) else [given]),
]


class Recipe(Settings):
    table: str | None = None
    study: str | None = None
    """It supplies the cases, and the table unless another is named."""
    dicom: Names = ()
    """Folders of the cases that `<structure> <metric>` predictors are computed from."""
    id: str | None = None
    date: str | None = None
    """The column of treatment dates or years."""
    eligibility: Criteria = ()
    """Whom the model is meant for. Others are left out of the cohort, and refused a prediction."""
    include: Criteria = ()
    """Which rows of this table to use. It says nothing about later patients."""
    predictors: Predictors
    threshold: float | None = None
    action: str | None = None
    """What is done for a patient above the threshold."""
    categorical: Names = ()
    log: Names = ()
    outcome: Outcome
    learner: Learners = (Logistic(),)
    selection: Selection | None = None
    imbalance: Imbalance = "threshold"
    validation: Scheme = Scheme()
    seed: Annotated[int, Field(ge=0)] = 0
    """It orders the patients, and so decides every fold and resample."""
    compare: dict[str, Predictors] = Field(default_factory=dict)
    """Named subsets of the predictors, to validate beside the whole."""
    sigma: dict[str, Annotated[float, Field(ge=0)]] = Field(default_factory=dict)
    drift: Evidence = Evidence()
    columns: dict[str, str] = Field(default_factory=dict)
    """The column that holds a predictor, where its header is not the predictor's name."""
    aliases: dict[str, Names] = Field(default_factory=dict)
    """Other names that a structure goes by."""
    notes: dict[str, str] = Field(default_factory=dict)
    """What a user of the model must know, such as its contouring convention and toxicity scale."""
    reading: Reading = Reading()

    @model_validator(mode="after")
    def _parts_agree(self) -> "Recipe":
        if not (self.table or self.study):
            raise ValueError("'table' is missing. Name a 'table' or a 'study'.")
        if self.study and self.dicom:
            raise ValueError("a 'study' holds its own cases, so it takes no 'dicom'.")
        counts = Counter(map(key, self.predictors))
        if repeated := [name for name in self.predictors if counts[key(name)] > 1]:
            raise ValueError(f"the predictor '{repeated[0]}' is listed twice.")
        sections = {name: getattr(self, name) for name in ("categorical", "log", "sigma", "columns")}
        for section, names in (*sections.items(), *(("compare", names) for names in self.compare.values())):
            for name in names:
                if key(name) not in counts:
                    hint = nearest(name, self.predictors)
                    raise ValueError(f"'{name}' under '{section}' is not one of the predictors. {hint}")
        if both := set(map(key, self.categorical)) & set(map(key, self.log)):
            raise ValueError(f"{listed(both)} cannot be both categorical and log.")
        if self.validation.kind == "temporal" and not (self.validation.column or self.date_column):
            raise ValueError("a temporal validation needs 'date', the column of treatment dates or years.")
        if self.validation.kind == "split" and self.compare:
            raise ValueError("a split's test set is scored once, so it cannot 'compare' sets of predictors.")
        if any(learner.kind == "lkb" for learner in self.learner) and (self.selection or self.log):
            raise ValueError("the LKB learner needs the doses as they are, with no 'selection' or 'log'.")
        if any(learner.kind == "ensemble" for learner in self.learner):
            if self.selection:
                raise ValueError("the ensemble needs whole maps, so it takes no 'selection'.")
            if "repeats" not in self.validation.model_fields_set:
                self.__dict__["validation"] = self.validation.model_copy(update={"repeats": 1})
        return self

    @property
    def date_column(self) -> str | None:
        return self.date or self.outcome.start

    def method(self) -> Method:
        return Method(
            self.learner, self.selection, self.imbalance, tunes_once=self.validation.kind == "split"
        )

    def with_paths(self, move: Callable[[str], str]) -> "Recipe":
        external = self.validation.table
        validation = self.validation.model_copy(update={"table": external and move(external)})
        moved = {
            "table": self.table and move(self.table),
            "study": self.study and move(self.study),
            "dicom": tuple(map(move, self.dicom)),
            "validation": validation,
            "drift": self.drift.with_paths(move),
        }
        return self.model_copy(update=moved)


def make_recipe(given: dict[str, Any], subject: str = "Recipe") -> Recipe:
    return checked(Recipe, given, subject)


def read_recipe(path: Path) -> Recipe:
    """Its paths, which are relative to the file, come back absolute."""
    return make_recipe(read_toml(path), path.name).with_paths(partial(beside, path))


def write_recipe(recipe: Recipe, path: Path) -> None:
    moved = recipe.with_paths(partial(relative_to, path))
    document = moved.model_dump(mode="json", exclude_defaults=True)
    document["learner"] = [each.model_dump(mode="json", exclude_none=True) for each in moved.learner]
    if any(each.kind == "ensemble" for each in moved.learner):
        document.setdefault("validation", {})["repeats"] = moved.validation.repeats
    with atomic(path) as draft:
        draft.write_text(tomli_w.dumps(document), encoding="utf-8")
