"""The fit that a statistician would try first on a table that nobody has described."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from batten import limits
from batten.data.describe import Column
from batten.data.table import Table
from batten.errors import DataError, listed, quoted
from batten.families import FAMILIES
from batten.server.service.suggestion import names
from batten.server.service.suggestion.cox import suggest_cox
from batten.server.service.suggestion.curves import smoothing
from batten.server.service.suggestion.glance import Seen, studied
from batten.server.service.suggestion.invited import Invited
from batten.server.service.suggestion.models import lasso
from batten.server.service.suggestion.ranking import ranked
from batten.server.service.suggestion.reading import LikelyFit, Suggestion, SuggestionQuery
from batten.server.service.suggestion.responses import likely_responses, restates
from batten.server.service.suggestion.roles import Roles

_ALTERNATIVES = 3


@np.errstate(all="ignore")
def suggest(dataset_id: str, columns: list[Column], table: Table, asked: SuggestionQuery) -> Suggestion:
    if asked.y is not None:
        table.type_of(asked.y)
        if asked.y in table.labels and (count := len(table.labels[asked.y].levels)) > limits.CLASSES:
            cause = f"{quoted(asked.y)} has {count:,} labels, and a response may have up to {limits.CLASSES}."
            raise DataError(table.remarks.get(asked.y, cause))
    roles = Roles(columns, table)
    fits = _likely_fits(roles, asked)
    found = list(islice({(one.method, str(one.request)): one for one in fits}.values(), 1 + _ALTERNATIVES))
    if not found:
        kind = asked.family and ("two values, such as yes and no," if FAMILIES[asked.family].binary else "numbers")
        kind = kind or "numbers or labels"
        fixed = [c["name"] for c in columns if c.get("distinct") == 1]
        cause = f" Every row has the same {listed(fixed)}." if fixed and table.rows > 1 else ""
        raise DataError(f"A fit needs a column of {kind} to explain, and another column to explain it by.{cause}")
    first, *others = (one.model_copy(update={"request": {"data": dataset_id} | one.request}) for one in found)
    return Suggestion(**dict(first), alternatives=others, identifiers=[c.name for c in roles.identifiers])


def _likely_fits(roles: Roles, asked: SuggestionQuery) -> Iterator[LikelyFit]:
    """Those of the likeliest response, with the next one's first fit as the third or last."""
    timed, sure = suggest_cox(roles, asked) if asked.wants_times or asked.allows_times else ([], False)
    if sure:
        yield from timed
        return
    invitations = _invitations(roles, asked)
    if (first := next(invitations, None)) is None:
        return
    if asked.method is not None:
        yield (None if asked.method == "path" else smoothing(first)) or lasso(first)
        return
    own = list(ranked(first))
    own[1:1] = timed
    yield from own[:_ALTERNATIVES]
    yield from (next(ranked(one)) for one in islice(invitations, _ALTERNATIVES + 1 - len(own[:_ALTERNATIVES])))
    yield from own[_ALTERNATIVES:]


def _invitations(roles: Roles, asked: SuggestionQuery) -> Iterator[Invited]:
    if asked.y is not None:
        tried = next((one for one in roles.trials if one.events.name == asked.y), None)
        invited = [Invited(roles, roles.all[asked.y], f"{asked.y} is the response", tried)]
        yield from (one for one in invited if one.others)
        return
    binary = asked.family and FAMILIES[asked.family].binary
    usable = (
        roles.usable if roles.responses(roles.usable) else [c for c in roles.varied if not names.row_number(c.name)]
    )
    candidates = [
        c
        for c in roles.responses(usable)
        if binary in (None, c.distinct == 2) and (binary is not False or not c.labelled)
    ]
    seen = {*studied(usable), *candidates}
    near = [c for c in usable if c in seen]
    likely = likely_responses(candidates, near, roles.panel) if candidates else []
    # The cases that a table of frequencies counts have an outcome, if one is named so.
    likely.sort(key=lambda c: not (roles.frequency and c.distinct == 2 and names.outcome(c.name)))
    named = any(names.response(c.name) for c in likely)
    counted = [one for one in roles.trials if binary is not False and (not named or names.response(one.events.name))]
    taken: list[Seen] = []
    # Beside a response that is plain to see, only another that is named as one is worth offering.
    rest = [y for y in likely if names.response(y.name) or names.outcome(y.name) or not (counted or named)]
    for y, tried in [*((one.events, one) for one in counted[:1]), *((y, None) for y in rest)]:
        if not any(y is one or restates(one, y) for one in taken):
            invitation = Invited(roles, y, _why_response(y, roles), tried)
            if invitation.others and not (taken and y in (roles.panel or ())):
                yield invitation
                taken += [y, *invitation.spent]


def _why_response(y: Seen, roles: Roles) -> str:
    if names.response(y.name) or names.outcome(y.name):
        return f"{y.name} is named like a response"
    if y.labelled or y.distinct == 2:
        return f"{y.name} looks like an outcome with {y.distinct} values"
    return f"{y.name} looks like the thing measured"
