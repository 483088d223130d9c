"""A faint line through the rows of each subject."""

from collections.abc import Sequence

import numpy as np

from batten.arrays import Ints
from batten.data.table import cells
from batten.figures.drawn import Scatter
from batten.figures.scatters import drawable
from batten.figures.style import GREY, Trace, colour, trace

_LINES, _POINTS = 100, 4000
# More lines than this hide the curve, so they start hidden.
_LEGIBLE = 60


def subject_traces(scatters: Sequence[Scatter], grouped: bool) -> list[Trace]:
    """One trace for each scatter that has subjects. Its `meta` counts them, and those that are drawn."""
    own = [(i, one, one.subjects) for i, one in enumerate(map(drawable, scatters)) if one.subjects is not None]
    traces = [_lines(one, codes, index if grouped else None, len(own)) for index, one, codes in own if len(codes)]
    legible = sum(one["meta"]["subjects"] for one in traces) <= _LEGIBLE and all(one["visible"] for one in traces)
    return [one | {"visible": legible} for one in traces if one["meta"]["drawn"]]


def _chosen(scatter: Scatter, codes: Ints, most: int) -> Ints:
    """A seeded sample of the subjects that have more than one x."""
    some_x = np.empty(codes.max() + 1)
    some_x[codes] = scatter.x
    moving = np.flatnonzero(np.bincount(codes, some_x[codes] != scatter.x))
    return np.sort(np.random.default_rng(0).permutation(moving)[:most])


def _lines(scatter: Scatter, codes: Ints, ink: int | None, sharing: int) -> Trace:
    """It has an equal part of the limits with the others that are `sharing` the figure."""
    chosen = _chosen(scatter, codes, max(_LINES // sharing, 1))
    rows = np.flatnonzero(np.isin(codes, chosen))
    rows = rows[np.lexsort((scatter.x[rows], codes[rows]))]
    each = max(_POINTS // sharing // max(len(chosen), 1), 2)
    whole = np.split(rows, np.flatnonzero(np.diff(codes[rows])) + 1)
    runs = [run[:: 1 + (len(run) - 1) // each] for run in whole if len(run)]
    x = [cell for run in runs for cell in (*cells(scatter.x[run], scatter.kind), None)]
    y = [value for run in runs for value in (*scatter.y[run].tolist(), None)]
    # Through rows that tie in x, or that jump between two values, a line is only a scribble.
    ties = np.count_nonzero((np.diff(scatter.x[rows]) == 0) & (np.diff(codes[rows]) == 0))
    visible = bool(ties <= len(rows) / 5 and len(np.unique(scatter.y[rows])) > 2)
    meta = {"role": "subjects", "subjects": int(np.count_nonzero(np.bincount(codes))), "drawn": len(chosen)}
    stroke = {"color": GREY if ink is None else colour(ink), "width": 1}
    group = {} if ink is None else {"legendgroup": str(ink)}
    lines = trace("subjects", x[:-1], y[:-1], line=stroke, opacity=0.35, hoverinfo="skip", visible=visible, **group)
    return lines | {"meta": meta}
