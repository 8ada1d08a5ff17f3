"""The user's answers to what a table leaves open."""

from collections.abc import Iterable
from typing import Literal

from pydantic import Field

from desktop_app.engine.cohort.dates import Order
from desktop_app.engine.cohort.numbers import Mark
from desktop_app.engine.spelling import key
from desktop_app.engine.stored import Settings

Kind = Literal["number", "text", "date"]
Type = Kind | Literal["id"]


class Reading(Settings):
    encoding: str | None = None
    sheet: str | None = None
    decimal: Mark | None = None
    dates: Order | None = None
    types: dict[str, Type] = Field(default_factory=dict)
    """By column. The patient id is text."""
    values: dict[str, dict[str, str]] = Field(default_factory=dict)
    """By column, what to read in place of a cell's text. An empty replacement is a missing value."""

    def for_another_file(self) -> "Reading":
        """What odd values mean still holds there. How this file was saved may not."""
        return Reading(values=self.values)

    def with_values(self, answers: Iterable[tuple[str, str, str | None]]) -> "Reading":
        """Each answer is a column, a text and its meaning. None takes the earlier answer back."""
        values = {key(column): (column, meanings) for column, meanings in self.values.items()}
        for column, text, meaning in answers:
            earlier = values.get(key(column), (column, {}))[1]
            kept = {other: meant for other, meant in earlier.items() if key(other) != key(text)}
            values[key(column)] = column, kept if meaning is None else kept | {text: meaning}
        return self.model_copy(update={"values": {column: each for column, each in values.values() if each}})

    def with_types(self, columns: Iterable[str], given: Type | None) -> "Reading":
        """None leaves the type to the cells. Only one column is the id."""
        named = {key(column): column for column in columns}
        kept = {c: t for c, t in self.types.items() if key(c) not in named and not t == given == "id"}
        return self.model_copy(
            update={"types": kept | (dict.fromkeys(named.values(), given) if given else {})}
        )
