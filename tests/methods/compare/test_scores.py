"""Scores of classes against scikit-learn, and the ranking of families against SciPy's densities."""

import numpy as np
import plotly.graph_objects as go
import pytest
from scipy import optimize, stats
from sklearn import metrics
from sklearn.calibration import calibration_curve
from support import close, codes

FOLDS = {"cv": {"column": "fold"}}
LINE = {"method": "additive", "request": {"x": ["x"]}}
TREE = {"method": "cart", "request": {"x": ["x"], "size": 4}}


def sample(n=200):
    rng = np.random.default_rng(5)
    x = rng.normal(size=n)
    return {"x": x, "z": x + rng.logistic(size=n), "w": rng.uniform(1, 3, n), "fold": np.arange(n) % 2}, rng


def left_out(api, entry, data, **body):
    """For each fold, its rows and the fit without them."""
    for held in (data["fold"] == k for k in range(2)):
        train, test = ({name: v[held == side] for name, v in data.items()} for side in (False, True))
        yield held, api.fit(entry["method"], train, at=test, **entry["request"] | body)


def in_family(entry, family):
    return entry | {"name": family, "request": entry["request"] | {"family": family}}


def auc_within_folds(y, p, w, fold):
    folds = [fold == k for k in range(2)]
    areas = [metrics.roc_auc_score(y[f], p[f], sample_weight=w[f]) for f in folds]
    return np.average(areas, weights=[w[f & y].sum() * w[f & ~y].sum() for f in folds])


