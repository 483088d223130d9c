"""What `auto` takes for a subject or a series, and what it leaves alone."""

import numpy as np
import pytest
from scipy import signal
from support import DATA, assert_alike, close, codes
from support.noisy import KINDS, autoregression, hill

N = 400
RNG = np.random.default_rng(0)
X, WHO, AGE = RNG.uniform(size=N), RNG.permutation(N) // 10, np.round(RNG.normal(40, 6, N))
Y = hill(X) + RNG.normal(size=N) / 2


def spline(api, data, **more):
    return api.fit("smoothing-spline", data, x="x", y="y", **more)


@pytest.mark.parametrize(
    "more",
    [
        {"age": AGE, "y": Y + AGE / 8},
        {"grade": np.char.add("g", np.floor(Y * 3).astype(str))},
        {"row": np.argsort(np.argsort(Y))},
        {"idle": WHO},
    ],
    ids=["a measurement", "bands of the response", "a file sorted by the response", "an idle code"],
)
def test_other_columns_are_no_subject_and_no_time(api, more):
    noise = spline(api, {"x": X, "y": Y} | more)["noise"]
    assert noise["subject"] is None and noise["correlation"] is None


def test_a_row_with_no_subject_stays_and_is_its_own(api):
    who = [None if k < 5 else float(one) for k, one in enumerate(WHO)]
    fit = spline(api, {"x": X, "y": Y + RNG.normal(size=40)[WHO], "id": who})
    assert fit["rows"]["used"] == N and fit["noise"]["subject"]["count"] == 45


def test_subjects_are_found_where_a_curve_could_pass_through_them_all(api):
    x, own = RNG.uniform(size=40), RNG.normal(size=40)
    fit = spline(api, {"x": x[WHO], "y": (x + own)[WHO] + RNG.normal(size=N) / 5, "id": WHO}, figures=True)
    assert fit["noise"]["subject"]["column"] == "id" and fit["df"] < 6
    assert "subjects" not in [trace["meta"]["role"] for trace in fit["figures"]["curve"]["data"]]


def test_copies_of_a_row_count_once(api):
    once = {"x": X[:40], "y": Y[:40]}
    copies = {name: values[WHO] for name, values in once.items()} | {"id": WHO}
    close(spline(api, copies, at=once)["predictions"]["mean"], spline(api, once, at=once)["predictions"]["mean"], 1e-3)


def test_a_series_runs_along_a_date_that_the_model_does_not_use(api):
    days = (np.datetime64("2020-01-06") + 7 * np.arange(N)).astype(str)
    found = spline(api, {"x": X, "y": hill(X) + autoregression(RNG, N, 0.6), "day": days})["noise"]["correlation"]
    assert (found["along"], found["rho"], found["step"]) == ("day", pytest.approx(0.6, abs=0.1), 7)


def test_all_the_parts_are_found_together_in_any_order_of_rows(api):
    rng, who, x = np.random.default_rng(1), np.arange(600) // 20, np.tile(np.arange(20.0), 30)
    y = hill(x / 20) + (0.3 + x / 15) * (autoregression(rng, 600, 0.5) + rng.normal(size=30)[who])
    data, order = {"x": x, "y": y, "id": who}, rng.permutation(600)
    fit, shuffled = spline(api, data), spline(api, {name: values[order] for name, values in data.items()})
    assert fit["noise"]["spread"] == "varying" and fit["noise"]["subject"]["count"] == 30 and codes(fit) == []
    assert fit["noise"]["correlation"]["rho"] == pytest.approx(0.5, abs=0.15)
    assert_alike(shuffled["curve"], fit["curve"], 1e-5)


def test_a_curve_follows_growth_over_many_orders(api):
    x = np.linspace(0, 1, 200)
    y = np.exp(9 * x + 0.1 * autoregression(RNG, 200, 0.5))
    fit = spline(api, {"x": x, "y": y}, at={"x": [0.5, 0.9]})
    assert np.abs(np.log(fit["predictions"]["mean"]) - [4.5, 8.1]).max() < 0.2


@pytest.mark.parametrize("method", ["smoothing-spline", "additive"])
@pytest.mark.parametrize(
    "kind", ["Clean", "Log-normal amounts", "A series, ρ = 0.7", "Clumped counts", "100 subjects of 3"]
)
def test_a_saved_model_keeps_its_noise(api, kind, method):
    data, at = KINDS[kind].table(np.random.default_rng(0)), {"x": [0.1, 0.55, 1.2]}
    x = "x" if method == "smoothing-spline" else [{"column": "x", "kind": "smooth", "k": 8}]
    asked = {"intervals": ["prediction"], "derivative": 1, "reference": {"x": 0.3}} | KINDS[kind].request
    fit = api.fit(method, data, x=x, y="y", at=at, save_as="noisy", **asked)
    exported = api.client.get("/api/v1/models/noisy/export", params={"exact": True}).content
    model = api.client.post("/api/v1/models", content=exported).json()
    assert model["noise"] == fit["noise"]
    assert_alike(api.post(f"models/{model['id']}/predict", data=at)["predictions"], fit["predictions"], 1e-9)


