"""The term that each call stands for."""

from collections.abc import Callable
from typing import Any

from batten.data.blocks import BlockTable
from batten.data.table import Table
from batten.design.formula.arguments import column, constant, matched
from batten.design.formula.syntax import Phrase, written_name

Fields = dict[str, Any]
_MGCV_KNOTS, _MGCV_AXIS_KNOTS = 10, 5


def _constants(found: dict[str, Phrase]) -> Fields:
    return {name: value for name, node in found.items() if (value := constant(node)) is not None}


def _flag(found: dict[str, Phrase], name: str) -> bool:
    if (node := found.pop(name, None)) and constant(node) not in (True, False):
        raise node.fault(f"'{name}' is TRUE or FALSE.")
    return bool(node and constant(node))


def _transform(call: Phrase, table: Table | None) -> Fields:
    found, _ = matched(call, ["x"], ["name"])
    return {"kind": call.text, "column": column(found.pop("x"), table)} | _constants(found)


def _factor(call: Phrase, table: Table | None) -> Fields:
    found, _ = matched(call, ["x"], ["baseline", "name"])
    return {"kind": "category", "column": column(found.pop("x"), table)} | _constants(found)


def _poly(call: Phrase, table: Table | None) -> Fields:
    found, rest = matched(call, ["x", "..."], ["degree", "raw", "name"])
    if len(rest) == 1 and not rest[0].is_column and "degree" not in found:
        found["degree"] = rest.pop()
    names, raw = [column(one, table) for one in (found.pop("x"), *rest)], _flag(found, "raw")
    own: Fields = {"kind": "taylor", "columns": names} if rest else {"kind": "polynomial", "column": names[0]}
    return own | {"degree": 1, "raw": raw} | _constants(found)


def _knotted(call: Phrase, found: dict[str, Phrase], table: Table | None) -> Fields:
    if _flag(found, "intercept"):
        raise call.fault("The model has an intercept already. Leave 'intercept' out, and lower 'df' by 1.")
    own = {"column": column(found.pop("x"), table)} | _constants(found)
    return own | ({"knots": [own["knots"]]} if not isinstance(own.get("knots", []), list) else {})


def _ns(call: Phrase, table: Table | None) -> Fields:
    found, _ = matched(call, ["x", "df", "knots", "intercept", "Boundary.knots"], ["preset", "name"])
    own = {name.replace("Boundary.knots", "boundary"): value for name, value in _knotted(call, found, table).items()}
    return {"kind": "natural"} | own | ({} if own.keys() & {"df", "knots", "preset"} else {"df": 1})


def _bs(call: Phrase, table: Table | None) -> Fields:
    found, _ = matched(call, ["x", "df", "knots", "degree", "intercept"], ["kind", "continuity", "period", "name"])
    if "kind" in found and constant(found["kind"]) not in ("bspline", "truncated-power", "piecewise"):
        raise found["kind"].fault('The kind of bs() is "bspline", "truncated-power" or "piecewise".')
    own = _knotted(call, found, table)
    if "period" in own:
        return {"kind": "periodic"} | own
    return {"kind": "bspline"} | own | ({} if own.keys() & {"df", "knots"} else {"knots": []})


def _basis(found: dict[str, Phrase], *known: str) -> str:
    if (node := found.pop("bs", None)) is None:
        return known[0]
    if (given := constant(node)) not in known and given != [known[0]] * 2:
        choices = " or ".join(f'"{name}"' for name in known)
        raise node.fault(f"Here 'bs' can only be {choices}. Leave it out for a penalised cubic spline.")
    return given if isinstance(given, str) else known[0]


def _by(node: Phrase, table: Table | None) -> str:
    if node.kind == "call" and node.text == "factor":
        return column(matched(node, ["x"])[0]["x"], table)
    if (name := column(node, table)) and table is not None and name not in table.labels:
        raise node.fault(
            f"A smooth cannot be multiplied by a number. For one at each level, write by=factor({written_name(name)}); "
            "for a surface, use te()."
        )
    return name


def _random(call: Phrase, found: dict[str, Phrase], nodes: list[Phrase], table: Table | None) -> Fields:
    names = [column(one, table) for one in nodes]
    groups = names[:1] if table is None or len(names) == 1 else [name for name in names if name in table.labels]
    if len(names) > 2 or len(groups) != 1 or found.keys() - {"name"}:
        raise call.fault("Write a random intercept as (1 | g), and a random slope as (0 + x | g).")
    slope = {"slope": names[1 - names.index(groups[0])]} if len(names) == 2 else {}
    return {"kind": "random", "column": groups[0]} | slope | _constants(found)


def _fixed(call: Phrase, own: Fields, df: Callable[[], int]) -> Fields:
    if "df" in own:
        raise call.fault("'fx' and 'df' both fix the smoothness. Give only one of them.")
    try:
        return own | {"df": df()}
    except (TypeError, ValueError, OverflowError):
        return own


