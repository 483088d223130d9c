"""Every convex penalty's optimality conditions, recomputed in plain NumPy from api.md's table."""

import itertools

import numpy as np
import pytest
from scipy import optimize, special, stats
from support import close, codes
from support.paths import MEAN, VARIANCE, chosen, design, simulate, slopes

GROUPS = [["x0", "x5", "x2"], ["x1", "x7"]]
GAMMA = np.random.default_rng(1).normal(size=(5, 8))
FACTORS = {"x0": 0, "x5": 0, "x2": 0, "x3": 2.5, "x4": 0.2}
SIGNS = {"x0": "negative", "x1": "negative", "x3": "positive", "x4": "positive"}
PENALTIES = {
    "lasso": {"kind": "lasso"},
    "ridge": {"kind": "ridge"},
    "net": {"kind": "elastic-net", "alpha": 0.3},
    "q1.1": {"kind": "lq", "q": 1.1},
    "q1.7": {"kind": "lq", "q": 1.7},
    "group": {"kind": "group-lasso", "groups": GROUPS},
    "sparse-group": {"kind": "group-lasso", "groups": GROUPS, "alpha": 0.4},
    "orthonormal": {"kind": "group-lasso", "groups": GROUPS, "orthonormalize": True},
    "matrix": {"kind": "tikhonov", "matrix": GAMMA},
    "difference": {"kind": "tikhonov", "difference": 2},
}


def fit(api, data, family="gaussian", **more):
    return api.fit("path", data, y="y", weights="w", offset="o", family=family, **more)


class Problem:
    def __init__(self, data, family, penalty, standardize=True, penalty_factors=None, signs=None):
        self.data, self.family, self.penalty = data, family, penalty
        self.names, self.x, self.w, sd = design(data)
        self.scale = sd if standardize else np.ones_like(sd)
        self.z = (self.x - self.w @ self.x) / self.scale
        self.f = np.array([(penalty_factors or {}).get(name, 1.0) for name in self.names])
        self.sign = np.array([{"positive": 1, "negative": -1}.get((signs or {}).get(name), 0) for name in self.names])
        self.alpha = penalty.get("alpha", float(penalty["kind"] == "lasso"))
        self.q = penalty.get("q", 2)
        p = len(sd)
        self.gamma = penalty.get("matrix", np.diff(np.eye(p), penalty.get("difference", 0), axis=0))
        listed = [[self.names.index(name) for name in group] for group in penalty.get("groups", [])]
        self.groups = listed + [[j] for j in range(p) if not any(j in group for group in listed)]

    def metric(self, group):
        z = self.z[:, group]
        return (z.T * self.w) @ z if self.penalty.get("orthonormalize") else np.eye(len(group))

    def value(self, beta):
        b, f = beta * self.scale, self.f
        if self.penalty["kind"] == "tikhonov":
            return ((self.gamma @ b) ** 2).sum() / 2
        rest = f @ np.abs(b) ** self.q / self.q
        if self.penalty["kind"] == "group-lasso":
            rest = sum(f[g[0]] * np.sqrt(len(g) * b[g] @ self.metric(g) @ b[g]) for g in self.groups)
        return self.alpha * f @ np.abs(b) + (1 - self.alpha) * rest

    def violation(self, lam, intercept, beta, parameters):
        mean = MEAN.get(self.family, np.exp)(intercept + self.x @ beta + self.data["o"])
        slope = mean / VARIANCE[self.family](mean, **parameters) if self.family in VARIANCE else 1
        score = self.w * (self.data["y"] - mean) * slope
        b, pull = beta * self.scale, score @ self.z
        assert (b * self.sign >= 0).all()
        l1, rest = lam * self.alpha * self.f, lam * (1 - self.alpha) * self.f
        spare = np.maximum(np.where(pull * self.sign < 0, 0, np.abs(pull)) - l1, 0)
        if self.penalty["kind"] == "tikhonov":
            off = np.abs(pull - lam * self.gamma.T @ self.gamma @ b)
        elif self.penalty["kind"] == "group-lasso":
            off = np.zeros(len(b))
            for g in self.groups:
                m, limit = self.metric(g), rest[g[0]] * np.sqrt(len(g))
                if b[g].any():
                    net = pull[g] - l1[g] * np.sign(b[g]) - limit * m @ b[g] / np.sqrt(b[g] @ m @ b[g])
                    off[g] = np.where(b[g] == 0, spare[g], np.abs(net))
                else:
                    left = spare[g] * np.sign(pull[g])
                    off[g] = np.sqrt(left @ np.linalg.solve(m, left)) - limit
        else:
            off = np.where(b == 0, spare, np.abs(pull - np.sign(b) * (l1 + rest * np.abs(b) ** (self.q - 1))))
        return max(off.max(), abs(score.sum()))

    def check(self, result):
        assert "not-converged" not in codes(result)
        betas = slopes(result, self.names)
        for lam, intercept, beta in zip(result["lambdas"], result["intercepts"], betas, strict=True):
            assert self.violation(lam, intercept, beta, result.get("parameters", {})) <= 1e-6 * lam
        close(result["bounds"], [self.value(beta) for beta in betas], 1e-8)


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("name", list(PENALTIES)[3:])
@pytest.mark.parametrize("family", MEAN)
def test_every_lambda_is_at_its_optimum(api, family, name, standardize):
    data, settings = simulate(family, 120, 8), {"penalty": PENALTIES[name], "standardize": standardize}
    result = fit(api, data, family, **settings)
    problem = Problem(data, family, **settings)
    problem.check(result)
    if "group" in settings["penalty"]["kind"]:
        just_below = fit(api, data, family, lambdas=[result["lambda_max"] * (1 - 1e-6)], lambda_=0.1, **settings)
        assert not slopes(result, problem.names)[0].any() and just_below["coefficients"]
    else:
        assert result["lambda_max"] is None and result["df"][-1] > 8.8
        assert result["df"][0] < {"matrix": 4, "difference": 3}.get(name, 1) + 0.2


