"""Each route that large data takes, against the plain one on the same data."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal, special
from support import close, codes

from batten.design.terms import curve
from batten.families import FAMILIES
from batten.methods.smoothing_spline import fitter
from batten.solvers.glm import penalised
from batten.solvers.glm.columns import Dense
from batten.solvers.glm.compact import Compact, join
from batten.solvers.path.elastic_net import tall, wide
from batten.solvers.path.elastic_net.rows import RowPath
from batten.solvers.sorting import sort_rows
from batten.solvers.spline import binned_search, smoothness
from batten.solvers.spline.problem import SplineProblem
from batten.solvers.spline.smoother import Knots

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), max_size=60), st.integers(1, 40))
def test_sorting_is_stable_for_any_finite_values(values, copies):
    x = np.tile(np.array(values, float), copies)
    order, ordered = sort_rows(x)
    assert order.tolist() == np.argsort(x, kind="stable").tolist() and ordered.tolist() == x[order].tolist()


@pytest.mark.parametrize("least", [0.0, -1e30, 1.7e9])
def test_so_it_is_where_packed_keys_cannot_tell_values_apart(least):
    rng = np.random.default_rng(0)
    x = np.append(1.7e9 + rng.integers(0, 50, 3000) + 1e-6 * rng.integers(0, 9, 3000), least)
    assert sort_rows(x)[0].tolist() == np.argsort(x, kind="stable").tolist()


def respond(rng, family, link):
    if family == "gaussian":
        return rng.normal(link)
    return 1.0 * (rng.poisson(np.exp(link)) if family == "poisson" else rng.binomial(1, special.expit(link)))


def spline_problem(family, shape, n=24_000):
    rng = np.random.default_rng(1)
    u = rng.uniform(size=n)
    x = {"skewed": np.exp(4 * u), "tied": 1.7e9 + np.round(5000 * u)}.get(shape, u)
    link = {"straight": u, "fine": np.sin(6 * u) + 0.6 * np.sin(9000 * u)}.get(shape, np.sin(9 * u))
    offset = rng.normal(size=n) / 3 if family != "binomial" else np.zeros(n)
    w = rng.uniform(0.5, 2, n) if shape == "skewed" else np.ones(n)
    return SplineProblem(
        x, FAMILIES[family].likelihood(respond(rng, family, link + offset), w, offset if offset.any() else None)
    )


@pytest.mark.parametrize(
    ("family", "criterion", "shape"),
    [
        ("gaussian", "gcv", "even"),
        ("gaussian", "reml", "skewed"),
        ("gaussian", "gcv", "tied"),
        ("gaussian", "reml", "straight"),
        ("binomial", "reml", "tied"),
        ("poisson", "reml", "skewed"),
    ],
)
def test_bins_guide_a_spline_to_the_same_optimum(family, criterion, shape, monkeypatch):
    problem = spline_problem(family, shape)
    plain = smoothness.fit_by_criterion(problem, criterion)[0]
    monkeypatch.setattr(binned_search, "LEAST_ROWS", 0)
    monkeypatch.delattr(smoothness, "fit_by_criterion")
    fast, profile = binned_search.fit_by_criterion(problem, criterion)
    assert fast.lam == pytest.approx(plain.lam, rel=1e-3) and len(profile.lam) >= 3
    close(fast.eta, problem.fit(fast.lam).eta, 1e-9)
    assert binned_search.fit_by_df(problem, 7.5).df == pytest.approx(7.5, abs=1e-8)


@pytest.mark.parametrize("gap", [1e-3, 1e-9, 1e-16, 1e-30])
@pytest.mark.parametrize("weights", [0, 8])
def test_one_filter_has_the_sums_of_the_whole_fit(gap, weights):
    rng = np.random.default_rng(0)
    x = np.append(gap * np.arange(3), np.sort(rng.uniform(0.01, 1, 300)))
    x[50], x[-1] = np.nextafter(x[49], 2), np.nextafter(x[-2], 2)
    w, y = np.exp(weights * rng.normal(size=len(x))), np.sin(9 * x) + rng.normal(size=len(x))
    smoother = Knots.of(x).pool(w, y)
    lambdas = np.geomspace(*smoother.lambda_range(), 32)
    gcv, reml = (smoother.sums(lambdas, restricted) for restricted in (False, True))
    for k, fit in enumerate(map(smoother.at_knots, lambdas)):
        exact = fit.slack.sum(), w @ fit.residual**2, w @ fit.variance, fit.log_det
        assert (gcv.slack[k], gcv.squares[k], reml.df[k], reml.log_det[k]) == pytest.approx(exact, rel=1e-11, abs=0)
        # This is RSS + λ ∫ f''², but a sum of terms with both signs.
        assert abs(reml.squares[k] - w * y @ fit.residual) < 1e-12 * np.abs(w * y) @ np.abs(fit.residual)


@pytest.mark.parametrize("noise", ["rough", "series"])
def test_a_first_fit_that_was_let_go_is_made_again(api, noise, monkeypatch):
    """A rough curve is suspected of hiding a dispersion, and a series is fitted in the first fit's image."""
    rng, x = np.random.default_rng(0), np.arange(400.0)
    drift = signal.lfilter([0.4], [1, -0.8], rng.normal(size=400))
    y = rng.poisson(np.exp(4 + np.sin(x / 3)) if noise == "rough" else np.exp(3 + np.sin(x / 60) + drift))
    ask = partial(api.fit, "smoothing-spline", {"x": x, "y": y}, x="x", y="y", family="poisson")
    kept, made, own = ask(), [], fitter.SplineFitter.textbook
    monkeypatch.setattr(fitter, "_MANY_ROWS", 0)
    monkeypatch.setattr(fitter.SplineFitter, "textbook", lambda *given: made.append(1) or own(*given))
    assert ask() == kept and len(made) == 2


