"""A term learns from the fitting rows once, then gives its columns for any rows."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from batten import limits
from batten.arrays import Flags, Floats
from batten.data.table import Table
from batten.design.terms.expression import Summand, Wording
from batten.errors import DataError, Notice, quoted
from batten.solvers.glm.columns import Columns, Dense

if TYPE_CHECKING:
    from batten.design.terms.columns import Indicators
    from batten.design.terms.curve import CurveTerm
    from batten.design.terms.random_effects import RandomTerm
    from batten.solvers.additive.eliminated import LevelEffects


class Term(ABC):
    """Matrices have a row for each of `names` and a column for each row of the table, which lacks no value.

    With an `order` they are that derivative `along` a column.
    """

    name: str

    @property
    @abstractmethod
    def inputs(self) -> Sequence[str]:
        """The table's columns that it reads."""

    @property
    def required(self) -> Sequence[str]:
        """Those of them in which a new row must have a value."""
        return self.inputs

    @property
    def penalties(self) -> Sequence[Floats]:
        """For each smoothing parameter, its diagonal penalty on the stable basis."""
        return []

    @property
    @abstractmethod
    def names(self) -> Sequence[str]: ...

    @abstractmethod
    def basis(self, table: Table, along: str | None = None, order: int = 0) -> Floats:
        """The columns as the user asked for them; NaN for a row on which they are undefined."""

    def stable_basis(self, table: Table, along: str | None = None, order: int = 0) -> Floats:
        """Columns that, with the intercept, span the same space and are well conditioned."""
        return self.basis(table, along, order)

    def convert(self, coefficients: Floats) -> Floats:
        """From coefficients of the stable basis to a constant followed by those of `basis`."""
        return np.concatenate([[0.0], coefficients])

    def cautions(self, table: Table) -> list[Notice]:
        """What to say about these new rows."""
        return []

    @property
    def curves(self) -> Sequence["CurveTerm"]:
        """The functions of one number that it is made of."""
        return []

    @property
    def categories(self) -> Sequence["Indicators"]:
        return []

    @property
    def randoms(self) -> Sequence["RandomTerm"]:
        return []

    def fitted(self, strengths: Floats, effects: "LevelEffects | None") -> "Term":
        """With what it needs to know of a fit: its smoothing parameters, and any effects that were eliminated."""
        return self

    def narrowed(self, used: Flags) -> tuple["Term", Flags]:
        """With no more inputs than the `used` ones of its columns need, and which of its columns that leaves."""
        return self, np.ones(len(used), bool)

    def averaged_except(self, columns: Collection[str]) -> "Term":
        """With no random effects but those of the levels of these columns."""
        return self

    @property
    def holds_line(self) -> bool:
        """Whether it has the straight lines in its `inputs` as a special case."""
        return False

    @property
    def wholly_penalised(self) -> bool:
        """Whether a heavy penalty leaves nothing of it, not even a line."""
        return bool(len(self.penalties)) and bool(np.any(self.penalties, axis=0).all())

    def centred(self, table: Table, centre: Floats | None = None) -> tuple[Columns, Floats]:
        """The stable basis on rows within those it learnt from, less a `centre`: by default its means."""
        block = self.stable_basis(table)
        if not np.abs(block).max(initial=0) <= limits.MAGNITUDE:
            raise DataError(f"The values of {quoted(self.name)} are too large to fit. Rescale its columns.")
        centre = block.mean(axis=1) if centre is None else centre
        return Dense(block - centre[:, None]), centre

    @abstractmethod
    def stored(self) -> dict[str, Any]:
        """As a saved model holds it."""

    @abstractmethod
    def combination(self, how: Wording, weights: Floats) -> Iterable[Summand]:
        """`weights` · its columns."""

    def summands(self, how: Wording, weights: Floats, centres: Floats) -> Iterable[Summand]:
        """`weights` · (its columns - `centres`)."""
        return [Summand(-float(weights @ centres), []), *self.combination(how, weights)]


def inputs_of(terms: Iterable[Term]) -> list[str]:
    return list(dict.fromkeys(column for term in terms for column in term.inputs))
