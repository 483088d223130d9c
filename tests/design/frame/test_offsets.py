"""The logarithm of a tiny exposure is an offset like any other."""

import numpy as np
import pytest
from support import close

_random = np.random.default_rng(0)
X = _random.uniform(size=200)
Y = _random.poisson(np.exp(1 + X))
METHODS = ["smoothing-spline", "regression-spline", "additive", "path", "subset", "mars", "cart", "mart"]


def links(api, method, y, offset, rows=slice(None)):
    data, at = {"x": X[rows], "y": y[rows], "o": offset[rows]}, {"x": [0.2, 0.8], "o": [offset[1]] * 2}
    body = {"x": "x" if "spline" in method else ["x"], "y": "y", "family": "poisson", "offset": "o", "noise": "plain"}
    return api.fit(method, data, at=at, **body)["predictions"]["link"]


@pytest.mark.parametrize("method", METHODS)
def test_a_shift_of_every_offset_changes_no_prediction(api, method):
    close(links(api, method, Y, np.full(200, -691.0)), links(api, method, Y, np.zeros(200)), 1e-6)


@pytest.mark.parametrize("method", ["smoothing-spline", "additive", "subset", "mars"])
def test_rows_with_no_exposure_say_nothing(api, method):
    exposed = np.arange(200) % 2 == 1
    y, offset = Y * exposed, np.where(exposed, 0, -691.0)
    close(links(api, method, y, offset), links(api, method, y, offset, exposed), 1e-4)


@pytest.mark.parametrize("offset", [5000, -5000])
def test_an_exposure_without_its_logarithm_is_refused(api, offset):
    data = {"x": X, "y": Y, "o": X * offset}
    assert "logarithm" in api.refusal("fits/additive", data=data, x=["x"], y="y", family="poisson", offset="o")


def test_rows_that_cannot_be_events_leave_a_logistic_smooth_alone(api):
    x, possible = np.repeat(X, 2), np.arange(400) % 2 == 1
    data = {"x": x, "y": np.repeat(np.sin(7 * X) + Y / 3 > 1.5, 2) * possible * 1, "o": np.where(possible, 0, -691.0)}
    body = {"x": [{"kind": "smooth", "column": "x"}], "y": "y", "family": "binomial", "offset": "o", "noise": "plain"}
    got, want = (
        api.fit("additive", {name: own[rows] for name, own in data.items()}, **body)["curve"]["mean"]
        for rows in (slice(None), possible)
    )
    close([got[0], got[-1]], [want[0], want[-1]], 1e-5)