@pytest.mark.parametrize("name", ["sparse-group", "orthonormal", "q1.7", "difference"])
@pytest.mark.parametrize("family", MEAN)
def test_wide_data(api, family, name):
    data = simulate(family, 30, 350 if "q1" not in name and name != "difference" else 50)
    result = fit(api, data, family, penalty=PENALTIES[name], lambdas=[0.3, 0.1, 0.03, 0.01], lambda_=0.1)
    Problem(data, family, PENALTIES[name]).check(result)


@pytest.mark.parametrize("name", ["lasso", "ridge", "net", "q1.7", "sparse-group"])
@pytest.mark.parametrize("family", MEAN)
def test_factors_and_signs(api, family, name):
    data, settings = simulate(family, 120, 8), {"penalty": PENALTIES[name], "penalty_factors": FACTORS, "signs": SIGNS}
    result = fit(api, data, family, **settings)
    Problem(data, family, **settings).check(result)
    assert all(result["coefficients"]["x2"]) and "x0" not in result["coefficients"]


@pytest.mark.parametrize("name", PENALTIES)
@pytest.mark.parametrize("family", MEAN)
def test_each_solver_reaches_the_optimum_on_its_own(api, family, name):
    data = simulate(family, 120, 8)
    settings = {"penalty": PENALTIES[name], "lambdas": [0.2, 0.03], "lambda_": 0.03}
    result, problem = fit(api, data, family, trace=True, **settings), Problem(data, family, PENALTIES[name])
    best = result["chosen"]["deviance"] / (2 * data["w"].sum()) + 0.03 * problem.value(chosen(result, problem.names))
    by_lars = ["lars"] if (family, name) == ("gaussian", "lasso") else []
    assert [trace["solver"] for trace in result["traces"]] == ["coordinate-descent", *by_lars, "ista", "fista"]
    for trace in result["traces"]:
        assert trace["converged"] and trace["objective"][0] > best == pytest.approx(trace["objective"][-1], 1e-9)
        assert (np.diff(trace["iterations"]) > 0).all() and (np.diff(trace["seconds"]) >= 0).all()
        problem.check(fit(api, data, family, solver=trace["solver"], **settings))


