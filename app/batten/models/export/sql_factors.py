"""Factors as SQL expressions, each NULL if its column is.

PostgreSQL stops a whole query at one overflow or underflow. So a factor that could cause one is NULL once it is 1e40
times its size in the fit, and 0 once it is as much smaller.
"""

from collections.abc import Sequence
from math import log

from batten.arrays import Floats
from batten.design.terms.expression import ColumnFunction, Hinge, Key, Lookup, Piecewise, Power, Transformed
from batten.errors import BattenError, quoted
from batten.models.export.arithmetic import Arithmetic, horner

_ROOM = 1e40
# Lists are nested in groups of this many: SQLite bounds both the depth of an expression and that of its brackets.
FAN = 32


def number(value: float) -> str:
    """With an exponent, or DuckDB would read a decimal."""
    text = repr(float(value))
    return text if "e" in text else f"{text.removesuffix('.0')}e0"


WRITE = Arithmetic(number, "POWER({}, {})")


def refuse_nul(text: str) -> str:
    if "\0" in text:
        raise BattenError(f"SQL cannot hold the NUL character in {quoted(text)}. Remove it, or choose another format.")
    return text


def literal(key: Key, sqlite: bool) -> str:
    if not isinstance(key, str):
        return number(key)
    text = refuse_nul(key).replace("'", "''")
    # An E string means the same whatever PostgreSQL's standard_conforming_strings says.
    return f"'{text}'" if sqlite or "\\" not in text else "E'" + text.replace("\\", "\\\\") + "'"


def expression(factor: ColumnFunction, x: str, alone: bool, sqlite: bool) -> str:
    """A line or hinge that is `alone` in its product is safe as it is."""
    if isinstance(factor, Lookup):
        cases = (f"WHEN {literal(key, sqlite)} THEN {number(value)}" for key, value in factor.values.items())
        return f"CASE {x} {' '.join(cases)}{' ELSE 0' * factor.optional} END"
    if isinstance(factor, Piecewise):
        return _curve(factor, x)
    if isinstance(factor, Transformed):
        return WRITE.shifted(_function(factor, x), factor.centre)
    if isinstance(factor, Hinge):
        distance = WRITE.shifted(x, factor.knot) if factor.above else f"({number(factor.knot)} - {x})"
        if alone:
            return f"CASE WHEN {distance} < 0 THEN 0 ELSE {distance} END"
        return _bounded(distance, distance, factor.reach, 1)
    return _power(factor, x, alone)


def _bounded(size: str, value: str, usual: float, power: int) -> str:
    room = _ROOM ** (1 / power)
    return f"CASE WHEN {size} < {usual / room:.0e} THEN 0 WHEN {size} < {usual * room:.0e} THEN {value} END"


def _power(factor: Power, x: str, alone: bool) -> str:
    base = WRITE.scaled(x, factor.centre, factor.scale)
    if alone and factor.power == 1:
        return base
    return _bounded(f"ABS({base})", WRITE.power(x, factor), factor.reach / factor.scale, factor.power)


def _function(factor: Transformed, x: str) -> str:
    if factor.kind == "exp":
        low, high = number(round(max(factor.high - log(_ROOM), -700))), number(round(factor.high + log(_ROOM)))
        return f"CASE WHEN {x} < {low} THEN 0 WHEN {x} < {high} THEN EXP({x}) END"
    return f"CASE WHEN {x} > 0 THEN LN({x}) END" if factor.kind == "log" else f"CASE WHEN {x} >= 0 THEN SQRT({x}) END"


def _curve(curve: Piecewise, x: str) -> str:
    if curve.period is not None:
        x, period = WRITE.shifted(x, curve.start), number(curve.period)
        x = f"({x} - {period} * FLOOR({x} / {period}))"
    last = len(curve.pieces) - 1
    pieces = [_piece(piece, x, outer=place in (0, last)) for place, piece in enumerate(curve.pieces)]
    return _choice(x, [number(value) for value in curve.breaks], pieces)


def _piece(piece: Floats, x: str, outer: bool) -> str:
    origin, scale, *coefficients = piece.tolist()
    while len(coefficients) > 1 and coefficients[0] == 0:
        del coefficients[0]
    # About an origin of 0, t could be small enough for its powers to underflow. Passing through 1 rounds that away.
    t = WRITE.scaled(x, origin, scale) if origin else f"({WRITE.scaled(x, -scale, scale)} - 1)"
    value, room = horner([number(one) for one in coefficients], t), _ROOM ** (1 / max(len(coefficients) - 1, 1))
    # This is also what makes a constant piece NULL with x: the last piece is chosen for NULL.
    return f"CASE WHEN ABS({t}) < {room:.0e} THEN {value} END" if outer else value


def _choice(x: str, breaks: Sequence[str], pieces: Sequence[str]) -> str:
    if len(pieces) == 1:
        return pieces[0]
    if len(pieces) > FAN:
        runs = [_choice(x, breaks[i : i + FAN - 1], pieces[i : i + FAN]) for i in range(0, len(pieces), FAN)]
        return _choice(x, breaks[FAN - 1 :: FAN], runs)
    cases = "".join(f"\n        WHEN {x} < {end} THEN {piece}" for end, piece in zip(breaks, pieces[:-1], strict=True))
    return f"CASE{cases}\n        ELSE {pieces[-1]} END"
