import csv
import json
from urllib.parse import urlencode

import numpy as np
from playwright.sync_api import expect
from support import DATA, close

R = json.loads((DATA / "survival_page_answers.json").read_text())


def test_a_status_of_1_and_2_is_asked_about_before_any_result(dashboard, page):
    rows = csv.DictReader((DATA / "lung.csv").read_text().splitlines())
    deaths = sum(row["status"] == "2" for row in rows)
    dashboard.start(DATA / "lung.csv")
    expect(page.locator("#which-event")).to_contain_text("Which value of status marks the event?")
    expect(page.locator("#story")).to_be_hidden()
    dashboard.press("status = 2")
    assert "the hazard of status = 2" in dashboard.summary()
    assert "status" not in dashboard.field("Add a term").inner_text().split()
    page.get_by_role("link", name="Curve", exact=True).click()
    expect(page.locator("#fit h2")).to_have_text("Hazard ratio by age")
    assert dashboard.number("Events") == deaths


def test_a_logistic_fit_leads_to_cox_and_a_failed_check_to_strata(dashboard, page, rest):
    terms = json.dumps(["nodes", {"kind": "category", "column": "grade"}])
    state = {"data": rest.upload(DATA / "gbsg.csv")["id"], "y": "status", "family": "binomial", "x": terms}
    dashboard.open("/additive?" + urlencode(state | {"open": "risk", "horizons": 1000, "risk_for": "grade"}))
    dashboard.press("Fit a Cox model")
    dashboard.press("Stratify by grade")
    assert dashboard.number("Concordance") == round(R["concordance"], 3)
    expect(page.locator("#fold-risk td + td")).to_contain_text([f"{risk:.1%} (" for risk in R["risks_by_1000"]])
    dashboard.type("Reference", "10")
    (curve,) = dashboard.traces("hazard", "curve")
    close(curve["y"], R["per_node"] ** (np.array(curve["x"]) - 10), 1e-6)


def test_dates_are_censored_at_a_time_and_a_phone_shows_every_ratio(dashboard, page):
    rows = list(csv.DictReader((DATA / "gbsg.csv").read_text().splitlines()))
    lines = ["Nodes,Date of diagnosis,Date last seen,Vital status"]
    for i, row in enumerate(rows):
        first, status = np.datetime64("2010-01-01") + i * 37 % 900, ["Alive", "Dead"][int(row["status"])]
        lines.append(f"{row['nodes']},{first},{first + int(row['rfstime'])},{status}")
    dashboard.start("\n".join(lines))
    dashboard.type("Censor at", "730")
    assert dashboard.number("Events") == sum(row["status"] == "1" and int(row["rfstime"]) <= 730 for row in rows)
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.locator("#ratios .scroll").evaluate("box => box.scrollWidth <= box.clientWidth")
