"""What a model predicts, as a recipe states it."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, model_validator

from desktop_app.engine.cohort.rules import Rule
from desktop_app.engine.spelling import listed
from desktop_app.engine.stored import Names, Settings

MOST_LABELS = 12
Task = Literal["binary", "multi-class", "multi-label", "continuous"]


def _rule(text: str) -> str:
    Rule.parse(text)
    return text


RuleText = Annotated[str, AfterValidator(_rule)]


class Peak(Settings):
    """The worst grade over a window of visits. A long table has a row a visit, timed by `time`."""

    window: tuple[float, float]
    visits: dict[str, float] = Field(default_factory=dict)
    """For a wide table, each column of grades with the time of its visit."""
    baseline: RuleText | None = None
    """The grades that count as toxicity at time 0 or before. By default, the positive ones."""
    fewest_visits: Annotated[int, Field(ge=1)] = 1

    @model_validator(mode="after")
    def _window_rises(self) -> "Peak":
        if not 0 <= self.window[0] < self.window[1]:
            raise ValueError("'window' must be two rising times from 0, such as [6, 24].")
        return self


class Outcome(Settings):
    column: str | None = None
    columns: Annotated[Names, Field(max_length=MOST_LABELS)] = ()
    """Several yes-or-no outcomes at once."""
    kind: Task | None = None
    positive: RuleText | None = None
    harmful: bool = True
    time: str | None = None
    """Follow-up time, or with `start` the date on which follow-up ended."""
    start: str | None = None
    event_time: str | None = None
    """When the event happened, where that is not the end of follow-up."""
    horizon: Annotated[float, Field(gt=0)] | None = None
    """In the unit of `time`, or in years where that holds dates."""
    competing: RuleText | None = None
    competing_column: str | None = None
    peak: Peak | None = None

    @model_validator(mode="after")
    def _parts_agree(self) -> "Outcome":
        wide = bool(self.peak and self.peak.visits)
        timed = bool(self.horizon or self.peak)
        faults = {
            "give one of 'column', 'columns' and 'peak.visits'.": bool(self.column)
            + bool(self.columns)
            + wide
            != 1,
            "'time' and 'horizon' go together.": not self.peak and bool(self.time) != bool(self.horizon),
            "'peak' needs 'time' or 'visits', and takes no 'horizon', 'event_time' or 'competing'.": self.peak
            and (wide == bool(self.time) or self.horizon or self.event_time or self.competing),
            "'start', 'event_time' and 'competing' need 'time'.": not self.time
            and (self.start or self.event_time or self.competing),
            "'competing_column' needs 'competing'.": self.competing_column and not self.competing,
            "a timed outcome needs one column and 'positive'.": timed and (self.columns or not self.positive),
            "a multi-label outcome needs 'columns', with at least two.": len(self.columns) == 1
            or (self.kind and (self.kind == "multi-label") != bool(self.columns)),
            f"a {self.kind} outcome takes no 'positive'.": self.positive
            and self.kind in ("multi-class", "continuous"),
        }
        for message, found in faults.items():
            if found:
                raise ValueError(message)
        return self

    def used_columns(self) -> list[str]:
        """The columns that tell the outcome, and so cannot predict it."""
        single = (self.column, self.time, self.event_time, self.competing_column)
        return [*filter(None, single), *self.columns, *(self.peak.visits if self.peak else ())]

    def __str__(self) -> str:
        name = self.column or (listed(self.columns).replace("'", "") if self.columns else "grade")
        rule = f" {Rule.parse(self.positive)}" if self.positive else ""
        if self.peak:
            return f"peak {name}{rule} from time {self.peak.window[0]:g} to {self.peak.window[1]:g}"
        if self.horizon:
            return f"{name}{rule} by " + (
                f"{self.horizon:g} years" if self.start else f"{self.time} {self.horizon:g}"
            )
        return name + rule
