"""The ways to keep patients from a model in order to test it."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from desktop_app.engine.cohort.checks import require_enough
from desktop_app.engine.cohort.cohort import Cohort
from desktop_app.engine.errors import InputError
from desktop_app.engine.learning.resampling import FOLDS, bootstrap_counts, held_out
from desktop_app.engine.stored import Names, Settings

Places = NDArray[np.intp]
MOST_CENTRES = 50


class Scheme(Settings):
    kind: Literal["cross-validation", "bootstrap", "split", "temporal", "centre", "external"] = (
        "cross-validation"
    )
    folds: Annotated[int, Field(ge=2, le=20)] = FOLDS
    repeats: Annotated[int, Field(ge=1, le=50)] = 5
    samples: Annotated[int, Field(ge=50, le=1000)] = 100
    """For the bootstrap."""
    column: str | None = None
    """The centre, or for a temporal validation the date or year."""
    until: float | None = None
    """The last year that is trained on. By default, that which leaves about a third for testing."""
    table: str | None = None
    """The external patients."""
    subgroups: Names = ()
    """Columns to report by, besides the categorical predictors."""

    @model_validator(mode="after")
    def _keys_fit_the_kind(self) -> "Scheme":
        if (self.kind == "external") != bool(self.table):
            raise ValueError("'table' goes with the kind 'external'.")
        if self.kind == "centre" and not self.column:
            raise ValueError("the kind 'centre' needs its 'column'.")
        if (self.until and self.kind != "temporal") or (
            self.column and self.kind not in ("temporal", "centre")
        ):
            raise ValueError(f"the kind '{self.kind}' takes no 'column' or 'until'.")
        return self


@dataclass(frozen=True, eq=False)
class Fold:
    repeat: int
    training: Cohort
    tested: Places
    """Rows of the design's `testing`."""


@dataclass(frozen=True, eq=False)
class Design:
    words: str
    folds: list[Fold]
    testing: Cohort
    """Every patient who is tested."""
    tested: Places
    """Where they are in the cohort, or in the external table."""
    development: Cohort
    """What the final model is fitted to."""
    counts: NDArray[np.float64] | None = None
    """For the bootstrap, how often each fold draws each row."""


def design(
    scheme: Scheme, cohort: Cohort, by: np.ndarray | None = None, external: Cohort | None = None
) -> Design:
    """`by` is each row's year or centre."""
    everyone = np.arange(len(cohort))
    match scheme.kind:
        case "cross-validation":
            words = f"{scheme.folds}-fold nested cross-validation" + f", repeated {scheme.repeats} times" * (
                scheme.repeats > 1
            )
            parts = [
                (at, held) for at in range(scheme.repeats) for held in held_out(cohort, at, scheme.folds)
            ]
            return Design(
                words,
                [Fold(at, cohort.rows(~held), everyone[held]) for at, held in parts],
                cohort,
                everyone,
                cohort,
            )
        case "bootstrap":
            counts = bootstrap_counts(cohort, scheme.samples, seed=3)
            folds = [
                Fold(at, cohort.rows(everyone.repeat(row.astype(int))), everyone)
                for at, row in enumerate(counts)
            ]
            return Design(
                f"bootstrap optimism correction, {scheme.samples} samples",
                folds,
                cohort,
                everyone,
                cohort,
                counts,
            )
        case "split":
            held = held_out(cohort, seed=0)[0]
            words = "a split into 60% for training, 20% for tuning and 20% for one test"
            return _once(words, cohort.rows(~held), cohort, everyone[held], cohort.rows(~held))
        case "external":
            assert external
            return _once("an external table", cohort, external, np.arange(len(external)), cohort)
    assert by is not None
    return _temporal(scheme, cohort, by) if scheme.kind == "temporal" else _by_centre(cohort, by)


def _once(words: str, training: Cohort, source: Cohort, tested: Places, development: Cohort) -> Design:
    testing = source.rows(tested)
    require_enough(training, "the patients to train on")
    require_enough(testing, "the patients to test on")
    return Design(words, [Fold(0, training, np.arange(len(tested)))], testing, tested, development)


def _temporal(scheme: Scheme, cohort: Cohort, years: np.ndarray) -> Design:
    """A patient counts from their first row. One with no date is neither trained nor tested on."""
    first = np.full(cohort.patients.max() + 1, np.nan)
    np.fmin.at(first, cohort.patients, np.floor(years))
    years = first[cohort.patients]
    known = np.unique(years[~np.isnan(years)])
    if len(known) < 2:
        raise InputError("Temporal validation", "The patients must span at least two calendar years.")
    until = scheme.until or min(known[:-1], key=lambda year: abs(np.mean(years > year) - 1 / 3))
    words = f"the years to {until:.0f} against those after"
    return _once(words, cohort.rows(years <= until), cohort, np.flatnonzero(years > until), cohort)


def _by_centre(cohort: Cohort, centres: np.ndarray) -> Design:
    names = np.unique(centres)
    if not 2 <= len(names) <= MOST_CENTRES:
        raise InputError("Centres", f"There are {len(names):,}, and from 2 to {MOST_CENTRES} are needed.")
    folds = []
    for name in names:
        training = cohort.rows(~np.isin(cohort.patients, cohort.patients[centres == name]))
        require_enough(training, f"the centres other than '{name}'")
        folds.append(Fold(0, training, np.flatnonzero(centres == name)))
    return Design(
        f"leaving out each of {len(names)} centres in turn", folds, cohort, np.arange(len(cohort)), cohort
    )
