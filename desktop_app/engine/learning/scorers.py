"""Fitted models as plain arrays. A scorer holds one model or many, and scores as (rows, models)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from desktop_app.engine.learning.wiring import Wiring
from desktop_app.engine.stored import Array

Floats = NDArray[np.float64]
KernelName = Literal["linear", "poly", "rbf", "sigmoid"]


def _joined(parts: Sequence[Any], *names: str, axis: int = 0) -> dict[str, Any]:
    return {name: np.concatenate([getattr(part, name) for part in parts], axis=axis) for name in names}


@dataclass(frozen=True, eq=False)
class LinearScorer:
    coefficients: Array
    """(features, models)"""
    intercepts: Array
    kind: Literal["linear"] = "linear"

    def score(self, features: Floats) -> Floats:
        return features @ self.coefficients + self.intercepts

    @classmethod
    def join(cls, parts: Sequence["LinearScorer"]) -> "LinearScorer":
        return cls(**_joined(parts, "coefficients", "intercepts", axis=-1))


@dataclass(frozen=True)
class Kernel:
    name: KernelName
    gamma: float = 1.0
    degree: int = 1
    coef0: float = 0.0

    def matrix(self, rows: Floats, columns: Floats) -> Floats:
        products = rows @ columns.T
        if self.name == "linear":
            return products
        if self.name == "rbf":
            products -= (rows**2).sum(axis=1)[:, None] / 2
            products -= (columns**2).sum(axis=1) / 2
            return np.exp(2 * self.gamma * products)
        products = self.gamma * products + self.coef0
        return products**self.degree if self.name == "poly" else np.tanh(products)


@dataclass(frozen=True, eq=False)
class KernelScorer:
    vectors: Array
    """(vectors, features)"""
    duals: Array
    """(vectors, models)"""
    intercepts: Array
    kernel: Kernel
    kind: Literal["kernel"] = "kernel"

    def score(self, features: Floats) -> Floats:
        return self.kernel.matrix(features, self.vectors) @ self.duals + self.intercepts

    @classmethod
    def join(cls, parts: Sequence["KernelScorer"]) -> "KernelScorer":
        """Models of one cohort share most of their vectors, which are kept once."""
        vectors, places = np.unique(np.vstack([part.vectors for part in parts]), axis=0, return_inverse=True)
        duals = np.zeros((len(vectors), len(parts)))
        owners = np.repeat(np.arange(len(parts)), [len(part.vectors) for part in parts])
        np.add.at(duals, (places, owners), np.concatenate([part.duals[:, 0] for part in parts]))
        return replace(parts[0], vectors=vectors, duals=duals, **_joined(parts, "intercepts"))


@dataclass(frozen=True, eq=False)
class TreeScorer:
    """Sums of trees. A row takes the first child if its feature, as a float32, is at most the threshold."""

    features: Array
    """For each node, or -1 at a leaf."""
    thresholds: Array
    children: Array
    """(nodes, 2), counted from the tree's root."""
    values: Array
    roots: Array
    owners: Array
    """The model that each tree belongs to."""
    intercepts: Array
    kind: Literal["trees"] = "trees"

    def __post_init__(self) -> None:
        """The compiled walk checks no bounds, so every step must lead onwards within the arrays."""
        nodes, inner = len(self.features), np.flatnonzero(self.features >= 0)
        shapes = (self.features.shape, self.thresholds.shape, self.values.shape, self.children.shape)
        whole = all(
            part.dtype == np.int32 for part in (self.features, self.children, self.roots, self.owners)
        )
        if not whole or shapes != (*3 * [(nodes,)], (nodes, 2)) or self.owners.shape != (len(self.roots),):
            raise ValueError("the trees' arrays do not fit together")
        bounds = np.append(self.roots, nodes)
        if bounds[0] != 0 or (np.diff(bounds) <= 0).any():
            raise ValueError("the trees are out of order")
        tree = np.searchsorted(bounds, inner, side="right")[:, None] - 1
        steps = self.children[inner] + bounds[tree]
        owned = (self.owners >= 0) & (self.owners < len(self.intercepts))
        if not (((steps > inner[:, None]) & (steps < bounds[tree + 1])).all() and owned.all()):
            raise ValueError("a branch leads out of its tree")

    def score(self, features: Floats) -> Floats:
        from desktop_app.engine.learning.tree_walk import add_leaves

        if self.features.max() >= features.shape[1]:
            raise ValueError("a tree asks for a feature that there is not")
        scores = np.zeros((len(features), len(self.intercepts)))
        rows = np.ascontiguousarray(features, np.float32)
        add_leaves(
            rows, self.features, self.thresholds, self.children, self.values, self.roots, self.owners, scores
        )
        return scores + self.intercepts

    @classmethod
    def join(cls, parts: Sequence["TreeScorer"]) -> "TreeScorer":
        starts = np.cumsum([0, *(len(part.features) for part in parts[:-1])], dtype=np.int32)
        return cls(
            roots=np.concatenate([part.roots + start for part, start in zip(parts, starts, strict=True)]),
            owners=np.repeat(np.arange(len(parts), dtype=np.int32), [len(part.roots) for part in parts]),
            **_joined(parts, "features", "thresholds", "children", "values", "intercepts"),
        )