def test_a_constant_has_an_auc_of_a_half_and_single_rows_are_paired_across_folds(api):
    data = {"x": np.arange(13.0), "y": np.arange(13) // 7}
    fits = [{"method": "cart", "request": {"size": size, "min_leaf_rows": 1}} for size in (1, 2)]
    few, single = (
        api.post("compare", data=data, y="y", family="binomial", fits=fits, cv={"folds": k}) for k in (3, 13)
    )
    assert few["fits"][0]["score"]["classes"]["auc"] == pytest.approx(0.5)
    # Only the first row above the step is taken for one below it.
    assert 5 / 6 <= single["fits"][1]["score"]["classes"]["auc"] + 1e-12 < 1


def test_scores_of_classes_match_scikit_learn(api):
    data, _ = sample()
    y, w = np.searchsorted([-1, 1], data["z"]), data["w"]
    data |= {"y": np.array(["a", "b", "c"])[y]}
    body, p = {"y": "y", "family": "multinomial", "weights": "w"}, np.empty((200, 3))
    result = api.post("compare", data=data, fits=[TREE], figures=True, **body, **FOLDS)
    for held, fit in left_out(api, TREE, data, **body):
        p[held] = np.array([one["mean"] for one in fit["predictions"]["classes"].values()]).T
    score = result["fits"][0]["score"]
    got = score["classes"]
    close(score["held_out"]["mean"], 2 * metrics.log_loss(y, p, sample_weight=w), 1e-10)
    areas = [auc_within_folds(y == k, p[:, k], w, data["fold"]) for k in range(3)]
    close([*got["class_auc"], got["auc"]], [*areas, np.mean(areas)], 1e-10)
    close(got["brier"], metrics.brier_score_loss(y, p, sample_weight=w), 1e-10)
    close(got["confusion"], metrics.confusion_matrix(y, p.argmax(axis=1), sample_weight=w), 1e-10)
    close(got["accuracy"], metrics.accuracy_score(y, p.argmax(axis=1), sample_weight=w), 1e-10)
    assert [one.name for one in go.Figure(result["figures"]["calibration:cart"]).data[1:]] == got["levels"]


def test_scores_of_an_event_match_scikit_learn(api):
    data, _ = sample()
    y, p = data["z"] > 0.5, np.empty(200)
    data |= {"y": np.where(y, "ill", "well"), "o": data["w"] / 5}
    body = {"y": "y", "family": "binomial", "event": "ill", "offset": "o", "noise": "plain"}
    got = api.post("compare", data=data, fits=[LINE], **body, **FOLDS)["fits"][0]["score"]["classes"]
    for held, fit in left_out(api, LINE, data, **body):
        p[held] = fit["predictions"]["mean"]
    (curve,) = got["calibration"]
    assert (got["levels"], curve["level"]) == (["well", "ill"], "ill")
    close(
        [got["auc"], got["brier"]],
        [auc_within_folds(y, p, np.ones(200), data["fold"]), metrics.brier_score_loss(y, p)],
        1e-10,
    )
    close(got["confusion"], metrics.confusion_matrix(y, p > 0.5), 1e-10)
    close([curve["observed"], curve["predicted"]], calibration_curve(y, p, n_bins=10, strategy="quantile"), 1e-10)
    interval = stats.binomtest(round(20 * curve["observed"][4]), 20).proportion_ci(method="wilson")
    close([curve["lower"][4], curve["upper"][4]], interval, 1e-10)


def test_trials_score_as_their_single_cases_do(api):
    data, rng = sample(40)
    data |= {"n": np.full(40, 4), "y": rng.binomial(4, stats.logistic.cdf(data["x"]))}
    single = {name: v.repeat(4) for name, v in data.items()} | {"y": (np.arange(4) < data["y"][:, None]).ravel() * 1}
    body = {"y": "y", "family": "binomial", "noise": "plain", "fits": [LINE]} | FOLDS
    got, want = (
        api.post("compare", **body, **own)["fits"][0]["score"]["classes"]
        for own in ({"data": data, "trials": "n"}, {"data": single})
    )
    for name in "auc", "brier", "confusion":
        close(got[name], want[name], 1e-7)


def test_classes_keep_their_order_in_every_fold_and_a_lone_one_is_not_scored(api):
    data, _ = sample()
    labels = np.array(["zig", "ant", "moo"])[np.searchsorted([-1, 1], data["z"])]
    labels[:4] = "zig", "ant", "moo", "one"
    fits = [in_family(TREE, "multinomial"), in_family(TREE, "ordinal")]
    result = api.post("compare", data=data | {"y": labels}, y="y", fits=fits, **FOLDS)
    named = api.post("compare", data=data | {"y": labels}, y="y", fits=fits, levels=labels[:4], **FOLDS)
    plain, graded = (one["score"] for one in result["fits"])
    assert graded["held_out"] == named["fits"][1]["score"]["held_out"] and "order-assumed" in codes(graded)
    assert graded["classes"]["levels"] == list(labels[:4]) and graded["classes"]["class_auc"][3] is None
    assert "unseen-level" in codes(result) and np.sum(plain["classes"]["confusion"]) == 199


def test_counts_are_ranked_by_the_log_likelihood_under_each_folds_theta(api):
    data, rng = sample()
    data["y"] = y = rng.negative_binomial(1, 1 / (1 + np.exp(1 + data["x"])))
    fits, body = [in_family(LINE, "poisson"), in_family(LINE, "negative-binomial")], {"y": "y", "noise": "plain"}
    result = api.post("compare", data=data, fits=fits, **body, **FOLDS)
    assert (result["measure"], result["best"]) == ("log-likelihood", "negative-binomial")
    for entry, got in zip(fits, result["fits"], strict=True):
        for k, (held, fit) in enumerate(left_out(api, entry, data, **body)):
            mean, theta = np.array(fit["predictions"]["mean"]), fit.get("parameters", {}).get("theta")
            law = stats.nbinom(theta, theta / (theta + mean)) if theta else stats.poisson(mean)
            close(got["score"]["held_out"]["folds"][k], -2 * law.logpmf(y[held]).mean(), 1e-9)
    alone = api.post("compare", data=data, fits=[LINE], family="negative-binomial", **body, **FOLDS)
    assert alone["fits"][0]["score"]["held_out"] == result["fits"][1]["score"]["held_out"]


def test_amounts_are_ranked_by_their_densities(api):
    data, rng = sample()
    data["y"] = y = rng.gamma(3, np.exp(data["x"] / 2))
    fits, body, w = [LINE, in_family(LINE, "gamma")], {"y": "y", "weights": "w", "noise": "plain"}, data["w"]
    normal, gamma = (one["score"] for one in api.post("compare", data=data, fits=fits, **body, **FOLDS)["fits"])
    held, fit = next(left_out(api, LINE, data, **body))
    law = stats.norm(fit["predictions"]["mean"], np.sqrt(fit["deviance"] / 98 / w[held]))
    close(normal["held_out"]["folds"][0], -2 * law.logpdf(y[held]).mean(), 1e-9)
    mean = np.array(
        api.fit("additive", {k: v[~held] for k, v in data.items()}, at=data, **fits[1]["request"], **body)[
            "predictions"
        ]["mean"]
    )

    def surprise(shape, rows):
        return -2 * stats.gamma.logpdf(y, shape * w, scale=mean / (shape * w))[rows].sum()

    shape = optimize.minimize_scalar(lambda one: surprise(one, ~held), bounds=(0.1, 20)).x
    close(gamma["held_out"]["folds"][0], surprise(shape, held) / 100, 2e-3)
    assert gamma["rank"] == 1


@pytest.mark.parametrize(
    ("families", "more", "cause"),
    [
        (["gaussian", "poisson"], {}, "the first gives a density to each value, and the second a chance"),
        (["tweedie", "gaussian"], {}, "a chance to each 0 and a density to the rest"),
        (["gamma", "gaussian"], {"y": "w", "offset": "z"}, "with an 'offset'"),
    ],
)
def test_likelihoods_in_different_units_are_refused(api, families, more, cause):
    data, fits = sample(30)[0] | {"y": np.arange(30) % 4}, [in_family(LINE, one) for one in families]
    assert cause in api.refusal("compare", data=data, fits=fits, **{"y": "y"} | more)


def test_a_family_that_does_not_suit_the_response_fails_alone(api):
    result = api.post("compare", data=sample(30)[0], y="z", fits=[LINE, in_family(LINE, "gamma")], **FOLDS)
    assert result["measure"] == "deviance" and "amounts above 0" in result["fits"][1]["error"]["detail"]
