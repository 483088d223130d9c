"""Each variant is checked against the property that defines it."""

import itertools

import numpy as np
import pytest
from support import close, codes
from support.paths import design, simulate, slopes


def lars(api, data, **more):
    return api.fit("lars", data, y="y", weights="w", offset="o", **more)


def walk(data, result):
    """λ, b and the covariances with the residual, at each corner."""
    names, x, w, sd = design(data)
    beta = slopes(result, names)
    residual = data["y"] - data["o"] - np.array(result["intercepts"])[:, None] - beta @ x.T
    return np.array(result["lambdas"]), beta * sd, (residual * w) @ (x - w @ x) / sd


def tangled(seed):
    """Ties, a repeated column and a sum of two others."""
    x = np.array(list(itertools.product([-1.0, 1.0], repeat=4)))
    x = np.c_[x, -x[:, 0], x[:, 1] + x[:, 2], x[:, 0] + x[:, 1] * x[:, 3]]
    y = x @ np.random.default_rng(seed).integers(-1, 2, 7) + x[:, 2] * x[:, 3]
    return {f"x{j}": x[:, j] for j in range(7)} | {"y": y, "w": np.ones(16), "o": np.zeros(16)}


CASES = [simulate("gaussian", 40, 25), simulate("gaussian", 20, 60), *map(tangled, range(8))]


@pytest.mark.parametrize("data", CASES)
@pytest.mark.parametrize("variant", ["lar", "lasso", "stagewise"])
def test_only_the_most_correlated_columns_move(api, variant, data):
    result = lars(api, data, variant=variant, select="aic")
    lam, b, c = walk(data, result)
    tiny = 1e-8 * lam[0]
    assert lam[-1] == 0 and (np.diff(lam) < 0).all() and not b[0].any() and "not-converged" not in codes(result)
    close(np.abs(c).max(axis=1), lam, 1e-8)
    change = np.diff(b, axis=0)
    moved = np.abs(change) > tiny
    assert (np.abs(np.abs(c[:-1]) - lam[:-1, None])[moved] < tiny).all()
    assert (np.abs(np.abs(c[1:]) - lam[1:, None])[moved] < tiny).all()
    if variant == "lasso":
        assert (np.abs(c - lam[:, None] * np.sign(b))[np.abs(b) > tiny] < tiny).all()
    if variant == "stagewise":
        assert ((change * c[:-1])[moved] > 0).all()
    if variant == "lar":
        assert {step["action"] for step in result["steps"]} == {"add"}
    names = design(data)[0]
    close(list(result["correlations"].values()), c.T[[names.index(name) for name in result["correlations"]]], 1e-8)


def test_steps_replay_the_active_set(api):
    data = CASES[1]
    result, active = lars(api, data), set()
    assert "drop" in [step["action"] for step in result["steps"]]
    lam, b, _ = walk(data, result)
    for corner, middle in zip(lam, (b[1:] + b[:-1]) / 2, strict=False):
        active ^= {step["column"] for step in result["steps"] if step["lambda"] == corner}
        assert active == {f"x{j}" for j in np.flatnonzero(middle)}


def test_its_lasso_is_that_of_path(api):
    for rule in {"lambda_": 0.02}, {"bound": 1.0}, {"df": 6}:
        want = api.fit("path", CASES[0], y="y", weights="w", offset="o", **rule)["chosen"]
        close(*(list(one["coefficients"].values()) for one in (lars(api, CASES[0], **rule)["chosen"], want)), 1e-6)


def test_fixed_steps_are_those_of_the_plain_algorithm_and_near_the_limit(api):
    data = simulate("gaussian", 80, 5)
    names, x, w, sd = design(data)
    z, b = (x - w @ x) / sd, np.zeros(5)
    while np.abs(c := (w * (data["y"] - data["o"] - z @ b)) @ z).max() > 0.05:
        b[np.argmax(np.abs(c))] += 0.002 * np.sign(c[np.argmax(np.abs(c))])
    stepped, limit = (lars(api, data, variant="stagewise", lambda_=0.05, **more) for more in ({"step": 0.002}, {}))
    close([stepped["chosen"]["coefficients"][name] for name in names] * sd, b, 1e-9)
    close([limit["chosen"]["coefficients"][name] for name in names] * sd, b, 0.02)


def test_what_it_cannot_do(api):
    data = simulate("poisson", 50, 3)
    assert "fits/path" in api.refusal("fits/lars", data=data, y="y", family="poisson")
    assert "stagewise" in api.refusal("fits/lars", data=data, y="y", step=0.1)
    assert "too long" in api.refusal("fits/lars", data=data, y="y", variant="stagewise", step=1e3)
    assert "not-converged" in codes(api.fit("lars", data, y="y", variant="stagewise", step=1e-9))
