"""A response of several classes, and their order."""

from dataclasses import replace
from typing import TypeVar

import numpy as np

from batten import limits
from batten.arrays import Floats
from batten.data.grades import graded
from batten.data.table import Table, label_of
from batten.design.frame.request import FitRequest
from batten.errors import BattenError, ColumnError, DataError, Notice, counted, listed, quoted
from batten.families import FOR_NUMBERS
from batten.families.classes import Classes
from batten.families.likelihood import Likelihood

Request = TypeVar("Request", bound=FitRequest)
_FEW_CASES = 10


def class_order(table: Table, request: FitRequest, family: Classes) -> tuple[list[str], list[Notice]]:
    """The `levels` that were given, or else those of the rows. A warning says if the order is only a guess."""
    name = request.y
    if name in table.remarks:
        raise ColumnError(table.remarks[name])
    values, codes = table.levels(name)
    labels = list(map(label_of, values))
    if len(labels) > limits.CLASSES:
        advice = f"For a measurement, use the family '{FOR_NUMBERS}'." if name in table.slots else "Merge some."
        raise DataError(
            f"{quoted(name)} has {len(labels):,} values, and there may be up to {limits.CLASSES} classes. {advice}"
        )
    if request.levels is not None:
        given = list(map(label_of, request.levels))
        for code in (code for code, label in enumerate(labels) if label not in given):
            row = table.places(np.flatnonzero(codes == code)[0]) + 1
            raise BattenError(f"'levels' lacks {quoted(labels[code])}, which {quoted(name)} has in row {row:,}.")
        return given, []
    if not family.ordered or name in table.slots:
        return labels, []
    declared = [label for label in table.labels[name].order or () if label in labels]
    if known := declared if len(declared) == len(labels) else graded(labels):
        return known, []
    met = [labels[code] for code in np.argsort(np.unique(codes[codes >= 0], return_index=True)[1])]
    message = (
        f"The labels of {quoted(name)} do not tell their order, so they are taken as they first come in the data: "
        f"{listed(met, 12)}. If that is not lowest to highest, give 'levels'."
    )
    return met, [Notice(code="order-assumed", message=message)]


def with_levels(request: Request, table: Table) -> tuple[Request, list[Notice]]:
    """For fits to parts of a table, which must all take the classes in one order."""
    if not isinstance(request.family, Classes):
        return request, []
    levels, warnings = class_order(table, request, request.family)
    return request.model_copy(update={"levels": levels}), warnings


def read_classes(table: Table, request: FitRequest, family: Classes, w: Floats) -> tuple[Likelihood, list[Notice]]:
    order, warnings = class_order(table, request, family)
    values, codes = table.levels(request.y)
    labels = list(map(label_of, values))
    levels = tuple(label for label in order if label in labels)
    if len(levels) < 2:
        raise DataError(f"The response {quoted(request.y)} is {quoted(levels[0])} in every row used.")
    y = np.array([float(levels.index(label)) for label in labels])[codes]
    family = replace(family, levels=levels)
    rows = family.likelihood(y, w)
    # Whole weights count cases. Others, such as survey weights, say nothing of how many were seen.
    cases = np.bincount(family.codes(rows), None if (w % 1).any() else w)
    if few := [f"{quoted(levels[k])} ({counted(round(cases[k]), 'case')})" for k in np.flatnonzero(cases < _FEW_CASES)]:
        more = f" and {len(few) - 5} more" if len(few) > 5 else ""
        message = f"Little is known of {', '.join(few[:5])}{more}, so the fit is uncertain there."
        warnings = [*warnings, Notice(code="few-events", message=message)]
    return rows, warnings
