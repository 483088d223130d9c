"""Paths for classes, with their optimality conditions recomputed in plain NumPy."""

import numpy as np
import pytest
from scipy import special
from support import close, codes
from support.paths import design, simulate

FAMILIES = "multinomial", "ordinal"
FACTORS = {"x0": 0, "x2": 2.5, "x3": 0.2}
NETS = {1: {"kind": "lasso"}, 0: {"kind": "ridge"}, 0.3: {"kind": "elastic-net", "alpha": 0.3}}


def graded(n, p, count=4):
    data = simulate("gaussian", n, p)
    y = data.pop("y") + data.pop("o")
    return data | {"y": np.digitize(y, np.quantile(y, np.linspace(0, 1, count + 1)[1:-1] ** 0.8))}


def fit(api, data, family="multinomial", **more):
    return api.fit("path", data, y="y", weights="w", family=family, **more)


def models(result, names):
    """Each λ's intercepts (one for each link) and slopes (sets × columns)."""
    sets = result.get("classes", {"": result}).values()
    zeros = [0] * len(result["lambdas"])
    slopes = np.array([[one["coefficients"].get(name, zeros) for name in names] for one in sets])
    levels = -np.array(list(result["cuts"].values())) if "cuts" in result else [one["intercepts"] for one in sets]
    return list(zip(np.transpose(levels), slopes.transpose(2, 0, 1), strict=True))


def likelihood(family, link, y):
    """Each class's chance, and the slope of each row's log-likelihood in each link."""
    own = np.arange(len(link) + (family == "ordinal"))[:, None] == y
    if family == "multinomial":
        return special.softmax(link, axis=0), own - special.softmax(link, axis=0)
    above = special.expit(link)
    chances = -np.diff(above, axis=0, prepend=1, append=0)
    return chances, above * special.expit(-link) * np.diff(own * 1.0, axis=0) / (chances * own).sum(axis=0)


def check(result, data, family, alpha=1, standardize=True, factors=None):
    (names, x, w, sd), y = design(data), data["y"]
    scale, f = sd if standardize else 1, np.array([(factors or {}).get(name, 1.0) for name in names])
    assert max(result["optimality"]) <= 3e-8 and "not-converged" not in codes(result)
    for place, (levels, beta) in enumerate(models(result, names)):
        lam, b = result["lambdas"][place], beta * scale
        chances, score = likelihood(family, levels[:, None] + beta @ x.T, y)
        pull = (score * w) @ (x - w @ x) / scale
        pull = pull.sum(axis=0, keepdims=True) if family == "ordinal" else pull
        off = np.abs(pull - lam * f * (alpha * np.sign(b) + (1 - alpha) * b)) - (b == 0) * lam * alpha * f
        assert max(off.max(), np.abs(score @ w).max()) <= 3e-8 * lam + 1e-13
        deviance = -2 * data["w"] @ np.log(chances[y, np.arange(len(y))])
        bound = (f * (alpha * np.abs(b) + (1 - alpha) * b**2 / 2)).sum()
        assert (result["deviance"][place], result["bounds"][place]) == pytest.approx((deviance, bound), 1e-8)


@pytest.mark.parametrize(("n", "p"), [(120, 6), (24, 60)])
@pytest.mark.parametrize("alpha", NETS)
@pytest.mark.parametrize("family", FAMILIES)
def test_every_lambda_is_at_its_optimum(api, family, alpha, n, p):
    data = graded(n, p)
    grid = [3, 0.001, 0.1, 0.02]
    check(
        fit(api, data, family, penalty=NETS[alpha], select="bic", lambdas=grid if p > n else None), data, family, alpha
    )
    more = {"penalty_factors": FACTORS, "standardize": False, "lambdas": grid, "lambda_": 0.05}
    check(fit(api, data, family, penalty=NETS[alpha], **more), data, family, alpha, False, FACTORS)


@pytest.mark.parametrize("family", FAMILIES)
def test_many_rows_are_summed_in_runs(api, family):
    data = graded(17_000, 2, 3)
    check(fit(api, data, family, lambdas=[0.1, 0.001]), data, family)


@pytest.mark.parametrize("family", FAMILIES)
def test_two_classes_are_the_logistic_lasso(api, family):
    data = graded(120, 6, 2) | {"w": np.ones(120)}
    ours, want = (fit(api, data, one, lambda_=0.03, lambdas=[0.1]) for one in (family, "binomial"))
    for name in "lambda_max", "df", "deviance", "bic":
        close(ours[name], want[name], 1e-7)
    close(ours["chosen"]["deviance"], want["chosen"]["deviance"], 1e-7)


def test_the_df_of_ridge_is_the_trace_of_its_hat_matrix(api):
    data = graded(120, 3)
    result = fit(api, data, penalty=NETS[0], lambdas=[0.05], penalty_factors={"x1": 3})
    names, x, w, sd = design(data)
    ((levels, beta),), z = models(result, names), np.c_[np.ones(120), x / sd]
    chances = special.softmax(levels + x @ beta.T, axis=1)
    rows = zip(w, chances, z, strict=True)
    hessian = sum(v * np.kron(np.diag(p) - np.outer(p, p), np.outer(row, row)) for v, p, row in rows)
    hat = np.linalg.pinv(hessian + 0.05 * np.diag([0, 1, 3, 1] * 4), 1e-12) @ hessian
    close(result["df"], [np.trace(hat)], 1e-7)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_model_is_chosen_by_its_df_or_bound(api, family):
    data, grid = graded(120, 6), {"lambdas": [0.1, 0.01]}
    bound = fit(api, data, family, lambda_=0.04, **grid)["chosen"]["bound"]
    assert fit(api, data, family, bound=bound, **grid)["chosen"]["lambda"] == pytest.approx(0.04, 1e-6)
    chosen = fit(api, data, family, df=6, **grid)["chosen"]
    assert chosen["df"] == 6 < fit(api, data, family, lambda_=chosen["lambda"] * 0.999, **grid)["chosen"]["df"]
    assert fit(api, data, family, lambda_=0, **grid)["chosen"]["df"] == (9 if family == "ordinal" else 21)


