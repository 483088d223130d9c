"""Solving for the point of a path that has a given df, penalty or residual sum of squares."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, pairwise

import numpy as np
from scipy import optimize

from batten.solvers.path.solver import PathSolver, Solution

# How far past the grid a search goes before it takes the limit of λ.
_DECADES = 12


def _ladder(solver: PathSolver, solved: Sequence[Solution]) -> list[Solution]:
    """The solutions at positive λ, largest first, under one that is the null model or as near to it as matters."""
    rungs = sorted((s for s in solved if 0 < s.lam < solver.lambda_max), key=lambda s: -s.lam)
    top = solver.lambda_max if solver.sparse else max(solver.grid(False)[0], *(s.lam for s in solved)) * 10.0**_DECADES
    return [solver.solve(top), *rungs]


def _below(solver: PathSolver, start: float) -> Iterator[Solution]:
    floor = min(start, solver.grid(False)[-1]) * 1e-4
    steps = int(np.ceil(np.log10(start / floor)))
    return (solver.solve(lam) for lam in np.geomspace(start, floor, min(steps, 2 * _DECADES) + 1)[1:])


def reach(
    solver: PathSolver, solved: Sequence[Solution], excess: Callable[[Solution], float], past: bool = False
) -> Solution:
    """The solution at which `excess`, which rises as λ falls, is 0; or the end of the path that comes nearest.

    If the path jumps over 0, it is the one just before that, or just `past` it.
    """
    if excess(solver.null) >= 0:
        return solver.null
    rungs = _ladder(solver, solved)
    if excess(rungs[0]) >= 0:
        return rungs[0]
    for high, low in pairwise(chain(rungs, _below(solver, rungs[-1].lam))):
        if excess(low) >= 0:
            return _root(solver, high, low, excess, past)
    free = solver.solve(0.0)
    return _root(solver, solver.solve(low.lam), free, excess, past) if excess(free) > 0 else free


def _root(
    solver: PathSolver, high: Solution, low: Solution, excess: Callable[[Solution], float], past: bool
) -> Solution:
    known = {high.lam: high, low.lam: low}

    def measure(lam: float) -> float:
        known[lam] = known.get(lam) or solver.solve(lam)
        return excess(known[lam])

    lam = optimize.brentq(measure, low.lam, high.lam, xtol=1e-300, rtol=1e-12, disp=False)
    if not solver.jumps:
        return known[lam]
    allowed = (one for one in known.values() if (excess(one) >= 0 if past else excess(one) <= 0))
    return min(allowed, key=lambda one: abs(one.lam - lam))


def by_df(solver: PathSolver, solved: Sequence[Solution], df: float) -> Solution:
    """The smallest λ whose df is at most `df`. With an l1 part df jumps, and falls again when a column leaves."""
    if not solver.sparse:
        return reach(solver, solved, lambda solution: solution.df - df)
    rungs = _ladder(solver, solved)
    if rungs[-1].df <= df + 5:
        rungs += _below(solver, rungs[-1].lam)
        if rungs[-1].df <= df:
            free = solver.solve(0.0)
            return free if free.df <= df else rungs[-1]

    def smallest(high: Solution, low: Solution) -> Solution | None:
        if low.df <= df:
            return low
        # In between, the df is at least that at `high`, less one for each column that leaves or changes sign.
        before, after = ((s.index + 1) * np.sign(s.values) for s in (high, low))
        leaving = len(np.setdiff1d(before, after, assume_unique=True))
        if high.df - leaving > df or high.lam < low.lam * (1 + 1e-10):
            return None
        middle = solver.solve(np.sqrt(high.lam) * np.sqrt(low.lam))
        return smallest(middle, low) or smallest(high, middle)

    found = (smallest(high, low) for low, high in pairwise(reversed(rungs)))
    return next(filter(None, found), solver.null)
