import csv
import re

import numpy as np
import pytest
from playwright.sync_api import expect
from support import DATA, close
from support.driving import as_csv


def shown_coefficients(page):
    rows = [row.split("\t") for row in page.locator("#model tbody tr").all_inner_texts()]
    return {name: float(value.replace(",", "")) for name, value, *_ in rows if name != "Intercept"}


def nonzero(fit):
    return {name: value for name, value in fit["chosen"]["coefficients"].items() if value}


def test_the_words_follow_the_chosen_power_and_a_refit(dashboard, page, rest):
    x = np.random.default_rng(0).normal(size=(60, 7))
    data = rest.upload(as_csv({"y": 5 * x[:, 0] + x[:, 6]} | {f"x{j}": x[:, j] for j in range(6)}).encode())["id"]
    dashboard.open(f"/path?data={data}&y=y&x=2-7&penalty=lq&q=0.5,2")
    assert "It keeps 1 of 6" in dashboard.summary()
    dashboard.press("Methods")
    expect(page.locator("#drawer")).to_contain_text(re.compile("from 0.5 and 2.*left 1 non-zero"))
    dashboard.choose("Penalty", "Lasso")
    dashboard.choose("Relaxed", "No penalty")
    assert "refitted with no penalty" in dashboard.summary() and "shrunk" not in dashboard.summary()


def test_hitters_gets_a_cross_validated_path_and_a_click_chooses_lambda(dashboard, page, rest):
    dashboard.start(DATA / "hitters.csv")
    request = rest.get(f"datasets/{dashboard.setting('data')}/suggestion")["request"]
    fit = rest.post("fits/path", **request)
    close(dashboard.traces("score", "cv")[0]["y"], fit["cv"]["mean"], 1e-9)
    marks = {"minimum": fit["cv"]["lambda_min"], "one SE": fit["cv"]["lambda_1se"], "chosen": fit["cv"]["lambda_1se"]}
    assert dashboard.marks("score") == pytest.approx(marks)
    assert shown_coefficients(page) == pytest.approx(nonzero(fit), rel=5e-3)
    assert set(nonzero(fit)) <= set(page.locator("#paths .annotation-text").all_text_contents())

    for panel, index in ("paths", 30), ("score", 60):
        page.locator(f"#{panel}").scroll_into_view_if_needed()
        point = page.locator("#score .point").nth(index).bounding_box()
        area = page.locator(f"#{panel} .nsewdrag").bounding_box()
        with page.expect_response("**/fits/path"):
            page.mouse.click(point["x"] + point["width"] / 2, area["y"] + 10)
        dashboard.settled()
        lam = float(dashboard.setting("value"))
        assert lam == pytest.approx(fit["lambdas"][index], rel=0.03)
        assert dashboard.marks("paths") == {"chosen": lam}
        clicked = rest.post("fits/path", **request, lambda_=lam)
        assert shown_coefficients(page) == pytest.approx(nonzero(clicked), rel=5e-3)


def test_the_settings_reach_the_fit_and_survive_a_visit_to_the_curve(dashboard, page, rest):
    dashboard.open(f"/path?data={rest.upload(DATA / 'hitters.csv')['id']}&y=Salary")
    page.get_by_role("button", name="None").click()
    expect(page.get_by_role("alert")).to_contain_text("Choose at least one predictor")
    page.get_by_label("Filter the predictors").fill("run")
    page.get_by_role("button", name="All").click()
    page.get_by_label("CRuns").uncheck()
    dashboard.choose("Penalty", "Elastic net")
    dashboard.type("Mix (α)", "0.3")
    dashboard.field("Standardise the predictors").uncheck()
    dashboard.choose("Cross-validation", "Folds from a column")
    dashboard.choose("Fold column", "fold")
    dashboard.choose("Choose the model by", "Cross-validation, minimum")
    for tab, title in ("Curve", "Salary against"), ("Path", "Elastic net path for Salary"):
        page.get_by_role("link", name=tab).click()
        expect(page.locator("#primary h2").first).to_contain_text(title)
    settings = {"penalty": {"kind": "elastic-net", "alpha": 0.3}, "standardize": False, "cv": {"column": "fold"}}
    x = ["HmRun", "Runs", "CHmRun"]
    fit = rest.fit("path", dashboard.setting("data"), y="Salary", x=x, select="cv-min", **settings)
    assert shown_coefficients(page) == pytest.approx(nonzero(fit), rel=5e-3)
    dashboard.field("Relaxed").select_option(value="0")
    dashboard.settled()
    relaxed = rest.fit("path", dashboard.setting("data"), y="Salary", x=x, select="cv-min", relax=0, **settings)
    rows = [row for row in csv.DictReader((DATA / "hitters.csv").read_text().splitlines()) if row["Salary"]]
    y, folds = np.array([[row["Salary"], row["fold"]] for row in rows], float).T
    null = np.mean([(own - y[folds != fold].mean()) ** 2 for own, fold in zip(y, folds, strict=True)])
    assert f"its error is {1 - min(relaxed['cv']['mean']) / null:.0%} less" in dashboard.summary()
    dashboard.field("Relaxed").select_option(index=0)
    dashboard.choose("Cross-validation", "Off")
    close(dashboard.traces("score", "information")[0]["y"], fit["bic"], 1e-9)


