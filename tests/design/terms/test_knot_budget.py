"""Few rows give a sane curve and band."""

import numpy as np
import pytest
from support import codes
from support.term_answers import term

X, Z, U = (term("smooth", name) for name in "xzu")
MODELS = [[X], [X | {"by": "g"}], [X | {"period": 2}], [{"kind": "tensor", "columns": ["x", "z"]}], [X, Z, U]]


@pytest.mark.parametrize("family", ["gaussian", "poisson", "binomial"])
@pytest.mark.parametrize("x", MODELS)
def test_ten_rows_leave_some_for_the_noise(api, x, family):
    random = np.random.default_rng(1)
    data = dict(zip("xzu", random.uniform(size=(3, 10)), strict=True)) | {"g": list("ab") * 5, "n": [100] * 10}
    mean = 10 + 30 * data["x"] ** 2
    data["y"] = mean + random.normal(0, 0.01, 10) if family == "gaussian" else random.poisson(mean)
    more = {"trials": "n"} if family == "binomial" else {}
    fit = api.fit("additive", data, x=x, y="y", family=family, noise="plain", **more)
    assert "basis-reduced" in codes(fit) and "basis-too-small" not in codes(fit)
    assert fit["df"] <= 8 and np.subtract(fit["curve"]["upper"], fit["curve"]["lower"]).max() < 100


def test_thirty_rows_bear_the_default_and_a_given_df_keeps_its_knots(api):
    x = np.arange(30.0)
    data = {"x": x, "y": np.sin(x) + x}
    assert len(api.fit("additive", data, x=[X], y="y")["terms"][0]["knots"]) == 20
    assert len(api.fit("additive", data, x=[X | {"k": 30, "df": 25}], y="y")["terms"][0]["knots"]) == 30
