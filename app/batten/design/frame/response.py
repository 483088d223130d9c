"""The response, weights and offset of a fit, read from its table and checked."""

import numpy as np

from batten.arrays import Floats
from batten.data.table import Cell, Table, label_of, places_of
from batten.design.frame.classes import read_classes
from batten.design.frame.follow_up import read_events
from batten.design.frame.request import FitRequest
from batten.design.frame.trials import require_counts, shares_of_trials
from batten.errors import BattenError, ColumnError, DataError, Notice, counted, hint, listed, quoted
from batten.families import FOR_GRADES, FOR_LABELS, FOR_TWO_VALUES, suiting
from batten.families.classes import Classes
from batten.families.likelihood import Likelihood
from batten.families.links import IDENTITY

_FEW_EVENTS = 10
# The first is about the logarithm of the least double. The square of the second's exponential is still finite.
_LOWEST_OFFSET, _HIGHEST_OFFSET = -708, 300


def read_response(table: Table, request: FitRequest) -> tuple[Likelihood, Cell, list[Notice]]:
    """Of rows that lack no value. Also the label that counts as 1, if there is one."""
    family = request.family
    w = np.ones(table.rows) if request.weights is None else _numbers(table, request.weights, "weights")
    if isinstance(family, Classes):
        rows, warnings = read_classes(table, request, family, w)
        return rows, None, warnings
    offset = None if request.offset is None else _numbers(table, request.offset, "offset")
    if offset is not None and request.log_offset:
        offset = _logarithm(offset, table, str(request.offset))
    if offset is not None and family.link is not IDENTITY:
        _check_offset(offset, str(request.offset))
    if family.censored:
        return read_events(table, request, w, offset)
    if request.trials is not None:
        if table.types[request.y] != "number":
            raise ColumnError(f"With 'trials', 'y' needs a column of counts, and {quoted(request.y)} is none.")
        events, trials = table.numbers(request.y), _numbers(table, request.trials, "trials")
        shares = shares_of_trials(table, request.y, request.trials)
        require_counts(events, shares, request.y, request.trials)
        y, w, event = shares, w * trials, None
    else:
        y, event = read_binary(table, request) if family.binary else (_admitted(table, request), None)
    rows = family.likelihood(y, w, offset)
    return rows, event, few_events(*case_counts(rows)) if family.binary else []


def _admitted(table: Table, request: FitRequest) -> Floats:
    name, family = request.y, request.family
    if table.type_of(name) == "category" and name not in table.remarks and len(levels := table.labels[name].levels) > 1:
        found = f"{quoted(levels[table.labels[name].codes[0]])} in row {table.places(np.arange(1))[0] + 1:,}"
        count, advice = "two", f"'{FOR_TWO_VALUES}'"
        if len(levels) > 2:
            count, advice = f"{len(levels):,}", f"'{FOR_LABELS}', or to '{FOR_GRADES}' if they have an order"
            advice += "" if request.takes_classes else ", and use additive, path, cart or mart"
        raise ColumnError(
            f"The response {quoted(name)} holds {count} labels, such as {found}. Set 'family' to {advice}."
        )
    y = _numbers(table, name, "y")
    needs = f"The {family} family needs {family.words.admitted}"
    for row in np.flatnonzero(~family.admits(y))[:1]:
        raise DataError(f"{needs}, but {quoted(name)} is {y[row]:g} in row {table.places(row) + 1:,}. {_advice(y)}")
    if y.max() == family.bounds[0]:
        raise DataError(f"{needs}, not all 0, but {quoted(name)} is 0 in every row.")
    return y


def _advice(y: Floats, more: str = "") -> str:
    *first, last = (quoted(one.name) for one in suiting(y))
    return f"Set 'family' to {', '.join(first)}{' or ' * bool(first)}{last}{more}."


def _logarithm(exposure: Floats, table: Table, name: str) -> Floats:
    for row in np.flatnonzero(exposure <= 0)[:1]:
        raise DataError(
            f"The offset is the logarithm of {quoted(name)}, which is {exposure[row]:g} in row "
            f"{table.places(row) + 1:,}. Keep only the rows where it is above 0, with 'where'."
        )
    return np.log(exposure)


def _check_offset(offset: Floats, name: str) -> None:
    low, high = float(offset.min()), float(offset.max())
    if low < _LOWEST_OFFSET or high > _HIGHEST_OFFSET:
        raise DataError(
            f"The offset {quoted(name)} reaches {high if high > _HIGHEST_OFFSET else low:g}, but it is added on the "
            "link scale. For an exposure, give its logarithm, or set 'log_offset'."
        )


def _numbers(table: Table, name: str, field: str) -> Floats:
    kind = table.type_of(name)
    if kind in ("date", "datetime"):
        raise ColumnError(f"'{field}' needs a column of numbers, but {quoted(name)} holds {kind}s.")
    return table.numbers(name)


def read_binary(table: Table, request: FitRequest) -> tuple[Floats, Cell]:
    name = request.y
    if name in table.remarks:
        raise ColumnError(table.remarks[name])
    if table.types[name] == "number" and request.event is None:
        y = table.numbers(name)
        shares = y.min() >= 0 and y.max() <= 1 and bool(((y > 0) & (y < 1)).any())
        if shares and request.weights is None:
            raise DataError(f"{quoted(name)} holds proportions. Give each row's number of trials as 'weights'.")
        if shares:
            return y, None
        if (y.min(), y.max()) == (0, 1):
            return y, 1.0
    levels, codes = table.levels(name)
    labels = [label_of(level) for level in levels]
    if len(levels) != 2:
        raise DataError(
            f"The {request.family} family needs a response with two values, counts with 'trials', or proportions with "
            f"'weights', but {quoted(name)} has {len(levels):,} in the rows used: {listed(labels)}."
            + (_third_value(table, name) if len(levels) > 2 else "")
        )
    place = 1
    if request.event is not None:
        wanted = label_of(request.event)
        matches = places_of(wanted, labels)
        if len(matches) != 1:
            raise BattenError(f"The 'event' {quoted(wanted)} is no value of {quoted(name)}. {hint(wanted, labels)}")
        place = matches[0]
    return (codes == place).astype(np.float64), levels[place]


def _third_value(table: Table, name: str) -> str:
    levels, codes = table.levels(name)
    row = np.flatnonzero(codes == np.argsort(-np.bincount(codes), kind="stable")[2])[0]
    found = f" Row {table.places(row) + 1:,} has {quoted(label_of(levels[codes[row]]))}. "
    if table.types[name] == "number":
        return found + _advice(table.numbers(name), f", or to '{FOR_GRADES}' for grades" * (len(levels) <= 12))
    return found + f"Set 'family' to '{FOR_LABELS}', or to '{FOR_GRADES}' if they have an order."


def case_counts(own: Likelihood) -> tuple[float, ...]:
    """Sums over rows, for `few_events`."""
    return own.total_weight, float(own.w @ own.y), len(own.y), float(own.y.sum()), float((own.w != own.w.round()).any())


def few_events(weight: float, events: float, rows: float, count: float, fractions: float) -> list[Notice]:
    # Whole weights are counts of trials. Others, such as survey weights, say nothing of how many were seen.
    rarer = min(count, rows - count) if fractions else min(events, weight - events)
    message = f"The rarer class has only {counted(round(rarer), 'case')}, so the fit is uncertain."
    return [Notice(code="few-events", message=message)] if round(rarer, 6) < _FEW_EVENTS else []
