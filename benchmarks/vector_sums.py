"""Whether the vectors of `jit/fours.py` pay: whole fits with the kernels that use them, and with plain loops."""

import time

import numba
import numpy as np
import workloads
from threadpoolctl import threadpool_limits

from batten.data.table import assemble
from batten.methods import BY_NAME
from batten.server.service.fits import run_fit
from batten.solvers.glm import compact

compiled = numba.njit(nogil=True, error_model="numpy", fastmath={"contract"})


@compiled
def add_products(place, t, places, ts, w, span, own, table):
    for i in range(len(w)):
        a, value = np.uint64(2 * (place[i] - span[0])), w[i]
        for j in range(8):
            own[a + np.uint64(j)] += value
            value *= t[i]
    for other in range(len(ts)):
        for i in range(len(w)):
            a, value = np.uint64(places[other, i] * (span[1] - span[0]) + 4 * (place[i] - span[0])), w[i]
            for j in range(4):
                each = value
                for k in range(4):
                    table[a + np.uint64(4 * j + k)] += each
                    each *= t[i]
                value *= ts[other, i]


def main():
    method, variants = BY_NAME["additive"], {"vector": compact.add_products, "plain": add_products}
    for name, family, values in (
        ("Four smooths, logistic", "binomial", workloads.four(100_000, True)),
        ("Thirty smooths", "gaussian", workloads.smooths(20_000, 30)),
    ):
        names = [f"x{j}" for j in range(values.shape[1] - 1)]
        columns = {name: ("number", own) for name, own in zip([*names, "y"], values.T.copy(), strict=True)}
        table, terms = assemble(columns, len(values)), [{"kind": "smooth", "column": x, "k": 10} for x in names]
        request = method.request.model_validate({"data": "", "x": terms, "y": "y", "family": family})
        seconds, df = {variant: [] for variant in variants}, {}
        for _ in range(15):
            for variant, compact.add_products in variants.items():
                began = time.perf_counter()
                df[variant] = run_fit(method, request, table).df
                seconds[variant].append(time.perf_counter() - began)
        assert abs(df["plain"] - df["vector"]) < 1e-6
        ratio = np.median(seconds["plain"]) / np.median(seconds["vector"])
        print(f"{name}: with its cross-products in plain Numba it takes {ratio:.2f} times as long")


if __name__ == "__main__":
    with threadpool_limits(1, "blas"):
        main()
