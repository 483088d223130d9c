"""Saving a fit, and the Models page."""

import csv
import io
import json
import os
import subprocess
from urllib.parse import urlencode

import numpy as np
from playwright.sync_api import expect
from support import close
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
