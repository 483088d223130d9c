import copy
import json
import pickle
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from support import ROOT

import batten
from batten.server.service.local import ANSWERS, LocalFit

pytestmark = pytest.mark.filterwarnings("ignore::batten.BattenWarning")
DATA = ROOT / "tests/data"
BIRTHS, LUNG = pd.read_csv(DATA / "birthwt.csv"), pd.read_csv(DATA / "lung.csv")
IN_R = json.loads((DATA / "summary_answers.json").read_text())


@pytest.mark.parametrize(
    ("family", "formula", "tolerance"),
    [
        ("gaussian", "bwt ~ age * race", 1e-8),
        ("binomial", "low ~ lwt * age", 1e-6),
        ("cox", "Surv(time, status == 2) ~ age * sex", 1e-6),
        # R finds these two by BFGS.
        ("multinomial", "race ~ age * smoke", 1e-4),
        ("ordinal", "ftv ~ age * smoke", 1e-4),
    ],
)
def test_coefficients_of_interactions_are_those_of_r(family, formula, tolerance):
    fit = batten.fit(formula, LUNG if family == "cox" else BIRTHS, family=family, noise="plain")
    table, expected = fit.coefficients, np.array(IN_R[family])
    assert_allclose(table[["estimate", "se", "statistic", "p_value"][: expected.shape[1]]], expected, rtol=tolerance)
    assert all(name in str(fit.summary()) for name in table["name"])


_CURVE = {"figures": True, "save_as": "m", "coverage": 0.8, "reference": {"age": 30}, "features": True, "derivative": 1}
_CURVE |= {"at": {"age": [20, 30]}, "log_axes": ["x"], "intervals": ["simultaneous"]}
_ROWS = {"inverse": [3000], "diagnostics": True, "centiles": [10, 90], "intervals": ["prediction"]}
_TERMS = {"along": "age", "coefficient_table": True}
_AGAIN = [
    ("smoothing-spline", "bwt ~ age", _CURVE | _ROWS),
    ("regression-spline", "bwt ~ ns(age, 3)", _CURVE | _ROWS | _TERMS),
    ("additive", "bwt ~ s(age) + race + lwt", _CURVE | _ROWS | _TERMS | {"hold": {"lwt": 99}, "difference": {}}),
    ("additive", "Surv(time, status == 2) ~ age", _CURVE | _TERMS | {"survival": True, "survival_by": "ph.ecog"}),
]


@pytest.mark.parametrize(("method", "formula", "asked"), _AGAIN)
def test_answers_of_a_kept_fit_are_those_of_a_fresh_one(method, formula, asked):
    assert {name for *_, one in _AGAIN for name in one} == ANSWERS
    kept = batten.fit(formula, LUNG if "Surv" in formula else BIRTHS, method=method)._asker.fit
    again, fresh = kept.run(asked), LocalFit(method, kept.table, kept.fields | asked).run()
    assert again.json == fresh.json
    assert again.document.equations == fresh.document.equations


