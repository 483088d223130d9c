import numpy as np
import plotly.graph_objects as go
import pytest
from support import close

X, Z, GROUP = "<img src=x>", "%{y}", "<b>g</b>"
ANSWERS = {"derivative": 1, "features": True, "diagnostics": True, "reference": {X: 0.5}, "figures": True}
SHARED = {"curve", "derivative", "contrast", "residuals", "quantiles", "leverage"}


def sample(family="gaussian"):
    rng = np.random.default_rng(3)
    x, z, group = rng.uniform(0, 6, 400), rng.uniform(0, 1, 400), rng.integers(0, 2, 400)
    link = 2 * np.sin(x) + group
    y = {
        "gaussian": rng.normal(link, 0.4),
        "binomial": rng.binomial(1, 1 / (1 + np.exp(-link))),
        "poisson": rng.poisson(np.exp(link)),
    }[family]
    return {X: x, Z: z, "w": z + rng.uniform(0, 0.3, 400), GROUP: np.array(["%{x}", "<i>a</i>"])[group], "y": y}


def valid(result):
    for figure in result["figures"].values():
        assert go.Figure(figure).data
        assert not any(text in str(figure) for text in (X, GROUP, "<i>", f"'{Z}'", "'%{x}'"))
    return result["figures"]


def traces(figure, role):
    return [trace for trace in figure["data"] if trace["meta"]["role"] == role]


def shapes(figure, name):
    return [shape for shape in figure["layout"]["shapes"] if shape["name"] == name]


@pytest.mark.parametrize("family", ["gaussian", "binomial", "poisson"])
@pytest.mark.parametrize(
    ("method", "x"),
    [
        ("smoothing-spline", X),
        ("regression-spline", {"kind": "natural", "column": X, "df": 5}),
        ("additive", [{"kind": "smooth", "column": X}, Z]),
    ],
)
def test_every_curve_method_draws_its_answers(api, method, x, family):
    intervals = ["simultaneous"] + ["prediction"] * (family != "binomial")
    fit = api.fit(method, sample(family), x=x, y="y", family=family, intervals=intervals, inverse=[0.6], **ANSWERS)
    figures, curve = valid(fit), fit["curve"]
    assert set(figures) >= SHARED and ("calibration" in figures) == (family == "binomial")
    for role in intervals:
        assert traces(figures["curve"], role)[0]["y"] == curve[role]["upper"] + curve[role]["lower"][::-1]
    assert traces(figures["curve"], "crossing")[0]["x"] == [one["x"] for one in fit["inverse"][0]["crossings"]]
    falling = [{"start": shape["x0"], "end": shape["x1"]} for shape in shapes(figures["curve"], "falling")]
    assert falling == fit["features"]["falling"] and (falling or (method, family) == ("smoothing-spline", "binomial"))
    peaks = [x for trace in traces(figures["curve"], "peak") for x in trace["x"]]
    assert peaks == [peak["x"] for peak in fit["features"]["peaks"] if peak["sure"]]
    ratio = family != "gaussian"
    assert traces(figures["contrast"], "curve")[0]["y"] == curve["contrast"]["estimate"]
    assert (figures["contrast"]["layout"]["yaxis"].get("type") == "log") == ratio
    assert shapes(figures["contrast"], "no-effect")[0]["y0"] == ratio
    assert traces(figures["leverage"], "leverage")[0]["x"] == fit["diagnostics"]["leverage"]


def test_each_term_has_a_panel_of_its_own_shape(api):
    x = [{"kind": "smooth", "column": X, "by": GROUP}, GROUP, {"kind": "tensor", "columns": [Z, "w"]}]
    fit = api.fit("additive", sample(), x=x, y="y", difference={}, figures=True)
    figures, (varying, category, tensor) = valid(fit), fit["terms"]
    panel = figures[f"term:{X}:{GROUP}"]
    assert [trace["y"] for trace in traces(panel, "curve")] == [one["curve"]["mean"] for one in varying["levels"]]
    assert sum(len(trace["x"]) for trace in traces(panel, "points")) == 400 and len(traces(panel, "rug")) == 2

    (dots,), (level,) = traces(figures[f"term:{GROUP}"], "coefficients"), category["coefficients"]
    assert dots["y"] == [0, level["estimate"]]
    close(dots["y"][1] + dots["error_y"]["array"][1], level["upper"], 1e-12)

    surface = tensor["surface"]
    for name, role in (f"term:{Z}:w", "contour"), (f"surface:{Z}:w", "surface"):
        z = np.array(traces(figures[name], role)[0]["z"], dtype=float)
        np.testing.assert_array_equal(z, np.where(surface["supported"], surface["mean"], np.nan))
        assert np.isnan(z).any()
    assert traces(figures["differences"], "curve")[0]["y"] == fit["differences"][0]["estimate"]


