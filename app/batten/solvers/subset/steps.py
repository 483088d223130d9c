"""The terms moved between one model of a search and the next, each with its test."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np
from scipy import special

from batten.solvers.subset.models import GeneralisedModel, SubsetModel


class TermMove(NamedTuple):
    """`size` and `deviance` are those after the move, and `df` is the number of coefficients moved."""

    action: Literal["add", "drop"]
    term: int
    size: int
    deviance: float
    df: int
    z: float
    f: float
    p_value: float


def _test(smaller: SubsetModel, larger: SubsetModel) -> tuple[int, float, float, float]:
    df, z = larger.df - smaller.df, np.nan
    if df <= 0:
        return 0, np.nan, np.nan, np.nan
    f = np.float64(max(smaller.deviance - larger.deviance, 0.0)) / df
    moved = set(larger.projection.kept) - set(smaller.projection.kept)
    # The sign of a coefficient means something only if its column is the whole term.
    (term,) = set(larger.terms) - set(smaller.terms)
    column = next((j for j in moved if larger.projection.of.span(term) == range(j, j + 1)), None)
    if isinstance(larger, GeneralisedModel):
        scale, estimated = np.float64(larger.dispersion), larger.problem.likelihood.family.has_scale
        p_value = special.fdtrc(df, larger.residual_df, f / scale) if estimated else special.chdtrc(df, f * df)
        return df, z if column is None else float(larger.z(column) / scale**0.5), float(f / scale), float(p_value)
    f = f * larger.residual_df / larger.deviance
    if column is not None:
        z = np.copysign(np.sqrt(f), larger.projection.solve()[larger.projection.kept.index(column)])
    return df, float(z), float(f), float(special.fdtrc(df, larger.residual_df, f))


def moves(start: SubsetModel, end: SubsetModel) -> Iterator[TermMove]:
    """Drops come first. Each is tested between the two models on either side of it."""
    drops, adds = (sorted(set(a.terms) - set(b.terms)) for a, b in ((start, end), (end, start)))
    for term in drops + adds:
        last = term == (drops + adds)[-1]
        after = end if last else start.drop(term) if term in drops else start.add(term)
        test = _test(after, start) if term in drops else _test(start, after)
        yield TermMove("drop" if term in drops else "add", term, len(after.terms), after.deviance, *test)
        start = after
