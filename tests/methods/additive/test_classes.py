"""Additive models of classes and of grades."""

import numpy as np
import pytest
from scipy import special
from support import DATA, assert_alike, close, codes

from batten.families.multinomial import Multinomial
from batten.families.ordinal import Ordinal
from batten.solvers.additive.class_likelihoods import counted_classes
from batten.solvers.additive.class_problem import ClassProblem
from batten.solvers.glm.columns import Dense

FAMILIES = ["multinomial", "ordinal"]
SMOOTH = {"kind": "smooth", "column": "x", "k": 8}


def chances(reply, end="mean"):
    return np.array([one[end] for one in reply["predictions"]["classes"].values()], dtype=float)


def graded(n, seed=0, spread=0.0):
    """With a `spread` the noise widens along z, and the odds are not proportional."""
    random = np.random.default_rng(seed)
    x, z = random.random(n), random.normal(size=n)
    latent = 1.5 * np.sin(6 * x) + z + random.logistic(size=n) * np.exp(spread * z)
    return {"x": x, "z": z, "g": random.choice(list("abc"), n), "y": np.digitize(latent, [-1.2, 0, 1.5])}


def test_grades_are_polr_s(api):
    """R: MASS::polr(Age ~ Days + Sex + Lrn, quine)"""
    data, levels = api.upload(DATA / "quine.csv")["id"], ["F0", "F1", "F2", "F3"]
    fit = api.fit("additive", data, y="Age", x=["Days", "Sex", "Lrn"], family="ordinal", levels=levels, noise="plain")
    found = [term["coefficients"][0] for term in fit["terms"]] + fit["cuts"]
    close(
        [one["estimate"] for one in found], [0.02319696, -0.4354503, -1.0455715, -1.947277, -0.3899678, 0.992085], 1e-6
    )
    close([one["se"] for one in found], [0.00922766, 0.3113853, 0.3184301, 0.353751, 0.3204681, 0.3296194], 1e-5)
    close([fit["deviance"], fit["aic"]], [382.7482167, 394.7482167], 1e-9)
    close(found[2]["odds_ratio"]["upper"], np.exp(-1.0455715 + 1.959964 * 0.3184301), 1e-5)


def test_classes_are_multinom_s(api):
    """R: nnet::multinom(race ~ lwt + age + smoke, birthwt)"""
    data, at = api.upload(DATA / "birthwt.csv")["id"], {"lwt": [110, 160], "age": [18, 30], "smoke": [1, 0]}
    fit = api.fit("additive", data, y="race", x=list(at), at=at, family="multinomial", noise="plain")
    close(chances(fit), [[0.14334254, 0.12137477], [0.23845749, 0.25763603], [0.61819997, 0.6209892]], 1e-6)
    close([fit["deviance"], fit["aic"]], [319.5179277, 335.5179277], 1e-9)
    found = [[one["estimate"], one["se"]] for one in fit["terms"][2]["coefficients"]]
    close(found, [[-1.24915177, 0.5488545], [0.70247693, 0.47436728]], 1e-5)


def test_smooths_of_grades_are_near_mgcv_s(api):
    """R: gam(g ~ s(Wind, bs="cr", k=8) + s(Month, bs="cr", k=5), ocat(R=4), method="REML"). It takes the cuts for
    smoothing parameters, and here they are coefficients, so the two differ by a term in 1 / n."""
    air = api.values(api.upload(DATA / "airquality.csv"))
    data = {"Wind": air["Wind"], "Month": air["Month"], "g": np.digitize(air["Temp"], [72, 79, 85])}
    x = [{"kind": "smooth", "column": name, "k": k} for name, k in (("Wind", 8), ("Month", 5))]
    fit = api.fit("additive", data, y="g", x=x, family="ordinal", at={"Wind": [6, 12], "Month": [7, 9]})
    close(chances(fit).T, [[0.01506, 0.08556, 0.27476, 0.62462], [0.28611, 0.45959, 0.1946, 0.05969]], 0.02)
    close([term["df"] for term in fit["terms"]], [1.2086, 3.3442], 0.02)


