"""A decision tree's questions, in the predictors' own units."""

from dataclasses import dataclass, field

import numpy as np

from desktop_app.engine.learning.preparation import NUMBER
from desktop_app.engine.learning.scorers import TreeScorer
from desktop_app.engine.spelling import percent
from desktop_app.engine.study.model import Model


@dataclass(frozen=True)
class Node:
    depth: int
    condition: str
    result: str
    children: list[int] = field(default_factory=list)


def is_tree(model: Model, label: int) -> bool:
    scorer = model.fits[label].scorer
    return isinstance(scorer, TreeScorer) and len(scorer.roots) == 1


def _conditions(model: Model, label: int, feature: int, threshold: float) -> tuple[str, str]:
    preparation = model.fits[label].preparation
    if preparation.rotation is not None:
        name, cut = f"Component {feature + 1}", f"{threshold:.3g}"
    else:
        predictor, level = model.cohort.predictors[preparation.owners[feature]], preparation.levels[feature]
        if len(choices := predictor.choices()) == 2:
            return f"{predictor.name} = {choices[0]}", f"{predictor.name} = {choices[1]}"
        if level != NUMBER:
            return f"{predictor.name} ≠ {choices[level]}", f"{predictor.name} = {choices[level]}"
        name = predictor.name
        cut = predictor.show(threshold * preparation.scales[feature] + preparation.means[feature])
    return f"{name} ≤ {cut}", f"{name} > {cut}"


def tree_outline(model: Model, label: int, deepest: int) -> list[Node]:
    """Each node comes before its children, with its patients and the model's mean risk among them."""
    fit, cohort = model.fits[label], model.cohort
    tree, nodes = fit.scorer, list[Node]()
    assert isinstance(tree, TreeScorer)
    features, risks = (
        fit.preparation.apply(cohort.values).astype(np.float32),
        model.risks(cohort.values)[:, label],
    )

    def visit(at: int, depth: int, condition: str, rows: np.ndarray) -> None:
        mean = np.average(risks[rows], weights=cohort.weights[rows]) if rows.any() else None
        amount = "–" if mean is None else f"{mean:.3g}" if cohort.continuous else percent(mean)
        feature, threshold = tree.features[at], tree.thresholds[at]
        more = ", splits on" * int(feature >= 0 and depth == deepest)
        nodes.append(node := Node(depth, condition, f"{amount}, n {rows.sum():,}{more}"))
        if feature >= 0 and depth < deepest:
            higher = features[:, feature] > threshold
            for side, words in enumerate(_conditions(model, label, feature, threshold)):
                node.children.append(len(nodes))
                visit(tree.children[at, side], depth + 1, words, rows & (higher == side))

    visit(0, 0, "All patients", np.ones(len(cohort), bool))
    return nodes
