"""Runs one request on one table."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from batten import limits
from batten.arrays import Ints
from batten.errors import BattenError, ColumnError, DataError, Notice, counted, quoted
from batten.figures.choose import figures_for, figures_together
from batten.figures.curves import basis_figure
from batten.figures.ranking import ranking_figure
from batten.methods import Method, basis
from batten.methods.answers import CurveRequest, group_differences
from batten.methods.compare import compare
from batten.methods.compare_request import CompareRequest
from batten.methods.request import DataRequest, FitRequest
from batten.methods.sample import columns_used, require_one_event
from batten.methods.viewpoint import TermsRequest, shared_by_groups
from batten.methods.where import filtered
from batten.progress import reserve, stage
from batten.results.common import Fit, Problem, Rows, Saved
from batten.results.comparison import Ranking
from batten.results.curves import BasisMatrix
from batten.results.fitted import Fitted
from batten.results.groups import Group, Grouped
from batten.saved.document import Document, Source
from batten.service.saving import document_of
from batten.table.model import Cell, Table, label_of
from batten.threads import spread


@dataclass(frozen=True)
class Keeper:
    """Where `save_as` puts a model, and what the model is to say of its data."""

    add: Callable[[Document], Saved | None]
    source: Callable[[], Source]


def _count(rows: Rows, request: DataRequest, whole: Table, kept: Table) -> None:
    rows.filtered = whole.rows - kept.rows if request.where else None


# What overflows or is undefined becomes NaN or infinity, which results write as null.
@np.errstate(all="ignore")
def run_fit(method: Method, request: FitRequest, table: Table, keeper: Keeper | None = None) -> Fit | Grouped[Any]:
    """A request with `by` is fitted for each group."""
    kept, by = filtered(table, request.where), getattr(request, "by", None)
    result: Fit | Grouped[Any]
    with stage(reserve(0.95)):
        if by is None:
            fits: list[tuple[Cell, Fitted]] = [(None, method.fit(request, kept))]
            result = fits[0][1].result
            result.figures = figures_for(fits[0][1]) if request.figures else None
        else:
            result, fits = _fit_groups(method, request, by, kept)
    _count(result.rows, request, table, kept)
    if keeper is not None:
        result.model = keeper.add(document_of(method, request, fits, kept, keeper.source()))
    return result


@np.errstate(all="ignore")
def run_basis(request: basis.BasisRequest, table: Table) -> BasisMatrix:
    result, sketch = basis.evaluate(request, kept := filtered(table, request.where))
    _count(result.rows, request, table, kept)
    if request.figures:
        result.figures = {} if sketch is None else {"basis": basis_figure(sketch)}
    return result


@np.errstate(all="ignore")
def run_comparison(request: CompareRequest, table: Table) -> Ranking:
    result = compare(request, kept := filtered(table, request.where))
    _count(result.rows, request, table, kept)
    if request.figures:
        result.figures = {"ranking": ranking_figure(result)}
    return result


def _fit_groups(
    method: Method, request: FitRequest, by: str, table: Table
) -> tuple[Grouped[Any], list[tuple[Cell, Fitted]]]:
    levels, codes = table.levels(by)
    limits.require(len(levels), limits.GROUPS, f"groups in {quoted(by)}", "Group by a column with fewer values.")
    if not levels:
        raise DataError(f"Column {quoted(by)} has no values to group by.")
    names = columns_used(request, method.columns(request, table))
    for name in names:
        table.type_of(name)
    if by in names:
        raise ColumnError(f"{quoted(by)} is the same throughout each of its groups, so the fit cannot also use it.")
    require_one_event(table, request)
    at_rows = max(map(len, (request.at or {}).values()), default=0)
    limits.require(len(levels) * at_rows, limits.NEW_ROWS, "predictions over all groups", "Send fewer rows in 'at'.")
    order = np.argsort(codes, kind="stable")
    ungrouped, *members = np.split(order, np.searchsorted(codes[order], np.arange(len(levels))))

    # A difference is between these groups, unless it names a category within them.
    across = isinstance(request, CurveRequest) and request.difference and request.difference.column in (None, by)
    each = request.model_copy(update={"difference": None}) if across else request
    if across and isinstance(each, TermsRequest):
        each = shared_by_groups(each, table, method.columns(request, table))

    def fit(rows: Ints) -> Fitted | BattenError:
        try:
            return method.fit(each, table.take(rows, names))
        except DataError as error:
            return error.with_traceback(None)

    outcomes = list(zip(levels, spread(fit, members, 0.95), strict=True))
    fitted = [(label_of(level), one) for level, one in outcomes if isinstance(one, Fitted)]
    courses = [(level, one.course) for level, one in outcomes if isinstance(one, Fitted) and one.course]
    differences, apart = (
        group_differences(request, courses) if across and isinstance(request, CurveRequest) else (None, [])
    )
    figures = figures_together(fitted, differences) if request.figures else None
    for _, one in fitted if request.figures else ():
        if not figures or len(one.partials) > 1:
            one.result.figures = figures_for(one)
    group, used = Group[method.result], sum(one.result.rows.used for _, one in fitted)  # type: ignore[name-defined]
    message = f"Left out {counted(len(ungrouped), 'row')} with no value in {quoted(by)}."
    result = Grouped[method.result](  # type: ignore[name-defined]
        groups=[
            group(level=level, fit=one.result) if isinstance(one, Fitted) else group(level=level, error=Problem.of(one))
            for level, one in outcomes
        ],
        rows=Rows(used=used, dropped=table.rows - used),
        warnings=[Notice(code="rows-dropped", message=message), *apart] if len(ungrouped) else apart,
        figures=figures,
        differences=differences,
    )
    return result, [(level, one) for level, one in outcomes if isinstance(one, Fitted)]
