"""The text of a formula as a tree, each of whose nodes knows its place."""

import json
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from batten import limits
from batten.errors import BattenError, FormulaError, quoted

_NAME = r"(?:[^\W\d]|\.(?!\d))[\w.]*"
_TOKEN = re.compile(
    rf"""(?P<space>\s+)|(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?L?)|(?P<name>{_NAME})
    |(?P<ticked>`(?:[^`\\]|\\.)*`)|(?P<string>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')
    |(?P<sign>\|\||[=!<>]=|::|\*\*|[-+*/:^~|(),=<>])""",
    re.VERBOSE | re.DOTALL,
)
# From the loosest to the tightest, as in R.
_LEVELS = ("~",), ("|", "||"), ("==", "!=", "<", ">", "<=", ">="), ("+", "-"), ("*", "/"), (":",), ("^", "**")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_RESERVED = ".", "TRUE", "FALSE", "NULL", "NA", "NaN", "Inf", "if", "else", "for", "in", "while", "function", "next"
_PACKAGES = "splines", "survival", "mgcv", "stats", "base"


class Phrase(NamedTuple):
    """A `chain` has `signs`, one between each two `parts`. A `call` has the name of each argument there, or ""."""

    kind: Literal["name", "ticked", "number", "string", "sign", "end", "call", "chain", "minus", "group"]
    text: str
    start: int
    end: int
    parts: tuple["Phrase", ...] = ()
    signs: tuple["Phrase", ...] = ()

    @property
    def is_dot(self) -> bool:
        return self.kind == "name" and self.text == "."

    @property
    def is_column(self) -> bool:
        return self.kind in ("name", "ticked") and not self.is_dot

    def joins(self, *signs: str) -> bool:
        return self.kind == "chain" and self.signs[0].text in signs

    def fault(self, detail: str, kind: type[BattenError] = FormulaError) -> BattenError:
        where = "at its end" if self.kind == "end" else f"at character {self.start + 1:,}"
        error = kind(f"In the formula, {where}: {detail}")
        error.place = self.start, self.end
        return error


def written_name(name: str) -> str:
    if re.fullmatch(_NAME, name) and name not in _RESERVED and not name.startswith("_"):
        return name
    return f"`{_escaped(name, '`')}`"


def written_value(value: object) -> str:
    if isinstance(value, list | tuple):
        return f"c({', '.join(map(written_value, value))})"
    if isinstance(value, str):
        return '"' + _escaped(value, '"') + '"'
    return json.dumps(value).upper() if isinstance(value, bool) else repr(value).removesuffix(".0")


def _escaped(text: str, quote: str) -> str:
    codes = {"\\": "\\\\", quote: f"\\{quote}"} | {real: f"\\{letter}" for letter, real in _ESCAPES.items()}
    return text.translate(str.maketrans(codes))


def _tokens(text: str) -> Iterator[Phrase]:
    place = 0
    while place < len(text):
        if not (found := _TOKEN.match(text, place)):
            raise _stray(text, place)
        kind, own, place = found.lastgroup, found[0], found.end()
        if kind in ("ticked", "string"):
            own = re.sub(r"\\(.)", lambda one: _ESCAPES.get(one[1], one[1]), own[1:-1], flags=re.DOTALL)
        if kind != "space":
            yield Phrase(kind, own, found.start(), place)  # type: ignore[arg-type]
    yield Phrase("end", "", place, place)


def _stray(text: str, place: int) -> BattenError:
    if (sign := text[place]) in "`'\"":
        return Phrase("sign", sign, place, len(text)).fault(f"This {sign} is never closed.")
    advice = "For a nested term, write a/b." if sign == "%" else "Put a column's name in backticks, like `cost ($)`."
    return Phrase("sign", sign, place, place + 1).fault(f"{quoted(sign)} has no meaning here. {advice}")


class _Parser:
    def __init__(self, text: str) -> None:
        self._left, self._depth = list(_tokens(text))[::-1], 0

    def _next_is(self, *signs: str, ahead: int = 1) -> bool:
        return len(self._left) >= ahead and self._left[-ahead].kind == "sign" and self._left[-ahead].text in signs

    def whole(self) -> Phrase:
        if self._next_is("~"):
            raise self._left[-1].fault("The response belongs before the ~, as in y ~ x.")
        tree = self._chain()
        if self._left[-1].kind != "end":
            raise self._unexpected()
        return tree

    def _unexpected(self) -> BattenError:
        if (token := self._left[-1]).kind == "sign":
            return token.fault(f"{quoted(token.text)} is out of place.")
        return token.fault(
            f"A sign such as + must come before {quoted(token.text)}. If it is part of a column's name, put the whole "
            "name in backticks."
        )

    def _chain(self, level: int = 0) -> Phrase:
        if level == len(_LEVELS):
            return self._atom()
        parts, signs = [self._chain(level + 1)], []
        while self._next_is(*_LEVELS[level]):
            signs.append(self._left.pop())
            parts.append(self._chain(level + 1))
        return Phrase("chain", "", parts[0].start, parts[-1].end, tuple(parts), tuple(signs)) if signs else parts[0]

    def _atom(self) -> Phrase:
        token, self._depth = self._left.pop(), self._depth + 1
        if self._depth > limits.FORMULA_DEPTH:
            raise token.fault(f"It is nested more than {limits.FORMULA_DEPTH} deep. Write it more plainly.")
        node, self._depth = self._starting(token), self._depth - 1
        return node

    def _starting(self, token: Phrase) -> Phrase:
        if token.kind == "name" and token.text in _PACKAGES and self._next_is("::"):
            self._left.pop()
            return self._atom()
        if token.kind == "name" and self._next_is("("):
            return self._call(token, self._left.pop())
        if token.kind not in ("sign", "end"):
            return token
        if token.text == "(":
            inner = self._chain(1)
            return Phrase("group", "", token.start, self._closing(token), (inner,))
        if token.text in ("-", "+"):
            inner = self._atom()
            return inner if token.text == "+" else Phrase("minus", "", token.start, inner.end, (inner,))
        raise token.fault(
            f"Something is missing{f' before {quoted(token.text)}' * bool(token.text)}, such as a column."
        )

    def _call(self, name: Phrase, opening: Phrase) -> Phrase:
        parts, keys = list[Phrase](), list[Phrase]()
        while self._next_is(",") if parts else not self._next_is(")"):
            if parts:
                self._left.pop()
            named = self._left[-1].is_column and self._next_is("=", ahead=2)
            keys.append(self._left.pop() if named else self._left[-1]._replace(text=""))
            if named:
                self._left.pop()
            parts.append(self._chain(1))
        return Phrase("call", name.text, name.start, self._closing(opening), tuple(parts), tuple(keys))

    def _closing(self, opening: Phrase) -> int:
        if self._left[-1].kind == "end" or self._next_is("~"):
            raise opening.fault("This ( is never closed.")
        if not self._next_is(")"):
            raise self._unexpected()
        return self._left.pop().end


def sides(text: str) -> tuple[Phrase, Phrase]:
    """The response and the terms."""
    if len(text) > limits.FORMULA_LENGTH:
        raise Phrase("sign", "", limits.FORMULA_LENGTH, len(text)).fault(
            f"It is longer than {limits.FORMULA_LENGTH:,} characters. Write . for all the other columns, or give 'x'."
        )
    if not (tree := _Parser(text).whole()).joins("~"):
        raise tree.fault("It needs a response, a ~ and then the terms, as in y ~ x.")
    if len(tree.signs) > 1:
        raise tree.signs[1].fault("A formula has only one ~.")
    return tree.parts[0], tree.parts[1]
