"""Each term of a fitted model, evaluated for drawing."""

from collections.abc import Sequence

import numpy as np
import scipy

from batten.arrays import Floats, Ints
from batten.caching import cached_property
from batten.data.overlay import spread_out
from batten.data.table import Table, cells
from batten.design.terms.columns import Indicators
from batten.design.terms.curve import CurveTerm
from batten.design.terms.cyclic import CyclicSmooth
from batten.design.terms.products import SmoothByLevel
from batten.figures.drawn import PartialResiduals, time_letters
from batten.inference.answers import BandedCurve
from batten.inference.bands import Bands
from batten.inference.curves import BasisCurve
from batten.inference.grids import cycle_grid, term_grid
from batten.inference.request import CurveRequest
from batten.methods.additive.coefficient_table import is_quoted, rows_of
from batten.methods.additive.conditioning import categories_of
from batten.methods.additive.result import Coefficient, LevelCurve, Surface, TermFit, TestedCoefficient, WaldTest
from batten.methods.additive.terms.checks import TermChecks
from batten.methods.additive.terms.nesting import unidentifiable
from batten.methods.additive.terms.random_effects import describe_random
from batten.results.curves import Curve
from batten.solvers.glm.linear_fit import ColumnSpace, LinearEstimate, triangle_of

_SURFACE, _PARTIALS, _LEVEL_CURVES = 41, 1500, 50


def level_rows(category: Indicators, table: Table) -> list[Ints]:
    """The rows of each level."""
    codes = category.codes(table)
    return [np.flatnonzero(codes == code) for code in range(len(category.levels))]


def _after_zeros(columns: Floats) -> Floats:
    return np.hstack([np.zeros((len(columns), 1)), columns])


