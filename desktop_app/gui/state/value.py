"""A value that panels can watch."""

from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")


class Value(Generic[T]):
    """Set and watched on the window's thread only. Watchers live as long as the window."""

    def __init__(self, value: T) -> None:
        self.value = value
        self._watchers: list[Callable[[T], object]] = []

    def set(self, value: T) -> None:
        if value is not self.value:
            self.value = value
            for watcher in self._watchers:
                watcher(self.value)

    def watch(self, watcher: Callable[[T], object]) -> None:
        """Call `watcher` now, and after every change."""
        self._watchers.append(watcher)
        watcher(self.value)
