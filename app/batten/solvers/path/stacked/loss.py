"""A deviance at several fits at once."""

from abc import ABC, abstractmethod
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from batten.arrays import Floats, Ints

# Up to so many columns, the products of all their pairs stay in the cache.
_FEW = 32


class Measures(NamedTuple):
    """For each fit: the deviance, the negative gradient of half of it, and the size of the terms summed for that."""

    deviance: Floats
    gradient: Floats
    size: Floats


class StackedLoss(ABC):
    """Its weights sum to 1. A fit is a row: so many `levels`, which have no penalty, and then slopes. `sd` is that of
    each one's column. If Hessians are `dear`, fits share them. If it can be `rough`, the first steps are."""

    levels: int
    sd: Floats
    dear: bool
    rough = False

    @abstractmethod
    def measure(self, fits: Floats, exact: bool) -> Measures: ...

    @abstractmethod
    def hessians(self, fits: Floats) -> Floats:
        """Their blocks for the levels are definite."""


def suits(columns: int, rows: int, alpha: float, sets: int = 1) -> bool:
    """With more slopes, a working set saves more. Under a ridge, no two λ can share a factor."""
    return rows >= 3 * columns and columns <= 300 and sets <= 20 and sets * columns <= (800 if alpha == 1 else 100)


def are_dear(columns: int, rows: int, links: int = 1) -> bool:
    """Whether a Hessian for each fit costs more than the steps that it saves. It has a block for each pair of links."""
    return (links + 1) * (columns**2 + 45) > 700 and rows * (links * columns) ** 2 > 1e6


@cache
def _pairs(size: int) -> tuple[Ints, ...]:
    return np.triu_indices(size)


def crosses(z: NDArray[Any], weights: NDArray[Any]) -> NDArray[Any]:
    """Those of 1 and the columns, under each row of `weights`, in the precision of `z`."""
    size = len(z) + 1
    whole, found = np.vstack([np.ones((1, z.shape[1]), z.dtype), z]), np.empty((len(weights), size, size), z.dtype)
    if 2 * len(weights) < size or size > _FEW:
        scaled = np.empty_like(whole)
        for root, out in zip(np.sqrt(weights), found, strict=True):
            np.matmul(np.multiply(whole, root, out=scaled), scaled.T, out=out)
        return found
    first, second = _pairs(size)
    found[:, first, second] = found[:, second, first] = weights @ (whole[first] * whole[second]).T
    return found
