import numpy as np
from playwright.sync_api import expect
from support import DATA
from support.driving import as_csv


def test_subjects_open_as_one_curve_and_no_default_takes_their_number(dashboard, page):
    dashboard.start(DATA / "chicks.csv")
    expect(page.locator("#fit h2")).to_have_text("weight against Time")
    expect(page.locator("#readings")).to_contain_text("each Chick is followed along Time")
    assert dashboard.setting("subject") == "Chick"
    assert "chose" not in dashboard.noise()
    page.get_by_role("link", name="Groups", exact=True).click()
    expect(page.locator("#story")).to_contain_text("against Time")
    assert dashboard.setting("by") == "Chick"
    page.go_back()
    page.get_by_role("link", name="weight by 2 columns together").click()
    expect(page.locator("#readings")).to_contain_text("several columns bear on it")
    dashboard.settled()
    assert "Diet" in dashboard.setting("x") and "Chick" not in dashboard.setting("x")
    dashboard.open(f"/path?data={dashboard.setting('data')}&y=Time&noise=plain")
    expect(page.locator("#left-out")).to_have_text("Left out: Chick (taken for an identifier).")
    expect(page.locator("#readings")).to_be_hidden()


def test_events_open_with_their_trials_and_months_with_their_season(dashboard, page):
    dashboard.start(DATA / "menarche.csv")
    expect(page.locator("#readings")).to_contain_text("Menarche counts events out of Total")
    assert [dashboard.setting(key) for key in ("x", "trials", "family")] == ["Age", "Total", "binomial"]
    dashboard.choose("Response (y)", "Total")
    assert dashboard.setting("trials") is None
    months = np.arange(72)
    heat = 10 - 8 * np.cos(months * np.pi / 6) + np.random.default_rng(1).normal(size=72)
    dashboard.start(as_csv({"row": months + 1, "when": 1990 + months / 12, "heat": heat}))
    expect(page.locator("#readings")).to_contain_text("heat repeats a pattern every year")
    expect(page.get_by_role("heading", name="season")).to_be_visible()
    expect(page.locator("#term-list").get_by_label("season", exact=True)).to_be_visible()
    expect(page.get_by_text("The rows are folded into one cycle.")).to_have_count(1)
    assert "sure peaks, the highest is" in dashboard.answer() and "apart from season" in dashboard.answer()
