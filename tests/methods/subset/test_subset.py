"""Subset searches against brute force, in plain NumPy."""

from itertools import combinations

import numpy as np
import pytest
from scipy import special, stats
from support import DATA, close, codes

SEARCHES = ["exhaustive", "forward", "backward", "swap"]


class Brute:
    """`blocks` has each term's columns."""

    def __init__(self, blocks, y, w=None, offset=0.0, family="gaussian"):
        self.blocks, self.y, self.family = blocks, y, family
        self.w, self.offset = np.ones(len(y)) if w is None else w, offset

    def design(self, names):
        return np.column_stack([np.ones(len(self.y)), *(self.blocks[name] for name in names)])

    def fit(self, names):
        """The deviance, the coefficients and the weighted design."""
        x, y, w = self.design(names), self.y, self.w
        if self.family == "gaussian":
            weighted, target = x * np.sqrt(w)[:, None], (y - self.offset) * np.sqrt(w)
            b = np.linalg.lstsq(weighted, target, rcond=1e-11)[0]
            return ((target - weighted @ b) ** 2).sum(), b, weighted
        b, binary = np.zeros(x.shape[1]), self.family == "binomial"
        for _ in range(25):
            mean = (special.expit if binary else np.exp)(x @ b + self.offset)
            weighted = x * np.sqrt(w * mean * (1 - mean if binary else 1))[:, None]
            b = b + np.linalg.lstsq(weighted.T @ weighted, x.T @ (w * (y - mean)), rcond=1e-11)[0]
        return 2 * w @ (special.kl_div(y, mean) + (special.kl_div(1 - y, 1 - mean) if binary else 0)), b, weighted

    def deviance(self, names):
        return self.fit(names)[0]

    def search(self, kind):
        names = list(self.blocks)
        if kind == "exhaustive":
            return [list(min(combinations(names, k), key=self.deviance)) for k in range(len(names) + 1)]
        path = [[] if kind == "forward" else names]
        for _ in names:
            now = set(path[-1])
            moved = [now ^ {name} for name in names if (name in now) == (kind == "backward")]
            path.append(min(([name for name in names if name in one] for one in moved), key=self.deviance))
        return sorted(path, key=len)


def correlated(seed, n=60, p=8):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n, 3)) @ rng.normal(size=(3, p)) + 0.3 * rng.normal(size=(n, p))
    return {f"x{j}": x[:, j] for j in range(p)}, x @ rng.normal(size=p) + rng.normal(size=n), rng


def mixed(seed, family="gaussian", n=120):
    """Numbers, a category and a cubic, with weights and an offset."""
    blocks, signal, rng = correlated(seed, n, 5)
    level, t, w, offset = rng.integers(0, 4, n), rng.normal(size=n), rng.uniform(0.5, 2, n), rng.normal(size=n) / 4
    link = signal / signal.std() / 2 + level / 4 - t**2 / 4 + offset
    y = {
        "gaussian": link + rng.normal(size=n) / 2,
        "binomial": 1.0 * (rng.uniform(size=n) < special.expit(link)),
        "poisson": 1.0 * rng.poisson(np.exp(link)),
    }[family]
    data = blocks | {"g": np.array(list("abcd"))[level], "t": t, "y": y, "w": w, "o": offset}
    body = {"x": ["g", *blocks, {"column": "t", "kind": "polynomial"}], "y": "y", "weights": "w", "offset": "o"}
    blocks = {"g": np.eye(4)[level][:, 1:]} | blocks | {"t": t[:, None] ** [1, 2, 3]}
    return data, body | {"family": family}, Brute(blocks, y, w, offset, family)


def column(fit, field):
    return [one[field] for one in fit["sizes"]]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("search", SEARCHES[:3])
