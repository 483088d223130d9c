"""Searches for a good subset of each size. Of tied subsets they prefer the one with the earlier terms.

Each yields its models one at a time, since a model holds a factorisation and a search may pass a thousand of them.
None yields a model that leaves no residual degree of freedom.
"""

import time
from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from itertools import accumulate, takewhile
from typing import Literal

import numpy as np

from batten.arrays import Floats, Ints
from batten.progress import advance, checkpoint
from batten.solvers.subset.branch_and_bound import BranchAndBound
from batten.solvers.subset.models import LeastSquaresModel, SubsetModel

Search = Literal["exhaustive", "forward", "backward", "swap"]

# Updating formulas rank the moves to about this share of the deviance. Those that close to the best are then fitted.
_CLOSE = 1e-8
_SHORTLIST = 12


class TimeLimit:
    """`spent` becomes true when a search is told that its time is up, and so is cut short."""

    def __init__(self, seconds: float) -> None:
        self._end, self.spent = time.monotonic() + seconds, False

    @property
    def left(self) -> float:
        return self._end - time.monotonic()

    def up(self) -> bool:
        checkpoint()
        self.spent = self.spent or self.left <= 0
        return self.spent


def _first_best(models: Iterable[SubsetModel]) -> SubsetModel:
    return reduce(lambda best, model: model if model.deviance < best.deviance - best.slack else best, models)


def _best_move(move: Callable[[int], SubsetModel], terms: list[int], clock: TimeLimit | None) -> SubsetModel | None:
    """None if the time is up before every move is tried."""
    best = None
    for term in terms:
        if clock and clock.up():
            return None
        best = move(term) if best is None else _first_best([best, move(term)])
    return best


def _shortlist(terms: Ints, costs: Floats, scale: float) -> list[int]:
    close = np.flatnonzero(~(costs > costs.min() + _CLOSE * scale))
    return [int(terms[i]) for i in sorted({*close[:_SHORTLIST], costs.argmin()})]


def _grow(model: SubsetModel, clock: TimeLimit | None = None) -> SubsetModel | None:
    """The best model with one term more, or None if the time is up first."""
    projection = model.projection
    if model.deviance == 0:
        terms = [int(projection.absent[0])]
    elif isinstance(model, LeastSquaresModel):
        terms = _shortlist(projection.absent, -projection.gains(), projection.rss)
    else:
        terms = projection.absent.tolist()
    return _best_move(model.add, terms, clock)


def _shrink(model: SubsetModel, clock: TimeLimit) -> SubsetModel:
    """The best model with one term less. With no time left for a fit without each term, Wald's statistic picks it."""
    terms = np.array(model.terms[::-1])
    if isinstance(model, LeastSquaresModel):
        losses = model.losses()[::-1]
        return _first_best(map(model.drop, _shortlist(terms, losses, model.deviance + losses.min() + _noise(model))))
    return _best_move(model.drop, terms.tolist(), clock) or model.drop(int(terms[model.losses()[::-1].argmin()]))


def _noise(model: SubsetModel) -> float:
    """Added to a scale, it puts all that is within the rounding of an exact fit on the shortlist."""
    return model.projection.of.floor * model.problem.unit**2 / _CLOSE


def _exchange(model: SubsetModel) -> Iterator[SubsetModel]:
    """Models with one term replaced that fit better, or as well with an earlier term; the best first."""
    rss, absent = model.projection.rss, model.projection.absent
    after = model.projection.exchanges()
    earlier = absent < np.array(model.terms)[:, None]
    rows, columns = np.nonzero(after < rss * (1 + np.where(earlier, _CLOSE, -1e-10)))
    for i in np.argsort(after[rows, columns], kind="stable")[:_SHORTLIST]:
        other = model.drop(model.terms[rows[i]]).add(int(absent[columns[i]]))
        margin = model.slack if earlier[rows[i], columns[i]] else -model.slack
        if other.deviance < model.deviance + margin and other.residual_df > 0:
            yield other


def _polish(model: SubsetModel, clock: TimeLimit) -> SubsetModel:
    seen = {model.terms}
    while model.deviance and len(model.projection.absent) and not clock.up():
        other = next((one for one in _exchange(model) if one.terms not in seen), None)
        if other is None:
            break
        seen.add((model := other).terms)
    return model


def _forward(model: SubsetModel | None, largest: int, clock: TimeLimit | None) -> Iterator[SubsetModel]:
    while model is not None and model.residual_df > 0:
        yield model
        model = _grow(model, clock) if len(model.terms) < largest else None


def _backward(null: SubsetModel, clock: TimeLimit) -> Iterator[SubsetModel]:
    model = null.add(*null.projection.absent.tolist())
    while True:
        if model.residual_df > 0:
            yield model
        if not model.terms:
            return
        model = _shrink(model, clock)


def _with_rivals(models: Iterable[SubsetModel], improve: Callable[[SubsetModel], SubsetModel]) -> Iterator[SubsetModel]:
    """Each model must compete with the last one grown by a term, so a larger size never fits worse."""
    last = None
    for model in models:
        if last is not None:
            grown = _grow(last)
            model = improve(model if grown is None else _first_best([model, grown]))
        yield (last := model)


def _swap(null: SubsetModel, largest: int, clock: TimeLimit) -> Iterator[SubsetModel]:
    return _with_rivals(_forward(null, largest, clock), lambda model: _polish(model, clock))


def _moved_to(model: SubsetModel, terms: tuple[int, ...]) -> SubsetModel:
    for term in sorted(set(model.terms) - set(terms)):
        model = model.drop(term)
    return model.add(*sorted(set(terms) - set(model.terms)))


def _exhaustive(null: SubsetModel, largest: int, clock: TimeLimit) -> Iterator[SubsetModel]:
    seeds = [(model.terms, model.projection.rss) for model in _forward(null, largest, None)]
    tree = BranchAndBound(null.projection.of, len(seeds) - 1)
    for seed in seeds:
        tree.offer(*seed)
    # Most searches end within one slice, which is quicker than the swap search that helps the others.
    if not tree.advance() and not clock.up():
        for model in _swap(null, len(seeds) - 1, clock):
            tree.offer(model.terms, model.projection.rss)
        while not clock.up() and not tree.advance():
            advance(0.002)
    # What is left settles ties, and cannot undo a proof, so it has a clock of its own.
    ties, greedy = TimeLimit(clock.left), {terms for terms, _ in seeds}
    found = accumulate(map(tree.best, range(1, len(seeds))), _moved_to, initial=null)
    return _with_rivals(found, lambda model: model if model.terms in greedy else _polish(model, ties))


def search(kind: Search, null: SubsetModel, largest: int, clock: TimeLimit) -> Iterator[SubsetModel]:
    """One model of each size, up to `largest` or as far as rows and time allow. A backward search starts from all
    the terms, whatever `largest` is; the others start from none. `exhaustive` and `swap` need a Gaussian model."""
    if kind == "backward":
        return _backward(null, clock)
    if kind == "forward":
        return _forward(null, largest, clock)
    models = _swap(null, largest, clock) if kind == "swap" else _exhaustive(null, largest, clock)
    return takewhile(lambda model: model.residual_df > 0, models)
