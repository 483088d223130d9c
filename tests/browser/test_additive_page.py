import json
import re
from urllib.parse import urlencode

import numpy as np
import pytest
from playwright.sync_api import expect
from support import DATA, close
from support.driving import as_csv


def address(data, y, terms, **more):
    return "/additive?" + urlencode({"data": data, "y": y, "x": json.dumps(terms)} | more)


def test_a_first_model_needs_no_click_and_its_terms_can_be_edited(dashboard, page, rest):
    dashboard.open("/additive?data=example-nile")
    first = {"kind": "smooth", "column": "year", "k": 10}
    assert json.loads(dashboard.setting("x")) == [first]
    fit = rest.fit("additive", "example-nile", x=[first], y="volume")
    close(dashboard.traces("term-1", "curve")[0]["y"], fit["terms"][0]["curve"]["mean"], 1e-9)
    assert len(dashboard.traces("term-1", "points")[0]["x"]) == 100
    dashboard.choose("year", "Natural")
    dashboard.choose("Knots", "Restricted cubic, 5 knots")
    assert dashboard.number("df") == 5
    dashboard.type("df", "2")
    assert dashboard.number("df") == 3
    dashboard.press("Remove year")
    expect(page.get_by_role("alert")).to_contain_text("Add at least one term")
    page.go_back()
    expect(page.locator("#numbers dd").first).to_have_text("3")


def test_stepwise_and_an_odds_ratio_agree_with_the_api(dashboard, page, rest):
    data = rest.upload(DATA / "birthwt.csv")["id"]
    terms = ["lwt", "ftv", "ht", {"kind": "category", "column": "race"}]
    dashboard.open(address(data, "low", terms, family="binomial", ask="compare", at=150, reference=100, noise="plain"))
    dashboard.choose("Stepwise", "Backward")
    at = {"lwt": [150], "ht": [0], "race": ["white"]}
    asked = {"stepwise": {}, "at": at, "reference": {"lwt": 100}, "noise": "plain"}
    fit = rest.fit("additive", data, x=terms, y="low", family="binomial", **asked)
    steps, deletions = (page.get_by_role("region", name=name) for name in ("Steps taken", "Deletions"))
    expect(steps.locator("td:first-child")).to_have_text(["Start", "Drop ftv"])
    expect(deletions.locator("td:first-child")).to_have_text(["(nothing)", "lwt", "ht", "race"])
    expect(page.locator("#term-3 .xtick")).to_have_text(["black", "other", "white"])
    assert dashboard.number("AIC") == pytest.approx(fit["aic"], rel=1e-3)
    ratio, answer = fit["predictions"]["contrast"]["estimate"][0], dashboard.answer()
    assert f"With lwt at 150 against 100, the odds ratio for low being 1 is {ratio:.2f} (" in answer
    assert "held fixed: ht at 0 and race at white" in answer
    dashboard.press("Type a row")
    expect(dashboard.field("race in new row 1")).to_have_value("white")
    dashboard.choose("Read along", "ht")
    assert "With ht at 1 against 0" in dashboard.answer()
    dashboard.choose("Noise model", "Follow the data")
    dashboard.choose("Subject", "None")
    assert "Selection kept lwt, ht and race. There are no p-values" in dashboard.summary()
    expect(deletions.locator("th")).to_have_text(["Without", "df", "Deviance", "AIC"])


