"""Fitted models as plain arrays. A scorer holds one model or many, and scores as (rows, models)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from desktop_app.engine.stored import Array

Floats = NDArray[np.float64]
KernelName = Literal["linear", "rbf"]


@dataclass(frozen=True, eq=False)
class LinearScorer:
    coefficients: Array
    """(features, models)"""
    intercepts: Array
    kind: Literal["linear"] = "linear"
    monotone: ClassVar[bool] = True

    def score(self, features: Floats) -> Floats:
        return features @ self.coefficients + self.intercepts

    @classmethod
    def join(cls, parts: Sequence["LinearScorer"]) -> "LinearScorer":
        return cls(np.hstack([part.coefficients for part in parts]), np.hstack([p.intercepts for p in parts]))


@dataclass(frozen=True, eq=False)
class KernelScorer:
    """A sum of radial basis functions, exp(-gamma |x - vector|²)."""

    vectors: Array
    """(vectors, features)"""
    duals: Array
    """(vectors, models)"""
    intercepts: Array
    gamma: float
    kind: Literal["kernel"] = "kernel"
    monotone: ClassVar[bool] = False

    def score(self, features: Floats) -> Floats:
        kernel = 2 * features @ self.vectors.T
        kernel -= (features**2).sum(axis=1)[:, None]
        kernel -= (self.vectors**2).sum(axis=1)
        return np.exp(self.gamma * kernel) @ self.duals + self.intercepts

    @classmethod
    def join(cls, parts: Sequence["KernelScorer"]) -> "KernelScorer":
        """Models of one cohort share most of their vectors, which are kept once."""
        vectors, places = np.unique(np.vstack([part.vectors for part in parts]), axis=0, return_inverse=True)
        duals = np.zeros((len(vectors), len(parts)))
        owners = np.repeat(np.arange(len(parts)), [len(part.vectors) for part in parts])
        np.add.at(duals, (places, owners), np.concatenate([part.duals[:, 0] for part in parts]))
        intercepts = np.hstack([part.intercepts for part in parts])
        return replace(parts[0], vectors=vectors, duals=duals, intercepts=intercepts)


Scorer = Annotated[LinearScorer | KernelScorer, Field(discriminator="kind")]


def join(parts: Sequence[Scorer]) -> Scorer:
    """One scorer for single models that came from the same learner."""
    return type(parts[0]).join(parts)  # type: ignore[arg-type]
