"""Each lesson's figures and sentences against NumPy and SciPy, starting from the points that the page draws.

Every new tab compiles Plotly again, so a lesson is walked in one test.
"""

import re

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy import integrate, interpolate, optimize, special, stats
from support import DATA, close
from support.dense import penalty_parts

NAMES = ["<img src=x>", "%{y}", "=1+1"]
ON_SHOW = """() => [
  document.querySelector("main").innerText,
  [...document.querySelectorAll(".knobs :is(input, select)")].map(({value, max}) => [value, max]),
  [...document.querySelectorAll(".js-plotly-plot")].map(({data}) => data.map(({x, y}) => [x, y])),
]"""


def points(dashboard, panel, role):
    """The x and y of each trace of that role, without the gaps that part its pieces."""
    return [
        np.array([pair for pair in zip(trace["x"], trace["y"], strict=True) if pair[0] is not None]).T
        for trace in dashboard.traces(panel, role)
    ]


def finding(page, exhibit):
    return page.locator(f"#{exhibit} .finding")


def cells(page, sheet, column):
    return page.locator(f"#{sheet} td:nth-child({column})").all_text_contents()


def tap(dashboard, control, *keys):
    for key in keys:
        control.press(key)
    dashboard.settled()


def powers(x, degree, knots=(), lowest=0):
    kinks = [(x >= knot) * (x - knot) ** j for knot in knots for j in range(lowest, degree + 1)]
    return np.column_stack([*(x**j for j in range(degree + 1)), *kinks])


def roughness(x):
    """K, for which f'Kf = ∫ f''² on x scaled to [0, 1]."""
    q, r = penalty_parts((x - x[0]) / np.ptp(x))
    return q @ np.linalg.solve(r, q.T)


def smoother(x, df):
    k, unit = roughness(x), np.eye(len(x))
    log = optimize.brentq(lambda log: np.trace(np.linalg.inv(unit + np.exp(log) * k)) - df, -20, -2, xtol=1e-9)
    return np.linalg.inv(unit + np.exp(log) * k), np.exp(log)


def soft(z, threshold):
    return np.sign(z) * np.maximum(np.abs(z) - threshold, 0)


def test_the_contents_lead_to_the_lessons_and_each_to_the_next(dashboard, page):
    page.goto(f"{dashboard.url}/learn")
    links = page.locator(".lessons a")
    expect(links).to_have_count(7)
    assert dashboard.barriers() == []
    routes = [link.get_attribute("href") for link in links.all()]
    following = [re.findall('rel="next" href="(.*?)"', page.request.get(dashboard.url + one).text()) for one in routes]
    assert following == [[route] for route in routes[1:]] + [[]]


def check_joins(dashboard, page):
    [(x, y)] = points(dashboard, "fit", "data")
    knots = (x[19] + x[20]) / 2, (x[39] + x[40]) / 2

    def check(conditions, count):
        grid, curve = np.hstack(points(dashboard, "fit", "piece"))
        fitted = np.linalg.lstsq(powers(x, 3, knots, conditions), y)[0]
        close(curve, powers(grid, 3, knots, conditions) @ fitted, 1e-7)
        expect(finding(page, "joins")).to_contain_text(f"= {count} parameters")
        functions = np.array([values for _, values in points(dashboard, "basis", "basis")])
        assert len(functions) == count
        close(np.linalg.lstsq(functions.T, curve)[0] @ functions, curve, 1e-7)
        return functions

    check(0, 12)
    dashboard.choose("Pieces agree in", "Value, slope, curvature")
    dashboard.choose("Basis", "B-splines")
    assert check(3, 6).min() > -1e-12
    page.go_back()
    page.go_back()
    dashboard.settled()
    check(0, 12)


def check_edges(dashboard):
    [(x, _)] = points(dashboard, "beyond", "data")
    natural = interpolate.CubicSpline(np.quantile(x, np.linspace(0, 1, 7)), np.eye(7), bc_type="natural")

    def straight_outside(t):
        inside = t.clip(x[0], x[-1])
        return natural(inside) + natural(inside, 1) * (t - inside)[:, None]

    bases = straight_outside, lambda t: powers(t, 3, np.quantile(x, [0.25, 0.5, 0.75]), 3), lambda t: powers(t, 6)
    for basis, (grid, variance) in zip(bases, points(dashboard, "variance", "variance"), strict=True):
        np.testing.assert_allclose(variance, ((basis(grid) @ np.linalg.pinv(basis(x))) ** 2).sum(axis=1), rtol=1e-6)


