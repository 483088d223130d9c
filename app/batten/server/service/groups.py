"""One fit for each level of a column."""

from dataclasses import dataclass
from math import inf
from typing import Any

import numpy as np

from batten import limits
from batten.arrays import Ints
from batten.data.table import Cell, Table, label_of
from batten.design.frame.censoring import ignored_censoring
from batten.design.frame.classes import with_levels
from batten.design.frame.complete_rows import complete_rows
from batten.design.frame.follow_up import read_status
from batten.design.frame.request import FitRequest
from batten.design.frame.response import read_binary
from batten.errors import BattenError, ColumnError, DataError, Notice, counted, quoted
from batten.executor import fan_out
from batten.figures.multiples import PANELS, multiples_of
from batten.figures.together import MOST_CURVES, figures_together
from batten.inference.differences import group_differences
from batten.inference.noise.columns import noise_columns
from batten.inference.request import CurveRequest
from batten.inference.stuck import can_stick, quiet_groups
from batten.methods.additive.conditioning import shared_by_groups
from batten.methods.additive.cox.observed import survival_of_groups
from batten.methods.additive.request import TermsRequest
from batten.methods.method import Method
from batten.results.common import Rows
from batten.results.groups import Grouped
from batten.server.service.group_batches import GroupOutcome, GroupPlan, fit_batch
from batten.solvers.sorting import sort_rows
from batten.threads import blocks

MANY_GROUPS = 100
_BATCH_GROUPS, _BATCH_ROWS, _FEWEST_BATCHES = 250, 100_000, 16


@dataclass(frozen=True)
class GroupedReply:
    """`head` is the reply without its groups, which their batches have already written as JSON."""

    head: Grouped[Any]
    outcomes: list[GroupOutcome]
    event: Cell

    def json(self) -> bytes:
        rest = self.head.model_dump_json(exclude={"groups"}).encode()[1:]
        return b'{"groups":[%s],%s' % (b",".join(one.text for one in self.outcomes), rest)


def _batches(sizes: Ints) -> list[range]:
    most = min(_BATCH_GROUPS, -(-len(sizes) // _FEWEST_BATCHES), max(int(_BATCH_ROWS / sizes.mean()), 1))
    return [range(part.start, part.stop) for part in blocks(len(sizes), most)]


def _for_each(method: Method, request: FitRequest, table: Table, compared: bool) -> FitRequest:
    """The request of one group, as a class that a worker can import."""
    fields: dict[str, Any] = {name: getattr(request, name) for name in method.request.model_fields}
    fields |= {"data": "", "where": []} | ({"difference": None} if compared else {})
    each = method.request.model_construct(**fields)
    return shared_by_groups(each, table) if compared and isinstance(each, TermsRequest) else each


def _quiet(request: FitRequest, table: Table, bounds: Ints) -> dict[int, Notice]:
    judged = isinstance(request, CurveRequest) and can_stick(request.family) and table.types[request.y] == "number"
    return quiet_groups(table.numbers(request.y), bounds) if judged else {}


def fit_groups(method: Method, request: FitRequest, by: str, table: Table, detail: str) -> GroupedReply:
    table.require_values([by])
    levels, codes = table.levels(by)
    limits.require(len(levels), limits.GROUPS, f"groups in {quoted(by)}", "Group by a column with fewer values.")
    if not levels:
        raise DataError(f"Column {quoted(by)} has no values to group by.")
    names = request.columns(table)
    for name in *names, *request.shown_columns:
        table.type_of(name)
    if by in names:
        raise ColumnError(f"{quoted(by)} is the same throughout each of its groups, so the fit cannot also use it.")
    request, warnings = with_levels(request, table)
    # Groups that each held a different two of three labels would each model a different event.
    labelled = request.family.binary and request.trials is None
    event = read_binary(complete_rows(table, [request.y])[0], request)[1] if labelled else None
    if request.status is not None:
        _, event, doubts = read_status(complete_rows(table, [request.status])[0], request)
        request, warnings = request.model_copy(update={"event": event}), warnings + doubts
    limits.require(
        len(levels) * request.at_rows, limits.NEW_ROWS, "predictions over all groups", "Send fewer rows in 'at'."
    )
    ungrouped, *sizes = np.bincount(codes + 1).tolist()
    order = sort_rows(codes.astype(np.float64))[0][ungrouped:]

    # A difference is between these groups, unless it names a category within them.
    compared = bool(
        isinstance(request, CurveRequest) and request.difference and request.difference.column in (None, by)
    )
    if compared and request.family.censored:
        raise BattenError(
            "Each group has a baseline hazard of its own, so there is no 'difference' between them. For hazard ratios, "
            f"fit all the rows with {quoted(by)} as a term."
        )
    drawn = (MOST_CURVES if detail == "full" else PANELS) if request.figures else 0
    each, bounds = _for_each(method, request, table, compared), np.cumsum([0, *sizes])
    names += [name for name in noise_columns(table, request) if name != by] + request.shown_columns
    ordered = table.take(order, names)
    plan = GroupPlan(method.name, each, ordered, levels, bounds, detail, drawn, compared, _quiet(each, ordered, bounds))
    batches = fan_out(fit_batch, plan, _batches(np.array(sizes)), 0.95, inf if len(levels) >= MANY_GROUPS else 0)
    outcomes = [one for batch in batches for one in batch]
    rows = Rows.together([one.rows for one in outcomes if one.rows], table.rows, {by: ungrouped} if ungrouped else {})
    message = f"Left out {counted(ungrouped, 'row')} with no value in {quoted(by)}."
    warnings += [Notice(code="rows-dropped", message=message)] if ungrouped else []
    warnings += ignored_censoring(table, request)
    reply = GroupedReply(Grouped(groups=[], rows=rows, warnings=warnings), outcomes, event)
    if compared and isinstance(request, CurveRequest):
        curves = [(one.level, one.banded) for one in outcomes if one.banded]
        reply.head.differences, apart = group_differences(request, curves)
        reply.head.warnings += apart
    if request.figures:
        shown = [(label_of(one.level), one.drawing) for one in outcomes if one.drawing]
        reply.head.figures = (
            figures_together(shown, reply.head.differences) if detail == "full" else multiples_of(shown)
        )
        if request.family.censored and isinstance(request, TermsRequest):
            reply.head.figures |= survival_of_groups(request, table, by)
    return reply
