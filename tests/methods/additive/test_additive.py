import json

import numpy as np
import pytest
from scipy import interpolate, stats
from support import DATA, close, codes

from batten.families import FAMILIES
from batten.solvers.glm.columns import Dense
from batten.solvers.glm.deviance_sums import RowsInMemory
from batten.solvers.glm.penalised import PenalisedProblem

MGCV = json.loads((DATA / "mgcv_answers.json").read_text(encoding="utf-8"))
ROWS = {name: np.array(values) for name, values in MGCV["data"].items()}


def smooth(column, **more):
    return {"column": column, "kind": "smooth"} | more


MODELS = {
    "smooths": [smooth("a", k=10), smooth("b", k=8), smooth("e", k=6), "c", "g"],
    "tensor": [{"kind": "tensor", "columns": ["a", "b"], "k": [6, 4]}, "c", "g"],
    "by": [smooth("a", k=8, by="g"), "c"],
}


def additive(api, x, y="gaussian", data=ROWS, **more):
    family = y if y in ("binomial", "poisson") else "gaussian"
    return api.fit("additive", data, x=x, y=y, family=family, noise="plain", **more)


@pytest.mark.parametrize("want", MGCV["fits"], ids=lambda want: f"{want['model']}-{want['family']}")
def test_agrees_with_mgcv(api, want):
    def fit(**more):
        return additive(
            api, MODELS[want["model"]], want["family"], weights="w", offset="o", **{"at": MGCV["at"]} | more
        )

    for order, key in (1, "first"), (2, "second"):
        got = fit(derivative=order)
        for part in "estimate", "se":
            close(got["predictions"]["derivative"][part], want[key][part], 1e-4)
    close([got["df"] / want["df"], got["deviance"] / want["deviance"]], [1, 1], 1e-4)
    close(got["predictions"]["link"], want["link"]["estimate"], 1e-4)
    close(got["predictions"]["se"], want["link"]["se"], 1e-4)

    smooths = got["terms"][0]["levels"] if want["model"] == "by" else got["terms"][:-2]
    close([one["df"] for one in smooths], want["edf"], 1e-4)
    close([one["test"]["df"] for one in smooths], want["test_df"], 1e-4)
    # mgcv computes these tails to an absolute 2e-5.
    np.testing.assert_allclose([one["test"]["p_value"] for one in smooths], want["p_value"], rtol=2e-3, atol=2e-5)
    np.testing.assert_allclose(
        [term["test"]["p_value"] for term in got["terms"][-2:]], want["plain_p_value"], rtol=2e-3
    )

    contrast = fit(at=MGCV["at"] | {"g": ["q"] * 4}, reference={"g": "p"})["predictions"]["contrast"]
    estimate, upper = (
        contrast[key] if want["family"] == "gaussian" else np.log(contrast[key]) for key in ("estimate", "upper")
    )
    critical = stats.t.ppf(0.975, 400 - want["df"] if want["family"] == "gaussian" else np.inf)
    close(estimate, want["difference"]["estimate"], 1e-4)
    close(np.subtract(upper, estimate) / critical, want["difference"]["se"], 1e-4)


@pytest.mark.parametrize("want", MGCV["steps"], ids=lambda want: "-".join(list(want.values())[:3]))
def test_stepwise_takes_the_steps_of_r(api, want):
    a, b = ({"column": column, "kind": "natural", "df": 3} for column in "ab")
    x = [a, b, "c", "e", "g", {"kind": "interaction", "terms": [a, "g"]}]
    fit = additive(api, x, want["family"], weights="w", stepwise={key: want[key] for key in ("direction", "select")})
    steps = fit["stepwise"]["steps"]
    close([step["deviance"] for step in steps], want["deviance"], 1e-8)
    assert fit["deviance"] == steps[-1]["deviance"] and "after-selection" in codes(fit)
    assert all(option["value"] > steps[-1]["value"] for option in steps[-1]["options"])