def test_a_nested_category_is_made_random_in_one_click_and_a_smooth_takes_a_period(dashboard, page, rest):
    random, animal, hour = np.random.default_rng(0), np.repeat(np.arange(10), 8), np.tile(np.arange(0, 24, 3), 10)
    y = np.cos(np.pi * hour / 12) + random.normal(size=10)[animal] + 0.3 * random.normal(size=80)
    data = rest.upload(as_csv({"hour": hour, "animal": animal, "diet": animal % 2, "y": y}))["id"]
    smooth, diet = {"kind": "smooth", "column": "hour", "k": 6}, {"kind": "category", "column": "diet"}
    dashboard.open(address(data, "y", [smooth, {"kind": "category", "column": "animal"}, diet]))
    assert "There is no test of diet" in dashboard.summary()
    dashboard.press("Make animal random")
    page.locator("#term-list summary").first.click()
    dashboard.type("Period", "24")
    terms = [smooth | {"period": 24}, {"kind": "random", "column": "animal"}, diet]
    assert json.loads(dashboard.setting("x")) == terms
    sd = f"{rest.fit('additive', data, x=terms, y='y')['terms'][1]['sd']:.3g}"
    assert f"The 10 levels of animal vary with a standard deviation of {sd}." in dashboard.summary()
    expect(page.locator("#summary td:nth-child(6)")).to_have_text(["–", sd, "–"])
    dashboard.press("Type a row")
    dashboard.type("hour in new row 1", "6")
    typical = rest.fit("additive", data, x=terms, y="y", at={"hour": [6], "diet": [0]})["predictions"]["mean"][0]
    expect(page.locator("#predictions output strong")).to_have_text(f"{typical:.1f}")
    assert f"{typical:.9f}"[:-2] in dashboard.download("Predictions (CSV)").decode()
    page.locator("#term-list summary").nth(1).click()
    dashboard.choose("Slope on", "hour")
    assert "The slopes on hour of each animal vary" in dashboard.summary()


