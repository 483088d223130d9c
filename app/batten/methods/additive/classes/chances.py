"""Each class's chance along one column of a model, beside the shares that were seen."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from batten.arrays import Floats, Ints
from batten.caching import cached_property
from batten.data.overlay import overlaid, spread_out
from batten.data.table import Cell, Table, cells
from batten.design.terms.columns import Indicators
from batten.design.terms.products import SmoothByLevel
from batten.inference.bands import Bands
from batten.inference.differences import overlap
from batten.inference.grids import term_grid
from batten.methods.additive.classes.fit import FittedClasses
from batten.methods.additive.classes.result import ClassCurve, ObservedShares
from batten.methods.additive.conditioning import Conditioning, categories_of, curves_of
from batten.models.class_terms_predictor import ClassTermsPredictor
from batten.results.common import Chance

_LEVELS, _RUNS, _CASES_IN_A_RUN = 60, 12, 25


@dataclass(frozen=True)
class ChancesAlong:
    fit: FittedClasses
    view: Conditioning
    bands: Bands

    @cached_property
    def _predictor(self) -> ClassTermsPredictor:
        """It is the population's, but for the random terms whose columns are held."""
        design, named = self.fit.predictor.design, self.view.request.held
        terms = [term.averaged_except(named) for term in design.terms]
        return replace(self.fit.predictor, design=replace(design, terms=terms))

    def curves(self) -> list[ClassCurve]:
        numbers = dict.fromkeys(shape.column for shape in curves_of(self.view.terms))
        categories = [one for one in categories_of(self.view.terms).values() if len(one.levels) > 1]
        return [*map(self.along, numbers), *map(self.across, categories)]

    def along(self, column: str) -> ClassCurve:
        table, held = self.view.table, self.view.held
        grid = term_grid([one for one in curves_of(self.view.terms) if one.column == column], table)
        # A level's own smooth says nothing beyond that level's rows.
        for term in self.view.terms:
            if isinstance(term, SmoothByLevel) and term.members[1].inputs == [column]:
                within = overlap(grid, *term.ranges_of(held)[:, 0])
                grid = within if len(within) else grid
        x, w, kind = table.numbers(column), self.fit.frame.likelihood.w, table.types[column]
        runs = _runs(x, w, self.fit.frame.likelihood.total_weight / self.fit.unit)
        middles = np.bincount(runs, w * x) / np.bincount(runs, w)
        observed = self._observed(runs, cells(middles if kind == "number" else middles.round(), kind))
        classes = self._chances(spread_out(held, len(grid), {column: grid}))
        return ClassCurve(column=column, categorical=False, x=cells(grid, kind), classes=classes, observed=observed)

    def across(self, category: Indicators) -> ClassCurve:
        table, column, held = self.view.table, category.column, self.view.held
        codes, levels = category.codes(table), list[Cell](category.levels[:_LEVELS])
        examples = table.take(np.unique(codes, return_index=True)[1][:_LEVELS], list(held.types))
        rows = overlaid(examples, held.take(np.arange(1), [name for name in held.types if name != column]))
        classes, observed = self._chances(rows), self._observed(codes, levels)
        return ClassCurve(column=column, categorical=True, x=levels, classes=classes, observed=observed)

    def _chances(self, rows: Table) -> dict[str, Chance]:
        value, variance = self._predictor.log_odds(rows, self.fit.family)
        mean, lower, upper = special.expit([value, *self.bands.around(value, variance)[1:]]).tolist()
        found = zip(self.fit.family.levels, mean, lower, upper, strict=True)
        return {level: Chance(mean=own, lower=low, upper=high) for level, own, low, high in found}

    def _observed(self, runs: Ints, x: list[Cell]) -> ObservedShares:
        rows, levels = self.fit.frame.likelihood, self.fit.family.levels
        places = runs * len(levels) + self.fit.family.codes(rows)
        counts = np.bincount(places, rows.w, (runs.max() + 1) * len(levels)).reshape(-1, len(levels))[: len(x)].T
        shares = dict(zip(levels, (counts / counts.sum(axis=0)).tolist(), strict=True))
        return ObservedShares(x=x, weight=counts.sum(axis=0).tolist(), classes=shares)


def _runs(x: Floats, w: Floats, cases: float) -> Ints:
    """Of about equal weight. Tied values stay together."""
    codes = np.unique(x, return_inverse=True)[1]
    weights, count = np.bincount(codes, w), np.clip(cases // _CASES_IN_A_RUN, 3, _RUNS)
    if len(weights) <= count:
        return codes
    places = (count * (np.cumsum(weights) - weights / 2) / w.sum()).astype(np.int64)
    return np.unique(places, return_inverse=True)[1][codes]
