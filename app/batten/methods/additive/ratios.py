"""The table that papers print: a ratio of odds, rates, means or hazards for each column of a model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from batten.arrays import Floats
from batten.data.overlay import overlaid, spread_out
from batten.data.table import Table
from batten.design.terms.columns import Indicators
from batten.design.terms.knots import ascending
from batten.design.terms.term import Term, inputs_of
from batten.errors import BattenError, ColumnError, hint, quoted
from batten.inference.bands import Bands
from batten.methods.additive.conditioning import Conditioning, categories_of, curves_of, level_examples
from batten.methods.additive.request import TermsRequest
from batten.methods.additive.result import Ratio
from batten.models.term_predictors import TermsPredictor


class _Compared(NamedTuple):
    """Each later row of `values` is compared with the first, and has those `fields`."""

    values: Table
    fields: list[dict[str, Any]]


def _quartiles(x: Floats) -> Floats:
    """Of ascending values. Where most rows share one, they are moved out until they differ."""
    pairs = (np.interp(np.array([p, 1 - p]) * (len(x) - 1), np.arange(len(x)), x) for p in (0.25, 0.1, 0.05, 0))
    return np.asarray(next(pair for pair in pairs if pair[0] < pair[1]))


def _round_step(x: Floats, spread: float) -> float:
    step = float(10.0 ** np.floor(np.log10(spread) + 1e-9))
    if not (x % 1).any():
        return max(step, 1.0)
    # No row differs from another by less than the least gap.
    gaps = np.diff(x)
    return max(step, float(f"{gaps[gaps > 0].min():.2g}"))


def step_of(view: Conditioning, column: str) -> float:
    """The rise that a straight line's ratio is for."""
    x = ascending(view.table, column)[1]
    usual = _round_step(x, float(np.ptp(_quartiles(x)))) if x[0] < x[-1] else 1.0
    return view.request.ratio_steps.get(column, usual)


def require_stepped(request: TermsRequest, table: Table) -> None:
    if not request.ratio_steps:
        return
    if not (request.family.link.ratios or request.family.categorical):
        raise BattenError(f"The {request.family} family gives no ratios, so leave out 'ratio_steps'.")
    known = [name for name in request.predictors(table) if table.types[name] == "number"]
    for name in (name for name in request.ratio_steps if name not in known):
        advice = hint(name, known) if known else ""
        raise ColumnError(f"'ratio_steps' names {quoted(name)}, which is no number column of the model. {advice}")


def _rounded(ends: Floats, x: Floats) -> Floats:
    """To two digits of their distance, or of themselves if that is finer; but never out of the data."""
    sizes = np.where(ends == 0, np.inf, np.abs(ends)).clip(max=ends[1] - ends[0])
    near = np.array(
        [round(float(end), 1 - int(np.floor(np.log10(size)))) for end, size in zip(ends, sizes, strict=True)]
    )
    return np.where((x[0] <= near) & (near <= x[-1]), near, ends)


@dataclass(frozen=True)
class RatioTable:
    """The ratios are those within a level of any random term. Unless `tested`, they have no p-values."""

    predictor: TermsPredictor
    view: Conditioning
    bands: Bands
    tested: bool

    def rows(self) -> list[Ratio]:
        fixed = [term for term in self.predictor.terms if not term.randoms]
        return [one for column in inputs_of(fixed) for one in self._of(column, fixed)]

    def _of(self, column: str, fixed: Sequence[Term]) -> Iterator[Ratio]:
        terms, held = [term for term in fixed if column in term.inputs], self.view.held
        # A column's own term comes last, so that its baseline is the one that counts.
        terms.sort(key=lambda term: -len(term.inputs))
        category = categories_of(terms).get(column)
        if not (compared := self._levels(category) if category else self._numbers(column, terms)):
            return
        design = self._design(terms, compared.values)
        value, variance = self.predictor.linear.evaluate(design[1:] - design[0])
        se, lower, upper = self.bands.around(value, variance)
        p = 2 * special.stdtr(self.bands.residual_df, -np.abs(value / se)) if self.tested else np.nan * se
        others = {name: held.cells(name)[0] for name in inputs_of(terms) if name != column}
        for own, *found in zip(compared.fields, *np.exp([value, lower, upper]), p, strict=True):
            numbers = dict(zip(("estimate", "lower", "upper", "p_value"), found, strict=True))
            yield Ratio(term=terms[-1].name, column=column, held=others, **own, **numbers)

    def _design(self, terms: Sequence[Term], values: Table) -> Floats:
        """Of those terms alone, since the others cancel."""
        table = overlaid(spread_out(self.view.held, values.rows), values)
        blocks = [
            term.stable_basis(table).T if any(term is one for one in terms) else np.zeros((table.rows, len(centre)))
            for term, centre in zip(self.predictor.terms, self.predictor.centres, strict=True)
        ]
        return np.hstack([np.zeros((table.rows, 1)), *blocks])

    def _levels(self, category: Indicators) -> _Compared:
        baseline, *others = category.levels
        fields = [{"kind": "level", "value": level, "against": baseline} for level in others]
        return _Compared(level_examples(category, self.view.table), fields)

    def _values(self, column: str, x: Floats) -> Table:
        return spread_out(self.view.held.take(np.arange(1), [column]), len(x), {column: x})

    def _numbers(self, column: str, terms: Sequence[Term]) -> _Compared | None:
        table, shapes = self.view.table, [one for one in curves_of(terms) if one.column == column]
        if not shapes:
            return None
        x, dated = ascending(table, column)[1], table.types[column] != "number"
        two = np.isin(x, x[[0, -1]]).all()
        ends = x[[0, -1]] if two else _quartiles(x)
        plain = not (two or dated or column in table.times)
        if plain and all(one.space.is_line for one in shapes) and self._straight(column, terms, x):
            step = step_of(self.view, column)
            fields = {"kind": "step", "step": step, "value": None, "against": None}
            return _Compared(self._values(column, ends[0] + np.array([0, step])), [fields])
        ends = _rounded(ends, x) if plain else ends
        ends = np.array([np.floor(ends[0]), np.ceil(ends[1])]) if dated and not two else ends
        against, value = (values := self._values(column, ends)).cells(column)
        return _Compared(values, [{"kind": "level" if two else "quartiles", "value": value, "against": against}])

    def _straight(self, column: str, terms: Sequence[Term], x: Floats) -> bool:
        """A product of lines need not be."""
        design = self._design(terms, self._values(column, np.linspace(x[0], x[-1], 5)))
        return bool((np.abs(np.diff(design, 2, axis=0)) <= 1e-6 * np.abs(design).max(axis=0)).all())
