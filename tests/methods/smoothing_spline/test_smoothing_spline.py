import numpy as np
import pytest
from scipy import interpolate, optimize, special, stats
from support import close, codes, dense

METHOD = "smoothing-spline"


def wave(x):
    return np.sin(12 * (x + 0.2)) / (x + 0.2)


def spline(api, x, y, w=None, at=None, **more):
    data = {"x": x, "y": y} | ({} if w is None else {"w": w})
    extra = ({} if w is None else {"weights": "w"}) | ({} if at is None else {"at": {"x": at}})
    return api.fit(METHOD, data, x="x", y="y", **extra, **more)


@pytest.fixture(scope="module")
def awkward():
    """Unsorted timestamps with ties, near-ties and uneven weights."""
    rng = np.random.default_rng(1)
    x = 1.7e9 + rng.uniform(0, 3e7, 14)
    x = np.concatenate([x, x[:3], x[3:6] + 1e-3])
    return x, wave((x - 1.7e9) / 3e7) + rng.normal(size=20), rng.uniform(0.01, 30, 20)


@pytest.mark.parametrize("lam", [1e4, 1.0, 1e-4, 1e-12, 1e-30])
def test_agrees_with_400_bit_arithmetic(api, awkward, lam):
    x, y, w = awkward
    at = [1.69e9, x[0], x[4] + 5e-4, 1.712e9, x.max(), 1.74e9]
    want = dense.exact(x.tolist(), y.tolist(), w.tolist(), lam, at)
    for band in "bayesian", "frequentist":
        fit = spline(api, x, y, w, at, lambda_=lam, band=band, derivative=2)
        got = fit["predictions"]
        close(fit["df"], want["df"], 1e-12)
        close(got["mean"], want["mean"], 1e-11)
        np.testing.assert_allclose(got["se"], fit["sigma"] * np.sqrt(want[band]), rtol=1e-8)
        close(got["derivative"]["estimate"], want["second"], 1e-9)
        close(got["derivative"]["se"], fit["sigma"] * np.sqrt(want["second_variance"]), 1e-7)
        assert got["derivative"]["band"] == "frequentist"


def test_derivatives_are_those_of_the_natural_spline_through_the_fit(api):
    rng = np.random.default_rng(2)
    x, at = np.sort(rng.uniform(3, 50, 30)), np.linspace(6, 45, 17)
    y = wave(x / 50) + rng.normal(size=30)
    through = interpolate.CubicSpline(x, spline(api, x, y, at=x, df=8)["predictions"]["mean"], bc_type="natural")
    for order in 1, 2:
        close(
            spline(api, x, y, at=at, df=8, derivative=order)["predictions"]["derivative"]["estimate"],
            through(at, order),
            1e-9,
        )


def test_the_slopes_variance_is_the_limit_of_a_difference_quotient(api):
    x, step = np.linspace(0, 1, 9) ** 2, 1e-4
    y, knots = np.cos(7 * x), np.sort(np.concatenate([x, [0.4, 0.4 + step]]))
    q, r = dense.penalty_parts(knots)
    weight = np.diag(np.isin(knots, x) * 1.0)
    v = np.linalg.inv(weight + 1e-3 * q @ np.linalg.solve(r, q.T))
    quotient = ((knots == 0.4 + step) * 1.0 - (knots == 0.4)) / step
    for band, covariance in ("bayesian", v), ("frequentist", v @ weight @ v):
        fit = spline(api, x, y, at=[0.4 + step / 2], lambda_=1e-3, derivative=1, band=band)
        close(fit["predictions"]["derivative"]["se"], fit["sigma"] * np.sqrt(quotient @ covariance @ quotient), 2e-3)


def test_lambda_raw_is_scipys(api):
    x = np.linspace(10, 70, 40)
    y = wave(x / 70)
    fit = spline(api, x, y, at=x, df=7)
    close(fit["predictions"]["mean"], interpolate.make_smoothing_spline(x, y, lam=fit["lambda_raw"])(x), 1e-9)


@pytest.mark.parametrize("df", [2.000001, 2.01, 3, 9.5, 13.9, 15.5, 16.999])
def test_df_to_lambda_and_back(api, awkward, df):
    x, y, w = awkward
    fit = spline(api, x, y, w, df=df)
    close(fit["df"], df, 1e-9)
    close(dense.exact(x.tolist(), y.tolist(), w.tolist(), fit["lambda"], [])["df"], df, 1e-9)


def test_df_2_is_the_weighted_line(api, awkward):
    x, y, w = awkward
    fit = spline(api, x, y, w, x, df=2)
    assert (fit["df"], fit["lambda"], fit["lambda_raw"]) == (2, None, None)
    close(fit["predictions"]["mean"], np.polynomial.Polynomial.fit(x, y, 1, w=np.sqrt(w))(x), 1e-11)


