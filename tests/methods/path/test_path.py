"""Each solution is checked against its optimality conditions, recomputed here in plain NumPy."""

import numpy as np
import pytest
from scipy import special
from support import DATA, close, codes
from support.paths import MEAN, chosen, design, simulate, slopes

PENALTIES = {1.0: {"kind": "lasso"}, 0.0: {"kind": "ridge"}}


def path(api, data, family="gaussian", alpha=1.0, **more):
    penalty = PENALTIES.get(alpha, {"kind": "elastic-net", "alpha": alpha})
    return api.fit("path", data, y="y", weights="w", offset="o", family=family, penalty=penalty, **more)


def violation(data, family, alpha, standardize, lam, intercept, beta):
    _, x, w, sd = design(data)
    scale = sd if standardize else np.ones_like(sd)
    score = w * (data["y"] - MEAN[family](intercept + x @ beta + data["o"]))
    b = beta * scale
    pull = score @ (x - w @ x) / scale - lam * (1 - alpha) * b
    off = np.where(b == 0, np.abs(pull) - lam * alpha, np.abs(pull - lam * alpha * np.sign(b)))
    return max(off.max(), abs(score.sum()))


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("alpha", [1.0, 0.5, 0.02, 0.0])
@pytest.mark.parametrize(("n", "p"), [(150, 12), (40, 400)], ids=["tall", "wide"])
@pytest.mark.parametrize("family", MEAN)
def test_every_lambda_is_at_its_optimum(api, family, n, p, alpha, standardize):
    data = simulate(family, n, p)
    fit = path(api, data, family, alpha, standardize=standardize, df=4)
    names, x, w, sd = design(data)
    betas = slopes(fit, names)
    for lam, intercept, beta in zip(fit["lambdas"], fit["intercepts"], betas, strict=True):
        assert violation(data, family, alpha, standardize, lam, intercept, beta) <= 1e-6 * lam
    assert max(fit["optimality"]) <= 1e-6 and not {"not-converged", "separation"} & set(codes(fit))

    # df is the trace of the hat matrix on the active set.
    lam, beta = fit["lambdas"][70], betas[70]
    mean = MEAN[family](fit["intercepts"][70] + x @ beta + data["o"])
    working = w * {"gaussian": 1, "binomial": mean * (1 - mean), "poisson": mean}[family]
    active = np.column_stack([np.ones(n), ((x - w @ x) / (sd if standardize else 1))[:, beta != 0]])
    gram = active.T @ (active * working[:, None])
    ridge = lam * (1 - alpha) * np.diag(np.arange(len(gram)) > 0)
    close(fit["df"][70], np.trace(np.linalg.solve(gram + ridge, gram)), 1e-7)
    assert fit["chosen"]["df"] <= 4 + 1e-9
    if alpha:
        assert fit["lambdas"][0] == fit["lambda_max"] and not betas[0].any() and betas[1].any()
        close(fit["lambdas"][-1] / fit["lambda_max"], 1e-4 if n > p else 1e-2, 1e-12)
    else:
        assert fit["lambda_max"] is None and fit["df"][0] < 1.02
        close(fit["chosen"]["df"], 4, 1e-9)


@pytest.mark.parametrize("family", MEAN)
def test_many_rows_reach_the_optimum_with_a_stale_hessian(api, family):
    data = simulate(family, 5000, 60)
    fit = path(api, data, family)
    for lam, intercept, beta in zip(fit["lambdas"], fit["intercepts"], slopes(fit, design(data)[0]), strict=True):
        assert violation(data, family, 1.0, True, lam, intercept, beta) <= 1e-6 * lam


@pytest.mark.parametrize("alpha", [1.0, 0.5])
def test_hundreds_of_active_columns_reach_the_optimum(api, alpha):
    data = simulate("gaussian", 400, 260)
    fit = path(api, data, alpha=alpha, select="bic")
    betas = slopes(fit, design(data)[0])
    assert np.count_nonzero(betas[-15]) > 200
    for lam, intercept, beta in zip(fit["lambdas"], fit["intercepts"], betas, strict=True):
        assert violation(data, "gaussian", alpha, True, lam, intercept, beta) <= 1e-6 * lam


@pytest.mark.parametrize("alpha", [1.0, 0.5, 0.0])
@pytest.mark.parametrize("family", MEAN)
def test_lambda_0_is_the_unpenalised_fit(api, family, alpha):
    data = simulate(family, 200, 6)
    fit = path(api, data, family, alpha, lambda_=0)
    assert violation(data, family, alpha, True, 0, fit["chosen"]["intercept"], chosen(fit, design(data)[0])) < 1e-10
    assert fit["warnings"] == []
    close(fit["chosen"]["df"], 7, 1e-9)


