"""The request of a comparison, and its reply as columns."""

from collections.abc import Mapping, Sequence
from typing import Any

from batten.errors import BattenError, Notice, quoted
from batten.estimators.asking import not_fitted
from batten.estimators.fields import as_json, as_sent
from batten.estimators.fitted import FittedModel
from batten.estimators.replies import Columns, of_rows
from batten.estimators.summary import formula_of
from batten.methods.compare.request import SHARED
from batten.methods.compare.result import Contestant, Ranking
from batten.results.groups import grouped_warnings
from batten.server.service.local import ANSWERS

Candidate = str | FittedModel | Mapping[str, Any]
_Fields = dict[str, Any]
_COMMON = *SHARED, "where"
_DEFAULTS = {"noise": "auto", "where": [], "log_offset": False}


def _of_fit(fit: FittedModel) -> _Fields:
    asker = fit._asker
    if asker.by is not None:
        raise BattenError(f"A fit for each group cannot be compared. Make {quoted(asker.by)} a term instead.")
    own = asker.request.spelt_out(asker.fields, asker.given.table, asker.request.reserved_columns)
    request = {name: value for name, value in own.items() if name not in ANSWERS and name != "horizons"}
    request["family"] = asker.request.family.name
    return {"name": f"{asker.method}: {formula_of(asker)}", "method": asker.method, "request": request}


def _entry(one: Candidate) -> _Fields:
    if isinstance(one, FittedModel):
        return _of_fit(one)
    if isinstance(one, str):
        return {"name": one, "method": "additive", "request": {"formula": one}}
    if not isinstance(one, Mapping):
        raise BattenError(f"Each of 'fits' is a formula, a fit or a dict, and one is a {type(one).__name__}.")
    request = one.get("request")
    return as_json(one) | ({"request": as_sent(request)} if isinstance(request, Mapping) else {})  # type: ignore[no-any-return]


def _lifted(requests: list[_Fields], fields: _Fields) -> _Fields:
    """Takes from fits that were made already what a comparison shares. Formulas get any family that they agree on."""
    families = {one["family"] for one in requests}
    lifted: _Fields = {"family": families.pop()} if len(families) == 1 else {}
    for name in _COMMON if requests else ():
        values = [one.pop(name, _DEFAULTS.get(name)) for one in requests]
        # Only some families have these.
        values = [one for one in values if one is not None] if name in ("event", "levels") else values
        if name not in fields and any(one != values[0] for one in values):
            raise BattenError(f"The fits differ in '{name}', which a comparison shares. Give compare one for all.")
        lifted |= {name: values[0]} if values and values[0] != _DEFAULTS.get(name) else {}
    return lifted


def compared(fits: Sequence[Candidate] | Mapping[str, Candidate], fields: _Fields) -> _Fields:
    if isinstance(fits, str) or not isinstance(fits, Sequence | Mapping) or not fits:
        raise BattenError("'fits' is a list or a dict of one or more formulas or fits.")
    if "figures" in fields:
        raise BattenError("Here a comparison gives a frame, and no 'figures'. Leave that out.")
    given = list(fits.values() if isinstance(fits, Mapping) else fits)
    entries = list(map(_entry, given))
    names = [one.get("name") for one in entries]
    made = [(k, entry) for k, entry in enumerate(entries) if isinstance(given[k], FittedModel)]
    for k, entry in made:
        entry["name"] += f" ({k + 1})" if names.count(names[k]) > 1 else ""
    for entry, name in zip(entries, fits if isinstance(fits, Mapping) else (), strict=False):
        entry["name"] = str(name)
    return _lifted([entry["request"] for _, entry in made], fields) | fields | {"fits": entries}


def _row(one: Contestant, ranking: Ranking) -> _Fields:
    row = {"name": one.name, "method": one.method, "family": str(one.family)}
    if (score := one.score) is None:
        return row | {"error": one.error and one.error.detail}
    own: _Fields = {"rank": score.rank, "held_out": score.held_out.mean, "se": score.held_out.se}
    own |= {"difference": score.difference.mean, "difference_se": score.difference.se, "df": score.df}
    own |= {name: getattr(score.classes, name) for name in ("auc", "brier", "accuracy") if score.classes}
    own |= {"concordance": score.concordance.mean} if score.concordance else {}
    return own | row | {"measure": ranking.measure, "null": ranking.null.mean, "seconds": score.seconds}


def ranked(ranking: Ranking) -> Columns:
    fits = sorted(ranking.fits, key=lambda one: one.score.rank if one.score else len(ranking.fits) + 1)
    return of_rows((_row(one, ranking) for one in fits), ["rank", "name"])


def ranking_warnings(ranking: Ranking) -> list[Notice]:
    told = {one.message for one in ranking.warnings}
    each = [
        (one.name, [own for own in one.score.warnings if own.message not in told]) for one in ranking.fits if one.score
    ]
    failed = [not_fitted(f"No fit for {quoted(one.name)}: {one.error.detail}") for one in ranking.fits if one.error]
    return [*ranking.warnings, *grouped_warnings(each), *failed]
