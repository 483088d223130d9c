"""The rows of a design under the partial likelihood.

With D the rows' expected events and M the means of the risk sets, the information is X D X' - M W M'. The likelihood
cannot see the intercept, so that gets the information ΣD of its own and stays where it is. Eliminated random effects
are treated alike: among themselves they keep only the first part, which is block diagonal (Therneau, Grambsch and
Pankratz 2003). The score is exact, so the optimum is too.
"""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from batten.arrays import Flags, Floats, Ints
from batten.families.likelihood import DesignMatrix
from batten.families.partial_likelihood import Hazards, PartialLikelihood
from batten.families.risk_sets import RiskSets
from batten.solvers.additive.arrow import LevelColumns
from batten.solvers.cox.spline_sets import SplineSets
from batten.solvers.glm.columns import Columns, Dense
from batten.solvers.glm.compact import Compact
from batten.solvers.glm.deviance_sums import DesignRows, RowsInMemory
from batten.solvers.glm.gram_form import GramForm
from batten.solvers.glm.linear_fit import ColumnSpace, triangle_of
from batten.threads import blocks, spread

_COLUMNS_AT_ONCE, _ROWS_AT_ONCE = 8, 4096
# With fewer values than this, the whole matrix is as quick.
_MANY_CELLS = 50_000


def _means(hazards: Hazards, x: Floats) -> Floats:
    found = np.empty((len(x), len(hazards.totals)))

    def fill(some: slice) -> None:
        found[some] = hazards.means(x[some])

    spread(fill, blocks(len(x), _COLUMNS_AT_ONCE), size=x.shape[1])
    return found