def _s(call: Phrase, table: Table | None, k: int | None = None) -> Fields:
    found, nodes = matched(call, ["..."], ["k", "by", "bs", "fx", "df", "monotone", "period", "name"])
    if (basis := _basis(found, "cr", "cc", "re")) == "re":
        return _random(call, found, nodes, table)
    if len(nodes) > 1:
        raise nodes[1].fault("s() takes one column. For a surface, write te(x, z); and name the rest, as in k=10.")
    own: Fields = {"kind": "smooth", "column": column(nodes[0], table)}
    own |= {} if k is None else {"k": k}
    own |= {"by": _by(found.pop("by"), table)} if "by" in found else {}
    fixed = _flag(found, "fx")
    own |= _constants(found)
    if basis == "cc" and "period" not in own:
        own["period"] = _range(nodes[0], table)
    knots = own.get("k", _MGCV_KNOTS)
    return _fixed(call, own | {"k": knots}, lambda: knots - 1 - ("period" in own)) if fixed else own


def _range(node: Phrase, table: Table | None) -> float:
    """mgcv joins the two ends of the data."""
    if table is None:
        return 1.0
    if isinstance(table, BlockTable):
        raise node.fault("For an imported table, give the length of the cycle, as in period=12.")
    slot = table.slots.get(node.text)
    if slot is None or not (span := float(table.extent.high[slot] - table.extent.low[slot])) > 0:
        raise node.fault("A curve that repeats needs numbers or dates that vary.")
    return span


def _surface(call: Phrase, found: dict[str, Phrase], columns: list[str], centred: list[bool]) -> Fields:
    """Centring one axis takes away the main effect of the other."""
    _basis(found, "cr")
    fixed, mains = _flag(found, "fx"), [name for name, lost in zip(columns, centred[::-1], strict=True) if not lost]
    own = {"kind": "tensor", "columns": columns, "main_effects": mains} | _constants(found)
    k = own.get("k", _MGCV_AXIS_KNOTS)
    sizes: list[Any] = k if isinstance(k, list) and len(k) == 2 else [k, k]

    def size() -> int:
        return (int(sizes[0]) - centred[0]) * (int(sizes[1]) - centred[1]) - (not any(centred))

    return _fixed(call, own, size) if fixed else own


def _te(call: Phrase, table: Table | None) -> Fields:
    found, nodes = matched(call, ["..."], ["k", "bs", "fx", "df", "name"])
    if len(nodes) != 2:
        raise call.fault("te() takes two columns. For one, write s(x).")
    return _surface(call, found, [column(one, table) for one in nodes], [False, False])


def _ti(call: Phrase, table: Table | None) -> Fields:
    if sum(not key.text for key in call.signs) == 1:
        return _s(call, table, _MGCV_AXIS_KNOTS)
    found, nodes = matched(call, ["..."], ["k", "bs", "fx", "mc", "df", "name"])
    if len(nodes) != 2:
        raise call.fault("ti() takes one column or two.")
    centred = constant(node) if (node := found.pop("mc", None)) else [True, True]
    if node and not (isinstance(centred, list) and len(centred) == 2 and all(one in (0, 1) for one in centred)):
        raise node.fault("'mc' says of each column whether it is centred, as in c(TRUE, FALSE).")
    return _surface(call, found, [column(one, table) for one in nodes], centred)


def random_terms(bar: Phrase, table: Table | None) -> list[Fields]:
    """lme4's (1 | g), (0 + x | g) and (x || g)."""
    if len(bar.parts) > 2 or not bar.parts[1].is_column:
        raise bar.fault("One column belongs after the bar. For nested groups, add a column that tells them all apart.")
    left, group = bar.parts[0], {"kind": "random", "column": column(bar.parts[1], table)}
    parts, signs = (left.parts, ["+", *(one.text for one in left.signs)]) if left.joins("+", "-") else ([left], ["+"])
    intercept, slopes = True, []
    for sign, part in zip(signs, parts, strict=True):
        if part.kind in ("number", "minus") and constant(part) in (-1, 0, 1):
            intercept = (constant(part) == 1) == (sign == "+")
        elif sign == "-" or (column(part, table) and table is not None and part.text in table.labels):
            raise part.fault("Only 0, 1 and columns of numbers can stand before the bar, joined by +.")
        else:
            slopes.append(group | {"slope": part.text})
    if len(terms := [group] * intercept + slopes) > 1 and bar.signs[0].text == "|":
        raise bar.signs[0].fault(
            "In R one bar also fits a correlation between a level's effects, and Batten cannot. For independent ones, "
            "write two bars, as in (x || g)."
        )
    if not terms:
        raise left.fault("This leaves no random effect. For an intercept, write (1 | g).")
    return terms


TERM_CALLS: dict[str, Callable[[Phrase, Table | None], Fields]]
TERM_CALLS = {"s": _s, "te": _te, "ti": _ti, "ns": _ns, "bs": _bs, "poly": _poly, "factor": _factor}
TERM_CALLS |= dict.fromkeys(("log", "sqrt", "exp"), _transform)