def check_three_points(dashboard, page):
    expect(finding(page, "three-points")).to_contain_text(
        "p₁(x) = 3 + 1.3333x − x² − 0.33333x³ and p₂(x) = 2 + 4.3333x − 4x² + 0.66667x³"
    )
    equations = cells(page, "equations", 2)
    assert len(equations) == 8 and equations[4] == "b₁ + 2c₁ + 3d₁ − b₂ − 2c₂ − 3d₂ = 0"

    tap(dashboard, page.get_by_role("button", name="Point 2"), "Shift+ArrowLeft", "ArrowUp")
    page.get_by_role("button", name="Point 3").drag_to(page.get_by_role("button", name="Point 1"))
    # It takes the first point's height, but cannot pass the second.
    assert dashboard.setting("points") == "-1_1_0.5_3.1_0.7_1"
    dashboard.settled()
    [(grid, curve)] = points(dashboard, "through", "spline")
    close(curve[1:-1], interpolate.CubicSpline([-1, 0.5, 0.7], [1, 3.1, 1], bc_type="natural")(grid[1:-1]), 1e-9)
    expect(finding(page, "three-points")).to_contain_text("less than a billionth")


def check_late_reply(dashboard, page):
    held = []
    page.route("**/fits/regression-spline", lambda route: held.append(route), times=1)
    with page.expect_request("**/fits/regression-spline"):
        page.get_by_label("Pieces agree in").select_option(label="Value")
    dashboard.choose("Pieces agree in", "Value and slope")
    with page.expect_request_finished(lambda request: request == held[0].request):
        held[0].continue_()
    tap(dashboard, page.get_by_label("Degree"), "ArrowLeft")
    expect(finding(page, "joins")).to_contain_text("= 5 parameters")
    # Straight pieces cannot agree in slope, but they still meet.
    tap(dashboard, page.get_by_label("Degree"), "ArrowLeft")
    expect(page.get_by_label("Pieces agree in").locator(":checked")).to_have_text("Value")
    expect(finding(page, "joins")).to_contain_text("= 4 parameters")


def test_pieces_are_least_squares_and_three_moved_points_keep_their_natural_spline(dashboard, page, rest):
    # A reply that is already on its way cannot be called back.
    page.add_init_script("const send = fetch; window.fetch = (url, options) => send(url, {...options, signal: null})")
    data = rest.upload(b"x,y\n1,2\n2,3\n3,5\n")["id"]
    dashboard.open(f"/learn/pieces?data={data}")
    expect(page.locator("#joins").get_by_role("alert")).to_contain_text("at least 10 values")
    dashboard.choose("Data", "A simulated wave")
    expect(page.get_by_role("alert")).to_have_count(0)
    check_joins(dashboard, page)
    check_edges(dashboard)
    check_three_points(dashboard, page)
    check_late_reply(dashboard, page)
    assert dashboard.barriers() == []


def test_the_smoother_is_the_inverse_of_one_plus_lambda_k(dashboard, page):
    dashboard.open("/learn/smoother?df=8")
    tap(dashboard, page.get_by_label("Row", exact=True), "Home")
    assert dashboard.setting("row") == "1"
    [(x, y)] = points(dashboard, "fit", "data")
    s, lam = smoother(x, 8)
    close(points(dashboard, "kernel", "kernel")[0][1], s[0], 1e-5)
    close(points(dashboard, "fit", "fit")[0][1], s @ y, 1e-5)

    d, vectors = np.linalg.eigh(roughness(x))
    for role in "eigenvalues", "formula":
        close(points(dashboard, "values", role)[0][1], 1 / (1 + lam * d), 1e-5)
    close(points(dashboard, "values", "projection")[0][1], np.arange(60) < 8, 1e-9)
    for k, (_, drawn) in list(enumerate(points(dashboard, "vectors", "vector")))[2:]:
        close(abs(np.corrcoef(drawn, vectors[:, k])[0, 1]), 1, 1e-6)
    expect(finding(page, "spectrum")).to_contain_text("add up to 8.000")
    assert dashboard.barriers() == []