@pytest.mark.parametrize("name", PENALTIES)
@pytest.mark.parametrize("family", VARIANCE)
def test_families_with_parameters_reach_the_optimum(api, family, name):
    settings = {"penalty": PENALTIES[name]}
    for n, p in [(120, 8), *[(30, 40)] * (name in ("lasso", "ridge", "sparse-group"))]:
        data = simulate(family, n, p)
        result = fit(api, data, family, lambdas=[0.3, 0.05, 0.01], lambda_=0.3, **settings)
        Problem(data, family, **settings).check(result)


@pytest.mark.parametrize("family", VARIANCE)
def test_families_with_parameters_on_many_rows_and_with_signs(api, family):
    grid = {"lambdas": np.geomspace(0.3, 0.003, 8), "lambda_": 0.3}
    for n, more in (4000, {}), (120, {"penalty_factors": FACTORS, "signs": SIGNS}):
        data = simulate(family, n, 8)
        Problem(data, family, PENALTIES["lasso"], **more).check(fit(api, data, family, **grid, **more))


def test_theta_is_the_most_likely_with_no_penalty_and_is_not_learnt_again_for_folds(api):
    data = simulate("negative-binomial", 120, 8)
    (names, x, *_), y = design(data), data["y"]
    result = fit(api, data, "negative-binomial", lambdas=[0.1], lambda_=0)
    mean = np.exp(result["chosen"]["intercept"] + x @ chosen(result, names) + data["o"])
    best = optimize.minimize_scalar(lambda t: -data["w"] @ stats.nbinom.logpmf(y, t, t / (t + mean)), bounds=(0.1, 50))
    assert result["parameters"]["theta"] == pytest.approx(best.x, 1e-3)
    by_bic, by_folds = (fit(api, data, "negative-binomial", lambdas=[0.1, 0.01], cv=cv) for cv in (None, {"folds": 3}))
    assert by_folds["parameters"] == by_bic["parameters"] and by_folds["chosen"]["by"] == "cv-1se"


def test_momentum_saves_iterations(api):
    traces = fit(api, simulate("gaussian", 120, 30), lambda_=0.003, trace=True)["traces"]
    count = {trace["solver"]: trace["iterations"][-1] for trace in traces}
    assert count["fista"] * 3 < count["ista"]


@pytest.mark.parametrize("q", [0.2, 0.5, 0.9])
def test_below_one_an_orthogonal_design_gets_the_global_optimum(api, q):
    x = np.array(list(itertools.product([-1.0, 1.0], repeat=4)))
    truth, grid = np.array([3, -1.4, 0.6, 0.1]), np.linspace(-4, 4, 800_001)
    data = {f"x{j}": x[:, j] for j in range(4)} | {"y": x @ truth}
    result = api.fit("path", data, y="y", penalty={"kind": "lq", "q": q}, lambda_=0.15)
    want = [grid[np.argmin((grid - t) ** 2 / 2 + 0.15 * np.abs(grid) ** q / q)] for t in truth]
    close(list(result["chosen"]["coefficients"].values()), want, 1e-5)
    assert 0 < np.count_nonzero(want) < 4


@pytest.mark.parametrize("family", MEAN)
def test_below_one_the_fit_is_stationary(api, family):
    data, penalty = simulate(family, 120, 8), {"kind": "lq", "q": 0.5}
    result, problem = fit(api, data, family, penalty=penalty), Problem(data, family, penalty)
    assert not codes(result) and (result["df"][0], result["df"][-1]) >= (1, 7)
    for lam, intercept, beta in zip(
        result["lambdas"], result["intercepts"], slopes(result, problem.names), strict=True
    ):
        pull = (problem.w * (data["y"] - MEAN[family](intercept + problem.x @ beta + data["o"]))) @ problem.z
        b = (beta * problem.scale)[beta != 0]
        assert np.abs(pull[beta != 0] - lam * np.sign(b) / np.sqrt(np.abs(b))).max(initial=0) <= 1e-6 * lam