def test_partial_residuals_are_the_term_plus_the_residuals(api):
    data = sample()
    fit = api.fit("additive", data, x=[X, Z], y="y", figures=True)
    design = np.column_stack([np.ones(400), data[X], data[Z]])
    b = np.linalg.lstsq(design, data["y"])[0]
    wanted = b[1] * (data[X] - data[X].mean()) + data["y"] - design @ b
    close(traces(valid(fit)[f"term:{X}"], "points")[0]["y"], wanted, 1e-9)


def test_a_grouped_result_draws_its_differences_in_the_groups_colours(api):
    result = api.post("fits/smoothing-spline/grouped", data=sample(), x=X, y="y", by=GROUP, difference={}, **ANSWERS)
    figures = valid(result)
    (gap,) = traces(figures["differences"], "curve")
    assert set(figures) >= SHARED and gap["y"] == result["differences"][0]["estimate"]
    assert gap["line"]["color"] == traces(figures["curve"], "curve")[1]["line"]["color"]
    assert len(shapes(figures["differences"], "above")) == len(result["differences"][0]["above"]) > 0


def test_a_log_axis_bins_in_logs_and_counts_what_it_cannot_show(api):
    rng = np.random.default_rng(0)
    data = {"x": np.append(rng.lognormal(0, 2, 9000), [0, -1]), "y": rng.normal(size=9002)}
    plain, logged = (
        api.fit("smoothing-spline", data, x="x", y="y", df=4, figures=True, log_axes=a) for a in ([], ["x"])
    )
    figure = logged["figures"]["curve"]
    assert plain["curve"] == logged["curve"] and go.Figure(figure).layout.xaxis.type == "log"
    assert np.ptp(np.diff(np.log(figure["data"][0]["x"]))) < 1e-9 and figure["layout"]["meta"]["points_off_axis"] == 2


def test_every_row_of_a_large_scatter_is_in_the_density_or_a_point(api):
    rng = np.random.default_rng(1)
    x, y = rng.uniform(size=30_000), np.append(rng.normal(size=29_998), [1e6, -9])
    figure = api.fit("smoothing-spline", {"x": x, "y": y}, x="x", y="y", df=4, figures=True)["figures"]["curve"]
    [density], [points] = traces(figure, "density"), traces(figure, "points")
    assert density["meta"]["points"] + len(points["y"]) == 30_000 and {1e6, -9} <= set(points["y"])
    assert max(np.abs(density["y"])) < 4


@pytest.mark.parametrize("method", ["smoothing-spline", "additive"])
@pytest.mark.parametrize(("count", "drawn", "visible"), [(10, 10, True), (300, 100, False)])
def test_each_subject_has_a_line_through_its_own_rows_up_to_a_cap(api, method, count, drawn, visible):
    rng = np.random.default_rng(0)
    subject = rng.permutation(np.repeat(np.arange(count), 5))
    x, y = rng.uniform(size=5 * count), subject + rng.uniform(size=5 * count)
    asked = {"x": ["x"] if method == "additive" else "x", "noise": {"subject": {"column": "s"}}, "figures": True}
    (lines,) = traces(valid(api.fit(method, {"x": x, "y": y, "s": subject}, y="y", **asked))["curve"], "subjects")
    assert lines["meta"] == {"role": "subjects", "subjects": count, "drawn": drawn} and lines["visible"] == visible
    across, up = (np.array([*lines[axis], None], dtype=float).reshape(drawn, 6)[:, :5] for axis in "xy")
    assert (np.diff(across) > 0).all() and not np.ptp(np.floor(up), axis=1).any()
