"""A design matrix as the few products that fits need of it. It is p × n, as everywhere in `solvers`."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from batten.arrays import Floats, Ints
from batten.progress import checkpoint
from batten.threads import blocks, spread

_CACHED_ROWS = 2048


class Columns(ABC):
    @property
    @abstractmethod
    def shape(self) -> tuple[int, int]: ...

    @abstractmethod
    def times(self, b: Floats) -> Floats:
        """b'X"""

    @abstractmethod
    def against(self, v: Floats) -> Floats:
        """Xv"""

    @abstractmethod
    def cross(self, w: Floats) -> Floats:
        """X diag(w) X'"""

    @abstractmethod
    def variances(self, root: Floats) -> Floats:
        """‖root x‖² for each row x."""

    @abstractmethod
    def mixed(self, combinations: Floats) -> "Columns":
        """combinations X"""

    @abstractmethod
    def take(self, columns: Ints | slice) -> "Columns": ...

    @abstractmethod
    def on(self, rows: Ints | slice) -> "Columns": ...

    @abstractmethod
    def matrix(self) -> Floats: ...

    def between(self, other: "Columns", w: Floats) -> Floats:
        """X diag(w) Z', where Z is the `other` and the wider."""
        mine = self.matrix() * w
        if isinstance(other, Dense):
            return mine @ other.values.T
        return np.array([other.against(column) for column in mine]).reshape(len(mine), other.shape[0])

    def factored(self, dense: bool = False) -> tuple[Floats | None, Any]:
        """Two matrices whose product it is, if the second can be smaller than it or sparse; otherwise None and
        itself."""
        return None, self.matrix()


@dataclass(frozen=True)
class Dense(Columns):
    values: Floats

    @property
    def shape(self) -> tuple[int, int]:
        return self.values.shape[0], self.values.shape[1]

    def times(self, b: Floats) -> Floats:
        return b @ self.values

    def against(self, v: Floats) -> Floats:
        return self.values @ v

    def cross(self, w: Floats) -> Floats:
        total = np.zeros((len(self.values), len(self.values)))
        for rows in blocks(len(w), _CACHED_ROWS):
            checkpoint()
            block, weight = self.values[:, rows], w[rows]
            if weight.min() < 0:
                total += (block * weight) @ block.T
            else:
                block = block * np.sqrt(weight)
                total += block @ block.T
        return total

    def variances(self, root: Floats) -> Floats:
        def part(rows: slice) -> Floats:
            return np.asarray(((root @ self.values[:, rows]) ** 2).sum(axis=0))

        return np.concatenate(spread(part, blocks(self.shape[1], _CACHED_ROWS), size=root.size * self.shape[1] / 1e3))

    def mixed(self, combinations: Floats) -> Columns:
        return Dense(combinations @ self.values)

    def take(self, columns: Ints | slice) -> Columns:
        first = not isinstance(columns, slice) and np.array_equal(columns, np.arange(len(columns)))
        return Dense(self.values[: np.size(columns)] if first else self.values[columns])  # type: ignore[arg-type]

    def on(self, rows: Ints | slice) -> Columns:
        return Dense(self.values[:, rows])

    def matrix(self) -> Floats:
        return self.values