def test_a_list_of_q_is_settled_by_cross_validation(api):
    data, cv = simulate("gaussian", 60, 20), {"folds": 4}
    result = fit(api, data, penalty={"kind": "lq", "q": [0.5, 1, 1.5, 2]}, cv=cv)
    alone = [fit(api, data, penalty={"kind": "lq", "q": q}, cv=cv) for q in (0.5, 1, 1.5, 2)]
    means = [min(one["cv"]["mean"]) for one in alone]
    close([candidate["mean"] for candidate in result["candidates"]], means, 1e-9)
    assert result["chosen"] == alone[np.argmin(means)]["chosen"]
    assert alone[1]["coefficients"] == fit(api, data, cv=cv)["coefficients"]


def test_the_adaptive_lasso_weighs_by_least_squares(api):
    data = simulate("gaussian", 120, 8)
    names, x, w, sd = design(data)
    ols = np.linalg.lstsq(np.c_[np.ones(120), x] * np.sqrt(w)[:, None], (data["y"] - data["o"]) * np.sqrt(w))[0][1:]
    factors = dict(zip(names, (np.abs(ols * sd).max() / np.abs(ols * sd)) ** 2, strict=True))
    result = fit(api, data, adaptive=2)
    close(list(result["factors"].values()), list(factors.values()), 1e-8)
    Problem(data, "gaussian", PENALTIES["lasso"], penalty_factors=factors).check(result)


def test_adaptive_weights_are_learnt_inside_each_fold(api):
    """Weights from all the rows would make noise look predictable."""
    rng = np.random.default_rng(0)
    data = {f"x{j}": rng.normal(size=50) for j in range(150)} | {"y": rng.normal(size=50)}
    cv = api.fit("path", data, y="y", adaptive=2, cv={"folds": 5})["cv"]
    assert min(cv["mean"]) > 0.85 * data["y"].var()


@pytest.mark.parametrize("share", [0, 0.4])
@pytest.mark.parametrize("family", MEAN)
def test_the_relaxed_lasso_refits_the_selected_columns(api, family, share):
    data = simulate(family, 120, 8)
    kept = [name for name, value in fit(api, data, family, lambda_=0.04)["chosen"]["coefficients"].items() if value]
    relaxed = fit(api, data, family, lambda_=0.04, relax=share)["chosen"]
    want = fit(api, data, family, x=kept, lambda_=0.04 * share)["chosen"]["coefficients"]
    assert 0 < len(kept) < 8 and "prior" not in relaxed
    close(list(relaxed["coefficients"].values()), [want.get(name, 0) for name in relaxed["coefficients"]], 1e-6)


@pytest.mark.parametrize("name", PENALTIES)
def test_the_three_forms_give_one_model(api, name):
    data = simulate("gaussian", 120, 8)
    first = fit(api, data, penalty=PENALTIES[name], lambda_=0.07)["chosen"]
    for form in {"bound": first["bound"]}, {"max_rss": first["rss"]}:
        assert fit(api, data, penalty=PENALTIES[name], **form)["chosen"]["lambda"] == pytest.approx(0.07, 1e-6)


def test_ridge_is_the_posterior_mean_under_its_prior(api):
    data = simulate("gaussian", 120, 8)
    result = fit(api, data, penalty={"kind": "ridge"}, standardize=False, lambda_=0.5)
    (names, x, w, _), prior = design(data), result["chosen"]["prior"]
    z, precision = x - w @ x, data["w"] / prior["sigma"] ** 2
    mean = np.linalg.solve(
        (z.T * precision) @ z + prior["rate"] * np.eye(8), (z.T * precision) @ (data["y"] - data["o"])
    )
    close(chosen(result, names), mean, 1e-9)
    assert prior["distribution"] == "normal"


