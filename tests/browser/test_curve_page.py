import pytest
from playwright.sync_api import expect
from support import DATA, close

# What REML finds in the motorcycle data, which the slider then names.
HELD = {"spread": "varying", "correlation": "none", "subject": "none"}


def test_a_dropped_file_gets_the_curve_and_band_of_the_api(dashboard, page, rest):
    dashboard.start(DATA / "mcycle.csv")
    fit = rest.fit("smoothing-spline", dashboard.setting("data"), x="times", y="accel")
    (curve,), (band,) = dashboard.traces("fit", "curve"), dashboard.traces("fit", "band")
    close(curve["y"], fit["curve"]["mean"], 1e-12)
    close(band["y"], fit["curve"]["upper"] + fit["curve"]["lower"][::-1], 1e-12)
    for name, field in ("df", "df"), ("λ", "lambda"), ("σ", "sigma"), ("Deviance", "deviance"):
        assert dashboard.number(name) == pytest.approx(fit[field], rel=5e-3)
    expect(page.locator("#fit .point")).to_have_count(133 + fit["distinct"])
    expect(page.locator("#preview th")).to_have_text(["timesnumber", "accelnumber", "wnumber"])
    assert dashboard.marks("criterion")["chosen"] == pytest.approx(fit["df"])
    assert len(dashboard.traces("basis", "basis")) == round(fit["df"]) - 1


def test_the_slider_redraws_while_dragged_and_its_df_survives_reload_and_back(dashboard, page, rest):
    dashboard.start(DATA / "mcycle.csv")
    automatic, first_lambda = dashboard.number("df"), page.locator("#lambda").inner_text()
    box = page.locator("#df-slider").bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 4, box["y"] + box["height"] / 2, steps=10)
    df = page.locator("#df-entry").input_value()
    expect(page.locator("#numbers dd").first).to_have_text(df)
    fit = rest.fit("smoothing-spline", dashboard.setting("data"), x="times", y="accel", df=float(df), noise=HELD)
    frame, drawn = (
        page.locator("#fit .plot-frame").bounding_box(),
        page.locator("#fit .overlay .curve").get_attribute("points"),
    )
    for i in 0, 60, -1:
        x, y = map(float, drawn.split()[i].split(","))
        spot = dashboard.spot("fit", fit["curve"]["x"][i], fit["curve"]["mean"][i])
        assert [frame["x"] + x, frame["y"] + y] == pytest.approx(spot, abs=0.05)
    assert float(df) < automatic and page.locator("#lambda").inner_text() != first_lambda
    assert float(page.locator("#lambda").inner_text().removeprefix("λ = ")) == pytest.approx(fit["lambda"], rel=5e-3)
    page.mouse.up()
    expect(page.locator("#fit .overlay")).to_be_hidden()
    close(dashboard.traces("fit", "curve")[0]["y"], fit["curve"]["mean"], 1e-12)

    page.reload()
    dashboard.settled()
    assert dashboard.marks("criterion") == pytest.approx({"chosen": automatic, "current": float(df)}, rel=1e-3)
    page.get_by_role("button", name="Automatic").click()
    dashboard.settled()
    assert dashboard.number("df") == automatic
    page.go_back()
    expect(page.locator("#numbers dd").first).to_have_text(df)
    page.locator("#df-slider").press("Home")
    expect(page.locator("#lambda")).to_have_text("λ = ∞")


def test_a_late_reply_does_not_overwrite_a_newer_one(dashboard, page):
    dashboard.open("/curve?data=example-nile")
    held = []
    page.route("**/fits/smoothing-spline", lambda route: held.append(route), times=1)
    with page.expect_request("**/fits/smoothing-spline"):
        page.locator("#df-entry").fill("30")
        page.locator("#df-entry").press("Enter")
    dashboard.type("df", "5")
    held[0].continue_()
    page.wait_for_timeout(300)
    assert dashboard.number("df") == 5


def test_groups_get_their_own_colours_and_a_failed_group_says_why(dashboard, page, rest):
    rows = [f"{x},{(x * 7) % 5 + shift},{name}" for name, shift in (("a", 0), ("b", 9)) for x in range(30)]
    data = rest.upload("\n".join(["x,y,site", *rows, "1,1,lonely", "1,5,tiny", "9,7,tiny", "20,4,tiny"]))["id"]
    dashboard.open(f"/curve?data={data}&x=x&y=y")
    dashboard.choose("Group", "site")
    curves = dashboard.traces("fit", "curve")
    assert [curve["name"] for curve in curves] == ["a", "b", "tiny"] and curves[0]["colour"] != curves[1]["colour"]
    close(curves[1]["y"], [y + 9 for y in curves[0]["y"]], 1e-4)
    expect(page.locator("#messages")).to_contain_text("Group not fitted lonely:")
    dashboard.press("Methods")
    expect(page.locator("#drawer")).to_contain_text("Each fit had 2 effective degrees of freedom")
    dashboard.type("df", "8")
    assert page.locator("#groups td:nth-child(2)").all_text_contents() == ["8", "8", "3"]
    expect(page.locator("#messages")).to_contain_text("its df is 3, not the 8")
    expect(page.locator("#drawer")).to_contain_text("set to 8. The group tiny could reach only 3.")
    expect(page.locator("#messages")).to_contain_text("Through every row tiny:")
    assert "For tiny, the curve passes through its rows" in dashboard.summary()


