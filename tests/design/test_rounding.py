"""A column that varies only by rounding is constant, and one that varies by little is not."""

import numpy as np
import pytest
from support import close, codes

_random = np.random.default_rng(0)
A, SHARES = _random.normal(size=60), _random.dirichlet(np.ones(7), 60)
DATA = {"a": A, "total": 1e9 * SHARES.sum(axis=1) / 3, "y": 2 * A + _random.normal(size=60)}


@pytest.mark.parametrize("method", ["additive", "path", "lars", "subset", "mars", "cart", "mart"])
def test_it_is_left_out(api, method):
    assert np.ptp(DATA["total"]) > 0
    at = {"a": [-1, 1], "total": [DATA["total"].min(), DATA["total"].max()]}
    fit, without = (api.fit(method, DATA, x=x, y="y", at=at) for x in (["a", "total"], ["a"]))
    assert "constant-column" in codes(fit) and "extrapolation" not in codes(fit)
    close(fit["predictions"]["mean"], without["predictions"]["mean"], 1e-9)


@pytest.mark.parametrize(("method", "words"), [("smoothing-spline", "have 1"), ("regression-spline", "same value")])
def test_no_curve_follows_it(api, method, words):
    assert words in api.refusal(f"fits/{method}", data=DATA, x="total", y="y")


@pytest.mark.parametrize(("start", "step"), [(1e9, 0.001), (1.7e9, 0.001), (4e15, 1)])
def test_a_small_step_far_from_zero_is_real(api, start, step):
    x, y = start + step * (np.arange(60) % 2), np.arange(60) % 2 + DATA["y"] / 100
    fit = api.fit("additive", {"x": x, "y": y}, x=["x"], y="y", at={"x": x[:2]})
    close(fit["predictions"]["mean"], [y[::2].mean(), y[1::2].mean()], 1e-9)