@pytest.mark.parametrize("kind", [Multinomial, Ordinal])
def test_reml_s_gradient_and_the_slopes_of_the_log_odds_are_exact(kind):
    random, family = np.random.default_rng(1), kind(tuple("abcd"))
    rows = counted_classes(family, random.integers(4, size=80) * 1.0, random.uniform(0.5, 2, 80))
    x = Dense(np.vstack([np.ones(80), random.normal(size=(5, 80)) + rows.y / 2]))
    problem, rho = ClassProblem(x, rows, np.array([[0, 0, 1, 2, 0, 0], [0, 0, 0, 1, 3, 1.0]])), np.array([1.0, 2.0])
    steps = [problem.fit(rho + step).reml - problem.fit(rho - step).reml for step in 1e-4 * np.eye(2)]
    close(problem.derivatives(trial := problem.fit(rho))[0], np.array(steps) / 2e-4, 1e-6)
    link = rows.predictors(x, trial.point.b @ problem.lift)
    for k, step in enumerate(1e-5 * np.eye(len(link))[:, :, None]):
        above, below = (special.logit(family.chances(link + sign * step)) for sign in (1, -1))
        close(family.log_odds_slopes(link)[1][:, k], (above - below) / 2e-5, 1e-7)


@pytest.mark.parametrize(("family", "names"), [("multinomial", "cadb"), ("ordinal", "dcba")])
def test_the_fit_does_not_depend_on_which_class_is_first(api, family, names):
    data, at = graded(300), {"x": [0.1, 0.6], "z": [0, 1]}
    asked = {"y": "y", "x": [SMOOTH, "z"], "family": family, "at": at}
    one = api.fit("additive", data, **asked)
    other = api.fit("additive", data | {"y": np.array(list(names))[data["y"]]}, levels=list("abcd"), **asked)
    for end in "mean", "lower", "upper":
        close(chances(other, end)[["abcd".index(name) for name in names]], chances(one, end), 1e-6)
    assert_alike([term["test"] for term in other["terms"]], [term["test"] for term in one["terms"]], 1e-5)


