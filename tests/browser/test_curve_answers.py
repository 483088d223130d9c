from urllib.parse import quote

import numpy as np
from playwright.sync_api import expect
from support import DATA, close
from support.driving import as_csv


def test_each_question_is_answered_with_the_numbers_of_the_api(dashboard, page, rest):
    data = rest.upload(DATA / "mcycle.csv")["id"]
    dashboard.open(f"/curve?data={data}&x=times&y=accel")
    asked = {"features": True, "inverse": [-50], "intervals": ["prediction"], "reference": {"times": 10}}
    fit = rest.fit("smoothing-spline", data, x="times", y="accel", at={"times": [20]}, **asked)
    (trough,) = (turn for turn in fit["features"]["troughs"] if turn["sure"])
    shape = dashboard.answer()
    assert "strong evidence" in shape and f"trough of {trough['mean']:.3g} with times at {trough['x']:.3g}" in shape

    dashboard.press("Compare two values")
    dashboard.type("At", "20")
    dashboard.type("Against", "10")
    assert f"mean accel is {fit['predictions']['contrast']['estimate'][0]:.3g} (95%" in dashboard.answer()
    close(dashboard.traces("answer-1", "curve")[0]["y"], fit["curve"]["contrast"]["estimate"], 1e-9)

    dashboard.press("Reach a value")
    dashboard.type("Value to reach", "-50")
    down, up = fit["inverse"][0]["crossings"]
    assert f"times at {down['x']:.2f} (" in dashboard.answer() and f"and {up['x']:.3g} (" in dashboard.answer()
    assert fit["curve"]["prediction"]["covers"] in dashboard.answer("Bands")
    assert "finds uneven spread" not in dashboard.answer("Diagnostics")
    dashboard.choose("Spread", "Constant")
    assert "finds uneven spread" in dashboard.answer()
    expect(page.locator("#answer-1 .point")).to_have_count(133)


def test_no_answer_is_asked_for_in_a_drag_and_presets_and_periods_are_fitted(dashboard, page, refusals):
    dashboard.open("/curve?data=example-nile")
    dashboard.answer()
    bodies = []
    page.on("request", lambda request: "/fits/" in request.url and bodies.append(request.post_data_json))
    box = page.locator("#df-slider").bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.mouse.down()
    expect(page.locator("#fit .overlay")).to_be_visible()
    assert bodies and not any("features" in body for body in bodies)
    page.mouse.up()
    dashboard.answer()
    assert any("features" in body for body in bodies)

    dashboard.choose("Method", "Natural cubic spline")
    dashboard.choose("Preset", "Restricted cubic, 3 knots")
    assert dashboard.number("df") == 3
    dashboard.choose("Method", "Periodic spline")
    dashboard.type("Period", "99")
    curve = dashboard.traces("fit", "curve")[0]["y"]
    close(curve[0], curve[-1], 1e-9)
    dashboard.type("Period", "14.285714285714286")
    dashboard.press("Add a knot")
    assert max(map(len, dashboard.setting("knots").split(", "))) < 10
    refusals.add(422)
    dashboard.type("Period", "2")
    expect(page.get_by_text("Change or clear “Knots”").first).to_be_visible()


def test_a_sine_is_told_by_its_heights_where_no_slope_is_sure(dashboard, rest):
    t = np.linspace(0, 10, 40)
    data = rest.upload(as_csv({"t": t, "y": np.sin(t) + np.random.default_rng(0).normal(0, 0.25, 40)}).encode())["id"]
    dashboard.open(f"/curve?data={data}&x=t&y=y&df=14&noise=plain")
    assert "a high of" in dashboard.summary() and "a low of" in dashboard.summary()
    assert "surely both rises and falls" in dashboard.answer()


def test_groups_are_compared_with_a_chosen_baseline(dashboard):
    dashboard.open("/curve?data=example-penguins&x=flipper_length_mm&y=body_mass_g&by=sex&ask=groups")
    assert "Against female, male is surely higher" in dashboard.answer()
    dashboard.choose("Baseline", "male")
    assert "Against male, female is surely lower" in dashboard.answer()


def test_default_values_come_from_the_rows_that_the_filter_keeps(dashboard, page):
    """Chinstraps live on Dream, and their flippers run from 178 to 212 mm, with a mean of 195.8. Others' reach 231."""
    where = quote('[{"column":"species","in":["Chinstrap"]}]')
    x = quote('["flipper_length_mm","island"]')
    dashboard.open(f"/additive?data=example-penguins&x={x}&y=body_mass_g&ask=compare&where={where}")
    dashboard.answer()
    assert [dashboard.field(label).input_value() for label in ("At", "Against")] == ["204", "187"]
    dashboard.press("Type a row")
    expect(page.get_by_label("flipper_length_mm in new row 1")).to_have_value("196")
    expect(page.get_by_label("island in new row 1")).to_have_value("Dream")
