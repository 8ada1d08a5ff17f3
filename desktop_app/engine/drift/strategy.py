"""What to do when worlds disagree, and the calls that can result."""

from enum import StrEnum


class Strategy(StrEnum):
    CAUTIOUS = "cautious"
    ASYMMETRIC = "asymmetric"
    VOTE = "vote"


class Call(StrEnum):
    POSITIVE = "positive"
    NEGATIVE = "negative"
    UNDECIDED = "undecided"
    REFUSED = "refused"

    @classmethod
    def of(cls, positive: bool) -> "Call":
        return cls.POSITIVE if positive else cls.NEGATIVE
