"""A model's baseline hazards as code can state them: a number for each stratum, and straight pieces in each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import prod
from typing import NamedTuple

import numpy as np

from batten.arrays import Floats
from batten.design.frame.follow_up import SAME_TIME
from batten.design.terms.expression import LinkExpression, Summand, Wording
from batten.inference.baseline import BaselineHazard
from batten.inference.compact_baseline import CompactBaseline
from batten.models.equation import SavedModel
from batten.models.export import limits

PIECE_FIELDS = "stratum", "since", "until", "level", "low", "rise"


class StratumPieces(NamedTuple):
    """From a piece's `since`, the cumulative hazard is exp(`level`) (`low` + `rise` (time - `since`)). The first starts
    at 0, and the last stops short of the `end`."""

    code: int
    level: float
    end: float
    since: Floats
    low: Floats
    rise: Floats


@dataclass(frozen=True)
class BaselineExpression:
    """Each group's entry of `codes` gives the code of a row's stratum."""

    horizons: Sequence[float]
    codes: Sequence[LinkExpression]
    strata: Sequence[StratumPieces]

    @property
    def size(self) -> int:
        return len(PIECE_FIELDS) * sum(len(one.since) for one in self.strata)

    def rows(self) -> Iterator[list[float]]:
        """Of `PIECE_FIELDS`."""
        for one in self.strata:
            for since, until, low, rise in zip(one.since, [*one.since[1:], one.end], one.low, one.rise, strict=True):
                yield [float(value) for value in (one.code, since, until, one.level, low, rise)]


def _pieces(baseline: BaselineHazard, codes: Sequence[int]) -> Iterator[StratumPieces]:
    for place, (first, last) in enumerate(pairwise(baseline.bounds.tolist())):
        times, levels = baseline.times[first:last], baseline.log_hazard[first:last]
        level = float(levels[-1]) if last > first else 0.0
        low = np.append(0, np.exp(levels - level))
        if isinstance(baseline, CompactBaseline):
            knots = np.append(baseline.starts[place], times)
            since, rise = np.append(0, knots[:-1]), np.append(0, np.diff(low) / np.diff(knots))
            low = np.append(0, low[:-1])
        else:
            since, rise = np.append(0, times / (1 + SAME_TIME)), np.zeros(len(low))
        used, end = np.diff(since, append=np.inf) > 0, max(float(baseline.ends[place]) * (1 + SAME_TIME), 1e-100)
        yield StratumPieces(codes[place], level, end, since[used], low[used], rise[used])


def _coded(baseline: BaselineHazard, model: SavedModel, first: int) -> tuple[LinkExpression, list[int]]:
    """Each column is a digit of the code, after the `first`, which tells the groups apart."""
    how, unit = Wording(model.types, stable=False, sparse=False), len(model.equations)
    limits.require(unit * prod(len(one.levels) for one in baseline.categories), limits.STRATA, "possible strata")
    codes, summands = np.full(len(baseline.labels), first), []
    for k, category in enumerate(baseline.categories):
        digits = {level: place * unit for place, level in enumerate(category.levels)}
        codes += [digits[own[k]] for own in baseline.labels]
        summands.append(Summand(1.0, [how.lookup(category.column, list(digits), np.array([*digits.values()], float))]))
        unit *= len(digits)
    return LinkExpression(float(first), summands), codes.tolist()


def baselines_of(model: SavedModel) -> BaselineExpression | None:
    codes, strata = [], list[StratumPieces]()
    for place, equation in enumerate(model.equations):
        code = LinkExpression(float(place), [])
        if equation.baseline is not None:
            code, own = _coded(equation.baseline, model, place)
            strata += _pieces(equation.baseline, own)
        codes.append(code)
    return BaselineExpression(model.equations[0].asked.horizons, codes, strata) if strata else None
