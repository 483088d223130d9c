"""Saving a fit, and the Models page."""

import csv
import io
import json
import os
import subprocess
from urllib.parse import urlencode

import numpy as np
from playwright.sync_api import expect
from support import DATA, close
from support.driving import as_csv

TAG, NAME = "<img src=x>", "<b>it's 100% ?#"
X = np.arange(40.0)
GROUPS = np.tile(["a", "b"], 20)
Y = 2 * X + 30 * (GROUPS == "b") + np.random.default_rng(0).normal(size=40)
LINES = {group: np.polyfit(X[group == GROUPS], Y[group == GROUPS], 1) for group in "ab"}
TABLE = {TAG: X, "group": GROUPS, "y": Y}


def attach(page, selector, name, content):
    page.locator(selector).set_input_files({"name": name, "mimeType": "text/plain", "buffer": content})


def test_a_grouped_fit_is_saved_twice_and_predicts_typed_and_uploaded_rows(dashboard, page, rest):
    state = {"data": rest.upload(as_csv(TABLE))["id"], "y": "y", "x": TAG, "by": "group", "df": 2}
    dashboard.open("/curve?" + urlencode(state))
    assert f"version 1 of {NAME}" in dashboard.save_as(NAME)
    expect(page.locator("#model-hint")).to_contain_text("exists, and is at version 1")
    assert f"version 2 of {NAME}" in dashboard.save_as(NAME)
    page.get_by_role("link", name="Open the model").click()

    expect(page.locator("#title")).to_have_text(NAME)
    dashboard.type(f"{TAG} in new row 1", "50")
    dashboard.choose("group in new row 1", "b")
    page.reload()
    expect(page.locator("#predictions output strong")).to_have_text(f"{np.polyval(LINES['b'], 50):.4g}")
    expect(page.locator("#predictions output")).to_contain_text("New observation")
    expect(page.locator("#predictions .message")).to_contain_text("Extrapolation")
    code = page.locator("#drawer pre").inner_text()
    reply = json.loads(subprocess.check_output(["sh", "-c", code], env=os.environ | {"no_proxy": "*"}))
    assert reply["model"]["version"] == 2
    close(reply["predictions"]["mean"], [np.polyval(LINES["b"], 50)], 1e-9)

    attach(page, "#new-file", "new.csv", as_csv({"who": ["p", "q"], "group": ["a", "c"], TAG: [1.5, 2]}).encode())
    head, known, unseen = csv.reader(io.StringIO(dashboard.download("Predictions (CSV)").decode("utf-8-sig")))
    assert head[:4] == ["who", "group", TAG, "prediction"] and unseen[3:] == [""] * 5
    close(float(known[3]), np.polyval(LINES["a"], 1.5), 1e-9)
    assert page.locator("main :is(img, b)").count() == 0 and dashboard.barriers() == []
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_a_model_is_exported_imported_and_deleted(dashboard, page, rest, refusals):
    first = rest.fit("smoothing-spline", TABLE, x=TAG, y="y", df=3, save_as="travelling")["model"]["id"]
    dashboard.open("/models?model=travelling")
    assert dashboard.setting("model") == first
    attach(page, "#model-file", "model.json", dashboard.download("JSON"))
    expect(page.locator("#messages")).to_contain_text("version 2 of travelling")
    expect(page.get_by_label("Version", exact=True).locator("option")).to_have_count(2)

    dashboard.press("Delete this version")
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(page.get_by_label("Version", exact=True)).to_have_value(first)
    assert [model["id"] for model in rest.get("models", name="travelling")["models"]] == [first]

    refusals.add(422)
    attach(page, "#model-file", "other.json", b"{}")
    expect(page.get_by_role("alert")).to_contain_text("Cannot import other.json")


def test_a_cox_fit_and_its_saved_model_give_risks_and_curves_by_stratum(dashboard, page, rest):
    cox = {"data": rest.upload(DATA / "gbsg.csv")["id"], "y": "rfstime", "status": "status", "family": "cox"}
    at = {"nodes": [5], "meno": [1]}
    want = rest.post("fits/additive", **cox, x=["nodes"], strata="meno", at=at, horizons=[730, 1000])
    first, second = (f"{100 * one['estimate'][0]:.1f}% by {one['horizon']:g}" for one in want["predictions"]["risks"])
    state = {"x": '["nodes"]', "strata": "meno", "new": '[{"nodes": "5", "meno": "1"}]'}
    dashboard.open("/additive?" + urlencode(cox | state))
    dashboard.type("Risk by time", "730")
    expect(page.locator("#predictions output")).to_contain_text(first)
    dashboard.save_as("relapse")
    page.get_by_role("link", name="Open the model").click()

    dashboard.type("nodes in new row 1", "5")
    dashboard.choose("meno in new row 1", "1")
    expect(page.locator("#predictions output")).to_contain_text(first)
    attach(page, "#new-file", "new.csv", as_csv(at).encode())
    expect(page.locator("#file-results")).to_contain_text("risk_730_upper")
    dashboard.type("Risk by time", "1000")
    expect(page.locator("#predictions output")).to_contain_text(second)
    expect(page.locator("#file-results")).to_contain_text(second.split()[0])
    (curve,) = dashboard.traces("row-survival", "survival")
    left = np.array(curve["y"])[np.array(curve["x"]) <= 1000][-1]
    close(1 - left, want["predictions"]["risks"][1]["estimate"][0], 1e-9)
