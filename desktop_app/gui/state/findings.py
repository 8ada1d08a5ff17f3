"""The findings on show, grouped by what produced them."""

from collections.abc import Iterable

from desktop_app.engine.findings import Finding
from desktop_app.gui.state.value import Value


class Findings(Value[dict[str, tuple[Finding, ...]]]):
    def __init__(self) -> None:
        super().__init__({})

    def post(self, source: str, findings: Iterable[Finding]) -> None:
        """Replace what `source` found before. The newest source comes first."""
        found = tuple(dict.fromkeys(findings))
        if found or source in self.value:
            others = {name: kept for name, kept in self.value.items() if name != source}
            self.set({source: found, **others} if found else others)

    def all(self) -> list[Finding]:
        return list(dict.fromkeys(finding for found in self.value.values() for finding in found))