def test_stepwise_among_smooths_drops_noise_and_may_drop_everything(api):
    fit = additive(api, MODELS["smooths"][:3], stepwise={"select": "bic"}, at={"a": [0.5], "b": [3]})
    assert fit["terms"][0]["name"] == "a" and "e" not in [term["name"] for term in fit["terms"]]
    assert fit["terms"][0]["drop"]["aic"] > fit["aic"]
    empty = additive(api, [smooth("e")], stepwise={"select": "bic"}, at={"e": [0.5]}, features=True, figures=True)
    assert (empty["terms"], empty["df"], empty["curve"]) == ([], 1, None)
    close(empty["predictions"]["mean"], ROWS["gaussian"].mean(), 1e-12)


@pytest.mark.parametrize("family", ["gaussian", "binomial", "poisson"])
def test_remls_derivatives_are_exact(family):
    rng = np.random.default_rng(0)
    columns = np.vstack([np.ones(400), rng.normal(size=(8, 400))])
    diagonals = np.pad(
        rng.uniform(1, 30, (3, 7)) * [[1] * 4 + [0] * 3, [0, 0, 1, 1, 1, 0, 0], [0] * 5 + [1] * 2], [(0, 0), (2, 0)]
    )
    problem = PenalisedProblem(
        RowsInMemory(Dense(columns), FAMILIES[family].likelihood(ROWS[family] * 1.0, ROWS["w"] * 1.0, ROWS["o"])),
        diagonals,
    )
    rho, steps = np.array([0.5, 2.0, 1.0]), 1e-4 * np.eye(3)
    gradient, hessian = problem.derivatives(problem.fit(rho))
    sides = [[problem.fit(rho + side * step) for step in steps] for side in (1, -1)]
    pairs = list(zip(*sides, strict=True))
    close(gradient, [(up.reml - down.reml) / 2e-4 for up, down in pairs], 1e-6)
    close(hessian, [(problem.derivatives(up)[0] - problem.derivatives(down)[0]) / 2e-4 for up, down in pairs], 1e-6)


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
@pytest.mark.parametrize("df", [1, 2.5, 7, 9])
def test_a_term_may_fix_its_df(api, family, df):
    x = [smooth("a", k=10, df=df), smooth("b"), {"kind": "tensor", "columns": ["c", "e"], "df": 6}]
    terms = additive(api, x, family, weights="w")["terms"]
    close([terms[0]["df"], terms[2]["df"]], [df, 6], 1e-6)


@pytest.mark.parametrize("family", ["gaussian", "poisson"])
def test_a_smooth_on_every_knot_is_the_smoothing_spline(api, family):
    data = ROWS | {"a": ROWS["a"].round(1)}
    more = {"at": {"a": [0, 0.2, 0.7]}, "features": True}
    fit, spline = (
        additive(api, [smooth("a")], family, data, **more),
        api.fit("smoothing-spline", data, x="a", y=family, family=family, noise="plain", **more),
    )
    for key in "mean", "se":
        close(fit["predictions"][key], spline["predictions"][key], 1e-4)
    close(np.log(fit["terms"][0]["nonlinear"]["p_value"]), np.log(spline["nonlinear"]["p_value"]), 1e-5)
    assert "basis-reduced" in codes(fit)


@pytest.mark.parametrize("family", ["gaussian", "binomial", "poisson"])
@pytest.mark.parametrize(("monotone", "sign"), [("increasing", 1), ("decreasing", -1)])
def test_a_monotone_smooth_never_turns(api, family, monotone, sign):
    free, bound = (
        additive(api, [smooth("a", **more), "g"], family, weights="w") for more in ({}, {"monotone": monotone})
    )
    assert (
        (sign * np.diff(free["curve"]["mean"])).min() < -1e-4 < -1e-9 < (sign * np.diff(bound["curve"]["mean"])).min()
    )
    assert free["deviance"] < bound["deviance"] <= additive(api, ["g"], family, weights="w")["deviance"] * (1 + 1e-12)


