"""Columns that tell the time."""

import numpy as np

from batten.server.service.suggestion import names
from batten.server.service.suggestion.glance import Seen


def is_calendar(column: Seen) -> bool:
    """Dates; or years, whole or in parts, which lie in recent centuries and at even steps."""
    if not column.number or len(levels := column.tally[0]) < 2:
        return column.dated and "shown_as" not in column.column
    if not (levels[0] >= 1000 and levels[-1] <= 2200):
        return False
    steps = np.diff(levels)
    even = np.mean(np.abs(steps / np.median(steps) - 1) < 0.05) > 0.8 and np.median(steps) <= 10
    ordered = column.rising or column.designed or levels[-1] > 1950
    return bool(names.time(column.name) or (even and ordered and levels[0] >= 1500 and len(levels) >= 5))


def is_month(column: Seen) -> bool:
    levels = column.tally[0]
    return names.month(column.name) and len(levels) <= 12 and (column.labelled or (column.whole and levels[-1] <= 12))


def is_clock(column: Seen) -> bool:
    """Whether it says when a row was taken. A time that is in no order and on no grid is how long something took."""
    if is_calendar(column):
        return True
    named = names.time(column.name) or column.dated
    return named and not column.labelled and (column.rising or column.designed or _runs_upwards(column))


def _runs_upwards(column: Seen) -> bool:
    """As the visits of one subject after another's do."""
    steps = np.diff(column.head[~np.isnan(column.head)])
    return bool((steps > 0).sum() > 2.5 * (steps < 0).sum() + 3)