def _cross(x: Floats, w: Floats) -> Floats:
    parts = blocks(len(w), max(_ROWS_AT_ONCE, len(w) // 16))
    return np.asarray(sum(spread(lambda rows: Dense(x[:, rows]).cross(w[rows]), parts)))


def information(hazards: Hazards, x: Floats, times: Floats | None = None) -> Floats:
    """Of the rows of x. Each event's part may be multiplied by its entry in `times`."""
    rows = hazards.rows
    expected = hazards.expected if times is None else hazards.risk * rows.sets.spread(hazards.jumps * times)
    return _cross(x, expected) - _cross(_means(hazards, x), rows.shares * (1.0 if times is None else times))


def _ordinary(x: Any) -> Floats:
    """Without the intercept."""
    columns: Columns = x.ordinary if isinstance(x, LevelColumns) else x
    return columns.matrix()[1:]


def _gram(hazards: Hazards, x: Any) -> Floats:
    p = x.form.p if isinstance(x, LevelColumns) else x.shape[0]
    if isinstance(x, LevelColumns):
        gram = x.cross(hazards.expected)
        for j, column in enumerate(_ordinary(x), 1):
            gram[:, j] = x.against(hazards.curvature(column))
    elif isinstance(x, Compact):
        gram = x.cross(hazards.expected)
        gram[1:, 1:] -= SplineSets(hazards, x).cross()[1:, 1:]
    else:
        gram = np.zeros((p, p))
        gram[0, 0], gram[1:, 1:] = hazards.expected.sum() * x.matrix()[0, 0] ** 2, information(hazards, _ordinary(x))
    gram[0, 1:p] = gram[1:p, 0] = 0
    # Where the likelihood is monotone, the difference of the two parts may round to below 0.
    rounding = 1e-14 + hazards.rows.sets.late * 1e-30 * hazards.risk.sum() / hazards.totals.min()
    gram[range(1, p), range(1, p)] = np.diag(gram)[1:p].clip(min=0) + rounding * gram[0, 0]
    return gram


def log_det_slopes(hazards: Hazards, x: Any, form: GramForm, root: Floats) -> Floats:
    """Of the penalised information that has this `root`, in each row's link."""
    if isinstance(x, Compact):
        halves = SplineSets(hazards, x).products(root[1:] * (np.arange(len(root)) > 0))
        return np.asarray(hazards.curvature(x.variances(root)) - 2 * hazards.risk * halves)
    sets, own, p = hazards.rows.sets, _ordinary(x), len(_ordinary(x)) + 1
    if form.whole:
        own = other = root[1:, 1:] @ own
        squares = np.einsum("ji,ji->i", own, own) + (root[0, 0] * x.matrix()[0, 0]) ** 2
    else:
        inverse = form.solve(root, np.eye(p, len(root)))[1:]
        other = 2 * np.array([x.times(row) for row in inverse]).reshape(own.shape) - inverse[:, 1:p] @ own
        squares = x.variances(root)

    def part(some: slice) -> Floats:
        """Of the sum over the events of the products of two means."""
        a, b = own[some], other[some]
        first = hazards.means(a)
        second = first if form.whole else hazards.means(b)
        one = np.einsum("ji,ji->i", a, sets.spread(hazards.jumps * second))
        two = one if form.whole else np.einsum("ji,ji->i", b, sets.spread(hazards.jumps * first))
        return np.asarray(one + two - 2 * sets.spread(hazards.jumps * np.einsum("je,je->e", first, second)))

    products = sum(spread(part, blocks(len(own), _COLUMNS_AT_ONCE), size=len(squares)))
    return np.asarray(hazards.curvature(squares) - hazards.risk * products)


@dataclass(frozen=True)
class DesignLikelihood(PartialLikelihood):
    """A `tilt` times the links is taken from the deviance."""

    tilt: Floats | None = field(default=None, kw_only=True)

    def expansion(self, x: DesignMatrix, b: Floats, curved: bool) -> tuple[float, Floats, Floats]:
        hazards = self.hazards(eta := x.times(b))
        deviance, score = hazards.deviance, hazards.score
        if self.tilt is not None:
            deviance, score = deviance - float(self.tilt @ eta), score + self.tilt / 2
        return deviance, x.against(score), _gram(hazards, x) if curved else np.zeros(0)


def _centre(x: Floats, which: Ints, sets: RiskSets) -> Floats:
    """In place."""
    seen, parts = ~sets.never, sets.components
    sizes = np.bincount(parts, seen).clip(min=1)
    for j in which:
        left = (x[j] - (np.bincount(parts, x[j] * seen) / sizes)[parts]) * seen
        x[j] = left * (np.abs(left).max() > 1e-9 * np.abs(x[j]).max())
    return x


class RiskRows(RowsInMemory):
    """The `columns` are in order of time, so that every pass runs through memory, and are centred in each of the
    likelihood's components, so that what it cannot see is plainly 0."""

    _likelihood: DesignLikelihood

    @classmethod
    def of(cls, columns: Columns, rows: PartialLikelihood, carried: Ints, tilt: Floats | None = None) -> "RiskRows":
        """The `carried` columns are left as they are. A `tilt` is in the `order` of the rows."""
        own = rows.take(order := cls.order(rows))
        own = DesignLikelihood(own.family, own.y, own.w, own.offset, follow=own.follow, tilt=tilt)
        columns = columns.on(order)
        if isinstance(columns, Compact) and not len(carried) and SplineRiskRows.suit(columns, own.sets):
            return SplineRiskRows(columns, own)
        x = np.ascontiguousarray(columns.matrix())
        return cls(Dense(_centre(x, np.setdiff1d(np.arange(1, len(x)), carried), own.sets)), own)

    @staticmethod
    def order(rows: PartialLikelihood) -> Ints:
        return np.argsort(rows.sets.last, kind="stable")

    def take(self, columns: Ints) -> DesignRows:
        return type(self)(self._columns.take(columns), self._likelihood)

    def information(self, columns: Ints, eta: Floats) -> Floats:
        """Of some columns, but for the intercept. The links are in the `order` of the rows."""
        return information(self._likelihood.hazards(eta), self._columns.take(columns).matrix())

    def _space(self, free: Flags) -> tuple[ColumnSpace, Columns, None]:
        own = self._likelihood
        w = own.w * ~own.sets.never * (own.w @ own.y / own.total_weight)
        triangle = triangle_of(self._columns.take(np.flatnonzero(free)).matrix(), w, w)
        return ColumnSpace.of(triangle[:, :-1]), self._columns, None


class SplineRiskRows(RiskRows):
    """Penalised splines stay `Compact`, and are not centred. The other columns are, once it is known which they are."""

    _columns: Compact

    @staticmethod
    def suit(x: Compact, sets: RiskSets) -> bool:
        """Each spline must vary well within the components, or its information would be a small difference."""
        if sets.late or not len(sets.rows) or x.shape[0] * x.shape[1] < _MANY_CELLS:
            return False
        places = x.place / 4 + x.t
        whole = places.std(axis=1)
        return bool((_centre(places, np.arange(len(places)), sets).std(axis=1) > whole / 4).all())

    def _centred(self, free: Flags) -> Columns:
        """The first column, which is the intercept, is left as it is."""
        x = self._columns
        dense = free | ~x.of_powers.any(axis=1)
        values = _centre(x.take(np.flatnonzero(dense)).matrix(), np.arange(1, dense.sum()), self._likelihood.sets)
        if dense.all():
            return Dense(values)
        used, curved = x.of_plain[~dense].any(axis=0), ~dense[:, None]
        of_plain = np.hstack([np.eye(len(free))[:, dense], x.of_plain[:, used] * curved])
        plain = Dense(np.vstack([values, x.plain.values[used]]))
        return replace(x, plain=plain, of_plain=of_plain, of_powers=x.of_powers * curved)

    def information(self, columns: Ints, eta: Floats) -> Floats:
        own = SplineRiskRows(self._columns.take(np.append(0, columns)), self._likelihood)
        return _gram(self._likelihood.hazards(eta), own._centred(np.zeros(len(columns) + 1, bool)))[1:, 1:]

    def _space(self, free: Flags) -> tuple[ColumnSpace, Columns, None]:
        return RiskRows(self._centred(free), self._likelihood)._space(free)
