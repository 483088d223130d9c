import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import interpolate, special
from sklearn import linear_model
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, TimeSeriesSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

import batten
from batten.sklearn import AdditiveClassifier, AdditiveRegressor, PathClassifier, PathRegressor, SplineTransformer

pytestmark = pytest.mark.filterwarnings("ignore::batten.BattenWarning")

rng = np.random.default_rng(0)
X, W = rng.normal(size=(90, 3)) * [1, 2, 0.5], rng.uniform(0.5, 2, 90)
Y = np.sin(2 * X[:, 0]) + X[:, 1] / 2 + rng.normal(size=90) / 2
GRADE = np.digitize(Y + rng.normal(size=90), [-0.6, 0.6])
FRAME = pd.DataFrame({"a": X[:, 0], "y": X[:, 1], "g": pd.Categorical(rng.choice([1, 2, 5], 90, p=[0.2, 0.6, 0.2]))})
SEPARATED = {
    "check_sample_weight_equivalence_on_dense_data": "Its 30 columns separate its rows, so the likelihood has no "
    "maximum. Firth's fit depends on the number of cases, and survey weights count none."
}


@pytest.mark.parametrize(
    "estimator",
    [AdditiveRegressor(), AdditiveClassifier(), PathRegressor(cv=2), PathClassifier(alpha=0.02), SplineTransformer()],
    ids=repr,
)
def test_scikit_learns_own_checks_pass(estimator):
    expected = SEPARATED if isinstance(estimator, AdditiveClassifier) else {}
    results = estimator_checks.check_estimator(estimator, expected_failed_checks=expected, on_skip=None)
    assert {one["check_name"] for one in results if one["status"] == "xfail"} == set(expected)
    estimator_checks.check_dataframe_column_names_consistency(type(estimator).__name__, estimator)


@pytest.mark.parametrize("l1_ratio", [1, 0.3])
def test_a_given_penalty_is_scikit_learns(l1_ratio):
    ours = PathRegressor(alpha=0.1, l1_ratio=l1_ratio, standardize=False).fit(X, Y, W)
    theirs = linear_model.ElasticNet(alpha=0.1, l1_ratio=l1_ratio, tol=1e-12).fit(X, Y, W)
    assert [*ours.coef_, ours.intercept_] == pytest.approx([*theirs.coef_, theirs.intercept_], abs=1e-8)


@pytest.mark.parametrize("labels", [GRADE > 0, np.array([10, 9, -1])[GRADE]], ids=["two", "three"])
def test_a_given_penalty_is_logistic_regressions(labels):
    ours = PathClassifier(alpha=0.03, l1_ratio=0.5, standardize=False).fit(X, labels, W)
    settings = {"C": 1 / (0.03 * W.sum()), "l1_ratio": 0.5, "solver": "saga", "tol": 1e-10, "max_iter": 10_000}
    theirs = linear_model.LogisticRegression(**settings, random_state=0).fit(X, labels, W)
    assert ours.coef_ == pytest.approx(theirs.coef_, abs=1e-6)
    assert ours.predict_proba(X) == pytest.approx(theirs.predict_proba(X), abs=1e-6)
    assert ours.decision_function(X) == pytest.approx(np.squeeze(X @ ours.coef_.T + ours.intercept_))


def test_cross_validation_chooses_as_a_grid_search_does():
    groups = np.arange(90) // 3
    ours = PathRegressor(cv=GroupKFold(3), standardize=False).fit(X, Y, groups=groups)
    # The default grid has 100 values in four decades.
    grid = {"alpha": ours.alpha_ * 1e4 ** (np.array([-1, 0, 1]) / 99)}
    search = GridSearchCV(linear_model.Lasso(tol=1e-12), grid, cv=GroupKFold(3), scoring="neg_mean_squared_error")
    assert search.fit(X, Y, groups=groups).best_index_ == 1


@pytest.mark.parametrize(
    "kind", [lambda frame: frame, lambda frame: pl.DataFrame(frame.astype({"g": str}).to_dict("list"))]
)
def test_the_numbers_are_the_librarys(kind):
    expected = batten.fit("z ~ s(a) + y + g", FRAME.assign(z=Y, w=W), weights="w").predict(FRAME)["mean"]
    fitted = AdditiveRegressor("s(a) + y + g").fit(kind(FRAME), Y, W)
    assert fitted.predict(kind(FRAME)) == pytest.approx(expected.to_numpy(), abs=1e-10)


def test_an_offset_is_added():
    rates = pd.DataFrame({"g": GRADE == 0, "time": W})
    fitted = AdditiveRegressor("g + offset(log(time))", family="poisson", noise="plain").fit(
        rates, counts := np.arange(90) % 4
    )
    assert fitted.predict(rates)[rates.g] == pytest.approx(W[rates.g] * counts[rates.g].sum() / W[rates.g].sum())


def test_the_default_bends_and_its_pickle_holds_no_rows():
    x = np.linspace(0, 6, 3000)[:, None]
    stored = pickle.dumps(AdditiveRegressor().fit(x, np.sin(x[:, 0]) + np.random.default_rng(1).normal(0, 0.1, 3000)))
    assert pickle.loads(stored).predict(x) == pytest.approx(np.sin(x[:, 0]), abs=0.04)
    assert len(stored) < x.nbytes