def test_gaussian_searches_match_brute_force(api, search, seed):
    data, body, brute = mixed(seed)
    fit, want = api.fit("subset", data, search=search, at=data, **body), brute.search(search)
    assert column(fit, "term_names") == want
    close(column(fit, "rss"), [brute.deviance(names) for names in want], 1e-11)
    assert fit["proved"] == (search == "exhaustive") == ("steps" not in fit) == (codes(fit) == [])
    chosen, b = fit["chosen"], brute.fit(fit["chosen"]["term_names"])[1]
    close([chosen["intercept"], *chosen["coefficients"].values()], b, 1e-9)
    close(fit["predictions"]["mean"], brute.design(chosen["term_names"]) @ b + data["o"], 1e-9)


def test_a_deep_tree_matches_brute_force(api):
    """Thirteen terms are enough for nodes to be reordered. One is redundant and one has two columns."""
    blocks, y, rng = correlated(5, 40, 11)
    blocks["sum"], level = blocks["x0"] + blocks["x1"], rng.integers(0, 3, 40)
    fit = api.fit("subset", blocks | {"g": np.array(list("abc"))[level], "y": y}, y="y")
    brute = Brute(blocks | {"g": np.eye(3)[level][:, 1:]}, y)
    np.testing.assert_allclose(column(fit, "rss"), [brute.deviance(one) for one in brute.search("exhaustive")], 1e-9)
    assert codes(fit) == ["collinear"] and column(fit, "df")[-2:] == [14, 14]


def test_a_search_of_many_slices_finds_the_optimum_of_independent_blocks(api):
    """Orthogonal blocks' gains add up, so brute force within each block gives the optimum over all 36 columns."""
    rng = np.random.default_rng(0)
    basis = np.linalg.qr(np.column_stack([np.ones(400), rng.normal(size=(400, 36))]))[0][:, 1:]
    y, data, gains = rng.normal(size=400), {}, np.zeros(1)
    for first in range(0, 36, 6):
        blocks = {f"x{first + j}": basis[:, first : first + 6] @ rng.normal(size=6) for j in range(6)}
        brute, data = Brute(blocks, y), data | blocks
        own = [brute.deviance([]) - brute.deviance(names) for names in brute.search("exhaustive")]
        gains = np.max([np.pad(gains + gain, (k, 6 - k)) for k, gain in enumerate(own)], axis=0)
    fit = api.fit("subset", data | {"y": y}, y="y", time_limit=600)
    assert fit["proved"]
    close(column(fit, "rss"), 400 * y.var() - gains, 1e-10)


def test_hitters_agrees_with_leaps(api):
    """R's leaps 3.2."""
    x = "AtBat Hits HmRun Runs RBI Walks Years CAtBat CHits CHmRun CRuns CRBI CWalks PutOuts Assists Errors"
    fit = api.fit("subset", api.upload(DATA / "hitters.csv")["id"], x=x.split(), y="Salary")
    close(column(fit, "rss")[5:9], [27170423.2226, 26803703.9561, 26034036.0582, 25656776.5842], 1e-10)
    assert fit["chosen"]["term_names"] == ["AtBat", "Hits", "Walks", "CHmRun", "CRuns", "CWalks", "PutOuts"]
    close(fit["chosen"]["bic"], 3821.7372732, 1e-10)


@pytest.mark.parametrize("grouped", [False, True])
def test_no_swap_improves_a_swap_search(api, grouped):
    blocks, y, _ = correlated(1)
    data, body, brute = mixed(1) if grouped else (blocks | {"y": y}, {"y": "y"}, Brute(blocks, y))
    fit = api.fit("subset", data, search="swap", **body)
    forward = np.array([brute.deviance(names) for names in brute.search("forward")])
    assert (column(fit, "rss") <= forward * (1 + 1e-9)).all() and (column(fit, "rss") < forward * 0.999).any()
    for one in fit["sizes"]:
        inside = set(one["term_names"])
        swaps = [inside ^ {out, into} for out in inside for into in set(brute.blocks) - inside]
        assert all(brute.deviance(names) >= one["rss"] * (1 - 1e-9) for names in swaps)


