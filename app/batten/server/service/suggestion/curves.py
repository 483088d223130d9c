"""The curves that a response invites."""

from typing import Any

import numpy as np

from batten.families import FOR_NUMBERS, for_amounts
from batten.server.service.suggestion.clocks import is_month
from batten.server.service.suggestion.family import Choice
from batten.server.service.suggestion.forms import df_without_noise, is_power_law
from batten.server.service.suggestion.glance import Seen, studied
from batten.server.service.suggestion.invited import Invited
from batten.server.service.suggestion.reading import LikelyFit

_MOST_GROUPS = 6


def smoothing(case: Invited) -> LikelyFit | None:
    if (x := case.x) is None:
        return None
    method, term = ("additive", [case.term(x)]) if case.choice.family.categorical else ("smoothing-spline", x.name)
    return case.fit(method, f"{case.y.name} against {x.name}", _why_along(case, x), x=term)


def stiffer(case: Invited) -> LikelyFit | None:
    """Where a smoothing spline would all but interpolate."""
    if (x := case.x) is None or case.fields.keys() - {"noise"}:
        return None
    y, family = case.y.name, case.choice.family
    if family in (FOR_NUMBERS, for_amounts(1)) and is_power_law(x, case.y):
        why = f"{y} goes as a power of {x.name}, which is a line when both axes are logarithmic"
        amounts = Choice(for_amounts(1), f"{y} runs over orders of magnitude.")
        term = {"column": x.name, "kind": "log"}
        return case.fit("regression-spline", f"{y} as a power of {x.name}", why, amounts, x=term, log_axes=["x", "y"])
    if family is FOR_NUMBERS and (df := df_without_noise(case.roles.table, x, case.y)):
        cause = "has so few rows" if case.rows < 10 else "changes so smoothly"
        why = f"{y} {cause} along {x.name} that a free curve would run through nearly all of its points"
        natural = {"column": x.name, "kind": "natural", "df": df}
        return case.fit("regression-spline", f"{y} against {x.name}, with {df} df", why, x=natural)
    return None


def _why_along(case: Invited, x: Seen) -> str:
    panel, y = case.roles.panel, case.y.name
    if x in case.roles.identifiers:
        return f"{y} has no other column to go by, so it is drawn in the order of {x.name}"
    if panel and x is panel.time:
        return f"{case.why}, and each {panel.subject.name} is followed along {x.name}"
    if x is case.time:
        return f"{case.why}, and the rows are a series along {x.name}"
    return f"{case.why}, and {x.name} " + ("goes with it most" if len(case.others) > 1 else "is left to explain it")


def grouped(case: Invited) -> tuple[LikelyFit | None, bool]:
    """And whether the groups lie so far apart that one curve would mislead."""
    if (x := case.x) is None or case.choice.family.categorical:
        return None, False
    split = case.roles.splits(x, case.others) if x is case.time and not case.roles.panel else None
    groups = [c for c in studied(case.others) if c is not x and _can_group(case, c, x)]
    gains = {c: _added_by(c, x, case.y) for c in groups}
    by = split if split in gains else max(gains, key=lambda c: gains[c], default=None)
    if by is None:
        return None, False
    why = f"{case.why}, and its course along {x.name} may differ by {by.name}"
    fit = case.fit("smoothing-spline", f"{case.y.name} for each {by.name}", why, x=x.name, by=by.name)
    return fit, not case.roles.panel and gains[by] > (0.1 if by is split else 0.5) and by.labelled


def by_subject(case: Invited) -> LikelyFit | None:
    panel = case.roles.panel
    if not (panel and case.x is panel.time and case.choice.family is FOR_NUMBERS and len(case.fields) == 1):
        return None
    subject, time = panel.subject.name, panel.time.name
    if panel.subject.tally[1].min() < 5 or case.y.column["missing"]:
        return None
    why = f"Each {subject} has enough rows along {time} for a curve of its own"
    return case.fit("smoothing-spline", f"{case.y.name} for each {subject}", why, x=time, by=subject, noise=None)


def _can_group(case: Invited, by: Seen, x: Seen) -> bool:
    if by.distinct > (2 * _MOST_GROUPS if by.labelled else _MOST_GROUPS) or not (by.labelled or by.whole):
        return False
    each = [(by.values == level) & ~np.isnan(x.values + case.y.values) for level in by.tally[0]]
    enough = all(rows.sum() >= 10 and len(np.unique(x.values[rows])) >= 4 for rows in each)
    if subject := case.roles.subject:
        enough = enough and all(len(np.unique(subject.values[rows])) >= 3 for rows in each)
    return enough and not is_month(by) and all(len(np.unique(case.y.values[rows])) > 1 for rows in each)


def _added_by(by: Seen, x: Seen, y: Seen) -> float:
    """The share that groups explain of what x leaves of y."""
    known = (x.parts >= 0) & ~np.isnan(y.values + by.values)
    codes = np.unique(by.values[known], return_inverse=True)[1]

    def left(parts: Any) -> float:
        counts = np.bincount(parts)
        means = np.bincount(parts, y.ranks[known]) / counts.clip(min=1)
        return float(np.sum((y.ranks[known] - means[parts]) ** 2) / (len(parts) - np.count_nonzero(counts)))

    both = x.parts[known] * (codes.max(initial=0) + 1) + codes
    return float(np.nan_to_num(1 - np.divide(left(both), left(x.parts[known]))))