def test_plain_weights_count_cases_and_others_have_no_scale():
    counts, x, y = np.arange(90) % 3 + 1, X[:, :1], Y > 0
    plain = AdditiveClassifier("s(x0, k=8)", noise="plain")
    repeated = plain.fit(x.repeat(counts, axis=0), y.repeat(counts)).predict_proba(x)
    assert plain.fit(x, y, counts).predict_proba(x) == pytest.approx(repeated, abs=1e-5)
    auto = AdditiveClassifier("s(x0, k=8)")
    assert auto.fit(x, y, W).predict_proba(x) == pytest.approx(auto.fit(x, y, 50 * W).predict_proba(x), abs=1e-5)


def test_ordered_classes_keep_their_order():
    y = pd.Series(pd.Categorical.from_codes(GRADE, ["z", "a", "m"], ordered=True)[::-1])
    fitted = PathClassifier(alpha=0.01, family="ordinal").fit(X[::-1], y)
    above = special.expit(X @ fitted.coef_.T + fitted.intercept_)
    assert fitted.predict_proba(X)[:, [2, 1]] == pytest.approx(np.column_stack([1 - above[:, 0], above[:, 1]]))
    assert fitted.coef_[0, 1] > 0 and not hasattr(fitted, "decision_function")


def test_a_class_of_no_weight_has_no_chance():
    fitted = PathClassifier(alpha=0.01).fit(X, GRADE, GRADE != 1)
    assert not fitted.predict_proba(X)[:, 1].any()
    assert fitted.predict_proba(X) == pytest.approx(special.softmax(X @ fitted.coef_.T + fitted.intercept_, axis=1))


@pytest.mark.parametrize("estimator", [AdditiveRegressor(), PathRegressor("a + factor(g)", alpha=0.001)], ids=repr)
def test_an_unseen_level_is_the_commonest_and_a_hole_the_mean(estimator):
    frame = FRAME if estimator.terms is None else FRAME.astype({"g": int})
    estimator.fit(frame, Y)
    with pytest.warns(batten.BattenWarning, match="no '7', '.missing.' in 'g', so its commonest level, '2'"):
        found = estimator.predict(pd.DataFrame({"a": [np.nan, 0], "y": 0.0, "g": [7, np.nan]}))
    assert found == pytest.approx(estimator.predict(pd.DataFrame({"a": [X[:, 0].mean(), 0], "y": 0.0, "g": 2})))


@pytest.mark.parametrize("estimator", [AdditiveRegressor(), AdditiveClassifier()], ids=repr)
def test_a_column_that_one_fold_never_varies_spoils_no_score(estimator):
    rare = np.column_stack([X[:, 1], np.arange(90) == 0])
    with pytest.warns(batten.BattenWarning, match="do not determine 1 prediction"):
        assert np.isfinite(cross_val_score(estimator, rare, GRADE, cv=KFold(2), error_score="raise")).all()


def test_spline_bases_are_the_textbooks():
    x = X[:, :1]
    knots = np.quantile(x, [0, 1 / 3, 2 / 3, 1])
    cubic = interpolate.BSpline.design_matrix(x[:, 0], np.pad(knots, 3, "edge"), 3).toarray()[:, 1:]
    assert SplineTransformer("bspline", df=5).fit_transform(x) == pytest.approx(cubic)
    natural = interpolate.CubicSpline(knots, [0, 2, -1, 1], bc_type="natural")
    pipeline = make_pipeline(SplineTransformer(df=3), linear_model.LinearRegression()).fit(x, natural(x[:, 0]))
    expected = natural([0.1, knots[-1]]) + np.array([0, 2]) * natural(knots[-1], 1)
    assert pipeline.predict([[0.1], [knots[-1] + 2]]) == pytest.approx(expected)


@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
def test_the_transformer_names_its_columns_and_passes_holes_on():
    for check in "transformer_get_feature_names_out_pandas", "set_output_transform_polars":
        getattr(estimator_checks, f"check_{check}")("SplineTransformer", SplineTransformer())
    frame = pd.DataFrame({"a": [np.nan, *X[1:, 0]], "b": X[:, 1]})
    found = SplineTransformer(df=2).set_output(transform="pandas").fit_transform(frame)
    assert found.isna().sum().to_dict() == {"a_ns_1": 1, "a_ns_2": 1, "b_ns_1": 0, "b_ns_2": 0}


@pytest.mark.parametrize(
    ("estimator", "words"),
    [
        (AdditiveRegressor("x0 + foo(x1)"), "In 'terms', at character 6: There is no function 'foo'"),
        (AdditiveRegressor(family="multinomial"), "cannot take the family 'multinomial'"),
        (PathRegressor(alpha=-1), "'alpha'"),
        (PathRegressor(l1_ratio=2), "'l1_ratio'"),
        (PathRegressor(penalty="ridge", l1_ratio=0.5), "'l1_ratio' has no part"),
        (PathRegressor(cv=TimeSeriesSplit()), "hold out each row once"),
        (SplineTransformer(degree=2), "is cubic"),
    ],
)
def test_refusals_are_value_errors(estimator, words):
    with pytest.raises(ValueError, match=words):
        estimator.fit(X, Y)


def test_a_row_outside_a_terms_domain_is_refused():
    fitted = AdditiveRegressor("log(x0)").fit(np.exp(X), Y)
    with pytest.raises(ValueError, match="undefined on 1 row of X, first at position 1"):
        fitted.predict([[1, 1, 1], [-1, 1, 1]])


def test_the_extra_is_named_if_it_is_missing():
    code = "import sys; sys.modules['sklearn'] = None; import batten.sklearn"
    assert "the extra 'sklearn'" in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
