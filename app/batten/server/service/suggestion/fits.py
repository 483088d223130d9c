"""The fits that a response invites, each with its reason."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from batten.data.describe import FEW
from batten.families import FOR_CLUMPS, FOR_COUNTS, FOR_NUMBERS, FOR_TWO_VALUES, for_amounts
from batten.server.service.suggestion.clocks import is_calendar, is_month
from batten.server.service.suggestion.family import Choice, family_for
from batten.server.service.suggestion.forms import df_without_noise, is_power_law
from batten.server.service.suggestion.glance import Seen, chance, studied
from batten.server.service.suggestion.reading import LikelyFit
from batten.server.service.suggestion.roles import Roles
from batten.server.service.suggestion.seasons import Season, repeats_by_month, seasons_of
from batten.server.service.suggestion.trials import Tried, exposure_of

_PATH_FROM, _CV_CELLS = 8, 2_000_000
_MOST_TERMS, _ROWS_A_DF, _MOST_GROUPS = 6, 4, 6


class Invited:
    """`why` says what marks y as the response, without a full stop."""

    def __init__(self, roles: Roles, y: Seen, why: str, tried: Tried | None) -> None:
        self.roles, self.y, self.why, self.rows = roles, y, tried.why if tried else why, roles.table.rows
        cells = roles.frequency if roles.frequency is not y and not tried else None
        self.spent = [tried.other, *tried.spent] if tried else [cells] if cells else []
        self.others = roles.predictors(y, self.spent)
        self.time = roles.series(y, self.others)
        self.x = self.time or roles.best_axis(y, self.others)
        self.fields: dict[str, Any] = {tried.field: tried.other.name} if tried else {}
        if cells:
            self.fields["weights"], self.why = cells.name, f"{cells.name} counts the cases in each row, {why}"
        self.choice = Choice(FOR_TWO_VALUES, f"{self.why}.") if tried else self._family()
        if roles.subject and roles.subject not in (y, *self.others):
            self.fields["noise"] = {"subject": {"column": roles.subject.name}}

    def _family(self) -> Choice:
        choice = family_for(self.y.column, self.roles.table, self.x.name if self.x else None)
        counted = choice.family in (FOR_COUNTS, FOR_CLUMPS)
        if counted and len(self.others) > 1 and (exposure := exposure_of(self.y, studied(self.others))):
            self.others, self.spent = [c for c in self.others if c is not exposure], [*self.spent, exposure]
            self.x = self.time or self.roles.best_axis(self.y, self.others)
            self.fields |= {"offset": exposure.name, "log_offset": True}
            self.why = f"{self.y.name} is a count with {exposure.name} as its exposure"
        return choice

    def _fit(self, method: str, title: str, why: str, choice: Choice | None = None, **fields: Any) -> LikelyFit:
        family, reason = choice or self.choice
        request = {"y": self.y.name} | ({} if family is FOR_NUMBERS else {"family": family.name}) | self.fields
        request = {name: value for name, value in (request | fields).items() if value is not None}
        return LikelyFit(method=method, request=request, title=title, why=f"{why}.", reason=reason)

    def ranked(self) -> Iterator[LikelyFit]:
        """Time comes before other columns, many columns before one, and one curve before a model of several."""
        together = self.path() if len(self.others) >= _PATH_FROM else self.additive()
        seasonal, (grouped, apart) = self.seasonal(), self.grouped()
        single = [None if seasonal else self.stiffer(), self.smoothing()]
        curves = [grouped, *single] if apart else [*single, grouped]
        first = self.time is not None or (len(self.others) < _PATH_FROM and not self._labels_lead())
        ranked = [seasonal, *curves, together] if first else [seasonal, together, *curves]
        return filter(None, [*ranked, self.by_subject(), self.additive() if len(self.others) >= _PATH_FROM else None])

    def _labels_lead(self) -> bool:
        """Whether groups tell far more than a curve would, or x has too few values for one."""
        if self.x is None or self.x.distinct < 5 or self.roles.frequency or self.roles.is_coded(self.x):
            return len(self.others) > 1
        best = max((c.explains(self.y) for c in self.others if c.labelled or c.distinct == 2), default=0)
        return self.x.explains(self.y) < chance(self.rows) / 2 < best / 2

    def smoothing(self) -> LikelyFit | None:
        if (x := self.x) is None:
            return None
        method, term = ("additive", [self._term(x)]) if self.choice.family.categorical else ("smoothing-spline", x.name)
        return self._fit(method, f"{self.y.name} against {x.name}", self._why_along(x), x=term)

    def stiffer(self) -> LikelyFit | None:
        """Where a smoothing spline would all but interpolate."""
        if (x := self.x) is None or self.fields.keys() - {"noise"}:
            return None
        y, family = self.y.name, self.choice.family
        if family in (FOR_NUMBERS, for_amounts(1)) and is_power_law(x, self.y):
            why = f"{y} goes as a power of {x.name}, which is a line when both axes are logarithmic"
            amounts = Choice(for_amounts(1), f"{y} runs over orders of magnitude.")
            term = {"column": x.name, "kind": "log"}
            return self._fit(
                "regression-spline", f"{y} as a power of {x.name}", why, amounts, x=term, log_axes=["x", "y"]
            )
        if family is FOR_NUMBERS and (df := df_without_noise(self.roles.table, x, self.y)):
            cause = "has so few rows" if self.rows < 10 else "changes so smoothly"
            why = f"{y} {cause} along {x.name} that a free curve would run through nearly all of its points"
            natural = {"column": x.name, "kind": "natural", "df": df}
            return self._fit("regression-spline", f"{y} against {x.name}, with {df} df", why, x=natural)
        return None

    def _why_along(self, x: Seen) -> str:
        panel, y = self.roles.panel, self.y.name
        if x in self.roles.identifiers:
            return f"{y} has no other column to go by, so it is drawn in the order of {x.name}"
        if panel and x is panel.time:
            return f"{self.why}, and each {panel.subject.name} is followed along {x.name}"
        if x is self.time:
            return f"{self.why}, and the rows are a series along {x.name}"
        return f"{self.why}, and {x.name} " + ("goes with it most" if len(self.others) > 1 else "is left to explain it")

    def grouped(self) -> tuple[LikelyFit | None, bool]:
        """And whether the groups lie so far apart that one curve would mislead."""
        if (x := self.x) is None or self.choice.family.categorical:
            return None, False
        split = self.roles.splits(x, self.others) if x is self.time and not self.roles.panel else None
        groups = [c for c in studied(self.others) if c is not x and self._can_group(c, x)]
        gains = {c: _added_by(c, x, self.y) for c in groups}
        by = split if split in gains else max(gains, key=lambda c: gains[c], default=None)
        if by is None:
            return None, False
        why = f"{self.why}, and its course along {x.name} may differ by {by.name}"
        fit = self._fit("smoothing-spline", f"{self.y.name} for each {by.name}", why, x=x.name, by=by.name)
        return fit, not self.roles.panel and gains[by] > (0.1 if by is split else 0.5) and by.labelled

    def by_subject(self) -> LikelyFit | None:
        panel = self.roles.panel
        if not (panel and self.x is panel.time and self.choice.family is FOR_NUMBERS and len(self.fields) == 1):
            return None
        subject, time = panel.subject.name, panel.time.name
        if panel.subject.tally[1].min() < 5 or self.y.column["missing"]:
            return None
        why = f"Each {subject} has enough rows along {time} for a curve of its own"
        return self._fit("smoothing-spline", f"{self.y.name} for each {subject}", why, x=time, by=subject, noise=None)

    def _can_group(self, by: Seen, x: Seen) -> bool:
        if by.distinct > (2 * _MOST_GROUPS if by.labelled else _MOST_GROUPS) or not (by.labelled or by.whole):
            return False
        each = [(by.values == level) & ~np.isnan(x.values + self.y.values) for level in by.tally[0]]
        enough = all(rows.sum() >= 10 and len(np.unique(x.values[rows])) >= 4 for rows in each)
        if subject := self.roles.subject:
            enough = enough and all(len(np.unique(subject.values[rows])) >= 3 for rows in each)
        return enough and not is_month(by) and all(len(np.unique(self.y.values[rows])) > 1 for rows in each)

    def seasonal(self) -> LikelyFit | None:
        if self.y.labelled or self.y.distinct < 5:
            return None
        clocks = [c for c in studied(self.others) if is_calendar(c)]
        alone = len(self.others) == 1 and self.x is not None and self.x.designed
        time = self.time or max(clocks, key=lambda c: c.distinct, default=self.x if alone else None)
        if time and time.tally[1].mean() < 1.5 and (seasons := seasons_of(self.roles.table, time, self.y.name)):
            terms = [self._term(time), *(_cyclic(time, one, len(seasons) > 1) for one in seasons)]
            cycles = " and every ".join(one.cycle for one in seasons)
            why = (
                f"{self.y.name} repeats a pattern every {cycles} along {time.name}, which is told apart from its trend"
            )
            scaled = Choice(for_amounts(1), f"the season of {self.y.name} grows with its level.")
            grows = seasons[0].scales and self.choice.family is FOR_NUMBERS
            return self._fit("additive", f"Trend and season of {self.y.name}", why, scaled if grows else None, x=terms)
        return self._by_month(min(clocks, key=lambda c: c.distinct)) if clocks else None

    def _by_month(self, year: Seen) -> LikelyFit | None:
        months = [c for c in studied(self.others) if is_month(c) and c.distinct == 12]
        month = min(months, key=lambda c: c.labelled, default=None)
        if month is None or not repeats_by_month(year, month, self.y):
            return None
        season = month.name if month.labelled else {"column": month.name, "kind": "smooth", "period": 12, "k": 13}
        why = f"{self.y.name} repeats a pattern every year along {month.name}, which is told apart from its trend"
        return self._fit("additive", f"Trend and season of {self.y.name}", why, x=[self._term(year), season])

    def path(self) -> LikelyFit:
        links = self.y.distinct if self.choice.family.categorical else 1
        folds: dict[str, Any] = {"cv": {}} if len(self.others) * self.rows * links**2 <= _CV_CELLS else {}
        why = f"{self.why}, and a lasso shows which of {len(self.others):,} columns help to predict it"
        x = [c.name for c in self.others]
        return self._fit("path", f"Which columns predict {self.y.name}", why, x=x, **folds)

    def additive(self) -> LikelyFit | None:
        """The most telling columns that the rows can bear, in the table's order."""
        if len(self.others) < (1 if self.x is None else 2):
            return None
        links = self.y.distinct - 1 if self.choice.family.categorical else 1
        room, chosen = self.rows / _ROWS_A_DF / links, list[Seen]()
        for column in sorted(studied(self.others), key=lambda c: -c.explains(self.y))[: 2 * _MOST_TERMS]:
            df = column.distinct - 1 if column.labelled else 3 if column.distinct >= 10 else 1
            if not chosen or (df <= room and len(chosen) < _MOST_TERMS and _adds_to(column, chosen)):
                chosen, room = [*chosen, column], room - df
        if chosen == [self.x]:
            return None
        terms, y = [c for c in self.others if c in chosen], self.y.name
        why = f"{self.why}, and " + (f"{terms[0].name} groups it" if len(terms) == 1 else "several columns bear on it")
        title = f"{y} by {terms[0].name}" if len(terms) == 1 else f"{y} by {len(terms)} columns together"
        return self._fit("additive", title, why, x=[self._term(c) for c in terms])

    def _term(self, column: Seen) -> Any:
        if self.roles.is_coded(column):
            return {"column": column.name, "kind": "category"}
        if column.labelled or column.distinct < 10:
            return column.name
        knots = min(10 if self.rows < 200 else FEW, column.distinct)
        return {"column": column.name, "kind": "smooth"} | ({"k": knots} if knots < FEW else {})


def _cyclic(time: Seen, season: Season, several: bool) -> dict[str, Any]:
    name = f"season ({season.cycle})" if several else "season"
    return {
        "column": time.name,
        "kind": "smooth",
        "period": season.period,
        "k": min(season.places, 12) + 1,
        "name": name,
    }


def _adds_to(column: Seen, chosen: Sequence[Seen]) -> bool:
    nested = any(column.labelled and one.labelled and (one.fixes(column) or column.fixes(one)) for one in chosen)
    return not nested and all(abs(column.ranks @ one.ranks) < 0.9 for one in chosen)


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
