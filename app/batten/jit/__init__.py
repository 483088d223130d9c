"""How kernels are compiled.

Numba's cache does not notice an edit to a helper in another file, so a kernel and its helpers share a file.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import register_jitable

from batten.arrays import Floats
from batten.jit.cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])


def _cached(function: Function, flags: set[str]) -> Function:
    compiled = numba.njit(nogil=True, error_model="numpy", fastmath=flags, no_cfunc_wrapper=True)(function)
    if numba.config.DISABLE_JIT:
        return function
    # This is all that `cache=True` does, but with Numba's own class.
    compiled._cache = KernelCache(function)
    compile_alone = compiled.compile

    def compile_in_turn(signature: Any) -> Any:
        with global_compiler_lock, compiled._cache.turn():
            return compile_alone(signature)

    compiled.compile = compile_in_turn
    return cast(Function, compiled)


def kernel(function: Function) -> Function:
    """Serial, cached and free of the GIL. Only fused multiply-add may change the arithmetic as written."""
    return _cached(function, {"contract"})


def summing_kernel(function: Function) -> Function:
    """A kernel whose sums may be reordered, which lets them use vector instructions."""
    return _cached(function, {"contract", "reassoc"})


def inlined(function: Function) -> Function:
    """A helper that must dissolve into its caller's loop for that loop to be vectorised.

    Only kernels get it compiled: an entry for Python would take longer to compile than the helper.
    """
    options = {"forceinline": True, "error_model": "numpy", "fastmath": {"contract"}, "no_cfunc_wrapper": True}
    return cast(Function, register_jitable(**options)(function))


def kernel_array(values: Floats) -> Floats:
    """A kernel is compiled again for each layout, and for an array that is read-only."""
    return values if values.flags.c_contiguous and values.flags.writeable else np.array(values, order="C")
