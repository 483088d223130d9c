"""The formulas of the fits in a comparison, which share one response."""

from collections.abc import Collection
from typing import Any

from batten import limits
from batten.data.table import Table
from batten.design.formula.reading import columns_with_roles, read_formula
from batten.errors import BattenError
from batten.methods import BY_NAME

_Fields = dict[str, Any]


def _formula_of(entry: Any, common: Any) -> Any:
    """The comparison's own serves the fits that have no terms."""
    if not isinstance(entry, dict) or not isinstance(own := entry.get("request", {}), dict):
        return None
    return own.get("formula") or (None if "x" in own else common)


def with_formulas_read(body: _Fields, table: Table | None, taken: Collection[str], shared: Collection[str]) -> _Fields:
    """What the formulas say of the `shared` fields moves up to the comparison."""
    if not isinstance(fits := body.get("fits"), list) or len(fits) > limits.CANDIDATES:
        return body
    texts = {i: text for i, one in enumerate(fits) if isinstance(text := _formula_of(one, body.get("formula")), str)}
    if not texts:
        if body.get("formula") is not None:
            raise BattenError("Each of the 'fits' has its own 'x', so none would use 'formula'. Give 'y' in its place.")
        return body
    fits, said, taken = list(fits), list[_Fields](), {*taken, *columns_with_roles(body)}
    for i, text in texts.items():
        try:
            own = _read(fits[i], text, body.get("where", []), table, taken)
        except BattenError as error:
            error.args = (detail := f"In 'fits[{i}]': {error.detail}",)
            error.detail = detail
            raise
        said.append({name: own.pop(name) for name in shared if name in own})
        # An event that Surv only assumes gives way to one that is named.
        if body.get("event") is not None and "event" not in read_formula(text, None):
            said[-1].pop("event", None)
        fits[i] = fits[i] | {"request": own}
    family = {"family": own["family"]} if "family" in read_formula(text, None) else {}
    return (
        family | {name: body[name] for name in body if name != "formula"} | _agreed(said, body, table) | {"fits": fits}
    )


def _read(entry: _Fields, text: str, where: Any, table: Table | None, taken: Collection[str]) -> _Fields:
    """An unknown method is refused later."""
    method, own = BY_NAME.get(str(entry.get("method")), BY_NAME["additive"]), entry.get("request", {})
    read = method.request.spelt_out({"where": where} | own | {"formula": text}, table, taken)
    return {name: value for name, value in read.items() if name != "where" or name in own}


def _agreed(said: list[_Fields], body: _Fields, table: Table | None) -> _Fields:
    """Whether two events agree is known only with the table."""
    whole = {name: value for own in said for name, value in own.items()}
    for name, value in whole.items():
        given = [own.get(name, body.get(name)) for own in said] + [body.get(name) or value]
        if any(value not in (one, [one]) for one in given) and (name != "event" or table is not None):
            raise BattenError(f"All the fits share one '{name}', but their formulas and fields differ in it.")
    return whole
