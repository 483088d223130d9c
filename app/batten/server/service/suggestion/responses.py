"""Which column a table was gathered to explain."""

from collections.abc import Sequence

import numpy as np

from batten.data.describe import FEW
from batten.server.service.suggestion import names
from batten.server.service.suggestion.clocks import is_clock, is_month
from batten.server.service.suggestion.glance import Seen, chance
from batten.server.service.suggestion.identifiers import Panel


def restates(y: Seen, other: Seen) -> bool:
    """Whether it is y in other units or as a logarithm, y's classes under other names, or y cut into classes."""
    known = ~np.isnan(y.values + other.values)
    own, its = y.values[known], other.values[known]
    if len(own) < 10 or is_clock(other) or other.designed or not (np.ptp(own) and np.ptp(its)):
        return False
    if y.labelled or other.labelled or min(y.distinct, other.distinct) == 2:
        coarse, fine = (own, its) if y.distinct <= other.distinct else (its, own)
        cuts = np.count_nonzero(np.diff(coarse[np.lexsort([-coarse, fine])]))
        alike = (
            (y.distinct <= FEW and y.fixes(other)) if other.labelled and y.labelled else cuts < len(np.unique(coarse))
        )
        return bool(len(own) >= 40 and alike)
    pairs = (own, its), (np.log(own), its), (own, np.log(its))
    return any(abs(np.corrcoef(*pair)[0, 1]) > 1 - 1e-6 for pair in pairs)


def _predictability(y: Seen, others: Sequence[Seen]) -> float:
    """A response goes with each of its causes, even where they do not go with each other."""
    shares = sorted((one.explains(y) for one in others if one is not y), reverse=True)
    return min(sum(shares[:3]), 1.0)


def _by_values(column: Seen, rows: int, panel: Panel | None, timed: bool) -> float:
    """What is measured takes many values, in no order and by no design, and changes from visit to visit."""
    merit = 1.0 if column.number and column.distinct > min(FEW, rows / 2) else 0.0
    merit -= 2.0 * (column.designed and not column.labelled) + 1.5 * (column.rising and column.number and not timed)
    merit -= 1.0 * (column.labelled and column.distinct > 2) + column.column["missing"] / rows
    return merit - 3.0 * bool(panel and panel.subject.fixes(column))


def _by_name(name: str) -> float:
    setting = names.setting(name) or names.axis(name)
    return 4.0 if names.response(name) else -2.5 if setting else 1.5 * names.outcome(name) - 0.5 * names.time(name)


def _by_place(column: Seen, columns: Sequence[Seen]) -> float:
    """Files put it last, or else first. Classes count only there, and more if they are the one such column among many
    numbers, or a yes and a no."""
    if column is not columns[-1]:
        return 0.7 * (column is columns[0])
    lone = sum(c.labelled or c.distinct == 2 for c in columns) == 1 and len(columns) > 4
    if column.distinct != 2:
        return 1.0 + 2.5 * (column.labelled and lone)
    said = {label.lower() for label in column.column.get("levels", [])} <= {"no", "yes", "n", "y", "false", "true"}
    return 2.5 if (lone or (said and not column.designed)) and not column.name[-1:].isdigit() else 1.0


def _derived(column: Seen, columns: Sequence[Seen]) -> bool:
    """Such as 'agesq', beside 'age'."""
    stems = (c for c in columns if c is not column and c.name in column.name)
    return any(abs(c.ranks @ column.ranks) > 0.98 for c in stems)


def likely_responses(candidates: Sequence[Seen], columns: Sequence[Seen], panel: Panel | None) -> list[Seen]:
    """The likeliest, and any others that could well be. `columns` are all those that are no identifiers."""
    rows, clocks = len(columns[0].values), [c for c in columns if is_clock(c) or is_month(c)]
    rest = [c for c in columns if c not in clocks and c is not (panel and panel.time)] or columns
    timed = any(c.rising for c in clocks)

    def merit(column: Seen) -> float:
        if column not in rest:
            return -10.0
        event = 1.0 * (column.distinct == 2 and names.outcome(column.name))
        hints = event + _by_name(column.name) + _by_place(column, rest)
        return _by_values(column, rows, panel, timed) + hints - 2.0 * _derived(column, rest)

    likely = sorted(candidates, key=merit, reverse=True)[:8]
    shares = {c: _predictability(c, columns) for c in likely}
    likely.sort(key=lambda c: -(merit(c) + 0.5 * shares[c] - 1.0 * (shares[c] < chance(rows) / 2)))
    return [likely[0], *(c for c in likely[1:] if merit(c) > 0.5)]