@pytest.mark.parametrize("shape", [(30, 8), (12, 40)])
@pytest.mark.parametrize("seed", range(6))
def test_collinear_and_tied_columns_still_reach_the_optimum(api, shape, seed):
    rng = np.random.default_rng(seed)
    x = rng.integers(0, 3, shape) * 1.0
    x = np.column_stack([x, x[:, 0], -2 * x[:, 1] + 1, x[:, 2] + x[:, 3], x[:, 2] - x[:, 4]])
    y = x[:, :4].sum(axis=1) + rng.integers(0, 2, len(x))
    data = {f"x{j}": column for j, column in enumerate(x.T)} | {"y": y, "w": np.ones(len(x)), "o": np.zeros(len(x))}
    fit = path(api, data, lambdas=np.geomspace(3, 1e-5, 30), lambda_=0)
    names = design(data)[0]
    for lam, intercept, beta in zip(fit["lambdas"], fit["intercepts"], slopes(fit, names), strict=True):
        assert violation(data, "gaussian", 1.0, True, lam, intercept, beta) <= 1e-6 * lam
    assert violation(data, "gaussian", 1.0, True, 0, fit["chosen"]["intercept"], chosen(fit, names)) < 1e-9
    assert codes(fit) == ["collinear"] and max(fit["df"]) <= np.linalg.matrix_rank(x - x.mean(axis=0)) + 1


@pytest.mark.parametrize("alpha", [1.0, 0.0])
@pytest.mark.parametrize(("n", "p"), [(120, 6), (30, 50)])
@pytest.mark.parametrize("family", MEAN)
def test_cross_validation_equals_refitting_each_fold(api, family, n, p, alpha):
    data = simulate(family, n, p) | {"fold": np.arange(n) % 4}
    # Constant outside one fold, and far from zero.
    data["x0"] = 1e9 + (np.arange(n) == 8)
    terms = [f"x{j}" for j in range(p) if j != 1]
    lambdas = [0.3, 0.1, 0.03]
    for last in "x1", {"column": "x1", "kind": "bspline", "df": 4}:
        request = {"x": [*terms, last], "lambdas": lambdas}
        cv = path(api, data, family, alpha, cv={"column": "fold"}, **request)["cv"]
        means, weights = np.zeros((4, 3)), np.bincount(data["fold"], data["w"])
        for fold in range(4):
            train, test = ({k: v[(data["fold"] == fold) == side] for k, v in data.items()} for side in (False, True))
            for i, lam in enumerate(lambdas):
                mean = np.array(path(api, train, family, alpha, lambda_=lam, at=test, **request)["predictions"]["mean"])
                y = test["y"]
                unit = {
                    "gaussian": (y - mean) ** 2,
                    "binomial": 2 * (special.rel_entr(y, mean) + special.rel_entr(1 - y, 1 - mean)),
                    "poisson": 2 * special.kl_div(y, mean),
                }[family]
                means[fold, i] = np.average(unit, weights=test["w"])
        mean = np.average(means, axis=0, weights=weights)
        close(cv["mean"], mean, 1e-6)
        close(cv["se"], np.sqrt(np.average((means - mean) ** 2, axis=0, weights=weights) / 3), 1e-5)


@pytest.mark.parametrize("alpha", [1.0, 0.4, 0.0])
@pytest.mark.parametrize(("n", "p"), [(100, 8), (30, 60)])
def test_lambda_bound_and_budget_name_the_same_model(api, n, p, alpha):
    data = simulate("gaussian", n, p)
    names, x, _, sd = design(data)
    grid = {"lambdas": [1.0, 0.5]}
    beta = chosen(fit := path(api, data, alpha=alpha, lambda_=0.0371, **grid), names)
    bound = alpha * np.abs(beta * sd).sum() + (1 - alpha) * ((beta * sd) ** 2).sum() / 2
    rss = data["w"] @ (data["y"] - data["o"] - fit["chosen"]["intercept"] - x @ beta) ** 2
    close([fit["chosen"]["bound"] / bound, fit["chosen"]["deviance"] / rss], [1, 1], 1e-9)
    for how in {"bound": bound}, {"max_rss": rss}:
        close(path(api, data, alpha=alpha, **how, **grid)["chosen"]["lambda"], 0.0371, 1e-7)


def test_the_ends_of_bound_and_budget(api):
    data = simulate("gaussian", 60, 4)
    assert path(api, data, bound=0)["chosen"]["df"] == path(api, data, max_rss=1e9)["chosen"]["df"] == 1
    assert path(api, data, alpha=0.0, df=1)["chosen"]["lambda"] is None
    loose = path(api, data, bound=1e6)
    assert (loose["chosen"]["lambda"], codes(loose)) == (0, ["at-boundary"])
    assert "least possible" in api.refusal("fits/path", data=data, y="y", max_rss=1e-3)