@pytest.mark.parametrize(
    ("method", "x"), [("smoothing-spline", "x"), ("additive", [{"column": "x", "kind": "smooth"}])]
)
def test_a_curve_keeps_to_the_rows_where_subjects_differ_in_x(api, method, x):
    """Within a subject y falls with x. Between them, and so among all the rows, it rises."""
    rng = np.random.default_rng(0)
    own, within = rng.uniform(0, 10, 40)[WHO], rng.normal(size=N) / 2
    data = {"x": own + within, "y": own - within + rng.normal(size=N) / 5, "id": WHO}
    fit = api.fit(method, data, x=x, y="y", at={"x": [2, 8]})
    assert fit["noise"]["marginal"] and fit["noise"]["subject"]["column"] == "id"
    close(fit["predictions"]["mean"], [2, 8], 0.1)


def test_a_clear_wave_is_no_series(api):
    x = np.linspace(0, 1, 100)
    draws = np.sin(10 * np.pi * x) + np.random.default_rng(0).normal(size=(5, 100)) / 3
    assert all(spline(api, {"x": x, "y": y})["df"] > 12 for y in draws)


def chirp(t):
    """Donoho and Johnstone's (1994) Doppler, at seven times the noise."""
    return 24 * np.sqrt(t * (1 - t)) * np.sin(2.1 * np.pi / (t + 0.05))


def spikes(t):
    return 16 * ((1 + np.abs(t - np.array([[0.1], [0.15], [0.25], [0.44], [0.65], [0.78]])) / 0.008) ** -4).sum(axis=0)


@pytest.mark.parametrize(("truth", "n"), [(chirp, 512), (spikes, 512), (lambda t: np.sin(100 * np.pi * t), 2000)])
def test_nor_is_detail_in_a_few_places_or_a_faint_fast_wave(api, truth, n):
    t = np.arange(n) / n
    fit = spline(api, {"x": t, "y": truth(t) + np.random.default_rng(1).normal(size=n)}, at={"x": t})
    assert fit["noise"]["correlation"] is None
    assert np.var(fit["predictions"]["mean"] - truth(t)) < np.var(truth(t)) / 3


def test_a_long_series_under_independent_noise_is_no_pattern(api):
    t, rng = np.arange(4000) / 4000, np.random.default_rng(0)
    slow = signal.lfilter([np.sqrt(1 - 0.9**2)], [1, -0.9], rng.normal(size=len(t)))
    fit = spline(api, {"x": t, "y": hill(t) + slow + 0.7 * rng.normal(size=len(t))})
    assert fit["df"] < 15
    close([fit["noise"]["correlation"][name] for name in ("rho", "nugget")], [0.9 / 1.49, 0.49 / 1.49], 0.1)


def test_nor_is_the_number_out_of_work(api):
    fit = spline(api, api.upload(DATA / "unemployed.csv")["id"])
    assert fit["noise"]["correlation"]["rho"] > 0.5


def test_one_outbreak_is_no_series(api):
    day = np.arange(44)
    deaths = np.random.default_rng(0).poisson(1 + 140 * (day >= 13) * np.exp((13 - day) / 3.5))
    assert spline(api, {"x": day, "y": deaths}, at={"x": [14]})["predictions"]["mean"][0] > 80


def test_codes_that_are_nearly_all_numbers_are_subjects(api):
    who = np.sort(WHO)
    codes = np.where(who == 7, "007A", np.char.zfill(who.astype(str), 3))
    file = "family,x,y\n" + "".join(f"{c},{x},{y}\n" for c, x, y in zip(codes, X, Y + np.sin(9 * who), strict=True))
    assert spline(api, api.upload(file.encode())["id"])["noise"]["subject"]["column"] == "family"


def test_counts_that_a_line_misses_still_get_their_line(api):
    """The missed wave passes for a series so close that its weights would keep the fit from settling."""
    x = np.linspace(0, 10, 300)
    y = np.random.default_rng(0).poisson(np.exp(2 + 2 * np.sin(x)))
    fit = api.fit("additive", {"x": x, "y": y}, x=["x"], y="y", family="poisson", at={"x": [5]})
    assert "not-converged" not in codes(fit)
    close(fit["predictions"]["mean"], [y.mean()], 0.3)


def test_a_measurement_whose_rare_values_have_wild_rows_is_no_subject(api):
    data, terms = api.upload(DATA / "hitters.csv")["id"], [{"kind": "smooth", "column": "Years"}, "Hits"]
    assert api.fit("additive", data, y="Salary", x=terms, family="gamma")["noise"]["subject"] is None