@pytest.mark.parametrize("how", [{"lambda_": 0}, {"df": 25}])
def test_interpolation_is_a_limit(api, how):
    rng = np.random.default_rng(3)
    x, y = np.sort(rng.uniform(size=25)), rng.normal(size=25)
    at = np.linspace(x[0], x[-1], 60)
    fit = spline(api, x, y, at=at, **how)
    assert (fit["df"], fit["lambda"], fit["deviance"], fit["sigma"], fit["gcv"]) == (25, 0, 0, None, None)
    close(fit["predictions"]["mean"], interpolate.CubicSpline(x, y, bc_type="natural")(at), 1e-11)


def test_interpolating_replicates_gives_their_means_and_errors(api):
    x, y = np.repeat([1.0, 2, 4, 8], 3), np.random.default_rng(4).normal(size=12)
    fit = spline(api, x, y, at=[2, 3], lambda_=0)
    close(fit["predictions"]["mean"][0], y[3:6].mean(), 1e-12)
    close(fit["predictions"]["se"][0], np.sqrt(y.reshape(4, 3).var(axis=1, ddof=1).mean() / 3), 1e-12)
    assert fit["predictions"]["se"][1] is None


def test_leave_one_out_equals_refitting(api):
    rng = np.random.default_rng(5)
    x = np.concatenate([[0, 0, 1, 1], rng.uniform(size=10).round(1)])
    y, w = wave(x) + rng.normal(size=14), rng.uniform(0.5, 2, 14)
    left_out = [
        spline(api, np.delete(x, i), np.delete(y, i), np.delete(w, i), [x[i]], lambda_=1e-3)["predictions"]["mean"][0]
        for i in range(14)
    ]
    close(spline(api, x, y, w, lambda_=1e-3)["loocv"], np.mean(w * (y - left_out) ** 2), 1e-11)


def lowest(criterion, low, high, points=120):
    grid = np.linspace(np.log(low), np.log(high), points)
    i = int(np.argmin([criterion(np.exp(rho)) for rho in grid]))
    assert 0 < i < points - 1
    return np.exp(optimize.minimize_scalar(lambda rho: criterion(np.exp(rho)), bounds=grid[[i - 1, i + 1]]).x)


@pytest.mark.parametrize("select", ["reml", "gcv", "loocv"])
@pytest.mark.parametrize("seed", range(4))
def test_a_rule_finds_the_global_optimum(api, select, seed):
    """A slow wave and a quick one give each criterion two dips."""
    rng = np.random.default_rng(seed)
    x = rng.integers(0, 90, 150) / 90
    w = rng.uniform(0.5, 2, 150)
    y = 2 * np.sin(5 * x) + 0.55 * np.sin(70 * x) + rng.normal(size=150) / np.sqrt(w) * 0.6
    fit = spline(api, x, y, w, select=select)
    close(fit["lambda"], lowest(lambda lam: dense.criteria(x, y, w, lam)[select], 1e-9, 10), 1e-3)
    curve = fit["criterion"]
    assert curve["name"] == select
    close(curve["df"][int(np.argmin(curve["values"]))], fit["df"], 0.1)


def test_many_rows_reach_the_optimum_too(api):
    rng = np.random.default_rng(6)
    x = rng.uniform(size=250_000)
    lines = (f"{a},{b}" for a, b in zip(x.tolist(), (wave(x) + rng.normal(size=len(x))).tolist(), strict=True))
    data = api.upload("x,y\n" + "\n".join(lines))["id"]
    fit = api.fit(METHOD, data, x="x", y="y", select="gcv")
    sides = [api.fit(METHOD, data, x="x", y="y", lambda_=fit["lambda"] * f)["gcv"] for f in (1 / 1.02, 1.02)]
    vertex = np.log(1.02) * (sides[0] - sides[1]) / (2 * (sides[0] + sides[1] - 2 * fit["gcv"]))
    assert min(sides) > fit["gcv"] and abs(vertex) < 1e-3
    close(fit["curve"]["mean"], wave(np.array(fit["curve"]["x"])), 0.03)


@pytest.mark.parametrize("y", [np.full(30, 0.1), 3e6 - 0.7 * np.arange(30.0)])
def test_a_line_without_noise_is_a_line(api, y):
    fit = spline(api, np.arange(30), y)
    assert (fit["df"], codes(fit)) == (2, [] if np.ptp(y) else ["stuck-response"])


def test_a_curve_without_noise_is_interpolated_with_a_warning(api):
    x = np.linspace(0, 1, 30)
    fit = spline(api, x, np.exp(x), at=x)
    assert codes(fit) == ["at-boundary"]
    close(fit["predictions"]["mean"], np.exp(x), 1e-6)


def test_bayesian_bands_cover_on_average(api):
    rng, x = np.random.default_rng(7), np.linspace(0, 1, 100)
    bands = [spline(api, x, wave(x) + rng.normal(size=100), at=x)["predictions"] for _ in range(150)]
    covered = np.mean([(band["lower"] <= wave(x)) & (wave(x) <= band["upper"]) for band in bands])
    assert 0.93 < covered < 0.97