def test_bias_and_variance_are_exact_and_only_the_estimate_follows_the_sample(dashboard, page):
    dashboard.open("/learn/bias-variance")
    [(x, first)] = points(dashboard, "df-5", "data")
    tap(dashboard, page.get_by_role("button", name="New sample").first, "Enter")
    assert dashboard.setting("sample") == "2"
    [(_, y)] = points(dashboard, "df-5", "data")
    f = np.sin(12 * (x + 0.2)) / (x + 0.2)
    assert len(x) == 100 and abs(np.corrcoef(first - f, y - f)[0, 1]) < 0.3
    assert stats.kstest(np.r_[first - f, y - f], "norm").pvalue > 0.01

    for row, df in enumerate([5, 9, 15]):
        s, _ = smoother(x, df)
        bias, variance = np.mean((s @ f - f) ** 2), np.mean((s**2).sum(axis=1))
        left_out = np.mean(((y - s @ y) / (1 - np.diag(s))) ** 2)
        shown = page.locator("#sums tbody tr").nth(row).locator("td").all_text_contents()
        assert list(map(float, shown)) == pytest.approx([df, bias, variance, 1 + bias + variance, left_out], abs=2e-4)
        [(grid, curve)] = points(dashboard, f"df-{df}", "fit")
        close(curve, interpolate.CubicSpline(x, s @ y, bc_type="natural")(grid), 1e-3)
    assert dashboard.barriers() == []


def check_steps(dashboard, page, link, mean, variance):
    """At df 2 the smooth is a straight line."""
    [(x, y)] = points(dashboard, "curve", "data")
    eta = np.full(len(x), link(y.mean()))
    for _ in range(2):
        w = variance(mean(eta))
        z = eta + (y - mean(eta)) / w
        line = np.poly1d(np.polyfit(x, z, 1, w=np.sqrt(w)))
        close(points(dashboard, "weights", "weights")[0][1], w, 1e-7)
        close(points(dashboard, "working", "working")[0][1], z, 1e-7)
        [(grid, curve)] = points(dashboard, "curve", "after")
        close(curve, mean(line(grid)), 1e-7)
        eta = line(x)
        tap(dashboard, page.get_by_role("button", name="Next step"), "Enter")
    assert dashboard.setting("step") == "3"


def test_each_step_of_irls_is_a_weighted_fit_to_the_working_response(dashboard, page):
    dashboard.open("/learn/irls?df=2")
    check_steps(dashboard, page, special.logit, special.expit, lambda mu: mu * (1 - mu))
    dashboard.choose("Data", "Simulated counts")
    tap(dashboard, page.get_by_role("button", name="Step back"), "Enter", "Enter")
    check_steps(dashboard, page, np.log, np.exp, lambda mu: mu)

    # At the optimum of a curved fit, the residuals are still orthogonal to every straight line.
    dashboard.open("/learn/irls?df=6&step=99")
    [(x, y)], mean = points(dashboard, "curve", "data"), special.expit
    [(_, w)], [(_, z)] = points(dashboard, "weights", "weights"), points(dashboard, "working", "working")
    [(grid, curve)] = points(dashboard, "working", "after")
    eta = interpolate.CubicSpline(grid, curve)(x)
    close(powers(x, 1).T @ mean(eta), powers(x, 1).T @ y, 1e-4)
    close(w * (z - eta), y - mean(eta), 1e-4)
    expect(finding(page, "loop")).to_contain_text("The engine stops here")
    assert dashboard.barriers() == []


def check_rules_and_priors(dashboard):
    lasso, ridge, net, root, group = points(dashboard, "thresholds", "rule")
    z, b = lasso[0], np.linspace(0, 3, 30_001)[:, None]
    close(lasso[1], soft(z, 0.6), 1e-6)
    close(ridge[1], z / 1.6, 1e-6)
    close(net[1], soft(z, 0.15) / 1.45, 1e-6)
    close(root[1], b[np.argmin((b - z) ** 2 / 2 + 0.6 * 2 * np.sqrt(b), axis=0), 0], 1e-4)
    close(group[1], z * np.maximum(1 - np.sqrt(2) * 0.6 / np.hypot(z, 1), 0), 1e-5)

    laplace, normal, mixed, spike, _ = points(dashboard, "priors", "prior")
    b, rate = laplace[0], 4 * 0.6
    close(laplace[1], stats.laplace.pdf(b, scale=1 / rate), 1e-6)
    close(normal[1], stats.norm.pdf(b, scale=rate**-0.5), 1e-6)
    close(spike[1], stats.gennorm.pdf(b, 0.5, scale=(2 * rate) ** -2), 1e-6)
    close(integrate.trapezoid(mixed[1], b), 1, 1e-3)