@pytest.mark.parametrize(
    ("family", "search"),
    [("gaussian", "swap"), *((f, s) for f in ("gaussian", "binomial", "poisson") for s in ("forward", "backward"))],
)
def test_each_step_tests_the_term_moved(api, family, search):
    data, body, brute = mixed(1, family)
    fit = api.fit("subset", data, search=search, select="aic", noise="plain", **body)
    assert codes(fit) == ["after-selection"]
    assert search == "swap" or column(fit, "term_names") == brute.search(search)
    close(fit["chosen"]["intercept"], brute.fit(fit["chosen"]["term_names"])[1][0], 1e-7)
    inside = set(brute.blocks) if search == "backward" else set()
    for step in fit["steps"]:
        assert (step["term"] in inside) == (step["action"] == "drop")
        others = sorted(inside - {step["term"]})
        inside ^= {step["term"]}
        deviance, b, x = brute.fit([*others, step["term"]])
        df, spare = len(b) - brute.design(others).shape[1], len(x) - len(b)
        dispersion = deviance / spare if family == "gaussian" else 1
        f = (brute.deviance(others) - deviance) / df / dispersion
        z = b[-1] / np.sqrt(dispersion * np.linalg.inv(x.T @ x)[-1, -1]) if df == 1 else None
        p = stats.f.sf(f, df, spare) if family == "gaussian" else stats.chi2.sf(f * df, df)
        want = {"size": len(inside), "deviance": brute.deviance(inside), "df": df, "f": f, "p_value": p}
        assert {name: step[name] for name in want} == pytest.approx(want, rel=1e-6)
        assert step["z"] == (z and pytest.approx(z, rel=1e-6))
    assert len(inside) == (0 if search == "backward" else 7)


def test_each_rule_takes_its_own_minimum(api):
    blocks, y, rng = correlated(3)
    y, n = y + 2 * rng.normal(size=60), 60
    brute = Brute(blocks, y)
    rss, df = np.array([brute.deviance(names) for names in brute.search("exhaustive")]), np.arange(1, 10)
    fitness = n * (np.log(2 * np.pi * rss / n) + 1)
    scores = {"aic": fitness + 2 * (df + 1), "bic": fitness + np.log(n) * (df + 1)}
    for rule, want in (scores | {"cp": rss / rss[-1] * (n - 9) - n + 2 * df}).items():
        fit = api.fit("subset", blocks | {"y": y}, y="y", select=rule)
        close(column(fit, rule), want, 1e-10)
        assert (fit["chosen"]["by"], fit["chosen"]["size"]) == (rule, want.argmin())
    empty = api.fit("subset", blocks | {"y": y}, y="y", size=0)["chosen"]
    assert (empty["coefficients"], empty["intercept"]) == ({}, pytest.approx(y.mean()))
    short = api.fit("subset", blocks | {"y": y}, y="y", max_size=1)
    assert column(short, "rss") == pytest.approx(rss[:2]) and codes(short) == ["at-boundary"]


@pytest.mark.parametrize(("family", "search"), [("gaussian", "exhaustive"), ("poisson", "backward")])
def test_cross_validation_repeats_the_search_in_each_fold(api, family, search):
    data, body, brute = mixed(2, family)
    fold, means, weights = np.arange(120) % 3, [], []
    for out in fold == np.arange(3)[:, None]:
        train, test = (
            Brute({k: v[rows] for k, v in brute.blocks.items()}, brute.y[rows], brute.w[rows], data["o"][rows], family)
            for rows in (~out, out)
        )
        links = np.array([test.design(names) @ train.fit(names)[1] + test.offset for names in train.search(search)])
        losses = (test.y - links) ** 2 if family == "gaussian" else 2 * special.kl_div(test.y, np.exp(links))
        means.append(losses @ test.w / test.w.sum())
        weights.append(test.w.sum())
    mean = np.average(means, axis=0, weights=weights)
    se = np.sqrt(np.average((means - mean) ** 2, axis=0, weights=weights) / 2)
    sizes = {"cv-min": mean.argmin(), "cv-1se": np.argmax(mean <= mean.min() + se[mean.argmin()])}
    for rule, size in sizes.items():
        fit = api.fit("subset", data | {"fold": fold}, search=search, select=rule, cv={"column": "fold"}, **body)
        close([fit["cv"]["mean"], fit["cv"]["se"]], [mean, se], 1e-7)
        assert fit["chosen"]["size"] == size


