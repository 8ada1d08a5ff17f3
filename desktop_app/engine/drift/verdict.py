"""From the votes to a call, under each strategy."""

from dataclasses import dataclass

from desktop_app.engine.drift.strategy import Call, Strategy
from desktop_app.engine.drift.votes import Votes


@dataclass(frozen=True, eq=False)
class Verdict:
    score: float
    cutoff: float
    records: Votes
    population: Votes
    harmful: bool
    """Whether the positive class is the bad news."""
    may_call: bool
    """False for a model that has no threshold, or did no better than chance: worlds can agree about noise."""
    among_classes: bool = False
    """The positive call is then the likeliest class, and there is no one other call."""

    @property
    def calls_made(self) -> set[Call]:
        """The calls of the observed model and of every world that was checked."""
        scores = (self.score, self.records.low, self.records.high, self.population.low, self.population.high)
        return {Call.of(score >= self.cutoff) for score in scores}

    @property
    def unanimous(self) -> bool:
        return len(self.calls_made) == 1

    def call(self, strategy: Strategy) -> Call:
        if not self.may_call:
            return Call.UNDECIDED
        if self.among_classes and not self.unanimous:
            return Call.POSITIVE if strategy is Strategy.VOTE and self.records.share > 0.5 else Call.UNDECIDED
        if self.unanimous:
            return self.calls_made.pop()
        if strategy is Strategy.ASYMMETRIC:
            return Call.of(self.harmful)
        if strategy is Strategy.VOTE and self.records.share != 0.5:
            return Call.of(self.records.share > 0.5)
        return Call.UNDECIDED

    @property
    def vote_confidence(self) -> float | None:
        """The lower of the two families' shares for the call of the vote."""
        shares = (self.records.share, self.population.share)
        return {Call.POSITIVE: min(shares), Call.NEGATIVE: 1 - max(shares)}.get(self.call(Strategy.VOTE))