def check_balls(dashboard, page):
    # With b₂ at 0, b₁ = z₁ + ρ z₂ - λ.
    expect(finding(page, "balls")).to_contain_text("to (1.52, 0). The contour touches a corner, so b₂ is exactly 0.")
    tap(dashboard, page.get_by_role("button", name="The least-squares point"), "Shift+ArrowUp", "Shift+ArrowUp")
    gram, z = np.array([[1, 0.4], [0.4, 1]]), np.array([[2], [1.3]])

    def loss(b):
        return ((b - z) * (gram @ (b - z))).sum(axis=0) / 2

    for name, penalty in {
        "ℓq, any q": lambda b: 2 * np.sqrt(abs(b)).sum(axis=0),
        "Elastic net": lambda b: (0.25 * abs(b) + 0.75 * b**2 / 2).sum(axis=0),
        "Group lasso": lambda b: np.sqrt(2) * np.hypot(*b),
    }.items():
        dashboard.choose("Penalty", name)
        [b], [ball], [contour] = (points(dashboard, "ball", role) for role in ("solution", "ball", "touching"))
        plane = np.mgrid[0:3:301j, 0:3:301j].reshape(2, -1)
        assert loss(b) + 0.6 * penalty(b) <= (loss(plane) + 0.6 * penalty(plane)).min() + 1e-9
        np.testing.assert_allclose(penalty(ball), penalty(b)[0], rtol=1e-4)
        np.testing.assert_allclose(loss(contour), loss(b)[0], rtol=1e-6)
    close(points(dashboard, "side-view", "solution")[0][1], [1.5 - 0.6], 1e-6)


def test_each_penalty_has_its_ball_its_rule_and_its_prior(dashboard, page):
    dashboard.open("/learn/penalties?alpha=0.25")
    check_rules_and_priors(dashboard)
    check_balls(dashboard, page)
    assert dashboard.barriers() == []


def test_the_solvers_race_as_their_definitions_say_and_sparse_truths_favour_small_q(dashboard, page, rest):
    table = np.genfromtxt(DATA / "hitters.csv", delimiter=",", names=True)
    names = ["AtBat", "Hits", "HmRun", "Runs", "Walks", "Years"]
    rows = [",".join(str(value) for value in row) for row in table[names].tolist()]
    data = rest.upload("\n".join([",".join(NAMES + names[3:]), *rows]).encode())["id"]
    dashboard.open(f"/learn/solvers?data={data}&y=Runs&strength=3&repeats=4")
    x = stats.zscore(np.column_stack([table[name] for name in names if name != "Runs"]))
    gram, slopes = x.T @ x / len(x), x.T @ table["Runs"] / len(x)
    top = np.abs(slopes).max()
    lam, ista, sweeps, stairs = 0.03 * top, [np.zeros(5)], [np.zeros(5)], [np.zeros(5)]
    # Any step up to 1 / the largest eigenvalue makes an ISTA. The engine's leaves a margin of 5%.
    steepest = 1.05 * np.linalg.eigvalsh(gram)[-1]
    for _ in range(1000):
        ista.append(soft(ista[-1] + (slopes - gram @ ista[-1]) / steepest, lam / steepest))
        sweeps.append(b := sweeps[-1].copy())
        for j in range(5):
            b[j] = soft(b[j] + slopes[j] - gram[j] @ b, lam)
    while np.abs(left := slopes - gram @ stairs[-1]).max() > lam:
        stairs.append(stairs[-1] + 0.005 * top * np.sign(left) * (np.abs(left) == np.abs(left).max()))

    def objective(b):
        return b @ gram @ b / 2 - slopes @ b + lam * np.abs(b).sum()

    gaps = {trace["name"]: trace for trace in dashboard.traces("gaps", "gap")}
    for name, iterates in {"ISTA": ista, "Coordinate descent": sweeps, "Stagewise": stairs}.items():
        wanted = [1 - objective(iterates[i]) / objective(sweeps[-1]) for i in gaps[name]["x"][:20]]
        close(gaps[name]["y"][:20], wanted, 1e-6)
    close(gaps["Stagewise"]["y"][-1], 1 - objective(stairs[-1]) / objective(sweeps[-1]), 1e-6)
    assert gaps["LARS"]["y"][-1] < 1e-9 and gaps["FISTA"]["y"][-1] < 1e-9
    expect(finding(page, "race")).to_contain_text(f"keeps {np.count_nonzero(sweeps[-1])} of 5 columns")
    graph = page.locator("#paths .js-plotly-plot")
    for curve, name in enumerate(NAMES):
        graph.evaluate("(graph, curveNumber) => Plotly.Fx.hover(graph, [{curveNumber, pointNumber: 1}])", curve)
        expect(page.locator("#paths .hovertext")).to_contain_text(f"{name}: ")

    # With many rows ridge is close to least squares, whose excess error is about 13 / n; knowing the zeros gives 3 / n.
    root, lasso, _, ridge = (errors for _, errors in points(dashboard, "excess", "excess"))
    assert 1 / 320 < root[-1] < lasso[-1] < ridge[-1] == pytest.approx(13 / 320, rel=0.4)
    assert dashboard.barriers() == []


