"""From the rows of a fit to its centiles."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from batten import limits
from batten.arrays import Floats, Ints
from batten.design.terms.columns import Indicators
from batten.errors import DataError, counted
from batten.families.family import Family
from batten.inference.centiles.check import design_effect
from batten.inference.centiles.fan import Fan
from batten.inference.centiles.fitting import LawFit, LawRows, fit_zeros
from batten.inference.centiles.form import ResponseForm
from batten.inference.centiles.layout import LawLayout, evenest, warps
from batten.inference.centiles.response import forms_for, untied
from batten.inference.centiles.shape import shape_of
from batten.inference.centiles.surfaces import CentileInputs, WarpedAxis

Option = TypeVar("Option")
FEWEST_ROWS, _TRIAL_ROWS = 10, 2_500
_MOST_NUMBERS, _MOST_CATEGORIES, MOST_LEVELS = 8, 6, 40


@dataclass(frozen=True)
class Followed:
    """The model's columns, with that of its curve first among the `numbers`. The `link` stands for whatever else it
    has. `cycles` are the ends of the periods of the columns that repeat."""

    numbers: Sequence[str]
    categories: Sequence[Indicators]
    cycles: dict[str, tuple[float, float]]
    link: bool
    df: float

    def axes(self, column: str, rows: CentileInputs) -> list[WarpedAxis]:
        if column in self.cycles:
            return [WarpedAxis("column", column, *self.cycles[column], repeats=True)]
        return warps("column", column, rows)


def _require_rows(y: Floats) -> None:
    amounts = y if y.min() < 0 else y[y > 0]
    if len(amounts) < FEWEST_ROWS:
        which = " above 0" * (len(amounts) < len(y))
        raise DataError(
            f"Centiles need at least {FEWEST_ROWS} rows{which}, and the fit has {counted(len(amounts), 'row')}{which}. "
            "Leave 'centiles' out."
        )
    if y.min() == y.max():
        raise DataError("The response is the same in every row, so it has no centiles. Leave 'centiles' out.")


def _best(options: Sequence[Option], misfit: Callable[[Option], float]) -> Option:
    """The first is the plainest, and is kept unless another is clearly better."""
    if len(options) == 1:
        return options[0]
    return options[
        int(np.argmin(np.nan_to_num([misfit(one) + 2 * (i > 0) for i, one in enumerate(options)], nan=np.inf)))
    ]


def _trial(form: ResponseForm, rows: LawRows, layout: LawLayout) -> LawFit:
    return LawFit(form.scaled(rows.y, rows.covariates), rows, layout).run(5, False)


def _chosen(
    forms: list[ResponseForm], rows: LawRows, followed: Followed, seen: CentileInputs
) -> tuple[ResponseForm, LawLayout]:
    """The scale of the response and the warp of each leading axis, one after another. `seen` has every row."""

    def misfit(form: ResponseForm, layout: LawLayout) -> float:
        return _trial(form, rows, layout).misfit - 2 * float(rows.counts @ form.scale.log_slopes(rows.y))

    columns = [followed.axes(column, seen) for column in followed.numbers[:_MOST_NUMBERS]]
    leading = list(filter(None, [*columns[:1], warps("link", None, seen) if followed.link else []]))
    others = [axis for own in (*columns[1:], warps("offset", None, seen)[:1]) for axis in evenest(own, rows.covariates)]
    categories = [one for one in followed.categories if 1 < len(one.levels) <= MOST_LEVELS][:_MOST_CATEGORIES]
    first = [evenest(own, rows.covariates)[0] for own in leading]
    layout = LawLayout(first, others, categories, len(rows.y), followed.df)
    form = _best(forms, lambda one: misfit(one, layout))
    for i, own in enumerate(leading):
        tried = [replace(layout, leading=[*layout.leading[:i], one, *layout.leading[i + 1 :]]) for one in own]
        layout = _best(tried, lambda one: misfit(form, one))
    return form, layout


def _are_precisions(form: ResponseForm, rows: LawRows, layout: LawLayout) -> bool:
    """Whether rows of more weight scatter less. Otherwise a weight says how many a row stands for."""
    logs = np.log(rows.covariates.weights) - np.log(rows.covariates.weights).mean()
    squares = np.log(_trial(form, rows, layout).scores ** 2 + 1e-4)
    slope, error = logs @ squares / (logs @ logs), squares.std() / np.sqrt(logs @ logs)
    return bool(slope < -min(0.5, max(3 * error, 0.15)))


def _in_order(rows: LawRows, followed: Followed) -> Ints:
    """So that the order in which the rows came changes nothing."""
    own = rows.covariates
    return np.lexsort([own.weights, own.offset, rows.y, *map(own.table.numbers, followed.numbers[::-1])])


def _weighed(
    form: ResponseForm, layout: LawLayout, rows: LawRows, few: LawRows, rates: bool
) -> tuple[LawLayout, LawRows]:
    """Precisions, as the exposures of `rates` are, become a covariate. Other weights become counts, which sum to the
    rows' effective number."""
    if not (axes := warps("weight", None, rows.covariates)[:1]):
        return layout, rows
    if rates or (np.ptp(few.covariates.weights) and _are_precisions(form, few, layout)):
        return replace(layout, others=[*layout.others, *axes]), rows
    w = rows.covariates.weights / rows.covariates.weights.max()
    return layout, replace(rows, counts=w * w.sum() / (w @ w))


