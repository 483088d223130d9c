"""Whether the hand-written vector instruction in `solvers/glm/columns.py` pays: whole fits with it, and without."""

import time
from types import FunctionType

import numba
import numpy as np
import workloads
from threadpoolctl import threadpool_limits

from batten import jit
from batten.data.table import assemble
from batten.methods import BY_NAME
from batten.server.service.fits import run_fit
from batten.solvers.glm import columns

KERNELS = "_moments", "_cross", "_against"


def plain_kernels():
    """The same kernels, compiled with scalar additions."""
    names = vars(columns) | {"_add_powers": jit.inlined(columns.add_powers_plainly)}
    compiled = numba.njit(nogil=True, error_model="numpy", fastmath={"contract"})
    return [compiled(FunctionType(getattr(columns, name).py_func.__code__, names)) for name in KERNELS]


def main():
    method, terms = BY_NAME["additive"], [{"kind": "smooth", "column": name, "k": 20} for name in "abcd"]
    variants = {"vector": [getattr(columns, name) for name in KERNELS], "plain": plain_kernels()}
    for family in "gaussian", "binomial":
        values = workloads.four(100_000, family == "binomial").T.copy()
        table = assemble({name: ("number", own) for name, own in zip("abcdy", values, strict=True)}, 100_000)
        request = method.request.model_validate({"data": "", "x": terms, "y": "y", "family": family})
        seconds = {name: [] for name in variants}
        for _ in range(15):
            for name, kernels in variants.items():
                vars(columns).update(zip(KERNELS, kernels, strict=True))
                began = time.perf_counter()
                run_fit(method, request, table)
                seconds[name].append(time.perf_counter() - began)
        ratio = np.median(seconds["plain"]) / np.median(seconds["vector"])
        print(f"{family}: plain Numba takes {ratio:.2f} times as long")


if __name__ == "__main__":
    with threadpool_limits(1, "blas"):
        main()
