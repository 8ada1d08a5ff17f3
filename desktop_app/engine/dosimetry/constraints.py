"""Dose constraints that users edit and keep in a TOML file."""

import math
import tomllib
from dataclasses import asdict, dataclass
from enum import StrEnum
from pathlib import Path

import tomli_w
from pydantic import ConfigDict, StrictFloat, TypeAdapter, ValidationError, with_config

from desktop_app.engine.dosimetry.dvh import SAME_DOSE
from desktop_app.engine.dosimetry.metrics import Reading, parse_metric
from desktop_app.engine.errors import InputError
from desktop_app.engine.files import atomic

MAX_BYTES = 1_000_000


class Relation(StrEnum):
    BELOW = "<"
    AT_MOST = "<="
    ABOVE = ">"
    AT_LEAST = ">="


@with_config(ConfigDict(extra="forbid"))
@dataclass(frozen=True)
class Constraint:
    structure: str
    metric: str
    relation: Relation
    limit: StrictFloat
    """In the metric's unit."""

    def __post_init__(self) -> None:
        parse_metric(self.metric)
        if not math.isfinite(self.limit):
            raise InputError(
                f"{self.structure} {self.metric}", f"The limit must be a number, not {self.limit}."
            )


@with_config(ConfigDict(extra="forbid"))
@dataclass(frozen=True)
class ConstraintSet:
    name: str
    constraints: tuple[Constraint, ...]


@dataclass(frozen=True)
class Check:
    constraint: Constraint
    reading: Reading

    @property
    def margin(self) -> float | None:
        """How far the value is on the allowed side of the limit, in the metric's unit."""
        value, limit = self.reading.value, self.constraint.limit
        if value is None:
            return None
        if math.isclose(value, limit, rel_tol=SAME_DOSE):
            return 0.0
        return (
            limit - value if self.constraint.relation in (Relation.BELOW, Relation.AT_MOST) else value - limit
        )

    @property
    def passed(self) -> bool | None:
        """None if there is no value, which is never a pass."""
        margin = self.margin
        if margin is None:
            return None
        return margin > 0 or (
            margin == 0 and self.constraint.relation in (Relation.AT_MOST, Relation.AT_LEAST)
        )


def read_constraints(path: Path) -> ConstraintSet:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(str(path), f"A constraint set is at most {MAX_BYTES:,} bytes.")
    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        return TypeAdapter(ConstraintSet).validate_python({"name": path.stem} | document)
    except ValidationError as problem:
        first = problem.errors()[0]
        place = " ".join(str(part + 1) if isinstance(part, int) else part for part in first["loc"])
        raise InputError(str(path), f"At {place}: {first['msg']}.") from problem
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, RecursionError) as problem:
        raise InputError(str(path), f"It is not TOML in UTF-8: {problem}.") from problem
    except InputError as problem:
        found = problem.finding
        raise InputError(f"{found.subject} in {path}", found.cause, found.remedy) from problem


def save_constraints(path: Path, constraints: ConstraintSet) -> None:
    with atomic(path) as draft:
        draft.write_text(tomli_w.dumps(asdict(constraints)), encoding="utf-8")
