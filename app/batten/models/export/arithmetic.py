"""The expressions that read alike in every format."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from batten.design.terms.expression import Power


@dataclass(frozen=True)
class Arithmetic:
    """Operands and results can be multiplied without further brackets."""

    number: Callable[[float], str] = lambda value: repr(float(value))
    pow: str = "pow({}, {})"

    def shifted(self, x: str, centre: float) -> str:
        return f"({x} {'-' if centre > 0 else '+'} {self.number(abs(centre))})" if centre else x

    def scaled(self, x: str, centre: float, scale: float) -> str:
        return self.shifted(x, centre) if scale == 1 else f"({self.shifted(x, centre)} / {self.number(scale)})"

    def power(self, x: str, factor: Power) -> str:
        base = self.scaled(x, factor.centre, factor.scale)
        return base if factor.power == 1 else self.pow.format(base, factor.power)

    def product(self, coefficient: float, factors: Sequence[str]) -> str:
        return " * ".join(factors if coefficient == 1 else [self.number(coefficient), *factors])


def horner(coefficients: Sequence[str], t: str) -> str:
    """From the highest power down."""
    total = coefficients[0]
    for coefficient in coefficients[1:]:
        total = f"({total} * {t} + {coefficient})"
    return total