class TermEffect:
    def __init__(self, checks: TermChecks, index: int, request: CurveRequest, bands: Bands) -> None:
        self.checks, self.index, self.request, self.bands = checks, index, request, bands
        self._term, self._span = checks.model.terms[index], checks.fit.spans[index]
        self._table, categories = checks.model.subsample.table, categories_of([self._term])
        curves = {one.column: one for one in self._term.curves if one.column not in categories}
        self._parts = list(curves.values()), list(categories.values())

    @cached_property
    def _own(self) -> LinearEstimate:
        """The term's share of the fit, after an intercept of 0. Where it overlaps another term the earlier one has
        the overlap, so its value is undetermined only where its own columns lack data."""
        linear, span = self.checks.fit.linear, self._span
        size = span.stop - span.start + 1
        unknowable, lengths = np.empty((0, size)), np.ones(size)
        if not linear.kept[span].all() and not self._term.penalties:
            columns = self.checks.design.take(np.array([0, *range(span.start, span.stop)])).matrix()
            _, _, unknowable, lengths = ColumnSpace.of(triangle_of(columns, columns[0], columns[0])[:, :-1])
        root = _after_zeros(np.asarray(np.linalg.qr(linear.root[:, span], mode="r")))
        return LinearEstimate(np.append(0, linear.coefficients[span]), root, unknowable, lengths)

    def _rows(self, table: Table, along: str | None = None, order: int = 0) -> Floats:
        centre = self.checks.model.centres[self.index] * (order == 0)
        return _after_zeros(self._term.stable_basis(table, along, order).T - centre)

    def _cycle_start(self, shape: CurveTerm) -> float | None:
        """A cyclic smooth is drawn over one cycle, and its rows folded into that, if they span two or more."""
        if not (isinstance(shape.space, CyclicSmooth) and len(self._parts[0]) == 1):
            return None
        period = shape.space.period
        return float(np.ceil(shape.low / period - 1e-9) * period) if shape.high - shape.low >= 1.9 * period else None

    def _drawn_at(self, shape: CurveTerm, table: Table) -> Floats:
        x, start = table.numbers(shape.column), self._cycle_start(shape)
        return x if start is None else start + (x - start) % (shape.space.cycle or np.inf)

    def _curve(self, shape: CurveTerm, table: Table) -> Curve:
        row = table.take(np.arange(1), self._term.inputs)

        def rows(x: Floats, order: int) -> Floats:
            return self._rows(spread_out(row, len(x), {shape.column: x}), shape.column, order)

        grid = term_grid([shape], table)
        if (start := self._cycle_start(shape)) is not None:
            grid = cycle_grid(shape, start)
        banded = BandedCurve(BasisCurve(rows, self._own), grid, shape.kind, self.bands, on_link=True)
        return banded.curve(self.request, 1.0)

    def describe(self, stepwise: bool, table: Sequence[TestedCoefficient]) -> TermFit:
        checks, term, (shapes, categories) = self.checks, self._term, self._parts
        for random in term.randoms:
            return describe_random(checks, self.index, random, self.bands, stepwise)
        test, shape = checks.wald(self._span), (len(shapes), len(categories))
        drop = checks.drop(self.index, test, stepwise)
        if unidentifiable(checks.fit, self.index):
            test = WaldTest(statistic=None, df=0.0, p_value=None)
            drop = drop and drop.model_copy(update={"p_value": None})
        elif term.wholly_penalised and test.p_value is None:
            # Wald's test needs some df left.
            test = checks.variance_test(self.index)
        return TermFit(
            name=term.name,
            columns=list(term.inputs),
            df=float(checks.fit.linear.df[self._span].sum()),
            knots=cells(shapes[0].knots, shapes[0].kind) if len(shapes) == 1 else [],
            curve=self._curve(shapes[0], self._table) if shape == (1, 0) else None,
            levels=self._levels(shapes[0], categories[0]) if shape == (1, 1) else None,
            surface=self._surface(*shapes) if shape == (2, 0) else None,
            main_effects=checks.model.specs[self.index].surface_mains,
            coefficients=rows_of(table, term.name) if is_quoted(checks.model, self.index) else None,
            baseline=term.levels[0] if isinstance(term, Indicators) else None,
            test=test,
            drop=drop,
            nonlinear=None if term.wholly_penalised else checks.nonlinear(self.index),
            basis_check=checks.bases[self.index][0] if self.index in checks.bases else None,
        )

    def _levels(self, shape: CurveTerm, category: Indicators) -> list[LevelCurve]:
        curves = []
        for code, rows in enumerate(level_rows(category, self._table)[:_LEVEL_CURVES]):
            curve = self._curve(shape, self._table.take(rows, self._term.inputs))
            curves.append(LevelCurve(level=category.levels[code], curve=curve))
            if isinstance(self._term, SmoothByLevel):
                start = self._span.start + code * shape.space.size
                span = slice(start, start + shape.space.size)
                curves[-1].df, curves[-1].test = float(self.checks.fit.linear.df[span].sum()), self.checks.wald(span)
        return curves

    def _surface(self, first: CurveTerm, second: CurveTerm) -> Surface:
        table = self._table
        x, y = (np.linspace(shape.low, shape.high, _SURFACE) for shape in (first, second))
        x, y = (axis.round() if shape.kind == "date" else axis for axis, shape in ((x, first), (y, second)))
        mesh = {first.column: np.tile(x, _SURFACE), second.column: np.repeat(y, _SURFACE)}
        value, variance = self._own.evaluate(self._rows(spread_out(table.take(np.arange(1), mesh), _SURFACE**2, mesh)))
        empty = np.ones((_SURFACE, _SURFACE), bool)
        i, j = (
            np.searchsorted(axis, table.numbers(s.column)).clip(max=_SURFACE - 1)
            for axis, s in ((y, second), (x, first))
        )
        empty[i, j] = False
        return Surface(
            x=cells(x, first.kind),
            y=cells(y, second.kind),
            mean=value.reshape(empty.shape).tolist(),
            se=self.bands.around(value, variance)[0].reshape(empty.shape).tolist(),
            supported=(scipy.ndimage.distance_transform_edt(empty) <= _SURFACE / 10).tolist(),
        )

    def drawn(self, described: TermFit) -> TermFit:
        """Beside an interaction a category is drawn where it is tested, since 0 may lie far from the data."""
        if not isinstance(self._term, Indicators):
            return described
        return described.model_copy(update={"coefficients": self._differences()})

    def _differences(self) -> list[Coefficient]:
        term, own = self._term, self._own
        value, variance = own.coefficients[1:].copy(), (own.root[:, 1:] ** 2).sum(axis=0)
        value[variance == 0] = variance[variance == 0] = np.nan
        found = zip(term.names, value, *self.bands.around(value, variance), strict=True)
        return [
            Coefficient(name=name, estimate=b, se=se, lower=lower, upper=upper) for name, b, se, lower, upper in found
        ]

    def partials(self) -> PartialResiduals:
        checks, (shapes, categories) = self.checks, self._parts
        n = self._table.rows
        rows = np.sort(np.random.default_rng(0).choice(n, min(n, _PARTIALS), replace=False))
        table = self._table.take(rows, self._term.inputs)
        # A category's panel shows its coefficients, which are against the baseline and not centred.
        design = self._term.basis(table).T if isinstance(self._term, Indicators) else self._rows(table)[:, 1:]
        return PartialResiduals(
            [shape.column for shape in shapes],
            [shape.kind for shape in shapes],
            [self._drawn_at(shape, table) for shape in shapes],
            categories[0].codes(table) if categories else None,
            design @ self._own.coefficients[1:] + checks.working[0][rows],
            time_letters(table, *(shape.column for shape in shapes)),
        )
