"""What the families of three or more classes share."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from batten.arrays import Floats, Ints
from batten.families.family import Family
from batten.families.likelihood import Likelihood


def class_codes(y: Floats) -> Any:
    return y.astype(np.int64)


@dataclass(frozen=True)
class Classes(Family):
    """The response is each row's place among the `levels`, which are those that the fitted rows have. A `link` has a
    row for each of several linear predictors, and a column for each row of the data."""

    levels: tuple[str, ...] = ()

    categorical = discrete = True
    ordered: ClassVar[bool] = False

    @property
    @abstractmethod
    def link_count(self) -> int: ...

    @abstractmethod
    def log_chances(self, link: Floats) -> Floats:
        """Classes × rows."""

    @abstractmethod
    def link_of(self, shares: Floats) -> Floats:
        """The linear predictors that give the classes these chances."""

    @abstractmethod
    def log_odds_slopes(self, link: Floats) -> tuple[Floats, Floats]:
        """Each class's log odds against all the others, and their slopes in the links: classes × links × rows."""

    def log_odds(self, link: Floats, covariance: Floats) -> tuple[Floats, Floats]:
        """The same with their variances, from the links' covariance: rows × links × links."""
        value, slopes = self.log_odds_slopes(link)
        slopes = slopes.transpose(2, 0, 1)
        return value, ((slopes @ covariance) * slopes).sum(axis=2).T.clip(min=0)

    def chances(self, link: Floats) -> Floats:
        return np.exp(self.log_chances(link))

    def codes(self, rows: Likelihood) -> Ints:
        return np.asarray(rows.once(class_codes), np.int64)

    def weights(self, rows: Likelihood) -> Floats:
        """Of each class."""
        return np.bincount(self.codes(rows), rows.w, len(self.levels)).astype(np.float64)

    def null_link(self, rows: Likelihood) -> Floats:
        """Of the fit with intercepts alone, as one column."""
        return self.link_of(self.weights(rows) / rows.total_weight)[:, None]

    def variance(self, mean: Any) -> Any:
        return mean * (1 - mean)

    def information(self, mean: Any) -> Any:
        """Only its order of size, for a likelihood's `floor`."""
        return 0.25

    def unit_deviances(self, rows: Likelihood, link: Floats) -> Floats:
        logs = np.broadcast_to(self.log_chances(link), (len(self.levels), len(rows.y)))
        return -2 * logs[self.codes(rows), np.arange(len(rows.y))]

    def constant(self, rows: Likelihood) -> float:
        return 0.0
