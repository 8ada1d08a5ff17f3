"""How a long job reports its progress and learns that it was cancelled."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from threading import Event
from typing import TypeVar

from desktop_app.engine.errors import Cancelled

T = TypeVar("T")


@dataclass(frozen=True)
class Progress:
    report: Callable[[float, str], None] = lambda fraction, message: None
    cancelled: Event = field(default_factory=Event)
    start: float = 0.0
    span: float = 1.0

    def check(self) -> None:
        if self.cancelled.is_set():
            raise Cancelled

    def update(self, fraction: float, message: str) -> None:
        """Report the fraction done, from 0 to 1. Raises `Cancelled` if the job was."""
        self.check()
        self.report(self.start + self.span * fraction, message)

    def part(self, start: float, end: float) -> "Progress":
        """The progress of a step that takes this share of the job."""
        return replace(self, start=self.start + self.span * start, span=self.span * (end - start))

    def over(self, items: Collection[T], message: str) -> Iterator[T]:
        for done, item in enumerate(items):
            self.update(done / len(items), message)
            yield item


SILENT = Progress()
