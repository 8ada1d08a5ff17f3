"""The learner that a recipe names."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from desktop_app.engine.learning.learners.ensemble import Ensemble
from desktop_app.engine.learning.learners.linear import Logistic
from desktop_app.engine.learning.learners.lkb import Lkb
from desktop_app.engine.learning.learners.network import Network
from desktop_app.engine.learning.learners.svm import Svm
from desktop_app.engine.learning.learners.trees import Boosting, Forest, Stump, Tree

_SYNONYMS = {
    "linear-regression": "logistic",
    "svr": "svm",
    "polynomial": "poly",
    "l1": "lasso",
    "l2": "ridge",
    "elasticnet": "elastic-net",
}


def _spelled(given: object) -> object:
    if not isinstance(given, dict):
        return given
    words = {key: "-".join(str(given[key]).lower().replace("_", " ").split()) for key in given}
    named = {
        key: _SYNONYMS.get(words[key], words[key]) for key in ("kind", "kernel", "penalty") if key in given
    }
    return {"kind": "logistic", **given, **named}


Learner = Annotated[
    Logistic | Svm | Stump | Tree | Forest | Boosting | Network | Ensemble | Lkb,
    Field(discriminator="kind"),
    BeforeValidator(_spelled),
]
