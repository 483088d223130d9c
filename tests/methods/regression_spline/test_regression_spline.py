import numpy as np
import pytest
from scipy import special, stats
from support import close, codes

METHOD = "regression-spline"
KNOTS = [2.0, 4.5, 7.0]


def hinge(x, knot, power):
    return np.where(x >= knot, (x - knot) ** power, 0.0)


def powers(x, degree, broken=()):
    return [x**j for j in range(1, degree + 1)] + [hinge(x, knot, j) for knot in KNOTS for j in broken]


def natural(x, knots):
    d = [(hinge(x, knot, 3) - hinge(x, knots[-1], 3)) / (knots[-1] - knot) for knot in knots[:-1]]
    return [x] + [dk - d[-1] for dk in d[:-1]]


def cox_de_boor(x, t, i, degree):
    if degree == 0:
        return 1.0 * ((t[i] <= x) & (x < t[i + 1]))
    left = (x - t[i]) / (t[i + degree] - t[i]) if t[i + degree] > t[i] else 0
    right = (t[i + degree + 1] - x) / (t[i + degree + 1] - t[i + 1]) if t[i + degree + 1] > t[i + 1] else 0
    return left * cox_de_boor(x, t, i, degree - 1) + right * cox_de_boor(x, t, i + 1, degree - 1)


TERMS = {
    "polynomial": ({"kind": "polynomial", "degree": 4}, lambda x: powers(x, 4)),
    "steps": ({"kind": "piecewise", "degree": 0, "knots": KNOTS}, lambda x: powers(x, 0, [0])),
    "broken": ({"kind": "piecewise", "degree": 2, "continuity": -1, "knots": KNOTS}, lambda x: powers(x, 2, [0, 1, 2])),
    "quartic": ({"kind": "piecewise", "degree": 4, "continuity": 2, "knots": KNOTS}, lambda x: powers(x, 4, [3, 4])),
    "truncated": ({"kind": "truncated-power", "knots": KNOTS[::-1]}, lambda x: powers(x, 3, [3])),
    "bspline": (
        {"kind": "bspline", "degree": 2, "knots": KNOTS},
        lambda x: [cox_de_boor(np.minimum(x, 9 - 1e-15), [0.5] * 3 + KNOTS + [9] * 3, i, 2) for i in range(1, 6)],
    ),
    "natural": ({"kind": "natural", "knots": KNOTS}, lambda x: natural(x, [0.5, *KNOTS, 9])),
    "boundary": ({"kind": "natural", "knots": KNOTS, "boundary": [1.5, 8]}, lambda x: natural(x, [1.5, *KNOTS, 8])),
    "log": ({"kind": "log"}, lambda x: [np.log(x)]),
    "sqrt": ({"kind": "sqrt"}, lambda x: [np.sqrt(x)]),
    "exp": ({"kind": "exp"}, lambda x: [np.exp(x)]),
}


@pytest.fixture(scope="module")
def data():
    rng = np.random.default_rng(0)
    x = np.concatenate([[0.5, 9], KNOTS, rng.uniform(0.5, 9, 295)])
    return {
        "x": x,
        "w": rng.uniform(0.5, 2, 300),
        "gaussian": np.sin(x) + rng.normal(size=300),
        "binomial": 1.0 * (rng.uniform(size=300) < special.expit(np.sin(x))),
        "poisson": rng.poisson(np.exp(np.sin(x))),
    }


def newton(design, y, w, family):
    """Coefficients, their unscaled covariance and the fitted means."""
    scale = np.abs(design).max(axis=0)
    design, beta = design / scale, np.zeros(len(scale))
    for _ in range(25):
        mean = {"gaussian": lambda e: e, "binomial": special.expit, "poisson": np.exp}[family](design @ beta)
        v = {"gaussian": np.ones_like(mean), "binomial": mean * (1 - mean), "poisson": mean}[family]
        inverse = np.linalg.pinv(design * np.sqrt(w * v)[:, None])
        beta += inverse @ ((y - mean) * np.sqrt(w / v))
    return beta / scale, inverse / scale[:, None], mean


@pytest.mark.parametrize("name", TERMS)
def test_the_basis_is_the_textbooks(api, data, name):
    term, columns = TERMS[name]
    basis = api.post("basis", data=data, x={"column": "x", "name": "s"} | term)
    want = np.array(columns(data["x"])).T
    close(basis["matrix"], want, 1e-12)
    assert basis["names"] == [f"s[{j + 1}]" for j in range(want.shape[1])]
    assert basis["knots"] == (KNOTS if "knots" in term else [])


@pytest.mark.parametrize("family", ["gaussian", "binomial", "poisson"])
@pytest.mark.parametrize("name", TERMS)
def test_the_fit_is_the_maximum_likelihood_one(api, data, name, family):
    term, columns = TERMS[name]
    fit = api.fit(METHOD, data, x={"column": "x"} | term, y=family, family=family, weights="w", at=data, noise="plain")
    design = np.column_stack([np.ones(300), *columns(data["x"])])
    beta, root, mean = newton(design, data[family], data["w"], family)
    close(fit["predictions"]["mean"], mean, 1e-8)
    close(fit["predictions"]["se"], fit.get("sigma", 1) * np.linalg.norm(design @ root, axis=1), 1e-7)
    close([fit["intercept"], *fit["coefficients"].values()], beta, 1e-7)
    # Some of these terms are too stiff for the data, which shows in their residuals.
    assert fit["df"] == len(beta) and set(codes(fit)) <= {"autocorrelation", "overdispersion"}