def test_a_constraint_that_already_holds_changes_nothing(api):
    data = {"a": ROWS["a"], "y": np.exp(3 * ROWS["a"]) + 3 * ROWS["a"] + ROWS["c"] / 5}
    free, bound = (additive(api, [smooth("a", **more)], "y", data) for more in ({}, {"monotone": "increasing"}))
    close(bound["curve"]["mean"], free["curve"]["mean"], 1e-10)


def test_the_check_of_k(api):
    data = {"a": ROWS["a"], "y": np.sin(25 * ROWS["a"]) + ROWS["c"] / 2}
    small, enough = (additive(api, [smooth("a", k=k)], "y", data) for k in (6, 30))
    assert small["terms"][0]["basis_check"]["too_small"] and "basis-too-small" in codes(small)
    assert not enough["terms"][0]["basis_check"]["too_small"] and enough["warnings"] == []


def test_terms_add_up_to_the_prediction(api):
    fit = additive(api, [smooth("a"), {"column": "b", "kind": "log"}], at=ROWS)
    parts = [np.interp(ROWS[term["name"]], term["curve"]["x"], term["curve"]["mean"]) for term in fit["terms"]]
    close(sum(parts) + ROWS["gaussian"].mean(), fit["predictions"]["mean"], 1e-3)
    surface = additive(api, MODELS["tensor"][:1])["terms"][0]["surface"]
    at = {"a": [surface["x"][5]], "b": [surface["y"][12]]}
    close(
        surface["mean"][12][5] + ROWS["gaussian"].mean(),
        additive(api, MODELS["tensor"][:1], at=at)["predictions"]["mean"],
        1e-9,
    )


def least_squares(columns, y):
    design = np.column_stack([np.ones(len(y)), *columns])
    return design @ np.linalg.lstsq(design, y)[0]


def test_an_interaction_alone_is_the_products_of_its_columns(api):
    a, b, c, y = (ROWS[name] for name in ("a", "b", "c", "gaussian"))
    square = {"column": "a", "kind": "polynomial", "degree": 2}
    fit = additive(api, [{"kind": "interaction", "terms": [square, "b"]}], at=ROWS)
    close(fit["predictions"]["mean"], least_squares([a * b, a * a * b], y), 1e-10)
    fit = additive(api, ["a", {"kind": "interaction", "terms": ["a", "b", "c"]}], at=ROWS)
    close(fit["predictions"]["mean"], least_squares([a, a * b * c], y), 1e-10)


def test_taylor_gives_every_monomial_with_its_coefficient(api):
    a, b, term = ROWS["a"], ROWS["b"], {"kind": "taylor", "columns": ["a", "b"], "degree": 2}
    monomials = np.column_stack([a, b, a * a, a * b, b * b])
    close(api.post("basis", data=ROWS, x=term)["matrix"], monomials, 1e-14)
    fit = api.fit("regression-spline", ROWS | {"y": 7 + monomials @ [1, 2, 3, 4, 5]}, x=term, y="y")
    close([fit["intercept"], *fit["coefficients"].values()], [7, 1, 2, 3, 4, 5], 1e-10)


def test_a_periodic_term_spans_the_periodic_cubic_splines(api):
    knots, x = np.array([1, 3, 4, 9, 13.0]), 30 * ROWS["a"] - 5
    spline = interpolate.CubicSpline(knots, [2, -1, 0, 5, 2], bc_type="periodic")
    term = {"column": "x", "kind": "periodic", "period": 12, "knots": knots[:-1]}
    fit = additive(api, [term], "y", {"x": x, "y": spline(x)}, at={"x": [100.5, -77]}, derivative=1)
    close(fit["predictions"]["mean"], spline([100.5, -77]), 1e-11)
    close(fit["predictions"]["derivative"]["estimate"], spline([100.5, -77], 1), 1e-11)
    assert (fit["df"], fit["warnings"]) == (4, [])