def test_knots_are_placed_inside_each_fold(api):
    rng = np.random.default_rng(0)
    x, fold = rng.exponential(size=40), np.arange(40) % 2
    y, errors = np.sin(2 * x) + rng.normal(size=40) / 5, []
    for out in fold == 0, fold == 1:
        design = np.column_stack([np.ones(40), x, np.maximum(x - np.median(x[~out]), 0)])
        errors += list((y - design @ np.linalg.lstsq(design[~out], y[~out])[0])[out] ** 2)
    term = {"column": "x", "kind": "truncated-power", "degree": 1, "df": 2}
    fit = api.fit("subset", {"x": x, "y": y, "fold": fold}, y="y", x=[term], cv={"column": "fold"})
    close(fit["cv"]["mean"][1], np.mean(errors), 1e-9)


@pytest.mark.parametrize("search", SEARCHES)
def test_twins_constants_and_exact_fits(api, search):
    blocks, y, _ = correlated(4, p=5)
    data = {"one": np.full(60, 0.1)} | blocks | {f"twin{j}": -3 * blocks[f"x{j}"] for j in range(5)}
    fit = api.fit("subset", data | {"y": y}, y="y", search=search)
    assert codes(fit)[:2] == ["constant-column", "collinear"]
    assert column(fit, "term_names")[:6] == column(
        api.fit("subset", blocks | {"y": y}, y="y", search=search), "term_names"
    )
    assert column(fit, "df") == [1, 2, 3, 4, 5, 6, 6, 6, 6, 6, 6] and fit["chosen"]["size"] <= 5

    for choice in {}, {"select": "cv-min"}:
        exact = api.fit("subset", data | {"y": 1e6 + 9 * blocks["x1"] - blocks["x3"]}, y="y", search=search, **choice)
        assert exact["chosen"]["coefficients"] == pytest.approx({"x1": 9, "x3": -1})
        assert (exact["chosen"]["rss"], exact["chosen"]["bic"]) == (0, None)


def test_a_term_whose_own_columns_repeat_is_not_free_to_drop(api):
    blocks, y, rng = correlated(0, p=2)
    flag = rng.integers(0, 2, 60)
    x = [*blocks, {"kind": "taylor", "columns": ["flag"]}]
    fit = api.fit("subset", blocks | {"flag": flag, "y": y + 100 * flag}, y="y", x=x, search="backward")
    assert fit["sizes"][1]["term_names"] == ["flag"] and fit["sizes"][1]["df"] == 2


def test_a_polynomial_of_years_keeps_its_digits(api):
    year = np.arange(1990.0, 2030)
    y = ((year - 2010) / 20) ** 7
    term = {"column": "year", "kind": "polynomial", "degree": 7}
    fit = api.fit("subset", {"year": year, "y": y}, y="y", x=[term], at={"year": year})
    close(fit["predictions"]["mean"], y, 1e-10)
    close(fit["chosen"]["coefficients"]["year[7]"], 20.0**-7, 1e-9)


def test_more_columns_than_rows(api):
    blocks, y, _ = correlated(6, 7, 10)
    data, brute = blocks | {"y": y}, Brute(blocks, y)
    for search in "exhaustive", "forward":
        fit = api.fit("subset", data, y="y", search=search)
        assert column(fit, "term_names") == brute.search(search)[:6] and "at-boundary" in codes(fit)
    validated = api.fit("subset", data, y="y", select="cv-min")
    assert [mean is None for mean in validated["cv"]["mean"]] == [False] * 5 + [True]
    assert "too many for 7 rows" in api.refusal("fits/subset", data=data, y="y", search="backward")
    assert "Cp takes" in api.refusal("fits/subset", data=data, y="y", select="cp")
    assert "rows allow no more" in api.refusal("fits/subset", data=data, y="y", size=6)
    few = {"x": ["x0", "x1", "x2", "x3"], "search": "backward", "cv": {"folds": 2}}
    assert "a fold leaves only 3 rows" in api.refusal("fits/subset", data=data, y="y", **few)