def test_categories_and_splines_enter_whole(api):
    data = simulate("gaussian", 120, 2) | {"g": ["a", "b", "c", "d"] * 30}
    x = [{"column": "x0", "kind": "natural", "df": 4}, "g", "x1"]
    result = fit(api, data, x=x, penalty={"kind": "group-lasso"}, figures=True)
    assert [len(group["columns"]) for group in result["groups"]] == [4, 3, 1] and "groups" in result["figures"]
    for group in result["groups"]:
        inside = np.array([result["coefficients"][name] for name in group["columns"]]) != 0
        assert (inside == (np.array(group["norms"]) > 0)).all() and 0 < inside.mean() < 1


def test_stability_tells_signal_from_luck(api):
    rng = np.random.default_rng(2)
    data = {f"x{j}": rng.normal(size=200) for j in range(12)} | {"g": ["a", "b", "c", "d"] * 50}
    data["y"] = data["x0"] + 3 * (np.arange(200) % 4 == 2) + rng.normal(size=200)
    shares = api.fit("path", data, y="y", lambda_=0.15, stability={"resamples": 40})["stability"]["shares"]
    assert (shares.pop("x0"), shares.pop("g")) == (1, 1) and 0 < np.mean(list(shares.values())) < 0.3


@pytest.mark.parametrize(
    ("more", "words"),
    [
        ({"solver": "lars", "penalty": {"kind": "ridge"}}, "'auto', 'coordinate-descent', 'ista', 'fista'"),
        ({"solver": "fista", "penalty": {"kind": "lq", "q": 0.5}}, "Choose from 'auto', 'coordinate-descent'."),
        ({"penalty": {"kind": "lq", "q": 0}}, "greater than 0"),
        ({"penalty": {"kind": "group-lasso", "groups": [["x0", "X1"]]}}, "Did you mean 'x1'"),
        ({"penalty": {"kind": "group-lasso", "groups": [["x0"], ["x0"]]}}, "twice"),
        ({"penalty": {"kind": "group-lasso", "groups": [["x0", "x1"]]}, "penalty_factors": {"x0": 2}}, "the same"),
        ({"penalty": {"kind": "tikhonov"}}, "'matrix' or a 'difference'"),
        ({"penalty": {"kind": "tikhonov", "matrix": [[1, 2]]}}, "3 columns"),
        ({"penalty": {"kind": "tikhonov", "difference": 3}}, "needs 4 penalised columns"),
        ({"penalty": {"kind": "ridge"}, "stability": {}}, "sets coefficients to 0"),
        ({"penalty_factors": {"x0": 0, "x1": 0, "x2": 0}}, "no path"),
        ({"signs": {"x9": "positive"}}, "no term"),
    ],
)
def test_refusals(api, more, words):
    assert words in api.refusal("fits/path", data=simulate("gaussian", 30, 3), y="y", x=["x0", "x1", "x2"], **more)


@pytest.mark.parametrize("family", ["gaussian", "poisson"])
@pytest.mark.parametrize(
    "more",
    [{"relax": 0}, {"penalty": {"kind": "lq", "q": 0.5}}, {"penalty": {"kind": "ridge"}}, {"penalty_factors": FACTORS}],
)
def test_the_held_out_null_has_no_predictor_whatever_the_penalty(api, family, more):
    data, folds = simulate(family, 90, 8), np.arange(90) % 3
    y, w, o = (np.asarray(data[name], float) for name in "ywo")
    total = 0
    for test in (folds == k for k in range(3)):
        if family == "gaussian":
            losses = (y - o - np.average((y - o)[~test], weights=w[~test])) ** 2
        else:
            mean = np.exp(o) * (w * y)[~test].sum() / (w * np.exp(o))[~test].sum()
            losses = 2 * special.kl_div(y, mean)
        total += (w * losses)[test].sum()
    found = fit(api, data | {"fold": folds}, family, cv={"column": "fold"}, lambdas=[0.3, 0.1], **more)
    close(found["cv"]["null_mean"], total / w.sum(), 1e-8)
