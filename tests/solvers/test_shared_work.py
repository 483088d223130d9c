"""Work that the terms or the turns of an additive model share, against doing it for each."""

import numpy as np
import pytest
from support import close, codes

from batten.design.terms.smooths import Smooth
from batten.inference.noise import smoothness
from batten.methods.additive import fitting
from batten.solvers.glm import penalised
from batten.solvers.glm.columns import Dense
from batten.solvers.glm.compact import join
from batten.solvers.glm.deviance_sums import Expansion


def test_cross_products_of_compact_columns_are_those_of_their_matrices():
    rng = np.random.default_rng(0)
    x, w = rng.uniform(size=(5, 300)), rng.normal(size=300)
    splines = [Smooth.on(np.linspace(0, 1, k)).compact(one) for k, one in zip((2, 5, 7, 9), x, strict=False)]
    whole = join([Dense(np.ones((1, 300))), *splines[:3], Dense(x[4:])])
    mixed = whole.mixed(rng.normal(size=(4, whole.shape[0])))
    parts = whole, mixed, whole.take(slice(3, 8)), whole.take(slice(-1, None)), splines[3], Dense(x)
    for one in parts:
        close(one.cross(w), one.matrix() * w @ one.matrix().T, 1e-11)
        for other in parts:
            close(one.between(other, w), one.matrix() * w @ other.matrix().T, 1e-11)


@pytest.mark.parametrize("has_scale", [True, False])
def test_eliminating_the_other_terms_leaves_the_allowance_for_smoothness(has_scale, monkeypatch):
    rng = np.random.default_rng(1)
    x, y = rng.normal(size=(14, 200)) + rng.normal(size=200), rng.normal(size=200)
    point, each = Expansion(np.zeros(14), y @ y, x @ y, x @ x.T), np.zeros((4, 14))
    # The first two overlap, as a tensor's do, and the third is all but straight.
    each[0, 2:6], each[1, 4:8], each[2, 8:11], each[3, 11:] = [1, 9, 80, 700], 300, 1e11, 50
    plain = smoothness.rougher_terms(point, each[3], each[:3], 200, has_scale)
    monkeypatch.setattr(smoothness, "_MANY_OTHERS", 0)
    fast = smoothness.rougher_terms(point, each[3], each[:3], 200, has_scale)
    close(fast[0], plain[0], 1e-7)
    assert fast[1] == pytest.approx(plain[1], rel=1e-7) and fast[1] > 1


@pytest.mark.parametrize("family", ["gamma", "negative-binomial"])
def test_a_turn_that_starts_from_the_last_gives_the_same_model(api, family, monkeypatch):
    rng = np.random.default_rng(2)
    a, b = rng.uniform(size=2000), rng.integers(5, size=2000)
    y = rng.gamma(2, np.exp(np.sin(5 * a) + b / 5))
    data = {"a": a, "b": b, "y": y if family == "gamma" else rng.poisson(y)}
    body = {"x": [{"kind": "smooth", "column": name, "k": 8} for name in "ab"], "y": "y", "family": family}
    monkeypatch.setattr(penalised.PenalisedProblem, "many_rows", 0)
    fast = api.fit("additive", data, **body)
    monkeypatch.setattr(fitting, "_fit_again", lambda _, __, *rest: fitting.fit_additive(*rest))
    plain = api.fit("additive", data, **body)
    for part in "mean", "se":
        close(fast["curve"][part], plain["curve"][part], 1e-5)
    assert codes(fast) == codes(plain) and "basis-reduced" in codes(fast)
    assert len(fast["iterations"]["change"]) < len(plain["iterations"]["change"])
