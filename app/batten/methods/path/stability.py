"""How often each term is selected, over complementary halves of the rows (Shah and Samworth 2013)."""

from dataclasses import replace

import numpy as np

from batten.arrays import Flags, Ints
from batten.design.frame.model_frame import ModelFrame
from batten.design.matrix import Design
from batten.errors import DataError
from batten.executor import fan_out
from batten.methods.choosing.dependence import Dependence
from batten.methods.path.request import PathRequest
from batten.methods.path.result import Stability
from batten.selection.folds import FoldSpec, make_folds
from batten.solvers.path.problem import PathProblem


def _selected(shared: tuple[PathProblem, ModelFrame, Ints | None, Ints, float], seed: int) -> list[Flags]:
    """The terms that each of two halves selects. The rows of a `unit` stay together. `owner` has each column's term."""
    problem, frame, unit, owner, lam = shared
    try:
        halves = make_folds(FoldSpec(folds=2, seed=seed), frame, unit=unit)
    except DataError:
        raise DataError("'stability' fits halves of the rows, and these have too few rows or events.") from None
    pair, found = PathProblem(problem.columns, frame.likelihood, problem.settings, halves), []
    for solver in map(pair.without, range(2)):
        # A few larger λ on the way keep the working set small, and lead a non-convex fit as the path did.
        ladder = np.geomspace(solver.lambda_max, lam, 6) if 0 < lam < solver.lambda_max else np.array([lam])
        index = solver.path(ladder, with_df=False)[-1].index
        found.append(np.bincount(owner[index], minlength=owner.max() + 1) > 0)
    return found


def selection_shares(
    request: PathRequest, frame: ModelFrame, design: Design, problem: PathProblem, lam: float, dependence: Dependence
) -> Stability:
    spec, group = request.stability, request.folding.group
    assert spec is not None
    owner = np.repeat(np.arange(len(design.spans)), [len(span) for span in design.spans.values()])
    seeds = np.random.default_rng(spec.seed).integers(2**62, size=spec.resamples // 2).tolist()
    unit = dependence.units(frame) if group is None else frame.table.levels(group)[1]
    folding = replace(frame, table=frame.table.take(np.arange(frame.table.rows), []), source=None)
    found = fan_out(
        _selected, (problem, folding, unit, owner, lam), seeds, 0.95, len(seeds) * problem.refit_seconds / 3
    )
    shares = np.pad(np.mean(found, axis=(0, 1)), (0, len(design.spans) - owner.max() - 1))
    return Stability(resamples=spec.resamples, shares=dict(zip(design.spans, shares.tolist(), strict=True)))
