"""What a recipe says about where σ comes from."""

from collections.abc import Callable

from desktop_app.engine.stored import Settings


class Evidence(Settings):
    def with_paths(self, move: Callable[[str], str]) -> "Evidence":
        return self