@pytest.mark.parametrize("family", FAMILIES)
def test_cross_validation_refits_each_fold_and_skips_a_class_that_it_lacks(api, family):
    data, grid = graded(90, 3) | {"fold": np.arange(90) % 3}, {"lambdas": [0.1, 0.01]}
    data["y"] = np.where(np.arange(90) == 4, 1.5, data["y"])
    x = [{"column": "x0", "kind": "natural", "df": 2}, "x1", "x2"]
    result, total = fit(api, data, family, x=x, cv={"column": "fold"}, **grid), 0.0
    for fold in range(3):
        train, test = ({name: v[(data["fold"] == fold) == out] for name, v in data.items()} for out in (False, True))
        classes = fit(api, train, family, x=x, lambda_=0.01, at=test, **grid)["predictions"]["classes"]
        rows = [(i, f"{y:g}") for i, y in enumerate(test["y"]) if y != 1.5]
        total -= 2 * sum(test["w"][i] * np.log(classes[y]["mean"][i]) for i, y in rows)
    close(result["cv"]["mean"][1], total / np.delete(data["w"], 4).sum(), 1e-7)
    assert any("For '1.5', one fold holds every row" in one["message"] for one in result["warnings"])


def test_folds_share_out_each_class_and_keep_subjects_whole(api):
    data = graded(120, 3)
    rare = data | {"y": np.r_[7, 7, 8, 8, 9, 9, data["y"][6:]]}
    for seed in range(4):
        result = fit(api, rare, cv={"folds": 2, "seed": seed}, lambdas=[0.1])
        assert not any("one fold" in one["message"] for one in result["warnings"])
    repeated = {name: np.repeat(v[:30], 6) for name, v in data.items()} | {"who": [f"s{i // 6}" for i in range(180)]}
    result = fit(api, repeated, x=["x0", "x1"], lambdas=[0.1, 0.01])
    assert result["noise"]["subject"]["column"] == "who" and result["chosen"]["by"] == "cv-min"
    assert result["cv"] == fit(api, repeated, x=["x0", "x1"], lambdas=[0.1, 0.01], cv={"group": "who"})["cv"]


@pytest.mark.parametrize("family", FAMILIES)
def test_separation_is_told(api, family):
    data = graded(60, 2)
    data["x0"] = data["x0"] / 100 + data["y"]
    result = fit(api, data, family)
    check(result, data, family)
    assert "separation" in codes(result) and "separation" in codes(fit(api, data, family, lambda_=0, lambdas=[0.1]))
    refusal = api.refusal("fits/path", data=data, y="y", family=family, penalty_factors={"x0": 0})
    assert "separate the response on their own" in refusal


@pytest.mark.parametrize("family", FAMILIES)
def test_predictions_saved_models_groups_and_figures(api, family):
    data, grid = graded(120, 3), {"lambdas": [0.02], "lambda_": 0.02}
    names, x, *_ = design(data)
    at = {name: data[name][:5] for name in names}
    result = fit(api, data, family, at=at, figures=True, save_as=f"path-{family}", **grid)
    ((levels, beta),) = models(result, names)
    want = likelihood(family, levels[:, None] + beta @ x[:5].T, data["y"][:5])[0]
    saved = api.post(f"models/{result['model']['id']}/predict", data=at)["predictions"]
    for found in result["predictions"], saved:
        close([one["mean"] for one in found["classes"].values()], want, 1e-10)
    each = [] if family == "ordinal" else ["path-1", "path-2", "path-3", "path-4"]
    assert list(result["figures"]) == ["path", *each, "information"]
    twice = {name: np.tile(v, 2) for name, v in data.items()} | {"g": ["a"] * 120 + ["b"] * 120}
    groups = api.post("fits/path/grouped", data=twice, y="y", weights="w", family=family, by="g", **grid)["groups"]
    close([group["fit"]["chosen"]["deviance"] for group in groups], [result["chosen"]["deviance"]] * 2, 1e-9)


@pytest.mark.parametrize(
    ("more", "words"),
    [
        ({"penalty": {"kind": "lq", "q": 1.5}}, "cannot take the penalty 'lq'"),
        ({"signs": {"x0": "positive"}}, "cannot take 'signs'"),
        ({"relax": 0}, "cannot take 'relax'"),
        ({"stability": {}}, "cannot take 'stability'"),
        ({"solver": "fista"}, "cannot take 'solver'"),
        ({"cv": {"column": "same"}}, "too little to cross-validate"),
    ],
)
def test_refusals(api, more, words):
    data = graded(30, 2)
    data["same"] = data["y"]
    assert words in api.refusal("fits/path", data=data, y="y", x=["x0", "x1"], family="multinomial", **more)
