"""What the pages say of the noise, and its controls."""

import numpy as np
from playwright.sync_api import expect
from support import close
from support.driving import as_csv

WHO = "<img src=x>"


def wandering(rho, count, seed=0):
    errors = np.random.default_rng(seed).normal(size=count)
    for i in range(1, count):
        errors[i] = rho * errors[i - 1] + np.sqrt(1 - rho**2) * errors[i]
    return errors


def weekly(rest):
    dates = np.datetime64("2020-01-06") + 7 * np.arange(150)
    return rest.upload(as_csv({"date": dates, "y": np.sin(np.arange(150) / 25) + 0.4 * wandering(0.7, 150)}))["id"]


def visits(rest):
    random, subject = np.random.default_rng(1), np.repeat(np.arange(12), 6)
    x = random.uniform(0, 5, 72).round(2)
    y = x + 2 * random.normal(size=12)[subject] + random.normal(size=72)
    return rest.upload(as_csv({"x": x, "y": y, WHO: [f"s{one}" for one in subject]}))["id"]


def test_a_series_is_told_held_by_the_slider_and_can_be_ignored(dashboard, page, rest):
    data = weekly(rest)
    dashboard.open(f"/curve?data={data}&x=date&y=y")
    fit = rest.fit("smoothing-spline", data, x="date", y="y")
    rho = f"{fit['noise']['correlation']['rho']:.2f}"
    sentence = f"Neighbouring weeks move together ({rho}), so the band allows for it."
    assert dashboard.noise() == sentence
    assert sentence in dashboard.download_report()

    bodies = []
    page.on("request", lambda request: "/fits/" in request.url and bodies.append(request.post_data_json))
    dashboard.type("df", f"{fit['df']:.6f}")
    held = {"spread": "constant", "correlation": {"along": "date"}, "subject": "none"}
    assert bodies and all(body["noise"] == held for body in bodies if "df" in body)
    close(dashboard.traces("fit", "curve")[0]["y"], fit["curve"]["mean"], 1e-2)
    assert dashboard.noise() == sentence and dashboard.setting("series") is None

    dashboard.press("Automatic")
    dashboard.press("Change the noise model")
    expect(page.locator("#found-series")).to_have_text(f"Found: correlation along date ({rho}).")
    assert dashboard.barriers() == []
    dashboard.choose("Correlation along", "date")
    assert dashboard.noise() == f"As you chose, the band allows for correlation along date ({rho})."
    dashboard.choose("Noise model", "The textbook’s")
    dashboard.type("df", "5")
    assert dashboard.setting("noise") == "plain" == bodies[-1]["noise"]
    expect(page.locator("#messages")).to_contain_text("Correlated residuals")
    words = dashboard.summary() + dashboard.answer()
    assert "cannot say whether" in words and not any(one in words for one in ("urely", "no clear", "a high of"))


def test_subjects_are_named_drawn_and_saved_with_the_model(dashboard, page, rest):
    dashboard.open(f"/curve?data={visits(rest)}&x=x&y=y")
    assert dashboard.noise().startswith(f"Rows with the same {WHO} are alike (12 subjects")
    assert dashboard.noise().endswith("The curve is the typical subject’s.")
    (lines,) = dashboard.traces("fit", "subjects")
    assert lines["x"].count(None) == 11 and len(lines["x"]) == 72 + 11
    page.locator("#fit").get_by_label("Join each subject’s rows").uncheck()
    expect(page.locator("#fit .caption")).not_to_contain_text("Faint lines")
    assert dashboard.setting("lines") == "no"
    dashboard.choose("Subject", WHO)
    dashboard.save_as("subjects")
    page.get_by_role("link", name="Open the model").click()
    expect(page.locator("#origin")).to_contain_text(f"Likeness within each {WHO} (12 subjects")
    expect(page.locator("main img")).to_have_count(0)


def test_a_subset_search_holds_out_whole_subjects_and_a_named_one_is_no_predictor(dashboard, page, rest):
    dashboard.open(f"/subset?data={visits(rest)}&y=y&x=1")
    assert dashboard.noise().endswith("so each subject is held out whole.") and "held out" in dashboard.summary()
    dashboard.open(f"/compare?data={dashboard.setting('data')}&y=y&x=1-3&models=linear")
    expect(page.locator("#noise")).to_be_hidden()
    dashboard.choose("Subject", WHO)
    assert dashboard.noise().endswith("so each subject is held out whole.")
    expect(page.locator(".checklist label")).to_have_text(["x"])


def test_trials_make_a_count_of_events_a_share(dashboard, page, rest):
    random, x = np.random.default_rng(3), np.linspace(-2, 2, 30)
    tries = random.integers(5, 40, 30)
    data = rest.upload(as_csv({"x": x, "hits": random.binomial(tries, 1 / (1 + np.exp(-x))), "tries": tries}))["id"]
    dashboard.open(f"/curve?data={data}&x=x&y=hits&family=binomial&trials=tries")
    expect(page.get_by_label("Trials")).to_have_value("tries")
    fit = rest.fit("smoothing-spline", data, x="x", y="hits", family="binomial", trials="tries")
    close(dashboard.traces("fit", "curve")[0]["y"], fit["curve"]["mean"], 1e-12)
    assert "hits / tries against x" in dashboard.summary()
    assert "trials=tries" in page.get_by_role("link", name="Path", exact=True).get_attribute("href")
    dashboard.choose("Family", "Poisson: a count")
    assert dashboard.setting("trials") is None
    expect(page.get_by_label("Trials")).to_be_hidden()


def test_groups_count_their_clumped_counts_and_clean_rows_get_no_sentence(dashboard, page, rest):
    random = np.random.default_rng(2)
    y = np.concatenate([random.negative_binomial(2, 0.15, 100), random.poisson(11, 100)])
    data = rest.upload(as_csv({"x": random.uniform(size=200), "y": y, "site": np.repeat(["a", "b"], 100)}))["id"]
    dashboard.open(f"/groups?data={data}&x=x&y=y&by=site&family=poisson")
    assert dashboard.noise().startswith("In 1 of 2 groups the counts vary")
    page.get_by_role("link", name="b", exact=True).click()
    dashboard.settled()
    expect(page.locator("#noise")).to_be_hidden()
    dashboard.choose("Dispersion", "Estimated")
    assert dashboard.noise().startswith("As you chose, the band allows for a dispersion of")
