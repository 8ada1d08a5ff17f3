"""A ranking of therapies in words, rows and documents."""

import math
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from desktop_app.engine.advice.effects import Effect
from desktop_app.engine.cohort.sample_size import most_needed, needs_of
from desktop_app.engine.findings import Severity
from desktop_app.engine.learning.held_out import Estimate
from desktop_app.engine.spelling import percent
from desktop_app.engine.workflows.therapy import BALANCED, TYPICAL, Ranking, Therapies
from desktop_app.report import wording
from desktop_app.report.spreadsheet import Cell

Rows = list[Sequence[Cell]]
BALANCE = (
    "The largest difference of each predictor's mean from that in the first arm, in SDs of the cohort. "
    f"Up to {BALANCED:g} is usually taken as balanced."
)


def title(therapies: Therapies) -> str:
    better = "higher" if therapies.sign > 0 else "lower"
    return f"{therapies.column} by {therapies.models[0].recipe.outcome} ({better} is better)"


def patient_name(ranking: Ranking) -> str:
    who = ranking.patient.id
    return who if who == TYPICAL else f"Patient {who}" if who else "No patient: typed values only"


def advice_words(ranking: Ranking) -> str:
    if ranking.declined:
        refusals = [str(each) for each in ranking.findings if each.severity is Severity.ERROR]
        return f"No advice. {' '.join(refusals) or ranking.declined}"
    worlds = (
        "every population world and every sampled record world" if ranking.sampled else "every drifted world"
    )
    return (
        f"'{ranking.advised}' is advised: it stays first in {worlds}, "
        "and its lead's 95% interval excludes zero."
    )


def _shown(therapies: Therapies, estimate: Estimate | None, signed: bool = False) -> str | None:
    if estimate is None:
        return None
    if therapies.cohort.continuous:
        digits = max(2 - round(math.log10(therapies.cohort.outcomes.std())), 0)
        return format(estimate, f"{'+' * signed}.{digits}f")
    return format(estimate, "+.1%") if signed else format(estimate.within(0, 1), ".1%")


def ranking_rows(therapies: Therapies, ranking: Ranking) -> Rows:
    rows: Rows = [
        (
            "Rank",
            "Therapy",
            f"Expected {wording.noun(therapies.models[0])} (95% interval)",
            "Given to patients like this",
        )
    ]
    for place, each in enumerate(ranking.options, 1):
        chance = None if each.propensity is None else percent(each.propensity, 0)
        rows.append((place if each.expected else None, each.name, _shown(therapies, each.expected), chance))
    return rows


def effect_rows(therapies: Therapies) -> Rows:
    def cells(effects: Sequence[Effect], arm: int) -> tuple[Cell, Cell]:
        if not effects:
            return None, None
        return _shown(therapies, effects[arm].mean), _shown(therapies, effects[arm].difference, signed=True)

    found = therapies.effects
    rows = [
        (name, *cells(found.crude, arm), *cells(found.adjusted, arm))
        for arm, name in enumerate(therapies.names)
    ]
    return [("Therapy", "Crude", "Crude difference", "Adjusted", "Adjusted difference"), *rows]


def effects_words(therapies: Therapies) -> str:
    return (
        f"Differences are from '{therapies.names[0]}'. The adjusted figures are doubly robust, for the "
        f"{therapies.effects.comparable:,} of {therapies.cohort.patient_count:,} patients who have "
        "counterparts in "
        "every arm. They are effects only if the predictors hold everything that decided both "
        "therapy and outcome."
    )


def balance_rows(therapies: Therapies) -> Rows:
    rows = [(each.name, each.crude, each.weighted) for each in therapies.effects.balance]
    return [("Predictor", "Crude", "Weighted"), *rows]


def model_rows(therapies: Therapies) -> Rows:
    measure = "R²" if therapies.cohort.continuous else "AUC"
    rows: Rows = [
        ("Therapy", "Patients", "Riley asks for", "PAC asks for", f"Validated {measure}", "Learner")
    ]
    for name, model in zip(therapies.names, therapies.models, strict=True):
        needs, learner = needs_of(model.cohort), model.fits[0].learner.describe(model.cohort.continuous)
        asked = (most_needed(needs, source) for source in ("Riley", "PAC"))
        rows.append((name, model.cohort.patient_count, *asked, f"{model.validation.main:.2f}", learner))
    return rows


def ranking_document(ranking: Ranking) -> dict[str, Any]:
    return {
        "patient": ranking.patient.id,
        "advised": ranking.advised,
        "declined": ranking.declined or None,
        "method": None if ranking.declined else "sampled" if ranking.sampled else "exact",
        "ranking": list(map(asdict, ranking.options)),
        "values": dict(ranking.patient.values),
        "findings": list(map(asdict, ranking.findings)),
    }


def therapy_document(therapies: Therapies, rankings: Sequence[Ranking]) -> dict[str, Any]:
    effects = therapies.effects
    arms = [
        {
            "name": name,
            "patients": model.cohort.patient_count,
            "riley_patients": most_needed(needs_of(model.cohort), "Riley"),
            "validation": asdict(model.validation.main),
            "crude": asdict(effects.crude[arm]),
            "adjusted": asdict(effects.adjusted[arm]) if effects.adjusted else None,
        }
        for arm, (name, model) in enumerate(zip(therapies.names, therapies.models, strict=True))
    ]
    return {
        "therapy": therapies.column,
        "outcome": str(therapies.models[0].recipe.outcome),
        "therapies": arms,
        "comparable": effects.comparable,
        "balance": list(map(asdict, effects.balance)),
        "patients": list(map(ranking_document, rankings)),
        "synthetic": therapies.synthetic,
        "findings": list(map(asdict, therapies.findings)),
    }


def log_entry(therapies: Therapies, ranking: Ranking) -> tuple[str, str, dict[str, object]]:
    recipe = therapies.models[0].recipe.model_dump(mode="json", exclude_defaults=True)
    summary = f"{patient_name(ranking)}: ranked {therapies.column}. {advice_words(ranking)}"
    return "advice", summary, {**therapy_document(therapies, [ranking]), "recipe": recipe}
