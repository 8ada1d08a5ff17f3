"""Who was left out of a cohort, and why."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

from desktop_app.engine.cohort.table import Table
from desktop_app.engine.errors import InputError


@dataclass(frozen=True)
class Step:
    reason: str
    left_out: int
    remaining: int


@dataclass
class Flow:
    """A table that is being narrowed to its cohort."""

    table: Table
    id_column: str | None
    steps: list[Step] = field(default_factory=list)
    left_out: dict[str, list[str]] = field(default_factory=dict)
    """The ids, by reason."""

    def __post_init__(self) -> None:
        self.steps.append(Step("Rows in the table", 0, len(self.table.rows)))

    @property
    def ids(self) -> list[str]:
        return self.table.ids(self.id_column)

    def leave_out(self, leaving: ArrayLike, reason: str) -> NDArray[np.bool_]:
        """Returns which rows stayed, to narrow other arrays alike."""
        staying = ~np.asarray(leaving, dtype=bool)
        if not staying.any():
            raise InputError(
                self.table.name, f"No patient is left after leaving out for this reason: {reason}."
            )
        if not staying.all():
            self.left_out[reason] = [id_ for id_, stays in zip(self.ids, staying, strict=True) if not stays]
            self.table = self.table.only(np.flatnonzero(staying).tolist())
            self.steps.append(Step(reason, int((~staying).sum()), int(staying.sum())))
        return staying
