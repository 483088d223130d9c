"""The models of several terms that a response invites."""

from collections.abc import Sequence
from typing import Any

from batten.families import FOR_NUMBERS, for_amounts
from batten.server.service.suggestion.clocks import is_calendar, is_month
from batten.server.service.suggestion.family import Choice
from batten.server.service.suggestion.glance import Seen, studied
from batten.server.service.suggestion.invited import Invited
from batten.server.service.suggestion.reading import LikelyFit
from batten.server.service.suggestion.seasons import Season, repeats_by_month, seasons_of

_CV_CELLS, _MOST_TERMS, _ROWS_A_DF = 2_000_000, 6, 4


def seasonal(case: Invited) -> LikelyFit | None:
    if case.y.labelled or case.y.distinct < 5:
        return None
    clocks = [c for c in studied(case.others) if is_calendar(c)]
    alone = len(case.others) == 1 and case.x is not None and case.x.designed
    time = case.time or max(clocks, key=lambda c: c.distinct, default=case.x if alone else None)
    if time and time.tally[1].mean() < 1.5 and (seasons := seasons_of(case.roles.table, time, case.y.name)):
        terms = [case.term(time), *(_cyclic(time, one, len(seasons) > 1) for one in seasons)]
        cycles = " and every ".join(one.cycle for one in seasons)
        why = f"{case.y.name} repeats a pattern every {cycles} along {time.name}, which is told apart from its trend"
        scaled = Choice(for_amounts(1), f"the season of {case.y.name} grows with its level.")
        grows = seasons[0].scales and case.choice.family is FOR_NUMBERS
        return case.fit("additive", f"Trend and season of {case.y.name}", why, scaled if grows else None, x=terms)
    return _by_month(case, min(clocks, key=lambda c: c.distinct)) if clocks else None


def _by_month(case: Invited, year: Seen) -> LikelyFit | None:
    months = [c for c in studied(case.others) if is_month(c) and c.distinct == 12]
    month = min(months, key=lambda c: c.labelled, default=None)
    if month is None or not repeats_by_month(year, month, case.y):
        return None
    season = month.name if month.labelled else {"column": month.name, "kind": "smooth", "period": 12, "k": 13}
    why = f"{case.y.name} repeats a pattern every year along {month.name}, which is told apart from its trend"
    return case.fit("additive", f"Trend and season of {case.y.name}", why, x=[case.term(year), season])


def _cyclic(time: Seen, season: Season, several: bool) -> dict[str, Any]:
    name = f"season ({season.cycle})" if several else "season"
    return {
        "column": time.name,
        "kind": "smooth",
        "period": season.period,
        "k": min(season.places, 12) + 1,
        "name": name,
    }


def lasso(case: Invited) -> LikelyFit:
    links = case.y.distinct if case.choice.family.categorical else 1
    folds: dict[str, Any] = {"cv": {}} if len(case.others) * case.rows * links**2 <= _CV_CELLS else {}
    why = f"{case.why}, and a lasso shows which of {len(case.others):,} columns help to predict it"
    x = [c.name for c in case.others]
    return case.fit("path", f"Which columns predict {case.y.name}", why, x=x, **folds)


def additive(case: Invited) -> LikelyFit | None:
    """The most telling columns that the rows can bear, in the table's order."""
    if len(case.others) < (1 if case.x is None else 2):
        return None
    links = max(case.y.distinct - 1, 1) if case.choice.family.categorical else 1
    room, chosen = case.rows / _ROWS_A_DF / links, list[Seen]()
    for column in sorted(studied(case.others), key=lambda c: -c.explains(case.y))[: 2 * _MOST_TERMS]:
        df = column.distinct - 1 if column.labelled else 3 if column.distinct >= 10 else 1
        if not chosen or (df <= room and len(chosen) < _MOST_TERMS and _adds_to(column, chosen)):
            chosen, room = [*chosen, column], room - df
    if chosen == [case.x]:
        return None
    terms, y = [c for c in case.others if c in chosen], case.y.name
    why = f"{case.why}, and " + (f"{terms[0].name} groups it" if len(terms) == 1 else "several columns bear on it")
    title = f"{y} by {terms[0].name}" if len(terms) == 1 else f"{y} by {len(terms)} columns together"
    return case.fit("additive", title, why, x=[case.term(c) for c in terms])


def _adds_to(column: Seen, chosen: Sequence[Seen]) -> bool:
    nested = any(column.labelled and one.labelled and (one.fixes(column) or column.fixes(one)) for one in chosen)
    return not nested and all(abs(column.ranks @ one.ranks) < 0.9 for one in chosen)