def test_surfaces_and_groups_are_drawn_on_a_phone_and_hostile_names_stay_text(dashboard, page, rest):
    x, z, group, levels = "<img src=x>", "%{y}", "<b>g</b>", ["<a>0</a>", "<i>%{x}</i>"]
    rows = [f"{i},{i * 7 % 23},{levels[i % 2]},{i * i % 7 + 9 * (i % 2)}" for i in range(80)]
    data = rest.upload("\n".join([f"{x},{z},{group},__proto__", *rows]).encode())["id"]
    page.set_viewport_size({"width": 390, "height": 800})
    dashboard.open(address(data, "__proto__", [{"kind": "smooth", "column": x, "k": 5}], ask="groups"))
    assert "add a category" in dashboard.answer()
    page.locator("#term-list summary").click()
    dashboard.choose("By", group)
    expect(page.locator("#term-1 .legendtext")).to_have_text(levels)
    expect(page.locator("#term-2 .xtick")).to_have_text(levels)
    assert f"Against {levels[0]}, {levels[1]} is surely higher for {x} from 1 to 78." in dashboard.answer()

    dashboard.choose(f"{x} by {group}", "Tensor")
    expect(page.locator("#summary td:first-child")).to_have_text([f"{x}:{z}", group])
    expect(page.locator("#term-1 .contourfill path").first).to_be_attached()
    expect(page.locator("#term-1 .xtitle, #term-1 .ytitle")).to_have_text([x, z])
    expect(page.locator("#term-2 .gl-container canvas")).to_be_visible()
    expect(page.locator("main img, main b, main i, .no-webgl")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_a_surface_added_over_smooths_is_a_pure_interaction_and_products_are_quoted_as_in_r(dashboard, page, rest):
    """R: interaction_answers.R."""
    want = json.loads((DATA / "interaction_answers.json").read_text(encoding="utf-8"))["products"][0]
    smooths = [{"kind": "smooth", "column": name, "k": 6} for name in ("Years", "Hits")]
    data = rest.upload(DATA / "hitters.csv")["id"]
    dashboard.open(address(data, "Salary", smooths, weights="AtBat", noise="plain"))
    offered = dashboard.field("Add a term").locator("option")
    assert not {"Salary", "AtBat"} & set(offered.all_text_contents())
    dashboard.choose("Add a term", "Years")
    assert not {"Years", "Hits"} & set(offered.all_text_contents())
    field = page.get_by_label("Formula", exact=True)
    expect(field).to_have_value("Salary ~ s(Years, k=6) + s(Hits, k=6) + ti(Years, Hits)")
    expect(page.locator("#term-3 .caption")).to_contain_text("Years:Hits is a pure interaction")
    expect(page.locator("#term-4 .gl-container canvas")).to_be_visible()
    page.emulate_media(color_scheme="dark")
    drawn = page.locator("#term-3 .main-svg").first
    width = drawn.get_attribute("width")
    page.set_viewport_size({"width": 1100, "height": 900})
    expect(drawn).not_to_have_attribute("width", width)

    dashboard.choose("Weights", "None")
    field.fill(f"Salary ~ {want['formula']}")
    field.press("Enter")
    expect(page.locator("#summary")).to_contain_text("Coefficients, like the intercept, are for that column at 0")
    dashboard.press("Download")
    rows = dashboard.download("Coefficients (CSV)").decode().splitlines()[1:]
    close([float(row.split(",")[1]) for row in rows], want["estimate"], 1e-8)


def test_ratios_and_averages_over_everyone(dashboard, page, rest):
    """R: coxph and survfit, as in average_answers.R."""
    terms = ["hormon", "age", {"column": "nodes", "kind": "natural", "df": 3}]
    data, asked = rest.upload(DATA / "gbsg-untied.csv")["id"], {"status": "status", "strata": "meno", "horizons": 1500}
    dashboard.open(address(data, "rfstime", terms, family="cox", ask="average", open="answers", **asked))
    ratios = page.get_by_role("region", name="Hazard ratios")
    expect(ratios.locator("td:nth-child(2)")).to_have_text(["1 against 0", "per 10", "7 against 1"])
    answer = dashboard.answer()
    assert "With hormon at 1 for everyone, the risk by 1500 would be 37.6%, against 49.5% at 0" in answer
    assert "is -11.8 points (95% interval -19.0 to -4.7), and the ratio 0.76 (0.64 to 0.91)" in answer


def test_the_formula_and_the_controls_follow_each_other_and_the_code_has_both(dashboard, page, rest, refusals):
    refusals.add(422)
    rng = np.random.default_rng(0)
    x, z, noise = rng.uniform(1, 9, (3, 40))
    y, group = np.log(x) * z + noise - 12, np.arange(40) % 2
    first = rest.upload(as_csv({"😀 x": x, "z": z, "g": group, "y": y}))["id"]
    data = rest.send(f"datasets/{first}/readings", skip_lines=[2], columns={"g": {"type": "category"}}).json()["id"]
    dashboard.open(address(data, "z", ["y"], noise="plain"))
    field = page.get_by_label("Formula", exact=True)
    expect(field).to_have_value("z ~ y")

    field.fill("y ~ `😀 x` + zz")
    field.press("Enter")
    expect(field).to_have_accessible_description(re.compile("No column .zz."))
    assert field.evaluate("(field) => field.value.slice(field.selectionStart, field.selectionEnd)") == "zz"
    field.fill("log(z) ~ y")
    field.press("Enter")
    expect(field).to_have_accessible_description(re.compile("needs a column as its response"))
    field.fill("y ~ z + strata(g)")
    field.press("Enter")
    expect(field).to_have_accessible_description(re.compile("belongs to a Cox model"))
    assert dashboard.setting("y") == "z"

    field.fill("y ~ log(`😀 x`) * z + g")
    field.press("Tab")
    expect(dashboard.field("😀 x × z")).to_have_value("interaction")
    dashboard.settled()
    dashboard.press("Remove z")
    expect(field).to_have_value("y ~ log(`😀 x`) + g + log(`😀 x`):z")
    design = np.column_stack([np.ones(40), np.log(x), group, np.log(x) * z])[1:]
    coefficients, (deviance,), *_ = np.linalg.lstsq(design, y[1:])
    assert dashboard.number("Deviance") == pytest.approx(deviance, rel=1e-3)
    close(dashboard.run_python()[0]["fit"].result["deviance"], deviance, 1e-9)
    dashboard.press("Download")
    name, estimate, *_ = dashboard.download("Coefficients (CSV)", "#drawer").decode().splitlines()[1].split(",")
    assert name == '"(Intercept)"' and float(estimate) == pytest.approx(coefficients[0], rel=1e-9)
