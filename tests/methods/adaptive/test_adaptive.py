"""What `mars`, `cart` and `mart` share."""

import numpy as np
import plotly.graph_objects as go
import pytest
from support import close, codes

REQUESTS = {"mars": {}, "cart": {"size": 8}, "mart": {"size": 15}}
X, GROUP = "<img src=x>", "%{y}"
each_method = pytest.mark.parametrize("method", REQUESTS)


def sample(n=90):
    rng = np.random.default_rng(6)
    x, day, group = rng.integers(0, 12, n), rng.integers(0, 30, n), rng.integers(0, 3, n)
    y = rng.normal(np.abs(x - 5) * (1 + (group == 1)) + day / 4, 0.3)
    dates, levels = (np.datetime64("2024-01-01") + day).astype(str), np.array(["<i>a</i>", "<i>b</i>", "c"])[group]
    return {X: x, "day": dates, GROUP: levels, "y": y, "w": rng.uniform(1, 3, n)}


def fitted(api, method, **more):
    return api.fit(method, sample(), x=[X, "day", GROUP], y="y", weights="w", **REQUESTS[method], **more)


@each_method
def test_partial_dependence_is_the_mean_prediction_with_one_column_set(api, method):
    data, curves = sample(), fitted(api, method)["partial_dependence"]
    assert {curve["column"]: curve["type"] for curve in curves} == {X: "number", "day": "date", GROUP: "category"}
    for curve in curves:
        at = {name: np.tile(values, len(curve["x"])) for name, values in data.items()}
        fit = fitted(api, method, at=at | {curve["column"]: np.repeat(curve["x"], 90)}, partial_dependence=[])
        links = np.reshape(fit["predictions"]["link"], (-1, 90))
        close(curve["link"], np.average(links, axis=1, weights=data["w"]), 1e-10)
        assert fit["partial_dependence"] == []


@each_method
def test_an_unseen_level_gets_null_and_labels_stay_text(api, method):
    fit = fitted(api, method, at={X: [3, 3], "day": ["2024-01-09"] * 2, GROUP: ["c", "new"]}, figures=True)
    assert [mean is None for mean in fit["predictions"]["mean"]] == [False, True] and codes(fit) == ["unseen-level"]
    figures = fit["figures"]
    assert ("tree" in figures) == (method == "cart") and f"partial-dependence:{GROUP}" in figures
    for figure in figures.values():
        assert go.Figure(figure).data and not any(text in str(figure) for text in (X, "<i>", f"'{GROUP}"))


def test_knots_and_thresholds_of_dates_are_dates(api):
    days = np.arange(60)
    data = {"day": (np.datetime64("2024-01-01") + days).astype(str), "bend": abs(days - 31), "step": 1 * (days > 31)}
    terms = api.fit("mars", data, x=["day"], y="bend")["terms"]
    assert {term["factors"][0]["knot"] for term in terms} == {"2024-02-01"}
    assert api.fit("cart", data, x=["day"], y="step")["nodes"][0]["split"]["threshold"] == "2024-02-01"


@pytest.mark.parametrize(
    ("method", "more", "status", "words"),
    [
        ("mars", {"x": [{"column": X, "kind": "natural"}]}, 422, "finds its own basis"),
        ("mars", {"cv": {}}, 422, "pruned by GCV"),
        ("mars", {"partial_dependence": ["ww"]}, 422, "Did you mean 'w'"),
        ("mars", {"x": ["w", {"column": "w", "kind": "category"}]}, 422, "Two predictors"),
        ("cart", {"family": "binomial", "offset": "w"}, 422, "cannot take an 'offset'"),
        ("cart", {"size": 2, "select": "cv-min"}, 422, "only one"),
        ("cart", {"min_leaf_rows": 46}, 422, "Lower 'min_leaf_rows'"),
        ("mart", {"cv": {"folds": 90}, "max_size": 10_000, "noise": "plain"}, 413, "Lower 'max_size'"),
    ],
)
def test_refusals_name_the_cause(api, method, more, status, words):
    assert words in api.refusal(f"fits/{method}", status, data=sample(), y="y", **more)
