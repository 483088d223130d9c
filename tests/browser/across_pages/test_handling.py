"""Filters, knots, λ and pins, by pointer and by keyboard."""

import numpy as np
import pytest
from playwright.sync_api import expect
from support import close
from support.driving import as_csv

X = np.arange(1.0, 61)
BENT = {"x": X, "site": np.tile(["Avon", "Cam", "Ouse"], 20), "y": np.abs(X - 40) + np.sin(9 * X) / 10}


def test_a_box_leaves_out_an_outlier_and_back_restores_it(dashboard, page):
    dashboard.start(as_csv({"x": X, "y": np.where(X == 30, 200, 2 * X + np.sin(9 * X))}))
    dashboard.press("Select points")
    dashboard.drag(dashboard.spot("fit", 25, 205), dashboard.spot("fit", 35, 150))
    expect(page.locator("#fit")).to_contain_text("1 point where x is from 25 to 35")
    dashboard.press("Leave these out")
    assert dashboard.traces("fit", "points")[0]["x"] == X[X != 30].tolist()
    assert "fitted to 59 of the 60 rows. Rows where x is from 25 to 35 and y is from" in dashboard.summary()
    page.go_back()
    expect(page.locator("#story")).to_contain_text("all 60 rows")
    page.get_by_label("Log y").check()
    dashboard.settled()
    dashboard.press("Select points")
    dashboard.drag(dashboard.spot("fit", 20.5, 150), dashboard.spot("fit", 40.5, 10))
    dashboard.press("Keep only these")
    assert dashboard.traces("fit", "points")[0]["x"] == [x for x in range(21, 41) if x != 30]


def test_a_box_on_dates_and_labels_keeps_the_points_inside_it(dashboard):
    days = np.datetime64("2024-01-01") + np.arange(60)
    dashboard.start(as_csv({"day": days, "result": np.where(np.arange(60) % 3, "fail", "pass")}))
    dashboard.press("Select points")
    dashboard.drag(dashboard.spot("fit", "2024-01-10 12:00", 1.03), dashboard.spot("fit", "2024-01-19 12:00", 0.5))
    dashboard.press("Leave these out")
    gone = set(map(str, days)) - set(dashboard.traces("fit", "points")[0]["x"])
    assert gone == {"2024-01-13", "2024-01-16", "2024-01-19"}


def test_filters_on_labels_survive_reload_and_an_error_stands_beside_its_control(dashboard, page, refusals):
    dashboard.start(as_csv(BENT))
    dashboard.choose("Filter by", "site")
    page.get_by_label("Cam", exact=True).check()
    dashboard.choose("Keep or leave out by site", "Leave out")
    page.reload()
    dashboard.settled()
    assert dashboard.traces("fit", "points")[0]["x"] == X[BENT["site"] != "Cam"].tolist()
    refusals.add(422)
    dashboard.choose("Method", "Natural cubic spline")
    dashboard.type("Knots", "99")
    expect(dashboard.field("Knots")).to_have_attribute("aria-invalid", "true")
    expect(page.locator(".field:has(#field-knots) .blame")).to_contain_text("99")
    dashboard.press("Undo the change")
    expect(page.locator("#fit")).to_be_visible()
    expect(page.locator(".blame")).to_have_count(0)


def test_knots_are_dragged_added_and_removed(dashboard, page, rest):
    dashboard.open(f"/curve?data={rest.upload(as_csv(BENT))['id']}&y=y&x=x&method=bspline&degree=1&knots=20")
    dashboard.drag(dashboard.spot("fit", 20), dashboard.spot("fit", 40))
    knot = float(dashboard.setting("knots"))
    basis = np.c_[np.ones(60), X, np.maximum(X - knot, 0)]
    assert knot == pytest.approx(40, abs=0.1)
    assert dashboard.number("Deviance") == pytest.approx(np.linalg.lstsq(basis, BENT["y"])[1][0], rel=1e-3)
    dashboard.press("Add a knot")
    first = page.get_by_role("slider", name="Knot 1")
    assert float(first.get_attribute("aria-valuetext")) == pytest.approx(20.5, abs=0.1)
    for _ in range(5):
        first.press("PageUp")
    dashboard.settled()
    low, high = map(float, dashboard.setting("knots").split(","))
    assert 39 < low < high == knot
    for _ in range(2):
        first.press("Delete")
        dashboard.settled()
    assert dashboard.number("df") == 2

    dashboard.choose("Method", "Periodic spline")
    dashboard.type("Period", "24")
    dashboard.press("Add a knot")
    page.get_by_role("slider", name="Knot 5").press("End")
    dashboard.settled()
    assert dashboard.number("df") == 5 and 24.5 < float(dashboard.setting("knots").split(",")[-1]) < 25
    for _ in range(3):
        dashboard.press("Remove a knot")
    expect(page.get_by_role("button", name="Remove a knot")).to_be_disabled()


def test_lambda_is_dragged_along_the_path(dashboard, page, rest):
    dashboard.open("/path?data=example-diabetes")
    dashboard.drag(dashboard.spot("paths", dashboard.number("λ")), dashboard.spot("paths", 30), release=False)
    expect(page.locator("#numbers")).to_contain_text("2 of 10")
    page.mouse.up()
    dashboard.settled()
    assert float(dashboard.setting("value")) == pytest.approx(30, rel=0.02) and "keeps 2 of 10" in dashboard.summary()
    page.get_by_role("slider", name="λ").press("PageUp")
    dashboard.settled()
    assert dashboard.number("λ") < 15


def test_a_pinned_fit_stays_beside_the_next_on_log_axes_too(dashboard, page):
    dashboard.start(as_csv(BENT))
    dashboard.type("df", "2")
    dashboard.press("Pin this fit")
    dashboard.type("df", "9")
    page.get_by_label("Log x").check()
    page.reload()
    dashboard.settled()
    [pinned] = dashboard.traces("fit", "pinned")
    close(pinned["y"], np.polyval(np.polyfit(X, BENT["y"], 1), pinned["x"]), 1e-9)
    assert page.locator("#pinned tbody tr").first.inner_text().split() == ["df", "9", "2"]
    one, seven, squared = (dashboard.spot("fit", x)[0] for x in (1, 7, 49))
    assert seven - one == pytest.approx(squared - seven, abs=0.1)
    dashboard.press("Unpin")
    assert dashboard.traces("fit", "pinned") == []


def test_a_slow_reply_shows_progress_and_never_overwrites_a_newer_one(dashboard, page):
    dashboard.start(as_csv(BENT))
    dashboard.answer()
    held = []
    page.route(
        "**/fits/smoothing-spline",
        lambda route: held.append(route) if route.request.post_data_json.get("df") == 5 else route.continue_(),
    )
    page.locator("#df-entry").fill("5")
    page.locator("#df-entry").press("Enter")
    expect(page.locator("#working")).to_contain_text("Fitting")
    dashboard.type("df", "7")
    held[0].continue_()
    dashboard.answer()
    page.wait_for_load_state("networkidle")
    assert dashboard.number("df") == 7 and page.locator("#working").inner_text() == ""