@pytest.mark.parametrize(
    "term",
    [
        *(
            {"column": "b", "kind": kind}
            for kind in ("log", "sqrt", "exp", "polynomial", "bspline", "natural", "smooth")
        ),
        {"column": "b", "kind": "natural", "boundary": [2.5, 5]},
        {"column": "b", "kind": "periodic", "period": 3},
        {"kind": "taylor", "columns": ["a", "b"], "degree": 3},
        {
            "kind": "interaction",
            "terms": ["b", {"column": "b", "kind": "natural"}, {"column": "b", "kind": "log"}],
        },
    ],
)
def test_derivatives_are_those_of_the_predictions(api, term):
    b, h = np.array([2.1, 3.3, 6.2]), 1e-3
    fits = [
        additive(api, [term], at={"a": [0.3] * 9, "b": [*(b - h), *b, *(b + h)]}, along="b", derivative=k)
        for k in (1, 2)
    ]
    low, middle, high = np.reshape(fits[0]["predictions"]["mean"], (3, 3))
    close(fits[0]["predictions"]["derivative"]["estimate"][3:6], (high - low) / (2 * h), 1e-5)
    close(fits[1]["predictions"]["derivative"]["estimate"][3:6], (high - 2 * middle + low) / h**2, 1e-4)


def test_presets_put_knots_at_harrells_percentiles(api):
    for count, levels in (3, [10, 50, 90]), (4, [5, 35, 65, 95]), (5, [5, 27.5, 50, 72.5, 95]):
        basis = api.post("basis", data=ROWS, x={"column": "b", "kind": "natural", "preset": f"rcs-{count}"})
        close(sorted(basis["knots"] + basis["boundary"]), np.percentile(ROWS["b"], levels), 1e-14)


def test_a_repeated_or_constant_term_is_named_and_changes_nothing(api):
    data = ROWS | {"twice": 2 * ROWS["c"] + 1, "same": np.full(400, 0.1)}
    plain, fit = (additive(api, [smooth("a"), "c", *more], data=data, at=data) for more in ([], ["twice", "same"]))
    close(fit["predictions"]["mean"], plain["predictions"]["mean"], 1e-7)
    assert [term["df"] for term in fit["terms"][1:]] == [1, 0, 0] and {"collinear", "constant-column"} <= set(
        codes(fit)
    )


def test_a_level_with_no_events_leaves_the_smooths_alone(api):
    rare = np.arange(400) < 12
    data = ROWS | {"rare": np.where(rare, "yes", "no"), "binomial": np.where(rare, 0, ROWS["binomial"])}
    fit = additive(api, [smooth("a"), "rare"], "binomial", data, weights="w")
    assert "separation" in codes(fit) and "not-converged" not in codes(fit)
    without = additive(
        api, [smooth("a")], "binomial", {name: values[~rare] for name, values in data.items()}, weights="w"
    )
    close(fit["terms"][0]["df"], without["terms"][0]["df"], 0.03)


@pytest.mark.parametrize(
    ("x", "more", "words"),
    [
        ([smooth("a", k=5, df=5)], {}, "at most 4"),
        ([smooth("g")], {}, "holds labels"),
        (["a", smooth("a")], {}, "Two terms are named 'a'"),
        ([{"kind": "tensor", "columns": ["a", "a"]}], {}, "twice"),
        ([{"kind": "interaction", "terms": ["g", smooth("a")]}], {}, "'x[0].terms[1]' has the unknown kind 'smooth'"),
        ([{"column": "a", "kind": "periodic", "period": 1, "knots": [0, 0.5, 1]}], {}, "within one period"),
        (["a", "g"], {"along": "g"}, "'along' needs"),
        (["a", "g"], {"hold": {"g": "z"}}, "saw no 'z'"),
        (["a", "g"], {"reference": {"A": 1}}, "Did you mean 'a'"),
        (["a"], {"difference": {}}, "category"),
        (["g"], {"features": True}, "no number or date column"),
    ],
)
def test_refusals(api, x, more, words):
    assert words in api.refusal("fits/additive", data=ROWS, x=x, y="gaussian", **more)


def test_penalised_terms_belong_to_additive(api):
    for method, x in ("regression-spline", smooth("a")), ("path", [smooth("a")]):
        assert "the method additive" in api.refusal(f"fits/{method}", data=ROWS, x=x, y="gaussian")