def test_aic_is_minus_twice_the_log_likelihood_plus_twice_the_df(api):
    x, trials = np.arange(12.0), np.full(12, 9)
    events = np.array([1, 0, 2, 3, 3, 5, 4, 7, 6, 8, 9, 8])
    data = {"x": x, "count": events, "share": events / trials, "trials": trials}
    fit = api.fit(METHOD, data, x="x", y="share", weights="trials", family="binomial", at=data)
    close(fit["aic"], 4 - 2 * stats.binom.logpmf(events, trials, fit["predictions"]["mean"]).sum(), 1e-12)
    fit = api.fit(METHOD, data, x="x", y="count", family="poisson", at=data)
    close(fit["aic"], 4 - 2 * stats.poisson.logpmf(events, fit["predictions"]["mean"]).sum(), 1e-12)


def test_the_tests_of_a_term_and_a_contrast(api, data):
    term = {"column": "x", "kind": "polynomial", "degree": 3}
    fit = api.fit(METHOD, data, x=term, y="gaussian", at={"x": [2, 5]}, reference={"x": 5})
    rss = [np.polyfit(data["x"], data["gaussian"], degree, full=True)[1][0] for degree in (0, 1, 3)]
    for key, simpler, extra in ("drop", rss[0], 3), ("nonlinear", rss[1], 2):
        close(
            fit["terms"][0][key]["p_value"], stats.f.sf((simpler - rss[2]) / extra / (rss[2] / 296), extra, 296), 1e-8
        )
    mean = fit["predictions"]["mean"]
    close(fit["predictions"]["contrast"]["estimate"], [mean[0] - mean[1], 0], 1e-12)


def test_df_places_knots_at_quantiles(api, data):
    for term, count in (
        ({"kind": "natural"}, 5),
        ({"kind": "bspline"}, 3),
        ({"kind": "piecewise", "degree": 2, "continuity": 0}, 2),
    ):
        basis = api.post("basis", data=data, x={"column": "x", "df": 6} | term, at={"x": [3, None]})
        close(basis["knots"], np.quantile(data["x"], np.arange(1, count + 1) / (count + 1)), 1e-15)
        assert len(basis["matrix"][0]) == 6 and basis["matrix"][1] == [None] * 6


@pytest.mark.parametrize("term", [{"kind": "polynomial", "degree": 12}, {"kind": "truncated-power", "df": 15}])
def test_timestamps_fit_as_well_as_small_numbers(api, data, term):
    x = np.round(data["x"] * 4096) / 4096
    fits = [api.fit(METHOD, data | {"x": x + shift}, x={"column": "x"} | term, y="gaussian") for shift in (0, 2**31)]
    close(fits[1]["deviance"], fits[0]["deviance"], 1e-7)


def test_a_piece_with_no_data_has_no_prediction(api):
    data = {"x": [0, 1, 2, 3, 7, 8, 9, 10], "y": [1, 2, 1, 2, 5, 6, 5, 6]}
    term = {"column": "x", "kind": "piecewise", "degree": 0, "knots": [4, 6]}
    fit = api.fit(METHOD, data, x=term, y="y", at={"x": [1, 5, 9]})
    assert fit["predictions"]["mean"] == [pytest.approx(1.5), None, pytest.approx(5.5)]
    assert (fit["df"], codes(fit)) == (2, ["collinear"])


@pytest.mark.parametrize("family", ["binomial", "poisson"])
def test_a_piece_with_no_events_is_separation(api, family):
    data = {"x": np.arange(60), "y": [0] * 20 + [0, 1] * 20}
    term = {"column": "x", "kind": "piecewise", "degree": 0, "knots": [20]}
    fit = api.fit(METHOD, data, x=term, y="y", family=family, at={"x": [5, 40]}, noise="plain")
    assert codes(fit) == ["separation"]
    close(fit["predictions"]["mean"], [0, 0.5], 1e-8)


def test_knots_may_be_dates(api):
    days = (np.datetime64("2024-01-01") + np.arange(60)).astype(str)
    term = {"column": "day", "kind": "piecewise", "degree": 1, "knots": ["2024-01-31"]}
    fit = api.fit(METHOD, {"day": days, "y": np.abs(np.arange(60) - 30)}, x=term, y="y")
    assert fit["terms"][0]["knots"] == ["2024-01-31"]
    close(list(fit["coefficients"].values()), [-1, 2], 1e-10)


@pytest.mark.parametrize(
    ("term", "words"),
    [
        ({"kind": "natural", "knots": [3, 70]}, "knot 70"),
        ({"kind": "bspline", "knots": [3, 3]}, "twice"),
        ({"kind": "bspline", "df": 2}, "Try 3 or 4"),
        ({"kind": "piecewise", "continuity": 0, "df": 7}, "Try 6 or 9"),
        ({"kind": "piecewise", "degree": 1, "continuity": 1}, "'continuity' must be below"),
        ({"kind": "natural", "df": 4, "knots": [3]}, "'knots' and 'df'"),
        ({"kind": "natural", "df": 300}, "300 distinct"),
        ({"kind": "natural", "boundary": [8, 2]}, "lower end first"),
        ({"kind": "natural", "knots": ["3"]}, "as a number"),
        ({"kind": "natrual"}, "Did you mean 'natural'"),
        ({"kind": "natural", "knts": [3]}, "Unknown field 'x.knts'. Did you mean 'knots'"),
        ({"kind": "polynomial", "degree": 21}, "'x.degree' should be less than or equal to 20"),
    ],
)
def test_refusals(api, data, term, words):
    assert words in api.refusal(f"fits/{METHOD}", data=data, x={"column": "x"} | term, y="gaussian")