def test_a_date_is_a_predictor_and_what_is_left_out_is_named(dashboard, page, rest):
    days, z = np.arange(60) * 7 % 61 * 10, np.cos(np.arange(60))
    columns = {"when": np.datetime64("2020-01-01") + days, "note": [f"note {i}" for i in range(60)], "z": z}
    data = rest.upload(as_csv(columns | {"y": 0.02 * days + z}))["id"]
    dashboard.open(f"/path?data={data}&y=y&rule=lambda&value=0&noise=plain")
    assert shown_coefficients(page) == pytest.approx({"when": 0.02, "z": 1})
    expect(page.locator("#model")).to_contain_text(
        "when counts days from 1970, so its coefficient comes to 7.305 a year"
    )
    expect(page.locator("#left-out")).to_have_text("Left out: note (text that hardly repeats).")
    dashboard.open(f"/compare?data={data}&y=y&models=linear")
    expect(page.get_by_role("group", name="Predictors").get_by_label("when")).to_be_checked()
    expect(page.locator("#left-out")).to_have_text("Left out: note (text that hardly repeats).")


def test_long_terms_leave_room_for_their_numbers(dashboard, page):
    page.set_viewport_size({"width": 1400, "height": 900})
    dashboard.open("/path?data=example-breast-cancer&y=mean_radius&cv=off")
    assert max(map(len, shown_coefficients(page))) >= 14
    assert page.locator("#model .scroll").evaluate("(box) => box.scrollWidth - box.clientWidth") == 0


def test_twenty_thousand_columns_can_be_searched_and_paged(dashboard, page, rest):
    values = np.random.default_rng(0).normal(size=(25, 20_000)).round(2)
    lines = [",".join(["y", *(f"v{j}" for j in range(20_000))])]
    lines += [",".join(map(str, [5 * row[-1], *row])) for row in values]
    data = rest.upload("\n".join(lines).encode())["id"]
    dashboard.open(f"/path?data={data}&y=y&x=2-20001&cv=off")
    assert next(iter(shown_coefficients(page))) == "v19999"
    assert page.locator("#controls *").count() < 3000
    dashboard.unfold(page.locator("#preview")).get_by_role("button", name="Next").click()
    expect(page.locator("#preview th").first).to_have_text("v39number")
    dashboard.open(f"/curve?data={data}&y=y&x=v0")
    page.get_by_label("Search the columns for Predictor (x)").fill("v19998")
    dashboard.choose("Predictor (x)", "v19998")
    expect(page.locator("#fit h2")).to_have_text("y against v19998")

    dashboard.open(f"/table?data={data}")
    assert page.locator("main *").count() < 3000
    dashboard.press("Next")
    expect(page.locator("#cards h3").first).to_have_text("v23")
    page.get_by_label("Go to a column").fill("v19998")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Type of v19998")).to_be_visible()
    expect(page.locator("#rows th").last).to_have_text("v19999number")


def test_groups_factors_signs_and_the_solvers_reach_the_fit(dashboard, page, rest):
    dashboard.open("/path?data=example-diabetes&y=progression&x=1-6&cv=off&penalty=group-lasso&trace=yes")
    page.locator("summary", has_text="Single terms").click()
    dashboard.type("Penalty factor", "0")
    dashboard.choose("Term", "cholesterol")
    dashboard.type("Group", "fats")
    dashboard.choose("Term", "ldl")
    dashboard.type("Group", "fats")
    dashboard.choose("Term", "sex")
    dashboard.choose("Sign", "Positive or 0")
    request = {"penalty": {"kind": "group-lasso", "groups": [["cholesterol", "ldl"]]}, "penalty_factors": {"age": 0}}
    x = ["age", "sex", "bmi", "blood_pressure", "cholesterol", "ldl"]
    fit = rest.fit("path", "example-diabetes", y="progression", x=x, signs={"sex": "positive"}, **request)
    assert shown_coefficients(page) == pytest.approx(nonzero(fit), rel=5e-3)
    assert "cholesterol + ldl" in [line["name"] for line in dashboard.traces("companion", "path")]
    assert [line["name"] for line in dashboard.traces("extra-1", "trace")] == ["coordinate-descent", "ista", "fista"]

    dashboard.choose("Penalty", "Least angle")
    fit = rest.fit("lars", "example-diabetes", y="progression", x=x, variant="lar")
    assert {line["name"]: line["y"] for line in dashboard.traces("companion", "path")} == fit["correlations"]
    expect(page.locator("#extra-panels")).to_be_hidden()