def test_df_takes_the_smallest_lambda_even_where_a_column_leaves(api):
    """In the diabetes data s3 leaves near the end of the path and comes back (Efron et al. 2004, figure 1)."""
    data = api.upload(DATA / "diabetes.csv")["id"]
    x = ["age", "sex", "bmi", "bp", "s1", "s2", "s3", "s4", "s5", "s6"]
    for grid in {}, {"lambdas": [10.0]}:
        late = api.fit("path", data, x=x, y="target", df=10, **grid)["chosen"]
        assert late["df"] == 10 and [name for name in x if late["coefficients"][name] == 0] == ["s3"]
    early = api.fit("path", data, x=x, y="target", df=3)["chosen"]
    assert (
        early["df"] == 3
        and api.fit("path", data, x=x, y="target", lambda_=early["lambda"] * 0.99999)["chosen"]["df"] == 4
    )


@pytest.mark.parametrize("rule", ["aic", "bic"])
def test_information_criteria(api, rule):
    data = simulate("gaussian", 80, 10)
    fit = path(api, data, select=rule)
    names, x, *_ = design(data)
    betas = slopes(fit, names)
    rss = (data["y"] - data["o"] - np.array(fit["intercepts"])[:, None] - betas @ x.T) ** 2 @ data["w"]
    score = 80 * np.log(rss) + (2 if rule == "aic" else np.log(80)) * np.count_nonzero(betas, axis=1)
    assert fit["chosen"]["lambda"] == fit["lambdas"][np.argmin(score)] and "cv" not in fit


def test_the_default_rule(api):
    assert path(api, simulate("gaussian", 40, 20))["chosen"]["by"] == "bic"
    for fit in path(api, simulate("gaussian", 40, 21)), path(api, simulate("gaussian", 40, 5), cv={}):
        assert (fit["chosen"]["by"], fit["chosen"]["lambda"], fit["cv"]["folds"]) == (
            "cv-1se",
            fit["cv"]["lambda_1se"],
            10,
        )


def test_a_given_grid_keeps_its_order(api):
    data = simulate("gaussian", 50, 4)
    up, down = (path(api, data, lambdas=grid) for grid in ([0, 0.1, 1], [1, 0.1, 0]))
    assert up["lambdas"] == [0, 0.1, 1] and up["intercepts"] == down["intercepts"][::-1]


def test_groups_stay_within_one_fold(api):
    """With as many folds as groups, every shuffle gives the folds that the column itself does."""
    data = simulate("gaussian", 60, 3) | {"subject": np.arange(60) // 10}
    by_group, by_column = (
        path(api, data, cv=cv)["cv"] for cv in ({"group": "subject", "seed": 3}, {"column": "subject"})
    )
    close(by_group["mean"], by_column["mean"], 1e-12)


def test_a_held_out_error_that_overflows_is_explained(api):
    x = np.linspace(-1, 1, 60)
    data = {"x": np.append(x, 1e7), "y": np.append(np.round(np.exp(1 + x)), 3)}
    fit = api.fit("path", data, y="y", family="poisson", lambdas=[100, 0.1, 0.01], cv={"folds": 3})
    assert [mean is None for mean in fit["cv"]["mean"]] == [False, True, True]
    assert "extrapolation" in codes(fit)


def test_binomial_folds_are_stratified_and_seeded(api):
    """Two events must fall in different folds, or one training set would have none."""
    data = simulate("binomial", 40, 3) | {"y": np.arange(40) < 2}
    means = [
        path(api, data, "binomial", cv={"folds": 2, "seed": seed}, lambdas=[0.05])["cv"]["mean"]
        for seed in [*range(8), 0]
    ]
    assert means[0] == means[-1] != means[1]


@pytest.mark.parametrize("alpha", [1.0, 0.5, 0.0])
def test_large_units_raise_no_false_alarm(api, alpha):
    data = simulate("gaussian", 100, 6)
    data["y"] *= 1e9
    data["x0"] += 1e9
    data["x1"] *= 1e6
    for standardize in True, False:
        assert path(api, data, alpha=alpha, standardize=standardize, lambda_=1)["warnings"] == []


def test_categories_and_new_rows(api):
    data = {"g": ["b", "a", "C"] * 10, "code": [1, 2] * 15, "y": np.arange(30) % 3 + 0.5 * (np.arange(30) % 2)}
    x = ["g", {"column": "code", "kind": "category", "baseline": 2}]
    fit = api.fit("path", data, x=x, y="y", lambda_=0, at={"code": [1, 2, 1], "g": ["a", "z", None], "other": [0]})
    assert list(fit["chosen"]["coefficients"]) == ["g=a", "g=b", "code=1"]
    close(list(fit["chosen"]["coefficients"].values()), [-1, -2, -0.5], 1e-12)
    assert fit["predictions"]["mean"] == [pytest.approx(1), None, None] and codes(fit) == ["unseen-level"]


@pytest.mark.parametrize("how", [{}, {"lambda_": 0}])
def test_separation(api, how):
    data = {"a": np.arange(40), "b": np.cos(np.arange(40)), "y": np.arange(40) >= 20}
    assert "separation" in codes(api.fit("path", data, y="y", family="binomial", **how))


def test_an_unpenalised_wide_fit_says_that_it_is_one_of_many(api):
    assert codes(path(api, simulate("gaussian", 20, 60), lambda_=0)) == ["collinear"]
