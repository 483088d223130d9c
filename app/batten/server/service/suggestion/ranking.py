"""The order of a response's fits."""

from collections.abc import Iterator

from batten.server.service.suggestion.curves import by_subject, grouped, smoothing, stiffer
from batten.server.service.suggestion.glance import chance
from batten.server.service.suggestion.invited import Invited
from batten.server.service.suggestion.models import additive, lasso, seasonal
from batten.server.service.suggestion.reading import LikelyFit

_PATH_FROM = 8


def ranked(case: Invited) -> Iterator[LikelyFit]:
    """Time comes before other columns, many columns before one, and one curve before a model of several."""
    wide = len(case.others) >= _PATH_FROM
    together, season, (each, apart) = lasso(case) if wide else additive(case), seasonal(case), grouped(case)
    single = [None if season else stiffer(case), smoothing(case)]
    curves = [each, *single] if apart else [*single, each]
    curved = case.time is not None or not (wide or _labels_lead(case))
    fits = [season, *curves, together] if curved else [season, together, *curves]
    return filter(None, [*fits, by_subject(case), additive(case) if wide else None])


def _labels_lead(case: Invited) -> bool:
    """Whether groups tell far more than a curve would, or x has too few values for one."""
    if case.x is None or case.x.distinct < 5 or case.roles.frequency or case.roles.is_coded(case.x):
        return len(case.others) > 1
    best = max((c.explains(case.y) for c in case.others if c.labelled or c.distinct == 2), default=0)
    return case.x.explains(case.y) < chance(case.rows) / 2 < best / 2
