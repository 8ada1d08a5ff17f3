"""How well risks match outcomes."""

import numpy as np

from desktop_app.engine.learning.scorers import Floats


def _by_risk(risks: Floats, outcomes: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The weight of the events and of the others at each distinct risk, lowest first."""
    order = np.argsort(risks)
    starts = np.flatnonzero(np.diff(risks[order], prepend=-np.inf))
    events, others = (
        np.add.reduceat(weights[..., order] * part[order], starts, axis=-1)
        for part in (outcomes, 1 - outcomes)
    )
    return events, others


def auc(risks: Floats, outcomes: Floats, weights: Floats) -> Floats:
    """The area under the ROC curve, for each row of weights. A tie counts half."""
    events, others = _by_risk(risks, outcomes, weights)
    below = others.cumsum(axis=-1) - others / 2
    return (events * below).sum(axis=-1) / (events.sum(axis=-1) * others.sum(axis=-1))


def roc(risks: Floats, outcomes: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """False and true positive rates, from (0, 0) to (1, 1)."""
    events, others = (np.append(0, part[::-1].cumsum()) for part in _by_risk(risks, outcomes, weights))
    return others / others[-1], events / events[-1]


def wilson(share: Floats, count: Floats) -> tuple[Floats, Floats]:
    """Wilson's 95% interval for a proportion."""
    pad = 1.96**2 / count
    half = np.sqrt(pad * share * (1 - share) + pad**2 / 4)
    return (share + pad / 2 - half) / (1 + pad), (share + pad / 2 + half) / (1 + pad)
