"""Which Kaplan-Meier curves go with a model."""

from collections.abc import Sequence

import numpy as np

from batten import limits
from batten.arrays import Ints
from batten.data.table import Table
from batten.design.frame.elapsed import time_name
from batten.design.frame.model_frame import ModelFrame, model_frame
from batten.errors import DataError, quoted
from batten.families.partial_likelihood import PartialLikelihood
from batten.figures.kaplan_meier import kaplan_meier_figure
from batten.inference.kaplan_meier import FollowedRows
from batten.inference.noise.people import followed_people
from batten.inference.noise.survey import survey_weights
from batten.methods.additive.conditioning import categories_of
from batten.methods.additive.cox.fit import FittedCox
from batten.methods.additive.request import TermsRequest
from batten.results.common import Figure
from batten.results.survival import KaplanMeier

_FEW = 6


def _default_column(table: Table, strata: Sequence[str], fit: FittedCox) -> str | None:
    """Of the terms as they were asked for, so that selection does not change it."""
    terms = [term for term in fit.model.terms if not term.randoms]
    coded = {*strata, *categories_of(terms)}
    for name in dict.fromkeys([*strata, *(name for term in terms for name in term.inputs)]):
        # The first rows rule out most measurements, with no sort of them all.
        if name not in coded and name in table.slots and len(set(table.numbers(name)[:50])) > 2:
            continue
        if 2 <= len(table.levels(name)[0]) <= (_FEW if name in coded else 2):
            return name
    return None


def _checked(frame: ModelFrame, name: str) -> Table:
    (frame.table if frame.source is None else frame.source[0]).type_of(name)
    table = frame.unfilled if name in frame.table.types else frame.column(name)
    if not (count := len(table.levels(name)[0])):
        raise DataError(f"'survival_by' needs a column with values, and {quoted(name)} has none in the rows used.")
    advice = "Give 'survival_by' a column with fewer values."
    limits.require(count, limits.SURVIVAL_LEVELS, f"levels in {quoted(name)}", advice)
    return table


def _curves(
    frame: ModelFrame, request: TermsRequest, table: Table, by: str | None, subjects: Ints | None
) -> KaplanMeier:
    """Where events recur, a curve of those with no event yet takes each person's rows up to the first."""
    own, kept = frame.likelihood, np.arange(table.rows)
    assert isinstance(own, PartialLikelihood)
    if people := followed_people(frame, [request.y, *request.follow_up_columns, *request.predictors(frame.table)]):
        np.minimum.at(first := np.full(people.count, np.inf), people.codes[own.y > 0], own.follow.stop[own.y > 0])
        kept = np.flatnonzero(own.follow.stop <= first[people.codes])
    clock, survey = request.y in frame.table.times, survey_weights(frame, request)
    rows = FollowedRows(own.take(kept), clock, survey, None if subjects is None else subjects[kept])
    return rows.kaplan_meier(table.take(kept, [by] if by else []), by, request.coverage)


def observed_survival(fit: FittedCox, request: TermsRequest) -> KaplanMeier:
    frame, subjects = fit.frame, None if fit.units.subjects is None else fit.units.subjects.codes
    by = request.survival_by or _default_column(frame.table, request.strata_columns, fit)
    return _curves(frame, request, frame.table if by is None else _checked(frame, by), by, subjects)


def survival_of_groups(request: TermsRequest, table: Table, by: str) -> dict[str, Figure]:
    """A curve for each group of a grouped fit, if they are few and all their rows can be read."""
    try:
        frame = model_frame(table, request)
    except DataError:
        return {}
    groups, clock = frame.column(by), request.y in table.times
    if not 0 < len(groups.levels(by)[0]) <= limits.SURVIVAL_LEVELS:
        return {}
    subjects = frame.table.levels(column)[1] if (column := request.noise.subject_column) else None
    found = _curves(frame, request, groups, by, subjects)
    return {"kaplan-meier": kaplan_meier_figure(found, time_name(table, request.y, request.origin), clock)}
