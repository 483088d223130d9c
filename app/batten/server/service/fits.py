"""Runs one request on one table."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from batten.data.blocks import BlockTable
from batten.data.table import Table
from batten.data.where import filtered
from batten.design.frame.censoring import ignored_censoring
from batten.design.frame.complete_rows import complete_rows
from batten.design.frame.request import DataRequest, FitRequest
from batten.design.frame.trials import with_trials
from batten.errors import BattenError
from batten.methods.basis import BasisMatrix, BasisRequest, basis_matrix
from batten.methods.cases import as_cases
from batten.methods.compare.figures import comparison_figures
from batten.methods.compare.fit import compare
from batten.methods.compare.report import ranking
from batten.methods.compare.request import CompareRequest
from batten.methods.compare.result import Ranking
from batten.methods.method import Method
from batten.models.stored.document import Document, Source
from batten.progress import reserve, stage
from batten.results.common import FitResult, Rows, Saved
from batten.server.service.group_parquet import curves_as_parquet
from batten.server.service.groups import GroupedReply, fit_groups
from batten.server.service.saving import document_of


@dataclass(frozen=True)
class Keeper:
    """Where `save_as` puts a model, and what the model is to say of its data."""

    add: Callable[[Document], Saved | None]
    source: Callable[[], Source]


def _count(rows: Rows, request: DataRequest, whole: Table, kept: Table) -> None:
    rows.filtered = whole.rows - kept.rows if request.where else None


# What overflows or is undefined becomes NaN or infinity, which results write as null.
@np.errstate(all="ignore")
def run_fit(
    method: Method, request: FitRequest, table: Table, keeper: Keeper | None = None
) -> FitResult | GroupedReply:
    """A request with `by` is fitted for each group. A table in blocks applies `where` itself, as it is read."""
    request, table = with_trials(request, table)
    kept, by = table if isinstance(table, BlockTable) else filtered(table, request.where), getattr(request, "by", None)
    answer: FitResult | GroupedReply
    with stage(reserve(0.95)):
        if by is None:
            report = method.run(request, kept)
            answer = result = report.result
            result.figures = report.figures() if request.figures else None
        else:
            answer = groups = fit_groups(method, request, by, kept, getattr(request, "detail", "full"))
            result = groups.head
    if not isinstance(table, BlockTable):
        _count(result.rows, request, table, kept)
    if keeper is not None:
        if by is None:
            equations, event, used = [report.to_save()], result.event, report.fit.frame.subsample().unfilled
        else:
            equations, event = [one.equation for one in groups.outcomes if one.equation], groups.event
            spared = {name for one in groups.outcomes if one.rows for name in one.rows.holes}
            used = complete_rows(kept, [*request.columns(kept), by], request.weights, request.trials, spared)[0]
        result.model = keeper.add(document_of(method, request, equations, event, used, result.rows, keeper.source()))
    return answer


@np.errstate(all="ignore")
def run_curves(method: Method, request: FitRequest, table: Table) -> bytes:
    """The curves of a grouped fit, as Parquet."""
    by = str(getattr(request, "by", None))
    if request.save_as is not None or request.at is not None or request.figures:
        raise BattenError("This route gives the curves alone. Send 'save_as', 'at' and 'figures' to the grouped fit.")
    if request.family.categorical:
        raise BattenError("This route gives one curve for each group. For one for each class, use the grouped fit.")
    request, table = with_trials(request, table)
    return curves_as_parquet(fit_groups(method, request, by, filtered(table, request.where), "curves"), table.types[by])


@np.errstate(all="ignore")
def run_basis(request: BasisRequest, table: Table) -> BasisMatrix:
    result = basis_matrix(request, kept := filtered(table, request.where))
    _count(result.rows, request, table, kept)
    return result


@np.errstate(all="ignore")
def run_comparison(request: CompareRequest, table: Table) -> Ranking:
    request, table = with_trials(request, table)
    cases = as_cases(request, kept := filtered(table, request.where))
    result = ranking(request, compare(request, kept if cases is None else cases.table))
    if cases is not None:
        result.rows, result.warnings[:0] = cases.rows, cases.dropped
    result.warnings += ignored_censoring(kept, request)
    _count(result.rows, request, table, kept)
    if request.figures:
        result.figures = comparison_figures(result)
    return result