@dataclass(frozen=True, eq=False)
class NetworkScorer:
    """One hidden layer of tanh units."""

    inner: Array
    """(models, features, units)"""
    biases: Array
    outer: Array
    """(models, units)"""
    intercepts: Array
    kind: Literal["network"] = "network"

    def score(self, features: Floats) -> Floats:
        hidden = np.tanh(features @ self.inner + self.biases[:, None])
        return (hidden @ self.outer[:, :, None])[:, :, 0].T + self.intercepts

    @classmethod
    def join(cls, parts: Sequence["NetworkScorer"]) -> "NetworkScorer":
        return cls(**_joined(parts, "inner", "biases", "outer", "intercepts"))


@dataclass(frozen=True, eq=False)
class LkbScorer:
    """The log odds of Φ(slope × gEUD + intercept). A dose that drifts below 0 Gy counts as 0 Gy."""

    volumes: Array
    means_gy: Array
    scales_gy: Array
    """The first three have an entry per feature, and the next three per model."""
    n: Array
    slopes: Array
    intercepts: Array
    kind: Literal["lkb"] = "lkb"

    def geud_gy(self, features: Floats) -> Floats:
        doses = np.maximum(features * self.scales_gy + self.means_gy, 0)
        peak = np.maximum(doses.max(axis=1, keepdims=True), 1e-9)
        return peak * np.column_stack([((doses / peak) ** (1 / n) @ self.volumes) ** n for n in self.n])

    def score(self, features: Floats) -> Floats:
        from scipy.special import log_ndtr

        probits = self.geud_gy(features) * self.slopes + self.intercepts
        return log_ndtr(probits) - log_ndtr(-probits)

    def parameters(self) -> dict[str, Floats]:
        return {"TD50 (Gy)": -self.intercepts / self.slopes, "m": -1 / self.intercepts, "n": self.n}

    @classmethod
    def join(cls, parts: Sequence["LkbScorer"]) -> "LkbScorer":
        return replace(parts[0], **_joined(parts, "n", "slopes", "intercepts"))


def with_constant(features: Floats) -> NDArray[np.float32]:
    return np.column_stack([features, np.ones(len(features))]).astype(np.float32, order="C")


@dataclass(frozen=True, eq=False)
class EnsembleScorer:
    """The log odds of the mean risk that a model's networks give."""

    wiring: Wiring
    weights: Array
    """(rows, members), each model's members together."""
    sizes: Array
    """How many members each model has."""
    kind: Literal["ensemble"] = "ensemble"

    def __post_init__(self) -> None:
        fits = (
            self.weights.shape == (int(self.wiring.rows.max()) + 1, self.sizes.sum()) and self.sizes.min() > 0
        )
        if not fits or self.weights.dtype != np.float32:
            raise ValueError("the networks' weights do not fit their edges")

    def score(self, features: Floats) -> Floats:
        from scipy.special import expit, logit

        from desktop_app.engine.learning.network_kernels import log_odds

        if features.shape[1] != self.wiring.features:
            raise ValueError("the networks have other features")
        each = log_odds(with_constant(features), *self.wiring.edges, np.ascontiguousarray(self.weights))
        risks = expit(each.astype(float).clip(-30, 30))
        return logit(np.add.reduceat(risks, self.sizes.cumsum() - self.sizes, axis=1) / self.sizes)

    @classmethod
    def join(cls, parts: Sequence["EnsembleScorer"]) -> "EnsembleScorer":
        return replace(parts[0], **_joined(parts, "weights", "sizes", axis=-1))


Scorer = Annotated[
    EnsembleScorer | LinearScorer | KernelScorer | TreeScorer | NetworkScorer | LkbScorer,
    Field(discriminator="kind"),
]


def join(parts: Sequence[Scorer]) -> Scorer:
    """One scorer for single models that came from the same learner."""
    return type(parts[0]).join(parts)  # type: ignore[arg-type]
