"""The right side of a formula, multiplied out by R's rules."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from pydantic import TypeAdapter, ValidationError

from batten import limits
from batten.complaints import complaint
from batten.data.table import Table
from batten.design.formula.arguments import column, constant, matched, require_known
from batten.design.formula.calls import TERM_CALLS, Fields, random_terms
from batten.design.formula.syntax import Phrase
from batten.design.terms.specs import TermSpec

_SPEC: TypeAdapter[TermSpec] = TypeAdapter(TermSpec)
_NO_INTERCEPT = (
    "Every model has an intercept, so it cannot be removed. Leave this out. If a category is among the terms, the "
    "fitted values are the same; a line through the origin cannot be fitted."
)


class Operand(NamedTuple):
    """A column or a call. `raw` marks plain powers, whose products mean the same here as in R."""

    spec: TermSpec
    node: Phrase
    raw: bool = False


# Each product of variables, by the set of their keys.
Products = dict[frozenset[Hashable], tuple[Operand, ...]]


@dataclass
class TermAlgebra:
    """`others` are the columns that a dot stands for. `fields` gathers what is no term: the offset and strata."""

    table: Table | None
    others: Sequence[str]
    fields: Fields = field(default_factory=dict)
    _steps: int = 0

    def terms(self, node: Phrase, top: bool = True) -> Products:
        """`top` says that the node is added to the model as it stands."""
        if node.joins("+", "-") or node.kind in ("minus", "number"):
            return self._sum(node, top)
        if node.joins("*", "/", ":"):
            return self._product(node)
        if node.joins("^", "**"):
            return self._power(node)
        if node.kind == "group" and node.parts[0].joins("|", "||"):
            return _each(self._checked(own, node) for own in random_terms(node.parts[0], self.table))
        if node.kind == "group":
            return self.terms(node.parts[0], top)
        if node.joins("|", "||"):
            raise node.signs[0].fault("A random effect needs parentheses, as in (1 | g).")
        if node.kind == "call":
            return self._call(node, top)
        self._spend(len(self.others) * node.is_dot, node)
        return _each(Operand(name, node) for name in (self.others if node.is_dot else [column(node, self.table)]))

    def _spend(self, steps: int, node: Phrase) -> None:
        self._steps += steps
        if self._steps > limits.FORMULA_STEPS:
            raise node.fault("It multiplies out to too many terms. Cross fewer columns.")

    def _sum(self, node: Phrase, top: bool) -> Products:
        found: Products = {}
        signs = [True, *(sign.text == "+" for sign in node.signs)]
        for adds, given in zip(signs, node.parts if node.kind == "chain" else [node], strict=True):
            if given.kind == "minus" and not adds:
                raise given.fault("Two minus signs follow each other.")
            part, adds = (given.parts[0], False) if given.kind == "minus" else (given, adds)
            if part.kind == "number":
                _require_intercept(part, adds, top)
            elif adds:
                found |= {key: own for key, own in self.terms(part, top).items() if key not in found}
            else:
                for key in self.terms(part, False):
                    found.pop(key, None)
            self._spend(len(found) * (not top), part)
        return found

    def _crossed(self, first: Products, second: Products, node: Phrase) -> Products:
        self._spend(5 * len(first) * len(second), node)
        found: Products = {}
        for key, own in first.items():
            for other, more in second.items():
                found.setdefault(key | other, own + tuple(one for one in more if _key(one) not in key))
                if len(key | other) > limits.INTERACTION:
                    raise node.fault(f"An interaction can have at most {limits.INTERACTION} members.")
        return found

    def _product(self, node: Phrase) -> Products:
        found = self.terms(node.parts[0], False)
        for sign, part in zip(node.signs, node.parts[1:], strict=True):
            own = self.terms(part, False)
            if sign.text == "/":
                whole = {_key(one): one for members in found.values() for one in members}
                found = found | self._crossed({frozenset(whole): tuple(whole.values())}, own, node)
            else:
                found = (found | own if sign.text == "*" else {}) | self._crossed(found, own, node)
        return found

    def _power(self, node: Phrase) -> Products:
        found = base = self.terms(node.parts[0], False)
        if len(node.parts) > 2 or not isinstance(power := constant(node.parts[1]), int) or power < 1:
            raise node.parts[-1].fault("After ^ comes one whole number, as in (a + b + c)^2.")
        if len(base) == 1 and self.table is not None:
            raise node.fault("^ crosses terms, so in R this is the term itself. For its powers, write poly(x, 2).")
        for _ in range(min(power, limits.INTERACTION + 1) - 1):
            found = self._crossed(found, base, node)
        return found

    def _call(self, node: Phrase, top: bool) -> Products:
        require_known(node)
        if node.text in TERM_CALLS:
            return _each([self._checked(TERM_CALLS[node.text](node, self.table), node)])
        if node.text not in ("offset", "strata"):
            raise node.fault(f"{node.text}() is a response, so it belongs before the ~.")
        if not top:
            raise node.fault(f"{node.text}() can only be added to the model, with +.")
        if node.text == "strata":
            names = [column(one, self.table) for one in matched(node, ["..."])[1]]
            self.fields["strata"] = list(dict.fromkeys([*self.fields.get("strata", ()), *names]))
        else:
            self._offset(node)
        return {}

    def _offset(self, node: Phrase) -> None:
        if "offset" in self.fields:
            raise node.fault("A model has only one offset. Add their sum to the data as a column.")
        inner = matched(node, ["object"])[0]["object"]
        if inner.kind == "call" and inner.text == "log":
            inner, self.fields["log_offset"] = matched(inner, ["x"])[0]["x"], True
        self.fields["offset"] = column(inner, self.table)

    def _checked(self, given: Fields, node: Phrase) -> Operand:
        raw = given.pop("raw", False)
        try:
            return Operand(_SPEC.validate_python(given), node, raw)
        except ValidationError as error:
            raise node.fault(complaint(error.errors()[0], given)) from None


def _require_intercept(number: Phrase, adds: bool, top: bool) -> None:
    if constant(number) not in (0, 1):
        raise number.fault("A number is no term. If it is a column's name, put it in backticks.")
    if (constant(number) == 1) != adds:
        raise number.fault(_NO_INTERCEPT)
    if not top:
        raise number.fault("The intercept can only be added to the model, with +.")


def _key(one: Operand) -> Hashable:
    return one.spec if isinstance(one.spec, str) else (one.spec.model_dump_json(),)


def _each(variables: Iterable[Operand]) -> Products:
    return {frozenset([_key(one)]): (one,) for one in variables}


def without(key: frozenset[Hashable], one: Operand) -> frozenset[Hashable]:
    return key - {_key(one)}
