"""A decision tree or stump, a random forest and gradient boosting, grown by scikit-learn."""

from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from desktop_app.engine.learning.learners.base import BaseLearner, Effort, Examples, fit_estimator
from desktop_app.engine.learning.scorers import Scorer, TreeScorer

Depth = Annotated[int, Field(ge=1, le=30)]
Count = Annotated[int, Field(ge=1, le=5000)]
SCREENING_TREES = 40


def _leaf(examples: Examples, share: float) -> int:
    return max(3, round(share * len(examples.outcomes)))


def _arrays(estimators: Any, scale: float, intercept: float = 0.0) -> TreeScorer:
    """A leaf holds the share of events, or the mean outcome."""
    trees = [estimator.tree_ for estimator in estimators]
    return TreeScorer(
        features=np.concatenate([np.maximum(tree.feature, -1) for tree in trees]).astype(np.int32),
        thresholds=np.concatenate([tree.threshold for tree in trees]),
        children=np.vstack([np.c_[tree.children_left, tree.children_right] for tree in trees]).astype(
            np.int32
        ),
        values=scale * np.concatenate([tree.value[:, 0, -1] for tree in trees]),
        roots=np.cumsum([0, *(tree.node_count for tree in trees[:-1])], dtype=np.int32),
        owners=np.zeros(len(trees), np.int32),
        intercepts=np.array([intercept]),
    )


class Tree(BaseLearner):
    kind: Literal["tree"] = "tree"
    depth: Depth | None = None
    leaf: Count | None = None
    """The fewest rows in a leaf."""
    title: ClassVar[str] = "Decision tree"

    def grid(self, examples: Examples) -> dict[str, list[Any]]:
        return {"depth": [1, 2, 3, 4], "leaf": [_leaf(examples, 0.05)]}

    def fit(self, examples: Examples, start: Scorer | None = None, effort: Effort = Effort.PRECISE) -> Scorer:
        from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

        grower = DecisionTreeRegressor if examples.continuous else DecisionTreeClassifier
        tree = grower(max_depth=self.depth, min_samples_leaf=self.leaf, random_state=0)
        return _arrays([fit_estimator(tree, examples)], 1.0)


class Stump(Tree):
    kind: Literal["stump"] = "stump"  # type: ignore[assignment]
    depth: Literal[1] = 1
    title: ClassVar[str] = "Decision stump"


class Forest(BaseLearner):
    kind: Literal["forest"] = "forest"
    trees: Count = 200
    leaf: Count | None = None
    title: ClassVar[str] = "Random forest"
    refits: ClassVar[int] = 60

    def grid(self, examples: Examples) -> dict[str, list[Any]]:
        return {"leaf": sorted({_leaf(examples, 0.04), _leaf(examples, 0.01)}, reverse=True)}

    def fit(self, examples: Examples, start: Scorer | None = None, effort: Effort = Effort.PRECISE) -> Scorer:
        from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

        trees = min(self.trees, SCREENING_TREES) if effort is Effort.SCREENING else self.trees
        grower = RandomForestRegressor if examples.continuous else RandomForestClassifier
        forest = grower(trees, min_samples_leaf=self.leaf, max_features="sqrt", random_state=0)
        return _arrays(fit_estimator(forest, examples).estimators_, 1 / trees)


class Boosting(BaseLearner):
    kind: Literal["boosting"] = "boosting"
    trees: Count = 60
    rate: Annotated[float, Field(gt=0, le=1)] = 0.1
    depth: Depth | None = None
    title: ClassVar[str] = "Gradient boosting"
    refits: ClassVar[int] = 60

    def grid(self, examples: Examples) -> dict[str, list[Any]]:
        return {"depth": [1, 2]}

    def fit(self, examples: Examples, start: Scorer | None = None, effort: Effort = Effort.PRECISE) -> Scorer:
        from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor

        grower = GradientBoostingRegressor if examples.continuous else GradientBoostingClassifier
        booster = grower(
            n_estimators=self.trees, learning_rate=self.rate, max_depth=self.depth, random_state=0
        )
        mean = float(np.average(examples.outcomes, weights=examples.weights))
        first = mean if examples.continuous else float(np.log(mean / (1 - mean)))
        return _arrays(fit_estimator(booster, examples).estimators_[:, 0], self.rate, first)
