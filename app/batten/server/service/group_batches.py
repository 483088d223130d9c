"""Fitting one batch of groups, here or on a worker. Only what was asked for travels back."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from batten.arrays import Floats, Ints
from batten.data.table import Cell, Table
from batten.design.frame.request import FitRequest
from batten.errors import DataError, Notice
from batten.methods import BY_NAME
from batten.methods.figures import figures_for
from batten.methods.method import Fitted, GroupFit
from batten.methods.path.result import PathFit
from batten.progress import counting
from batten.results.common import FitResult, Problem
from batten.results.curves import Curve, CurveResult
from batten.results.groups import Group, GroupSummary

# So few gain nothing from being solved together.
_FEW_GROUPS = 20


@dataclass(frozen=True)
class GroupPlan:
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
class GroupOutcome:
    """`text` is the group as JSON. `curve` has its x, and a row each for the mean, se, lower and upper."""

    level: Cell
    text: bytes = b""
    used: int = 0
    warnings: list[Notice] | None = None
    error: Problem | None = None
    fitted: Fitted | None = None
    curve: tuple[list[Cell], Floats] | None = None


class _Alone(GroupFit):
    """A group that took the plain route."""

    def __init__(self, fitted: Fitted) -> None:
        self._fitted = fitted

    def summary(self) -> GroupSummary:
        result = self._fitted.result
        deviance = result.chosen.deviance if isinstance(result, PathFit) else getattr(result, "deviance", None)
        return GroupSummary(
            rows=result.rows,
            df=self._fitted.df,
            deviance=deviance,
            sigma=result.sigma if isinstance(result, CurveResult) else None,
            warnings=result.warnings,
            predictions=result.predictions,
        )

    def curve(self) -> tuple[list[Cell], Floats] | None:
        if (drawing := _drawing(self._fitted)) is None:
            return None
        return (drawing.x, np.array([drawing.mean, drawing.se, drawing.lower, drawing.upper]))

    def fitted(self, drawn: bool) -> Fitted:
        return self._fitted


def _drawing(fitted: Fitted) -> Curve | None:
    return fitted.result.curve if isinstance(fitted.result, CurveResult) else None


def fit_batch(plan: GroupPlan, groups: range) -> list[GroupOutcome]:
    method, bounds = BY_NAME[plan.method], plan.bounds[groups.start : groups.stop + 1]
    quick = {}
    if method.many is not None and len(plan.levels) > _FEW_GROUPS:
        quick = method.many(plan.request, plan.table.take(np.arange(bounds[0], bounds[-1])), bounds - bounds[0])
    outcomes = []
    for k, (start, end) in enumerate(counting(list(pairwise(bounds.tolist())))):
        level = plan.levels[groups[k]]
        try:
            fit = quick.get(k) or _Alone(method.fit(plan.request, plan.table.take(np.arange(start, end))))
            outcomes.append(_outcome(plan, level, fit, plan.compared or groups[k] < plan.drawn))
        except DataError as error:
            problem = Problem.of(error)
            outcomes.append(
                GroupOutcome(level, Group(level=level, error=problem).model_dump_json().encode(), error=problem)
            )
    return outcomes


def _outcome(plan: GroupPlan, level: Cell, fit: GroupFit, whole: bool) -> GroupOutcome:
    full, text, kept = plan.detail == "full", b"", None
    if full or whole or plan.request.save_as is not None:
        result = (fitted := fit.fitted(drawn=full or whole)).result
        if whole:
            kept = fitted if plan.compared else replace(fitted, course=None)
        elif plan.request.save_as is not None:
            brief = FitResult(family=result.family, event=result.event, rows=result.rows, warnings=result.warnings)
            kept = Fitted(brief, fitted.equation)
        if full:
            if plan.request.figures and (_drawing(fitted) is None or len(fitted.partials) > 1):
                result.figures = figures_for(fitted)
            head = Group(level=level).model_dump_json().encode()[:-1]
            text = b'%s,"fit":%s}' % (head, result.model_dump_json().encode())
            return GroupOutcome(level, text, result.rows.used, result.warnings, None, kept)
    summary, curve = fit.summary(), fit.curve() if plan.detail == "curves" else None
    if plan.detail == "summary":
        text = Group(level=level, summary=summary).model_dump_json().encode()
    return GroupOutcome(level, text, summary.rows.used, summary.warnings, None, kept, curve)
