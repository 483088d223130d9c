"""Four numbers that a kernel holds in one vector register. Numba vectorises loops, but would move these one by one.

They have +, - and * by a number. With Numba turned off they are NumPy's arrays.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable

from batten.arrays import Floats

_VECTOR, _LANE = ir.VectorType(ir.DoubleType(), 4), ir.IntType(32)


class _FourType(types.Type):  # type: ignore[misc]
    pass


_FOUR = _FourType("Four")
register_model(_FourType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def four_of(a: float, b: float, c: float, d: float) -> Floats:
    return np.array([a, b, c, d])


def four_at(array: Floats, place: Any) -> Floats:
    """Of a flat, contiguous array. In a kernel the place is not checked."""
    return array[place:][:4].copy()


def put_four(array: Floats, place: Any, values: Floats) -> None:
    array[place:][:4] = values


def _lanes(builder: Any, values: Any) -> Any:
    filled = _VECTOR(ir.Undefined)
    for k, one in enumerate(values):
        filled = builder.insert_element(filled, one, _LANE(k))
    return filled


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    place = context.cast(builder, arguments[1], signature.args[1], types.intp)
    return builder.bitcast(builder.gep(data, [place]), _VECTOR.as_pointer())


def _put(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    builder.store(arguments[2], _address(context, builder, signature, arguments), align=8)
    return context.get_dummy_value()


def _arithmetic(function: Callable[..., Any], instruction: str, second: Any) -> None:
    def write(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        other = arguments[1] if second is _FOUR else _lanes(builder, [arguments[1]] * 4)
        return getattr(builder, instruction)(arguments[0], other, flags=["contract"])

    type_callable(function)(lambda _: lambda a, b: _FOUR if (a, b) == (_FOUR, second) else None)
    lower_builtin(function, _FOUR, second)(write)


_FLAT = types.float64[::1]
type_callable(four_of)(lambda _: lambda a, b, c, d: _FOUR if {a, b, c, d} == {types.float64} else None)
type_callable(four_at)(lambda _: lambda array, place: _FOUR if array == _FLAT else None)
type_callable(put_four)(lambda _: lambda array, place, values: types.void if array == _FLAT else None)
lower_builtin(four_of, *[types.float64] * 4)(lambda _, builder, __, values: _lanes(builder, values))
lower_builtin(four_at, _FLAT, types.Integer)(lambda *given: given[1].load(_address(*given), align=8))
lower_builtin(put_four, _FLAT, types.Integer, _FOUR)(_put)
_arithmetic(operator.add, "fadd", _FOUR)
_arithmetic(operator.sub, "fsub", _FOUR)
_arithmetic(operator.mul, "fmul", types.float64)
