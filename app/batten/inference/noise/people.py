"""Columns that say whose follow-up each row is."""

from collections.abc import Collection
from itertools import islice

import numpy as np

from batten.data.table import Table
from batten.design.frame.model_frame import ModelFrame
from batten.families.partial_likelihood import PartialLikelihood
from batten.families.risk_sets import FollowUp
from batten.inference.noise.columns import GLANCE, MOST_COLUMNS
from batten.inference.noise.subjects import FEWEST, Subjects, named_as_code

_FEWEST_JOINS = 3


def _may_be_codes(table: Table, name: str) -> bool:
    if name in table.labels:
        return len(table.labels[name].levels) >= FEWEST
    return table.types[name] == "number" and not (table.numbers(name)[:GLANCE] % 1 > 0).any()


def identifiers(table: Table, names: Collection[str]) -> list[str]:
    """Those that are named as codes, and have a level for every few rows. A name such as "pid" needs one for each."""
    coded = (name for name in names if (named_as_code(name) or name[-2:] == "id") and _may_be_codes(table, name))
    return [
        name
        for name in coded
        if len(table.levels(name)[0]) >= max(2 * FEWEST, table.rows / (20 if named_as_code(name) else 1))
    ]


def _joins(subjects: Subjects, follow: FollowUp) -> int:
    """How many rows carry on another of their level; 0 unless each level could be one person's follow-up."""
    assert follow.start is not None
    order = np.lexsort([follow.start, subjects.codes])
    gaps = (follow.start[order[1:]] - follow.stop[order[:-1]])[np.diff(subjects.codes[order]) == 0]
    joins = len(gaps) if named_as_code(subjects.column) else int(np.count_nonzero(gaps == 0))
    return joins if (gaps >= 0).all() and 2 * joins >= len(gaps) else 0


def followed_people(frame: ModelFrame, roles: Collection[str]) -> Subjects | None:
    """The column whose levels each have intervals that follow one another. Residuals cannot show it, since those of
    one person's rows are not alike."""
    own = frame.likelihood
    if not isinstance(own, PartialLikelihood) or own.follow.start is None:
        return None
    whole, best, most = frame.table if frame.source is None else frame.source[0], None, _FEWEST_JOINS - 1
    names = sorted((name for name in whole.types if name not in roles), key=lambda name: not named_as_code(name))
    for name in islice((name for name in names if _may_be_codes(whole, name)), MOST_COLUMNS):
        subjects = Subjects.of(frame.column(name), name)
        # A level's rows are at risk at different times, which rules most columns out without a sort.
        apart = subjects.count >= max(FEWEST, int(np.sum(own.follow.start == own.follow.start.min())))
        if apart and (joins := _joins(subjects, own.follow)) > most:
            best, most = subjects, joins
    return best
