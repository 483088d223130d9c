"""Fitting one batch of groups, here or on a worker. Only what was asked for travels back."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from batten.arrays import Floats, Ints
from batten.errors import DataError, Notice
from batten.figures.choose import figures_for
from batten.methods import BY_NAME
from batten.methods.request import FitRequest
from batten.progress import counting
from batten.results.common import Fit, Problem
from batten.results.curves import CurveFit
from batten.results.fitted import Fitted
from batten.results.groups import Group, GroupSummary
from batten.results.paths import PathFit
from batten.table.model import Cell, Table


@dataclass(frozen=True)
class Plan:
    """`table` has each group's rows together, between `bounds`. `detail` is `full`, `summary` or `curves`. The first
    `drawn` groups are wanted whole, for figures; with `compared`, all are, with their `course`."""

    method: str
    request: FitRequest
    table: Table
    levels: list[Cell]
    bounds: Ints
    detail: str
    drawn: int
    compared: bool


@dataclass(frozen=True)
class Outcome:
    """`text` is the group as JSON. `curve` has its x, and a row each for the mean, se, lower and upper."""

    level: Cell
    text: bytes = b""
    used: int = 0
    warnings: list[Notice] | None = None
    error: Problem | None = None
    fitted: Fitted | None = None
    curve: tuple[list[Cell], Floats] | None = None


def fit_batch(plan: Plan, groups: range) -> list[Outcome]:
    method, bounds = BY_NAME[plan.method], plan.bounds[groups.start : groups.stop + 1]
    drawn = plan.drawn - groups.start if plan.detail == "summary" and not plan.compared else len(groups)
    quick = {}
    if method.many is not None:
        quick = method.many(plan.request, plan.table.take(np.arange(bounds[0], bounds[-1])), bounds - bounds[0], drawn)
    outcomes = []
    for k, (start, end) in enumerate(counting(list(pairwise(bounds.tolist())))):
        level = plan.levels[groups[k]]
        try:
            fitted = quick.get(k) or method.fit(plan.request, plan.table.take(np.arange(start, end)))
        except DataError as error:
            problem = Problem.of(error)
            outcomes.append(Outcome(level, Group(level=level, error=problem).model_dump_json().encode(), error=problem))
        else:
            outcomes.append(_outcome(plan, level, fitted, plan.compared or groups[k] < plan.drawn))
    return outcomes


def _outcome(plan: Plan, level: Cell, fitted: Fitted, whole: bool) -> Outcome:
    result, text, curve = fitted.result, b"", None
    drawing = result.curve if isinstance(result, CurveFit) else None
    if plan.detail == "full":
        if plan.request.figures and (drawing is None or len(fitted.partials) > 1):
            result.figures = figures_for(fitted)
        text = b'%s,"fit":%s}' % (Group(level=level).model_dump_json().encode()[:-1], result.model_dump_json().encode())
    elif plan.detail == "summary":
        text = Group(level=level, summary=_summary(fitted)).model_dump_json().encode()
    elif drawing is not None:
        curve = drawing.x, np.array([drawing.mean, drawing.se, drawing.lower, drawing.upper])
    kept = None
    if whole:
        kept = fitted if plan.compared else replace(fitted, course=None)
    elif plan.request.save_as is not None:
        kept = Fitted(
            Fit(family=result.family, event=result.event, rows=result.rows, warnings=result.warnings), fitted.equation
        )
    return Outcome(level, text, result.rows.used, result.warnings, None, kept, curve)


def _summary(fitted: Fitted) -> GroupSummary:
    result = fitted.result
    deviance = result.chosen.deviance if isinstance(result, PathFit) else getattr(result, "deviance", None)
    return GroupSummary(
        rows=result.rows,
        df=fitted.df,
        deviance=deviance,
        sigma=result.sigma if isinstance(result, CurveFit) else None,
        warnings=result.warnings,
        predictions=result.predictions,
    )
