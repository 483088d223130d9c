"""The arguments of a call, matched as R matches them, and read as columns or as constants."""

from collections.abc import Sequence
from typing import Any

from batten.data.table import Table
from batten.design.formula.syntax import Phrase
from batten.errors import UnknownColumnError, hint, listed, quoted

CALLS = "s", "te", "ti", "ns", "bs", "poly", "log", "sqrt", "exp", "factor", "offset", "strata", "Surv", "cbind"
_CONSTANTS = {"TRUE": True, "T": True, "FALSE": False, "F": False, "NULL": None}
_NEW_COLUMN = "Nothing in a formula is evaluated, so add the result to the data as a column."
_INSTEAD = {
    "I": f"For powers, write poly(x, 2); for a product, x:z. {_NEW_COLUMN}",
    "as.factor": "Write factor(x).",
    "C": "For a category, write factor(x).",
    "relevel": 'To choose the baseline, write factor(x, baseline="a").',
    "rcs": 'For a restricted cubic spline, write ns(x, preset="rcs-4").',
    "cluster": "For robust errors, give the column as the 'subject' of 'noise'.",
    "frailty": "For a random effect, write (1 | g).",
} | dict.fromkeys(("pspline", "lo"), "For a smooth, write s(x).")


def require_known(call: Phrase) -> None:
    if call.text not in CALLS:
        raise call._replace(end=call.start + len(call.text)).fault(
            f"There is no function {quoted(call.text)}. Those that exist are {', '.join(CALLS)}. "
            + _INSTEAD.get(call.text, _NEW_COLUMN)
        )


def column(node: Phrase, table: Table | None) -> str:
    if node.kind == "call":
        require_known(node)
    if node.kind == "string":
        raise node.fault(f"A column's name takes backticks or nothing, and no quotes: `{node.text[:80]}`.")
    if not node.is_column:
        raise node.fault(f"Only the name of a column can stand here. {_NEW_COLUMN}")
    if table is not None and node.text not in table.types:
        raise node.fault(f"No column {quoted(node.text)}. {hint(node.text, table.types)}", UnknownColumnError)
    return node.text


def constant(node: Phrase) -> Any:
    if node.kind == "number":
        number = float(node.text.removesuffix("L"))
        return int(number) if number.is_integer() and abs(number) < 2**53 else number
    if node.kind == "minus" and node.parts[0].kind == "number":
        return -constant(node.parts[0])
    if node.kind == "string":
        return node.text
    if node.kind == "name" and node.text in _CONSTANTS:
        return _CONSTANTS[node.text]
    if node.kind == "call" and node.text == "c":
        return [constant(part) for part in node.parts]
    raise node.fault('Only a constant can stand here, such as 4, "a", TRUE or c(1, 2). Nothing is evaluated.')


def matched(call: Phrase, ordered: Sequence[str], named: Sequence[str] = ()) -> tuple[dict[str, Phrase], list[Phrase]]:
    """Those with names, and then the others in order. Only if `ordered` ends in "..." may any be left over."""
    known, found, rest = [name for name in (*ordered, *named) if name != "..."], {}, []
    for key, part in zip(call.signs, call.parts, strict=True):
        if not key.text:
            rest.append(part)
        elif key.text not in known:
            takes = f"It takes {listed(known, 12)}." if known else "It takes only columns."
            raise key.fault(f"Here {call.text}() has no argument {quoted(key.text)}. {takes}")
        elif key.text in found:
            raise key.fault(f"{quoted(key.text)} is given twice.")
        else:
            found[key.text] = part
    for name in ordered:
        if name != "..." and name not in found and rest:
            found[name] = rest.pop(0)
    if rest and "..." not in ordered:
        raise rest[0].fault(f"{call.text}() has too many arguments. In order, it takes {listed(ordered)}.")
    if not (rest if ordered[0] == "..." else ordered[0] in found):
        raise call.fault(f"{call.text}() needs a column.")
    return found, rest
