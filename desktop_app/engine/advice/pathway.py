"""A diagnosis pathway, as its file states it."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from desktop_app.engine.advice.documents import Document, read_document, write_document
from desktop_app.engine.advice.published import Text
from desktop_app.engine.cohort.toml_file import beside, relative_to
from desktop_app.engine.drift.strategy import Strategy
from desktop_app.engine.stored import Settings

MOST_HYPOTHESES = 50


class Hypothesis(Settings):
    """One may be listed several times, with models for different patients. The first that fits is used."""

    name: Text
    severity: Annotated[float, Field(gt=0, le=100)]
    screen: Text
    confirm: Text
    """Both are model files."""


class Pathway(Document):
    name: Text
    strategy: Strategy = Strategy.CAUTIOUS
    hypothesis: Annotated[tuple[Hypothesis, ...], Field(min_length=1, max_length=MOST_HYPOTHESES)]


def _moved(pathway: Pathway, path: Path, reading: bool) -> Pathway:
    move = beside if reading else relative_to
    moved = [
        each.model_copy(update={"screen": move(path, each.screen), "confirm": move(path, each.confirm)})
        for each in pathway.hypothesis
    ]
    return pathway.model_copy(update={"hypothesis": tuple(moved)})


def read_pathway(path: Path) -> Pathway:
    """Its paths, which are relative to the file, come back absolute."""
    return _moved(read_document(Pathway, path), path, reading=True)


def write_pathway(pathway: Pathway, path: Path) -> None:
    write_document(_moved(pathway, path, reading=False), path)