def _amounts(rows: LawRows, form: ResponseForm, most: int) -> LawRows:
    """Some of those that the law is for: on a scale of positive numbers, not the zeros."""
    own = rows if form.scale.kind == "plain" else rows.take(np.flatnonzero(rows.y > 0))
    return replace(own, y=untied(own.y, form)).thinned(most)


def _zeros(rows: LawRows, family: Family) -> Floats:
    """Which rows are 0. A few such counts cannot show how their chance falls with the mean, but their family can."""
    seen, own = (rows.y == 0) * 1.0, rows.covariates
    tails = family.count_tails(family.likelihood(0 * seen, own.weights), family.link.inverse(own.link + own.offset))
    return tails[1] if tails and seen.sum() < FEWEST_ROWS and tails[1].sum() < 3 + 2 * seen.sum() else seen


def _fitted(form: ResponseForm, layout: LawLayout, rows: LawRows, family: Family) -> Fan:
    own, zeros = _amounts(rows, form, limits.CENTILE_ROWS), None
    fit = LawFit(form.scaled(own.y, own.covariates), own, layout).run(3, False).run(40, True)
    scores = fit.held_out_scores()
    effect = 1.0 if own.clusters is None else design_effect(scores, own.counts, own.clusters)
    shape = shape_of(scores, own.counts, float(own.counts.sum()) / effect, fit.df)
    if form.scale.kind != "plain" and not rows.y.all():
        every = rows.thinned(limits.CENTILE_ROWS)
        zeros = fit_zeros(_zeros(every, family), every, replace(layout, rows=len(every.y)))
    return Fan(form, *fit.surfaces(), fit.tails, shape, zeros)


def learn_fan(rows: LawRows, family: Family, followed: Followed) -> tuple[Fan, Floats]:
    """Also gives how many each row stands for."""
    _require_rows(rows.y)
    forms, order = forms_for(rows.y, family, rows.covariates), _in_order(rows, followed)
    rows = replace(rows, covariates=forms[0].seen(rows.covariates)).take(order)
    followed, few = (
        replace(followed, link=followed.link or forms[0].highest_link is not None),
        _amounts(rows, forms[0], _TRIAL_ROWS),
    )
    form, layout = _chosen(forms, few, followed, rows.covariates)
    layout, rows = _weighed(form, layout, rows, few, family.discrete and bool((rows.y % 1).any()))
    return _fitted(form, layout, rows, family), rows.counts[np.argsort(order)]