@pytest.mark.parametrize("family", FAMILIES)
def test_every_kind_of_term_is_saved_exported_and_predicts_the_same(api, family):
    data = graded(300) | {"u": np.arange(300) % 24, "v": np.arange(300) % 7, "who": np.arange(300) // 30}
    x = [
        SMOOTH | {"by": "g", "k": 4},
        {"kind": "tensor", "columns": ["z", "v"], "k": 3},
        {"kind": "smooth", "column": "u", "period": 24, "k": 5},
        {"kind": "random", "column": "who"},
    ]
    at = {
        "x": [0.2, 0.5, 0.4],
        "z": [0, 1, 0],
        "g": ["a", "c", "new"],
        "u": [1, 25, 3],
        "v": [2, 3, 4],
        "who": [0, 99, 1],
    }
    fit = api.fit("additive", data, y="y", x=x, family=family, at=at, save_as=f"terms-{family}", figures=True)
    assert set(fit["figures"]) == {"curve", *(f"chances:{name}" for name in "xzvug")}
    close(chances(fit)[:, :2].sum(axis=0), [1, 1], 1e-12)
    assert fit["predictions"]["label"][2] is None and "not-converged" not in codes(fit)
    route = f"models/{fit['model']['id']}"
    assert_alike(api.post(f"{route}/predict", data=at)["predictions"], fit["predictions"])
    compact = api.get(f"{route}/export") | {"name": f"back-{family}"}
    back = api.send("models", **compact).json()
    assert_alike(api.post(f"models/{back['id']}/predict", data=at)["predictions"], fit["predictions"], 1e-9)
    compact["equations"][0]["predictor"]["intercepts"].pop()
    assert "does not hold together" in api.refusal("models", **compact)


def test_an_empty_cell_gains_half_a_case_as_firth_s_fit_does(api):
    counts = np.array([[10, 5, 0], [4, 6, 8]])
    data = {"g": list("aabbb"), "y": list("pqpqr"), "n": counts[counts > 0]}
    asked = {"y": "y", "x": ["g"], "weights": "n", "family": "multinomial", "at": {"g": ["a", "b"]}}
    fit = api.fit("additive", data, **asked)
    close(chances(fit), (counts.T + 0.5) / (counts + 0.5).sum(axis=1), 1e-3)
    plain = api.fit("additive", data, noise="plain", **asked)
    close(chances(plain), counts.T / counts.sum(axis=1), 1e-6)
    assert "separation" in set(codes(fit)) & set(codes(plain)) and "survey_weights" not in fit["noise"]


@pytest.mark.parametrize("family", FAMILIES)
def test_classes_that_a_curve_separates_give_a_finite_fit(api, family):
    x = np.linspace(0, 1, 90)
    data = {"x": x, "y": np.digitize(np.abs(x - 0.5), [0.15, 0.3])}
    fit = api.fit("additive", data, y="y", x=[SMOOTH], family=family, at={"x": [0.5, 0.27, 0.9]})
    assert fit["predictions"]["label"] == ["0", "1", "2"] and codes(fit) == ["separation"]
    assert chances(fit, "lower").min() > 0 and np.diag(chances(fit)).max() < 1


def test_one_cut_in_a_gap_between_the_grades_counts_as_separation(api):
    random = np.random.default_rng(0)
    x, cuts = np.r_[random.uniform(-22, -20, 50), random.uniform(-3, 3, 150)], np.array([[-11.0], [0.0]])
    data, at = {"x": x, "y": np.digitize(x + random.logistic(size=200), cuts[:, 0])}, np.array([-21.0, -1.0, 1.0])
    truth = np.diff(special.expit(cuts - at), axis=0, prepend=0, append=1)
    asked = {"y": "y", "x": ["x"], "family": "ordinal", "at": {"x": at}}
    fit = api.fit("additive", data, **asked)
    assert codes(fit) == codes(api.fit("additive", data, noise="plain", **asked)) == ["separation"]
    lower, upper = chances(fit, "lower"), chances(fit, "upper")
    # Added cases keep a band off 0 and 1, so it can hold only the chances that are not nearly those.
    assert ((lower < truth) & (truth < upper))[1:, 1:].all() and (upper - lower).max() < 0.3
    close(chances(fit)[0], truth[0], 0.01)


def test_the_score_test_finds_the_term_whose_odds_are_not_proportional(api):
    asked = {"y": "y", "x": [SMOOTH, "z"], "family": "ordinal"}
    assert codes(api.fit("additive", graded(1000), **asked)) == []
    fit = api.fit("additive", graded(1000, spread=0.6), **asked)
    assert codes(fit) == ["odds-not-proportional"] and "'multinomial'" in fit["warnings"][0]["message"]
    assert min(fit["proportional_odds"]["terms"], key=lambda term: term["p_value"])["name"] == "z"


def test_the_score_test_of_two_groups_is_pearson_s_and_a_slight_departure_is_no_warning(api):
    """The alternative is then the saturated model."""
    counts = np.array([[30_000, 40_000, 30_000], [19_000, 39_000, 42_000]])
    data = {"g": list("aaabbb"), "y": [1, 2, 3] * 2, "n": counts.ravel()}
    fit = api.fit("additive", data, y="y", x=["g"], weights="n", family="ordinal", at={"g": ["a", "b"]})
    expected, odds = chances(fit).T * 100_000, fit["proportional_odds"]
    close(odds["statistic"], ((counts - expected) ** 2 / expected).sum(), 1e-6)
    assert odds["df"] == 1 and odds["p_value"] < 0.001 and codes(fit) == []


@pytest.mark.parametrize("family", FAMILIES)
def test_copies_of_a_subject_and_survey_weights_add_no_precision(api, family):
    data, asked = graded(300), {"y": "y", "x": ["x", "z"], "family": family, "at": {"x": [0.3], "z": [0.5]}}
    copies = {name: np.repeat(own, 4) for name, own in (data | {"id": np.arange(300)}).items()}
    fits = [
        api.fit("additive", data, **asked),
        api.fit("additive", copies, **asked),
        api.fit("additive", data | {"w": np.full(300, 1000.5)}, weights="w", **asked),
    ]
    assert fits[1]["noise"]["subject"]["count"] == 300 and fits[2]["noise"]["survey_weights"]
    widths = [chances(fit, "upper") - chances(fit, "lower") for fit in fits]
    close(widths[1:], [widths[0]] * 2, 0.12)


def test_runs_of_one_class_are_pointed_out(api):
    data = {"x": np.arange(600), "y": np.repeat(np.random.default_rng(0).choice(list("abc"), 120), 5)}
    assert "autocorrelation" in codes(api.fit("additive", data, y="y", x=[SMOOTH], family="multinomial"))


def test_each_group_has_its_own_curves_and_shares(api):
    data = graded(240)
    reply = api.post("fits/additive/grouped", data=data, by="g", y="y", x=[SMOOTH], family="ordinal", figures=True)
    for group in reply["groups"]:
        seen, own = group["fit"]["curve"]["observed"], data["y"][data["g"] == group["level"]]
        close([np.dot(seen["weight"], shares) for shares in seen["classes"].values()], np.bincount(own), 1e-12)
        assert "curve" in group["fit"]["figures"]


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ({"stepwise": {}}, "'stepwise'"),
        ({"intervals": ["simultaneous"], "features": True}, "'intervals', 'features'"),
        ({"x": [SMOOTH | {"monotone": "increasing"}]}, "'monotone'"),
        ({"noise": {"correlation": {"along": "z"}}}, "'noise.correlation'"),
        ({"x": [{"kind": "random", "column": "z"}]}, "'z' has too many levels"),
    ],
)
def test_what_classes_cannot_take_is_refused_by_name(api, more, cause):
    asked = {"data": graded(400), "y": "y", "x": ["x"], "family": "multinomial"}
    assert cause in api.refusal("fits/additive", **asked | more)
