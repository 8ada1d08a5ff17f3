"""The user's answers to what a table leaves open."""

from typing import Literal

from pydantic import Field

from desktop_app.engine.cohort.dates import Order
from desktop_app.engine.cohort.numbers import Mark
from desktop_app.engine.stored import Settings

Kind = Literal["number", "text", "date"]


class Reading(Settings):
    encoding: str | None = None
    sheet: str | None = None
    decimal: Mark | None = None
    dates: Order | None = None
    types: dict[str, Kind] = Field(default_factory=dict)
    values: dict[str, dict[str, str]] = Field(default_factory=dict)
    """By column, what to read in place of a cell's text. An empty replacement is a missing value."""

    def for_another_file(self) -> "Reading":
        """What odd values mean still holds there. How this file was saved may not."""
        return Reading(values=self.values)
