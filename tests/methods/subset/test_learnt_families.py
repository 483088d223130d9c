"""Expected values are R's: `glm.nb`, `glm` with `gamma.shape`, and mgcv's `tw` by ML, each fitted to each subset."""

import polars as pl
import pytest
from support import DATA

QUINE = pl.read_csv(DATA / "quine.csv").with_columns(Plus=pl.col("Days") + 1).to_dict(as_series=False)
X = ["Eth", "Age"]


@pytest.mark.parametrize(
    ("family", "y", "aic", "parameters"),
    [
        ("negative-binomial", "Days", [1122.266963, 1112.633805, 1107.801203], {"theta": 1.249142793}),
        ("gamma", "Plus", [1127.322901, 1116.657920, 1110.979318], {}),
        ("tweedie", "Days", [1135.172314, 1123.049421, 1116.731992], {"power": 1.485178}),
    ],
)
def test_each_subset_is_scored_at_its_own_most_likely_parameters(api, family, y, aic, parameters):
    fit = api.fit("subset", QUINE, y=y, x=X, family=family, select="aic", noise="plain")
    assert [one["aic"] for one in fit["sizes"]] == pytest.approx(aic, abs=1e-3)
    assert fit.get("parameters", {}) == pytest.approx(parameters, rel=2e-4)


def test_a_family_with_a_scale_has_f_tests(api):
    first, second = api.fit("subset", QUINE, y="Plus", x=X, family="gamma", noise="plain")["steps"]
    assert (first["z"], second["f"], second["p_value"]) == pytest.approx((-3.403062, 3.6579, 0.014067), rel=1e-4)


def test_mars_learns_theta_by_maximum_likelihood(api):
    fit = api.fit("mars", QUINE, y="Days", x=["Eth"], family="negative-binomial", noise="plain")
    assert fit["parameters"]["theta"] == pytest.approx(1.157165436, rel=1e-4)