def test_a_search_out_of_time_gives_the_best_so_far(api):
    rng = np.random.default_rng(0)
    blocks = {f"x{j}": rng.normal(size=100) for j in range(70)}
    brute = Brute(blocks, rng.normal(size=100))
    fit = api.fit("subset", blocks | {"y": brute.y}, y="y", time_limit=1e-9)
    assert not fit["proved"] and "time-limit" in codes(fit) and column(fit, "size") == list(range(71))
    close(column(fit, "rss"), [brute.deviance(names) for names in column(fit, "term_names")], 1e-10)
    forward = api.fit("subset", blocks | {"y": brute.y}, y="y", search="forward")
    assert (np.array(column(fit, "rss")) <= np.array(column(forward, "rss")) * (1 + 1e-9)).all()


def test_a_hurried_backward_search_drops_the_least_wald_statistic(api):
    blocks, signal, rng = correlated(0, 200, 5)
    brute = Brute(blocks, 1.0 * (signal + 2 * signal.std() * rng.normal(size=200) > 0), family="binomial")
    fit = api.fit("subset", blocks | {"y": brute.y}, y="y", family="binomial", search="backward", time_limit=1e-9)
    assert "time-limit" in codes(fit) and len(fit["steps"]) == 5
    for step, before in zip(fit["steps"], column(fit, "term_names")[::-1], strict=False):
        _, b, x = brute.fit(before)
        assert step["term"] == before[np.argmin((b**2 / np.diag(np.linalg.inv(x.T @ x)))[1:])]


def test_weights_that_round_one_class_away_are_refused(api):
    data = {"x": [0, 1, 0, 1], "y": [0, 0, 1, 0], "w": [1, 1, 1e99, 1]}
    assert "too uneven" in api.refusal("fits/subset", data=data, y="y", weights="w", family="binomial")


def test_separation_is_reported(api):
    blocks, _, _ = correlated(0, p=4)
    fit = api.fit("subset", blocks | {"y": 1.0 * (blocks["x2"] > 0)}, y="y", family="binomial")
    assert (fit["search"], fit["chosen"]["term_names"], fit["steps"][0]["z"]) == ("forward", ["x2"], None)
    assert "separation" in codes(fit)


@pytest.mark.parametrize(
    ("more", "status", "words"),
    [
        ({"size": 1, "select": "bic"}, 422, "only one"),
        ({"size": 4}, 422, "3 usable terms"),
        ({"size": 3, "max_size": 2}, 422, "above 'max_size'"),
        ({"time_limit": 0}, 422, "'time_limit'"),
        ({"family": "poisson", "search": "exhaustive"}, 422, "'forward' or 'backward'"),
        ({"family": "poisson", "select": "cp"}, 422, "Use 'aic'"),
        ({"search": "forward", "size": 2, "time_limit": 1e-9}, 422, "Raise 'time_limit'"),
        ({"x": [{"column": "x0", "kind": "bspline", "df": 201}]}, 413, "Set 'search' to 'forward'"),
    ],
)
def test_refusals_name_the_cause(api, more, status, words):
    blocks, y, _ = correlated(0, 300, 3)
    assert words in api.refusal("fits/subset", status, data=blocks | {"y": y}, y="y", **more)


def test_the_figures_show_each_subset(api):
    blocks, y, _ = correlated(0, p=3)
    blocks["<b>%{x}"] = blocks.pop("x0")
    fit = api.fit("subset", blocks | {"y": y}, y="y", size=1, cv={"folds": 3}, figures=True)
    figure = fit["figures"]["subsets"]
    labels = figure["layout"]["yaxis"]["ticktext"]
    drawn = {(x, labels[row]) for trace in figure["data"] for x, row in zip(trace["x"], trace["y"], strict=True)}
    escaped = {"<b>%{x}": "&lt;b&gt;&#37;{x}"}
    assert drawn == {(one["size"], escaped.get(name, name)) for one in fit["sizes"] for name in one["term_names"]}
    assert set(fit["figures"]) == {"subsets", "deviance", "information", "cp", "cv"}
    assert "<b>" not in str(fit["figures"])