@pytest.mark.parametrize(
    "method", ["smoothing-spline", "regression-spline", "additive", "path", "lars", "subset", "mars", "cart", "mart"]
)
def test_every_method_shows_itself_and_keeps_a_users_text_as_text(method, tmp_path):
    data = BIRTHS[["bwt"]].assign(**{"<i>x": BIRTHS["bwt"] // 500}).set_index(BIRTHS.index + 7)
    fit = batten.fit(data, y="bwt", x="<i>x", method=method, **({"size": 5} if method == "mart" else {}))
    fit.save(tmp_path / "model.json")
    for shown in fit, fit.summary(), batten.load(tmp_path / "model.json"):
        assert "<i>x" in repr(shown) and "&lt;i&gt;x" in shown._repr_html_() and "<i>" not in shown._repr_html_()
    assert list(fit.terms["name"]) == ["<i>x"]
    assert fit.plot().data
    assert fit.predict().index.equals(data.index)
    for other in pickle.loads(pickle.dumps(fit)), copy.copy(fit):
        assert other.predict().equals(fit.predict())


def test_a_repr_is_a_screenful_and_a_group_with_no_fit_is_a_warning():
    random = np.random.default_rng(0)
    wide = batten.fit(random.normal(size=(20, 2000)), random.normal(size=20), method="path", lambda_=np.float32(0.01))
    data = {"g": np.arange(900) // 6, "x": np.tile(np.arange(6.0), 150), "y": random.normal(size=900)}
    data["x"][:60] = 1
    with pytest.warns(batten.BattenWarning) as caught:
        many = batten.fit("y ~ x", data, method="smoothing-spline", by="g", df=3, detail="summary", noise="plain")
    failures = [str(one.message) for one in caught if one.message.code == "not-fitted"]
    assert failures[0].startswith("No fit for '0'") and failures[-1] == "No fit for 5 more groups."
    assert repr(many) == repr(pickle.loads(pickle.dumps(many)))
    for lines in repr(wide).splitlines(), repr(many).splitlines():
        assert len(lines) <= 24 and max(map(len, lines)) <= 100


def test_answers_about_straight_lines():
    """The rows of each pair lie evenly about 2 t in one group, and about 1 + 3 t in the other."""
    t, first = np.tile(np.repeat(np.arange(10.0), 2), 2), date(2020, 1, 1)
    y = np.where(np.arange(40) < 20, 2 * t, 1 + 3 * t) + np.tile([0.1, -0.1], 20)
    data = pd.DataFrame({"day": [first + timedelta(one) for one in t], "y": y, "g": np.repeat(["a", "b"], 20)})
    whole, each = (batten.fit(f"y ~ {x}", data, noise="plain", by=by) for x, by in (("day * g", None), ("day", "g")))
    for gaps in whole.differences(), each.differences():
        assert_allclose(gaps["estimate"], 1 + (gaps["day"] - pd.Timestamp(first)).dt.days)
        assert gaps["above"].all()
    curve = whole.curve(hold={"g": np.str_("b")}, reference={"day": first}, derivative=np.int64(1))
    assert_allclose(curve["contrast_estimate"], curve["mean"] - 1, atol=1e-9)
    assert_allclose(curve["derivative_estimate"], 3)
    assert list(each.features()["kind"]) == ["rising", "rising"]
    assert whole.inverse(range(8, 9))["x"][0].date() == date(2020, 1, 5)
    assert_allclose(whole.diagnostics()["fitted"], y - np.tile([0.1, -0.1], 20), atol=1e-9)

    new = pd.DataFrame({"day": [date(2020, 1, 3)] * 3, "g": ["b", "a", None]}, index=[5, 3, 1])
    assert_allclose(each.predict(new, reference={"day": first})["contrast_estimate"].loc[[5, 3, 1]], [6, 4, np.nan])
    assert_allclose(each.predict(new[["day"]][:1])["mean"], [4, 7])
    assert_allclose(whole.predict(new[["day"]], hold="average")["mean"], 5.5)
    assert whole.predict(new[["day"]])["held_g"].tolist() == ["a"] * 3
    only = batten.fit("y ~ day", data, noise="plain", where=[{"column": "g", "in": ["b"]}])
    assert_allclose(only.predict()["mean"], np.where(np.arange(40) < 20, np.nan, 1 + 3 * t))


def test_each_class_keeps_its_own_nested_columns():
    fit = batten.fit("race ~ factor(smoke)", BIRTHS, family="multinomial", noise="plain")
    curve = fit.curve("smoke", hold="average", reference={"smoke": 0})
    shares = pd.crosstab(BIRTHS["smoke"], BIRTHS["race"], normalize="index")
    for race, own in shares.items():
        assert_allclose(curve[f"{race}_difference_estimate"], own - own[0], atol=1e-8)


def test_what_a_fit_lacks_is_refused_with_a_way_out():
    fit = batten.fit("bwt ~ age + lwt", BIRTHS, method="lars")
    with pytest.raises(
        batten.BattenError, match="Those that have are smoothing-spline, regression-spline and additive"
    ):
        fit.features()
    with pytest.raises(batten.BattenError, match="This fit has 'path'"):
        fit.plot("nothing")


def test_a_comparison_is_ranked_by_the_errors_on_its_folds():
    made = batten.fit("bwt ~ age", BIRTHS, noise="plain", features=True)
    entry = {"method": "additive", "request": {"x": ("ht",)}}
    ranking = batten.compare({"age": made, "ui": "bwt ~ ui", "ht": entry}, BIRTHS, cv={"column": "fold"})

    def error(x):
        parts = ((BIRTHS[BIRTHS["fold"] != fold], own) for fold, own in BIRTHS.groupby("fold"))
        misses = [own["bwt"] - np.polyval(np.polyfit(rest[x], rest["bwt"], 1), own[x]) for rest, own in parts]
        return (pd.concat(misses) ** 2).mean()

    assert list(ranking["name"]) == sorted(["age", "ui", "ht"], key=error)
    assert_allclose(ranking["held_out"], list(map(error, ranking["name"])))
    with pytest.raises(batten.BattenError, match="differ in 'y'"):
        batten.compare([made, batten.fit("lwt ~ age", BIRTHS, noise="plain")], BIRTHS)