def test_controls_keep_in_step_and_a_users_names_stay_text_on_a_dark_phone(dashboard, page, rest):
    rows = [f"{i},{i * i % 17},{i * 7 % 13}" for i in range(13)]
    data = rest.upload("\n".join([",".join(NAMES), *rows]).encode(), name=f"{NAMES[0]}.csv")["id"]
    page.set_viewport_size({"width": 390, "height": 800})
    page.emulate_media(color_scheme="dark")
    for lesson, panel in ("irls", "curve"), ("smoother", "fit"):
        dashboard.open(f"/learn/{lesson}?data={data}&y=%25{{y}}")
        expect(page.locator(f"#{panel} .ytitle")).to_have_text(NAMES[1])
        expect(page.locator(f"#{panel} .xtitle")).to_have_text(NAMES[0])
        expect(page.locator(".sampling").first).to_contain_text(f"13 rows of {NAMES[0]}.csv")
        expect(page.locator("main img")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") == 390

    dashboard.choose("Response (y)", NAMES[2])
    expect(page.locator("#fit .ytitle")).to_have_text(NAMES[2])
    tap(dashboard, page.get_by_label("Degrees of freedom").last, "End")
    assert page.locator(".knobs .value").all_text_contents() == ["12", "13", "12"]
    expect(finding(page, "kernels")).to_contain_text("Row 13 of 13")
    reached = page.evaluate(ON_SHOW)
    page.reload()
    dashboard.settled()
    assert page.evaluate(ON_SHOW) == reached and dashboard.barriers() == []


def test_the_textbook_band_misses_a_series_and_the_count_is_of_the_bands_drawn(dashboard, page):
    dashboard.open("/learn/noise?repeats=10")
    shares = []
    for panel in "band-plain", "band-auto":
        ((x, edges),) = points(dashboard, panel, "band")
        truth = np.sin(2 * np.pi * x[:120] / 120)
        shares.append(np.mean((edges[:120] <= truth) & (truth <= edges[120:][::-1])))
    expect(finding(page, "two-bands")).to_contain_text(
        f"{shares[0]:.0%} of the x, and the mended one at {shares[1]:.0%}"
    )
    expect(finding(page, "two-bands")).to_contain_text("move together")
    plain, mended = (trace["y"] for trace in dashboard.traces("running", "share"))
    assert [plain[0], mended[0]] == pytest.approx(shares) and plain[-1] < 0.65 and mended[-1] > 0.85
    assert cells(page, "coverage", 2) == [f"{plain[-1]:.0%}", f"{mended[-1]:.0%}"]
    assert dashboard.barriers() == []
    page.locator("#tally").get_by_label("Noise").select_option("fan")
    expect(finding(page, "two-bands")).to_contain_text("The spread changes")
