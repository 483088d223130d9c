"""Fitting one batch of groups, here or on a worker. Only what was asked for travels back."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from batten.arrays import Floats, Ints
from batten.data.table import Cell, ColumnType, Table
from batten.design.frame.request import FitRequest
from batten.errors import DataError, DfError, Notice, distinct
from batten.figures.drawn import Drawing
from batten.inference.answers import BandedCurve
from batten.methods import BY_NAME
from batten.methods.curves import CurveReport
from batten.methods.method import Fit, Method, Report
from batten.methods.smoothing_spline.fit import FittedSpline
from batten.methods.smoothing_spline.grouped import OneOfMany
from batten.models.equation import Equation
from batten.progress import counting
from batten.results.common import NoiseUsed, Problem, Rows
from batten.results.groups import Group, GroupSummary

# So few gain nothing from being solved together.
_FEW_GROUPS = 20
_FEW_ROWS = 6
_PLAIN = NoiseUsed()


@dataclass(frozen=True)
class GroupPlan:
    """`table` has each group's rows together, between `bounds`. `detail` is `full`, `summary` or `curves`. The first
    `drawn` groups are wanted for figures; with `compared`, every group's curve is. `quiet` has warnings that come
    from setting the groups side by side."""

    method: str
    request: FitRequest
    table: Table
    levels: list[Cell]
    bounds: Ints
    detail: str
    drawn: int
    compared: bool
    quiet: Mapping[int, Notice]


@dataclass
class GroupOutcome:
    """`text` is the group as JSON. `curve` has the type of its x, and a row each for x, the mean, se, lower and
    upper."""

    level: Cell
    text: bytes = b""
    rows: Rows | None = None
    warnings: list[Notice] | None = None
    error: Problem | None = None
    equation: Equation | None = None
    drawing: Drawing | None = None
    banded: BandedCurve | None = None
    curve: tuple[ColumnType, Floats] | None = None


def fit_batch(plan: GroupPlan, groups: range) -> list[GroupOutcome]:
    method, bounds = BY_NAME[plan.method], plan.bounds[groups.start : groups.stop + 1]
    quick: Mapping[int, Fit] = {}
    if method.many is not None and len(plan.levels) > _FEW_GROUPS:
        quick = method.many(plan.request, plan.table.take(np.arange(bounds[0], bounds[-1])), bounds - bounds[0])
    outcomes, new = [], plan.request.new_rows(plan.table)
    for k, (start, end) in enumerate(counting(list(pairwise(bounds.tolist())))):
        level = plan.levels[groups[k]]
        try:
            fit = quick.get(k) or _fit_alone(method, plan.request, plan.table.take(np.arange(start, end)))
            if groups[k] in plan.quiet and all(one.code != "stuck-response" for one in fit.warnings):
                fit.warnings.insert(0, plan.quiet[groups[k]])
            if plan.detail == "curves" and isinstance(fit, OneOfMany) and (rows := fit.curve_rows) is not None:
                curve = plan.table.types[vars(plan.request)["x"]], rows
                outcomes.append(GroupOutcome(level, rows=fit.rows, warnings=distinct(fit.warnings), curve=curve))
            else:
                outcomes.append(_outcome(plan, level, method.report_of(fit, plan.request, new), groups[k] < plan.drawn))
        except DataError as error:
            problem = Problem.of(error)
            outcomes.append(
                GroupOutcome(level, Group(level=level, error=problem).model_dump_json().encode(), error=problem)
            )
    return outcomes


def _fit_alone(method: Method, request: FitRequest, table: Table) -> Fit:
    """One df is asked of every group, so a group that is too small for it gets the most that it can bear."""
    try:
        fit = method.fit(request, table)
    except DfError as error:
        fit = method.fit(request.model_copy(update={"df": float(error.most)}), table)
        asked = f", not the {vars(request)['df']:g} that was asked for"
        fit.warnings.insert(0, _capped(error.most, asked))
        return fit
    if isinstance(fit, FittedSpline) and fit.rows.used < _FEW_ROWS and vars(request)["df"] is None:
        fit.warnings.insert(0, _capped(len(fit.knots.x), f" at most, and {fit.rows.used} rows say little of its shape"))
    return fit


def _capped(most: int, rest: str) -> Notice:
    return Notice(
        code="df-capped", message=f"This group has only {most} distinct values of x, so its df is {most}{rest}."
    )


def _outcome(plan: GroupPlan, level: Cell, report: Report, drawn: bool) -> GroupOutcome:
    """Only `full` detail and figures ask the report for its result."""
    fit, curved = report.fit, report if isinstance(report, CurveReport) else None
    outcome = GroupOutcome(level, rows=fit.rows)
    if plan.detail == "full":
        if plan.request.figures and (curved is None or curved.drawn_alone):
            report.result.figures = report.figures()
        head = Group(level=level).model_dump_json().encode()[:-1]
        outcome.text = b'%s,"fit":%s}' % (head, report.result.model_dump_json().encode())
    elif plan.detail == "summary":
        predictions, warnings = report.predictions, distinct(report.warnings)
        summary = GroupSummary(
            rows=fit.rows, df=fit.df, deviance=fit.deviance, sigma=fit.sigma, warnings=warnings, predictions=predictions
        )
        summary.parameters = fit.frame.family.parameters or None
        summary.noise = None if fit.noise_used == _PLAIN else fit.noise_used
        outcome.text = Group(level=level, summary=summary).model_dump_json().encode()
    elif curved and (banded := curved.banded):
        outcome.curve = banded.kind, np.array([banded.grid, *banded.pointwise(*banded.trend.estimate(banded.grid))])
    if curved is not None:
        outcome.drawing, outcome.banded = curved.drawing() if drawn else None, curved.banded if plan.compared else None
    outcome.equation = None if plan.request.save_as is None else report.to_save(level)
    outcome.warnings = distinct(report.warnings)
    return outcome
