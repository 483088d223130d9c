import numpy as np
import pytest
from scipy import special
from support import close, codes


def sample(family="gaussian", n=200):
    rng = np.random.default_rng(1)
    a, b, g = rng.uniform(-1, 1, n), rng.uniform(10, 20, n), rng.choice(["p", "q", "r"], n)
    offset = rng.normal(size=n) / 3
    link = np.maximum(a, 0) * (b - 10) / 4 - np.abs(a) + (g == "q") + offset
    y = {
        "gaussian": rng.normal(link, 0.3),
        "binomial": rng.binomial(8, special.expit(link)) / 8,
        "poisson": rng.poisson(np.exp(link + 1)),
    }[family]
    return {"a": a, "b": b, "g": g, "y": y, "w": rng.uniform(1, 3, n), "o": offset}


def basis(fit, data):
    """Rows × terms, after the intercept, from the result's own description of them."""

    def values(factor):
        x = data[factor["column"]]
        if factor["kind"] == "category":
            return np.isin(x, factor["levels"])
        x = x - factor["knot"]
        return {"above": np.maximum(x, 0), "below": np.maximum(-x, 0), "linear": x}[factor["kind"]]

    terms = [np.prod([values(factor) for factor in term["factors"]], axis=0) for term in fit["terms"]]
    return np.column_stack([np.ones(len(data["y"])), *terms])


def rss(matrix, data):
    root = np.sqrt(data["w"])
    return np.linalg.lstsq(matrix * root[:, None], data["y"] * root)[1][0]


def test_a_kink_and_a_line_are_recovered_exactly(api):
    x = np.arange(201.0)
    kink = api.fit("mars", {"x": x, "y": 1 + 2 * np.maximum(x - 100, 0) + 3 * np.maximum(100 - x, 0)}, y="y")
    assert {term["name"]: term["coefficient"] for term in kink["terms"]} == pytest.approx(
        {"(x − 100)₊": 2, "(100 − x)₊": 3}
    )
    line = api.fit("mars", {"x": x, "y": 5 - x}, y="y", at={"x": [-50, 300]})
    assert [term["name"] for term in line["terms"]] == ["x"]
    close(line["predictions"]["mean"], [55, -295], 1e-12)


def test_an_interaction_needs_degree_two(api):
    a, b = (values.ravel() for values in np.meshgrid(np.arange(21.0), np.arange(21.0)))
    data = {"a": a, "b": b, "y": np.maximum(a - 8, 0) * np.maximum(12 - b, 0)}
    fit = api.fit("mars", data, y="y")
    assert [sorted(term["name"].split(" × ")) for term in fit["terms"]] == [["(12 − b)₊", "(a − 8)₊"]]
    additive = api.fit("mars", data, y="y", degree=1)
    # On a full grid the best additive fit is the row means plus the column means.
    table = data["y"].reshape(21, 21)
    left = table - table.mean(axis=0) - table.mean(axis=1)[:, None] + table.mean()
    close(additive["deviance"], (left**2).sum(), 1e-9)


def test_the_forward_pass_takes_the_knot_that_brute_force_finds(api):
    rng = np.random.default_rng(2)
    # Twelve rows at each value: every interior value is far enough from the ends and from its neighbours.
    a, b = np.repeat(np.sort(rng.uniform(size=15)), 12), rng.permutation(np.repeat(rng.uniform(size=15), 12))
    data = {"a": a, "b": b, "y": rng.normal(np.sin(4 * a) + np.cos(5 * b), 0.2), "w": rng.uniform(1, 3, 180)}
    pairs = [np.maximum([x - t, t - x], 0) for x in (a, b) for t in np.unique(x)[1:-1]]
    best = min(rss(np.vstack([np.ones(180), pair]).T, data) for pair in pairs)
    close(api.fit("mars", data, y="y", weights="w", max_size=2, size=2)["deviance"], best, 1e-10)


def test_pruning_drops_the_cheapest_term_and_gcv_chooses(api):
    data, body = sample(), {"x": ["a", "b", "g"], "y": "y", "weights": "w"}
    fit = api.fit("mars", data, **body)
    size, matrix = fit["chosen"]["size"], basis(fit, data)
    gcv = [one["rss"] / 200 / (1 - (1 + 2.5 * one["size"]) / 200) ** 2 for one in fit["sizes"]]
    close([one["gcv"] for one in fit["sizes"]], gcv, 1e-12)
    assert 2 < size == np.argmin(gcv) < 20 and fit["df"] == 1 + 2.5 * size
    full = rss(matrix, data)
    without = np.array([rss(np.delete(matrix, j + 1, axis=1), data) for j in range(size)])
    close(
        [fit["deviance"], fit["sizes"][size]["rss"], fit["sizes"][size - 1]["rss"]], [full, full, without.min()], 1e-9
    )
    close([term["share"] for term in fit["terms"]], (without - full) / (without - full).sum(), 1e-8)

    def rise(column):
        kept = [True] + [all(factor["column"] != column for factor in term["factors"]) for term in fit["terms"]]
        return rss(matrix[:, kept], data) - full

    rises = np.array([rise(one["column"]) for one in fit["importance"]])
    close([one["share"] for one in fit["importance"]], rises / rises.sum(), 1e-8)


@pytest.mark.parametrize("family", ["gaussian", "binomial", "poisson"])
def test_the_coefficients_maximise_the_likelihood(api, family):
    data = sample(family)
    fit = api.fit("mars", data, x=["a", "b", "g"], y="y", family=family, weights="w", offset="o", at=data)
    matrix = basis(fit, data)
    link = matrix @ [fit["intercept"], *(term["coefficient"] for term in fit["terms"])] + data["o"]
    mean = {"gaussian": link, "binomial": special.expit(link), "poisson": np.exp(link)}[family]
    close(fit["predictions"]["mean"], mean, 1e-10)
    close(matrix.T @ (data["w"] * mean), matrix.T @ (data["w"] * data["y"]), 1e-9)
    assert all(one["share"] > 0 for one in fit["importance"])


def test_separation_and_a_short_forward_pass_are_reported(api):
    x = np.arange(60.0)
    assert codes(api.fit("mars", {"x": x, "y": 1 * (x > 29)}, y="y", family="binomial")) == ["separation"]
    assert codes(api.fit("mars", {"x": x, "y": np.sin(x / 9)}, y="y", max_size=2)) == ["at-boundary"]


def test_noise_draws_no_knots_on_neighbouring_rows(api):
    for seed in range(6):
        rng = np.random.default_rng(seed)
        data = {"x": np.arange(200.0), "y": rng.normal(size=200)}
        fit = api.fit("mars", data, x=["x"], y="y", degree=1, size=12, max_size=12)
        knots = {factor["knot"] for term in fit["terms"] for factor in term["factors"] if factor["kind"] != "linear"}
        assert np.diff(sorted(knots)).min() >= 3
