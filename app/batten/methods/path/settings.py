"""From a request's penalty, which speaks of terms, to settings, which speak of columns."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from batten import limits
from batten.arrays import Floats, Ints
from batten.design.matrix import Design
from batten.errors import BattenError, hint, quoted
from batten.methods.path.penalties import GroupLasso, Tikhonov
from batten.methods.path.request import PathRequest
from batten.solvers.path.settings import PathSettings


def settings_of(request: PathRequest, design: Design) -> list[PathSettings]:
    """One for each q and share of `relax` that is to be tried."""
    penalty = request.penalty
    factors = _by_column(request.penalty_factors, 1.0, design, "penalty_factors")
    ways = {name: 1.0 if sign == "positive" else -1.0 for name, sign in request.signs.items()}
    if factors is not None and not factors.any():
        raise BattenError("Every one of the 'penalty_factors' is 0, so there is no path. Use fits/additive instead.")
    tried = [
        replace(
            shape,
            alpha=float(shape.alpha),
            standardize=request.standardize,
            groups=_groups(penalty, design, factors) if isinstance(penalty, GroupLasso) else None,
            orthonormalize=isinstance(penalty, GroupLasso) and penalty.orthonormalize,
            factors=factors,
            signs=_by_column(ways, 0.0, design, "signs"),
            adaptive=request.adaptive,
            relax=share,
            solver=request.solver,
        )
        for shape in request.shapes
        for share in dict.fromkeys(request.relax or [1.0])
    ]
    limits.require(len(tried), limits.CANDIDATES, "pairs of 'q' and 'relax'", "Try fewer.")
    dense = isinstance(penalty, Tikhonov) or any(not one.sparse and not one.elastic for one in tried)
    if dense or request.trace:
        what = "columns with this penalty" if dense else "columns with 'trace'"
        limits.require(len(design.names), limits.DENSE_COLUMNS, what, "Use fewer, or a plain lasso or ridge.")
    if isinstance(penalty, Tikhonov):
        return [replace(tried[0], matrix=_matrix(penalty, design, factors), factors=None)]
    return tried


def _require_terms(names: Iterable[str], design: Design, field: str) -> None:
    for name in names:
        if name not in design.spans:
            raise BattenError(f"'{field}' names {quoted(name)}, which is no term of 'x'. {hint(name, design.spans)}")


def _by_column(values: Mapping[str, float], default: float, design: Design, field: str) -> Floats | None:
    _require_terms(values, design, field)
    spread = np.full(len(design.names), default)
    for name, value in values.items():
        spread[design.spans[name]] = value
    return spread if (spread != default).any() else None


def groups_of(penalty: GroupLasso, design: Design) -> list[list[str]]:
    """The terms of every group that has a column."""
    seen: set[str] = set()
    for name in (name for group in penalty.groups for name in group):
        _require_terms([name], design, "groups")
        if name in seen:
            raise BattenError(f"{quoted(name)} is in 'groups' twice. A term belongs to one group.")
        seen.add(name)
    groups = [*penalty.groups, *([name] for name in design.spans if name not in seen)]
    return [group for group in groups if any(len(design.spans[name]) for name in group)]


def _groups(penalty: GroupLasso, design: Design, factors: Floats | None) -> Ints:
    numbers = np.empty(len(design.names), np.int64)
    for number, group in enumerate(groups_of(penalty, design)):
        columns = np.concatenate([design.spans[name] for name in group])
        limits.require(len(columns), limits.MODEL_COLUMNS, "columns in a group", "Split the group.")
        if factors is not None and np.ptp(factors[columns]):
            raise BattenError(f"The terms in the group of {quoted(group[0])} need the same 'penalty_factors'.")
        numbers[columns] = number
    return numbers


def _matrix(penalty: Tikhonov, design: Design, factors: Floats | None) -> Floats:
    p = len(design.names)
    if penalty.matrix is not None:
        for place, row in enumerate(penalty.matrix, 1):
            if len(row) != p:
                raise BattenError(
                    f"Each row of 'matrix' needs a number for each of the model's {p:,} columns, from "
                    f"{quoted(design.names[0])} to {quoted(design.names[-1])}, but row {place:,} has {len(row):,}."
                )
        matrix = np.array(penalty.matrix, dtype=np.float64)
        if not 1e-50 < np.abs(matrix).max() < 1e50:
            raise BattenError("The largest entry of 'matrix' must lie between 1e-50 and 1e50 in size.")
        return matrix
    order, penalised = penalty.difference or 0, np.eye(p) if factors is None else np.eye(p)[factors > 0]
    if len(penalised) <= order:
        raise BattenError(f"A 'difference' of {order} needs {order + 1} penalised columns, not {len(penalised)}.")
    return np.diff(penalised, order, axis=0)