def test_many_splines_have_the_products_of_their_matrix():
    rng = np.random.default_rng(0)
    x, w = rng.uniform(size=(11, 2500)), rng.normal(size=2500)
    splines = [Compact.spline(np.linspace(0, 1, 3 + j), x[j], rng.normal(size=(3, 2 + j, 4))) for j in range(10)]
    whole = join([Dense(np.array([np.ones(2500), x[10]])), *splines])
    for columns in whole, whole.take(slice(8, 14)), whole.mixed(rng.normal(size=(5, 32))):
        matrix = np.array([columns.times(b) for b in np.eye(columns.shape[0])])
        root = rng.normal(size=(4, len(matrix)))
        close(columns.cross(w), matrix * w @ matrix.T, 1e-12)
        close(columns.variances(root), ((root @ matrix) ** 2).sum(axis=0), 1e-12)
        close(splines[3].between(columns, w), splines[3].matrix() * w @ matrix.T, 1e-12)


def test_a_pattern_finer_than_the_bins_is_still_found(monkeypatch):
    monkeypatch.setattr(binned_search, "LEAST_ROWS", 0)
    problem = spline_problem("gaussian", "fine")
    assert binned_search._by_criterion(binned_search.BinnedRows(problem), "gcv")[0].df < 100
    assert binned_search.fit_by_criterion(problem, "gcv")[0].df > 2000


@pytest.mark.parametrize("family", ["gaussian", "binomial", "poisson"])
def test_compact_smooths_and_a_rehearsed_search_give_the_same_model(api, family, monkeypatch):
    rng = np.random.default_rng(2)
    a, b, c, d = rng.uniform(size=(4, 2500))
    data = {"a": 1.7e9 + 100 * a**3, "b": b, "c": c, "d": d, "g": np.where(d > 0.3, "p", "q"), "w": 1 + (c > 0.5)}
    data["y"] = respond(rng, family, np.sin(5 * a) + b * b + d)
    terms = [
        *({"kind": "smooth", "column": name, "k": 8} for name in "abc"),
        "g",
        {"kind": "natural", "column": "d", "df": 2},
    ]
    body = {
        "x": terms,
        "y": "y",
        "family": family,
        "weights": "w",
        "diagnostics": True,
        "at": {n: v[:50] for n, v in data.items()},
    }
    fits = []
    for rows in 10**9, 0:
        monkeypatch.setattr(curve, "ROWS_PER_KNOT", rows)
        for name in "many_rows", "many_columns":
            monkeypatch.setattr(penalised.PenalisedProblem, name, rows)
        fits.append(api.fit("additive", data, **body))
    plain, fast = fits
    for part, field in ("predictions", "link"), ("predictions", "se"), ("diagnostics", "leverage"):
        close(fast[part][field], plain[part][field], 1e-5)
    for ours, theirs in zip(fast["terms"][:3], plain["terms"], strict=False):
        for test in "test", "nonlinear", "basis_check":
            assert ours[test]["p_value"] == pytest.approx(theirs[test]["p_value"], rel=1e-2, abs=1e-9)
    assert codes(fast) == codes(plain)


def path_rows(family, p, n):
    rng = np.random.default_rng(3)
    x = rng.normal(size=(p, n)) + rng.normal(size=n)
    offset = rng.normal(size=n) / 5
    y = respond(rng, family, (x[0] - x[1] + x[2] / 2) / 2 + offset)
    x[1], x[2], x[3] = 1e9 + x[1], x[2] * 1e-40, 7.0
    return x, FAMILIES[family].likelihood(y, rng.uniform(0.5, 2, n), offset)


@pytest.mark.parametrize(
    ("solver", "family", "alpha", "p", "n"),
    [
        (tall.TallPath, "binomial", 1.0, 15, 3000),
        (tall.TallPath, "poisson", 0.5, 15, 3000),
        (wide.WidePath, "gaussian", 1.0, 2500, 40),
        (wide.WidePath, "binomial", 0.7, 1200, 40),
    ],
)
def test_paths_in_batches_are_the_plain_ones(solver, family, alpha, p, n, monkeypatch):
    rows = path_rows(family, p, n)
    plain, fast, solved = RowPath(*rows, alpha, True), solver(*rows, alpha, True), []
    lambdas = plain.grid(wide=p > n)[::3]
    want = plain.path(lambdas)
    monkeypatch.setattr(fast, "_solve", lambda *arguments: solved.append(1) or RowPath._solve(fast, *arguments))
    got = fast.path(lambdas)
    # Tall paths need no plain solve at all, and some wide ones are solved again.
    assert len(solved) > 33 if p > n else not solved
    for ours, theirs in [*zip(got, want, strict=True), (fast.solve(lambdas[9] * 0.9), plain.solve(lambdas[9] * 0.9))]:
        assert ours.index.tolist() == theirs.index.tolist() and ours.optimality <= 2e-8
        assert (ours.level, ours.deviance, ours.df) == pytest.approx(
            (theirs.level, theirs.deviance, theirs.df), rel=1e-7
        )
        assert ours.values == pytest.approx(theirs.values, abs=1e-7)


def test_collinear_columns_are_left_to_the_plain_path():
    x, likelihood = path_rows("binomial", 8, 1000)
    x[4] = x[5] - 2 * x[6]
    plain, fast = (solver(x, likelihood, 1.0, True) for solver in (RowPath, tall.TallPath))
    lambdas = plain.grid(wide=False)[::10]
    assert [one.df for one in fast.path(lambdas)] == [one.df for one in plain.path(lambdas)]