def test_coverage_uses_students_t(api, awkward):
    fit = spline(api, *awkward, at=[1.71e9], df=5, coverage=0.8)
    got = {name: values[0] for name, values in fit["predictions"].items()}
    close((got["upper"] - got["mean"]) / got["se"], stats.t.ppf(0.9, 15), 1e-9)


def test_dates_count_in_days_and_come_back_as_dates(api):
    days = np.array([0, 3, 10, 11, 40, 100, 250, 400])
    y = np.sin(days / 100)
    fit = spline(
        api,
        (np.datetime64("2024-01-01") + days).astype(str),
        y,
        at=["2024-02-01", "2024-02-01T12:00"],
        df=4,
        derivative=1,
    )
    plain = spline(api, days, y, at=[31, 31.5], df=4, derivative=1)
    close(fit["predictions"]["derivative"]["estimate"], plain["predictions"]["derivative"]["estimate"], 1e-12)
    assert (fit["curve"]["x"][0], fit["curve"]["x"][-1]) == ("2024-01-01", "2025-02-04")


def counts(family, seed, n=160):
    rng = np.random.default_rng(seed)
    x, w, offset = rng.integers(0, 50, n) / 50, rng.integers(1, 4, n).astype(float), rng.normal(0, 0.5, n)
    eta = wave(x) / 2 + offset
    y = rng.binomial(w.astype(int), special.expit(eta)) / w if family == "binomial" else rng.poisson(np.exp(eta))
    return {"x": x, "y": y, "w": w, "o": offset}


@pytest.mark.parametrize("family", ["binomial", "poisson"])
class TestLogisticAndPoisson:
    def fit(self, api, family, data, **more):
        return api.fit(METHOD, data, x="x", y="y", weights="w", offset="o", family=family, at=data, **more)

    def dense(self, family, data, lam):
        return dense.criteria(data["x"], data["y"], data["w"], lam, family, data["o"])

    def test_the_df_holds_at_convergence(self, api, family):
        data = counts(family, 0)
        fit = self.fit(api, family, data, df=7)
        want = self.dense(family, data, fit["lambda"])
        close([fit["df"], want["df"]], [7, 7], 1e-8)
        close(fit["predictions"]["link"], want["link"], 1e-8)
        trace = fit["iterations"]
        assert trace["converged"] and len(trace["objective"]) > 2 and max(np.diff(trace["objective"])) < 1e-9
        close([fit["deviance"], trace["deviance"][-1]], [want["deviance"]] * 2, 1e-9)

    @pytest.mark.parametrize(("select", "n"), [("reml", 160), ("gcv", 160), ("reml", 12_000)])
    def test_a_rule_finds_the_optimum(self, api, family, select, n):
        data = counts(family, 1, n)
        fit = self.fit(api, family, data, select=select)
        close(fit["lambda"], lowest(lambda lam: self.dense(family, data, lam)[select], 1e-6, 1, 12), 1e-3)
        assert fit["warnings"] == []


def test_a_step_that_overshoots_is_halved(api):
    y = np.concatenate([np.ones(199), [1e6]])
    fit = spline(api, np.arange(200), y, family="poisson", lambda_=1e-6)
    assert max(fit["iterations"]["halvings"]) > 0 and fit["iterations"]["converged"]


@pytest.mark.parametrize("how", [{}, {"select": "gcv"}, {"df": 5}, {"lambda_": 1e-3}])
@pytest.mark.parametrize("y", [[0] * 20 + [1] * 20, [0] * 13 + [1] * 14 + [0] * 13], ids=["step", "hump"])
def test_separation_is_named_and_the_fit_is_finite(api, y, how):
    fit = spline(api, np.arange(40), y, at=[2, 22], family="binomial", **how)
    assert "separation" in codes(fit)
    assert fit["predictions"]["mean"][0] < 0.5 < fit["predictions"]["mean"][1]


def test_a_steep_curve_with_overlap_is_not_separation(api):
    rng = np.random.default_rng(8)
    x = rng.uniform(-60, 60, 2000)
    fit = spline(api, x, rng.uniform(size=2000) < special.expit(x), at=[0], family="binomial")
    assert (fit["warnings"], fit["event"]) == ([], "true")
    assert 0.3 < fit["predictions"]["mean"][0] < 0.7


@pytest.mark.parametrize("select", ["gcv", "loocv"])
@pytest.mark.parametrize("n", [1000, 11_000])
def test_sparse_counts_are_not_interpolated(api, select, n):
    rng = np.random.default_rng(3)
    x = rng.uniform(size=n)
    fit = spline(api, x, rng.poisson(np.exp(np.sin(6 * x) - 3)), at=x[:200], family="poisson", select=select)
    error = np.std(fit["predictions"]["link"] - np.sin(6 * x[:200]))
    assert fit["df"] < 40 and (error < 0.5 or "at-boundary" in codes(fit))


def test_a_single_count_is_separation(api):
    assert "separation" in codes(
        spline(api, np.arange(60), np.arange(60) // 30 * (np.arange(60) == 30), family="poisson")
    )