def test_a_two_valued_response_gives_the_probability_of_either_event(dashboard, page):
    dashboard.start(DATA / "birthwt.csv")
    page.get_by_role("link", name="Curve").click()
    dashboard.settled()
    dashboard.choose("Predictor (x)", "lwt")
    dashboard.choose("Response (y)", "smoke")
    expect(page.locator("#fit h2")).to_contain_text("Probability that smoke is 1")
    expect(page.locator("#iterations summary")).to_contain_text("IRLS converged")
    chance = dashboard.traces("fit", "curve")[0]["y"]
    assert 0 < min(chance) < max(chance) < 1
    dashboard.choose("Event", "0")
    close(dashboard.traces("fit", "curve")[0]["y"], [1 - p for p in chance], 1e-3)


def test_every_kind_of_curve_is_drawn_and_an_error_can_be_mended(dashboard, page, rest, refusals):
    dashboard.start(DATA / "mcycle.csv")
    data = dashboard.setting("data")
    dashboard.choose("Derivative", "First: the slope")
    slope = rest.fit("smoothing-spline", data, x="times", y="accel", derivative=1)["curve"]["derivative"]
    close(dashboard.traces("derivative", "curve")[0]["y"], slope["estimate"], 1e-12)
    kinds = {"Natural cubic spline": 5, "B-spline": 7, "Truncated power spline": 7, "Polynomial": 4, "Logarithm": 2}
    for method, df in (kinds | {"Square root": 2, "Exponential": 2, "Piecewise polynomial": 7}).items():
        dashboard.choose("Method", method)
        assert dashboard.number("df") == df == 1 + len(dashboard.traces("basis", "basis"))
    refusals.add(422)
    dashboard.type("Knots", "15, 300")
    expect(page.get_by_role("alert")).to_contain_text("300")
    expect(page.locator("#fit")).to_be_hidden()
    dashboard.type("Knots", "15, 30")
    dashboard.type("Degree", "1")
    dashboard.choose("Continuity at the knots", "None: may jump")
    term = {"column": "times", "kind": "piecewise", "degree": 1, "continuity": -1, "knots": [15, 30]}
    fit = rest.fit("regression-spline", data, x=term, y="accel")
    close(dashboard.traces("fit", "curve")[0]["y"], fit["curve"]["mean"], 1e-12)


def test_a_large_scatter_is_a_density_with_its_outlier_in_view(dashboard, page):
    dashboard.start("x,y\n" + "\n".join(f"{i},{i * 7919 % 21}" for i in range(20_000)) + "\n77.5,400")
    [points] = dashboard.traces("fit", "points")
    assert (77.5, 400) in zip(points["x"], points["y"], strict=True) and len(points["x"]) < 2000
    assert len(dashboard.traces("fit", "density")) == 1
    expect(page.locator("#fit .caption")).to_contain_text("Shading shows where the rows crowd")


def test_counts_take_weights_an_offset_and_a_df_clicked_on_the_criterion(dashboard, page, rest):
    dashboard.start("x,y,w,exposure\n" + "\n".join(f"{i},{i // 4 + i % 3},{1 + i % 4},{i % 5 / 9}" for i in range(40)))
    dashboard.choose("Predictor (x)", "x")
    dashboard.choose("Family", "Poisson: a count")
    page.get_by_text("Weights and offset").click()
    dashboard.choose("Weights", "w")
    dashboard.choose("Offset", "exposure")
    dashboard.choose("Coverage", "80%")
    dashboard.choose("Band", "Frequentist")
    dashboard.plot("criterion").locator(".nsewdrag").click()
    dashboard.settled()
    df = float(dashboard.setting("df"))
    settings = {"family": "poisson", "weights": "w", "offset": "exposure", "coverage": 0.8, "band": "frequentist"}
    curve = rest.fit("smoothing-spline", dashboard.setting("data"), x="x", y="y", df=df, **settings)["curve"]
    close(dashboard.traces("fit", "band")[0]["y"], curve["upper"] + curve["lower"][::-1], 1e-12)
    assert dashboard.marks("criterion")["current"] == df
